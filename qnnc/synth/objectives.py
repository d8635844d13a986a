"""Choose the plan that suits the objective, and build it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from qnnc.circuit.toffolis import GateLevel
from qnnc.diagnostics import Code
from qnnc.ir.graph import Graph
from qnnc.ir.lowering import lower
from qnnc.ir.passes import run_passes
from qnnc.problem.problem import Problem
from qnnc.progress import Progress, silent
from qnnc.synth.blocks import Plan, pareto
from qnnc.synth.codegen import generate_code, generate_instructions
from qnnc.synth.computation import Computation, Objective, SynthesisOptions
from qnnc.synth.depth import depth_candidates, shallowest, with_depths
from qnnc.synth.garbage import collector_paused
from qnnc.synth.planning import Planner
from qnnc.synth.pricing import FEW_ROWS

TOO_FEW_QUBITS = Code("too-few-qubits", "No circuit for this objective fits in `--max-qubits`.")

LAPTOP_QUBITS = 24  # a state vector of this many qubits takes 256 MiB, so any laptop can simulate the circuit


class Point(NamedTuple):
    qubits: int
    cost: int  # of one oracle: its T gates for "t", its depth for "depth", and otherwise its CX gates
    strategy: str


def planner_for(problem: Problem, objective: Objective, progress: Progress = silent) -> Planner:
    """For a caller that wants both an oracle and the frontier, which then share their pricing."""
    return Planner(run_passes(lower(problem)), objective == "t", progress)


def synthesize(
    problem: Problem,
    objective: Objective = "balanced",
    max_qubits: int | None = None,
    reserved: int = 0,
    progress: Progress = silent,
) -> Computation:
    """The oracle. `reserved` qubits lie outside it, but count towards `max_qubits`."""
    return synthesize_with(planner_for(problem, objective, progress), SynthesisOptions(objective, max_qubits, reserved))


@collector_paused()
def synthesize_graph(
    graph: Graph, options: SynthesisOptions, level: GateLevel = "native", progress: Progress = silent
) -> Computation:
    """Price the strategies on the graph and on its variants, and build the plan that suits the objective.

    The Toffoli level uses the strategies and prices of `t`, which count ANDs. The objective still chooses the width.
    """
    clifford_t = level == "toffoli" or options.objective == "t"
    # No reference to the planner is kept, so that the plans that lost are freed before any gate is made.
    return build(_best_plan(Planner(graph, clifford_t, progress), options), options, level, progress)


@collector_paused()
def synthesize_with(planner: Planner, options: SynthesisOptions) -> Computation:
    return build(_best_plan(planner, options), options, "native", planner.progress)


def build(plan: Plan, options: SynthesisOptions, level: GateLevel, progress: Progress = silent) -> Computation:
    """The plan's gates, at the level that was asked for."""
    if level == "native":
        return generate_code(plan, progress)
    from qnnc.synth.toffoli_level import at_toffoli_level  # imported late, since few circuits need it

    computation = at_toffoli_level(generate_instructions(plan, progress), added_qubits=options.reserved)
    if options.room is not None and computation.qubits > options.room:
        least = computation.qubits + options.reserved
        raise TOO_FEW_QUBITS.error(f"at the Toffoli level this circuit needs {least} qubits", f"allow {least}")
    return computation


def _best_plan(planner: Planner, options: SynthesisOptions) -> Plan:
    """Ask the planner for no more plans than the objective needs, and choose among them."""
    objective, room = options.objective, options.room
    if _needs_only_the_knee(planner, options):
        plans = planner.likely_plans()
    elif objective == "qubits":
        plans = planner.narrowest_plans(objective)
    elif objective in ("cx", "t"):
        plans = planner.cheapest_plans(objective, room)
    elif objective == "depth" and planner.prunes:
        plans = planner.parallel_plans(room) or planner.frontier_plans(objective, room)
        plans = plans or planner.narrowest_plans(objective)
    elif objective == "balanced":
        laptop = LAPTOP_QUBITS - options.reserved
        plans = planner.plans_within(objective, laptop if room is None else min(room, laptop))
        plans = plans or planner.frontier_plans(objective)
    else:
        plans = planner.frontier_plans(objective)
    return choose(plans, options, planner.progress)


def _needs_only_the_knee(planner: Planner, options: SynthesisOptions) -> bool:
    """Whether the weights plus a row counter already exceed `LAPTOP_QUBITS`.

    `balanced` then takes the knee of the frontier, so it is enough to price the likeliest strategy.
    """
    if options.objective != "balanced" or options.max_qubits is not None or planner.clifford_t:
        return False
    least_qubits = len(planner.graph.inputs) + options.reserved + planner.rows.bit_length()
    return planner.rows > FEW_ROWS and least_qubits > LAPTOP_QUBITS + 1


def choose(plans: Sequence[Plan], options: SynthesisOptions, progress: Progress = silent) -> Plan:
    objective, room = options.objective, options.room
    offered = depth_candidates(plans) if objective == "depth" else pareto(plans)
    fitting = [plan for plan in offered if room is None or plan.qubits <= room]
    if not fitting:
        least = offered[0].qubits + options.reserved
        raise TOO_FEW_QUBITS.error(
            f"this circuit needs at least {least} qubits under `{objective}`, and {options.max_qubits} are allowed",
            f"allow {least}, or use fewer nodes or fewer bits a weight",
        )
    if objective == "depth":
        return shallowest(fitting, plans, progress)
    if objective == "qubits":
        return fitting[0]
    if objective == "balanced":
        small = [plan for plan in offered if plan.qubits + options.reserved <= LAPTOP_QUBITS]
        preferred = small[-1] if small else min(offered, key=lambda plan: plan.qubits * plan.cost)
        if preferred.qubits <= fitting[-1].qubits:
            return preferred
    return fitting[-1]


def frontier(problem: Problem, objective: Objective = "cx", reserved: int = 0) -> list[Point]:
    """Each width at which one oracle gets cheaper, narrowest first."""
    return frontier_with(planner_for(problem, objective), objective, reserved)


@collector_paused()
def frontier_with(planner: Planner, objective: Objective, reserved: int = 0, up_to: int | None = None) -> list[Point]:
    """Points with more than `up_to` qubits may be missing, or may not be the cheapest."""
    room = None if up_to is None else up_to - reserved
    plans = planner.frontier_plans("cx" if objective == "balanced" else objective, room)
    if objective == "depth":
        plans = with_depths(depth_candidates(plans), planner.progress)
    # Prices under `t` have a fraction that breaks ties, so keep only the narrowest plan of each whole count.
    points = {int(plan.cost): plan for plan in reversed(pareto(plans))}
    return [Point(plan.qubits + reserved, cost, plan.strategy) for cost, plan in reversed(points.items())]
