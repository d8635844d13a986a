"""Columns of exact numbers, as whole numbers over one scale."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qnnc.data.table import Cells
from qnnc.syntax.numbers import check_size

WIDEST_INTEGER = 1 << 62  # an array whose values might reach this holds Python's integers, not int64
WIDEST_PLAIN = 24  # the most characters that `read_plain` reads of a cell; a float's shortest form fits


@dataclass(frozen=True, eq=False)
class Numbers:
    """Exact values, `numerators / scale`."""

    numerators: NDArray[Any]  # Python integers where int64 might overflow
    scale: int

    @classmethod
    def of(cls, numerators: NDArray[Any], denominators: list[int], which: NDArray[Any]) -> Numbers:
        """Bring fractions to one scale. The denominator of `numerators[i]` is `denominators[which[i]]`."""
        scale, used = 1, np.bincount(which, minlength=len(denominators)).tolist()
        for denominator, uses in zip(denominators, used, strict=True):
            if uses:
                scale = math.lcm(scale, denominator)
                check_size(scale // 10)  # A number of n decimal places has a scale of n + 1 digits.
        factors = [scale // each if uses else 0 for each, uses in zip(denominators, used, strict=True)]
        kind = np.int64 if max(1, largest_magnitude(numerators)) * max(factors) < WIDEST_INTEGER else object
        return cls(numerators.astype(kind, copy=False) * np.array(factors, kind)[which], scale)

    @cached_property
    def extremes(self) -> tuple[Fraction, Fraction]:
        return Fraction(int(self.numerators.min()), self.scale), Fraction(int(self.numerators.max()), self.scale)

    def affine(self, factor: int, offset: int = 0) -> NDArray[Any]:
        """`numerators * factor + offset`, without overflow."""
        numerators = self.numerators
        if (
            numerators.dtype != object
            and max(1, largest_magnitude(numerators)) * max(1, abs(factor)) + abs(offset) >= WIDEST_INTEGER
        ):
            numerators = numerators.astype(object)
        return np.asarray(numerators * factor + offset)

    def reduced(self) -> Numbers:
        """The same values over the smallest scale."""
        # The first few values usually show that there is no common factor, which saves a pass over them all.
        common = math.gcd(self.scale, *self.numerators[:64].tolist())
        if common == 1:
            return Numbers(narrowed(self.numerators), self.scale)
        common = math.gcd(common, int(np.gcd.reduce(self.numerators)))
        return Numbers(floor_divided(self.numerators, common), self.scale // common)


def floor_divided(whole: NDArray[Any], divisor: int) -> NDArray[Any]:
    return narrowed((whole if divisor < WIDEST_INTEGER else whole.astype(object, copy=False)) // divisor)


def narrowed(whole: NDArray[Any]) -> NDArray[Any]:
    """The array as int64, if its values fit."""
    return whole.astype(np.int64) if whole.dtype == object and largest_magnitude(whole) < WIDEST_INTEGER else whole


def read_plain(cells: Cells) -> tuple[NDArray[np.int64], NDArray[np.intp], NDArray[np.bool_]]:
    """Read short decimals such as -12.5 from all the cells at once, one character position at a time.

    It returns each cell's digits as a signed whole number, how many of them follow the point, and whether the cell had
    that form.
    """
    lengths = np.strings.str_len(cells)
    width = int(min(lengths.max(initial=1), WIDEST_PLAIN))
    characters = np.minimum(cells.astype(f"U{width}").view(np.uint32), 255).astype(np.uint8).reshape(-1, width).T.copy()
    values = characters - np.uint8(ord("0"))
    is_digit, is_point = values < 10, characters == ord(".")
    digits, points = is_digit.sum(axis=0, dtype=np.uint8), is_point.sum(axis=0, dtype=np.uint8)
    negative = characters[0] == ord("-")
    plain = (digits + points + negative == lengths) & (digits > 0) & (points <= 1)
    whole, places, past_point = np.zeros(len(cells), np.int64), np.zeros(len(cells), np.uint8), is_point[0].copy()
    for position in range(width):
        if position >= 18:  # int64 holds any 18 digits, so only a later one can overflow
            plain &= ~is_digit[position] | (whole < WIDEST_INTEGER // 10)
        whole *= 1 + is_digit[position] * np.uint8(9)  # by 10 where there is a digit; np.where would be slower
        whole += values[position] * is_digit[position]
        past_point |= is_point[position]
        places += past_point & is_digit[position]
    return np.where(negative, -whole, whole), places.astype(np.intp), plain


def largest_magnitude(whole: NDArray[Any]) -> int:
    return max(int(whole.max(initial=0)), -int(whole.min(initial=0)))
