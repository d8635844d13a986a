"""How many iterations a search runs, and with which phases."""

from __future__ import annotations

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    """Iteration i takes (a, b) = phases[i % len(phases)].

    It multiplies the solutions by e^ia, then applies (1 - e^ib)|s><s| - 1, where |s> is the prepared state.
    """

    iterations: int
    phases: tuple[tuple[float, float], ...] = ((math.pi, math.pi),)
