"""Which column of a new table is which column of the training table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from qnnc.data.errors import NO_HEADER, UNKNOWN_COLUMN
from qnnc.data.header import (
    SAMPLE_ROWS,
    best_header,
    first_table_row,
    header_evidence,
    trimmed,
    with_header,
    without_header,
)
from qnnc.data.table import Table, fold
from qnnc.diagnostics import counted, listed


def match_columns(
    grid: Table,
    columns: Sequence[str],
    inputs: Sequence[str],
    targets: Sequence[str],
    wanted: Sequence[str],
    is_file: bool,
) -> Table:
    """By name where the table has a header; else by position, where its width leaves only one reading."""
    grid.require_rows()
    if grid.names and (is_file or any(map(grid.matches, columns))):
        return grid
    if is_file:
        row, found = best_header(grid, wanted)
        top = grid.from_row(first_table_row(grid))
        named = found == len(wanted) and (row == first_table_row(grid) or header_evidence(grid.from_row(row), columns))
        if (named and not _recurs(grid.from_row(row), wanted)) or header_evidence(top, columns):
            return with_header(grid, wanted)
        grid = without_header(grid)
    elif grid.names and any(not name.startswith("x") or not name[1:].isdigit() for name in inputs):
        raise UNKNOWN_COLUMN.error(f"{grid.source} has none of the columns {listed(wanted)}")
    layouts = _layouts(columns, inputs, targets)
    if all(len(layout) != grid.width for layout in layouts):
        grid = trimmed(grid)
    fitting = [layout for layout in layouts if len(layout) == grid.width and set(wanted) <= set(layout)]
    if len({tuple(map(layout.index, wanted)) for layout in fitting}) == 1:
        return replace(grid, names=tuple(fitting[0]))
    cause = "could be in more than one order" if fitting else f"do not match the {len(columns)} of the training table"
    raise NO_HEADER.error(
        f"{grid.source} has no header, and its {counted(grid.width, 'column')} {cause}",
        f"add a header that names {listed(wanted)}",
        grid.place(0),
    )


def renamed(grid: Table, header: Sequence[str], columns: Sequence[str], wanted: Sequence[str]) -> Table:
    """A table under the training file's own header takes the names that the program gave in its place."""
    if not header or not len(grid):
        return grid
    needed = [header[columns.index(name)] for name in wanted]
    if not (all(map(grid.matches, needed)) if grid.names else best_header(grid, needed)[1] == len(needed)):
        return grid
    table, given = with_header(grid, needed), dict(zip(map(fold, header), columns, strict=True))
    return replace(table, names=tuple(given.get(fold(name), "") for name in table.names))


def _recurs(top: Table, wanted: Sequence[str]) -> bool:
    """Whether the first row's names are only labels, as in a column `x` of the labels x and o."""
    return all(column[0] in column[1:] for column in top.cells[:SAMPLE_ROWS].T.tolist()) and len(wanted) < 3


def _layouts(columns: Sequence[str], inputs: Sequence[str], targets: Sequence[str]) -> list[list[str]]:
    """The orders in which people write rows with no header."""
    used = {*inputs, *targets}
    kept = [list(columns), [name for name in columns if name in used], [*inputs, *targets]]
    if len(kept[1]) == len(columns):
        del kept[1:]  # nothing was left out, so the table's own order is the one to expect
        if list(inputs) != [name for name in columns if name in inputs]:
            kept.append(list(inputs))
    return [*kept, *([name for name in layout if name not in targets] for layout in kept)]
