"""Cross-validation on the training rows: dealing them into folds, and choosing from the folds' results."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from qnnc.data.rows import group_rows
from qnnc.problem.problem import Problem
from qnnc.simulate.arrays import Array

FEWEST_ROWS = 40  # With fewer, folds tell too little, so the candidates are compared on the rows that they train on.
ENOUGH_ROWS = 750  # No further fold is run once this many rows have been validated.
ROUNDED_MEAN_WEIGHT = 16  # Larger weights of rows are scaled down to this mean, and rounded.
ERRORS_TO_WIN = 1.0  # A candidate must beat the earlier one by this many standard errors.
ERRORS_TO_DROP = 3.0  # A network that is this many standard errors behind another runs no further folds.


class Fold(NamedTuple):
    """Two masks over the training rows."""

    training: Array
    validation: Array


def deal_folds(problem: Problem, folds: int, rng: np.random.Generator) -> list[Fold]:
    """Stratified folds. They depend on which rows there are, and not on their order in the file."""
    rows = len(problem.rows)
    if rows < FEWEST_ROWS:
        return [Fold(np.ones(rows, bool), np.ones(rows, bool))]
    shuffled = problem.integers.cases.of_row.argsort(kind="stable")[rng.permutation(rows)]
    by_class = shuffled[group_rows(problem.rows.targets)[shuffled].argsort(kind="stable")]
    folds = min(folds, rows)
    fold_of_row = np.empty(rows, np.int64)
    fold_of_row[by_class] = np.arange(rows) % folds
    needed = min(folds, math.ceil(ENOUGH_ROWS * folds / rows))
    return [Fold(fold_of_row != fold, fold_of_row == fold) for fold in range(needed)]


def small_row_weights(problem: Problem) -> Array:
    """The rows' weights, rounded where they are large: those of a balanced goal can run to many digits."""
    points = problem.row_points
    mean = int(points.sum()) // len(points)
    if mean <= ROUNDED_MEAN_WEIGHT:
        return np.asarray(points, np.int64)
    rounded = (points.astype(object) * ROUNDED_MEAN_WEIGHT + mean // 2) // mean
    return np.asarray(np.maximum(rounded.astype(np.int64), points > 0))


def contenders(earned: dict[int, Array]) -> list[int]:
    """The networks that are worth another fold. `earned` is as for `choose`."""
    best = {network: table[table.sum(axis=1).argmax()] for network, table in earned.items()}
    return [
        network
        for network, own in best.items()
        if not any(_is_clearly_better(other, own, ERRORS_TO_DROP) for other in best.values())
    ]


def choose(earned: dict[int, Array], usual: list[int], validated: bool = True) -> tuple[int, int]:
    """A network and a stage. For each network, `earned` holds what each validated row earned, as stages x rows.

    The best of many noisy scores is mostly luck. So the first network, at its `usual` stage, keeps its place unless
    another is clearly better on the same rows.
    """
    # With too few rows for folds these are scores on the training rows, as for a truth table, and any lead counts.
    errors = ERRORS_TO_WIN if validated else 0
    stages = {}
    for number, table in earned.items():
        best = int(table.sum(axis=1).argmax())
        stages[number] = best if _is_clearly_better(table[best], table[usual[number]], errors) else usual[number]
    network, *others = earned
    for other in others:
        if _is_clearly_better(earned[other][stages[other]], earned[network][stages[network]], errors):
            network = other
    return network, stages[network]


def _is_clearly_better(challenger: Array, holder: Array, errors: float) -> bool:
    """A paired test, as McNemar's: only the rows on which the two differ count."""
    differences = (challenger - holder).astype(float)
    return bool(differences.sum() > errors * math.sqrt((differences**2).sum()))
