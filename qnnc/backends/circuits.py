"""The base of every backend that runs gates. It compiles a problem once, and builds a circuit for each schedule."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from qnnc.backends.outcomes import Readout, read_outcomes
from qnnc.backends.protocol import Backend
from qnnc.backends.rounds import DeviceRounds
from qnnc.circuit.circuit import Circuit
from qnnc.circuit.schedule import Schedule
from qnnc.compiler.compiling import assemble, options_for_device
from qnnc.compiler.errors import DOES_NOT_FIT
from qnnc.compiler.searches import SearchAssembler
from qnnc.ir.layout import Layout
from qnnc.problem.network import Weights
from qnnc.problem.problem import Problem
from qnnc.synth.computation import Objective, SynthesisOptions
from qnnc.synth.objectives import frontier, planner_for

# A simulation's work is gates times amplitudes times passes. This much takes one core some hours.
MOST_AMPLITUDE_UPDATES = 10**13
# The next two are rough orders of magnitude, not fits. They only rank widths, and refuse hopeless simulations.
# Handing a gate to a simulator takes about as long as applying it to this many amplitudes.
_GATE_OVERHEAD = 1 << 15
# Routing, and the noise after each gate, multiply the work by about this.
_NOISE_OVERHEAD = 20
# A diffuser with a clean ancilla takes about this many CX for each weight qubit (see `circuit/controls.py`).
_DIFFUSER_CX_PER_QUBIT = 6
_ADVICE = (
    "--backend exact gives the noiseless statistics far more cheaply, and --method piecewise runs narrower circuits"
)


@dataclass(frozen=True)
class Shape:
    """How the user wants circuits compiled. None leaves it to the backend."""

    objective: Objective | None = None
    max_qubits: int | None = None


class CircuitBackend(ABC):
    """A backend that runs gates. A subclass says how many qubits it has, and how to sample a circuit."""

    name: str
    shape: Shape
    simulated: bool = True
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
        return CircuitSampler(self, layout, self.search_assembler(problem) if layout.qubits else None)

    def search_assembler(self, problem: Problem) -> SearchAssembler:
        """The circuits that this backend runs for the problem."""
        assembler = self._assembler(problem, 0)
        if assembler.options.max_qubits is None:
            # A nested search may be wider than the plain one, and must fit too.
            assembler.options = assembler.options._replace(max_qubits=self.most_qubits)
        return assembler

    @contextmanager
    def for_rounds(self, notes: list[str]) -> Iterator[Backend]:
        """This backend as the adaptive methods use it. See `AdaptiveBackend`."""
        if not (self.paid or self.noisy):
            yield self
            return
        with self.in_session() as device:
            rounds = DeviceRounds(device)
            try:
                yield rounds
            finally:
                if rounds.guessed:
                    notes.append(rounds.note())

    def in_session(self) -> AbstractContextManager[Backend]:
        """This backend with its device held between jobs, where the vendor offers that."""
        return nullcontext(self)

    def measure_counting(self, problem: Problem, precision: int, rng: np.random.Generator, shots: int = 1) -> list[int]:
        """Run quantum counting. Each y stands for N sin^2(pi y / 2^precision) solutions."""
        return self.sample(self._assembler(problem, precision).counting(precision), shots, rng)

    def check_width(self, qubits: int) -> None:
        if self.most_qubits is not None and qubits > self.most_qubits:
            raise DOES_NOT_FIT.error(
                f"the circuit needs {qubits:,} qubits or more, and {self.name} holds {self.most_qubits:,}", _ADVICE
            )

    def check_work(self, circuit: Circuit, shots: int) -> None:
        """Refuse a simulation that cannot start, or would not end in reasonable time."""
        self.check_width(circuit.qubits)
        # A circuit that measures midway is simulated once for each shot. With noise, a density matrix caps that.
        passes = shots if circuit.counts.erasures else 1
        if self.noisy:
            passes = _NOISE_OVERHEAD * min(shots, 1 << circuit.qubits)
        if (circuit.counts.gates * passes) << circuit.qubits > MOST_AMPLITUDE_UPDATES:
            what = f"{circuit.counts.gates:,} gates on {circuit.qubits} qubits"
            if passes > 1:
                what += ", shot by shot,"
            raise DOES_NOT_FIT.error(f"simulating {what} would take {self.name} many hours", _ADVICE)

    def _assembler(self, problem: Problem, reserved: int) -> SearchAssembler:
        """Compile the problem to fit this backend, leaving `reserved` qubits for quantum counting."""
        self.check_width(problem.network.weight_qubits + reserved)
        if self.shape == Shape() and self.noisy:
            planner = planner_for(problem, "cx")
            return assemble(problem, options_for_device(planner, self.most_qubits, reserved), planner=planner)
        if self.shape == Shape():
            return assemble(problem, SynthesisOptions("cx", self._quickest_width(problem, reserved), reserved))
        objective, most = self.shape.objective or "balanced", self.most_qubits
        assembler = assemble(problem, SynthesisOptions(objective, self.shape.max_qubits, reserved))
        if most is None or assembler.computation.qubits + reserved <= most:
            return assembler
        self.check_width(frontier(problem, objective, reserved)[0].qubits)
        return assemble(problem, SynthesisOptions(objective, most, reserved))

    def _quickest_width(self, problem: Problem, reserved: int) -> int:
        """The width on the frontier that a state-vector simulator runs in the least time."""
        points = frontier(problem, "cx", reserved)
        self.check_width(points[0].qubits)
        if self.most_qubits is not None:
            points = [point for point in points if point.qubits <= self.most_qubits]
        diffuser = _DIFFUSER_CX_PER_QUBIT * problem.network.weight_qubits
        return min(points, key=lambda each: (each.cost + diffuser) * ((1 << each.qubits) + _GATE_OVERHEAD)).qubits


@dataclass(frozen=True)
class CircuitSampler:
    backend: CircuitBackend
    layout: Layout
    assembler: SearchAssembler | None  # None where every weight is a constant

    def measure(self, schedule: Schedule, rng: np.random.Generator, shots: int = 1) -> list[Weights | None]:
        states = self.backend.sample(self.assembler.search(schedule), shots, rng) if self.assembler else [0] * shots
        decoded = {state: self.layout.decode(state) for state in set(states)}
        return [decoded[state] for state in states]


def shots_of(vendor: str, results: Any, circuit: Circuit, rng: np.random.Generator) -> list[int]:
    """A vendor's results as single shots, in random order."""
    outcomes = sorted(read_outcomes(vendor, results, Readout.of(circuit)).elements())
    return [outcomes[index] for index in rng.permutation(len(outcomes))]
