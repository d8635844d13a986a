"""Xor and And instructions as x, cx and ccx gates. Each And takes one ccx."""

from __future__ import annotations

from collections.abc import Iterable

from qnnc.circuit.controls import cx, on
from qnnc.circuit.gates import Gate
from qnnc.circuit.toffolis import ccx
from qnnc.ir.literals import Lit, is_negated, qubit_of
from qnnc.reversible.instructions import And, Instruction, Xor


def toffoli_gates(instruction: Instruction) -> list[Gate]:
    if isinstance(instruction, Xor):
        if instruction.literal is None:
            return on("x", instruction.target)
        return xor_gates(instruction.target, [instruction.literal])
    assert isinstance(instruction, And), "sums in the phase basis have no Toffoli form"
    gather, a, b = gather_operands(instruction)
    return [*gather, ccx(a, b, instruction.target), *reversed(gather), *xor_gates(instruction.target, instruction.also)]


def gather_operands(instruction: And) -> tuple[list[Gate], int, int]:
    """Gates that put the parity of each side on one of its own qubits, and those two qubits."""
    # The first side's qubit changes first, so the second side must not read it.
    for first, second in (instruction.left, instruction.right), (instruction.right, instruction.left):
        for literal in first:
            if literal not in second and literal ^ 1 not in second:
                a, b = literal >> 1, second[0] >> 1
                return _gather(first, a) + _gather(second, b), a, b
    raise AssertionError("the builder makes no AND of two sides on the same qubits")


def _gather(literals: tuple[Lit, ...], pivot: int) -> list[Gate]:
    gates = [cx(literal >> 1, pivot) for literal in literals if literal >> 1 != pivot]
    return gates + on("x", pivot) if sum(literals) & 1 else gates


def xor_gates(target: int, literals: Iterable[Lit]) -> list[Gate]:
    gates: list[Gate] = []
    for literal in literals:
        gates.append(cx(qubit_of(literal), target))
        if is_negated(literal):
            gates += on("x", target)
    return gates
