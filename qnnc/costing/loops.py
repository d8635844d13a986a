"""The estimate of a method that is a loop around many circuits: `bbht`, `best` or `piecewise`."""

from __future__ import annotations

from dataclasses import asdict, replace
from functools import cache

from qnnc.compiler.compiling import open_site, synthesis_options
from qnnc.compiler.forecasting import Site
from qnnc.compiler.options import Options
from qnnc.compiler.searches import SearchAssembler
from qnnc.costing.figures import Estimate, Figures, figures_of, oracle_estimate
from qnnc.costing.runs import RunEstimate, Simulated, simulate
from qnnc.costing.surface_code import SurfaceCode, physical_cost
from qnnc.costing.widths import chooses_width, compile_options, promising_widths
from qnnc.diagnostics import QnncError
from qnnc.problem.method import Piecewise
from qnnc.problem.problem import Problem
from qnnc.problem.task import Task
from qnnc.search.run_gates import COMPILING_SECONDS, Assemble, RunGates, assemble_round, run_gates
from qnnc.simulate.work import ESTIMATING_SECONDS
from qnnc.synth import objectives
from qnnc.synth.objectives import TOO_FEW_QUBITS, planner_for


def estimate_loop(
    task: Task, options: Options, frontier: bool, machine: SurfaceCode | None, seed: int | None
) -> Estimate | None:
    """Simulate some runs, and compile a sample of their circuits. Return None where the runs needed no circuit."""
    site = open_site(options.device)
    if site and isinstance(task.method, Piecewise) and task.method.qubits is None:
        from qnnc.search.piecewise import CIRCUIT_QUBITS

        task = replace(task, method=replace(task.method, qubits=CIRCUIT_QUBITS))  # as `run` does on a device
    assemble = _cached_assembler(options, site)
    simulated = simulate(task, seed, options, lambda problem: assemble(problem, False))
    if not simulated.sample.first:
        return None
    if machine and chooses_width(options):
        options, assemble, gates = _at_best_width(machine, simulated, options)
    else:
        gates = _gates(simulated, assemble, options)

    typical = gates.typical
    assert typical.problem
    assembler = assemble(typical.problem, typical.is_step)
    circuit = assembler.search(typical.schedule)
    found = replace(
        oracle_estimate(task, options.optimize, assembler, None),
        search=Figures(**asdict(gates.total), qubits=gates.qubits),
        circuit=figures_of(circuit),
        run=RunEstimate.of(task, simulated, gates),
        frontier=tuple(objectives.frontier(typical.problem, options.optimize)) if frontier else None,
    )
    if site:
        forecast = site.forecast(circuit)
        if site.qubits is not None and circuit.qubits <= site.qubits < gates.qubits:
            too_wide = f"another circuit of the run has {gates.qubits:,} qubits, and the device has {site.qubits:,}"
            forecast = replace(forecast, limits_passed=(*forecast.limits_passed, too_wide))
        found = replace(found, device=forecast)
    if machine:
        # The machine must hold the widest circuit of the run, which the sample may have missed.
        qubits = options.max_qubits if gates.sampled and options.max_qubits else gates.qubits
        cost = physical_cost(machine, qubits, gates.counts, len(circuit.measured), gates.circuits)
        cost = replace(cost, options=compile_options(task, options.optimize, options.max_qubits))
        found = replace(found, physical=cost)
    return found


def _cached_assembler(options: Options, site: Site | None) -> Assemble:
    @cache
    def assemble_once(problem: Problem, is_step: bool) -> SearchAssembler:
        objective, max_qubits, _ = synthesis_options(problem, options, site)
        return assemble_round(problem, is_step, objective, max_qubits)

    return assemble_once


def _gates(simulated: Simulated, assemble: Assemble, options: Options) -> RunGates:
    """A higher work limit buys a larger sample."""
    seconds = COMPILING_SECONDS * options.work_limit / ESTIMATING_SECONDS
    gates = run_gates(simulated.sample, assemble, runs=len(simulated.seeds), seconds=seconds, progress=options.progress)
    assert gates
    return gates


def _at_best_width(machine: SurfaceCode, simulated: Simulated, options: Options) -> tuple[Options, Assemble, RunGates]:
    """One width serves the whole run. It is chosen for the largest circuit at hand, and widened until the rest fit."""
    largest = simulated.sample.largest()
    assert largest.problem
    calls = simulated.sample.calls // simulated.sample.circuits
    planner = planner_for(largest.problem, options.optimize, options.progress)
    width = promising_widths(machine, planner, options.optimize, calls)[0]
    while True:
        options = replace(options, max_qubits=width)
        assemble = _cached_assembler(options, None)
        try:
            return options, assemble, _gates(simulated, assemble, options)
        except QnncError as error:
            if error.diagnostics[0].code != TOO_FEW_QUBITS:
                raise
        width += 1 + width // 10
