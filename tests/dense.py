"""A plain state vector, to hold circuits against what they should do. Qubit 0 is an index's lowest bit."""

import cmath
import math

import numpy as np

from qnnc.circuit.circuit import Repeat, Run
from qnnc.problem.evaluate import meets_goal

PHASES = {"z": math.pi, "s": math.pi / 2, "sdg": -math.pi / 2, "t": math.pi / 4, "tdg": -math.pi / 4}


def unrolled(part):
    if isinstance(part, Run):
        return part.gates
    return [gate for inner in (part.passes() if isinstance(part, Repeat) else part.parts) for gate in unrolled(inner)]


def evolve(gates, state):
    state = np.array(state, complex)
    index = np.arange(len(state))
    ones = [index >> qubit & 1 == 1 for qubit in range(len(state).bit_length() - 1)]
    for name, qubits, angle in gates:
        last, partner = ones[qubits[-1]], index ^ 1 << qubits[-1]
        if name == "x":
            state = state[partner]
        elif name == "cx":
            state = np.where(ones[qubits[0]], state[partner], state)
        elif name == "cz":
            state[ones[qubits[0]] & last] *= -1
        elif name == "h":
            state = (np.where(last, -state, state) + state[partner]) / math.sqrt(2)
        elif name == "ry":
            state = math.cos(angle / 2) * state + math.sin(angle / 2) * np.where(last, 1, -1) * state[partner]
        elif name == "erase":
            # Both outcomes leave the same state just where the target holds the AND.
            both = ones[qubits[0]] & ones[qubits[1]]
            assert np.allclose(state[last != both], 0)
            state = np.where(both, state[partner], state)
        else:
            state[last] *= cmath.exp(1j * (angle if name == "p" else PHASES[name]))
    return state


def random_state(qubits, zeros=(), seed=0):
    rng = np.random.default_rng(seed)
    state = rng.normal(size=1 << qubits) + 1j * rng.normal(size=1 << qubits)
    state[np.arange(1 << qubits) & sum(1 << qubit for qubit in zeros) != 0] = 0
    return state / np.linalg.norm(state)


def from_zeros(circuit):
    return evolve(unrolled(circuit.body), np.eye(1, 1 << circuit.qubits)[0])


def codes(problem, layout):
    """For each code of the weights: whether it is in use, and whether it meets the goal."""
    vectors = [layout.decode(state) for state in range(1 << layout.qubits)]
    used = np.array([vector is not None for vector in vectors])
    marked = np.zeros(len(used), bool)
    marked[used] = meets_goal(problem, [vector for vector in vectors if vector is not None])
    return used, marked
