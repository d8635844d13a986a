"""Writes out each circuit that a run measures."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeAlias

from qnnc.circuit.schedule import Schedule
from qnnc.compiler.compiling import check_options
from qnnc.diagnostics import QnncError, counted
from qnnc.emit.formats import format_named
from qnnc.emit.spelling import RESULT
from qnnc.emit.writer import write
from qnnc.errors import CANNOT_WRITE
from qnnc.files import PathLike, write_file
from qnnc.limits import Limit
from qnnc.problem.problem import Problem
from qnnc.problem.step import AnyStep
from qnnc.problem.task import Task
from qnnc.search.record import Session
from qnnc.search.run_gates import assemble_round
from qnnc.simulate.arrays import Array
from qnnc.syntax.numbers import format_number

Caption: TypeAlias = Callable[[int], Sequence[str]]  # gives the lines for a round's goal

KEPT_CIRCUITS = Limit(5000, "circuits kept from one run; the run goes on, and later ones are not written")


class CircuitDump:
    """Writes each circuit that it is given into a folder, for `--keep-circuits`.

    After a failure it writes no more, and says so in the record. Training goes on.
    """

    def __init__(
        self, folder: PathLike, task: Task, session: Session, optimize: str | None, max_qubits: int | None
    ) -> None:
        self._objective, self._max_qubits = check_options(optimize or "balanced", max_qubits), max_qubits
        self._folder, self._task, self._session, self._seen = Path(folder), task, session, 0
        try:
            self._folder.mkdir(exist_ok=True)
        except OSError as fault:
            raise CANNOT_WRITE.error(f"cannot make the folder {folder}: {str(fault.strerror).lower()}") from fault
        if any(self._folder.glob("*.qasm")):
            raise CANNOT_WRITE.error(f"{folder} holds circuits already", "name a new or empty folder")

    def add_search(self, problem: Problem, schedule: Schedule) -> None:
        """Keep the latest round, which searched every weight."""
        self._add(f"round{self._session.record.rounds:05}", problem, schedule, is_step=False, caption=())

    def add_step(self, step: AnyStep, goals: Array, iterations: Array, caption: Caption | None = None) -> None:
        """Keep the rounds of the latest epoch, one for each of `goals`.

        A step whose problem is not the task's own network has a `caption`, which says what a goal stands for.
        """
        for number, goal in enumerate(goals.tolist()):
            name = f"epoch{self._session.record.epochs:05}-round{number + 1}"
            schedule = Schedule(int(iterations[number]))
            self._add(name, step.round(goal), schedule, is_step=True, caption=caption(goal) if caption else ())

    def _add(self, name: str, problem: Problem, schedule: Schedule, is_step: bool, caption: Sequence[str]) -> None:
        record = self._session.record
        if record.circuits_missing:
            return
        self._seen += 1
        if self._seen == KEPT_CIRCUITS.most + 1:
            record.notes.append(f"only the first {KEPT_CIRCUITS.most:,} circuits were kept")
        if self._seen <= KEPT_CIRCUITS.most and problem.network.weight_qubits:
            try:
                self._write(name, problem, schedule, is_step, caption)
            except QnncError as error:
                reason = error.diagnostics[0]
                if self._seen == 1 and reason.code != CANNOT_WRITE:
                    raise  # the options are at fault, and no training is lost yet
                record.circuits_missing = True
                record.notes.append(f"the circuits from {name} on were not kept: {reason.message}")

    def _write(self, name: str, problem: Problem, schedule: Schedule, is_step: bool, caption: Sequence[str]) -> None:
        input_names = () if caption else self._task.encoding.input_names
        if schedule.nesting and self._session.assembler:
            assembler = self._session.assembler(problem)  # the levels were chosen to fit this one
        else:
            assembler = assemble_round(problem, is_step, self._objective, self._max_qubits, input_names)
        header = _header(name, problem, schedule, is_step, caption)
        text = write(assembler.search(schedule), format_named("qasm3"), header=header)
        write_file(self._folder / f"{name}.qasm", text, self._task.sources)


def _header(name: str, problem: Problem, schedule: Schedule, is_step: bool, caption: Sequence[str]) -> list[str]:
    layers = problem.network.layers
    lines = [f"qnnc, {name}: {counted(schedule.iterations, 'iteration')}", f"goal: {problem.describe_goal()}"]
    if schedule.nesting:
        lines.append(f"nested: the iterations are the outermost level's, of {counted(schedule.calls, 'call')} in all")
    if problem.only_output is not None:
        lines.append(f"only {layers[-1].name}[{problem.only_output}] is scored")
    if caption:
        lines += caption
    elif penalty := problem.penalty:
        lines.append(f"penalty: {penalty.amount}, where {layers[penalty.layer].name}[{penalty.node}] is constant")
    elif is_step and problem.only_output is None:
        lines.append("penalty: none that changes which vectors meet this goal")
    for layer in layers:
        for number, node in enumerate(layer.nodes):
            *weights, threshold = (format_number(each[0]) if len(each) == 1 else "?" for each in node.values)
            lines.append(f"{layer.name}[{number}] = [{', '.join(weights)}] > {threshold}")
    return [
        *lines,
        "",
        f"? is searched. {RESULT}[i] is weight qubit i, in the order below. Codes have their lowest bit first.",
    ]
