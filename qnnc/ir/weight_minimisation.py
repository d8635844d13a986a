"""Threshold weight minimisation: small integer weights for the same threshold function.

Unrounded data gives far larger weights than one row needs, and every bit of them costs gates. The search is a
heuristic, but each result is compared with the original on its whole truth table, so the constants below affect only
how small it gets. They were set by trial on the example programs.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from qnnc.ir.inequality import Inequality

MAX_BITS = 16  # the two functions are compared on every value of the one node's bits
_LARGEST_TOTALS = (2000, 60_000, 1_800_000)  # ranges for the sum of the weights. Each is tried if the last one fails
_SCALES = 72  # starting points in each range, evenly spread on a log scale
_NEAREST = 80  # inputs on each side of the threshold that guide the search
_NUDGES = 10  # single changes of a weight that are tried from each starting point
_TRIES = 12  # how many of the cheapest candidates are compared on the whole truth table
# This is taken off the sum where the threshold holds. A minimum and a maximum then show the gap between the two sides.
_LOWERING = 1 << 30
_BITS_AT_ONCE = 8
_BITS = (np.arange(1 << _BITS_AT_ONCE)[:, np.newaxis] >> np.arange(_BITS_AT_ONCE) & 1).astype(np.int32)

Matrix: TypeAlias = NDArray[np.float64]


def minimise_weights(form: Inequality) -> tuple[Inequality, Inequality]:
    """Two inequalities with the truth table of `form`: the cheapest found for the phase basis, and for adders.

    The weights are scaled down, rounded, and then nudged one at a time. Where that fails, the result is `form`.
    """
    total = sum(form.weights)
    if total == len(form.weights) or len(form.weights) > MAX_BITS:
        return form, form
    sums = _sums(form.weights, np.int64 if total < 1 << 62 else object)
    holds = np.asarray(sums >= form.bound, bool)
    order, edge = np.argsort(sums, kind="stable"), len(holds) - np.count_nonzero(holds)
    below = _bits_of(order[max(0, edge - _NEAREST) : edge], len(form.weights))
    above = _bits_of(order[edge : edge + _NEAREST], len(form.weights))
    lowering = holds * np.int32(_LOWERING)

    @cache
    def checked(weights: tuple[int, ...]) -> Inequality | None:
        trial = _sums(weights, np.int32) - lowering
        if (bound := int(trial.min()) + _LOWERING) <= trial.max():
            return None
        bits = tuple(bit for weight, bit in zip(weights, form.bits, strict=True) if weight)
        return Inequality(tuple(filter(None, weights)), bits, bound, 0, sum(weights))

    def cheapest(candidates: NDArray[np.int64], costs: NDArray[np.int64]) -> Inequality | None:
        tried = candidates[np.argsort(costs, kind="stable")[:_TRIES], :-1].tolist()
        return next(filter(None, map(checked, map(tuple, tried))), None)

    for largest in _LARGEST_TOTALS:
        candidates = _candidates([weight / total for weight in form.weights], min(total, largest), below, above)
        if total <= largest:
            candidates = np.vstack([candidates, [*form.weights, form.bound]])
        for_phases, for_adders = (cheapest(candidates, costs) for costs in _rough_costs(candidates))
        if for_phases or total <= largest:
            return for_phases or form, for_adders or for_phases or form
    return form, form


def _bits_of(inputs: NDArray[np.intp], count: int) -> Matrix:
    """A row for each input: its bits, and then a 1."""
    return ((inputs | 1 << count)[:, np.newaxis] >> np.arange(count + 1) & 1).astype(float)


def _candidates(shares: list[float], largest: int, below: Matrix, above: Matrix) -> NDArray[np.int64]:
    """Rows of weights, each followed by a bound, that separate the inputs `below` from those `above`."""
    # Until the end there is a column for each candidate, since numpy reduces over rows faster.
    weights = np.rint(np.outer(shares, _scales(largest)))
    totals = weights.sum(axis=0)
    weights = weights[:, np.append(True, totals[1:] > totals[:-1])]  # nearby scales often round alike
    found = []
    for nudges_left in reversed(range(_NUDGES)):
        lows, highs = below[:, :-1] @ weights, above[:, :-1] @ weights
        highest, lowest = lows.max(axis=0), highs.min(axis=0)
        separated = lowest > highest
        count = np.count_nonzero(separated)
        if count:
            found.append(np.concatenate([weights, lowest[np.newaxis]]).compress(separated, axis=1))
        if count == len(separated) or not nudges_left:
            break
        _nudge(weights, _softmax_mean(below, lows - highest), _softmax_mean(above, lowest - highs))
        if count:
            weights = weights.compress(~separated, axis=1)
    return np.concatenate([np.empty((len(shares) + 1, 0)), *found], axis=1).T.astype(np.int64)


@lru_cache(1 << 10)
def _scales(largest: int) -> Matrix:
    return np.sort(np.geomspace(largest / 32 + 1, largest, _SCALES))


def _sums(weights: Sequence[int], kind: type) -> NDArray[Any]:
    """The weighted sum of the bits of each input."""
    if len(weights) > _BITS_AT_ONCE:
        high, low = _sums(weights[_BITS_AT_ONCE:], kind), _sums(weights[:_BITS_AT_ONCE], kind)
        return np.add.outer(high, low).ravel()
    return _BITS[: 1 << len(weights), : len(weights)] @ np.array(weights, kind)


def _softmax_mean(inputs: Matrix, closeness: Matrix) -> Matrix:
    """For each candidate, a mean of the inputs that gives most weight to those furthest on the wrong side."""
    sums = inputs.T @ np.exp(closeness, out=closeness)
    return sums[:-1] / sums[-1]


def _nudge(weights: Matrix, below: Matrix, above: Matrix) -> None:
    """Change by 1 the weight that best separates the sides. `below` and `above` say how often each bit is set."""
    up, down = math.expm1(1), math.expm1(-1)
    raised = (1 + up * below) * (1 + down * above)
    lowered = (1 + down * below) * (1 + up * above)
    lowered[weights == 0] = np.inf
    # Rounding keeps the choice the same on every machine.
    lowers, place = np.divmod(np.concatenate([raised, lowered]).round(9).argmin(axis=0), len(weights))
    weights[place, np.arange(len(place))] += 1 - 2 * lowers


def _rough_costs(candidates: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Rough gate counts of each candidate, in the phase basis and with carry-save adders.

    In the phase basis, a bit costs two CX for each digit of the sum from its weight's lowest set bit up. With adders,
    it costs one adder for each signed digit of its weight.
    """
    weights, bounds = candidates[:, :-1], candidates[:, -1]
    positions = np.frexp(np.maximum(bounds - 1, weights.sum(axis=1) - bounds))[1]
    moves = np.where(weights, 2 * (positions[:, np.newaxis] - np.frexp(weights & -weights)[1]) + 3, 0)
    adders = np.bitwise_count(3 * weights ^ weights).sum(axis=1, dtype=np.int64)
    return moves.sum(axis=1) + positions * (positions + 1), 4 * adders + positions
