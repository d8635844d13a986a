"""How commands show the progress of long work, on standard error."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from qnnc.progress import Progress

SECONDS_BEFORE_BAR = 0.7  # so that quick work does not flash a bar
SECONDS_BETWEEN_DRAWS = 0.1
SECONDS_BEFORE_LINE = 2.0
SECONDS_BETWEEN_LINES = 10.0  # so that a log stays short


@contextmanager
def on_stderr(label: str) -> Iterator[Progress]:
    """Show progress as a bar on a terminal, and elsewhere as a line now and then. Quick work shows nothing.

    The bar shows `label` wherever no stage of the work is reporting.
    """
    if not sys.stderr.isatty():
        yield _lines()
        return
    bar = _Bar(label)
    bar.start()
    _open_bars.append(bar)
    try:
        yield bar.report
    finally:
        _open_bars.remove(bar)
        bar.stop()


@contextmanager
def bars_hidden() -> Iterator[None]:
    """Clear the terminal of progress, so that a question can be asked there."""
    for bar in _open_bars:
        bar.stop()
    try:
        yield
    finally:
        for bar in _open_bars:
            bar.start()


def _lines() -> Progress:
    due = time.monotonic() + SECONDS_BEFORE_LINE

    def report(label: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + SECONDS_BETWEEN_LINES
            with suppress(OSError):  # a full log must not end the work
                print(f"{label}: {done / max(total, 1):.0%}", file=sys.stderr)

    return report


class _Bar:
    """A thread draws the latest report, so the bar also shows and moves during work that makes no reports."""

    def __init__(self, label: str) -> None:
        self._latest = self._between_stages = (label, 0, 0)
        self._stopping = threading.Event()

    def report(self, label: str, done: int, total: int) -> None:
        self._latest = (label, done, total) if done < total else self._between_stages

    def start(self) -> None:
        self._stopping.clear()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        if not self._stopping.wait(SECONDS_BEFORE_BAR):
            with suppress(OSError):  # the terminal may have closed, and the work is still to be saved
                self._draw()

    def _draw(self) -> None:
        with _IMPORTING:
            from rich import console, markup, progress

        terminal, shown = console.Console(stderr=True), None
        with progress.Progress(console=terminal, auto_refresh=False, transient=True, redirect_stdout=False) as bar:
            while not self._stopping.is_set():
                label, done, total = self._latest
                is_counted = total > 1  # If not, the bar only pulses.
                if shown != (label, is_counted):
                    shown = (label, is_counted)
                    for earlier in bar.task_ids:
                        bar.remove_task(earlier)
                    task = bar.add_task(markup.escape(label), total=None, completed=done)
                bar.update(task, completed=done, total=total if is_counted else None, refresh=True)
                self._stopping.wait(SECONDS_BETWEEN_DRAWS)


_open_bars: list[_Bar] = []
# A worker that is forked in the middle of the thread's import would inherit the locks of half-imported modules.
_IMPORTING = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_IMPORTING.acquire, after_in_parent=_IMPORTING.release, after_in_child=_IMPORTING.release
    )
