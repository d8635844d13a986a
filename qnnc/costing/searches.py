"""The estimate of one fixed search, plain or nested."""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from qnnc.circuit.schedule import Schedule, optimal_iterations
from qnnc.compiler.compiling import assemble, build_search, open_site, plan_iterations, synthesis_options
from qnnc.compiler.errors import NO_SOLUTION
from qnnc.compiler.iterations import SearchPlan
from qnnc.compiler.options import Options
from qnnc.compiler.searches import SearchAssembler
from qnnc.costing.figures import Estimate, figures_of, oracle_estimate
from qnnc.costing.surface_code import SurfaceCode, physical_cost
from qnnc.costing.widths import chooses_width, compile_options, promising_widths
from qnnc.diagnostics import QnncError
from qnnc.problem.method import Method
from qnnc.problem.task import Task
from qnnc.simulate.errors import WORK_LIMIT
from qnnc.synth.garbage import collector_paused
from qnnc.synth.objectives import frontier_with, planner_for

if TYPE_CHECKING:
    from qnnc.compiler.forecasting import Site

_FEWEST_TO_NEST = 4  # Nesting is not advised for a search of fewer iterations.
_WIDTHS_TRIED = 3  # For a surface code, the search is compiled at this many widths, and the cheapest is kept.
_QUICK_TO_COMPILE = 1000  # Past this many rows times weight qubits, only the most promising width is tried.


def estimate_search(task: Task, options: Options, frontier: bool, machine: SurfaceCode | None) -> Estimate:
    site = open_site(options.device)
    plain, reasons = _plain_plan(task, options, needed=machine is not None)
    # The plans and the gates are freed within the pause, so the collector never has to look through them.
    # Forecasting for a device runs a transpiler, whose garbage must still be collected.
    with nullcontext() if site else collector_paused():
        return _estimate_planned(task, options, plain, site, machine, frontier, reasons)


def _estimate_planned(
    task: Task,
    options: Options,
    plain: SearchPlan | None,
    site: Site | None,
    machine: SurfaceCode | None,
    frontier: bool,
    reasons: tuple[str, ...],
) -> Estimate:
    problem = task.problem
    planner = planner_for(problem, options.optimize, options.progress)  # prices once, for every width

    def at_width(max_qubits: int | None) -> tuple[Estimate, SearchAssembler]:
        synthesis = synthesis_options(problem, replace(options, max_qubits=max_qubits), site, planner)
        assembler = assemble(problem, synthesis, task.encoding.input_names, progress=options.progress, planner=planner)
        if plain:
            plan, search, forecast = build_search(assembler, plain, task.method, site)
        else:
            plan, search = None, assembler.search(Schedule(1))
            forecast = site.forecast(search) if site else None
        found = oracle_estimate(task, options.optimize, assembler, search if plan else None)
        found = replace(found, plan=plan, search=figures_of(search) if plan else None, device=forecast)
        if machine:
            cost = physical_cost(machine, search.qubits, search.counts, len(search.measured))
            found = replace(found, physical=replace(cost, options=compile_options(task, options.optimize, max_qubits)))
        return found, assembler

    if machine and plain and chooses_width(options):
        widths = promising_widths(machine, planner, options.optimize, plain.schedule.calls)
        is_large = len(problem.rows) * problem.network.weight_qubits > _QUICK_TO_COMPILE
        tried = map(at_width, widths[:1] if is_large else _spread(widths))
        found, assembler = min(tried, key=lambda each: _qubit_seconds_a_success(each[0]))
    else:
        found, assembler = at_width(options.max_qubits)
    notes = reasons
    if found.plan:
        notes = (*found.plan.notes, *reasons, *_nesting_advice(found.plan, task.method, assembler))
    del assembler  # its gates make room for the plans of the frontier
    points = tuple(frontier_with(planner, options.optimize)) if frontier else None
    return replace(found, notes=notes, frontier=points)


def _spread(widths: list[int]) -> list[int]:
    """The most promising widths, leaving out those within a twentieth of a better one."""
    chosen: list[int] = []
    for width in widths:
        if all(20 * abs(width - other) > other for other in chosen):
            chosen.append(width)
    return chosen[:_WIDTHS_TRIED]


def _qubit_seconds_a_success(estimate: Estimate) -> float:
    assert estimate.physical
    return estimate.physical.qubit_seconds / (estimate.success or 1)


def _plain_plan(task: Task, options: Options, needed: bool) -> tuple[SearchPlan | None, tuple[str, ...]]:
    """The plain search's plan, and notes for the user. Where a count is too slow, the plan rests on a sample.

    Where there can be no plan, the notes say why. If one is `needed`, that is an error instead.
    """
    try:
        return plan_iterations(task, options), ()
    except QnncError as error:
        if (reason := error.diagnostics[0]).code not in (WORK_LIMIT, NO_SOLUTION):
            raise
    sampled = None
    if reason.code == WORK_LIMIT:
        from qnnc.simulate.splitting import sample_share

        sampled = sample_share(task.problem, options.work_limit)
        if sampled is None:
            reason = replace(reason, message=f"{reason.message}, and a sample could not estimate their share")
    if sampled is None and needed:
        raise QnncError(reason)
    if sampled is None:
        return None, (f"no figures for the whole search: {reason.message}", reason.suggestion)
    space = task.problem.network.space
    solutions = max(1, round(Fraction(sampled.share) * space))
    schedule, interval = Schedule(optimal_iterations(solutions, space)), (sampled.low, sampled.high)
    plan = SearchPlan(schedule, "sampled", space, solutions, share_interval=interval, evidence=sampled)
    return plan, (
        f"t/N is about {sampled.share:.2g}, with a 95% interval from {sampled.low:.2g} to {sampled.high:.2g}",
        f"{reason.message}, so these figures are a forecast; `compile` needs a count, or 'grover(solutions = t)'",
    )


def _nesting_advice(plan: SearchPlan, method: Method, assembler: SearchAssembler) -> tuple[str, ...]:
    if method.nested or not plan.solutions or plan.source == "at_least" or plan.schedule.iterations < _FEWEST_TO_NEST:
        return ()
    from qnnc.compiler.nested_plans import nesting_advice

    return nesting_advice(plan, assembler)
