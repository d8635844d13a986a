"""Estimate the share of solutions where counting is too slow, by multilevel splitting (or subset simulation).

A population of vectors climbs through rising levels of the score. At each level, the share that reaches it is noted,
those vectors are copied to refill the population, and Metropolis moves spread the copies out above the level. The
product of the shares estimates t / N. The population is split into islands that never mix, and the spread of their
estimates gives a confidence interval.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from qnnc.problem.problem import Problem
from qnnc.simulate.arrays import Array
from qnnc.simulate.bitsliced.merit import Merit
from qnnc.simulate.vectors import radices, uniform
from qnnc.simulate.work import SECOND

ISLANDS, ISLAND_SIZE = 16, 256
_STUDENT_T = 2.131  # for a 95% interval, with ISLANDS - 1 degrees of freedom
_KEPT_SHARE = 0.25  # the share of the population that each level aims to keep
_FEWEST_MOVES = 2  # for each searched weight, at each level
_FEWEST_ISLANDS = 4.0  # the effective number that must reach the goal, for the interval to mean anything


class SampledShare(NamedTuple):
    share: float
    low: float
    high: float
    solutions: Array  # nearly uniform ones, as ranks

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        return np.asarray(self.solutions[rng.integers(len(self.solutions), size=count)])


def sample_share(problem: Problem, seconds: float, seed: int = 0) -> SampledShare | None:
    """None where too few islands reach the goal within about `seconds` of one core."""
    network, rng, population = problem.network, np.random.default_rng(seed), ISLANDS * ISLAND_SIZE
    sizes = np.array(radices(network))
    fewest_moves = _FEWEST_MOVES * int((sizes > 1).sum())
    # A guess at the number of levels: half of the bits are usually enough to single out a solution.
    levels = max(4, network.weight_qubits // 4)
    if levels * fewest_moves * population * Merit.least_work(problem) > seconds * SECOND:
        return None
    merit = Merit(problem)
    moves_left = seconds * SECOND / (population * merit.work)
    moves = int(moves_left / levels)
    if moves < fewest_moves or not merit.is_exact:
        return None

    ranks = uniform(network, rng, population).astype(np.min_scalar_type(-int(sizes.max())))
    merits, shares, level = merit(ranks), np.ones(ISLANDS), -math.inf
    while True:
        if len(above := merits[merits > level]):
            level = min(merit.goal, max(above.min(), np.quantile(merits, 1 - _KEPT_SHARE, method="higher")))
            passed = (merits >= level).reshape(ISLANDS, ISLAND_SIZE)
            shares = shares * passed.mean(axis=1)
            copies = _refilled(passed, rng)
            ranks, merits = ranks[copies], merits[copies]
        if level == merit.goal:
            return _summary(shares, ranks, rng)
        if moves_left < -moves * levels:
            return None
        for _ in range(moves):
            _move(ranks, merits, merit, level, sizes, rng)
        moves_left -= moves


def _refilled(passed: Array, rng: np.random.Generator) -> Array:
    """Indices that refill each island evenly from its survivors. One with none has a share of 0, and borrows some."""
    copies = []
    for island, own in enumerate(passed):
        survivors = island * ISLAND_SIZE + np.flatnonzero(own) if own.any() else np.flatnonzero(passed)
        copies.append(np.resize(rng.permutation(survivors), ISLAND_SIZE))
    return np.concatenate(copies)


def _move(ranks: Array, merits: Array, merit: Merit, level: float, sizes: Array, rng: np.random.Generator) -> None:
    """One Metropolis step, in place. It changes up to three weights: to a neighbouring value, or to any."""
    moved, searched = ranks.copy(), np.flatnonzero(sizes > 1)
    for weight in rng.choice(searched, min(len(searched), int(rng.integers(1, 4))), replace=False):
        if rng.random() < 0.5:
            moved[:, weight] = rng.integers(sizes[weight], size=len(ranks))
        else:
            moved[:, weight] = (ranks[:, weight] + rng.integers(-1, 2, len(ranks))) % sizes[weight]
    found = merit(moved)
    taken = found >= level
    ranks[taken], merits[taken] = moved[taken], found[taken]


def _summary(shares: Array, ranks: Array, rng: np.random.Generator) -> SampledShare | None:
    weights = shares / shares.sum()
    if 1 / (weights**2).sum() < _FEWEST_ISLANDS:
        return None
    # The islands' estimates are skewed, so the interval is symmetric in the logarithm.
    spread = math.exp(_STUDENT_T * float(weights.std(ddof=1)) * math.sqrt(ISLANDS))
    share = float(shares.mean())
    chosen = rng.choice(len(ranks), len(ranks), p=weights.repeat(ISLAND_SIZE) / ISLAND_SIZE)
    return SampledShare(share, share / spread, min(1.0, share * spread), ranks[chosen].astype(np.int64))
