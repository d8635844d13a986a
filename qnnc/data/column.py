"""Some rows of one column, read as exact numbers or as labels."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qnnc.data.errors import NOT_A_NUMBER
from qnnc.data.marks import plain_cells
from qnnc.data.table import MISSING, Cells, Indices, Table
from qnnc.diagnostics import Code, QnncError, quoted
from qnnc.syntax.numbers import check_size, parse_ratio

SAFE = 1 << 62
INT64_DIGITS = 18


@dataclass(frozen=True, eq=False)
class Numbers:
    """Exact values, `numerators / scale`."""

    numerators: NDArray[Any]  # int64, or Python integers where those would overflow
    scale: int

    def affine(self, factor: int, offset: int = 0) -> NDArray[Any]:
        """`numerators * factor + offset`, without overflow."""
        fits = max(1, _largest(self.numerators)) * max(1, abs(factor)) + abs(offset) < SAFE
        return np.asarray(self.numerators.astype(np.int64 if fits else object, copy=False) * factor + offset)

    def reduced(self) -> Numbers:
        common = math.gcd(self.scale, int(np.gcd.reduce(self.numerators)))
        numerators = (self.numerators if common < SAFE else self.numerators.astype(object)) // common
        return Numbers(narrowed(numerators), self.scale // common)

    def extremes(self) -> tuple[Fraction, Fraction]:
        return Fraction(int(self.numerators.min()), self.scale), Fraction(int(self.numerators.max()), self.scale)


def narrowed(whole: NDArray[Any]) -> NDArray[Any]:
    return whole.astype(np.int64, copy=False) if _largest(whole) < SAFE else whole


def _largest(whole: NDArray[Any]) -> int:
    return max(int(whole.max(initial=0)), -int(whole.min(initial=0)))


@dataclass(frozen=True, eq=False)
class Column:
    table: Table
    position: int
    rows: Indices  # of the table
    cells: Cells

    @classmethod
    def of(cls, table: Table, position: int) -> Column:
        return cls(table, position, np.arange(len(table)), plain_cells(table, position))

    @property
    def name(self) -> str:
        return self.table.names[self.position]

    def take(self, chosen: NDArray[np.bool_]) -> Column:
        return self if chosen.all() else replace(self, rows=self.rows[chosen], cells=self.cells[chosen])

    def filled(self, text: str) -> Column:
        if not self.missing.any():
            return self
        cells = self.cells.copy()
        cells[self.missing] = text
        return replace(self, cells=cells)

    @cached_property
    def missing(self) -> NDArray[np.bool_]:
        marks = frozenset(MISSING)
        return np.fromiter(map(marks.__contains__, self.cells.tolist()), bool, len(self.cells))

    @cached_property
    def labels(self) -> tuple[list[str], Indices]:
        """The distinct cells in the order of their first rows, and which of them each row holds."""
        numbering: defaultdict[str, int] = defaultdict(itertools.count().__next__)
        codes = np.fromiter(map(numbering.__getitem__, self.cells.tolist()), np.intp, len(self.cells))
        return list(numbering), codes

    @cached_property
    def numbers(self) -> Numbers:
        """Short plain decimals are read all at once, and the rest one by one."""
        unsigned = np.strings.lstrip(self.cells, "+-")
        digits = np.strings.replace(unsigned, ".", "", 1)
        length, point = np.strings.str_len(unsigned), np.strings.find(unsigned, ".")
        plain = np.strings.isdecimal(digits) & (length <= INT64_DIGITS) & (np.strings.str_len(self.cells) <= length + 1)
        digits[~plain] = "0"
        whole = digits.astype(np.int64) * np.where(np.strings.startswith(self.cells, "-"), -1, 1)
        scales = 10 ** np.where(plain & (point >= 0), length - point - 1, 0).astype(np.int64)
        if len(others := np.flatnonzero(~plain)):
            whole, scales = whole.astype(object), scales.astype(object)
            ratios = list(map(self._ratio, others.tolist(), self.cells[others].tolist()))
            whole[others], scales[others] = np.array(ratios, object).T
        scale = 1
        for each in set(scales.tolist()):
            check_size((scale := math.lcm(scale, each)) // 10)
        factors = scale // scales
        if _largest(whole) * _largest(factors) >= SAFE:
            whole = whole.astype(object)
        return Numbers(narrowed(whole * factors), scale)

    @cached_property
    def is_numeric(self) -> bool:
        return all(map(self._parse, self.labels[0]))

    def number_in(self, text: str) -> Fraction | None:
        ratio = self._parse(text)
        return Fraction(*ratio) if ratio else None

    def first_row_of(self, text: str) -> int:
        return int(np.argmax(self.cells == text))

    def error(self, code: Code, row: int, complaint: str, suggestion: str = "") -> QnncError:
        """`row` counts this column's own rows."""
        where = self.table.describe_row(int(self.rows[row]))
        place = self.table.place(int(self.rows[row]), self.position)
        return code.error(f"column {quoted(self.name)}, {where}: {complaint}", suggestion, place)

    def _parse(self, text: str) -> tuple[int, int] | None:
        try:
            return parse_ratio(text.replace("\N{MINUS SIGN}", "-"), self.table.ratios)
        except QnncError as error:
            (fault,) = error.diagnostics
            raise self.error(fault.code, self.first_row_of(text), fault.message) from None

    def _ratio(self, row: int, text: str) -> tuple[int, int]:
        if ratio := self._parse(text):
            return ratio
        if any(character.isdigit() for character in text):
            suggestion = "write numbers with one decimal mark throughout, and no units or signs such as % and $"
        else:
            suggestion = "correct the cell; a column of labels needs onehot(), binary() or equals()"
        raise self.error(NOT_A_NUMBER, row, f"{quoted(text)} is not a number", suggestion)
