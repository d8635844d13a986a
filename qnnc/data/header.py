"""Finds where a table starts in its file, whether it has a header, and what its columns are called.

A `raw` table holds every row of a file, including any title and header. The counts and ratios here are rules of thumb
with no derivation. Where the evidence is mixed, the user is asked to state the answer.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qnnc.data.decimal_separators import looks_numeric
from qnnc.data.errors import AMBIGUOUS_HEADER, HAS_HEADER, NO_HEADER, RAGGED_ROW
from qnnc.data.table import SAMPLE_ROWS, Table, fold
from qnnc.data.totals import without_totals
from qnnc.diagnostics import QnncError, counted, listed, quoted

TOP_ROWS = 50  # the header is looked for this far down
# A first row of labels that never recur is taken for a header if there are this many rows, or this many columns of
# recurring labels. With fewer, a row of data could look like that by chance.
ROWS_TO_TRUST = 20
COLUMNS_TO_TRUST = 4
_UNLIKE_THE_REST = "none of its cells comes again in its column"
_NUMBERS_THE_COLUMNS = "it numbers the columns"


def best_header(raw: Table, wanted: Sequence[str]) -> tuple[int, int]:
    """The first row that holds the most of the wanted names, and how many it holds."""
    names = list(map(fold, wanted))
    rows = [set(map(fold, row)) for row in raw.cells[:TOP_ROWS].tolist()]
    found = [sum(name in row for name in names) for row in rows]
    # A title may be the name of a column.
    start = first_table_row(raw)
    if all(map(looks_numeric, wanted)):
        # Any row of data might hold names that are numbers.
        found = found[: start + 1]
    best = max(range(len(found)), key=lambda row: (found[row], row >= start, -row))
    return (best, found[best]) if found[best] else (start, 0)


def first_table_row(raw: Table) -> int:
    """The first row after any title. A title has few cells, and starts with text that its column does not repeat."""
    top = raw.cells[:SAMPLE_ROWS]
    filled = (top != "").sum(axis=1).tolist()
    usual = sorted(filled)[len(filled) * 3 // 4]
    for row, cells in enumerate(top[:TOP_ROWS].tolist()):
        if _is_comment(raw, row):
            continue
        most = _most_title_cells(raw, row, usual)
        first = next(filter(None, cells), "")
        is_data = looks_numeric(first) or first in top[row + 1 :, cells.index(first)].tolist()
        if filled[row] > min(most, usual - 1) or is_data or (filled[row] > 1 and _heads_numbers(raw, row)):
            return row
    return 0


def _most_title_cells(raw: Table, row: int, usual: int) -> int:
    """How many filled cells this row may have and still be a title, in a table whose rows have `usual`."""
    if _is_short(raw, row):  # a line of text is split at each of its commas
        return max(2, usual // 2)
    return 2 if usual > 4 else 1  # a spreadsheet pads its title to the full width


def header_evidence(raw: Table, names: Sequence[str] = ()) -> str:
    """Why the first row looks like a header, or "" if it looks like data. `names` are the expected names."""
    columns = [column for column in raw.cells[:SAMPLE_ROWS].T.tolist() if any(column)]
    known, gaps = set(map(fold, names)), ("", *raw.options.markers)
    unrepeated = [column[0] for column in columns if column[0] not in (*gaps, *column[1:])]
    if 2 * len(named := [cell for cell in unrepeated if fold(cell) in known]) > min(len(columns), len(names)):
        return f"it holds the names {listed(named, 3)}"
    texts = []  # for each column of numbers, the text above it, if any
    for first, *rest in columns:
        below = [cell for cell in rest if cell not in gaps]
        if first not in gaps and _are_numbers(below, first):
            texts.append("" if looks_numeric(first) else first)
    if any(texts) and (2 * texts.count("") <= len(texts) or len(unrepeated) == len(columns)):
        return f"{quoted(next(filter(None, texts)))} stands above a column of numbers"
    if len(columns) > 3 and [column[0] for column in columns] == list(map(str, range(len(columns)))):
        return _NUMBERS_THE_COLUMNS
    repeating = list(filter(_repeats, columns))
    labelled = [column for column in repeating if not looks_numeric(column[0])]
    if labelled and all(column[0] in unrepeated for column in (repeating if len(labelled) > 1 else columns)):
        return _UNLIKE_THE_REST
    return ""


def _are_numbers(cells: list[str], heading: str) -> bool:
    """Whether over three quarters of the cells are numbers, and the heading is not among the other cells."""
    words = [cell for cell in cells if not looks_numeric(cell)]
    return 4 * len(words) < len(cells) and heading not in words


def named_table(raw: Table, wanted: Sequence[str]) -> tuple[Table, bool]:
    """Name the columns of a file that has no program yet, and say whether it has a header.

    Without one, the columns are called c1, c2 and so on.
    """
    raw.require_rows()
    has_header = raw.options.header
    if has_header is None:
        has_header = bool(raw.names or best_header(raw, wanted)[1]) or _first_row_is_header(raw)
    if raw.names or has_header:
        return with_header(raw, wanted), True
    table = trimmed(without_header(raw))
    return replace(table, names=tuple(f"c{number + 1}" for number in range(table.width))), False


def ambiguous_header(raw: Table, row: int, why: str) -> QnncError:
    spell = raw.options.spell
    return AMBIGUOUS_HEADER.error(
        f"line {raw.lines[row]} of {raw.source} could be its header or a row of data: {why}",
        f"add {spell('header', True)} or {spell('header', False)}",
        raw.place(row),
    )


def _first_row_is_header(raw: Table) -> bool:
    """Whether the first row after any title is a header. Raise if it could be either that or data."""
    top = _with_row_names(raw.from_row(first_table_row(raw)))
    if len(top) == 1:
        return not any(map(looks_numeric, top.cells[0].tolist()))
    evidence = header_evidence(top)
    gaps = ("", *raw.options.markers)
    columns = [column for column in top.cells[:SAMPLE_ROWS].T.tolist() if column[0] not in gaps]
    numbers = [first for first, *_ in columns if looks_numeric(first)]
    new = [column for column in columns if column[0] not in column[1:]]
    if evidence not in ("", _UNLIKE_THE_REST, _NUMBERS_THE_COLUMNS):
        # A first row of data may hold a stray word, such as `-` or `unknown`, where its column has numbers.
        has_known_label = any(not looks_numeric(first) and first in rest for first, *rest in columns)
        has_names = any(first[0].isalpha() for first, *_ in new)
        if numbers and (has_known_label or not has_names):
            raise ambiguous_header(top, 0, f"{evidence}, but its other cells look like data")
        return True
    repeating = list(filter(_repeats, columns))
    if len(numbers) > 1 and _is_sequence(numbers, len(columns)):
        raise ambiguous_header(top, 0, "its numbers rise in equal steps")
    if not numbers and len(new) == len(columns):
        if len(repeating) >= (1 if len(top) > ROWS_TO_TRUST else COLUMNS_TO_TRUST):
            return True
        raise ambiguous_header(top, 0, "it holds only labels, as the other rows do")
    if evidence or 2 * sum(column[0] not in column[1:] for column in repeating) > len(repeating):
        raise ambiguous_header(top, 0, "where the other rows repeat a few values, it has its own")
    return False


def _repeats(column: list[str]) -> bool:
    """Whether the cells under the first are a few values, each many times over."""
    return 3 * max(2, len(set(column[1:]))) < len(column)


def _is_sequence(numbers: list[str], columns: int) -> bool:
    """Whether the numbers rise in equal steps, as years do, or the 0, 1, 2 that pandas writes for a header."""
    if not all(number.isdecimal() and len(number) < 10 for number in numbers):
        return False
    steps = set(np.diff(list(map(int, numbers))).tolist())
    if len(numbers) == 2:
        return numbers == ["0", "1"] and columns == 2
    return len(steps) == 1 and min(steps) > 0


def _with_row_names(top: Table) -> Table:
    """Add a blank name at the start of a header that is one cell short, as R's `write.table` leaves it."""
    if top.lengths is None or len(top) < 2 or top.line_text is None:
        return top
    width = int(top.lengths[0]) + 1
    if (top.lengths[1:] != width).any() or not (top.cells[1:, width - 1] != "").any():
        return top
    row_names = top.cells[1:, 0].tolist()
    is_quoted = top.line_text(int(top.lines[1])).lstrip().startswith('"')
    # A first cell that is a number may be a measurement, or the first half of a number with a decimal comma.
    is_number = any(looks_numeric(name) and (top.separator == "," or not name.isdecimal()) for name in row_names[:50])
    if len(set(row_names)) < len(row_names) or (is_number and not is_quoted):
        return top
    cells, lengths = top.cells.copy(order="F"), top.lengths.copy()
    cells[0, :width], lengths[0] = ["", *top.cells[0, : width - 1].tolist()], width
    note = f"the header of {top.source} is one cell short, so the first column is taken for row names"
    return replace(top, cells=cells, lengths=lengths, notes=(*top.notes, note))


