"""A piecewise step means the same in the table, in the evaluator, in its compiled oracle and on Aer."""

import itertools
import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from strategies import dense, random_problem, rows

from qnnc.backends.choosing import choose_backend
from qnnc.circuit.schedule import Schedule, success
from qnnc.problem.evaluate import meets_goal, scores
from qnnc.problem.problem import Goal, Problem, Rows
from qnnc.search.circuit_steps import CircuitStepper
from qnnc.search.incremental_evaluator import IncrementalEvaluator
from qnnc.search.parts import Parts
from qnnc.simulate.bitsliced.counting import plan_lanes
from qnnc.simulate.step_table import DISALLOWED, TableStepper
from qnnc.simulate.vectors import as_weights
from qnnc.simulate.work import COUNTING, Meter


def whole_problem(seed, **limits):
    problem = random_problem(seed, **limits)
    return replace(problem, only_output=None, penalty=None)


def steps_of(problem, seed, qubits=12, count=6):
    """Steps from random weights. Each must be used before the next is taken."""
    dice, evaluator = random.Random(seed), IncrementalEvaluator(problem, penalty=seed % 3)
    nodes = [parts for parts in (Parts(state, qubits) for state in evaluator.nodes) if parts.pieces]
    evaluator.randomise(dice)
    for _ in range(count):
        parts = dice.choice(nodes)
        step, now, most = evaluator.step(parts.state, parts.draw(dice))
        yield evaluator, step, now, most
        score = evaluator.update(parts.state, step.part, dice.randrange(len(step.part.vectors)))
        assert score in (None, scores(problem, [evaluator.weights(evaluator.snapshot())])[0])


def candidates(problem):
    return [problem.network.nest(flat) for flat in itertools.product(*(each for _, each in problem.network.slots()))]


def check_against_evaluator(problem, seed, qubits):
    tables = TableStepper()
    for evaluator, step, now, most in steps_of(problem, seed, qubits):
        asked, table = step.problem(step.part, -9), tables.scores(step)
        every = candidates(asked)
        assert table.tolist() == np.where(meets_goal(asked, every), scores(asked, every), DISALLOWED).tolist()
        assert now == scores(asked, [evaluator.weights(evaluator.snapshot())])[0]
        assert table.max() <= most
        for goal in range(now - 1, now + 2):
            assert meets_goal(step.round(goal), every).tolist() == (table >= goal).tolist()


@pytest.mark.parametrize("qubits", [3, 12])
def test_the_table_holds_the_evaluators_scores(qubits):
    for seed in range(60):
        check_against_evaluator(whole_problem(seed, max_qubits=18), seed, qubits)


def test_a_large_part_of_a_wide_node():
    rng = np.random.default_rng(0)
    data = rows(rng.integers(-2, 3, (20, 8)), rng.integers(0, 2, (20, 2)), scale=2)
    for seed in range(3):
        check_against_evaluator(
            Problem(dense(8, [2, 2], (-1, 0, 2), range(-2, 3)), data, Goal("outputs", 40)), seed, 11
        )


@pytest.mark.parametrize("qubits", [3, 12])
def test_inputs_past_64_bits_keep_their_ties(qubits):
    big = 10**40 + 1
    inputs = np.array([[big, 0], [big + 1, 3], [big - 1, 1], [2 * big, 2], [0, 0], [-big, 3]], object)
    data = Rows(inputs, (big, 3), np.array([[0], [1], [0], [1], [1], [0]], bool))
    for seed in range(12):
        network = dense(2, [2, 1] if seed % 4 else [1], (-1, 0, "1/2", 1))
        check_against_evaluator(Problem(network, data, Goal("rows", 6, Fraction(seed % 2, 2))), seed, qubits)


@pytest.mark.parametrize("margin", [0, Fraction(1, 7)])
def test_wide_inputs_that_seldom_tie(margin):
    dice, scales = random.Random(0), tuple(10**17 + each for each in range(6))
    inputs = np.array([[dice.randrange(-scale, scale) for scale in scales] for _ in range(12)])
    data = Rows(inputs, scales, np.arange(12)[:, None] % 3 == 0)
    for seed in range(8):
        network = dense(6, [2, 1] if seed % 2 else [1], (-2, "-1/3", 0, 1))
        check_against_evaluator(Problem(network, data, Goal("rows", 12, Fraction(margin))), seed, 6)


def test_the_compiled_step_marks_what_the_table_does():
    tables, rng = TableStepper(), np.random.default_rng(0)
    for seed in range(25):
        for _, step, now, _ in steps_of(whole_problem(seed), seed, count=2):
            table, asked = tables.scores(step), step.round(now)
            _, run_oracle = plan_lanes(asked, True)
            marked = run_oracle(Meter(), COUNTING)
            assert marked.total == (table >= now).sum()
            if marked.total:
                by_vector = dict(zip(candidates(asked), table, strict=True))
                assert all(by_vector[each] >= now for each in as_weights(asked.network, marked.draw(rng, 100)))


def test_the_table_and_aer_measure_alike():
    pytest.importorskip("qiskit_aer")
    problem = Problem(
        dense(2, [2, 1], (-2, -1, 0, 1)), rows([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]), Goal("rows", 4)
    )
    rng, tables, aer, shots = np.random.default_rng(0), TableStepper(), choose_backend("aer"), 3000
    for _, step, _, _ in steps_of(problem, seed=1, count=4):
        table = tables.scores(step)
        goals, iterations = np.array([table.max()], np.int64), np.array([1])
        solutions = set(np.flatnonzero(table >= goals[0]).tolist())
        theory = success(Schedule(1), len(solutions), len(table))
        by_table = Counter(tables.descend(step, goals, iterations, rng).vector for _ in range(shots))
        on_aer = CircuitStepper(aer, shots).descend(step, goals, iterations, rng)
        assert 1 - by_table.pop(-1, 0) / shots == pytest.approx(theory, abs=0.03)
        assert on_aer.hits / shots == pytest.approx(theory, abs=0.03)
        assert set(by_table) <= solutions
        assert on_aer.vector in solutions or not on_aer.hits
        if theory > 0.2:
            assert set(by_table) == solutions


def test_a_descent_pays_for_its_failed_rounds():
    _, step, _, most = next(steps_of(whole_problem(3), 3))
    goals, iterations = np.array([most + 2, most + 1, DISALLOWED, DISALLOWED]), np.array([5, 7, 2, 100])
    descent = TableStepper().descend(step, goals, iterations, np.random.default_rng(0))
    assert (descent.rounds, descent.oracle_calls, descent.hits, descent.chance_hits) == (3, 14, 1, 1.0)
