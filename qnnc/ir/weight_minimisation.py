"""Threshold weight minimisation: small integer weights for the same threshold function.

Unrounded data gives far larger weights than one row needs, and every bit of them costs gates. The search is a
heuristic, but each result is compared with the original on its whole truth table, so the constants below affect only
how small it gets. They were set by trial on the example programs.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from qnnc.ir.inequality import Inequality
from qnnc.ir.words import digit_counts

MAX_BITS = 16  # the two functions are compared on every value of the one node's bits
_LARGEST_TOTALS = (2000, 60_000, 1_800_000)  # ranges for the sum of the weights. Each is tried if the last one fails
_SCALES = 72  # starting points in each range, evenly spread on a log scale
_NEAREST = 80  # inputs on each side of the threshold that guide the search
_NUDGES = 10  # single changes of a weight that are tried from each starting point
_TRIES = 12  # how many of the cheapest candidates are compared on the whole truth table
# This is taken off the sum where the threshold holds. A minimum and a maximum then show the gap between the two sides.
_OFFSET = 1 << 30
_BITS_AT_ONCE = 8
_BITS = (np.arange(1 << _BITS_AT_ONCE)[:, np.newaxis] >> np.arange(_BITS_AT_ONCE) & 1).astype(np.int32)
# By what share a set bit changes an input's softmax weight: for raising and for lowering, below and above.
_GROWTH = np.expm1([[1, -1], [-1, 1]]).reshape(2, 2, 1, 1)

Floats: TypeAlias = NDArray[np.float64]


class _Nearest:
    """The inputs that are nearest to the threshold. Each array has those below it first, and then those above."""

    def __init__(self, order: NDArray[np.intp], edge: int, bits: int) -> None:
        """`order` has all the inputs by rising sum, and the threshold holds from `edge` on."""
        size = min(_NEAREST, max(edge, len(order) - edge))
        places = np.arange(edge - size, edge + size).reshape(2, size)
        # A side with too few inputs repeats its last, but the repeats are not counted.
        inputs = order.take(places, mode="clip") | 1 << bits
        values = (inputs[:, :, np.newaxis] >> np.arange(bits + 1) & 1).astype(float)  # the bits, and then a 1
        self.signed = values[:, :, :-1] * [[[1]], [[-1]]]  # by side, input and bit; negated above the threshold
        self.counted = values.transpose(0, 2, 1) * ((places >= 0) & (places < len(order)))[:, np.newaxis]


def minimise_weights(form: Inequality) -> tuple[Inequality, Inequality]:
    """Two inequalities with the truth table of `form`: the cheapest found for the phase basis, and for adders.

    The weights are scaled down, rounded, and then nudged one at a time. Where that fails, the result is `form`.
    """
    total = sum(form.weights)
    if total == len(form.weights) or len(form.weights) > MAX_BITS:
        return form, form
    sums = _sums(form.weights, np.int64 if total < 1 << 62 else object)
    holds = np.asarray(sums >= form.bound, bool)
    order, edge = np.argsort(sums, kind="stable"), len(holds) - int(np.count_nonzero(holds))
    nearest = _Nearest(order, edge, len(form.weights))
    offsets = holds * np.int32(_OFFSET)

    @cache
    def checked(weights: tuple[int, ...]) -> Inequality | None:
        trial = _sums(weights, np.int32) - offsets
        if (bound := int(trial.min()) + _OFFSET) <= trial.max():
            return None
        bits = tuple(bit for weight, bit in zip(weights, form.bits, strict=True) if weight)
        return Inequality(tuple(filter(None, weights)), bits, bound, 0, sum(weights))

    def cheapest(candidates: NDArray[np.int64], costs: NDArray[np.int64]) -> Inequality | None:
        tried = candidates[np.argsort(costs, kind="stable")[:_TRIES], :-1].tolist()
        return next(filter(None, map(checked, map(tuple, tried))), None)

    for largest in _LARGEST_TOTALS:
        candidates = _candidates([weight / total for weight in form.weights], min(total, largest), nearest)
        if total <= largest:
            candidates = np.vstack([candidates, [*form.weights, form.bound]])
        for_phases, for_adders = (cheapest(candidates, costs) for costs in _rough_costs(candidates))
        if for_phases or total <= largest:
            return for_phases or form, for_adders or for_phases or form
    return form, form


def _candidates(shares: list[float], largest: int, nearest: _Nearest) -> NDArray[np.int64]:
    """Rows of weights, each followed by a bound, that separate the inputs on the two sides."""
    # Until the end there is a column for each candidate, since numpy reduces over rows faster.
    weights = np.rint(np.outer(shares, _scales(largest)))
    totals = weights.sum(axis=0)
    weights = weights[:, np.append(True, totals[1:] > totals[:-1])]  # nearby scales often round alike
    found = []
    for nudges_left in reversed(range(_NUDGES)):
        sums = nearest.signed @ weights
        worst = np.maximum.reduce(sums, axis=1, keepdims=True)  # the highest sum below, and minus the lowest above
        failing = worst[0, 0] + worst[1, 0] >= 0
        count = np.count_nonzero(failing)
        if count < len(failing):
            found.append(np.concatenate([weights, -worst[1]]).compress(~failing, axis=1))
        if not count or not nudges_left:
            break
        # A softmax: for each side and candidate, a mean of the inputs that favours those furthest on the wrong side.
        sums -= worst
        weighted = nearest.counted @ np.exp(sums, out=sums)
        weights = _nudged(weights, weighted[:, :-1] / weighted[:, -1:]).compress(failing, axis=1)
    return np.concatenate([np.empty((len(shares) + 1, 0)), *found], axis=1).T.astype(np.int64)


def _nudged(weights: Floats, means: Floats) -> Floats:
    """Change by 1 the weight that best separates the sides. `means` says how often each bit is set on each side."""
    growth = _GROWTH * means + 1
    losses = growth[:, 0] * growth[:, 1]
    np.copyto(losses[1], np.inf, where=weights == 0)
    # Rounding keeps the choice the same on every machine.
    best = np.rint(1e9 * losses).reshape(2 * len(weights), -1).argmin(axis=0)
    nudged: Floats = weights + _steps(len(weights)).take(best, axis=1)
    return nudged


@cache
def _steps(count: int) -> Floats:
    """A column for each way to raise one weight by 1, and then for each way to lower one."""
    return np.hstack([np.eye(count), -np.eye(count)])


@lru_cache(1 << 10)
def _scales(largest: int) -> Floats:
    return np.geomspace(largest / 32 + 1, largest, _SCALES)


def _sums(weights: Sequence[int], kind: type) -> NDArray[Any]:
    """The weighted sum of the bits of each input."""
    low = weights[:_BITS_AT_ONCE]
    sums: NDArray[Any] = _BITS[: 1 << len(low), : len(low)] @ np.array(low, kind)
    if len(weights) > _BITS_AT_ONCE:
        sums = np.add.outer(_sums(weights[_BITS_AT_ONCE:], kind), sums).ravel()
    return sums


def _rough_costs(candidates: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Rough gate counts of each candidate, in the phase basis and with carry-save adders.

    In the phase basis, a bit costs two CX for each digit of the sum from its weight's lowest set bit up. With adders,
    it costs one adder for each signed digit of its weight.
    """
    weights, bounds = candidates[:, :-1], candidates[:, -1]
    positions = np.frexp(np.maximum(bounds - 1, weights.sum(axis=1) - bounds))[1]
    moves = np.where(weights, 2 * (positions[:, np.newaxis] - np.frexp(weights & -weights)[1]) + 3, 0)
    adders = digit_counts(weights).sum(axis=1)
    return moves.sum(axis=1) + positions * (positions + 1), 4 * adders + positions
