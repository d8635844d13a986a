"""All that a training method may know of where it runs."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from qnnc.circuit.schedule import Schedule
from qnnc.problem.network import Weights
from qnnc.problem.problem import Problem


class Sampler(Protocol):
    """One problem's search circuit. It never reveals how many solutions there are, or the best score."""

    def measure(self, schedule: Schedule, rng: np.random.Generator, shots: int = 1) -> list[Weights | None]:
        """Run the search and measure the weights. None is an unused code, which only noise gives."""


class Backend(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def simulated(self) -> bool: ...

    def open(self, problem: Problem) -> Sampler: ...
