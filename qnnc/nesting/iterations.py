"""How many iterations each filter of a ladder gets. Most get none, and are left out.

Dynamic programming over the ladder. After some levels, all that matters to the later ones is the last filter, how much
the chance of each vector that passes it has grown, and what the levels cost. For each last filter, only the Pareto
front of growth against cost is kept.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qnnc.simulate.arrays import Array

LEAST_SUCCESS = 0.8
_ROUNDING = 1e-6  # A plan must pass `LEAST_SUCCESS` by this, so that rounding cannot put it below.
# If only iterations cost gates, the gates for each success are least where tan(angle) = 2 angle, at 84.5% success.
_BEST_ANGLE = 1.16556
# Gates that run only once make it worth turning further, so angles up to a right angle are tried too.
_FINAL_ANGLES = np.r_[_BEST_ANGLE, np.linspace(math.asin(math.sqrt(LEAST_SUCCESS)), math.pi / 2, 9)]
_MOST_ANGLE = 0.55 * math.pi  # An inner level may turn only a little past the vectors that it amplifies.
_INNER_ITERATIONS = np.unique(np.geomspace(1, 1e6, 64).round())  # the numbers that are tried for an inner level
_GROWTH_STEP = 0.01  # A front keeps one entry for each step of this size in the logarithm of the growth.


class Rung(NamedTuple):
    """One filter of a ladder. Shares are of all the vectors that are searched."""

    passing: float
    solutions: float  # those that pass it and meet the goal
    price: float


class Prices(NamedTuple):
    """The prices that do not depend on the inner filters."""

    reflection: float
    outermost: float  # one test of the goal
    once: float = 0  # the preparation, and writing the outputs


class Allocation(NamedTuple):
    inner: tuple[int, ...]  # the iterations of each rung
    outermost: int
    price: float  # what was minimised: the price of one success, or of one unit of angle


class _Front(NamedTuple):
    """The Pareto front of the sequences of levels that end on one filter. Each array has an entry for each sequence."""

    growth: Array  # of the chance of each vector that passes all the filters so far
    cost: Array  # of one forward pass through the levels
    rejected: Array  # the chance of measuring one of the solutions that failed a filter
    history: Array  # sequences x rungs: the iterations


def cheapest_success(solutions: float, rungs: Sequence[Rung], prices: Prices) -> Allocation | None:
    """The fewest gates for each success, with at least `LEAST_SUCCESS`. `solutions` is their share of all vectors."""
    best = None
    shares = [solutions, *(rung.solutions for rung in rungs)]
    for share, front in zip(shares, _fronts(solutions, rungs, prices), strict=True):
        angle = np.arcsin(np.sqrt(np.clip(front.growth * share + front.rejected, 1e-300, 1)))[:, np.newaxis]
        iterations = np.maximum(1, np.ceil(_FINAL_ANGLES / (2 * angle) - 0.5))
        success = np.sin((2 * iterations + 1) * angle) ** 2
        cost = front.cost[:, np.newaxis]
        total = prices.once + cost + iterations * (prices.outermost + prices.reflection + 2 * cost)
        price = np.where(success >= LEAST_SUCCESS + _ROUNDING, total / np.maximum(success, LEAST_SUCCESS), np.inf)
        if price.size and price.min() < (best.price if best else math.inf):
            entry, column = np.unravel_index(price.argmin(), price.shape)
            best = Allocation(tuple(map(int, front.history[entry])), int(iterations[entry, column]), float(price.min()))
    return best


def cheapest_rotation(rungs: Sequence[Rung], prices: Prices) -> Allocation:
    """The inner levels that turn the state towards rare solutions for the fewest gates. Every solution passes them."""
    best = Allocation((0,) * len(rungs), 1, math.inf)
    for front in _fronts(0, rungs, prices):
        price = (prices.outermost + prices.reflection + 2 * front.cost) / np.sqrt(front.growth)
        if price.size and price.min() < best.price:
            best = Allocation(tuple(map(int, front.history[price.argmin()])), 1, float(price.min()))
    return best


def _fronts(solutions: float, rungs: Sequence[Rung], prices: Prices) -> list[_Front]:
    """The front of no level at all, and then one for each rung. A rung extends every entry of the earlier fronts."""
    fronts = [_Front(np.ones(1), np.zeros(1), np.zeros(1), np.zeros((1, len(rungs))))]
    shares = [solutions, *(rung.solutions for rung in rungs)]
    for number, rung in enumerate(rungs):
        growth, cost, rejected, history = (np.concatenate(column) for column in zip(*fronts, strict=True))
        last_solutions = np.repeat(shares[: len(fronts)], [len(front.cost) for front in fronts])
        rejected = rejected + growth * (last_solutions - rung.solutions)
        angles = np.arcsin(np.sqrt(np.minimum(1, growth * rung.passing)))
        usable = (angles > 0) & math.isfinite(rung.price)
        entry, column = np.nonzero((np.outer(angles, 2 * _INNER_ITERATIONS + 1) <= _MOST_ANGLE) & usable[:, np.newaxis])

        iterations, before = _INNER_ITERATIONS[column], angles[entry]
        after = (2 * iterations + 1) * before
        growth = growth[entry] * (np.sin(after) / np.sin(before)) ** 2
        rejected = rejected[entry] * (np.cos(after) / np.cos(before)) ** 2
        cost = cost[entry] + iterations * (rung.price + prices.reflection + 2 * cost[entry])

        kept = _pareto(growth, cost)
        history = history[entry[kept]]
        history[:, number] = iterations[kept]
        fronts.append(_Front(growth[kept], cost[kept], rejected[kept], history))
    return fronts


def _pareto(growth: Array, cost: Array) -> Array:
    """The positions of the entries that reach a higher step of growth than every cheaper one."""
    steps = np.floor(np.log(growth) / _GROWTH_STEP)
    order = np.lexsort((-growth, cost))
    best_so_far = np.maximum.accumulate(steps[order])
    return np.asarray(order[np.diff(best_so_far, prepend=-np.inf) > 0])
