"""How many hidden layers tell some rows' targets apart, for every prefix of those rows in one pass.

Two vectors of a first-layer node are in one class while they fire on the same rows so far. The frontier holds each
tuple of classes, one for each node, that has passed so far. A new row splits a class in two at most, and a tuple is
dropped as soon as it gives two targets one pattern. Later hidden layers join a tuple as whole truth tables.

A frontier that grows too large is thinned at random and reweighted, so that its counts become unbiased estimates.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from qnnc.nesting.outputs import OutputLayer, all_patterns
from qnnc.problem.problem import Problem
from qnnc.simulate.arrays import Array, pack
from qnnc.simulate.batches import scaled_inputs
from qnnc.simulate.behaviours import Behaviours, behaviours
from qnnc.simulate.vectors import numbered

MOST_TUPLES = 1 << 19
_MOST_TUPLES_IN_ALL = 1 << 24  # over all the rows


@dataclass(frozen=True, eq=False)
class Frontier:
    """The tuples that have passed so far. Each array has an entry for each tuple."""

    classes: Array  # tuples x first-layer nodes
    later: Array  # which combination of truth tables the later hidden layers have
    by_target: Array  # tuples x outputs x 2: the patterns of the rows whose target is 0, and 1
    multiplier: Array  # how many tuples each one stands for, after thinning

    def __len__(self) -> int:
        return len(self.later)

    def take(self, which: Array) -> Frontier:
        return Frontier(self.classes[which], self.later[which], self.by_target[which], self.multiplier[which])


class _Classes:
    """One node's behaviours in lexicographic order, so that a class is always a run of them."""

    def __init__(self, table: Behaviours) -> None:
        self.table = table
        fires = table.passes(slice(None))[:, 0]
        self.order = np.lexsort(fires.T[::-1])
        self._fires = fires[self.order]
        self._shares = table.counts[self.order] / table.counts.sum()
        differs = self._fires[1:] != self._fires[:-1]
        # The first row on which each behaviour differs from the one before it.
        self._first_difference = np.r_[-1, np.where(differs.any(axis=1), differs.argmax(axis=1), table.rows)]

    def starts(self, rows: int) -> Array:
        """The first behaviour of each class, once so many rows have been seen."""
        return np.flatnonzero(self._first_difference < rows)

    def shares(self, rows: int) -> Array:
        """Each class's share of the node's vectors."""
        return np.asarray(np.add.reduceat(self._shares, self.starts(rows)))

    def children(self, row: int) -> tuple[Array, Array, Array]:
        """How this row splits the classes.

        Returns each old class's first child, whether it has a second, and whether each child fires on the row.
        """
        after = self.starts(row + 1)
        first = after.searchsorted(self.starts(row))
        return first, np.diff(first, append=len(after)) > 1, self._fires[after, row]

    def draw(self, classes: Array, rows: int, rng: np.random.Generator) -> Array:
        """A uniform vector of the node from each of these classes."""
        edges, starts = np.r_[0, self._shares.cumsum()], self.starts(rows)
        ends = np.r_[starts[1:], len(self._shares)]
        points = rng.uniform(edges[starts[classes]], edges[ends[classes]])
        found = (edges.searchsorted(points, "right") - 1).clip(starts[classes], ends[classes] - 1)
        return self.table.draw(self.order[found], rng)


