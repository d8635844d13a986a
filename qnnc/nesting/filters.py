"""What each kind of filter means, evaluated classically on weight vectors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from qnnc.circuit.levels import Filter
from qnnc.nesting.outputs import OutputLayer, output_layer, patterns_by_target
from qnnc.problem.problem import Problem
from qnnc.simulate.arrays import Array
from qnnc.simulate.batches import BatchEvaluator


class Filters:
    """Evaluates the filters of one problem. Weight vectors are given as ranks, one vector in each row of an array."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._evaluators: dict[Filter, BatchEvaluator] = {}

    @property
    def allowance(self) -> int:
        """The points that a solution may lose."""
        return self.problem.perfect_score - self.problem.goal.at_least

    @property
    def allows_misses(self) -> bool:
        """Whether a solution may get some row wrong."""
        points = self.problem.row_points
        return bool(self.allowance >= points[points > 0].min())

    @property
    def fitting_is_the_goal(self) -> bool:
        """Whether hidden layers are part of a solution exactly when some output weights get all the rows right."""
        return not self.allows_misses and self.problem.goal.max_nonzero is None

    @cached_property
    def outputs(self) -> OutputLayer | None:
        return output_layer(self.problem)

    def as_problem(self, test: Filter) -> Problem:
        """The problem whose solutions are the vectors that pass a test of the whole network."""
        if test.kind == "goal":
            return self.problem
        part = self.problem.on_rows(np.array(test.rows, np.intp))
        if test.kind == "allowance":
            return part
        return replace(part, goal=replace(part.goal, at_least=part.perfect_score, price=0))

    def passes(self, test: Filter, ranks: Array) -> Array:
        """Whether each vector passes the test."""
        if test.reads_outputs:
            return self._evaluator(test).meets_goal(ranks)
        if test.kind == "fit":
            by_output = [fits for _, fits in self.first_fits(test.rows, ranks)]
        else:  # No pattern may occur with both targets.
            by_output = [(zeros & ones) == 0 for zeros, ones in self._patterns_by_target(test.rows, ranks)]
        return np.asarray(np.logical_and.reduce(by_output))

    def first_fits(self, rows: Sequence[int], ranks: Array) -> list[tuple[Array, Array]]:
        """For each output node, the function that is written for each vector, and whether it fits the rows."""
        assert self.outputs
        pairs = zip(self.outputs.nodes, self._patterns_by_target(rows, ranks), strict=True)
        return [functions.first_fit(patterns) for functions, patterns in pairs]

    def with_fitted_outputs(self, rows: Sequence[int], ranks: Array) -> Array:
        """The vectors, with the output weights that the circuit writes for their hidden layers."""
        assert self.outputs
        written = ranks.copy()
        for output, (first, _) in enumerate(self.first_fits(rows, ranks)):
            written[:, self.outputs.columns(output)] = self.outputs.nodes[output].ranks[first]
        return written

    def _patterns_by_target(self, rows: Sequence[int], ranks: Array) -> list[Array]:
        """For each output node, the hidden patterns that occur with each of its two targets."""
        evaluator = self._evaluator(Filter("right", tuple(rows)))
        patterns = evaluator.patterns(ranks)
        return [patterns_by_target(patterns, targets) for targets in evaluator.problem.integers.cases.targets.T]

    def _evaluator(self, test: Filter) -> BatchEvaluator:
        if test not in self._evaluators:
            self._evaluators[test] = BatchEvaluator(self.as_problem(test))
        return self._evaluators[test]
