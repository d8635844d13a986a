"""A problem in whole numbers, prepared once for the oracle, the counters and the trainer.

Three things are settled here and nowhere else: how fractions are scaled to integers, which rows are merged, and which
comparisons earn points. `evaluate.py` defines the same meaning independently, and the tests hold the two together.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qnnc.data.numbers import WIDEST_INTEGER, largest_magnitude
from qnnc.data.rows import group_rows
from qnnc.problem.bounds import sum_by
from qnnc.problem.network import Layer, Network, Node, Variable
from qnnc.problem.problem import Problem

FIRES = 1  # a node fires when its whole-number excess is at least this
SMALL_SCORE = 1 << 29  # Counting by behaviours and the step tables keep scores in 32 bits, and need them below this.


@dataclass(frozen=True, eq=False)
class ScaledNode:
    """A node's excess, `(sum - threshold) * scale`, is the sum of `factors[position][code] * input`.

    The inputs are whole numbers, `input_scale` times the true ones. The threshold comes last, and its input is 1.
    """

    node: Node
    denominator: int  # the common denominator of the node's values
    input_scale: int

    @classmethod
    def of(cls, node: Node, input_scale: int = 1) -> ScaledNode:
        return cls(node, _denominator([node]), input_scale)

    @property
    def scale(self) -> int:
        return self.denominator * self.input_scale

    @property
    def multipliers(self) -> list[int]:
        """For each variable, the number that its value is multiplied by to give its factor."""
        return [*[self.denominator] * self.node.fan_in, -self.scale]

    @cached_property
    def values(self) -> list[list[int]]:
        """Each variable's values, times `denominator`."""
        # Most weights share one long set of values, which is scaled once.
        distinct = {id(values): values for values in self.node.values}
        whole = {key: [v.numerator * self.denominator // v.denominator for v in each] for key, each in distinct.items()}
        return [whole[id(values)] for values in self.node.values]

    @cached_property
    def factors(self) -> list[list[int]]:
        *weights, thresholds = self.values
        return [*weights, [-threshold * self.input_scale for threshold in thresholds]]

    def edges(self, margin: Fraction) -> tuple[int, int]:
        """Two bounds on the excess: the node is off by the margin below the first, and on by it from the second up."""
        lead = math.ceil(margin * self.scale)
        return (1 - lead, lead) if margin else (FIRES, FIRES)


def scale_layers(network: Network, input_scale: int) -> list[list[ScaledNode]]:
    """Each layer's operators. Only the first layer has fractional inputs."""
    return [_scaled(layer, 1 if depth else input_scale) for depth, layer in enumerate(network.layers)]


def _scaled(layer: Layer, input_scale: int) -> list[ScaledNode]:
    if layer.activation == "argmax":  # its nodes are compared with each other, so they need one scale
        denominator = _denominator(layer.nodes)
        return [ScaledNode(node, denominator, input_scale) for node in layer.nodes]
    return [ScaledNode.of(node, input_scale) for node in layer.operators]


def _denominator(nodes: Iterable[Node]) -> int:
    distinct = {id(values): values for node in nodes for values in node.values}
    return math.lcm(*{value.denominator for values in distinct.values() for value in values})


class Comparison(NamedTuple):
    """`excess[output] - excess[rival] >= bound`, or its negation. With no rival, the excess is taken alone."""

    output: int
    rival: int | None
    bound: int
    negated: bool = False

    def opposite(self) -> Comparison:
        return self._replace(negated=not self.negated)


class Term(NamedTuple):
    """One chance for a row to earn its points: at least one comparison of every clause must hold."""

    clauses: tuple[tuple[Comparison, ...], ...]
    exclusive: bool  # whether two rows with equal inputs can both earn this term only if it is the same test for both


def wins(output: int, outputs: int, lead: int | None = None) -> list[Comparison]:
    """The comparisons that all hold when this output of an argmax layer fires, or leads every rival by `lead`."""
    found = []
    for rival in range(outputs):
        # Each pair is compared in one direction only, so that the engines can share the comparison.
        if rival > output:
            found.append(Comparison(output, rival, lead or 0))
        elif rival < output:
            found.append(Comparison(rival, output, 0 if lead is None else 1 - lead, negated=True))
    return found


class Cases(NamedTuple):
    """The distinct pairs of inputs and targets."""

    input: NDArray[np.intp]  # a row of `IntegerForm.inputs`
    targets: NDArray[np.bool_]
    points: NDArray[Any]  # of all the rows that a case stands for
    first_row: NDArray[np.intp]
    of_row: NDArray[np.intp]  # for each row, its case


class IntegerForm:
    """A problem in whole numbers. Each part is worked out when it is first asked for."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.input_scale = math.lcm(*problem.rows.scales)
        self.layers = scale_layers(problem.network, self.input_scale)
        self._terms: dict[tuple[bool, ...], list[Term]] = {}

    @cached_property
    def _input_of_row(self) -> NDArray[np.intp]:
        return group_rows(self.problem.rows.inputs)

    @property
    def distinct_inputs(self) -> int:
        return int(self._input_of_row.max()) + 1

    @cached_property
    def largest_input(self) -> int:
        """An upper bound on the size of the numbers in `inputs`. It is at least 1."""
        rows = self.problem.rows
        largest = max(1, largest_magnitude(rows.inputs))
        return largest * self.input_scale // min(rows.scales, default=1)

    @cached_property
    def largest_excess(self) -> int:
        """An upper bound on the size of any node's excess."""
        return max(
            sum(max(map(abs, factors)) for factors in node.factors) * (1 if depth else self.largest_input)
            for depth, nodes in enumerate(self.layers)
            for node in nodes
        )

    @cached_property
    def inputs(self) -> NDArray[Any]:
        """The distinct rows of inputs, times `input_scale`."""
        rows, kind = self.problem.rows, np.int64 if self.largest_input < WIDEST_INTEGER else object
        distinct = rows.inputs[np.unique(self._input_of_row, return_index=True)[1]].astype(kind, copy=False)
        return np.asarray(distinct * np.array([self.input_scale // each for each in rows.scales], kind))

    @cached_property
    def cases(self) -> Cases:
        targets = self.problem.rows.targets
        case = group_rows(np.column_stack([self._input_of_row, group_rows(targets)]))
        first = np.unique(case, return_index=True)[1]
        points = sum_by(case, self.problem.row_points, len(first))
        return Cases(self._input_of_row[first], targets[first], points, first, case)

    def by_input(self) -> list[tuple[list[int], list[tuple[list[Term], int]]]]:
        """Each distinct input, with the terms and the points of each of its cases, in the order of the data."""
        cases, found = self.cases, dict[int, list[tuple[list[Term], int]]]()
        for case in cases.first_row.argsort().tolist():
            terms = self.terms(tuple(cases.targets[case].tolist()))
            found.setdefault(int(cases.input[case]), []).append((terms, int(cases.points[case])))
        return [(self.inputs[number].tolist(), scored) for number, scored in found.items()]

    def by_class(self) -> tuple[NDArray[np.intp], list[tuple[slice, list[Term]]]]:
        """An order of the cases that puts equal targets side by side, and each such class's slice of it and terms."""
        classes = group_rows(self.cases.targets)
        order, stops = classes.argsort(kind="stable"), np.bincount(classes).cumsum().tolist()
        return order, [
            (slice(start, stop), self.terms(tuple(self.cases.targets[order[start]].tolist())))
            for start, stop in pairwise([0, *stops])
        ]

    def terms(self, targets: tuple[bool, ...]) -> list[Term]:
        """The terms of a row with these targets. Every row has as many, in the same order."""
        if targets not in self._terms:
            goal, scored = self.problem.goal, self.problem.scored_outputs
            groups = [scored] if goal.whole_rows else [[output] for output in scored]
            self._terms[targets] = [self._term(targets, group, margin) for margin in goal.margins for group in groups]
        return self._terms[targets]

    def _term(self, targets: tuple[bool, ...], group: list[int], margin: Fraction) -> Term:
        argmax = self.problem.network.layers[-1].activation == "argmax"
        if argmax and len(group) == len(targets) and sum(targets) == 1:
            group = [targets.index(True)]  # if this output is right, so are the others
        right = self._argmax_is_right if argmax else self._threshold_is_right
        clauses = tuple(clause for output in group for clause in right(output, targets[output], margin))
        return Term(clauses, exclusive=margin >= 0)

    def _threshold_is_right(self, output: int, target: bool, margin: Fraction) -> list[tuple[Comparison, ...]]:
        operators = self.layers[-1]
        quiet, fires = operators[output % len(operators)].edges(margin)
        return [(Comparison(output, None, fires if target else quiet, negated=not target),)]

    def _argmax_is_right(self, output: int, target: bool, margin: Fraction) -> list[tuple[Comparison, ...]]:
        outputs = len(self.layers[-1])
        lead = math.ceil(margin * self.layers[-1][0].scale)
        if target:
            return [(each,) for each in wins(output, outputs, lead if margin else None)]
        # Some rival is ahead by `lead` unless the output is ahead of them all by `1 - lead`.
        return [tuple(each.opposite() for each in wins(output, outputs, 1 - lead if margin else None))]

    @cached_property
    def prices(self) -> dict[Variable, list[int]]:
        """What each code of each weight takes off the score. Empty where the goal has no price."""
        if not self.problem.goal.price:
            return {}
        return {variable: self.problem.price_of(variable) for variable in self.problem.network.weight_variables}

    @cached_property
    def nonzero(self) -> dict[Variable, list[int]]:
        """For each weight, 1 for each code whose value is not 0. It is empty if the goal does not limit those."""
        if self.problem.goal.max_nonzero is None:
            return {}
        return {each: [int(value != 0) for value in each.values] for each in self.problem.network.weight_variables}

    @property
    def nonzero_limit(self) -> int:
        """The most that the chosen entries of `nonzero` may add up to. With no limit, both are 0."""
        return min(self.problem.goal.max_nonzero or 0, len(self.nonzero))

    @cached_property
    def is_node_by_node(self) -> bool:
        """Whether the score depends on a node only through the rows on which it passes each of its `edges`.

        Counting by behaviours and the trainer's step tables rely on this, and on a small score.
        """
        problem, goal = self.problem, self.problem.goal
        one_margin = len(goal.margins) == 1 and goal.margins[0] >= 0
        small = problem.perfect_score < SMALL_SCORE
        return problem.network.is_multilayer_perceptron and one_margin and not goal.price and small
