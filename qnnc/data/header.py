"""Where a table starts in its file, whether it has a header, and what its columns are called."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qnnc.data.errors import HAS_HEADER, NO_HEADER, RAGGED_ROW
from qnnc.data.table import MISSING, Table, fold
from qnnc.data.totals import without_totals
from qnnc.diagnostics import QnncError, counted, listed, quoted

TOP_ROWS = 50  # the header is looked for this far down
SAMPLE_ROWS = 1000
_NUMERIC = re.compile(r"[-+\N{MINUS SIGN}]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?")


def best_header(grid: Table, wanted: Sequence[str]) -> tuple[int, int]:
    """The first row that holds the most of the wanted names, and how many it holds."""
    names = list(map(fold, wanted))
    rows = [set(map(fold, row)) for row in grid.cells[:TOP_ROWS].tolist()]
    found = [sum(name in row for name in names) for row in rows]
    # A title may be the name of a column.
    start = first_table_row(grid)
    best = max(range(len(found)), key=lambda row: (found[row], row >= start, -row))
    return (best, found[best]) if found[best] else (start, 0)


def first_table_row(grid: Table) -> int:
    """The first row that is no title. A title has few cells, and starts with text that is no label of its column."""
    top = grid.cells[:SAMPLE_ROWS]
    filled = (top != "").sum(axis=1).tolist()
    usual = sorted(filled)[len(filled) * 3 // 4]
    for row, cells in enumerate(top[:TOP_ROWS].tolist()):
        if _is_comment(grid, row):
            continue
        # Text with a few commas in it leaves a short row; a sheet pads its title to the full width.
        most = max(2, usual // 2) if _short(grid, row) else 2 if usual > 4 else 1
        first = next(filter(None, cells), "")
        is_data = _NUMERIC.fullmatch(first) or first in top[row + 1 :, cells.index(first)].tolist()
        if filled[row] > min(most, usual - 1) or is_data or (filled[row] > 1 and _heads_numbers(grid, row)):
            return row
    return 0


def header_evidence(grid: Table, names: Sequence[str] = ()) -> str:
    """Why the first row looks like a header, or nothing where it looks like data. `names` are those expected."""
    columns = [column for column in grid.cells[:SAMPLE_ROWS].T.tolist() if any(column)]
    known = set(map(fold, names))
    alone = [column[0] for column in columns if column[0] not in (*MISSING, *column[1:])]
    if 2 * len(named := [cell for cell in alone if fold(cell) in known]) > min(len(columns), len(names)):
        return f"it holds the names {listed(named, 3)}"
    texts = []  # for each column of numbers, the text above it, if any
    for first, *rest in columns:
        below = [cell for cell in rest if cell not in MISSING]
        if below and all(map(_NUMERIC.fullmatch, below)) and first not in MISSING:
            texts.append("" if _NUMERIC.fullmatch(first) else first)
    if any(texts) and (2 * texts.count("") <= len(texts) or len(alone) == len(columns)):
        return f"{quoted(next(filter(None, texts)))} stands above a column of numbers"
    if len(columns) > 3 and [column[0] for column in columns] == list(map(str, range(len(columns)))):
        return "it numbers the columns"
    repeating = [column for column in columns if 3 * max(2, len(set(column[1:]))) < len(column)]
    labelled = [column for column in repeating if not _NUMERIC.fullmatch(column[0])]
    if labelled and all(column[0] in alone for column in (repeating if len(labelled) > 1 else columns)):
        return "none of its cells comes again in its column"
    return ""


def first_row_is_header(grid: Table) -> bool:
    """The best guess, where no program says: a header has evidence, or else only text that does not come again."""
    top = grid.from_row(first_table_row(grid))
    columns = top.cells[:SAMPLE_ROWS].T.tolist()
    is_data = any(_NUMERIC.fullmatch(first) or (first and first in rest) for first, *rest in columns)
    return bool(header_evidence(top)) or not is_data


def with_header(grid: Table, wanted: Sequence[str]) -> Table:
    """The table under the header that holds the wanted names."""
    grid.require_rows()
    if grid.names:
        return grid
    start, found = best_header(grid, wanted)
    top = _below_title(grid, start)
    if wanted and not found and not header_evidence(top) and any(map(_NUMERIC.fullmatch, top.cells[0])):
        raise NO_HEADER.error(
            f"{grid.source} seems to have no header: its first row names none of {listed(wanted, 4)}",
            "name all of its columns, in order, with `columns a, b, ...`",
            top.place(0),
        )
    names, table = top.cells[0].tolist(), without_totals(top.from_row(1))
    table.require_rows()
    if top.lengths is not None:
        last_named = max(index for index, name in enumerate(names) if name)
        _check_lengths(table, last_named + 1, int(top.lengths[0]), "the header has")
    _refuse_repeated_header(table, names)
    return replace(table, names=tuple(names))


def without_header(grid: Table) -> Table:
    """The rows of a file that has no header, less its title, its totals and any trailing separators."""
    grid.require_rows()
    table = without_totals(_below_title(grid, first_table_row(grid)))
    if table.lengths is not None:
        usual = int(np.bincount(table.lengths).argmax())
        _check_lengths(
            table, int(np.flatnonzero((table.cells[:, :usual] != "").any(axis=0))[-1]) + 1, usual, "most have"
        )
        table = replace(table, cells=table.cells[:, :usual])
    return table


def trimmed(table: Table) -> Table:
    """Without the columns that are blank throughout."""
    return replace(table, cells=table.cells[:, (table.cells != "").any(axis=0)])


def with_names(grid: Table, names: Sequence[str], header: bool | None) -> Table:
    """The table with the names that `columns` gives. `header` is what the program says of the file, if anything."""
    if grid.names and not header:
        raise HAS_HEADER.error(f"{grid.source} names its own columns", "remove `columns`, or add `header true`")
    table = grid if grid.names else without_header(grid)
    if header is None and (evidence := header_evidence(table, names)):
        raise HAS_HEADER.error(
            f"`columns` says that {grid.source} has no header, but line {table.lines[0]} looks like one: {evidence}",
            "remove `columns` to use the file's names; or add `header true` to skip it, `header false` if it is data",
            table.place(0),
        )
    if table.width != len(names) and (table := trimmed(table)).width != len(names):
        message = f"`columns` names {counted(len(names), 'column')}, but {grid.source} has {table.width}"
        raise RAGGED_ROW.error(message, "name every column of the file, in order")
    if header and not grid.names:
        table = replace(table.from_row(1), names=tuple(table.cells[0].tolist()))
    return replace(table, names=tuple(names), header=table.names)


def _is_comment(grid: Table, row: int) -> bool:
    """`#` may also head a column of row numbers, in a row as long as the others."""
    if grid.lengths is None or not grid.cells[row, 0].startswith("#"):
        return False
    stands_apart = grid.separator == " " and grid.cells[row, 0] == "#"
    return bool(stands_apart or grid.lengths[row] != grid.lengths[:SAMPLE_ROWS][-1])


def _heads_numbers(grid: Table, row: int) -> bool:
    """A few words right above numbers are a header too narrow for its rows, as when decimal commas go unquoted."""
    adjacent = row + 1 < len(grid) and grid.lines[row + 1] == grid.lines[row] + 1
    return bool(adjacent) and any(map(_NUMERIC.fullmatch, grid.cells[row + 1].tolist()))


def _short(grid: Table, row: int) -> bool:
    return grid.lengths is not None and bool(grid.lengths[row] < grid.lengths[:SAMPLE_ROWS][-1])


def _below_title(grid: Table, start: int) -> Table:
    note = f"skipped {counted(start, 'line')} above the table in {grid.source}"
    return replace(grid.from_row(start), notes=(*grid.notes, note)) if start else grid


def _check_lengths(table: Table, least: int, most: int, whose: str) -> None:
    assert table.lengths is not None
    ragged = (table.lengths < least) | (table.cells[:, most:] != "").any(axis=1)
    if ragged.any():
        raise _ragged(table, int(ragged.argmax()), int(table.lengths[ragged.argmax()]), most, whose)


def _ragged(table: Table, row: int, length: int, width: int, whose: str) -> QnncError:
    if length > width:
        suggestion = "put quotes around a cell that holds the separator, a number with a decimal comma too"
    else:
        suggestion = "write `?` for a missing cell, and remove any notes below the table"
    message = f"{table.describe_row(row)} has {counted(length, 'cell')}, but {whose} {width}"
    return RAGGED_ROW.error(message, suggestion, table.place(row))


def _refuse_repeated_header(table: Table, names: list[str]) -> None:
    if all(_NUMERIC.fullmatch(name) for name in names if name):
        return
    rows = np.arange(len(table))
    for index, name in enumerate(names):
        if name:
            rows = rows[table.cells[rows, index] == name]
    if len(rows):
        message = f"line {table.lines[rows[0]]} of {table.source} repeats the first line, which is taken for the header"
        suggestion = "remove the repeat; or, if the file has no header, name its columns with `columns a, b, ...`"
        raise HAS_HEADER.error(message, suggestion, table.place(int(rows[0])))
