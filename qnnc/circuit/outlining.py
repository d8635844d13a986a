"""Outlining: the middle of a long subcircuit is replaced by a single call.

Uncomputation and rematerialisation repeat subcircuits within subcircuits, so a narrow oracle has many times more gates
than distinct ones. The passes on gates do not look inside a call. They would find nothing in a single parity network,
and up to 4% of the rotations where nodes are rematerialised.
"""

from __future__ import annotations

from qnnc.circuit.gates import Call, Gate

_LEAST_GATES = 60  # heuristic: a shorter subcircuit is quicker to copy at each use
_MARGIN = 4  # gates at each end that stay outside the call, so that they can still merge with their neighbours


def outline(gates: list[Gate]) -> list[Gate]:
    """Gates that act in the same way as these unitary ones, and are few."""
    if len(gates) < _LEAST_GATES:
        return gates
    return [*gates[:_MARGIN], Call.of(gates[_MARGIN:-_MARGIN]), *gates[-_MARGIN:]]
