"""Branch and bound over the strategies of a large program, with estimates from a sample of rows as the bounds.

At each width, strategies are priced in full from the lowest estimate up, until no other estimate comes near the best
exact cost. An estimate that is too low only wastes time. A strategy is lost only if its estimate is too high by more
than the margin.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from qnnc.progress import Progress, reporting
from qnnc.synth.pricing import Candidate

# The shares by which an estimate may exceed the exact cost. They were chosen on seeds 0 to 15 of
# `benchmarks/pruning.py`, where a winner's estimate was at most 24% too high in a narrow circuit, and 8% in a wide one.
MARGIN, _WIDE_MARGIN = 0.25, 0.12
# What is left of a wide circuit's margin once the estimate is corrected by the error of a strategy with the same first
# layer. In a narrow circuit a few hard rows can add to one strategy's error alone, so nothing is corrected there.
# Both of these are heuristic.
_CORRECTED_MARGIN = 0.03
_WIDE_FROM = 256  # ancillas


def contenders(
    candidates: Sequence[Candidate], widths: Sequence[float], progress: Progress, ceiling: float = math.inf
) -> list[Candidate]:
    """The candidates that may be the cheapest, and below `ceiling`, with any of these numbers of ancillas."""
    ancillas = np.array(widths, float)
    estimates = np.array([_estimates(each, ancillas) for each in reporting(candidates, "sampling rows", progress)])
    priced: set[Candidate] = set()
    for width, column in zip(widths, estimates.T, strict=True):
        ranked = [(column[index], candidates[index]) for index in np.argsort(column, kind="stable")]
        priced.update(_branch_and_bound(ranked, width, ceiling))
    return [candidate for candidate in candidates if candidate in priced]


def unlimited_estimate(candidate: Candidate) -> float:
    """The estimated cost with any number of ancillas."""
    return float(candidate.estimate.at(np.array([math.inf]))[0])


def _estimates(candidate: Candidate, ancillas: NDArray[np.float64]) -> NDArray[np.float64]:
    useful = ancillas >= max(candidate.least_ancillas, candidate.cones.ancilla_lower_bound)
    strategy = candidate.strategy
    if strategy.outliers_first and strategy.is_wide:
        # The few ancillas that this saves matter only where the same strategy without it just fails to fit.
        useful &= ancillas < math.inf
    elif strategy.outliers_first or strategy.rematerialised:
        useful &= ancillas <= candidate.ample_ancillas
    estimates = np.full(len(ancillas), np.inf)
    if useful.any():
        estimates[useful] = candidate.estimate.at(ancillas[useful])
    return estimates


def _branch_and_bound(ranked: list[tuple[float, Candidate]], ancillas: float, best: float) -> list[Candidate]:
    priced, margin = [], _WIDE_MARGIN if ancillas >= _WIDE_FROM else MARGIN
    corrections: dict[Hashable, float] = {}  # exact cost over estimate, for each first layer
    for estimate, candidate in ranked:
        if estimate >= best * (1 + margin):
            break
        strategy = candidate.strategy
        first_layer = strategy.sums, strategy.accumulators, strategy.outliers_first, candidate.variant
        if estimate * corrections.get(first_layer, 0) > best * (1 + _CORRECTED_MARGIN):
            continue
        cost = candidate.least_cost(ancillas)
        best = min(best, cost)
        priced.append(candidate)
        if ancillas >= _WIDE_FROM:
            # The cost at this width may be high because the strategy barely fits, which says nothing of the others.
            correction = min(cost / estimate, candidate.least_cost(math.inf) / unlimited_estimate(candidate))
            corrections[first_layer] = min(correction, corrections.get(first_layer, math.inf))
    return priced
