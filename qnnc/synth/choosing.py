"""Price every recipe at every width, and build the plan that suits the objective."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple

from qnnc.circuit.cost import cost_of
from qnnc.diagnostics import Code
from qnnc.ir.graph import FALSE, Graph, Select
from qnnc.ir.lowering import lower
from qnnc.ir.tabulating import tabulate
from qnnc.problem.problem import Problem
from qnnc.synth.computation import Computation, Objective
from qnnc.synth.finishing import finish
from qnnc.synth.fitting import fitted
from qnnc.synth.jobs import Choice, Schedule
from qnnc.synth.outline import Outline
from qnnc.synth.recipes import Kitchen, Recipe, schedule
from qnnc.synth.renting import rented

TOO_FEW_QUBITS = Code("too-few-qubits", "No circuit for this objective fits in `--max-qubits`.")

LAPTOP_QUBITS = 24
_FEW_ROWS = 24  # up to here the default can afford to try every recipe
_DEAREST = 64  # a narrower plan is not offered at more than this many times the cost of the cheapest
_DEPTH_SAMPLES = 8


class Point(NamedTuple):
    qubits: int
    cost: int  # of one oracle: T gates for "t", depth for "depth", else CX
    strategy: str


class Plan(NamedTuple):
    qubits: int
    cost: float
    strategy: str
    schedule: Schedule
    choice: Choice


def synthesize(
    problem: Problem, objective: Objective = "balanced", max_qubits: int | None = None, reserved: int = 0
) -> Computation:
    """The oracle. `reserved` qubits lie outside it, but count towards `max_qubits`."""
    return synthesize_graph(lower(problem), objective, max_qubits, reserved)


def synthesize_graph(graph: Graph, objective: Objective, max_qubits: int | None, reserved: int) -> Computation:
    limit = None if max_qubits is None else max_qubits - reserved
    plans = _plans(graph, objective, limit, LAPTOP_QUBITS - reserved)
    return chosen(plans, graph, objective, max_qubits, reserved)


def chosen(plans: list[Plan], graph: Graph, objective: Objective, max_qubits: int | None, reserved: int) -> Computation:
    fitting = [plan for plan in plans if max_qubits is None or plan.qubits + reserved <= max_qubits]
    if not fitting:
        least = plans[0].qubits + reserved
        raise TOO_FEW_QUBITS.error(
            f"this circuit needs at least {least} qubits under `{objective}`, and {max_qubits} are allowed",
            f"allow {least}, or use fewer nodes or fewer bits a weight",
        )
    if objective == "depth":
        return _shallowest(fitting, graph)
    plan = fitting[0] if objective == "qubits" else fitting[-1]
    if objective == "balanced":
        small = [plan for plan in plans if plan.qubits + reserved <= LAPTOP_QUBITS]
        knee = small[-1] if small else min(plans, key=lambda plan: plan.qubits * plan.cost)
        plan = knee if knee.qubits <= plan.qubits else plan
    return _built(plan, graph, objective == "t")


def frontier(problem: Problem, objective: Objective = "cx", reserved: int = 0) -> list[Point]:
    """Each width at which one oracle gets cheaper, narrowest first."""
    graph = lower(problem)
    points: list[Point] = []
    for plan in _plans(graph, "cx" if objective == "balanced" else objective, None, 0):
        cost = _depth(_built(plan, graph, False)) if objective == "depth" else int(plan.cost)
        if not points or cost < points[-1].cost:
            points = [point for point in points if point.qubits < plan.qubits + reserved]
            points.append(Point(plan.qubits + reserved, cost, plan.strategy))
    return points


def _built(plan: Plan, graph: Graph, clifford_t: bool) -> Computation:
    return finish(plan.schedule, plan.choice, len(graph.inputs), clifford_t, plan.strategy)


def _depth(computation: Computation) -> int:
    return cost_of(
        [gate for section in chain(computation.compute, computation.uncompute) for gate in section.gates]
    ).depth


def _shallowest(plans: Sequence[Plan], graph: Graph) -> Computation:
    return min((_built(plan, graph, False) for plan in plans), key=_depth)


def _plans(graph: Graph, objective: Objective, limit: int | None, laptop: int) -> list[Plan]:
    """The plans worth choosing among, narrowest first."""
    inputs, kitchen = len(graph.inputs), Kitchen(objective == "t")
    if not graph.results or FALSE in graph.results:
        return [
            Plan(
                inputs,
                0,
                "the goal does not depend on the weights",
                Schedule([], None if graph.results else [], 0),
                Choice(0, 0, list),
            )
        ]
    outlines = {"": Outline(graph)}
    for name, whole_rows in ((", a table for each node", False), (", a table for each class", True)):
        tabled = tabulate(graph, whole_rows)
        if any(isinstance(node, Select) for node in tabled.nodes.values()) and all(
            tabled.nodes != each.graph.nodes for each in outlines.values()
        ):
            outlines[name] = Outline(tabled)

    def priced(thorough: bool) -> list[Plan]:
        found = []
        for name, outline in outlines.items():
            for recipe in _recipes(outline, objective, thorough):
                jobs = schedule(kitchen, outline, recipe)
                choices = fitted(jobs)
                choices += rented(jobs) if (thorough and not recipe.unstored) or not choices else []
                found += [Plan(inputs + each.ancillas, each.cost, f"{recipe}{name}", jobs, each) for each in choices]
        return found

    if objective == "balanced" and len(outlines[""].rows) > _FEW_ROWS:
        plans = pareto(priced(False))
        # The dearer, narrower recipes matter only where they could bring the circuit within a limit.
        least = inputs + len(outlines[""].rows).bit_length() - 1
        if not least <= laptop < plans[0].qubits and (limit is None or plans[0].qubits <= limit):
            return plans
    plans = priced(True)
    cheapest = pareto(plans)
    if objective != "depth":
        return cheapest
    sampled = cheapest[:: 1 + len(cheapest) // _DEPTH_SAMPLES]
    widest = {plan.schedule: plan for plan in sorted(plans, key=lambda plan: -plan.cost) if "flag" in plan.strategy}
    return sorted(dict.fromkeys([*sampled, cheapest[-1], *widest.values()]), key=lambda plan: plan.qubits)


def pareto(plans: Sequence[Plan]) -> list[Plan]:
    kept: list[Plan] = []
    for plan in sorted(plans, key=lambda plan: plan[:2]):
        if not kept or plan.cost < kept[-1].cost:
            kept.append(plan)
    return [plan for plan in kept if plan.cost <= _DEAREST * max(1, kept[-1].cost)]


def _recipes(outline: Outline, objective: Objective, thorough: bool) -> Iterator[Recipe]:
    unitary, walkable, rows = objective != "t", len(outline.walkable), len(outline.rows)
    chains = unitary and bool(outline.self_contained)
    rest = Recipe("chained" if chains else "direct")
    is_sum = any(getattr(node, "at_least", 0) is None for node in outline.counts.values())
    flags = thorough and not outline.nested and not is_sum
    tabled = any(isinstance(node, Select) for node in outline.graph.nodes.values())
    firsts = [rest] + [Recipe(walkers=walkable)] * (walkable > 0)
    if thorough:
        firsts += [Recipe()] + [
            Recipe("shared"),
            Recipe("shared", walkable if tabled else 0),
        ] * (objective != "balanced")
        firsts += [rest._replace(walkers=walkers) for walkers in range(1, min(walkable, 4))]
        firsts += [first._replace(trimmed=True) for first in firsts if first.walkers and outline.trimmed[1]]
    lookups = ["polynomials in place", "polynomials" if unitary else "multiplexers"] + ["multiplexers"] * thorough
    for first, counter, lookup in product(
        dict.fromkeys(firsts), (True, False)[: 1 + flags], dict.fromkeys(lookups) if tabled else [None]
    ):
        yield first._replace(counter=counter, lookup=lookup)
    if thorough and unitary and not tabled:
        yield from dict.fromkeys(first._replace(unstored=True) for first in (Recipe(), *firsts[:2]))
        if objective == "depth" and flags:
            yield from (
                Recipe(counter=False, copies=copies) for copies in sorted({min(rows, 4**n) for n in range(1, 6)})
            )
