"""What every level of the tree knows of the problem."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from qnnc.data.rows import Rows, group_rows
from qnnc.problem.network import Network, Node
from qnnc.problem.problem import Goal, Problem
from qnnc.simulate.arrays import Array, float_type
from qnnc.simulate.behaviours import Behaviours, behaviours

LARGEST_TABLE = 1 << 31  # vectors x rows of one node
LARGEST_WANTS = 1 << 25  # columns x rows
MOST_VECTORS = 1 << 22
TABLE_WORK = 300_000  # Python's share of making a table


class TooWideError(Exception):
    """A table that this way of counting needs would not fit in memory."""


class Choices(NamedTuple):
    """What one node can do on some rows, and what each behaviour takes off the score."""

    number: int
    table: Behaviours
    forfeit: Array


@dataclass(frozen=True, eq=False)
class Rules:
    """A score is a sum over groups: one for the whole row, or one for each output.

    In each group a row wants one of the `options`, and a column is a group with one of its options.
    """

    network: Network
    goal: Goal
    options: Array  # groups x options x outputs: the wanted bit, or -1 for an output that the group ignores
    exact_float: type[np.floating[Any]]
    meeting: bool = True  # False: look for the vectors that miss the goal

    @property
    def integer(self) -> Any:
        return np.int64 if self.network.space < 1 << 63 else object

    @property
    def last(self) -> int:
        return len(self.network.layers) - 1

    def penalised(self, depth: int) -> int | None:
        penalty = self.goal.penalty
        return penalty.node if penalty and penalty.layer == depth else None

    def signal(self, depth: int, fired: Array) -> Array:
        """What layer `depth` sees of the layer before."""
        return np.where(fired, 1, -1 if self.network.layers[depth - 1].signed else 0)

    def table_work(self, depth: int, rows: int) -> float:
        nodes = set(self.network.layers[depth].nodes)
        if any(node.space > MOST_VECTORS or node.space * rows > LARGEST_TABLE for node in nodes):
            raise TooWideError
        return sum(TABLE_WORK + node.space * (150 + 0.6 * rows) for node in nodes)

    def choices(self, depth: int, inputs: Array, scales: tuple[int, ...] | None = None) -> list[Choices]:
        """Each node of a layer on these rows. Equal nodes share one table."""
        self.table_work(depth, len(inputs))
        margin = self.goal.margin if depth == self.last else Fraction(0)
        scales, sparse = scales or (1,) * inputs.shape[1], self.goal.max_nonzero is not None
        tables: dict[Node, Behaviours] = {}
        found = []
        for number, node in enumerate(self.network.layers[depth].nodes):
            if (table := tables.get(node)) is None:
                table = tables[node] = behaviours(node, inputs, scales, margin, sparse)
            forfeit = np.zeros(len(table), np.int64)
            if self.goal.penalty and self.penalised(depth) == number:
                forfeit += self.goal.penalty.amount * (np.bitwise_count(table.packed).sum(axis=1) % table.rows == 0)
            found.append(Choices(number, table, forfeit))
        return found


def scored_rows(problem: Problem) -> Rows:
    """The rows with only the targets that the goal looks at."""
    only = problem.goal.only_output
    return problem.rows if only is None else replace(problem.rows, targets=problem.rows.targets[:, [only]])


def tabulate(problem: Problem) -> tuple[Rules, Array, Array]:
    """The rules; the distinct inputs; and columns x inputs, of how many rows want what."""
    goal, targets, outputs = problem.goal, scored_rows(problem).targets, problem.rows.targets.shape[1]
    scored = list(range(outputs)) if goal.only_output is None else [goal.only_output]
    if goal.metric == "rows":
        classes, kind = _distinct(targets)
        options, column = np.full((1, len(classes), outputs), -1), kind[:, None]
        options[0][:, scored] = classes
    else:
        options, column = np.full((len(scored), 2, outputs), -1), 2 * np.arange(len(scored)) + targets
        options[range(len(scored)), :, scored] = 0, 1
    inputs, kind = _distinct(problem.rows.inputs)
    if (size := options[..., 0].size * len(inputs)) > LARGEST_WANTS:
        raise TooWideError
    wants = np.bincount((column * len(inputs) + kind[:, None]).ravel(), minlength=size)
    rules = Rules(problem.network, goal, options, float_type(2 * targets.size))
    return rules, inputs, wants.reshape(-1, len(inputs)).astype(rules.exact_float)


def _distinct(matrix: Array) -> tuple[Array, Array]:
    kind = group_rows(matrix)
    return matrix[np.unique(kind, return_index=True)[1]], kind
