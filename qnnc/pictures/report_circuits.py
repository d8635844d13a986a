"""The sections of a report on the circuits that the program's method runs."""

from __future__ import annotations

from dataclasses import replace

from qnnc.circuit.schedule import Schedule
from qnnc.compiler.compiling import assemble
from qnnc.costing.figures import Estimate, oracle_estimate
from qnnc.diagnostics import QnncError, counted
from qnnc.errors import LIMIT
from qnnc.pictures import charts
from qnnc.pictures.canvas import Picture
from qnnc.pictures.circuits import circuit_picture
from qnnc.pictures.drawing import draw_circuit
from qnnc.pictures.levels import LEVELS_TITLE
from qnnc.pictures.page import Section
from qnnc.problem.task import Task
from qnnc.progress import Progress
from qnnc.search.random_baseline import count_quickly
from qnnc.search.run_gates import RunGates, assemble_round
from qnnc.synth.computation import Objective, SynthesisOptions
from qnnc.synth.objectives import frontier, frontier_with, planner_for
from qnnc.tables import ResultTable

_SUCCESS = "Success against iterations"
_CIRCUIT = "The circuit"


def search_sections(task: Task, optimize: Objective, max_qubits: int | None, progress: Progress) -> list[Section]:
    """For a method that searches all the weights at once. The section on success comes first."""
    solutions = count_quickly(task.problem)
    sections = [_success(task, solutions)]
    if not task.problem.network.weight_qubits:
        return sections
    try:
        planner = planner_for(task.problem, optimize, progress)
        assembler = assemble(task.problem, SynthesisOptions(optimize, max_qubits), progress=progress, planner=planner)
    except QnncError as error:
        if (reason := error.diagnostics[0]).code != LIMIT:
            raise
        return [*sections, Section(_CIRCUIT, f"It is too large to compile. There are {reason.message}.")]
    costs = replace(oracle_estimate(task, optimize, assembler, None), frontier=tuple(frontier_with(planner, optimize)))
    picture = draw_circuit(task, solutions, assembler)
    if picture.title == LEVELS_TITLE:
        return [*sections, *_nested_sections(costs, picture)]
    return [*sections, *_oracle_sections("The search of all weights at once.", costs, picture)]


def step_sections(task: Task, gates: RunGates | None, optimize: Objective, max_qubits: int | None) -> list[Section]:
    """For piecewise training, which never runs the oracle on all the weights. The section on success comes first."""
    if not gates or not gates.typical.problem:
        return [Section(_CIRCUIT, "None of the run's circuits was compiled, or it needed none.")]
    problem, iterations = gates.typical.problem, gates.typical.schedule.iterations
    assembler = assemble_round(problem, True, optimize, max_qubits)
    costs = oracle_estimate(task, optimize, assembler, None)
    costs = replace(costs, frontier=tuple(frontier(problem, optimize)))
    searched = counted(problem.network.weight_qubits, "weight qubit")
    about = f"This is a typical step of the run, which searches {searched}."
    picture = circuit_picture(assembler.search(Schedule(1)), assembler.layout, iterations)
    success = (
        f"For a typical step, of {problem.network.space:,} weight vectors, in the slowest case: one solution. "
        "A step does not know how many it has, so each round runs a random number of iterations."
    )
    return [
        Section(_SUCCESS, success, [(charts.success_chart(1, problem.network.space), "")]),
        *_oracle_sections(about, costs, picture),
    ]


def _oracle_sections(about: str, costs: Estimate, picture: Picture) -> list[Section]:
    about += f" One oracle takes {_oracle_cost(costs)}. A dot marks the weights that a stage uses."
    return [Section(_CIRCUIT, about, [(picture, "")], wide=True), *_cost_sections(costs, "one oracle")]


def _nested_sections(costs: Estimate, picture: Picture) -> list[Section]:
    """`costs` are those of the plain search, whose oracle the levels may never call."""
    about = (
        "A nested search. Each iteration of a level runs its test and the reflection once, and the inner levels twice. "
        f"For comparison, the plain search's oracle takes {_oracle_cost(costs)}."
    )
    return [Section(_CIRCUIT, about, [(picture, "")], wide=True), *_cost_sections(costs, "the plain search's oracle")]


def _oracle_cost(costs: Estimate) -> str:
    oracle = costs.oracle
    gates = f"{oracle.cx:,} CX and {oracle.t:,} T"
    return f"{counted(oracle.qubits, 'qubit')}, {gates} under --optimize {costs.optimize}: {costs.strategy}"


def _cost_sections(costs: Estimate, oracle: str) -> list[Section]:
    points = [(f"{point.qubits:,}", f"{point.cost:,}") for point in costs.frontier or ()]
    return [
        Section(
            "Where the gates go",
            f"The gates of {oracle}, with computing and uncomputing together.",
            [(charts.gates_chart(costs), "")],
        ),
        Section(
            "Qubits against gates",
            f"The frontier of {oracle}. --max-qubits picks a point of it.",
            [(charts.frontier_chart(costs), "")],
            [ResultTable([("qubits", "cost"), *points])],
        ),
    ]


def _success(task: Task, solutions: int | None) -> Section:
    title, space = _SUCCESS, task.problem.network.space
    among = f"{space:,}" if space < 10**15 else f"about 2^{space.bit_length() - 1}"
    if solutions == 0:
        return Section(title, f"None of the {among} weight vectors meets the goal, so no search can succeed.")
    if solutions is None:
        about = f"With {among} weight vectors, a count would take too long. This is the slowest case: one solution."
    else:
        about = f"Plain Grover search, without noise. By a classical count, {solutions:,} of {among} meet the goal."
    return Section(title, about, [(charts.success_chart(solutions or 1, space), "")])
