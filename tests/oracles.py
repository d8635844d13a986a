"""Checks of a bare computation, with the sign put between its halves."""

import math

import numpy as np

from qnnc.circuit.controls import controlled_phase
from qnnc.simulate.checking import check_gates, check_steps
from qnnc.simulate.probes import probes


def gates_of(computation):
    results = computation.results
    busy = {*computation.spare, *(literal >> 1 for literal in results or ())}
    idle = [qubit for qubit in range(computation.qubits) if qubit not in busy]
    sign = (
        [] if results is None else controlled_phase(results, math.pi, computation.spare, idle, computation.clifford_t)
    )
    compute, uncompute = (
        [gate for s in half for gate in s.gates] for half in (computation.compute, computation.uncompute)
    )
    return [*compute, *sign, *uncompute]


def oracle_faults(problem, computation, most):
    """The gates are followed on at most `most` vectors. Empty where the oracle is right."""
    tried = probes(problem, most, np.random.default_rng(0))
    checks = [
        check_steps(problem, computation, tried, seconds=1),
        check_gates(problem, gates_of(computation), max(1, computation.qubits), tried),
    ]
    return [f"{check.subject}: {check.fault}" for check in checks if check.fault]
