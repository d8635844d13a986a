"""The callback by which long work reports its progress."""

from __future__ import annotations

import signal
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias, TypeVar

# Called with what is being done, how much of it is done, and how much there is in all.
Progress: TypeAlias = Callable[[str, int, int], None]
_Item = TypeVar("_Item")

# What a scheduler or a closing terminal sends to end long work. Windows has no SIGHUP.
TERMINATING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def silent(label: str, done: int, total: int) -> None:
    """Report nothing: the library's default."""


def reporting(items: Sequence[_Item], label: str, progress: Progress) -> Iterator[_Item]:
    """Iterate over the items, and report the progress up to about a hundred times."""
    step = 1 + len(items) // 100
    for start in range(0, len(items), step):
        progress(label, start, len(items))
        yield from items[start : start + step]
    progress(label, len(items), len(items))
