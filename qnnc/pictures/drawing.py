"""`qnnc.draw`: a network, or the circuit that searches for it."""

from __future__ import annotations

from qnnc.circuit.schedule import Schedule
from qnnc.compiler.compiling import check_options, search_circuit
from qnnc.compiler.errors import NO_SOLUTION
from qnnc.compiler.planning import plan_search
from qnnc.diagnostics import QnncError
from qnnc.errors import BAD_OPTION
from qnnc.ir.layout import Layout
from qnnc.model.model import Model
from qnnc.pictures.canvas import Picture
from qnnc.pictures.circuits import circuit_picture
from qnnc.pictures.networks import network_picture
from qnnc.problem.problem import Problem
from qnnc.problem.task import Task
from qnnc.search.chance import count_quickly
from qnnc.search.result import Result

SUBJECTS = ("network", "circuit")


def draw(
    subject: Task | Model | Result, what: str = "network", *, optimize: str = "balanced", max_qubits: int | None = None
) -> Picture:
    """The network of a task, a model or a result; or, with `what="circuit"`, the blocks of a task's search."""
    if what not in SUBJECTS:
        raise BAD_OPTION.error(f"cannot draw {what!r}", "choose `network` or `circuit`")
    if what == "circuit":
        if not isinstance(subject, Task):
            raise BAD_OPTION.error("a trained model has no search circuit", "draw the circuit of its program")
        circuit = search_circuit(subject.problem, Schedule(1), check_options(optimize, max_qubits), max_qubits)
        return circuit_picture(circuit, Layout.of(subject.problem.network), _iterations(subject))
    if isinstance(subject, Task):
        return network_picture(subject.problem.network, subject.encoding)
    if (model := subject.model if isinstance(subject, Result) else subject) is None:
        raise BAD_OPTION.error("this run measured no network, so there is none to draw")
    return network_picture(model.network, model.encoding)


def _iterations(task: Task) -> int | None:
    def count(problem: Problem) -> int:
        if solutions := count_quickly(problem):
            return solutions
        raise NO_SOLUTION.error("no count")

    try:
        return plan_search(task.problem, task.method, count=count).schedule.iterations
    except QnncError as error:
        if error.diagnostics[0].code != NO_SOLUTION:
            raise
        return None
