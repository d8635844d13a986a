"""A row of totals under a table, which is no row of data."""

from __future__ import annotations

import math
import re
from dataclasses import replace

from qnnc.data.table import Table

_LABEL = re.compile(r"(?:grand |sub ?)?(?:totals?|totaa?le?|sum|summe|somme|suma|gesamt):?", re.IGNORECASE)
_DIGITS = re.compile(r"-?\d[\d.,]*")
ROUNDED = 1e-3  # a sheet's total may come of more digits than its cells show


def without_totals(table: Table) -> Table:
    """Less its last row, where that alone is labelled as a total, and holds the sum of some column."""
    if len(table) < 3 or not any(map(_LABEL.fullmatch, table.cells[-1].tolist())):
        return table
    columns = table.cells.T.tolist()
    labelled = any(_LABEL.fullmatch(last) and last not in above for *above, last in columns)
    if not labelled or not any(_is_sum(last, above) for *above, last in columns):
        return table
    note = f"skipped the totals on line {table.lines[-1]} of {table.source}"
    return replace(table.part(slice(-1)), notes=(*table.notes, note))


def _is_sum(total: str, cells: list[str]) -> bool:
    """Under either decimal mark, since which one the file uses is settled later."""
    texts = list(filter(_DIGITS.fullmatch, cells))
    for mark, thousands in (".,", ",.") * bool(_DIGITS.fullmatch(total)):
        plain = [text.replace(thousands, "").replace(mark, ".") for text in (total, *texts)]
        if all(text.count(".") < 2 for text in plain):
            whole, *parts = map(float, plain)
            if whole not in (0, *parts) and math.isclose(whole, sum(parts), rel_tol=ROUNDED):
                return True
    return False
