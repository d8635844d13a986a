"""Outlining: a long subcircuit is optimised once, and its middle is then replaced by a single call.

Uncomputation and rematerialisation repeat subcircuits within subcircuits, so a narrow oracle has many times more gates
than distinct ones. The passes treat a call as an opaque gate.
"""

from __future__ import annotations

from qnnc.circuit.circuit import Run
from qnnc.circuit.gates import Call, Gate
from qnnc.circuit.passes import run_gate_passes

_LEAST_GATES = 150  # heuristic: a shorter subcircuit is quicker to optimise at each use
_MARGIN = 8  # gates at each end that stay outside the call, so that they can still merge with their neighbours


def outline(gates: list[Gate]) -> list[Gate]:
    """Gates that act in the same way as these unitary ones, and are few."""
    if len(gates) < _LEAST_GATES:
        return gates
    gates = list(run_gate_passes([Run("", gates)])[0].gates)
    body = gates[_MARGIN:-_MARGIN]
    return [*gates[:_MARGIN], Call.of(body), *gates[-_MARGIN:]] if body else gates
