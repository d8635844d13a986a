import math

import pytest

from qnnc.cli import progress_display


@pytest.fixture(autouse=True)
def no_progress_lines(monkeypatch):
    """What a command prints must not depend on how busy the machine is."""
    monkeypatch.setattr(progress_display, "SECONDS_BEFORE_LINE", math.inf)
