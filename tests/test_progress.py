import io
import sys
import time
from types import SimpleNamespace

import pytest

from qnnc.cli import progress_display


def test_a_log_gets_its_first_line_after_two_seconds_and_then_one_in_ten(monkeypatch, capsys):
    now = 0
    monkeypatch.setattr(progress_display, "SECONDS_BEFORE_LINE", 2)
    monkeypatch.setattr(progress_display, "time", SimpleNamespace(monotonic=lambda: now))
    with progress_display.on_stderr("working") as report:
        for now in range(20):
            report("pricing", now, 20)
    assert capsys.readouterr().err == "pricing: 10%\npricing: 60%\n"


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def wait_for(self, text, start=0):
        for _ in range(3000):
            if text in self.getvalue()[start:]:
                return
            time.sleep(0.01)
        pytest.fail(f"{text!r} was never shown")


def open_terminal(monkeypatch, seconds_before_bar):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(progress_display, "SECONDS_BEFORE_BAR", seconds_before_bar)
    return terminal


def test_a_terminal_gets_a_bar_before_any_report_and_then_the_reports(monkeypatch):
    terminal = open_terminal(monkeypatch, 0)
    with progress_display.on_stderr("reading") as report:
        terminal.wait_for("reading")
        report("pricing [bold]", 1, 4)
        terminal.wait_for("pricing [bold]")
        terminal.wait_for("25%")


def test_quick_work_shows_no_bar(monkeypatch):
    terminal = open_terminal(monkeypatch, 600)
    with progress_display.on_stderr("reading") as report:
        report("pricing", 1, 4)
    assert not terminal.getvalue()


def test_nothing_is_drawn_over_a_question(monkeypatch):
    terminal = open_terminal(monkeypatch, 0)
    with progress_display.on_stderr("running"):
        terminal.wait_for("running")
        with progress_display.bars_hidden():
            print("Send? ", end="", file=sys.stderr)
            time.sleep(2 * progress_display.SECONDS_BETWEEN_DRAWS)
            shown = terminal.getvalue()
            assert shown.endswith("Send? ")
        terminal.wait_for("running", len(shown))
