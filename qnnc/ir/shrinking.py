"""Small factors for the same threshold function. Unrounded data gives far larger ones than one row needs."""

from __future__ import annotations

from itertools import product

import numpy as np

MAX_BITS = 16  # the function is compared on every value of one node's words
_SCALES = np.arange(1, 97)[:, np.newaxis]
_NEAREST, _TRIES, _MAX_ROUNDED_BOTH_WAYS = 40, 12, 6


def shrink(factors: tuple[int, ...], widths: tuple[int, ...], constant: int) -> tuple[tuple[int, ...], int]:
    """Cheaper factors and a constant that give `constant + sum(factor * word) >= 0` the same truth table."""
    largest = max(map(abs, factors))
    if largest <= 2 or sum(widths) > MAX_BITS:
        return factors, constant
    shape = [1 << width for width in widths]
    sums = _sums(factors, shape, np.int64 if max(largest << MAX_BITS, abs(constant)) < 1 << 60 else object) + constant
    order = np.argsort(sums, kind="stable")
    holds = np.asarray(sums >= 0, bool)
    edge = len(order) - int(holds.sum())
    below, above = (
        np.array(np.unravel_index(points, shape), np.int32)
        for points in (order[max(0, edge - _NEAREST) : edge], order[edge : edge + _NEAREST])
    )

    # Scale down, round each factor either way, and keep what still parts the points nearest to the edge.
    ratios = np.array([factor / largest for factor in factors])
    if len(factors) <= _MAX_ROUNDED_BOTH_WAYS:
        bases, raises = np.floor(_SCALES[: largest - 1] * ratios), np.array(list(product((0, 1), repeat=len(factors))))
    else:
        bases, raises = np.rint(_SCALES[: largest - 1] * ratios), np.zeros((1, len(factors)))
    bases, raises = bases.astype(np.int32), raises.astype(np.int32)
    highest = ((bases @ below).T[:, :, np.newaxis] + (raises @ below).T[:, np.newaxis]).max(axis=0)
    lowest = ((bases @ above).T[:, :, np.newaxis] + (raises @ above).T[:, np.newaxis]).min(axis=0)
    scale, rounding = np.nonzero(lowest > highest)
    candidates = bases[scale] + raises[rounding]

    sizes = np.abs(candidates)
    bounds = lowest[scale, rounding] - np.minimum(candidates, 0) @ (np.array(shape) - 1)
    positions = np.frexp(np.maximum(bounds - 1, sizes @ (np.array(shape) - 1) - bounds))[1]
    # In the phase basis a bit costs a gate for each digit of the sum from its own lowest one up.
    digits = np.where(sizes, positions[:, np.newaxis] - np.frexp(sizes & -sizes)[1] + 1, 0)
    costs = digits @ np.array(widths) + positions * (positions + 1) // 2
    for candidate in candidates[np.argsort(costs, kind="stable")[:_TRIES]].tolist():
        trial = _sums(candidate, shape, np.int64)
        if (least := int(trial[holds].min())) > trial[~holds].max():
            return tuple(candidate), -least
    return factors, constant


def _sums(factors: tuple[int, ...], shape: list[int], kind: type) -> np.ndarray:
    sums: np.ndarray = np.zeros(1, kind)
    for factor, size in zip(factors, shape, strict=True):
        sums = np.add.outer(sums, np.arange(size).astype(kind) * factor).ravel()
    return sums
