"""A piecewise step, simulated from a table of the rows on which each vector of the node fires.

The table gives every vector's score, and so the solutions for any goal; the amplitudes follow in closed form.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from qnnc.problem.step import Descent, Part, Step
from qnnc.simulate.arrays import Array, float_type, slices
from qnnc.simulate.jit import compiled

KEPT_CELLS = 1 << 24  # a node's table is kept between epochs up to this size
BLOCK_CELLS = 1 << 18
BARRED = -(1 << 30)  # the score of a vector with too many non-zero weights


@dataclass(frozen=True, eq=False)
class _Table:
    """`fires[case, vector]`. In the first layer a case is a row; later, it is a pattern of the layer before."""

    fires: Array
    by_pattern: bool


class TableStepper:
    def __init__(self) -> None:
        self._tables: dict[Part, _Table | None] = {}

    def descend(self, step: Step, goals: Array, iterations: Array, rng: np.random.Generator) -> Descent:
        return Descent(*_descend(self.scores(step), goals, iterations, rng.random(len(goals) + 1)))

    def scores(self, step: Step) -> Array:
        """The step's score for each of its vectors."""
        part, table = step.part, None
        if part.whole:
            if part not in self._tables:
                self._tables[part] = _kept_table(step)
            table = self._tables[part]
        if table is None:
            found = _scores_afresh(step)
        else:
            patterns = step.inputs if table.by_pattern else _NO_PATTERNS
            found = _scores_by_table(table.fires, patterns, step.gain, step.base, step.penalty)
        if step.nonzero_left is not None:
            is_weight = np.array(part.positions) < len(step.weights) - 1
            found[np.count_nonzero(part.vectors[:, is_weight], axis=1) > step.nonzero_left] = BARRED
        return found


_NO_PATTERNS = np.zeros((0, 0), np.int64)


def _kept_table(step: Step) -> _Table | None:
    part, (width, cases) = step.part, step.inputs.shape
    if part.layer > 0:
        cases = 1 << width - 1
        if step.bar is not None:
            return None
    if cases * len(part.vectors) > KEPT_CELLS:
        return None
    if part.layer > 0:
        bits = np.arange(cases) >> np.arange(width - 1)[:, None] & 1
        step = step._replace(inputs=np.vstack([np.where(bits, 1, step.off), np.full(cases, -1)]))
    fires = _fires(part.vectors, step.inputs[part.positions], _shortfall(step))
    return _Table(np.ascontiguousarray(fires, np.int8), by_pattern=part.layer > 0)


def _shortfall(step: Step) -> Array:
    """What the searched weights must add up to more than, on each row, for the node to fire."""
    classical = step.weights.copy()
    classical[step.part.positions] = 0
    return np.asarray((0 if step.bar is None else step.bar) - classical @ step.inputs)


def _scores_afresh(step: Step) -> Array:
    vectors, inputs, shortfall = step.part.vectors, step.inputs[step.part.positions], _shortfall(step)
    ends = np.stack([vectors[0, :, None] * inputs, vectors[-1, :, None] * inputs])
    always, never = ends.min(axis=0).sum(axis=0) > shortfall, ends.max(axis=0).sum(axis=0) <= shortfall
    can_be_constant = step.penalty and not (always.any() and never.any())
    rows = np.flatnonzero(~always & ~never & (True if can_be_constant else step.gain != 0))

    exact = float_type(int(abs(step.gain).sum()) + len(step.gain))
    amounts = np.stack([step.gain, np.ones_like(step.gain)]).astype(exact)
    totals = np.zeros((2, len(vectors)), exact) + amounts[:, always].sum(axis=1, keepdims=True)
    for block in slices(len(rows), BLOCK_CELLS / len(vectors)):
        chosen = rows[block]
        totals += amounts[:, chosen] @ _fires(vectors, inputs[:, chosen], shortfall[chosen]).astype(exact)
    gained, lit = totals.astype(np.int32)
    if can_be_constant:
        gained[(lit == 0) | (lit == len(step.gain))] -= step.penalty
    return np.asarray(gained + step.base)


def _fires(vectors: Array, inputs: Array, shortfall: Array) -> Array:
    """`inputs.T @ vectors.T > shortfall`, exactly, as rows x vectors."""
    reach = max(1, int(abs(vectors[[0, -1]]).max())) * len(inputs)
    largest = reach * int(abs(inputs).max(initial=1)) + int(abs(shortfall).max())
    if largest < 1 << 53:
        exact = float_type(largest)
        return np.asarray(inputs.T.astype(exact) @ vectors.T.astype(exact) > shortfall.astype(exact)[:, None])
    # Floats settle all but the near ties, which go to Python's integers.
    inputs, shortfall = inputs.astype(object), shortfall.astype(object)
    rough = (inputs.T / largest).astype(float) @ vectors.T - (shortfall / largest).astype(float)[:, None]
    fires = rough > 0
    row, vector = np.nonzero(abs(rough) < 1e-13)
    fires[row, vector] = (inputs.T[row] * vectors[vector]).sum(axis=1) > shortfall[row]
    return np.asarray(fires)


@compiled
def _scores_by_table(fires: Array, patterns: Array, gain: Array, base: int, penalty: int) -> Array:
    cases, vectors = fires.shape
    gained, occurs = np.zeros(cases, np.int32), np.zeros(cases, np.int32)
    for row in range(len(gain)):
        case = 0 if len(patterns) else row
        for position in range(len(patterns) - 1):
            case += int(patterns[position, row] > 0) << position
        gained[case] += gain[row]
        occurs[case] = 1
    scores, seen = np.zeros(vectors, np.int32), np.zeros(vectors, np.int8)
    for case in range(cases):
        amount = gained[case]
        if amount:
            for vector in range(vectors):
                scores[vector] += amount * fires[case, vector]
        if penalty and occurs[case]:
            for vector in range(vectors):
                seen[vector] |= fires[case, vector] + 1  # 3 once it has both fired and not
    for vector in range(vectors):
        scores[vector] += base - penalty * (seen[vector] != 3)
    return scores


@compiled
def _descend(scores: Array, goals: Array, iterations: Array, dice: Array) -> tuple[int, int, int, int, float]:
    calls, lucky = 0, 0.0
    for turn in range(len(goals)):
        goal, solutions = np.int32(goals[turn]), 0
        for vector in range(len(scores)):
            solutions += scores[vector] >= goal
        share = solutions / len(scores)
        calls, lucky = calls + iterations[turn], lucky + share
        if dice[turn] < math.sin((2 * iterations[turn] + 1) * math.asin(math.sqrt(share))) ** 2:
            to_skip = int(dice[-1] * solutions)
            for vector in range(len(scores)):
                to_skip -= scores[vector] >= goal
                if to_skip < 0:
                    return turn + 1, calls, 1, vector, lucky
    return len(goals), calls, 0, -1, lucky
