"""From a task to a circuit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol, get_args

from qnnc.circuit.circuit import Circuit
from qnnc.circuit.schedule import Schedule
from qnnc.compiler.assembling import Assembler, check_searched, preparation_circuit
from qnnc.compiler.compiled import EMITS, Compiled
from qnnc.compiler.errors import DOES_NOT_FIT
from qnnc.compiler.planning import plan_search
from qnnc.diagnostics import did_you_mean, quoted
from qnnc.errors import BAD_OPTION
from qnnc.ir.layout import Layout
from qnnc.language.loading import parse_method
from qnnc.limits import Limit
from qnnc.problem.method import Method
from qnnc.problem.network import Weights
from qnnc.problem.problem import Problem
from qnnc.problem.task import Task
from qnnc.progress import Progress, silent
from qnnc.simulate.work import COMPILING_SECONDS, check_work_limit
from qnnc.synth.choosing import frontier, synthesize
from qnnc.synth.computation import Objective

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from qnnc.compiler.forecasting import Site

OBJECTIVES: tuple[Objective, ...] = get_args(Objective)
NEARLY_CHEAPEST = 1.5
PRECISION = Limit(128, "counting qubits", "give a lower --precision")


class Trained(Protocol):
    """What compiling needs of a `Model`."""

    def weights_for(self, task: Task) -> Weights: ...


def compile(
    task: Task,
    *,
    emit: str = "search",
    optimize: str = "balanced",
    max_qubits: int | None = None,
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

    `max_qubits` bounds the whole circuit. `controlled` adds a control qubit to a part, `precision` is the number of
    counting qubits, and `start` is a model whose weights `emit="network"` takes as constants. `device`, a name or a
    Qiskit backend, adds a forecast, and `balanced` then suits the device. Only a search counts solutions, on
    `executor`, and only where its method gives no other way to choose the iterations; a count of more than
    `work_limit` seconds of one core is refused at once.
    """
    objective = check_options(optimize, max_qubits)
    check_work_limit(work_limit)
    _check_part(emit, controlled, precision, start)
    problem, site = task.problem, open_site(device)
    if emit == "search":
        check_searched(Layout.of(problem.network))
        plan = plan_search(problem, method_of(task, method), seconds=work_limit, executor=executor, progress=progress)
        assembler = assemble_at(site, task, objective, max_qubits)
        outlook = site.forecast_search(assembler.search, problem, plan) if site else None
        circuit = assembler.search(plan.schedule)
        return Compiled(task, emit, objective, circuit, assembler.layout, assembler.computation, plan, outlook)
    if emit in ("score", "network"):
        from qnnc.compiler.wrapping import network, score

        shape, weights = (task, objective, max_qubits, controlled), start.weights_for(task) if start else None
        part = score(*shape) if emit == "score" else network(*shape, weights)
    else:
        part = _part(task, emit, objective, max_qubits, controlled, precision, site)
    return replace(part, forecast=site.forecast(part.circuit)) if site else part


def _part(
    task: Task,
    emit: str,
    objective: Objective,
    max_qubits: int | None,
    controlled: bool,
    precision: int | None,
    site: Site | None,
) -> Compiled:
    problem, names, layout = task.problem, task.encoding.input_names, Layout.of(task.problem.network)
    check_searched(layout)
    if emit == "prepare":
        circuit = preparation_circuit(layout, controlled, names)
        if max_qubits is not None and circuit.qubits > max_qubits:
            raise DOES_NOT_FIT.error(f"the preparation needs {circuit.qubits} qubits, and --max-qubits is {max_qubits}")
        return Compiled(task, emit, objective, circuit, layout)
    precision = (precision or default_precision(problem)) if emit == "counting" else 0
    PRECISION.check(precision)
    assembler = assemble_at(site, task, objective, max_qubits, controlled + (emit == "flag") + precision)
    circuit = assembler.counting(precision) if precision else getattr(assembler, emit)(controlled)
    return Compiled(task, emit, objective, circuit, layout, assembler.computation)


def assemble(
    problem: Problem,
    objective: Objective = "balanced",
    max_qubits: int | None = None,
    reserved: int = 0,
    input_names: Sequence[str] = (),
) -> Assembler:
    """Synthesize the oracle, leaving `reserved` of `max_qubits` for the qubits that a circuit will add."""
    computation = synthesize(problem, objective, max_qubits, reserved=reserved)
    may_widen = objective != "qubits" and (max_qubits is None or computation.qubits + reserved < max_qubits)
    return Assembler(Layout.of(problem.network), computation, input_names, may_widen)


def assemble_for_device(
    problem: Problem, qubits: int | None, reserved: int = 0, input_names: Sequence[str] = ()
) -> Assembler:
    """For a noisy device of so many qubits. Routing eats small savings, so the narrowest nearly cheapest oracle."""
    points = frontier(problem, "cx", reserved)
    fitting = [point for point in points if qubits is None or point.qubits <= qubits] or points[:1]
    narrowest = next(point for point in fitting if point.cost <= NEARLY_CHEAPEST * fitting[-1].cost)
    return assemble(problem, "cx", narrowest.qubits, reserved, input_names)


def assemble_at(
    site: Site | None, task: Task, objective: Objective, max_qubits: int | None, reserved: int = 0
) -> Assembler:
    """With a device and no other choice of shape, the oracle that `run` would send there."""
    if site and objective == "balanced" and max_qubits is None:
        return assemble_for_device(task.problem, site.qubits, reserved, task.encoding.input_names)
    return assemble(task.problem, objective, max_qubits, reserved, task.encoding.input_names)


def search_circuit(
    problem: Problem, schedule: Schedule, objective: Objective = "balanced", max_qubits: int | None = None
) -> Circuit:
    """The search of a bare problem, with nothing counted."""
    return assemble(problem, objective, max_qubits).search(schedule)


def open_site(device: Any) -> Site | None:
    if device is None:
        return None
    from qnnc.compiler.forecasting import Site

    return Site.of(device)


def method_of(task: Task, method: Method | str | None) -> Method:
    return parse_method(method) if isinstance(method, str) else method or task.method


def default_precision(problem: Problem) -> int:
    """Counting qubits enough for an error of about sqrt(t) in t."""
    return ((problem.network.space - 1).bit_length() + 1) // 2 + 3


def check_options(optimize: str, max_qubits: int | None) -> Objective:
    if optimize not in OBJECTIVES:
        raise BAD_OPTION.error(f"there is no objective {quoted(optimize)}", did_you_mean(optimize, OBJECTIVES))
    if max_qubits is not None and max_qubits < 1:
        raise BAD_OPTION.error(f"--max-qubits must be 1 or more, not {max_qubits}")
    return optimize


def _check_part(emit: str, controlled: bool, precision: int | None, start: Trained | None) -> None:
    if emit not in EMITS:
        raise BAD_OPTION.error(f"there is no part {quoted(emit)} to emit", did_you_mean(emit, EMITS))
    if controlled and emit in ("search", "counting"):
        raise BAD_OPTION.error(
            f"--emit {emit} ends in a measurement, so it cannot be controlled", "--emit step is one iteration"
        )
    if precision is not None and (emit != "counting" or precision < 1):
        raise BAD_OPTION.error("--precision is the number of counting qubits: 1 or more, with --emit counting")
    if start is not None and emit != "network":
        raise BAD_OPTION.error(
            "--start alone gives the weights of --emit network", "to search near a model, add --radius"
        )