def with_header(raw: Table, wanted: Sequence[str]) -> Table:
    """The table under the header that holds the wanted names."""
    raw.require_rows()
    if raw.names:
        return raw
    start, found = best_header(raw, wanted)
    top = _with_row_names(_below_title(raw, start))
    is_in_doubt = bool(wanted) and not found and not raw.options.header
    if is_in_doubt and not header_evidence(top) and any(map(looks_numeric, top.cells[0])):
        raise NO_HEADER.error(
            f"{raw.source} seems to have no header: its first row names none of {listed(wanted, 4)}",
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


def without_header(raw: Table) -> Table:
    """The rows of a file that has no header, less its title, its totals and any trailing separators."""
    raw.require_rows()
    table = without_totals(_below_title(raw, first_table_row(raw)))
    if table.lengths is not None:
        usual = int(np.bincount(table.lengths).argmax())
        last_filled = int(np.flatnonzero((table.cells[:, :usual] != "").any(axis=0))[-1])
        _check_lengths(table, last_filled + 1, usual, "most have")
        table = replace(table, cells=table.cells[:, :usual])
    return table


def trimmed(table: Table) -> Table:
    """The table without the columns that are blank throughout."""
    return replace(table, cells=table.cells[:, (table.cells != "").any(axis=0)])


def with_names(raw: Table, names: Sequence[str], header: bool | None) -> Table:
    """The table with the names that `columns` gives. `header` is what the program says of the file, if anything."""
    if raw.names and not header:
        raise HAS_HEADER.error(f"{raw.source} names its own columns", "remove `columns`, or add `header true`")
    if header and not raw.names and len(raw):
        raw = _with_row_names(_below_title(raw, first_table_row(raw)))
    table = raw if raw.names else without_header(raw)
    if header is None and (evidence := header_evidence(table, names)):
        raise HAS_HEADER.error(
            f"`columns` says that {raw.source} has no header, but line {table.lines[0]} looks like one: {evidence}",
            "remove `columns` to use the file's names; or add `header true` to skip it, `header false` if it is data",
            table.place(0),
        )
    if table.width != len(names) and (table := trimmed(table)).width != len(names):
        message = f"`columns` names {counted(len(names), 'column')}, but {raw.source} has {table.width}"
        raise RAGGED_ROW.error(message, "name every column of the file, in order")
    if header and not raw.names:
        table = replace(table.from_row(1), names=tuple(table.cells[0].tolist()))
    return replace(table, names=tuple(names), header=table.names)


def _is_comment(raw: Table, row: int) -> bool:
    """Whether the row is a `#` comment. If it is as long as the other rows, `#` is the name of a column instead."""
    if raw.lengths is None or not raw.cells[row, 0].startswith("#"):
        return False
    stands_apart = raw.separator == "space" and raw.cells[row, 0] == "#"
    return bool(stands_apart or raw.lengths[row] != raw.lengths[:SAMPLE_ROWS][-1])


def _heads_numbers(raw: Table, row: int) -> bool:
    """Whether numbers stand right under this row. It is then a header, even if it has too few cells for its rows."""
    adjacent = row + 1 < len(raw) and raw.lines[row + 1] == raw.lines[row] + 1
    return bool(adjacent) and any(map(looks_numeric, raw.cells[row + 1].tolist()))


def _is_short(raw: Table, row: int) -> bool:
    return raw.lengths is not None and bool(raw.lengths[row] < raw.lengths[:SAMPLE_ROWS][-1])


def _below_title(raw: Table, start: int) -> Table:
    note = f"skipped {counted(start, 'line')} above the table in {raw.source}"
    return replace(raw.from_row(start), notes=(*raw.notes, note)) if start else raw


def _check_lengths(table: Table, least: int, most: int, whose: str) -> None:
    """Raise for a row with too few or too many cells. `whose` names the expected width in the message."""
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
    if all(looks_numeric(name) for name in names if name):
        return
    rows = np.arange(len(table))
    for index, name in enumerate(names):
        if name:
            rows = rows[table.cells[rows, index] == name]
    if len(rows):
        message = f"line {table.lines[rows[0]]} of {table.source} repeats the first line, which is taken for the header"
        suggestion = "remove the repeat; or, if the file has no header, name its columns with `columns a, b, ...`"
        raise HAS_HEADER.error(message, suggestion, table.place(int(rows[0])))
