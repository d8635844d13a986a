"""Weka's ARFF files, read by liac-arff."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from qnnc.data.delimited import line_at, lines_of
from qnnc.data.errors import BAD_DATA_FILE
from qnnc.data.table import Table, gather
from qnnc.diagnostics import Span

_ATTRIBUTE = re.compile(r"""@attribute\s+('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s{]+)\s*(.+)""", re.IGNORECASE)


def read_arff(content: bytes, source: str) -> Table:
    import arff

    names: list[str] = []
    line = 0

    def lines() -> Iterator[str]:
        """Every type but a list of labels is declared a string, so that no number passes through a float."""
        nonlocal line
        for text in map(str.strip, lines_of(content)):
            line += 1
            if match := _ATTRIBUTE.fullmatch(text):
                name, kind = match.groups()
                names.append(re.sub(r"\\(.)", r"\1", name[1:-1]) if name[0] in "'\"" else name)
                labels = kind[: kind.rfind("}") + 1] if kind.startswith("{") else "string"
                yield f"@attribute column{len(names)} {labels}"
            else:
                yield "@relation data" if text.lower().startswith("@relation") else text

    try:
        rows = arff.ArffDecoder().decode(lines(), return_type=arff.DENSE_GEN)["data"]
        table = gather(source, ((["?" if cell is None else str(cell) for cell in row], line) for row in rows))
    except (arff.ArffException, ValueError, LookupError, TypeError) as fault:
        causes = {
            arff.BadNominalValue: "has a label that its @attribute line does not list",
            arff.BadDataFormat: f"does not have one cell for each of the {len(names)} attributes",
        }
        message = f"line {line} {causes.get(type(fault), 'is not valid ARFF')}"
        raise BAD_DATA_FILE.error(message, span=Span(source, line, text=line_at(content, max(line, 1)))) from fault
    return replace(table, names=tuple(names), lengths=None, line_text=lambda number: line_at(content, number))
