"""Reads delimited text, whose cells are separated by commas, semicolons, tabs, bars or spaces."""

from __future__ import annotations

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from qnnc.data.decimal_separators import with_point
from qnnc.data.errors import BAD_DATA_FILE
from qnnc.data.options import SEPARATORS, ReadOptions
from qnnc.data.table import Table, check_shape, gather
from qnnc.diagnostics import Span

SPACES = " "
SAMPLE_LINES = 200  # the separator is judged from this many lines at the top
_QUOTED = re.compile('"[^"]*"')
# If splitting at tabs or spaces leaves a cell like this, then they were only padding around the real separator.
_NOT_ONE_CELL = re.compile(r"[,;].*|.*[,;]|[-+.\d]+(?: +[-+.\d]+){2,}")


def read_delimited(content: bytes, source: str, lines: int, options: ReadOptions) -> Table:
    sample = list(itertools.islice(filter(str.strip, lines_of(content)), SAMPLE_LINES))
    name = options.separator or _separator_name(sample, options)
    separator = SEPARATORS[name]
    # The first lines give the table's width, so one that is too large can be refused before it is read.
    if len(sample) == SAMPLE_LINES and separator != SPACES:
        check_shape(lines, min(len(_QUOTED.sub("", line).split(separator)) for line in sample[-10:]), source)
    table = gather(source, _numbered(content, source, separator))
    return replace(table, separator=name, options=options, line_text=lambda line: line_at(content, line))


def lines_of(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", newline="")


def line_at(content: bytes, line: int) -> str:
    return next(itertools.islice(lines_of(content), line - 1, None), "").rstrip("\r\n")


def _split(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _numbered(content: bytes, source: str, separator: str) -> Iterator[tuple[list[str], int]]:
    """Each row with its first line.

    Lenient reading lets padding follow a quote, but also lets a stray quote swallow lines. So a row of several lines
    is read again, strictly.
    """
    pending: list[str] = []
    line = 1
    try:
        for row in _split(_recorded(lines_of(content), pending), separator):
            if len(pending) > 1:
                next(_split(pending, separator, strict=True))
            yield row, line
            line += len(pending)
            pending.clear()
    except csv.Error as fault:
        raise BAD_DATA_FILE.error(
            f"the row that starts on line {line} has a quote that is not closed, or a cell that is too long",
            'put a cell that holds a quote in quotes, and double the quote inside: "5"" disk"',
            Span(source, line, text=line_at(content, line)),
        ) from fault


def _recorded(lines: Iterable[str], record: list[str]) -> Iterator[str]:
    for line in lines:
        record.append(line)
        yield line


def _separator_name(lines: list[str], options: ReadOptions) -> str:
    # To a model that was trained on decimal commas, lines such as 4,9 are one column of numbers.
    if "," in options.training_decimals.values() and lines:
        rows = lines if "," in lines[0] or len(lines) == 1 else lines[1:]
        if all(with_point(row.strip(), ",") for row in rows):
            return ";"
    found = _find_separator(lines)
    return next(name for name, separator in SEPARATORS.items() if separator == found)


def _find_separator(lines: list[str]) -> str:
    """The separator that splits the most lines into the same number of cells.

    `csv.Sniffer` fails on titles and aligned columns, and both it and CleverCSV mistake padding for the separator.
    """
    support = {separator: _support(lines, separator) for separator in SEPARATORS.values()}
    best = max((separator for separator in support if separator != SPACES), key=support.__getitem__)
    if support[SPACES] > support[best] and (best == "\t" or 2 * support[best] < support[SPACES]):
        best = SPACES
    return best if support[best] else ","


def _support(lines: list[str], separator: str) -> int:
    """How many of the lines this separator splits into the same number of cells, or 0 if too few for it to be right."""
    try:
        rows = list(_split(lines, separator))
    except csv.Error:
        return 0
    if separator in ("\t", SPACES):
        rows = [[] if any(map(_NOT_ONE_CELL.fullmatch, row)) else row for row in rows]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    most = max(widths.values(), default=0)
    if separator == SPACES and widths[2] == most < len(rows) and not re.search(r"\d", "".join(lines)):
        return 0  # one column of labels, some of two words
    # In a file of one column, a few lines may hold a separator by chance.
    return most if 2 * most > len(rows) or (rows and widths[len(rows[-1])] == most > 1) else 0
