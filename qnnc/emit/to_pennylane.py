"""A circuit as a PennyLane quantum function. PennyLane's own importer misreads OpenQASM, so no text is used."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from qnnc.circuit.circuit import Circuit
from qnnc.diagnostics import counted
from qnnc.emit.unrolling import check_unrolled, unrolled
from qnnc.errors import BAD_OPTION
from qnnc.extras import require
from qnnc.limits import Limit

PENNYLANE_GATES = Limit(2_000_000, "gates in a PennyLane circuit, which holds an object for each")


def to_pennylane(circuit: Circuit, measure: bool = True) -> Callable[..., Any]:
    """A function that applies the gates. With `measure`, it returns the counts of the qubits that are measured."""
    check_unrolled(circuit, PENNYLANE_GATES, "PennyLane")
    qml = require("pennylane", "pennylane")
    rotations = {"p": qml.PhaseShift, "ry": qml.RY}
    plain = {
        "x": qml.X,
        "z": qml.Z,
        "h": qml.Hadamard,
        "s": qml.S,
        "t": qml.T,
        "sdg": lambda wires: qml.adjoint(qml.S(wires)),
        "tdg": lambda wires: qml.adjoint(qml.T(wires)),
        "cx": qml.CNOT,
        "cz": qml.CZ,
        "ccx": qml.Toffoli,
    }

    def erase(a: Hashable, b: Hashable, target: Hashable) -> None:
        qml.Hadamard([target])
        qml.cond(qml.measure(target, reset=True), qml.CZ)([a, b])

    def qnnc_circuit(wires: Iterable[Hashable] | None = None) -> Any:
        """Qubit i is `wires[i]`, or wire i if no wires are given."""
        labels = _labels(wires, circuit.qubits)
        for run in unrolled(circuit.body):
            for name, qubits, angle in run.gates:
                operands = [labels[qubit] for qubit in qubits]
                if name == "erase":
                    erase(*operands)
                elif name in rotations:
                    rotations[name](angle, operands)
                else:
                    plain[name](operands)
        if measure and circuit.measured:
            return qml.counts(wires=[labels[qubit] for qubit in circuit.measured])
        return None

    return qnnc_circuit


def _labels(wires: Iterable[Hashable] | None, qubits: int) -> list[Hashable]:
    labels = list(range(qubits) if wires is None else wires)
    if len(labels) != qubits or len(set(labels)) != qubits:
        raise BAD_OPTION.error(
            f"the circuit has {counted(qubits, 'qubit')}, so `wires` must be as many distinct labels"
        )
    return labels
