"""Simulate a step of piecewise training, from the score of every vector of the weights that it searches.

Those scores give the solutions of any goal, and the chance of measuring one follows in closed form. Where the same node
is searched in every epoch, a table of the rows on which each of its vectors fires is kept.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from qnnc.problem.step import AnyStep, Descent, GeneralStep, Part, Step
from qnnc.simulate.arrays import Array, slices
from qnnc.simulate.jit import compiled

KEPT_ENTRIES = 1 << 22  # a node's table is kept between epochs up to this size
BLOCK_ENTRIES = 1 << 17
SHORTEST_RUN = 64  # vectors in the innermost loop, so that it is worth vectorising
NEAR_TIE = 1e-13  # as a share of the largest sum; well above the rounding error of a sum of twenty terms
DISALLOWED = -(1 << 30)  # the score of a vector with too many non-zero weights
# Flags for what a node has done on the rows so far. A node that has not done both is constant.
_QUIET, _FIRED, _BOTH = 1, 2, 3


@dataclass(frozen=True, eq=False)
class _Table:
    """`fires[case, vector]`. In the first layer a case is a row; later, it is a pattern of the layer before."""

    fires: Array
    by_pattern: bool


class TableStepper:
    def __init__(self) -> None:
        self._tables: dict[Part, _Table | None] = {}

    def descend(self, step: AnyStep, goals: Array, iterations: Array, rng: np.random.Generator) -> Descent:
        return Descent(*_descend(*self.scores_and_goals(step, goals), iterations, rng.random(len(goals) + 1)))

    def scores_and_goals(self, step: AnyStep, goals: Array) -> tuple[Array, Array]:
        """Each vector's score, and the goals on the same scale: a vector meets a goal if its score is at least that."""
        if isinstance(step, Step):
            return self.scores(step), goals
        if not isinstance(step, GeneralStep):
            return step.scores(), goals
        # These scores may be of any size, so each is replaced by the number of distinct goals that it meets.
        (scores, allowed), levels = step.table(), np.unique(goals)
        met = np.where(allowed, levels.searchsorted(scores, "right"), 0)
        return met.astype(np.int32), levels.searchsorted(goals, "right")

    def scores(self, step: Step) -> Array:
        """The step's score for each of its vectors."""
        part, table = step.part, None
        if part.whole:
            if part not in self._tables:
                self._tables[part] = _kept_table(step)
            table = self._tables[part]
        if table is None:
            found = _scores_without_table(step)
        else:
            patterns = step.inputs if table.by_pattern else _NO_PATTERNS
            found = _scores_by_table(table.fires, patterns, step.gain, step.base, step.penalty)
        if step.nonzero_left is not None:
            is_weight = np.array(part.positions) < len(step.weights) - 1
            found[np.count_nonzero(part.vectors[:, is_weight], axis=1) > step.nonzero_left] = DISALLOWED
        return found


_NO_PATTERNS = np.zeros((0, 0), np.int64)


def _kept_table(step: Step) -> _Table | None:
    """The table of a whole node, or None if it would be too large or would change from epoch to epoch."""
    part, (width, cases) = step.part, step.inputs.shape
    if part.layer > 0:
        cases = 1 << (width - 1)
        if step.bar is not None:
            return None
    if cases * len(part.vectors) > KEPT_ENTRIES:
        return None
    if part.layer > 0:
        bits = np.arange(cases) >> np.arange(width - 1)[:, None] & 1
        step = step._replace(inputs=np.vstack([np.where(bits, 1, step.off), np.full(cases, -1)]))
    return _Table(_fires(part.vectors, step.inputs[part.positions], _shortfall(step)), by_pattern=part.layer > 0)


def _shortfall(step: Step) -> Array:
    """The amount that the searched weights' sum must exceed, on each row, for the node to fire."""
    classical = step.weights.copy()
    classical[step.part.positions] = 0
    return np.asarray((0 if step.bar is None else step.bar) - classical @ step.inputs)


def _scores_without_table(step: Step) -> Array:
    if step.inputs.dtype != object:
        return _scores_in_64_bits(step, 0)
    if truncated := step.truncated:
        found = _scores_in_64_bits(step._replace(inputs=truncated.inputs, bar=truncated.bar), truncated.error_bound)
        if len(found):
            return found
    vectors, inputs, shortfall = step.part.vectors, step.inputs[step.part.positions], _shortfall(step)
    scores, rows_fired = np.full(len(vectors), step.base, np.int32), np.zeros(len(vectors), np.int64)
    for rows in slices(len(shortfall), BLOCK_ENTRIES / len(vectors)):
        fires = _fires(vectors, inputs[:, rows], shortfall[rows])
        scores += _scores_by_table(fires, _NO_PATTERNS, step.gain[rows], 0, 0)
        rows_fired += fires.sum(axis=0, dtype=np.int32)
    scores[(rows_fired == 0) | (rows_fired == len(shortfall))] -= step.penalty
    return scores


def _scores_in_64_bits(step: Step, error_bound: int) -> Array:
    part, inputs = step.part, step.inputs[step.part.positions]
    return _scores_by_sums(
        part.vectors, part.sizes, inputs, _shortfall(step), step.gain, step.base, step.penalty, error_bound
    )


