"""The passes on gates keep a circuit's matrix, and every gate of a compiled circuit goes through them."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from dense import evolve

import qnnc
from qnnc.circuit import passes
from qnnc.circuit.circuit import Run, runs
from qnnc.circuit.compact import CompactGates
from qnnc.circuit.cost import counts_of
from qnnc.circuit.gates import Call, inverse
from qnnc.circuit.outlining import outline
from qnnc.compiler.options import EMITS

QUBITS = 3
PERCEPTRON = Path(__file__).parents[2] / "examples/perceptron.qnn"


def random_gate(rng):
    name = rng.choice(["x", "x", "z", "h", "h", "h", "s", "sdg", "t", "tdg", "p", "ry", "cx", "cx", "cx", "cz"])
    qubits = rng.sample(range(QUBITS), 2 if name in ("cx", "cz") else 1)
    return name, tuple(qubits), rng.uniform(-3, 3) if name in ("p", "ry") else 0.0


def matrix(line):
    gates = [gate for run in line for gate in run.gates]
    return np.array([evolve(gates, state) for state in np.eye(1 << QUBITS)])


@pytest.mark.parametrize(
    "rewrite",
    [*passes.UNITARY_PASSES, *passes.CLIFFORD_T_PASSES, passes.run_gate_passes],
    ids=lambda rewrite: rewrite.__name__,
)
def test_each_pass_alone_and_all_together_keep_the_matrix(rewrite):
    for seed in range(200):
        rng = random.Random(seed)
        line = [Run("layer", [random_gate(rng) for _ in range(rng.randint(0, 12))], node) for node in range(3)]
        expected = matrix(line)
        assert np.allclose(matrix(rewrite(line)), expected), seed


@pytest.mark.parametrize("rewrite", [*passes.UNITARY_PASSES, *passes.CLIFFORD_T_PASSES], ids=lambda each: each.__name__)
def test_a_pass_merges_nothing_across_a_gate_that_it_does_not_know(rewrite):
    for opaque in (("and", (0, 1, 2), 0.0), ("erase", (0, 1, 2), 0.0), Call.of([("h", (q,), 0.0) for q in range(3)])):
        for gate in [(name, (qubit,), 0.0) for name in ("x", "h", "t") for qubit in range(3)] + [("cx", (0, 2), 0.0)]:
            (run,) = rewrite([Run("layer", [gate, opaque, gate])])
            assert run.gates == [gate, opaque, gate]


def test_outlining_keeps_the_matrix_through_nested_and_inverted_calls():
    for seed in range(5):
        rng = random.Random(seed)
        flat, outlined = [], []
        for _ in range(3):
            between = [random_gate(rng) for _ in range(200)]
            flat = [*flat, *between, *inverse(flat)]
            outlined = outline([*outlined, *between, *inverse(outlined)])
        assert len(outlined) < 50
        (run,) = passes.run_gate_passes([Run("layer", outlined * 2)])
        line = [Run("layer", CompactGates(run.gates))]
        assert line[0].counts == counts_of(list(line[0].gates))
        assert np.allclose(matrix(line), matrix([Run("layer", flat * 2)])), seed


@pytest.mark.parametrize("emit", EMITS)
def test_a_listed_pass_reaches_every_part_of_a_circuit(emit, monkeypatch):
    monkeypatch.setattr(passes, "UNITARY_PASSES", (lambda line: [replace(run, stage="seen") for run in line],))
    circuit = qnnc.compile(qnnc.load(PERCEPTRON), emit=emit).circuit
    assert {run.stage for run, _ in runs(circuit.body)} == {"seen"}


def after_passes(text, clifford_t=False):
    """Gates are written as in `h 0; cx 0 1`."""
    gates = [(name, tuple(map(int, qubits)), 0.0) for name, *qubits in map(str.split, text.split(";"))]
    line = passes.run_gate_passes([Run("layer", [gate]) for gate in gates], clifford_t)
    return "; ".join(" ".join([name, *map(str, qubits)]) for run in line for name, qubits, _ in run.gates)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("h 0; x 0; t 1; x 0; h 0", "t 1"),
        ("t 0; cx 1 0; t 0; cx 1 0; t 0", "s 0; cx 1 0; t 0; cx 1 0"),
        ("t 0; h 0; cx 1 0; h 0; tdg 0", "h 0; cx 1 0; h 0"),
        ("t 0; h 0; cx 0 1; h 0; tdg 0", "t 0; h 0; cx 0 1; h 0; tdg 0"),
        ("t 0; x 0; t 0", "t 0; x 0; t 0"),
    ],
)
def test_phases_on_one_parity_merge_and_pairs_cancel(before, after):
    assert after_passes(before) == after


def test_no_pass_changes_the_count_that_an_oracle_was_chosen_by():
    assert after_passes("cx 0 1; cx 0 1; t 0; t 0") == "cx 0 1; cx 0 1; s 0"
    assert after_passes("cx 0 1; cx 0 1; t 0; t 0", clifford_t=True) == "t 0; t 0"


def test_nothing_cancels_across_an_erasure():
    text = "cx 0 2; erase 0 1 2; cx 0 2"
    assert after_passes(text, clifford_t=True) == text


@pytest.mark.parametrize(("name", "most"), [("xor", 538), ("lenses", 5897), ("iris", 27017)])
def test_the_default_oracles_need_no_more_t_gates_than_they_did(name, most):
    task = qnnc.load(PERCEPTRON.with_stem(name))
    assert qnnc.compile(task, emit="oracle").cost.t <= most
