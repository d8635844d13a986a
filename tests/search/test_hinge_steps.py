"""A step on the hinge loss means the same in its table, in the whole network, in its compiled oracle and on Aer."""

import itertools
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from oracles import oracle_faults
from strategies import dense, rows

from qnnc.backends.choosing import choose_backend
from qnnc.backends.exact import ExactBackend
from qnnc.circuit.schedule import Schedule, success
from qnnc.compiler.compiling import assemble
from qnnc.problem.evaluate import forward, meets_goal
from qnnc.problem.network import Network
from qnnc.problem.problem import Goal, Problem
from qnnc.search.circuit_steps import CircuitStepper
from qnnc.search.hinge.descent import HingeDescent
from qnnc.search.record import Session
from qnnc.simulate.step_table import TableStepper
from qnnc.synth.computation import SynthesisOptions

VALUES = [range(-8, 8), (-1, 1), (-2, "-1/2", 0, 1, 3), range(-2, 2)]


def random_problem(seed, count=8):
    rng = np.random.default_rng(seed)
    outputs, argmax = [(1, False), (3, True), (2, False)][seed % 3]
    sizes = [*[[], [3], [2, 2]][seed // 3 % 3], outputs]
    *hidden, last = dense(3, sizes, VALUES[seed % 4], signed=seed % 2 == 0).layers
    network = Network((*hidden, replace(last, activation="argmax" if argmax else "step")))
    targets = np.eye(3)[rng.integers(3, size=count)] if argmax else rng.integers(2, size=(count, outputs))
    data = rows(rng.integers(-3, 4, (count, 3)), targets, scale=1 + seed % 3)
    return Problem(network, data, Goal("rows", 1), 20 * rng.integers(1, 4, count))


def visit_steps(problem, seed, check, width=3, epochs=30):
    """Trains from random weights, and calls `check(descent, step, depth)` before each step is measured."""

    class Checking(TableStepper):
        def descend(self, step, goals, iterations, rng):
            depth = descent._network.layers.index(step.visit.layer)
            check(descent, step, depth)
            return super().descend(step, goals, iterations, rng)

    rng, cases = np.random.default_rng(seed), problem.integers.cases
    descent = HingeDescent(problem, Session(ExactBackend(), rng), Checking(), width, epochs)
    descent.start(problem.network.nest(rng.choice(each.values) for each in problem.network.variables))
    list(descent.descend(descent.loss.stages[-1:], cases.points, 1.0, coverage=0.5))


def loss_of(descent, vectors, depth):
    """The squared hinge of the whole network and the price of one layer, from their definitions."""
    problem, loss = descent.problem, descent.loss
    last, price = forward(problem.network, problem.rows, vectors)[-1], loss.price(depth, loss.stages[-1])
    totals = []
    for weights, excesses in zip(vectors, last.excess.tolist(), strict=True):
        sizes = [abs(weight) / loss.spacings[depth] for node in weights[depth] for weight in node[:-1]]
        total = sum(round(price.l1 * size + price.l2 * size**2) for size in sizes)
        for excess, targets, points in zip(excesses, problem.rows.targets.tolist(), problem.row_points, strict=True):
            if last.argmax:
                own = targets.index(True)
                leads = [(excess[own] - other, own < at) for at, other in enumerate(excess) if at != own]
            else:
                leads = [(each if fires else -each, not fires) for each, fires in zip(excess, targets, strict=True)]
            for (lead, wins_ties), (margin, gain) in itertools.product(
                leads, zip(loss.margins, loss.gains, strict=True)
            ):
                is_lost_tie = lead == margin == 0 and not wins_ties
                if Fraction(lead, last.scale) < margin or is_lost_tie:
                    total += points * gain
        totals.append(total)
    return np.array(totals)


def candidates(problem):
    return [problem.network.nest(flat) for flat in itertools.product(*(each for _, each in problem.network.slots()))]


def test_the_table_holds_the_fall_in_the_whole_networks_loss():
    def check(descent, step, depth):
        now, vectors = descent.weights(), []
        for vector in step.part.vectors.tolist():
            changed = [[list(node) for node in layer] for layer in now]
            for position, value in zip(step.positions, vector, strict=True):
                changed[depth][step.visit.node][position] = Fraction(value, step.visit.layer.denominator)
            vectors.append(changed)
        before, *after = loss_of(descent, [now, *vectors], depth)
        assert step.scores().tolist() == [before - each for each in after]
        seen.add((len(now), depth))

    seen = set()
    for seed in range(18):
        visit_steps(random_problem(seed, count=5), seed, check, width=2, epochs=14)
    assert seen == {(layers, depth) for layers in (1, 2, 3) for depth in range(layers)}


@pytest.mark.parametrize("seed", range(12))
def test_a_rounds_problem_has_the_tables_solutions(seed):
    def check(descent, step, depth):
        table = step.scores()
        for goal in {1, int(table.max()), int(table.max()) + 1, int(np.median(table))}:
            asked = step.round(goal)
            assert meets_goal(asked, candidates(asked)).tolist() == (table >= goal).tolist()

    visit_steps(random_problem(seed), seed, check, epochs=12)


@pytest.mark.parametrize("seed", [0, 1, 4, 8])
def test_the_compiled_oracle_marks_what_the_table_does(seed):
    def check(descent, step, depth):
        table = step.scores()
        if depth not in compiled and table.max() > 0:
            compiled.add(depth)
            asked = step.round(1)
            assert meets_goal(asked, candidates(asked)).tolist() == (table >= 1).tolist()
            assert oracle_faults(asked, assemble(asked, SynthesisOptions("cx")).computation, most=64) == []

    compiled = set()
    visit_steps(random_problem(seed, count=5), seed, check)
    assert compiled


def test_the_table_and_aer_measure_alike():
    pytest.importorskip("qiskit_aer")

    def check(descent, step, depth):
        solutions = np.flatnonzero(step.scores() >= 1).tolist()
        if not measured and 0 < len(solutions) <= 3:
            on_aer = CircuitStepper(choose_backend("aer"), 2000).descend(step, np.array([1]), np.array([1]), rng)
            theory = success(Schedule(1), len(solutions), len(step.scores()))
            assert on_aer.hits / 2000 == pytest.approx(theory, abs=0.04)
            assert on_aer.vector in solutions
            measured.append(theory)

    measured, rng = [], np.random.default_rng(0)
    problem = Problem(
        dense(2, [1], range(-2, 2)), rows([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]), Goal("rows", 4)
    )
    for seed in range(5):
        visit_steps(problem, seed, check, width=2, epochs=4)
    assert measured
