"""Score many settings of a few variables, while all the other variables keep their present values.

This works for every kind of layer and goal. The network is run once with its present weights. After that only the
changes are carried forward, layer by layer, as matrix products over all the settings at once.

An excess is a node's sum less its threshold. A case is a distinct pair of inputs and targets.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from qnnc.problem.integers import FIRES, Comparison, ScaledNode
from qnnc.problem.network import Layer, Variable
from qnnc.problem.problem import WIDEST_INTEGER, Problem
from qnnc.simulate.arrays import Array, float_type, slices
from qnnc.simulate.score_terms import term_holds

ENTRIES_AT_ONCE = 1 << 20  # settings x cases x the outputs that change in one layer
EXACT_IN_FLOATS = 1 << 53


class _Change(NamedTuple):
    """Some of a layer's inputs or outputs, and an amount for each: those signals x settings x cases."""

    which: Array
    amounts: Array


class _Layer:
    """A layer's tables, and its inputs and excesses under the weights as they stand. Cases are the last axis."""

    def __init__(self, layer: Layer, nodes: Sequence[ScaledNode], numbers: dict[Variable, int], largest: int) -> None:
        self.off, self.nodes = -1 if layer.signed else 0, len(nodes)
        # Every window ends with the threshold's input, a row of ones after the others.
        self.windows = np.array([(*window, layer.inputs) for window in layer.windows])
        reach = max(sum(max(abs(each[0]), abs(each[-1]), 1) for each in node.factors) for node in nodes) * largest
        # Changes to both an input and its weight, and the difference of two excesses, stay within eight times that.
        self.dtype: Any = float_type(8 * reach) if 8 * reach < EXACT_IN_FLOATS else object
        self.largest_gap = 2 * reach
        self.factors = np.array([factor for node in nodes for each in node.factors for factor in each], self.dtype)
        sizes = np.array([list(map(len, node.factors)) for node in nodes])
        self.starts = sizes.cumsum().reshape(sizes.shape) - sizes
        # A pooling layer's constants are not variables of the network. They read an extra rank of 0, after the others.
        self.variables = np.array([[numbers.get(each, len(numbers)) for each in n.node.variables] for n in nodes])

    def settle(self, inputs: Array, ranks: Array) -> Array:
        """Run the layer with these ranks, keep what it computed, and return its outputs."""
        self.inputs = np.vstack([inputs, np.ones(inputs.shape[1], np.int64)]).astype(self.dtype)
        self.weights = self.factors[self.starts + ranks[self.variables]]
        self.excess = (self.weights @ self.inputs[self.windows]).reshape(-1, inputs.shape[1])
        return np.where(self.excess >= FIRES, 1, self.off)

    def excess_after(self, moved: _Change, columns: Array, settings: Array) -> _Change:
        """The excesses that can change, when some inputs move by these amounts and the variables take these ranks.

        `columns` gives each variable's column of `settings`, or -1.
        """
        places, cases = np.arange(len(self.windows)), self.excess.shape[1]
        row_of = np.full(len(self.inputs), -1)
        row_of[moved.which] = np.arange(len(moved.which))
        sources, amounts = row_of[self.windows], moved.amounts.astype(self.dtype, copy=False)
        matrix = np.zeros((len(places), self.nodes, len(moved.which)), self.dtype)
        place, position = np.nonzero(sources >= 0)
        matrix[place, :, sources[place, position]] = self.weights.T[position]
        searched = columns[self.variables] >= 0
        which = np.flatnonzero((matrix != 0).any(axis=2) | searched.any(axis=1))
        excess = np.repeat(self.excess[which, None], len(settings), axis=1)
        if len(moved.which):
            from_inputs = matrix.reshape(len(self.excess), -1)[which] @ amounts.reshape(len(amounts), -1)
            excess += from_inputs.reshape(len(which), len(settings), cases)
        for node in np.flatnonzero(searched.any(axis=1)):
            at, own = np.flatnonzero(searched[node]), which.searchsorted(places * self.nodes + node)
            ranks = settings[:, columns[self.variables[node, at]]]
            shifts = self.factors[self.starts[node, at] + ranks] - self.weights[node, at]
            excess[own] += shifts @ self.inputs[self.windows[:, at]]
            # A variable that an earlier layer shares moves both a weight and its input.
            for shift, source in zip(shifts.T, sources[:, at].T, strict=True):
                excess[own[source >= 0]] += shift[:, None] * amounts[source[source >= 0]]
        return _Change(which, excess)

    def signal_change(self, changed: _Change) -> _Change:
        """How far each of those outputs moves, given its new excesses."""
        before = np.asarray(self.excess[changed.which, None] >= FIRES, np.int8)
        return _Change(changed.which, (np.asarray(changed.amounts >= FIRES, np.int8) - before) * (1 - self.off))


