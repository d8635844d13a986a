"""The checks pass a right oracle, and name what is wrong with a broken one."""

import math
from dataclasses import replace

import numpy as np
import pytest
from oracles import oracle_faults
from strategies import dense, rows

from qnnc.diagnostics import QnncError
from qnnc.problem.problem import Goal, Problem
from qnnc.reversible.instructions import Add, And, TopBit, Xor
from qnnc.simulate.vectors import meeting, numbered, scores_of
from qnnc.simulate.verify.boundary_vectors import boundary_vectors
from qnnc.simulate.verify.checking import Predicate, check_instructions, gate_fault
from qnnc.simulate.work import Effort
from qnnc.synth.computation import Computation
from qnnc.synth.objectives import synthesize

# Two weights of 0 or 1 whose sum must pass 1: the oracle is one AND.
BOTH = Problem(dense(2, (1,), (0, 1), (1,)), rows([[1, 1]], [1]), Goal("rows", 1))
ALL = numbered([2, 2, 1], np.arange(4))
XOR = Problem(dense(2, (2, 1), (-2, -1, 0, 1)), rows([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]), Goal("rows", 4))
CZ = ("cz", (0, 1), 0.0)


def instruction_fault(instructions, results=(4,), spare=()):
    return check_instructions(
        BOTH, Computation(4, 2, instructions, [], [], results, spare, "by hand", False), ALL
    ).fault


@pytest.mark.parametrize(
    "instructions",
    [
        [And(2, (0,), (2,), fresh=1)],
        [Xor(2), And(2, (1,), (3,), also=(0, 2))],
        [Add((3, 2), ((1, (0,)), (1, (2,))), 0, fresh=1, leaves=True)],
        [TopBit(2, ((-3, (0, 3)),), 2, 4, chain=(0, 1))],
        [And(9, (0,), (2,), fresh=1), Xor(2, 18), And(9, (0,), (2,), fresh=-1)],
    ],
)
def test_right_instructions_pass(instructions):
    assert instruction_fault(instructions) is None


def test_a_wrong_mark_is_found_with_its_weights():
    assert instruction_fault([Xor(2, 0)]) == "the steps and the evaluator disagree on the mark, at out = [1, 0, 1]"
    assert "disagree" in instruction_fault([], results=None)


def test_broken_promises_are_found():
    right = And(2, (0,), (2,))
    assert "step 1 needs its target at 0" in instruction_fault([Xor(3, 0), And(3, (0,), (2,), fresh=1), right])
    assert "step 0 should leave its target at 0" in instruction_fault([And(3, (0,), (2,), fresh=-1), right])
    assert "qubit 3 is lent out" in instruction_fault([Xor(3, 0), right], spare=(3,))


@pytest.mark.parametrize(
    ("gates", "fault"),
    [
        ([CZ], None),
        ([], "not -1"),
        ([CZ, ("cx", (0, 2), 0.0)], "qubit 2 does not end as it began"),
        ([CZ, ("p", (0,), math.pi / 1000)], "the amplitude is"),
        ([CZ, *[("x", (2,), 0.0), ("z", (2,), 0.0)] * 2], "not +1"),
        ([CZ, ("h", (2,), 0.0)], "qubit 2 ends in superposition"),
    ],
)
def test_gates(gates, fault):
    found = gate_fault(Predicate.of(BOTH, ALL), gates, ALL, False)[0]
    assert found is None if fault is None else fault in found


def test_gates_that_entangle_many_qubits_are_right_or_wrong_or_not_checked():
    def fault(gates):
        return gate_fault(Predicate.of(BOTH, ALL), gates, ALL, False)[0]

    cat = [("h", (2,), 0.0), *(("cx", (2, qubit), 0.0) for qubit in range(3, 40))]
    assert fault([*cat, CZ, *reversed(cat)]) is None
    assert "not -1" in fault([*cat, *reversed(cat)])
    assert "probability of only 0.5" in fault([*cat, CZ, ("s", (9,), 0.0), *reversed(cat)])
    graph = [("h", (qubit,), 0.0) for qubit in range(2, 40)]
    graph += [("cz", (one, other), 0.0) for one in range(2, 40) for other in range(2, one)]
    with pytest.raises(QnncError, match="not checked"):
        fault([*graph, CZ, *reversed(graph)])


def test_a_sample_finds_a_goal_that_is_off_by_one():
    tried = boundary_vectors(XOR, 256, np.random.default_rng(0))
    right, wrong = (synthesize(replace(XOR, goal=Goal("rows", least))) for least in (4, 3))
    check = check_instructions(XOR, right, tried, Effort(1e-9))
    assert (check.exhaustive, check.fault) == (False, None)
    assert check.marked
    assert check_instructions(XOR, wrong, tried, Effort(1e-9)).fault
    assert len(oracle_faults(XOR, wrong, most=256)) == 2


def test_boundary_vectors_lie_on_both_sides_of_the_edge():
    tried = boundary_vectors(XOR, 256, np.random.default_rng(0))
    assert meeting(XOR, tried).sum() >= 40
    assert (scores_of(XOR, tried) == 3).sum() >= 40


def test_boundary_vectors_of_an_unreachable_goal_are_the_best_there_are():
    problem = replace(XOR, goal=Goal("rows", 5))
    assert (scores_of(problem, boundary_vectors(problem, 256, np.random.default_rng(0))) == 4).sum() >= 40


@pytest.mark.parametrize("entangled", [2, 6, 20])
def test_a_fault_on_the_last_of_many_vectors_is_found_however_entangled_the_gates(entangled):
    tried = np.vstack([*[ALL[:3]] * 50, ALL[3:]])
    cat = [("h", (2,), 0.0), *(("cx", (2, qubit), 0.0) for qubit in range(3, 2 + entangled))]
    assert gate_fault(Predicate.of(BOTH, ALL), [*cat, CZ, *reversed(cat)], tried, False)[0] is None
    assert "not -1" in gate_fault(Predicate.of(BOTH, ALL), [*cat, *reversed(cat)], tried, False)[0]
