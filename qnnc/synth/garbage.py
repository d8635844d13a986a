"""Keeps Python's cycle collector from slowing synthesis down."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_OBJECTS = 50_000  # searching this many takes about 10 ms


@contextmanager
def collector_paused() -> Iterator[None]:
    """Synthesis makes millions of tuples and hardly any cycles, so searching them for cycles only takes time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
                # This moves the survivors to the oldest generation at once. They would be searched twice on the way.
                gc.freeze()
                gc.unfreeze()
            gc.enable()
