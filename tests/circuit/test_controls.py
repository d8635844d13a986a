import math

import numpy as np
import pytest
from dense import evolve, random_state

from qnnc.circuit.controls import controlled_flip, controlled_phase
from qnnc.circuit.cost import cost_of, counts_of
from qnnc.simulate.sparse import follow

SUPPLIES = [(0, 0), (1, 0), (2, 0), (3, 1), (0, 1), (0, 2), (0, 3)]


def literals_of(count):
    return [2 * qubit + (qubit % 3 == 1) for qubit in range(count)]


def holds(literals, qubits):
    index = np.arange(1 << qubits)
    return np.all([index >= 0] + [index >> (literal >> 1) & 1 != literal & 1 for literal in literals], axis=0)


def gates_for(count, clean, dirty, angle=math.pi, clifford_t=False):
    middle = count + clean
    return controlled_phase(literals_of(count), angle, range(count, middle), range(middle, middle + dirty), clifford_t)


@pytest.mark.parametrize("count", range(9))
@pytest.mark.parametrize(("clean", "dirty"), SUPPLIES)
def test_the_phase_is_exact_for_every_supply_of_ancillas(count, clean, dirty):
    qubits = max(1, count + clean + dirty)
    state = random_state(qubits, range(count, count + clean))
    for angle in (math.pi, -math.pi / 2, 0.7):
        for clifford_t in (False, True):
            expected = state * np.where(holds(literals_of(count), qubits), np.exp(1j * angle), 1)
            assert np.allclose(evolve(gates_for(count, clean, dirty, angle, clifford_t), state), expected)


@pytest.mark.parametrize("count", [16, 37])
@pytest.mark.parametrize(("clean", "dirty"), [(1, 0), (2, 0), (5, 0), (40, 0), (0, 1), (0, 4), (0, 40), (0, 0)])
@pytest.mark.parametrize(("angle", "clifford_t"), [(math.pi, False), (math.pi, True), (2.0, True)])
def test_wide_phases_on_the_marked_state_and_its_neighbours(count, clean, dirty, angle, clifford_t):
    if count > 16 and not clean and (angle != math.pi or not dirty):
        count = 17
    rng = np.random.default_rng(count)
    wrong = np.hstack([np.zeros((count, 8), bool), np.eye(count, dtype=bool), rng.random((count, 60)) < 0.1])
    wanted = np.array([not literal & 1 for literal in literals_of(count)])[:, None]
    states = wrong.shape[1]
    starts = np.vstack([wanted ^ wrong, np.zeros((clean, states), bool), rng.random((dirty, states)) < 0.5])
    ends, amplitudes = follow(gates_for(count, clean, dirty, angle, clifford_t), starts)
    assert (ends == starts).all()
    assert np.allclose(amplitudes, np.where(wrong.any(axis=0), 1, np.exp(1j * angle)))


@pytest.mark.parametrize("count", [5, 6, 11, 40, 333])
def test_costs_are_as_stated(count):
    assert counts_of(gates_for(count, 1, 0)).cx == 6 * count - 12
    assert counts_of(gates_for(count, 1, 0, angle=0.7)).cx == 6 * count - 12
    assert counts_of(gates_for(count, 0, 1)).cx == 12 * count - 40
    assert counts_of(gates_for(count, 0, count // 2 - 1)).cx == 8 * count - 20
    assert counts_of(gates_for(count, count - 2, 0, clifford_t=True)).t == 4 * count - 8
    assert counts_of(gates_for(count, 2, 0, angle=0.7, clifford_t=True)).rotations == 1
    assert cost_of(gates_for(count, count, 0)).depth <= 14 * math.log2(count)
    assert cost_of(gates_for(count, 1, 0)).depth <= 45 * math.log2(count)


@pytest.mark.parametrize(("clean", "dirty"), SUPPLIES[1:])
def test_any_ancilla_keeps_a_sign_in_clifford_t_and_only_that_objective_measures(clean, dirty):
    for count in range(12):
        assert not counts_of(gates_for(count, clean, dirty, clifford_t=True)).rotations
        assert not counts_of(gates_for(count, clean, dirty)).erasures


@pytest.mark.parametrize("count", range(6))
def test_a_flip_is_exact(count):
    state, index = random_state(count + 2), np.arange(4 << count)
    flipped = np.where(holds(literals_of(count), count + 2), state[index ^ 1 << count], state)
    assert np.allclose(evolve(controlled_flip(literals_of(count), count, dirty=[count + 1]), state), flipped)
