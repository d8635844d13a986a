"""Faults that other tools have shipped, one test each."""

import random
import re
from fractions import Fraction

import numpy as np
import pytest
from dense import codes, from_zeros, unrolled
from programs import AND, LOPSIDED_WEIGHTS, OR, example, lopsided, program_of, random_task, task_of
from qiskit import qasm2
from strategies import random_weights

import qnnc
from qnnc.compiler.options import EMITS
from qnnc.simulate.sparse import follow

every_objective = pytest.mark.parametrize("optimize", ["balanced", "cx", "t", "qubits", "depth"])


def marks(task, optimize, vectors):
    """Which of the vectors the oracle negates. It must do nothing else."""
    compiled = qnnc.compile(task, emit="oracle", optimize=optimize)
    states = [compiled.layout.encode(weights) for weights in vectors]
    starts = np.array([[state >> qubit & 1 for state in states] for qubit in range(compiled.qubits)], bool)
    ends, amplitudes = follow(unrolled(compiled.circuit.body), starts)
    assert (ends == starts).all() and np.allclose(abs(amplitudes.real), 1)
    return (amplitudes.real < 0).tolist()


def one_node(*vectors):
    return [((tuple(map(Fraction, vector)),),) for vector in vectors]


def test_bit_strings_are_not_read_backwards():
    compiled = qnnc.compile(lopsided())
    assert qnnc.decode(compiled, {"011": 5}, "qiskit").model.weights == LOPSIDED_WEIGHTS
    assert qnnc.decode(compiled, {"110": 5}, "braket").model.weights == LOPSIDED_WEIGHTS
    assert qnnc.run(lopsided(), backend="aer", method="grover(exact = true)", shots=20).hits == 20


@every_objective
def test_weights_are_in_declared_order_and_not_in_order_of_first_use(optimize):
    """The first input is 0 on every row but the last."""
    task = qnnc.loads(
        program_of("z, a", "0, 1 -> 0; 0, 0 -> 0; 1, 0 -> 1", "layer out = dense(1, weights = sign, threshold = 0)")
    )
    report = qnnc.compile(task, emit="oracle", optimize=optimize).report()
    assert [weight["qubits"] for weight in report["weights"]] == [[0], [1], []]
    assert marks(task, optimize, one_node((1, -1, 0), (-1, 1, 0))) == [True, False]


@every_objective
def test_a_tie_does_not_fire(optimize):
    task = task_of("0.1, 0.2 -> 1", "layer out = dense(1, weights = uint[1], threshold = levels(0.2, 0.3, 0.4))")
    assert marks(task, optimize, one_node((1, 1, "0.2"), (1, 1, "0.3"), (0, 1, "0.2"))) == [True, False, False]


@every_objective
def test_no_carry_is_lost_at_the_largest_inputs(optimize):
    task = task_of("15, 15 -> 1; -16, -16 -> 0", "layer out = dense(1, weights = int[3])")
    corners = one_node(*((a, b, threshold) for a in (-4, 3) for b in (-4, 3) for threshold in (-4, 3)))
    assert marks(task, optimize, corners) == [False] * 6 + [True] * 2


@every_objective
def test_registers_of_unequal_width(optimize):
    task = task_of("9, 1 -> 1; 2, 3 -> 0", "layer out = dense(1, weights = sign, threshold = int[5])")
    vectors = one_node(*((a, b, threshold) for a in (-1, 1) for b in (-1, 1) for threshold in range(-16, 16)))
    expected = [9 * a + b > threshold >= 2 * a + 3 * b for (((a, b, threshold),),) in vectors]
    assert marks(task, optimize, vectors) == expected and any(expected)


@every_objective
@pytest.mark.parametrize(("goal", "marked"), [("rows >= 1", [False, True]), ("rows >= 0", [True, True])])
def test_the_one_qubit_and_no_control_cases(optimize, goal, marked):
    task = task_of("1 -> 1", "layer out = dense(1, weights = sign, threshold = 0)", f"goal {goal}")
    assert marks(task, optimize, one_node((-1, 0), (1, 0))) == marked
    circuit = qnnc.compile(task, optimize=optimize, method="grover(iterations = 1)").circuit
    signed = np.where(marked, -1, 1) / np.sqrt(2)
    assert np.allclose(from_zeros(circuit)[:2], 2 * signed.mean() - signed)


@every_objective
def test_every_ancilla_is_used(optimize):
    tasks = [(lopsided(), emit) for emit in EMITS] + [(random_task(seed), "step") for seed in range(8)]
    for task, emit in tasks:
        compiled = qnnc.compile(task, emit=emit, optimize=optimize)
        assert set(compiled.ancillas) <= compiled.circuit.body.touched, emit
    idle = qnnc.compile(lopsided(), optimize=optimize, method="grover(iterations = 0)")
    assert not idle.ancillas


@pytest.mark.parametrize("optimize", ["cx", "t", "qubits"])
def test_no_dirty_ancilla_hides_behind_the_right_probabilities(optimize):
    compiled = qnnc.compile(lopsided(), optimize=optimize, method="grover(exact = true)")
    solution = codes(lopsided().problem, compiled.layout)[1].argmax()
    assert abs(from_zeros(compiled.circuit)[solution]) == pytest.approx(1)


def test_nothing_goes_wrong_past_64_bits():
    wide = qnnc.loads(
        program_of(
            "a",
            f"{2**70} -> 0; {2**70 + 1} -> 1",
            f"layer out = dense(1, weights = uint[1], threshold = levels({2**70 - 1}, {2**70}))",
        )
    )
    assert marks(wide, "cx", one_node((1, 2**70 - 1), (1, 2**70), (0, 2**70))) == [False, True, False]
    assert qnnc.count(wide).solutions == 1

    task, rng = example("hayes_roth"), random.Random(0)
    compiled = qnnc.compile(task, method="grover(iterations = 0)")
    weights = random_weights(task.problem.network, rng)
    state = compiled.layout.encode(weights)
    assert state >> 64 and qnnc.decode(compiled, {f"{state:068b}": 1}, "qiskit").model.weights == weights


@pytest.mark.parametrize(
    "names", [("h", "cx"), ("mcx", "diagonal"), ("anc", "a_anc"), ("größe", "grösse"), ("Q", "q"), ("層", "t")]
)
def test_no_register_is_named_like_a_gate_or_like_another(names):
    layers = "layer {} = dense(1, weights = sign); layer {} = dense(1, weights = sign)".format(*names)
    text = qnnc.compile(task_of(OR, layers)).qasm("qasm2")
    declared = re.findall(r"^(?:qreg|creg|gate) ([^ \[]+)", text, re.MULTILINE)
    assert len(set(declared)) == len(declared) and all(re.fullmatch(r"(q|c|qn)_[a-z0-9_]+", name) for name in declared)
    assert qasm2.loads(text).num_clbits == 5


def test_a_quarter_of_solutions_gets_one_iteration_and_certain_success():
    task = task_of(AND, "layer out = dense(1, weights = uint[1], threshold = 1)")
    compiled = qnnc.compile(task)
    assert (compiled.plan.solutions, compiled.plan.space, compiled.plan.schedule.iterations) == (1, 4, 1)
    assert abs(from_zeros(compiled.circuit)[0b11]) == pytest.approx(1)