def _fires(vectors: Array, inputs: Array, shortfall: Array) -> Array:
    """`inputs.T @ vectors.T > shortfall`, exactly, as rows x vectors."""
    if inputs.dtype != object:
        return np.ascontiguousarray(shortfall[:, None] < inputs.T @ vectors.T, np.int8)
    reach = len(inputs) * max(1, int(abs(vectors[[0, -1]]).max()))
    largest = reach * abs(inputs).max(initial=1) + abs(shortfall).max()
    # Floats decide everything but the near ties, which are worked out in Python integers.
    approximate = (inputs.T / largest).astype(float) @ vectors.T.astype(float)
    edge = (shortfall / largest).astype(float)[:, np.newaxis]
    fires = approximate > edge + NEAR_TIE
    row, vector = np.divmod(np.flatnonzero(fires != (approximate > edge - NEAR_TIE)), len(vectors))
    fires[row, vector] = (inputs.T[row] * vectors[vector]).sum(axis=1) > shortfall[row]
    return np.asarray(fires.view(np.int8))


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
                seen[vector] |= _QUIET + fires[case, vector]  # adding 1 gives _FIRED
    for vector in range(vectors):
        scores[vector] += base - penalty * (seen[vector] != _BOTH)
    return scores


@compiled
def _scores_by_sums(
    vectors: Array,
    sizes: Array,
    inputs: Array,
    shortfall: Array,
    gain: Array,
    base: int,
    penalty: int,
    error_bound: int,
) -> Array:
    """Score every vector row by row, with no table.

    The penalty is for a constant node. Once one row is known to fire for all vectors and one for none, no vector is
    constant, and the rows of no gain can be skipped.

    If the inputs have been truncated, a sum within `error_bound` of its shortfall is undecided. The result is then
    empty.
    """
    count, split, run = len(vectors), len(sizes), 1
    while split and run < SHORTEST_RUN:
        split -= 1
        run *= sizes[split]
    scores, seen = np.zeros((count // run, run), np.int32), np.zeros((count // run, run), np.int8)
    sums = np.zeros((2, count), np.int64)
    seen_by_all = 0 if penalty else _BOTH
    for row in range(len(gain)):
        amount, needed, least, most = np.int32(gain[row]), shortfall[row], 0, 0
        if not amount and seen_by_all == _BOTH:
            continue
        for position in range(len(sizes)):
            ends = vectors[0, position] * inputs[position, row], vectors[-1, position] * inputs[position, row]
            least, most = least + min(ends), most + max(ends)
        if least - error_bound > needed or most + error_bound <= needed:
            if least > needed:
                base += int(amount)
                seen_by_all |= _FIRED
            else:
                seen_by_all |= _QUIET
            continue
        # The positions before `split` change slowly from vector to vector, and the others fast. Every sum of the slow
        # ones goes in `sums[0]` and of the fast ones in `sums[1]`, so that a vector's sum is one of each.
        for side in range(2):
            done, sums[side, 0] = 1, 0
            start, stop, stride = (split, len(sizes), 1) if side else (0, split, run)
            for position in range(stop - 1, start - 1, -1):
                for rank in range(sizes[position] - 1, -1, -1):
                    share = vectors[rank * done * stride, position] * inputs[position, row]
                    for at in range(done):
                        sums[side, np.uint64(rank * done + at)] = sums[side, at] + share
                done *= sizes[position]
        for slow in range(count // run):
            rest = needed - sums[0, slow]
            for fast in range(run):
                scores[slow, fast] += amount if sums[1, fast] > rest else np.int32(0)
            if error_bound:
                undecided = 0
                for fast in range(run):
                    undecided += abs(sums[1, fast] - rest) <= error_bound
                if undecided:
                    return np.zeros(0, np.int32)
            if seen_by_all != _BOTH:
                for fast in range(run):
                    seen[slow, fast] |= _FIRED if sums[1, fast] > rest else _QUIET
    for slow in range(count // run):
        for fast in range(run):
            scores[slow, fast] += base - penalty * ((seen[slow, fast] | seen_by_all) != _BOTH)
    return scores.reshape(count)


@compiled
def _descend(scores: Array, goals: Array, iterations: Array, uniforms: Array) -> tuple[int, int, int, int, float]:
    """Run rounds of Grover search until one measures a solution. The result has the fields of a `Descent`.

    Each round succeeds if its uniform number is below its chance. The last of `uniforms` chooses the solution.
    """
    calls, chance_hits = 0, 0.0
    for number in range(len(goals)):
        goal, solutions = np.int32(goals[number]), 0
        for vector in range(len(scores)):
            solutions += scores[vector] >= goal
        share = solutions / len(scores)
        calls, chance_hits = calls + iterations[number], chance_hits + share
        if uniforms[number] < math.sin((2 * iterations[number] + 1) * math.asin(math.sqrt(share))) ** 2:
            to_skip = int(uniforms[-1] * solutions)
            for vector in range(len(scores)):
                to_skip -= scores[vector] >= goal
                if to_skip < 0:
                    return number + 1, calls, 1, vector, chance_hits
    return len(goals), calls, 0, -1, chance_hits
