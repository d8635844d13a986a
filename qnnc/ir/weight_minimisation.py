"""Threshold weight minimisation: small integer weights for the same threshold function.

Unrounded data gives far larger weights than one row needs, and every bit of them costs gates. The search is a
heuristic, but each result is compared with the original on its whole truth table, so the constants below affect only
how small it gets. They were set by trial on the example programs.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qnnc.ir.inequality import Inequality

MAX_BITS = 16  # the two functions are compared on every value of the one node's bits
_LARGEST_TOTALS = (2000, 60_000, 1_800_000)  # ranges for the sum of the weights. Each is tried if the last one fails
_SCALES = 72  # starting points in each range, evenly spread on a log scale
_NEAREST = 80  # inputs on each side of the threshold that guide the search
_NUDGES = 10  # single changes of a weight that are tried from each starting point
_TRIES = 12  # how many of the cheapest candidates are compared on the whole truth table


def minimise_weights(form: Inequality) -> tuple[Inequality, Inequality]:
    """Two inequalities with the truth table of `form`: the cheapest found for the phase basis, and for adders.

    The weights are scaled down, rounded, and then nudged one at a time. Where that fails, the result is `form`.
    """
    total = sum(form.weights)
    if total == len(form.weights) or len(form.weights) > MAX_BITS:
        return form, form
    sums = _sums(form.weights, np.int64 if total < 1 << 62 else object)
    holds = np.asarray(sums >= form.bound, bool)
    order, edge = np.argsort(sums, kind="stable"), len(holds) - int(holds.sum())
    below, above = (
        (points[:, np.newaxis] >> np.arange(len(form.weights)) & 1).astype(float)
        for points in (order[max(0, edge - _NEAREST) : edge], order[edge : edge + _NEAREST])
    )

    def cheapest(candidates: NDArray[np.int64], costs: NDArray[np.int64]) -> Inequality | None:
        for candidate in candidates[np.argsort(costs, kind="stable")[:_TRIES], :-1].tolist():
            trial = _sums(candidate, np.int32)
            if (bound := int(trial[holds].min())) > trial[~holds].max():
                bits = tuple(bit for weight, bit in zip(candidate, form.bits, strict=True) if weight)
                return Inequality(tuple(filter(None, candidate)), bits, bound, 0, sum(candidate))
        return None

    for largest in _LARGEST_TOTALS:
        candidates = _candidates([weight / total for weight in form.weights], min(total, largest), below, above)
        if total <= largest:
            candidates = np.vstack([candidates, [*form.weights, form.bound]])
        for_phases, for_adders = (cheapest(candidates, costs) for costs in _rough_costs(candidates))
        if for_phases or total <= largest:
            return for_phases or form, for_adders or for_phases or form
    return form, form


def _candidates(
    shares: list[float], largest: int, below: NDArray[np.float64], above: NDArray[np.float64]
) -> NDArray[np.int64]:
    """Rows of weights, each followed by a bound, that separate the inputs `below` from those `above`."""
    weights, found = np.rint(_scales(largest) * shares), []
    for nudges_left in reversed(range(_NUDGES)):
        # There is a row for each input and a column for each candidate, since numpy reduces over rows faster.
        lows, highs = below @ weights.T, above @ weights.T
        highest, lowest = lows.max(axis=0), highs.min(axis=0)
        separated = lowest > highest
        if separated.any():
            found.append(np.column_stack([weights[separated], lowest[separated]]))
        if separated.all() or not nudges_left:
            break
        weights = _nudged(weights, _softmax_mean(below, lows - highest), _softmax_mean(above, lowest - highs))
        weights = weights[~separated]
    return np.vstack([np.empty((0, len(shares) + 1)), *found]).astype(np.int64)


@lru_cache(1 << 10)
def _scales(largest: int) -> NDArray[np.float64]:
    return np.geomspace(largest / 32 + 1, largest, _SCALES)[:, np.newaxis]


def _sums(weights: Any, kind: type) -> NDArray[Any]:
    sums: NDArray[Any] = np.zeros(1 << len(weights), kind)
    for place, weight in enumerate(weights):
        sums[1 << place : 2 << place] = sums[: 1 << place] + weight
    return sums


def _softmax_mean(inputs: NDArray[np.float64], closeness: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each candidate, a mean of the inputs that gives most weight to those furthest on the wrong side."""
    shares = np.exp(closeness, out=closeness)
    return np.asarray((inputs.T @ shares / shares.sum(axis=0)).T)


def _nudged(
    weights: NDArray[np.float64], below: NDArray[np.float64], above: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Change by 1 the weight that best separates the sides. `below` and `above` say how often each bit is set."""
    up, down = math.expm1(1), math.expm1(-1)
    raised = (1 + up * below) * (1 + down * above)
    lowered = np.where(weights > 0, (1 + down * below) * (1 + up * above), np.inf)
    # Rounding keeps the choice the same on every machine.
    lowers, place = np.divmod(np.concatenate([raised, lowered], axis=1).round(9).argmin(axis=1), weights.shape[1])
    weights[np.arange(len(weights)), place] += 1 - 2 * lowers
    return weights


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
