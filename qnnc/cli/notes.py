"""Remarks that go beside a command's result."""

import sys
from collections.abc import Iterable

from qnnc.diagnostics import printable


def show_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"note: {printable(note)}", file=sys.stderr)
