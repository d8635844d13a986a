"""The pipeline from a task to a circuit. `compile_task` runs it, and `assemble` is its middle part."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, get_args

from qnnc.circuit.circuit import Circuit
from qnnc.circuit.toffolis import GateLevel
from qnnc.compiler.assembling import Assembler, check_searched
from qnnc.compiler.iterations import SearchPlan, plan_search
from qnnc.compiler.options import Emit, Options, Trained
from qnnc.compiler.searches import SearchAssembler
from qnnc.diagnostics import did_you_mean, quoted
from qnnc.errors import BAD_OPTION
from qnnc.ir.layout import Layout
from qnnc.ir.lowering import lower
from qnnc.ir.passes import run_passes
from qnnc.language.loading import parse_method
from qnnc.limits import Limit
from qnnc.problem.method import Method
from qnnc.problem.problem import Problem
from qnnc.problem.task import Task
from qnnc.progress import Progress, silent
from qnnc.simulate.work import COMPILING_SECONDS, Effort
from qnnc.synth.computation import Objective, SynthesisOptions
from qnnc.synth.objectives import frontier_with, planner_for, synthesize_graph, synthesize_with
from qnnc.synth.planning import Planner

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from qnnc.compiler.compiled import Compiled
    from qnnc.compiler.forecasting import Forecast, Site

OBJECTIVES: tuple[Objective, ...] = get_args(Objective)
# On a noisy device, an oracle with up to this many times the fewest CX is taken if it is narrower. This is a rule of
# thumb, not a fit.
NEARLY_CHEAPEST = 1.5
PRECISION = Limit(128, "counting qubits", "give a lower --precision")


def compile(
    task: Task,
    *,
    emit: Emit = "search",
    optimize: Objective = "balanced",
    max_qubits: int | None = None,
    level: GateLevel = "native",
    method: Method | str | None = None,
    controlled: bool = False,
    precision: int | None = None,
    start: Trained | None = None,
    device: Any = None,
    work_limit: float = COMPILING_SECONDS,
    executor: Executor | None = None,
    progress: Progress = silent,
) -> Compiled:
    """Compile the search, or the part of it that `emit` names.

    `level="toffoli"` writes the oracle in x, cx and ccx, in blocks that are named after rows and nodes.

    `max_qubits` bounds the whole circuit. `controlled` adds a control qubit to a part, `precision` is the number of
    counting qubits, and `start` is a model whose weights `emit="network"` takes as constants. `device`, a name or a
    Qiskit backend, adds a forecast, and `balanced` then suits the device. Only a search counts solutions, on
    `executor`, and only where its method gives no other way to choose the iterations; a count of more than
    `work_limit` seconds of one core is refused at once.
    """
    options = Options(
        emit=emit,
        optimize=check_options(optimize, max_qubits),
        max_qubits=max_qubits,
        level=level,
        method=method,
        controlled=controlled,
        precision=precision,
        start=start,
        device=device,
        work_limit=work_limit,
        executor=executor,
        progress=progress,
    )
    return compile_task(task, options)


def compile_task(task: Task, options: Options) -> Compiled:
    """Run the whole pipeline. The `Compiled` that it returns can write the circuit in any format."""
    from qnnc.compiler.compiled import Compiled  # imported late, since it loads the writers, which a run does not need

    problem, site = task.problem, open_site(options.device)
    if options.emit in ("prepare", "score", "network"):  # these parts have no oracle
        from qnnc.compiler import wrapping

        builders = {"prepare": wrapping.preparation, "score": wrapping.score, "network": wrapping.network}
        part = builders[options.emit](task, options)
        return replace(part, forecast=site.forecast(part.circuit)) if site else part

    # Give each weight its qubits, and settle the number of iterations and the width.
    layout = Layout.of(problem.network)
    check_searched(layout)
    plan = plan_iterations(task, options) if options.emit == "search" else None
    # A device's width is chosen from the frontier, whose prices then serve for the oracle too.
    planner = planner_for(problem, "cx", options.progress) if _suits_device(options, site) else None
    synthesis = synthesis_options(problem, options, site, planner)

    # Lower the problem, synthesise the oracle, and run the passes on its graph and on its gates.
    assembler = assemble(
        problem, synthesis, task.encoding.input_names, level=options.level, progress=options.progress, planner=planner
    )

    # Build the circuit around the oracle, and forecast it on the device.
    if plan:
        plan, circuit, forecast = build_search(assembler, plan, method_of(task, options.method), site)
    else:
        circuit = _part_circuit(assembler, problem, options)
        forecast = site.forecast(circuit) if site else None
    return Compiled(task, options.emit, options.optimize, circuit, layout, assembler.computation, plan, forecast)


def assemble(
    problem: Problem,
    options: SynthesisOptions,
    input_names: Sequence[str] = (),
    *,
    level: GateLevel = "native",
    progress: Progress = silent,
    planner: Planner | None = None,
) -> SearchAssembler:
    """Take a problem as far as its oracle's gates, and return the assembler that builds circuits around them.

    A caller that wants several widths gives a `planner`, which has lowered and priced the problem already.
    """
    if planner is None:
        graph = run_passes(lower(problem))
        computation = synthesize_graph(graph, options, level, progress)
    else:
        assert level == "native", "a planner's prices are those of native gates"
        computation = synthesize_with(planner, options)
    return SearchAssembler(problem, computation, options, input_names)


def build_search(
    assembler: SearchAssembler, plan: SearchPlan, method: Method, site: Site | None
) -> tuple[SearchPlan, Circuit, Forecast | None]:
    """Return the final plan, which is nested if the method asks for that, its circuit, and the site's forecast."""
    plan = nest_if_asked(plan, method, assembler)
    circuit = assembler.search(plan.schedule)
    forecast = site.forecast_search(assembler.search, assembler.problem, plan) if site else None
    return plan, circuit, forecast


