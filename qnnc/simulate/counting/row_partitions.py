"""Search one layer before anything is known of the layers after it.

The layer partitions the rows, with one part for each pattern of its outputs. Later layers cannot tell the rows of a
part apart. So a part scores no more than its majority target does, which bounds the score, and the parts are all the
rows that the next layer needs.

Twins are nodes that can swap places without changing the set of networks. To break that symmetry, twins take their
behaviours in rising order, and each choice counts once for every distinct permutation.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from qnnc.simulate.arrays import Array, merge_equal, slices
from qnnc.simulate.behaviours import Behaviours
from qnnc.simulate.counting.branch_and_bound import IN_CACHE, SuffixChoice
from qnnc.simulate.counting.context import Context, NodeBehaviours, TooWideError
from qnnc.simulate.counting.suffix_functions import SuffixFunctions, all_patterns
from qnnc.simulate.counting.tree import Costs, Group, Ranks, States

MOST_TARGET_SETS = 15
MOST_COUNTS = 1 << 26  # parts x columns x (behaviours + rows), for one state


class OrderedNode(NamedTuple):
    """A node at its place in the order of the search."""

    node_behaviours: NodeBehaviours
    twins: list[int]  # their numbers, with this node's own

    @property
    def rank(self) -> int:
        return self.twins.index(self.node_behaviours.number)


class TwinChoices(NamedTuple):
    """What each state has chosen for the twins so far."""

    behaviour: Array  # that of the latest twin
    repeats: Array  # how many twins have that behaviour
    orders: Array  # the number of distinct permutations of the behaviours so far

    def take(self, which: Array | slice) -> TwinChoices:
        return TwinChoices(*(part[which] for part in self))


def start_of_layer(
    context: Context,
    suffix: SuffixFunctions,
    depth: int,
    nodes: list[NodeBehaviours],
    points: Array,
    needed_score: Array,
    nonzero_left: Array,
) -> States:
    """The states at the start of a layer. Layers before `suffix.depth` are searched by row partitions."""
    if depth == suffix.depth:
        return SuffixChoice(context, suffix, nodes, points, needed_score, nonzero_left)
    order = [OrderedNode(nodes[number], twins) for twins in _twins(context, depth) for number in twins]
    part_count = len(all_patterns(2, len(nodes)))
    if part_count * points.shape[1] * (len(order[-1].node_behaviours.table) + points.shape[2]) > MOST_COUNTS:
        raise TooWideError
    start = np.zeros((len(needed_score), points.shape[2]), np.int16)
    return RowPartitions(
        context,
        suffix,
        depth,
        order,
        0,
        points,
        np.arange(len(needed_score)),
        start,
        needed_score,
        nonzero_left,
        _no_twin_choices(len(needed_score)),
    )


def _twins(context: Context, depth: int) -> list[list[int]]:
    """The layer's nodes in sets of twins, with the sets of smaller nodes first."""
    layer, following = context.network.layers[depth : depth + 2]
    kinds: dict[object, list[int]] = {}
    for number, node in enumerate(layer.nodes):
        outgoing = tuple(later.values[number] for later in following.nodes)
        kinds.setdefault((node, outgoing, number == context.penalised_node(depth)), []).append(number)
    return sorted(kinds.values(), key=lambda twins: layer.nodes[twins[0]].space)


def _no_twin_choices(states: int) -> TwinChoices:
    return TwinChoices(np.zeros(states, np.int64), np.zeros(states, np.int64), np.ones(states, np.int64))