class IncrementalScorer:
    def __init__(self, problem: Problem) -> None:
        form, network = problem.integers, problem.network
        numbers = {variable: number for number, variable in enumerate(network.variables)}
        self._layers = [
            _Layer(layer, nodes, numbers, 1 if depth else form.largest_input)
            for depth, (layer, nodes) in enumerate(zip(network.layers, form.layers, strict=True))
        ]
        self._score_type = np.int64 if problem.perfect_score - problem.lowest_score < WIDEST_INTEGER else object
        self._prices = {numbers[each]: np.array(table, self._score_type) for each, table in form.prices.items()}
        order, self._classes = form.by_class()
        self._inputs, self._points = form.inputs[form.cases.input[order]].T, form.cases.points[order]

    def settle(self, ranks: Array) -> int:
        """Hold every variable at these ranks, and return their score."""
        self._ranks, signal = np.append(ranks, 0), self._inputs
        for layer in self._layers:
            signal = layer.settle(signal, self._ranks)
        self._price = sum(int(table[ranks[number]]) for number, table in self._prices.items())
        return int(self._earned(list(self._layers[-1].excess[:, None]), 1)[0]) - self._price

    def scores(self, variables: Sequence[int], settings: Array) -> Array:
        """The score of each setting, which is a row of ranks for these variables."""
        columns = np.full(len(self._ranks), -1)
        columns[list(variables)] = np.arange(len(variables))
        parts = slices(len(settings), ENTRIES_AT_ONCE / self._most_changed(columns) / len(self._points))
        found: Array = np.concatenate([self._earned_by(columns, settings[part]) for part in parts]) - self._price
        for number, ranks in zip(variables, settings.T, strict=True):
            if number in self._prices:
                found -= self._prices[number][ranks] - self._prices[number][self._ranks[number]]
        return found

    def _most_changed(self, columns: Array) -> int:
        """The most outputs of one layer that these variables can change."""
        most = 0
        for layer in self._layers:
            searched = int((columns[layer.variables] >= 0).any(axis=1).sum())
            most = max(most, len(layer.windows) * (layer.nodes if most else searched))
        return most

    def _earned_by(self, columns: Array, settings: Array) -> Array:
        *hidden, last = self._layers
        moved = _Change(np.zeros(0, np.intp), np.zeros((0, len(settings), len(self._points)), np.int8))
        for layer in hidden:
            moved = layer.signal_change(layer.excess_after(moved, columns, settings))
        excess = list(last.excess[:, None])
        for output, amounts in zip(*last.excess_after(moved, columns, settings), strict=True):
            excess[output] = amounts
        return self._earned(excess, len(settings))

    def _earned(self, excess: list[Array], settings: int) -> Array:
        """The points of each setting. An excess is settings x cases, or 1 x cases if no setting changes it."""
        total: Array = np.zeros(settings, self._score_type)
        for cases, terms in self._classes:
            own = [each[:, cases] for each in excess]
            terms_met = np.zeros((settings, cases.stop - cases.start), np.int32)
            for term in terms:
                terms_met += term_holds(term, partial(self._holds, own))
            total += terms_met @ self._points[cases]
        return total

    def _holds(self, excess: list[Array], comparison: Comparison) -> Array:
        """As `comparison_holds`, for excesses that are floats."""
        output, rival, bound, negated = comparison
        # A margin may be far wider than any excess, and than the floats that hold those.
        widest = self._layers[-1].largest_gap + 1
        bound = max(-widest, min(bound, widest))
        edge = bound if rival is None else excess[rival] + bound
        return np.asarray(excess[output] < edge if negated else excess[output] >= edge, bool)
