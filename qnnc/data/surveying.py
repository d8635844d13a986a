"""A first look at a file that no program describes yet: its header, and what each column seems to be."""

from __future__ import annotations

import re
from dataclasses import replace
from fractions import Fraction

import numpy as np

from qnnc.data.column import Column
from qnnc.data.header import best_header, first_row_is_header, trimmed, with_header, without_header
from qnnc.data.table import Table

MOST_LABELS = 40
CROWDED = 8
ROWS_TO_JUDGE = 8  # in fewer, all cells may differ by chance
_AMOUNT = re.compile(r"-?[$€£¥] ?-?[\d.,]+|-?[\d.,]+ ?[%$€£¥]")
_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|index|idx|no\.?|nr|nro|row|key|uuid|serial)|#|unnamed: 0|id[\W_].*)|.*[a-z]I[Dd]"
)


def named_table(grid: Table, target: str | None) -> tuple[Table, bool]:
    """The table, and whether its file has a header. If not, the columns are called c1, c2 and so on."""
    grid.require_rows()
    wanted = [target] if target and not target.isdigit() else []
    if grid.names or best_header(grid, wanted)[1] or first_row_is_header(grid):
        return with_header(grid, wanted), True
    table = trimmed(without_header(grid))
    return replace(table, names=tuple(f"c{number + 1}" for number in range(table.width))), False


def why_useless(column: Column) -> str:
    """Why a network could learn nothing from this column, or nothing if it might."""
    known = column.take(~column.missing)
    rows, distinct = len(known.rows), len(known.labels[0])
    if distinct <= 1:
        return "has one value throughout" if distinct else "is empty"
    nearly_all_differ = 10 * distinct > 8 * rows and rows > 2
    if nearly_all_differ and _ID_NAME.fullmatch(column.name):
        return "looks like row names or ids"
    if known.is_measurement:
        may_count = distinct == rows >= ROWS_TO_JUDGE and column.table.width > 2
        return "looks like row numbers or ids" if may_count and _counts_rows(known) else ""
    if distinct > 2 and all(map(_AMOUNT.fullmatch, known.labels[0])):
        return "holds numbers with signs such as % or $, which must be removed first"
    if nearly_all_differ and (rows >= ROWS_TO_JUDGE or (distinct == rows and column.position == 0)):
        return "looks like row names or ids"
    return f"has {distinct:,} different labels, too many to learn from" if distinct > MOST_LABELS else ""


def crowded_quartiles(known: Column) -> list[Fraction]:
    """The quartiles, where the middle half of the rows lies in so little of the range that scaling would blur it."""
    ordered = np.sort(known.numbers.numerators)
    low, *quartiles, high = (int(ordered[(len(ordered) - 1) * quarter // 4]) for quarter in range(5))
    # More inputs cost more in a table that has many, so there the crowding must be worse.
    if not 0 < (CROWDED + known.table.width) * (quartiles[-1] - quartiles[0]) < high - low:
        return []
    return [Fraction(each, known.numbers.scale) for each in sorted(set(quartiles)) if each < high]


def _counts_rows(column: Column) -> bool:
    """Whole numbers that run through a range in any order, or that only rise down the first column."""
    numbers = column.numbers.reduced()
    low, high = numbers.extremes
    rising = column.position == 0 and len(column.rows) > MOST_LABELS and bool((np.diff(numbers.numerators) > 0).all())
    return numbers.scale == 1 and (high - low + 1 == len(column.rows) or rising)
