"""Long lines of gates in short form: each exact AND is one `and` gate, and each outlined subcircuit one `call`.

Iterating gives the plain gates. Counting and writing work on the short form, so a large oracle is never held whole.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from qnnc.circuit.gates import Call, Gate, count_names


class CompactGates(Sequence[Gate]):
    """Each access expands the gates anew, so a reader that needs them more than once should take a `list`."""

    def __init__(self, short: Sequence[Gate]) -> None:
        self.short = short

    def __iter__(self) -> Iterator[Gate]:
        return iter(expanded(self.short))

    def __reversed__(self) -> Iterator[Gate]:
        return reversed(expanded(self.short))

    def __getitem__(self, index: Any) -> Any:
        return expanded(self.short)[index]

    def __len__(self) -> int:
        names = count_names(self.short)
        return names.total() + names["and"] * (len(and_gates(0, 1, 2)) - 1)

    def __bool__(self) -> bool:
        return bool(self.short)


def short_form(gates: Sequence[Gate]) -> Sequence[Gate]:
    """The gates, with any `and` and `call` left unexpanded."""
    return gates.short if isinstance(gates, CompactGates) else gates


def expanded(short: Sequence[Gate]) -> list[Gate]:
    """Write each `and` in Clifford+T gates, and inline each `call`."""
    return _expanded(short, {})


def _expanded(short: Sequence[Gate], inlined: dict[Gate, list[Gate]]) -> list[Gate]:
    gates: list[Gate] = []
    for gate in short:
        if gate[0] == "and":
            gates += and_gates(*gate[1])
        elif type(gate) is Call:
            if gate not in inlined:
                inlined[gate] = _expanded(gate.body(), inlined)
            gates += inlined[gate]
        else:
            gates.append(gate)
    return gates


@lru_cache(1 << 10)
def and_gates(a: int, b: int, target: int) -> tuple[Gate, ...]:
    """The parity network of an AND, and then a phase gate that removes its relative phase."""
    from_a, from_b = ("cx", (a, target), 0.0), ("cx", (b, target), 0.0)
    qubits = (target,)
    h, t, tdg, sdg = [(name, qubits, 0.0) for name in ("h", "t", "tdg", "sdg")]
    return h, t, from_a, tdg, from_b, t, from_a, tdg, h, sdg
