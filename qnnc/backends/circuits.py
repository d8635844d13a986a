"""What every backend that runs real gates shares: compile the problem once, then run a circuit for each schedule."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from qnnc.backends.outcomes import Readout, read_outcomes
from qnnc.circuit.circuit import Circuit
from qnnc.circuit.schedule import Schedule
from qnnc.compiler.assembling import Assembler
from qnnc.compiler.compiling import assemble
from qnnc.compiler.errors import DOES_NOT_FIT
from qnnc.ir.layout import Layout
from qnnc.problem.network import Weights
from qnnc.problem.problem import Problem
from qnnc.synth.choosing import frontier
from qnnc.synth.computation import Objective

# Gates times amplitudes times passes: some hours of one core.
MOST_AMPLITUDE_UPDATES = 10**13
# Handing a gate to a simulator takes about as long as applying it to this many amplitudes.
_AMPLITUDES_A_GATE_COSTS = 1 << 15
_WAYS_ON = "--backend exact gives the same statistics at any width, and --method piecewise runs narrower circuits"


@dataclass(frozen=True)
class Shape:
    """How the user wants circuits compiled. None leaves it to the backend."""

    objective: Objective | None = None
    max_qubits: int | None = None


class CircuitBackend(ABC):
    name: str
    shape: Shape
    simulated: bool
    paid: bool = False  # every call of `sample` is a job that may cost money
    noisy: bool = False

    @property
    @abstractmethod
    def most_qubits(self) -> int | None: ...

    @abstractmethod
    def sample(self, circuit: Circuit, shots: int, rng: np.random.Generator) -> list[int]:
        """The result of each shot, with the circuit's first measured qubit as its lowest bit."""

    def open(self, problem: Problem) -> CircuitSampler:
        layout = Layout.of(problem.network)
        return CircuitSampler(self, layout, self._assembler(problem, 0) if layout.qubits else None)

    def measure_counting(self, problem: Problem, precision: int, rng: np.random.Generator, shots: int = 1) -> list[int]:
        """Run quantum counting. Each y stands for N sin^2(pi y / 2^precision) solutions."""
        return self.sample(self._assembler(problem, precision).counting(precision), shots, rng)

    def check_width(self, qubits: int) -> None:
        if self.most_qubits is not None and qubits > self.most_qubits:
            raise DOES_NOT_FIT.error(
                f"the circuit needs {qubits:,} qubits or more, and {self.name} holds {self.most_qubits:,}", _WAYS_ON
            )

    def _assembler(self, problem: Problem, reserved: int) -> Assembler:
        self.check_width(problem.network.weight_qubits + reserved)
        objective, most = self.shape.objective or "balanced", self.most_qubits
        assembler = assemble(problem, objective, self.shape.max_qubits, reserved)
        if most is None or assembler.computation.qubits + reserved <= most:
            return assembler
        self.check_width(frontier(problem, objective, reserved)[0].qubits)
        return assemble(problem, objective, most, reserved)


class StateVectorBackend(CircuitBackend):
    """A simulator whose work doubles with each qubit."""

    simulated = True

    def _assembler(self, problem: Problem, reserved: int) -> Assembler:
        """Unless the user shapes the circuit, the point of the frontier that is quickest to simulate."""
        if self.shape != Shape():
            return super()._assembler(problem, reserved)
        weights = problem.network.weight_qubits
        self.check_width(weights + reserved)
        points = frontier(problem, "cx", reserved)
        self.check_width(points[0].qubits)
        quickest = min(
            (point for point in points if point.qubits <= (self.most_qubits or point.qubits)),
            key=lambda point: (point.cost + 6 * weights) * ((1 << point.qubits) + _AMPLITUDES_A_GATE_COSTS),
        )
        return assemble(problem, "cx", quickest.qubits, reserved)


@dataclass(frozen=True)
class CircuitSampler:
    backend: CircuitBackend
    layout: Layout
    assembler: Assembler | None  # None where every weight is a constant

    def measure(self, schedule: Schedule, rng: np.random.Generator, shots: int = 1) -> list[Weights | None]:
        states = self.backend.sample(self.assembler.search(schedule), shots, rng) if self.assembler else [0] * shots
        decoded = {state: self.layout.decode(state) for state in set(states)}
        return [decoded[state] for state in states]


def check_work(name: str, circuit: Circuit, passes: int) -> None:
    """Refuse a simulation that would not end in reasonable time."""
    if (circuit.counts.gates * passes) << circuit.qubits > MOST_AMPLITUDE_UPDATES:
        times = f", {passes:,} times over," if passes > 1 else ""
        raise DOES_NOT_FIT.error(
            f"simulating {circuit.counts.gates:,} gates on {circuit.qubits} qubits{times} would take {name} many hours",
            _WAYS_ON,
        )


def shots_of(vendor: str, results: Any, circuit: Circuit, rng: np.random.Generator) -> list[int]:
    """A vendor's results as single shots, in random order."""
    outcomes = sorted(read_outcomes(vendor, results, Readout.of(circuit)).elements())
    return [outcomes[index] for index in rng.permutation(len(outcomes))]