def _upper_bound(best_points: Array, part_of_row: Array, part_count: int, table: Behaviours, first: int) -> Array:
    """The score if each part, once split by a behaviour, had its best targets: states x behaviours from `first` on.

    `best_points` is states x groups x target sets x rows. It holds the most that each row can earn from each target
    set.
    """
    inside = (part_of_row == np.arange(part_count, dtype=part_of_row.dtype)[:, None, None]).astype(best_points.dtype)
    rows = np.multiply(best_points.transpose(2, 1, 0, 3)[:, :, None], inside, order="C").reshape(-1, table.rows)
    shape = (best_points.shape[2], -1, len(part_of_row), len(table) - first)
    sums = table.dot(rows, first)
    fired = sums.reshape(shape).max(axis=0)
    np.subtract((rows @ np.ones(table.rows, rows.dtype))[:, None], sums, out=sums)
    return np.asarray((fired + sums.reshape(shape).max(axis=0)).sum(axis=0))


@dataclass(frozen=True, eq=False)
class RowPartitions:
    """States that choose the behaviour of `order[done]`."""

    context: Context
    suffix: SuffixFunctions
    depth: int
    order: list[OrderedNode]
    done: int
    points: Array  # starting states x columns x rows
    origin: Array  # each state's starting state
    part_of_row: Array  # states x rows: the pattern of outputs so far, with the first node as the highest bit
    needed_score: Array
    nonzero_left: Array
    twin_choices: TwinChoices

    def __len__(self) -> int:
        return len(self.needed_score)

    @property
    def is_last_node(self) -> bool:
        return self.done == len(self.order) - 1

    @property
    def target_sets(self) -> list[tuple[int, ...]]:
        """The sets of targets that one part could be given, once the remaining nodes have split it further.

        The list is empty if the bound from them would prune nothing, or if they are too many to be worth trying.
        """
        options, parts = self.context.options.shape[1], 1 << (len(self.order) - self.done - 1)
        worthwhile = self.is_last_node or (parts < options and math.comb(options, parts) <= MOST_TARGET_SETS)
        return list(itertools.combinations(range(options), parts)) if worthwhile and self.context.meeting else []

    @property
    def costs(self) -> Costs:
        (_, columns, rows), table = self.points.shape, self.order[self.done].node_behaviours.table
        width = len(table)
        sums = (len(self.context.options) * len(self.target_sets)) << self.done
        tried = width - float(self.twin_choices.behaviour.mean())
        # Each term is the size of an array times a rough time for each element. See `work` on such constants.
        branch = 3 * width + sums * (2 * rows + tried * (1.5 + 1.5 * table.dot_work))
        if not self.is_last_node:
            return Costs(width, branch, 100 + 2 * rows, 64 + 4 * rows)
        counts = columns * (rows + (2 << self.done))
        return Costs(width, branch, 200 + 6 * counts, 8 * counts)

    def take(self, which: Array | slice) -> RowPartitions:
        origin, part_of_row, needed_score, nonzero_left = (
            part[which] for part in (self.origin, self.part_of_row, self.needed_score, self.nonzero_left)
        )
        return replace(
            self,
            origin=origin,
            part_of_row=part_of_row,
            needed_score=needed_score,
            nonzero_left=nonzero_left,
            twin_choices=self.twin_choices.take(which),
        )

    def branch(self) -> tuple[Array, Array]:
        _, table, penalties = self.order[self.done].node_behaviours
        kept = np.arange(len(table)) >= self.twin_choices.behaviour[:, None]
        if self.context.meeting:
            kept &= table.nonzero <= self.nonzero_left[:, None]
        if target_sets := self.target_sets:
            groups, options, _ = self.context.options.shape
            starts, origin = np.unique(self.origin, return_inverse=True)
            best_points = self.points[starts].reshape(-1, groups, options, table.rows)[:, :, target_sets].max(axis=3)
            sums = (groups * len(target_sets)) << self.done
            tried = len(table) - self.twin_choices.behaviour.mean()
            for part in slices(len(self), 2 * IN_CACHE / sums / (tried + table.rows)):
                first = int(self.twin_choices.behaviour[part].min())
                bound = _upper_bound(best_points[origin[part]], self.part_of_row[part], 1 << self.done, table, first)
                kept[part, first:] &= bound >= self.needed_score[part, None] + penalties[first:]
        # The edges are sorted by behaviour, so that neighbouring states skip the same behaviours of the next twin.
        choice, state = np.divmod(np.flatnonzero(kept.T), len(self))
        return state, choice

    def _twin_choices_after(self, state: Array, choice: Array) -> TwinChoices:
        before = self.twin_choices.take(state)
        repeats = np.where(choice == before.behaviour, before.repeats + 1, 1)
        return TwinChoices(choice, repeats, before.orders * (self.order[self.done].rank + 1) // repeats)

    def multiplicities(self, state: Array, choice: Array) -> Array:
        (number, table, _), twins = self.order[self.done]
        multiplicities = table.counts[choice]
        if number == twins[-1]:
            multiplicities *= self._twin_choices_after(state, choice).orders
        return multiplicities.astype(self.context.count_type, copy=False)

    def follow(self, state: Array, choice: Array) -> Iterator[Group]:
        (number, table, penalties), twins = self.order[self.done]
        is_last_twin = number == twins[-1]
        twin_choices = _no_twin_choices(len(state)) if is_last_twin else self._twin_choices_after(state, choice)
        moved = replace(
            self,
            done=self.done + 1,
            origin=self.origin[state],
            part_of_row=2 * self.part_of_row[state] + table.passes(choice)[:, 0],
            needed_score=self.needed_score[state] + penalties[choice],
            nonzero_left=self.nonzero_left[state] - table.nonzero[choice],
            twin_choices=twin_choices,
        )
        if self.is_last_node:
            yield from moved._next_layer()
        else:
            every = np.arange(len(state))
            yield Group(every, every, moved)

    def _next_layer(self) -> Iterator[Group]:
        """Turn each state's parts into the rows of the next layer, and merge the states that become equal."""
        context, depth, columns = self.context, self.depth + 1, self.points.shape[1]
        patterns = all_patterns(2, self.done)[:, np.argsort([ordered.node_behaviours.number for ordered in self.order])]
        bins = np.arange(len(self) * columns).reshape(-1, columns, 1) * len(patterns) + self.part_of_row[:, None]
        points = np.bincount(bins.ravel(), self.points[self.origin].ravel(), len(self) * columns * len(patterns))
        points = points.astype(self.points.dtype).reshape(len(self), columns, -1)
        occupied = np.asarray(points.any(axis=1))
        # States are grouped by which parts have rows. A node has far fewer behaviours on those parts alone, and only
        # they decide whether it is constant.
        by_occupancy = depth < context.last or context.penalised_node(depth) is not None
        kind = merge_equal(occupied)[1] if by_occupancy else np.zeros(len(self), np.intp)
        for edges in np.split(kind.argsort(kind="stable"), np.bincount(kind).cumsum()[:-1]):
            used = np.flatnonzero(occupied[edges].any(axis=0))
            parts = points[edges][:, :, used], self.needed_score[edges], self.nonzero_left[edges]
            first, ends = merge_equal(*parts)
            nodes = context.layer_behaviours(depth, context.layer_inputs(depth, patterns[used]))
            states = start_of_layer(context, self.suffix, depth, nodes, *(part[first] for part in parts))
            yield Group(edges, ends, states, context.table_work(depth, len(used)))

    def assign(self, choice: Array, shots: Array, ranks: Ranks, rng: np.random.Generator) -> None:
        (number, table, _), twins = self.order[self.done]
        here, after = ranks[self.depth], ranks[self.depth + 1]
        here[shots, number] = table.draw(choice, rng)
        if number == twins[0]:
            # The twins were chosen in rising order, so shuffle them, together with their outgoing weights.
            each, shuffled = shots[:, None], rng.permuted(np.tile(twins, (len(shots), 1)), axis=1)
            here[each, twins] = here[each, shuffled]
            after[each, :, twins] = after[each, :, shuffled]
