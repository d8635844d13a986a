"""What gates cost, counted as their text would be."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from qnnc.circuit.compact import and_gates, short_form
from qnnc.circuit.gates import ROTATIONS, Gate, count_names

# A ccx is one statement, and counts as what it takes once it is lowered with no ancilla.
CCX_CX, CCX_T, CCX_T_DEPTH = 6, 7, 3


class Counts(NamedTuple):
    gates: int = 0  # every statement that runs, measurements and resets included
    cx: int = 0  # two-qubit gates
    t: int = 0
    rotations: int = 0  # gates outside Clifford+T
    erasures: int = 0  # ANDs cleared by measurement
    toffolis: int = 0  # ANDs before lowering; since only a ccx can be seen to be one, each `Run` states its own

    def plus(self, other: Counts, times: int = 1) -> Counts:
        return Counts(*(mine + times * theirs for mine, theirs in zip(self, other, strict=True)))


@dataclass(frozen=True)
class Cost:
    """The `Counts`, and the depths, which take longer to work out."""

    gates: int
    cx: int
    t: int
    rotations: int
    erasures: int
    toffolis: int
    depth: int
    t_depth: int


def counts_of(gates: Sequence[Gate]) -> Counts:
    """The counts alone, which take a fifth of the time of `cost_of`."""
    seen = count_names(short_form(gates))
    if ands := seen.pop("and", 0):
        for name, _, _ in and_gates(0, 1, 2):
            seen[name] += ands
    erasures, toffolis = seen["erase"], seen["ccx"]
    two_qubit = seen["cx"] + seen["cz"] + erasures + CCX_CX * toffolis
    t = seen["t"] + seen["tdg"] + CCX_T * toffolis
    # An erasure is written as four statements.
    statements = seen.total() + 3 * erasures
    return Counts(statements, two_qubit, t, sum(seen[name] for name in ROTATIONS), erasures, toffolis)


def cost_of(gates: Sequence[Gate]) -> Cost:
    qubits = 1 + max(map(max, set(map(itemgetter(1), gates))), default=-1)
    depths, t_depths = [0] * (qubits + 1), [0] * (qubits + 1)
    advance(depths, t_depths, gates)
    return Cost(*counts_of(gates), max(depths), max(t_depths))


def advance(depths: list[int], t_depths: list[int], gates: Sequence[Gate]) -> None:
    """Move each wire's depth and T-depth past the gates. The last wire is the bit that erasures measure into."""
    # This loop runs for every gate, so the common cases avoid calling `max`.
    for name, qubits, _ in gates:
        if len(qubits) == 1:
            a = qubits[0]
            depths[a] += 1
            if name == "t" or name == "tdg":
                t_depths[a] += 1
        elif len(qubits) == 2:
            a, b = qubits
            first, second = depths[a], depths[b]
            depths[a] = depths[b] = (first if first > second else second) + 1
            first, second = t_depths[a], t_depths[b]
            t_depths[a] = t_depths[b] = first if first > second else second
        elif name == "ccx":
            a, b, target = qubits
            depths[a] = depths[b] = depths[target] = max(depths[a], depths[b], depths[target]) + 1
            t_depths[a] = t_depths[b] = t_depths[target] = max(t_depths[a], t_depths[b], t_depths[target]) + CCX_T_DEPTH
        else:  # An erasure is h, measure and reset on the target, and a conditional cz on the other two.
            a, b, target = qubits
            measured = max(depths[target] + 1, depths[-1]) + 1
            depths[target] = measured + 1
            depths[a] = depths[b] = depths[-1] = max(depths[a], depths[b], measured) + 1
            t_depths[target] = max(t_depths[target], t_depths[-1])
            t_depths[a] = t_depths[b] = t_depths[-1] = max(t_depths[a], t_depths[b], t_depths[target])
