"""`qnnc.draw`: a network, the circuit that searches for it, or the amplitudes of that search."""

from __future__ import annotations

from functools import partial
from typing import Literal

from qnnc.circuit.schedule import Schedule
from qnnc.circuit.toffolis import GateLevel
from qnnc.compiler.compiling import assemble, check_options, nest_if_asked
from qnnc.compiler.iterations import plan_search
from qnnc.compiler.searches import SearchAssembler
from qnnc.errors import BAD_OPTION
from qnnc.ir.layout import Layout
from qnnc.model.model import Model
from qnnc.pictures.amplitudes import amplitudes_picture
from qnnc.pictures.canvas import Picture
from qnnc.pictures.circuits import circuit_picture
from qnnc.pictures.levels import levels_picture
from qnnc.pictures.networks import network_picture
from qnnc.pictures.oracles import oracle_picture
from qnnc.problem.task import Task
from qnnc.search.amplitudes import Amplification, amplify
from qnnc.search.random_baseline import count_quickly
from qnnc.search.result import Result
from qnnc.simulate.work import within_limit
from qnnc.synth.computation import Objective, SynthesisOptions


def draw(
    subject: Task | Model | Result | Amplification,
    what: Literal["network", "circuit", "amplitudes"] = "network",
    *,
    optimize: Objective = "balanced",
    max_qubits: int | None = None,
    level: GateLevel = "native",
) -> Picture:
    """The network of a task, a model or a result; or the amplitudes that `qnnc.amplify` gave.

    For a task, `what="circuit"` draws the blocks of its search, or with `level="toffoli"` those of its oracle.
    `what="amplitudes"` simulates its search, with the seed 0.
    """
    if level == "toffoli" and what != "circuit":
        raise BAD_OPTION.error("--level is for the picture of a circuit")
    if isinstance(subject, Amplification):
        if what != "circuit":
            return amplitudes_picture(subject)
        subject = subject.task
    if isinstance(subject, Task):
        if what == "amplitudes":
            return amplitudes_picture(amplify(subject, seed=0))
        if what == "network":
            return network_picture(subject.problem.network, subject.encoding)
        options = SynthesisOptions(check_options(optimize, max_qubits), max_qubits)
        assembler = assemble(subject.problem, options, level=level)
        if level == "toffoli":
            return oracle_picture(assembler.computation, assembler.layout)
        return draw_circuit(subject, count_quickly(subject.problem), assembler)
    if what != "network":
        raise BAD_OPTION.error("a trained model has no search circuit", f"draw the {what} of its program")
    if (model := subject.model if isinstance(subject, Result) else subject) is None:
        raise BAD_OPTION.error("this run measured no network, so there is none to draw")
    return network_picture(model.network, model.encoding)


def draw_circuit(task: Task, solutions: int | None, assembler: SearchAssembler) -> Picture:
    """Draw the task's search circuit. `solutions` is the number of solutions, where that is known."""
    problem, method, iterations = task.problem, task.method, None
    if method.nested and solutions != 0 and (plan := within_limit(partial(plan_search, problem, method))):
        if levels := nest_if_asked(plan, method, assembler).levels:
            return levels_picture(levels)
        iterations = plan.schedule.iterations
    elif solutions or not method.needs_count:
        iterations = plan_search(problem, method, count=lambda _: solutions or 0).schedule.iterations
    return circuit_picture(assembler.search(Schedule(1)), Layout.of(problem.network), iterations)
