import math

import numpy as np
import pytest
from dense import evolve, random_state
from strategies import dense

from qnnc.circuit.cost import counts_of
from qnnc.circuit.preparation import diffuse, prepare
from qnnc.ir.layout import Layout


def layout_of(count, thresholds=(0,)):
    return Layout.of(dense(1, [1], range(count), thresholds))


def even_state(layout, qubits):
    used = [state < 1 << layout.qubits and layout.decode(state) is not None for state in range(1 << qubits)]
    return np.array(used) / math.sqrt(sum(used))


@pytest.mark.parametrize("count", [*range(2, 34), 100, 255])
def test_only_the_codes_in_use_are_prepared(count):
    layout = layout_of(count)
    gates = prepare(layout)
    assert np.allclose(evolve(gates, np.eye(1, 1 << layout.qubits)[0]), even_state(layout, layout.qubits))
    assert counts_of(gates).cx <= (2 * layout.qubits - 3 if count & count - 1 else 0)


@pytest.mark.parametrize("count", [2, 3, 6, 7, 11])
def test_a_controlled_preparation_is_the_same_unitary_or_none(count):
    layout = layout_of(count, (0, 1, 2))
    off, on = random_state(layout.qubits + 1).reshape(2, -1)
    expected = np.concatenate([off, evolve(prepare(layout), on)])
    assert np.allclose(evolve(prepare(layout, layout.qubits), np.concatenate([off, on])), expected)


@pytest.mark.parametrize("count", [2, 3, 8, 11])
@pytest.mark.parametrize("thresholds", [(0,), (0, 1, 2)])
@pytest.mark.parametrize(("ancillas", "clifford_t"), [(0, False), (1, False), (3, True)])
@pytest.mark.parametrize("angle", [math.pi, 1.3])
def test_the_diffuser_is_the_true_reflection_with_its_sign(count, thresholds, ancillas, clifford_t, angle):
    layout = layout_of(count, thresholds)
    width = layout.qubits + ancillas
    clean, even = range(layout.qubits, width), even_state(layout, width)
    off, on = random_state(width + 1, clean).reshape(2, -1)
    reflected = (1 - np.exp(1j * angle)) * (even @ on) * even - on
    assert np.allclose(evolve(diffuse(layout, angle, clean, clifford_t), on), reflected)
    controlled = diffuse(layout, angle, clean, clifford_t, control=width)
    assert np.allclose(evolve(controlled, np.concatenate([off, on])), np.concatenate([off, reflected]))
