"""Excel workbooks, read by calamine."""

from __future__ import annotations

import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from qnnc.data.errors import BAD_DATA_FILE, WHICH_SHEET
from qnnc.data.header import best_header
from qnnc.data.options import ReadOptions
from qnnc.data.table import Table, check_shape, fold, gather
from qnnc.diagnostics import Span, did_you_mean, listed, quoted
from qnnc.limits import DATA_BYTES

SHOWN_DIGITS = 15  # Excel's precision


def read_workbook(content: bytes, source: str, options: ReadOptions, wanted: Sequence[str]) -> Table:
    """The named sheet, or the only one with cells, or the only one with the wanted columns."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    sheet = options.sheet
    try:
        _check_size(content, source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        if sheet is None:
            names = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        elif not (names := [each.name for each in sheets if fold(each.name) == fold(sheet)]):
            suggestion = did_you_mean(sheet, [each.name for each in sheets])
            raise WHICH_SHEET.error(f"{source} has no sheet {quoted(sheet)}", suggestion)
        tables = {name: _table(source, book.get_sheet_by_name(name, load_merged_cells=True)) for name in names}
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, ValueError, OSError, RuntimeError) as fault:
        raise BAD_DATA_FILE.error(
            f"{source} is damaged, has a password, or is not an xlsx workbook", "save it again as xlsx or CSV"
        ) from fault
    used = [name for name, table in tables.items() if len(table)]
    if len(used) <= 1:
        return tables[used[0]] if used else gather(source, [])
    fitting = [
        name
        for name in used
        if tables[name].width > 1 and len(tables[name]) > 1 and best_header(tables[name], wanted)[1] == len(wanted)
    ]
    if len(fitting) != 1:
        suggestion = f"name one, as in {options.spell('sheet', (fitting or used)[0])}, or save it alone"
        raise WHICH_SHEET.error(f"{source} has several sheets: {listed(used)}", suggestion)
    return replace(tables[fitting[0]], notes=(f"read sheet {quoted(fitting[0])} of {source}",))


def _table(source: str, sheet: Any) -> Table:
    rows = sheet.to_python(skip_empty_area=False)
    # A cell merged down the rows belongs to each of them. One merged across is a title, and is left alone.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    table = gather(source, ((list(map(_text, row)), line) for line, row in enumerate(rows, 1)))
    stored = {cell for row in rows for cell in row if isinstance(cell, float) and not cell.is_integer()}
    return replace(table, lengths=None, stored_numbers=frozenset(map(_text, stored)))


def _text(cell: object) -> str:
    if isinstance(cell, float):
        # A formula leaves noise in the last bits (0.1 + 0.2), which the sheet does not show.
        # A number that is still long without that noise is kept in full.
        shown = f"{cell:.{SHOWN_DIGITS}g}"
        return shown if len(shown) < SHOWN_DIGITS - 2 else repr(cell).removesuffix(".0")
    return str(cell).upper() if isinstance(cell, bool) else unicodedata.normalize("NFC", str(cell))


def _check_size(content: bytes, source: str) -> None:
    """Refuse a large sheet before calamine reads it, since one cell in a far corner would take all the memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        DATA_BYTES.check(sum(member.file_size for member in archive.infolist()), Span(source))
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml"):
                check_shape(*_extent(archive.read(name)), source)


def _extent(sheet: bytes) -> tuple[int, int]:
    """The last row and column that hold a value. Cells that have only a style are skipped: their tags end in `/>`."""
    rows, columns = 0, set()
    for match in re.finditer(rb'c r="([A-Z]{1,7})(\d{1,10})"[^<>]*(?<!/)>', sheet):
        columns.add(match[1])
        rows = max(rows, int(match[2]))
    widths = (sum((letter - ord("@")) * 26**place for place, letter in enumerate(name[::-1])) for name in columns)
    return rows, max(widths, default=0)
