"""Symbolic simulation against the numerical one, and the proofs that are built on it."""

import math
import random

import numpy as np
import pytest

from qnnc.circuit.controls import controlled_phase
from qnnc.circuit.gates import inverse
from qnnc.simulate.bitsliced.netlist import FALSE, Netlist
from qnnc.simulate.sparse import follow
from qnnc.simulate.vectors import numbered
from qnnc.simulate.verify import affine_forms, lifting
from qnnc.simulate.verify.affine_forms import CannotLiftError
from qnnc.simulate.verify.checking import outputs
from qnnc.simulate.verify.lifting import lift
from qnnc.simulate.verify.reflection import check_diffuser, check_preparation

QUBITS = 5
STATES = numbered([2] * QUBITS, np.arange(1 << QUBITS))


def random_segment(rng, target, depth):
    """Gates that flip the target, up to phases. They are often nested, and sometimes broken."""
    a, b, c = rng.sample([qubit for qubit in range(QUBITS) if qubit != target], 3)
    walk = []
    for control, name in zip((a, b, a, b), ("t", "tdg", "t", "tdg"), strict=True):
        walk += [(name, (target,), 0.0), ("cx", (control, target), 0.0)]
    walk = walk[: rng.choice((7, 8))]
    extras = [[(name, (target,), 0.0)] for name in ("x", "z")] + [[(name, (c, target), 0.0)] for name in ("cx", "cz")]
    extras += [[("s", (target,), 0.0), ("cx", (c, target), 0.0), ("s", (target,), 0.0)]]
    if depth:
        extras.append(random_segment(rng, target, depth - 1))
    for _ in range(rng.randrange(3)):
        place = rng.choice((0, len(walk)))
        walk[place:place] = rng.choice(extras)
    turn = rng.choice([("h", (target,), 0.0), ("ry", (target,), math.pi / 2), ("ry", (target,), -math.pi / 2)])
    return [turn, *walk, ("h", (target,), 0.0)]


def random_gates(rng):
    gates = []
    for _ in range(8):
        a, b = rng.sample(range(QUBITS), 2)
        angle = math.pi * rng.randrange(-32, 32) / 16
        gates += rng.choice(
            [
                random_segment(rng, a, 2),
                random_segment(rng, a, 0),
                [(rng.choice(("cx", "cz")), (a, b), 0.0)],
                [("p", (a,), angle), ("x", (b,), 0.0), ("ry", (b,), math.pi * rng.randrange(-4, 4))],
                [("ry", (a,), math.pi / 4), ("cx", (b, a), 0.0), ("ry", (a,), -math.pi / 4)] * 2,
            ]
        )
    return gates + inverse(gates[rng.randrange(len(gates)) :] if rng.random() < 0.2 else [])


def test_what_is_lifted_agrees_with_the_sparse_state():
    compared = 0
    for seed in range(300):
        gates, netlist = random_gates(random.Random(seed)), Netlist(QUBITS)
        try:
            lifted = lift(netlist, gates, STATES.T.astype(bool))
        except CannotLiftError:
            continue
        changes = [lifted.changes.get(qubit, FALSE) for qubit in range(QUBITS)]
        found = outputs(
            netlist.program([netlist.any(lifted.assumptions), *changes, *lifted.phase]), [2] * QUBITS, STATES
        )
        ends, amplitudes = follow(gates, STATES.T.astype(bool))
        turns = (1 << np.arange(len(lifted.phase))) @ found[1 + QUBITS :] / (1 << len(lifted.phase))
        assert not found[0].any() and (ends == found[1 : 1 + QUBITS] ^ STATES.T).all(), seed
        assert np.allclose(amplitudes, np.exp(1j * (lifted.constant + math.tau * turns))), seed
        compared += 1
    assert compared >= 50


def test_a_sample_that_misleads_leaves_an_assumption():
    """Where qubit 0 is 1, qubit 1 is left in superposition. The sample has no such state."""
    gates = [("h", (1,), 0.0), ("t", (1,), 0.0), ("cx", (0, 1), 0.0), ("tdg", (1,), 0.0), ("h", (1,), 0.0)]
    netlist = Netlist(1)
    lifted = lift(netlist, gates, np.zeros((1, 8), bool))
    assert netlist.any(lifted.assumptions) == netlist.inputs[0]


def reflection(qubits, zeros):
    hadamards = [("h", (qubit,), 0.0) for qubit in range(qubits)]
    core = controlled_phase([2 * qubit + 1 for qubit in zeros], math.pi, [qubits])
    return [*hadamards, *core, *hadamards, *controlled_phase([], math.pi)], hadamards


def test_a_wide_diffuser_is_proved_and_a_lost_control_is_found():
    right = check_diffuser(*reflection(70, range(70)), 70)
    assert (right.fault, right.exhaustive) == (None, True)
    assert "ones are [69]" in check_diffuser(*reflection(70, range(69)), 70).fault


@pytest.mark.parametrize(
    ("gates", "fault"),
    [
        ([("h", (0,), 0.0), ("h", (1,), 0.0)], "3 codes"),
        ([("h", (2,), 0.0)], "not within one weight"),
    ],
)
def test_a_wrong_preparation(gates, fault):
    assert fault in check_preparation(gates, [3]).fault


def test_a_circuit_far_past_the_bound_is_given_up_early(monkeypatch):
    rng, reached = random.Random(0), []
    toffolis = [rng.sample(range(QUBITS), 3) for _ in range(1000)]
    gates = [
        gate
        for a, b, c in toffolis
        for gate in [("h", (c,), 0.0), *controlled_phase([2 * a, 2 * b, 2 * c], math.pi), ("h", (c,), 0.0)]
    ]
    monkeypatch.setattr(affine_forms, "MOST_BITS", 50_000)
    monkeypatch.setattr(lifting, "GATES_BETWEEN_FORECASTS", 100)
    lift(Netlist(QUBITS), gates[: len(gates) // 25], STATES.T.astype(bool))
    with pytest.raises(CannotLiftError, match="too large"):
        lift(Netlist(QUBITS), gates, STATES.T.astype(bool), lambda label, done, total: reached.append(done))
    assert reached == [0]
