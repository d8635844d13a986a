"""Scores that follow from the rows alone, whatever the network."""

from __future__ import annotations

import numpy as np

from qnnc.data.rows import Rows, group_rows
from qnnc.data.table import Indices


def total(rows: Rows, metric: str) -> int:
    return len(rows) if metric == "rows" else rows.targets.size


def ceiling(rows: Rows, metric: str = "rows") -> int:
    """The best score of any function: rows with equal inputs all get one answer."""
    return _best_answers(group_rows(rows.inputs), rows, metric)


def baseline(rows: Rows, metric: str = "rows") -> int:
    """The score of always giving the commonest answer."""
    return _best_answers(np.zeros(len(rows), np.intp), rows, metric)


def _best_answers(groups: Indices, rows: Rows, metric: str) -> int:
    sizes = np.bincount(groups)
    if len(sizes) == len(rows):
        return total(rows, metric)
    if metric == "outputs":
        ones = (np.bincount(groups[bit], minlength=len(sizes)) for bit in rows.targets.T)
        return sum(int(np.maximum(each, sizes - each).sum()) for each in ones)
    pairs, counts = np.unique(groups * len(rows) + group_rows(rows.targets), return_counts=True)
    best = np.zeros(len(sizes), np.intp)
    np.maximum.at(best, pairs // len(rows), counts)
    return int(best.sum())