class HiddenCounter:
    """`shares[r]` is the share of the hidden layers that pass `distinct` on the first r rows.

    It is exact for r up to `exact_rows`, and an estimate past that.
    """

    def __init__(self, problem: Problem, outputs: OutputLayer, rows: Sequence[int]) -> None:
        self._outputs, layers, form = outputs, problem.network.layers, problem.integers
        inputs = scaled_inputs(problem, rows)
        distinct = {node.node: node for node in form.layers[0]}
        tables = {node: _Classes(behaviours(scaled, inputs)) for node, scaled in distinct.items()}
        self._nodes = [tables[node] for node in layers[0].nodes]
        self._later = [
            [behaviours(node, all_patterns(len(before.nodes), before.signed)) for node in nodes]
            for before, nodes in zip(layers[:-2], form.layers[1:-1], strict=True)
        ]
        self._later_tables = [table for layer in self._later for table in layer]
        # Where swapping two hidden nodes changes no answer, only sorted tuples are kept.
        outputs_are_symmetric = all(len(set(node.values[:-1])) == 1 for node in layers[-1].nodes)
        self._symmetric = len(tables) == 1 and not self._later and outputs_are_symmetric
        self._later_maps, self._later_shares = self._combine_later_layers()
        self._most_tuples = min(MOST_TUPLES, _MOST_TUPLES_IN_ALL // len(rows))
        self._rng = np.random.default_rng(0)

        frontier = self._first_frontier()
        self.shares, self.exact_rows = [1.0], len(rows)
        for row, targets in enumerate(problem.rows.targets[list(rows)]):
            if len(frontier) > self._most_tuples:
                frontier, self.exact_rows = self._thinned(frontier, row), min(self.exact_rows, row)
            frontier = self._next(frontier, row, targets)
            self.shares.append(float(self._weights(frontier, row + 1).sum()))
        self.frontier, self._rows = frontier, len(rows)

    def fitting(self) -> Frontier:
        """The tuples for which some output weights get all the rows right."""
        by_target = self.frontier.by_target.astype(np.uint64)
        fits = [node.first_fit(by_target[:, output].T)[1] for output, node in enumerate(self._outputs.nodes)]
        return self.frontier.take(np.logical_and.reduce(fits))

    def share(self, frontier: Frontier) -> float:
        return float(self._weights(frontier, self._rows).sum())

    def draw(self, frontier: Frontier, rng: np.random.Generator, count: int) -> Array:
        """Uniform vectors from some of the last tuples, as ranks. The output weights are left at rank 0."""
        weights = self._weights(frontier, self._rows)
        chosen = frontier.take(rng.choice(len(frontier), count, p=weights / weights.sum()))
        classes = rng.permuted(chosen.classes, axis=1) if self._symmetric else chosen.classes
        ranks = [node.draw(column, self._rows, rng) for node, column in zip(self._nodes, classes.T, strict=True)]
        later = numbered([len(table) for table in self._later_tables], chosen.later)
        ranks += [table.draw(column, rng) for table, column in zip(self._later_tables, later.T, strict=True)]
        output_variables = sum(len(node.sizes) for node in self._outputs.nodes)
        return np.hstack([*ranks, np.zeros((count, output_variables), np.int64)])

    def _first_frontier(self) -> Frontier:
        """Before any row, each node has one class, so there is one tuple for each combination of later truth tables."""
        count, patterns = len(self._later_shares), 1 << self._outputs.inputs
        classes = np.zeros((count, len(self._nodes)), np.int32)
        by_target = np.zeros((count, len(self._outputs.nodes), 2), np.min_scalar_type((1 << patterns) - 1))
        return Frontier(classes, np.arange(count), by_target, np.ones(count))

    def _combine_later_layers(self) -> tuple[Array, Array]:
        """List every combination of truth tables that the hidden layers after the first can have.

        Returns each one's map from the first layer's pattern to the last's, and its share of those layers' vectors.
        """
        sizes = [len(table) for table in self._later_tables]
        choices = iter(numbered(sizes, np.arange(math.prod(sizes))).T)
        maps = np.tile(np.arange(1 << len(self._nodes), dtype=np.uint8), (math.prod(sizes), 1))
        shares = np.ones(len(maps))
        for layer in self._later:
            next_maps = np.zeros_like(maps)
            for place, table in enumerate(layer):
                chosen = next(choices)
                truth_tables = pack(table.passes(slice(None))[:, 0])[chosen]
                next_maps |= (truth_tables >> maps & 1).astype(np.uint8) << place
                shares *= table.counts[chosen] / table.counts.sum()
            maps = next_maps
        return maps, shares

    def _next(self, frontier: Frontier, row: int, targets: Array) -> Frontier:
        """The frontier after one more row."""
        # Split the tuples node by node. Each new tuple has a parent in the old frontier, and a pattern on this row.
        parents: Array = np.arange(len(frontier))
        pattern: Array = np.zeros(len(frontier), np.uint8)
        columns: list[Array] = []
        for place, node in enumerate(self._nodes):
            first, splits, fires = node.children(row)
            old = frontier.classes[parents, place]
            twice = np.flatnonzero(splits[old])
            which, children = np.r_[: len(old), twice], np.r_[first[old], first[old[twice]] + 1]
            if self._symmetric and place:
                in_order = children >= columns[-1][which]
                which, children = which[in_order], children[in_order]
            columns = [*(column[which] for column in columns), children.astype(np.int32)]
            parents, pattern = parents[which], pattern[which] | fires[children].astype(np.uint8) << place

        # Drop the tuples whose pattern has already occurred with the other target of some output.
        pattern = self._later_maps[frontier.later[parents], pattern]
        mask = np.left_shift(1, pattern, dtype=frontier.by_target.dtype, casting="unsafe")
        outputs = np.arange(len(targets))
        opposed = np.bitwise_or.reduce(frontier.by_target[:, outputs, 1 - targets], axis=1)
        alive = np.flatnonzero((opposed[parents] & mask) == 0)
        parents = parents[alive]
        by_target = frontier.by_target[parents]
        by_target[:, outputs, targets.astype(np.intp)] |= mask[alive, np.newaxis]
        classes = np.column_stack([column[alive] for column in columns])
        return Frontier(classes, frontier.later[parents], by_target, frontier.multiplier[parents])

    def _weights(self, frontier: Frontier, rows: int) -> Array:
        """The share of all hidden layers that each tuple stands for."""
        weights = frontier.multiplier * self._later_shares[frontier.later]
        run = np.ones(len(frontier))
        for place, node in enumerate(self._nodes):
            weights *= node.shares(rows)[frontier.classes[:, place]]
            if self._symmetric and place:
                # A sorted tuple stands for its distinct permutations: h! over the factorial of each run of equals.
                run = np.where(frontier.classes[:, place] == frontier.classes[:, place - 1], run + 1, 1)
                weights *= (place + 1) / run
        return np.asarray(weights)

    def _thinned(self, frontier: Frontier, rows: int) -> Frontier:
        """Keep about half of the most tuples allowed, at random."""
        # Light tuples are likelier to pass the later rows than their weight says, so the chances are evened out.
        chances = np.sqrt(self._weights(frontier, rows))
        chances = np.minimum(1, chances * (self._most_tuples / 2 / chances.sum()))
        kept = np.flatnonzero(self._rng.random(len(frontier)) < chances)
        thinned = frontier.take(kept)
        return replace(thinned, multiplier=thinned.multiplier / chances[kept])
