"""Where to put the anchors that rows share: on a grid, with a spacing of its own for each word."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from qnnc.synth.tours import digit_counts

_WIDEST_SPACING = 5
_SWEEPS = 3


def anchorings(factors: NDArray[np.int64], widths: Sequence[int]) -> list[list[tuple[int, ...]]]:
    """A few promising choices of an anchor for each row."""
    tops = (1 << np.array(widths)) - 1
    choices = [_offset_choices(column) for column in factors.T]
    starts = [
        np.zeros_like(factors),
        *(np.stack([_offsets(column, gap, 0) for column in factors.T], 1) for gap in (2, 3)),
    ]
    found = {}
    for offsets in starts[:1] + [_improved(factors, start, choices, tops) for start in starts]:
        found[offsets.tobytes()] = list(map(tuple, (factors - offsets).tolist()))
    return list(found.values())


def _offsets(column: NDArray[np.int64], spacing: int, phase: int) -> NDArray[np.int64]:
    above = column - column.min()
    step = int(np.gcd.reduce(above))
    if not step:
        return above
    spacing = min(spacing, int(above.max()) // step + 1)
    return np.asarray(((above // step + phase) % spacing - (spacing - 1) // 2) * step, np.int64)


def _offset_choices(column: NDArray[np.int64]) -> list[NDArray[np.int64]]:
    grids = [_offsets(column, spacing, phase) for spacing in range(1, _WIDEST_SPACING + 1) for phase in range(spacing)]
    whole = [column, column - int(np.median(column))]
    return list({offsets.tobytes(): offsets for offsets in grids + whole}.values())


def _improved(
    factors: NDArray[np.int64],
    offsets: NDArray[np.int64],
    choices: list[list[NDArray[np.int64]]],
    tops: NDArray[np.int64],
) -> NDArray[np.int64]:
    best = _rough_cost(factors, offsets, tops)
    for _ in range(_SWEEPS):
        before = best
        for word, columns in enumerate(choices):
            for column in columns:
                trial = offsets.copy()
                trial[:, word] = column
                if (cost := _rough_cost(factors, trial, tops)) < best:
                    best, offsets = cost, trial
        if best == before:
            break
    return offsets


def _rough_cost(factors: NDArray[np.int64], offsets: NDArray[np.int64], tops: NDArray[np.int64]) -> int:
    """In adders: a chain for each row, a sum for each offset of several digits, and a wider one for each anchor."""
    # Any odd multipliers do for telling rows apart; a collision only blurs an estimate.
    mixer = np.cumprod(np.full(len(tops), 0x9E3779B97F4A7C1, np.int64))
    bits = np.frexp(np.abs(offsets) @ tops)[1]
    _, distinct = np.unique(np.abs(offsets @ mixer), return_index=True)
    summed = bits[distinct][digit_counts(offsets[distinct]).sum(axis=1) > 1]
    width = int((np.abs(factors) @ tops).max()).bit_length()
    anchors = len(np.unique((factors - offsets) @ mixer))
    return int((bits + (bits > 0)).sum() + summed.sum() + anchors * (2 * width - 3))
