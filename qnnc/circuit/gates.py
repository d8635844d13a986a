"""The gates that circuits are made of."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from operator import itemgetter
from typing import TypeAlias

# (name, qubits, angle): a plain tuple, since circuits hold millions. The angle is 0.0 where the gate takes none.
#   x z h s sdg t tdg p ry   on one qubit
#   cx cz                    control first
#   ccx                      controls first; only at the Toffoli level
#   erase (a, b, target)     target holds a AND b, and is cleared by measurement: h; measure; if 1, cz a, b; reset
#   and (a, b, target)       the inverse of erase; only in the short form of `compact.py`
#   call                     an outlined subcircuit, as a `Call`; only in that short form too
Gate: TypeAlias = tuple[str, tuple[int, ...], float]

# The phase gates that have names of their own. `p` takes any angle.
PHASE_ANGLES = {"z": math.pi, "s": math.pi / 2, "sdg": -math.pi / 2, "t": math.pi / 4, "tdg": -math.pi / 4}
ROTATIONS = ("p", "ry")  # the gates that take an angle

_SELF_INVERSE = frozenset({"x", "z", "h", "cx", "cz", "ccx"})
_INVERSE_NAME = {"s": "sdg", "sdg": "s", "t": "tdg", "tdg": "t", "and": "erase", "erase": "and"}
_CALL_NUMBERS = count(1)


class Call(tuple[str, tuple[int, ...], float]):
    """In place of an angle it has a number that tells its subcircuit from all others. A negative one inverts it."""

    forward: list[Gate]  # the subcircuit, in short form
    names: Counter[str]  # how often each gate occurs in it, through all nested calls

    @staticmethod
    def of(gates: list[Gate]) -> Call:
        touched = set().union(*set(map(itemgetter(1), gates)))
        call = Call(("call", tuple(touched), next(_CALL_NUMBERS)))
        call.forward, call.names = gates, count_names(gates)
        return call

    def inverse(self) -> Call:
        call = Call(("call", self[1], -self[2]))
        call.forward, call.names = self.forward, self.names
        return call

    def body(self) -> list[Gate]:
        return self.forward if self[2] > 0 else inverse(self.forward)


def count_names(gates: Sequence[Gate]) -> Counter[str]:
    """How often each gate occurs. A gate in an inverted call counts under its name in the forward direction."""
    names = Counter(map(itemgetter(0), gates))
    if names.pop("call", 0):
        for call in [gate for gate in gates if type(gate) is Call]:
            for name, times in call.names.items():
                names[name] += times
    return names


def inverse(gates: Sequence[Gate]) -> list[Gate]:
    """The gates that undo these. It shares their tuples where it can, which keeps long circuits small."""
    return [
        gate if gate[0] in _SELF_INVERSE else gate.inverse() if type(gate) is Call else _inverse_gate(gate)
        for gate in reversed(gates)
    ]


@lru_cache(1 << 13)
def _inverse_gate(gate: Gate) -> Gate:
    name, qubits, angle = gate
    return _INVERSE_NAME.get(name, name), qubits, -angle or 0.0  # never -0.0
