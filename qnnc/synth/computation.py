"""What synthesis is asked for, and what it gives."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from qnnc.circuit.gates import Gate
from qnnc.reversible.steps import Step

Objective: TypeAlias = Literal["balanced", "cx", "t", "qubits", "depth"]


@dataclass(frozen=True)
class Section:
    """Gates that serve one purpose."""

    stage: str  # a layer's name, or "score"
    node: int | None
    gates: list[Gate]
    toffolis: int = 0  # its ANDs of two qubits, but for those that a measurement erases


@dataclass(frozen=True, eq=False)
class Computation:
    """`compute`, then any gates that only read `results`, then `uncompute`, leaves every other qubit as it was.

    The inputs are the first qubits, in the order of the layout; the rest are ancillas that start at 0.
    """

    qubits: int
    inputs: int
    steps: list[Step]  # what `compute` does to basis states
    compute: list[Section]
    uncompute: list[Section]
    results: tuple[int, ...] | None  # literals on distinct qubits. An oracle marks their AND; None marks nothing
    spare: tuple[int, ...]  # ancillas that are 0 between the two halves
    strategy: str  # in words, for reports
    clifford_t: bool  # lowered to Clifford+T, perhaps with measurements
