"""Choose the bases for common sub-sums: the points of a grid that has its own spacing and phase for each word.

A grid is represented by its offsets: for each row and word, the row's factor minus its base's.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from qnnc.ir.words import digit_counts

# These are heuristic, and bound the time of the search. Halving `_ADDERS_PRICED` costs up to 9%, as does doubling
# `_WIDEST_SPACING`, which spreads that budget over more grids. The opposite changes gain under 1%.
_WIDEST_SPACING = 5
_SWEEPS = 3  # of coordinate descent
_ADDERS_PRICED = 14_000  # the total size of the grids whose exact cost is worked out
_ADDERS_PRICED_ON_ANY = 400  # past this total, only promising grids are priced exactly
_PROMISING = 1.25  # a grid is promising up to this many times the least rough cost

Matrix: TypeAlias = NDArray[np.int64]
Bases: TypeAlias = tuple[tuple[int, ...], ...]


def best_bases(factors: Matrix, widths: Sequence[int], cost: Callable[[Bases], float]) -> Bases:
    """A base for each row. A rough cost finds promising grids, and the exact `cost`, in adders, refines them."""
    word_maxima = (1 << np.array(widths)) - 1
    choices = [_offset_choices(column) for column in factors.T]
    known: dict[bytes, float] = {}

    def rough(offsets: Matrix) -> float:
        return _rough_cost(factors, offsets, word_maxima)

    def exact(offsets: Matrix) -> float:
        if offsets.tobytes() not in known:
            spent = sum(known.values())
            if spent > _ADDERS_PRICED or (spent > _ADDERS_PRICED_ON_ANY and rough(offsets) > promising):
                return math.inf
            known[offsets.tobytes()] = cost(tuple(map(tuple, (factors - offsets).tolist())))
        return known[offsets.tobytes()]

    starts = [np.stack([_offsets(column, spacing, 0) for column in factors.T], 1) for spacing in (1, 2, 3)]
    found = [_improved(start, choices, rough) for start in starts]
    promising = _PROMISING * min(map(rough, found))
    ranked = sorted(sorted([*found, starts[0]], key=rough), key=exact)
    best = min((_improved(start, choices, exact) for start in ranked), key=exact)
    return tuple(map(tuple, (factors - best).tolist()))


def _offsets(column: Matrix, spacing: int, phase: int) -> Matrix:
    """One word's offsets from a grid. The spacing counts in steps of the greatest common divisor of its factors."""
    above = column - column.min()
    step = int(np.gcd.reduce(above))
    if not step:
        return np.zeros_like(column)
    spacing = min(spacing, int(above.max()) // step + 1)
    return np.asarray(((above // step + phase) % spacing - (spacing - 1) // 2) * step, np.int64)


def _offset_choices(column: Matrix) -> list[Matrix]:
    """The distinct grids to try for one word. In the last two, all rows have the same base."""
    grids = [_offsets(column, spacing, phase) for spacing in range(1, _WIDEST_SPACING + 1) for phase in range(spacing)]
    whole = [column, column - int(np.median(column))]
    return list({offsets.tobytes(): offsets for offsets in grids + whole}.values())


def _improved(offsets: Matrix, choices: list[list[Matrix]], cost_of: Callable[[Matrix], float]) -> Matrix:
    """Coordinate descent: change one word's grid at a time, for as long as that lowers the cost."""
    best = cost_of(offsets)
    for _ in range(_SWEEPS):
        before = best
        for word, columns in enumerate(choices):
            for column in columns:
                trial = offsets.copy()
                trial[:, word] = column
                if (cost := cost_of(trial)) < best:
                    best, offsets = cost, trial
        if best == before:
            break
    return offsets


def _rough_cost(factors: Matrix, offsets: Matrix, word_maxima: Matrix) -> int:
    """In adders: a carry chain for each row, a sum for each offset of several digits, and a wider sum for each base."""
    # Vectors are told apart by a hash. Any odd multiplier will do, and a collision only blurs the estimate.
    mixer = np.cumprod(np.full(len(word_maxima), 0x9E3779B97F4A7C1, np.int64))
    bits = np.frexp(np.abs(offsets) @ word_maxima)[1]
    _, distinct = np.unique(np.abs(offsets @ mixer), return_index=True)
    summed = bits[distinct][digit_counts(offsets[distinct]).sum(axis=1) > 1]
    width = int((np.abs(factors) @ word_maxima).max()).bit_length()
    bases = len(set(((factors - offsets) @ mixer).tolist()))
    return int(bits.sum() + np.count_nonzero(bits) + summed.sum() + bases * (2 * width - 3))
