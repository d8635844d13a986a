"""Decimal commas and thousands marks, rewritten to the plain form or refused where they are ambiguous."""

from __future__ import annotations

import re
from collections.abc import Iterable

import numpy as np

from qnnc.data.errors import AMBIGUOUS_NUMBER
from qnnc.data.table import MISSING, TEXT, Cells, Table
from qnnc.diagnostics import quoted

SAMPLE_ROWS = 1000
_OTHER = {".": ",", ",": "."}
_NUMBER = {
    mark: re.compile(rf"[+-]?(?=[{mark}]?\d)(?:\d*|[1-9]\d?\d?(?:[{other}]\d\d\d)+)(?:[{mark}]\d*)?(?:[eE][+-]?\d+)?")
    for mark, other in _OTHER.items()
}


def plain_cells(table: Table, index: int) -> Cells:
    """A column's cells, with a point for the decimal mark and no thousands marks."""
    cells = table.cells[:, index]
    if table.ratios:
        return cells
    sample, commas = cells[:SAMPLE_ROWS].tolist(), _holds(cells, ",")
    if not commas and (len(_marks(sample)) < 2 or _mark_of_file(table, index, commas=False) == "."):
        return cells
    if (
        _marks(sample) == {","}
        and not _holds(cells, ".")
        and all(map(_NUMBER[","].fullmatch, set(sample) - {*MISSING}))
    ):
        return np.strings.replace(cells, ",", ".")
    texts = cells.tolist()
    marks = _marks(texts)
    if len(marks) > 1:
        marks = {_mark_of_file(table, index, commas)}
    if not marks:
        return cells
    (mark,) = marks
    plain = {
        text: text.replace(_OTHER[mark], "").replace(mark, ".") for text in filter(_NUMBER[mark].fullmatch, set(texts))
    }
    return np.array(list(map(plain.get, texts, texts)), TEXT)


def _holds(cells: Cells, mark: str) -> bool:
    return bool((np.strings.find(cells, mark) >= 0).any())


def _marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that fit all of a column's numbers. None fits text, or whole numbers with no mark."""
    distinct = set(texts).difference(MISSING)
    fitting = {mark: set(filter(pattern.fullmatch, distinct)) for mark, pattern in _NUMBER.items()}
    numbers = fitting["."] | fitting[","]
    if 2 * len(numbers) < len(distinct) or not any("." in text or "," in text for text in numbers):
        return set()
    return {mark for mark, found in fitting.items() if len(found) == len(numbers)}


def _mark_of_file(table: Table, index: int, commas: bool) -> str:
    """For a column in which every mark has three digits after it."""
    columns = table.cells[:SAMPLE_ROWS].T.tolist()
    shown = {mark for marks in map(_marks, columns) if len(marks) == 1 for mark in marks}
    if len(shown) == 1:
        return shown.pop()
    if table.decimal:
        return table.decimal
    if not commas and not shown and table.separator != ";":
        return "."
    row, text = next((row, text) for row, text in enumerate(table.cells[:, index]) if "." in text or "," in text)
    readings = f"{text.replace(',', '.')} or {re.sub('[.,]', '', text)}"
    raise AMBIGUOUS_NUMBER.error(
        f"{quoted(text)} in column {quoted(table.names[index])}, {table.describe_row(row)}, could be {readings}",
        'state the decimal mark in the data set: `decimal ","` or `decimal "."`',
        table.place(row, index),
    )