def plan_iterations(task: Task, options: Options) -> SearchPlan:
    method = method_of(task, options.method)
    return plan_search(task.problem, method, effort=Effort(options.work_limit, options.executor, options.progress))


def nest_if_asked(plan: SearchPlan, method: Method, assembler: SearchAssembler) -> SearchPlan:
    """Turn a plain search's plan into a nested one, if the method asks for that.

    Levels are chosen by the prices of their tests, so this comes after the plain oracle is built.
    """
    if not method.nested:
        return plan
    from qnnc.compiler.nested_plans import nest

    return nest(plan, assembler)


def synthesis_options(
    problem: Problem, options: Options, site: Site | None, planner: Planner | None = None
) -> SynthesisOptions:
    """What the oracle must fit. With a device and no other choice of shape, it is the one that `run` would send."""
    reserved = int(options.controlled)
    if options.emit == "flag":
        reserved += 1
    elif options.emit == "counting":
        reserved += _precision(problem, options)
    if site and _suits_device(options, site):
        return options_for_device(planner or planner_for(problem, "cx", options.progress), site.qubits, reserved)
    return SynthesisOptions(options.optimize, options.max_qubits, reserved)


def _suits_device(options: Options, site: Site | None) -> bool:
    """Whether the oracle's shape is left for a device to decide."""
    return bool(site) and options.optimize == "balanced" and options.max_qubits is None and options.level == "native"


def options_for_device(planner: Planner, qubits: int | None, reserved: int) -> SynthesisOptions:
    """The options for a noisy device of so many qubits.

    Routing eats small savings, so the device gets the narrowest oracle that is nearly the cheapest of those that fit.
    """
    points = frontier_with(planner, "cx", reserved, qubits) or frontier_with(planner, "cx", reserved)
    fitting = [point for point in points if qubits is None or point.qubits <= qubits] or points[:1]
    narrowest = next(point for point in fitting if point.cost <= NEARLY_CHEAPEST * fitting[-1].cost)
    return SynthesisOptions("cx", narrowest.qubits, reserved)


def _precision(problem: Problem, options: Options) -> int:
    precision = options.precision or default_precision(problem)
    PRECISION.check(precision)
    return precision


def _part_circuit(assembler: Assembler, problem: Problem, options: Options) -> Circuit:
    if options.emit == "counting":
        return assembler.counting(_precision(problem, options))
    parts = {"oracle": assembler.oracle, "diffuser": assembler.diffuser, "step": assembler.step, "flag": assembler.flag}
    return parts[options.emit](options.controlled)


def open_site(device: Any) -> Site | None:
    if device is None:
        return None
    from qnnc.compiler.forecasting import Site

    return Site.of(device)


def method_of(task: Task, method: Method | str | None) -> Method:
    return parse_method(method) if isinstance(method, str) else method or task.method


def default_precision(problem: Problem) -> int:
    """Enough counting qubits to estimate t solutions to within about sqrt(t)."""
    return ((problem.network.space - 1).bit_length() + 1) // 2 + 3


def check_options(optimize: str, max_qubits: int | None) -> Objective:
    if optimize not in OBJECTIVES:
        raise BAD_OPTION.error(f"there is no objective {quoted(optimize)}", did_you_mean(optimize, OBJECTIVES))
    if max_qubits is not None and max_qubits < 1:
        raise BAD_OPTION.error(f"--max-qubits must be 1 or more, not {max_qubits}")
    return optimize
