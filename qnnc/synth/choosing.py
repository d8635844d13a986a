"""Pick the plan that suits the objective, and build it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qnnc.circuit.cost import cost_of
from qnnc.diagnostics import Code
from qnnc.ir.graph import Graph
from qnnc.ir.lowering import lower
from qnnc.problem.problem import Problem
from qnnc.synth.computation import Computation, Objective
from qnnc.synth.finishing import finish
from qnnc.synth.planning import Plan, Planner, pareto

TOO_FEW_QUBITS = Code("too-few-qubits", "No circuit for this objective fits in `--max-qubits`.")

LAPTOP_QUBITS = 24
_FEW_ROWS = 16  # up to here the default can afford to try every recipe
_DEPTH_SAMPLES = 8


class Point(NamedTuple):
    qubits: int
    cost: int  # of one oracle: T gates for "t", the depth of its two halves for "depth", else CX
    strategy: str


def synthesize(
    problem: Problem, objective: Objective = "balanced", max_qubits: int | None = None, reserved: int = 0
) -> Computation:
    """The oracle. `reserved` qubits lie outside it, but count towards `max_qubits`."""
    return synthesize_graph(lower(problem), objective, max_qubits, reserved)


def synthesize_graph(graph: Graph, objective: Objective, max_qubits: int | None, reserved: int) -> Computation:
    planner, quick = Planner(graph, objective), False
    if objective == "balanced" and max_qubits is None:
        rows = len(planner.outlines[""].rows)
        # No counter for these rows leaves room on a laptop, so only the knee is wanted.
        quick = rows > _FEW_ROWS and len(graph.inputs) + reserved + rows.bit_length() > LAPTOP_QUBITS + 1
    plans = planner.likely_plans() if quick else planner.all_plans()
    return chosen(plans, objective, max_qubits, reserved)


def chosen(plans: Sequence[Plan], objective: Objective, max_qubits: int | None, reserved: int) -> Computation:
    offered = _depth_candidates(plans) if objective == "depth" else pareto(plans)
    fitting = [plan for plan in offered if max_qubits is None or plan.qubits + reserved <= max_qubits]
    if not fitting:
        least = offered[0].qubits + reserved
        raise TOO_FEW_QUBITS.error(
            f"this circuit needs at least {least} qubits under `{objective}`, and {max_qubits} are allowed",
            f"allow {least}, or use fewer nodes or fewer bits a weight",
        )
    if objective == "depth":
        return finish(min(_with_depths(fitting[::-1]), key=lambda pair: pair[0])[1], False)
    plan = fitting[0] if objective == "qubits" else fitting[-1]
    if objective == "balanced":
        small = [each for each in offered if each.qubits + reserved <= LAPTOP_QUBITS]
        knee = small[-1] if small else min(offered, key=lambda each: each.qubits * each.cost)
        plan = knee if knee.qubits <= plan.qubits else plan
    return finish(plan, objective == "t")


def frontier(problem: Problem, objective: Objective = "cx", reserved: int = 0) -> list[Point]:
    """Each width at which one oracle gets cheaper, narrowest first."""
    plans = Planner(lower(problem), "cx" if objective == "balanced" else objective).all_plans()
    if objective == "depth":
        plans = [plan._replace(cost=depth) for depth, plan in _with_depths(_depth_candidates(plans))]
    points = {int(plan.cost): plan for plan in reversed(pareto(plans, offer_all=objective == "depth"))}
    return [Point(plan.qubits + reserved, cost, plan.strategy) for cost, plan in reversed(points.items())]


def _depth_candidates(plans: Sequence[Plan]) -> list[Plan]:
    """Depth is known only once a plan is built, so few are tried: a spread of the cheap ones, and those whose rows
    never wait for a counter or for the same ancillas."""
    cheap = pareto(plans)
    widest = {plan.schedule: plan for plan in sorted(plans, key=lambda plan: -plan.cost) if plan.schedule.side_by_side}
    tried = [*cheap[:: 1 + len(cheap) // _DEPTH_SAMPLES], cheap[-1], *widest.values()]
    doublings = {(plan.qubits - plan.schedule.inputs).bit_length(): plan for plan in cheap}
    return sorted(dict.fromkeys([*tried, *doublings.values()]), key=lambda plan: plan.qubits)


def _with_depths(plans: Sequence[Plan]) -> Iterator[tuple[int, Plan]]:
    for plan in plans:
        yield 2 * cost_of([gate for section in finish(plan, False).compute for gate in section.gates]).depth, plan
