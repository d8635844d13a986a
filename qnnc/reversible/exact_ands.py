"""ANDs with no relative phase, which a measurement can erase (Gidney, arXiv:1709.06648).

Until the passes on gates have run, each is the single gate `and`, whose inverse is `erase`. So the passes have few
gates to look at, and the uncompute half is simply the inverse of the compute half.
"""

from __future__ import annotations

from qnnc.circuit.gates import Gate, inverse
from qnnc.reversible.instructions import And, Promise
from qnnc.reversible.toffoli_lowering import gather_operands, xor_gates


def exact_and(instruction: And) -> list[Gate]:
    gather, a, b = gather_operands(instruction)
    # These gates commute. In this order more of them cancel with their neighbours.
    also = xor_gates(instruction.target, instruction.also)[::-1]
    gates = [*gather, ("and", (a, b, instruction.target), 0.0), *gather[::-1], *also]
    return inverse(gates) if instruction.fresh == Promise.ZERO_AFTER else gates
