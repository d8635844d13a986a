"""Any plan of any strategy is a right oracle, at exactly the price and the width that it was chosen by."""

import random
from collections import defaultdict

import pytest
from oracles import gates_of, oracle_faults
from programs import example
from strategies import dense, random_general_problem, random_problem, random_weights, rows

from qnnc.circuit.cost import counts_of
from qnnc.ir.lowering import lower
from qnnc.ir.passes import run_passes
from qnnc.problem.evaluate import scores
from qnnc.problem.problem import Goal, Problem
from qnnc.synth.blocks import pareto
from qnnc.synth.codegen import generate_code
from qnnc.synth.planning import Planner

QUICK_TO_CHECK = 6000


def by_strategy(problem, objective):
    plans = defaultdict(list)
    for plan in Planner(run_passes(lower(problem)), objective == "t").all_plans(objective):
        if plan.cost < QUICK_TO_CHECK:
            plans[plan.strategy].append(plan)
    return plans


def check(problem, plan, clifford_t):
    computation = generate_code(plan)
    assert not oracle_faults(problem, computation, most=64), plan.strategy
    if computation.results:
        counts = counts_of(gates_of(computation))
        assert (counts.t if clifford_t else counts.cx) == int(plan.cost), plan.strategy
        assert not (counts.rotations if clifford_t else counts.erasures)


@pytest.mark.parametrize("objective", ["depth", "t"])
@pytest.mark.parametrize("seed", range(45))
def test_random_plans_of_random_problems(seed, objective):
    problem, rng = random_problem(seed, max_rows=(6, 14)[seed % 3 == 0]), random.Random(seed)
    plans = by_strategy(problem, objective)
    for strategy in rng.sample(list(plans), min(3, len(plans))):
        check(problem, rng.choice(plans[strategy]), objective == "t")


@pytest.mark.parametrize("objective", ["depth", "t"])
def test_each_strategy_on_rows_that_lie_on_a_grid(objective):
    rng, network = random.Random(0), dense(2, (2, 2), (-2, -1, 0, 1))
    inputs = [[0, 0], [1, 0], [2, 0], [0, 2], [1, 2], [1, 2], [2, 2], [3, 4], [0, 4]]
    data = rows(inputs, [[0, 0], [0, 1], [0, 1], [1, 0], [1, 0], [0, 1], [1, 0], [1, 0], [0, 0]], scale=2)
    seen = scores(Problem(network, data, Goal("rows", 0)), [random_weights(network, rng) for _ in range(200)])
    problem = Problem(network, data, Goal("rows", int(seen.max())))
    plans = by_strategy(problem, objective)
    for word in ("sub-sums", "accumulator", "widest", "in place", "multiplexers", "each class", "a flag", "a counter"):
        for strategy in rng.sample([strategy for strategy in plans if word in strategy], 2):
            check(problem, rng.choice(plans[strategy]), objective == "t")


@pytest.mark.parametrize("seed", range(30))
def test_random_plans_of_every_kind_of_layer_and_goal(seed):
    problem, rng, objective = random_general_problem(seed, 6, 6), random.Random(seed), ("depth", "t")[seed % 2]
    plans = by_strategy(problem, objective)
    for strategy in rng.sample(list(plans), min(2, len(plans))):
        check(problem, rng.choice(plans[strategy]), objective == "t")


def test_equal_patches_are_computed_once():
    problem = example("bars_and_stripes").problem
    plans = by_strategy(problem, "cx")
    once = {name: min(plan.cost for plan in found) for name, found in plans.items() if "equal patches once" in name}
    assert min(once.values()) < 0.7 * min(plan.cost for name in plans.keys() - once for plan in plans[name])
    for name in sorted(once)[::5]:
        check(problem, plans[name][0], clifford_t=False)


def test_dropping_dependent_ands_saves_t_gates_and_keeps_the_oracle_right():
    problem = example("lenses").problem
    cheapest = [min(found, key=lambda plan: plan.cost) for found in by_strategy(problem, "t").values()]
    best = min(cheapest, key=lambda plan: plan.cost)
    assert "dependent ANDs dropped" in best.strategy
    check(problem, best, clifford_t=True)


def test_a_node_that_meets_the_targets_is_never_tabulated_for_dependent_ands():
    assert not any("dependent" in strategy for strategy in by_strategy(example("perceptron").problem, "t"))


@pytest.mark.parametrize("seed", range(40))
def test_a_search_within_a_few_qubits_finds_what_the_frontier_has(seed):
    problem = random_general_problem(seed, 6, 6) if seed % 2 else random_problem(seed, max_rows=6)
    planner = Planner(run_passes(lower(problem)))
    for candidate in planner.candidates("balanced"):
        assert (
            min(plan.qubits for plan in candidate.plans()) - len(planner.graph.inputs)
            >= candidate.cones.ancilla_lower_bound
        )
    for plan in pareto(planner.all_plans("balanced"))[:8]:
        assert [found[:2] for found in planner.plans_within("balanced", plan.qubits)] in ([], [plan[:2]])
