"""Evaluate a network on many weight vectors at once, straight from their ranks.

`problem.evaluate` defines the same results with fractions, which is too slow for tens of thousands of vectors.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

import numpy as np

from qnnc.problem.integers import FIRES, ScaledNode, Term
from qnnc.problem.problem import Problem
from qnnc.simulate.arrays import Array, signed_type, slices
from qnnc.simulate.score_terms import comparison_holds, term_holds

_AT_ONCE = 1 << 20  # vectors x rows x nodes, so that the work stays in cache


class BatchEvaluator:
    """Results are by case: the distinct pairs of inputs and targets, in the order of `problem.integers.cases`."""

    def __init__(self, problem: Problem) -> None:
        assert problem.penalty is None, "only a step of piecewise training has a penalty"
        self.problem, self._form = problem, problem.integers
        self._column = {variable: number for number, variable in enumerate(problem.network.variables)}
        self._inputs = self._form.inputs[self._form.cases.input]
        self._score_type = signed_type(problem.perfect_score - problem.lowest_score)

    def patterns(self, ranks: Array) -> Array:
        """Which nodes of the last hidden layer fire, as vectors x cases. Node 0 is the lowest of at most eight bits."""
        found = np.zeros((len(ranks), len(self._inputs)), np.uint8)
        for part in self._parts(ranks):
            for place, excess in enumerate(self._excesses(ranks[part], len(self._form.layers) - 2)):
                found[part] |= (excess >= FIRES).astype(np.uint8) << place
        return found

    def losses(self, ranks: Array) -> Array:
        """Vectors x cases: the points that the case's rows fail to earn."""
        found = np.zeros((len(ranks), len(self._inputs)), self._score_type)
        for part in self._parts(ranks):
            found[part] = self._losses(ranks[part])
        return found

    def scores(self, ranks: Array) -> Array:
        found = np.full(len(ranks), self.problem.perfect_score, np.result_type(self._score_type, np.int64))
        for part in self._parts(ranks):
            found[part] -= self._losses(ranks[part]).sum(axis=1)
        for variable, prices in self._form.prices.items():
            found -= np.array(prices, found.dtype)[ranks[:, self._column[variable]]]
        return found

    def excess_nonzero(self, ranks: Array) -> Array:
        """How many more non-zero weights each vector has than the goal allows, or 0."""
        count = np.zeros(len(ranks), np.int64)
        for variable, counted in self._form.nonzero.items():
            count += np.array(counted)[ranks[:, self._column[variable]]]
        return np.maximum(count - self._form.nonzero_limit, 0)

    def meets_goal(self, ranks: Array) -> Array:
        return np.asarray((self.scores(ranks) >= self.problem.goal.at_least) & (self.excess_nonzero(ranks) == 0), bool)

    def _parts(self, ranks: Array) -> Iterator[slice]:
        widest = max(layer.outputs for layer in self.problem.network.layers)
        return slices(len(ranks), _AT_ONCE / len(self._inputs) / widest)

    @cached_property
    def _classes(self) -> list[tuple[Array, list[Term]]]:
        """The cases of each distinct target, with its terms."""
        order, classes = self._form.by_class()
        return [(order[cases], terms) for cases, terms in classes]

    def _losses(self, ranks: Array) -> Array:
        excesses = self._excesses(ranks, len(self._form.layers) - 1)
        lost = np.zeros((len(ranks), len(self._inputs)), self._score_type)
        for cases, terms in self._classes:
            own = [excess[:, cases] for excess in excesses]
            missed = np.zeros((len(ranks), len(cases)), self._score_type)
            for term in terms:
                missed += ~term_holds(term, partial(comparison_holds, own))
            lost[:, cases] = missed * self._form.cases.points[cases].astype(self._score_type)
        return lost

    def _excesses(self, ranks: Array, last: int) -> list[Array]:
        """For each output of layer `last`, its sum less its threshold, as vectors x cases."""
        signals: list[Array] = list(self._inputs.T)
        excesses: list[Array] = []
        for depth, layer in enumerate(self.problem.network.layers[: last + 1]):
            if depth:
                quiet = np.int8(-1 if self.problem.network.layers[depth - 1].signed else 0)
                signals = [np.where(excess >= FIRES, np.int8(1), quiet) for excess in excesses]
            tables = self._tables[depth]
            factors = [
                self._factors(node, table, ranks) for node, table in zip(self._form.layers[depth], tables, strict=True)
            ]
            excesses = []
            for window in layer.windows:
                for *weights, threshold in factors:
                    total = np.repeat(threshold, len(self._inputs), axis=1)
                    for weight, position in zip(weights, window, strict=True):
                        total += weight * signals[position].astype(total.dtype, copy=False)
                    excesses.append(total)
        return excesses

    @cached_property
    def _tables(self) -> list[list[list[Array]]]:
        """Each variable's factors, by layer and node, in the narrowest type that holds a difference of two sums."""
        found = []
        for depth, nodes in enumerate(self._form.layers):
            largest_input = 1 if depth else self._form.largest_input
            largest_sum = max(sum(max(1, *map(abs, each)) for each in node.factors) for node in nodes) * largest_input
            dtype = signed_type(2 * largest_sum)
            found.append([[np.array(each, dtype) for each in node.factors] for node in nodes])
        return found

    def _factors(self, node: ScaledNode, tables: list[Array], ranks: Array) -> list[Array]:
        """A column for each of the node's variables. A pooling layer's constants are not among the network's."""
        constant = np.zeros(len(ranks), np.intp)
        return [
            table[ranks[:, self._column[variable]] if len(table) > 1 else constant, np.newaxis]
            for variable, table in zip(node.node.variables, tables, strict=True)
        ]


def scaled_inputs(problem: Problem, rows: Sequence[int]) -> Array:
    """The inputs of some rows, as the whole numbers that the first layer's `ScaledNode`s take."""
    form = problem.integers
    factors = np.array([form.input_scale // each for each in problem.rows.scales], form.inputs.dtype)
    return np.asarray(problem.rows.inputs[list(rows)].astype(form.inputs.dtype) * factors)
