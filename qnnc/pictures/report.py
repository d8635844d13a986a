"""`qnnc.report`: train a task, and put the network, the search and the circuit on one page."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from html import escape
from typing import Any

from qnnc.arguments import checked
from qnnc.compiler.compiling import check_options, method_of
from qnnc.compiler.errors import NO_SOLUTION
from qnnc.diagnostics import QnncError, counted
from qnnc.extras import require
from qnnc.files import PathLike, write_file
from qnnc.pictures import charts
from qnnc.pictures.drawing import draw
from qnnc.pictures.page import Section, page
from qnnc.pictures.report_circuits import search_sections, step_sections
from qnnc.problem.method import Method, Piecewise, describe
from qnnc.problem.task import Task
from qnnc.progress import Progress, silent
from qnnc.search.record import Epoch
from qnnc.search.result import Result
from qnnc.search.running import run
from qnnc.simulate.errors import WORK_LIMIT
from qnnc.synth.computation import Objective

STAND_IN = Piecewise(epochs=10_000)  # It runs where the program's method cannot, or leaves no training curve.
MOST_CURVE_POINTS = 1000
MOST_MATRICES = 6


@dataclass(frozen=True, repr=False)
class Report:
    """An HTML page, and the run that it describes. It shows itself in Jupyter."""

    html: str
    result: Result

    def __repr__(self) -> str:
        return f"<qnnc report: {len(self.html):,} characters of HTML>"

    @checked
    def save(self, path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
        write_file(path, self.html, inputs)

    def _repr_html_(self) -> str:
        return f'<iframe sandbox style="width:100%;height:900px;border:0" srcdoc="{escape(self.html)}"></iframe>'


class _Curve:
    """Keeps an even sample of the epochs, however many come, and each that set a new best."""

    def __init__(self) -> None:
        self._sample: list[Epoch] = []
        self._rises: list[Epoch] = []
        self._last: list[Epoch] = []
        self._stride = 1

    def __call__(self, epoch: Epoch) -> None:
        self._last = [epoch]
        if not self._rises or epoch.best > self._rises[-1].best:
            self._rises.append(epoch)
        if epoch.epoch % self._stride == 0:
            self._sample.append(epoch)
        if len(self._sample) >= MOST_CURVE_POINTS:
            self._sample, self._stride = self._sample[1::2], 2 * self._stride

    def epochs(self) -> list[Epoch]:
        return sorted({*self._sample, *self._rises, *self._last})


def report(
    task: Task,
    *,
    method: Method | str | None = None,
    seed: int | None = 0,
    optimize: Objective = "balanced",
    max_qubits: int | None = None,
    progress: Progress = silent,
) -> Report:
    """The page, from a run on the exact backend. Needs the `plot` extra."""
    require("matplotlib", "plot")
    check_options(optimize, max_qubits)
    task = replace(task, method=method_of(task, method))
    options = {"seed": seed, "optimize": optimize, "max_qubits": max_qubits, "gates": True, "progress": progress}
    if task.method.stepwise:
        result, curve = _train(task, **options)
        success, *circuit = step_sections(task, result.gates, optimize, max_qubits)
    else:
        success, *circuit = search_sections(task, optimize, max_qubits, progress)
        result, curve = _train(task, **options)
    network, rows = task.networks[result.network], task.problem.rows
    shape = network.describe_shape() if all(layer.is_dense for layer in network.layers) else "convolutional"
    about = f"A {shape} threshold network of {counted(network.weight_qubits, 'weight qubit')}, on {len(rows):,} rows."
    title = f"{task.sources[0].name}: {task.name}" if task.sources else task.name
    sections = [
        *_outcome(task, result),
        _training(task, result, curve),
        success,
        *_confusion(result),
        *circuit,
    ]
    return Report(page(title, about, sections), result)


def _train(task: Task, **options: Any) -> tuple[Result, _Curve]:
    """Run the task, with `STAND_IN` if its own method is refused."""
    curve = _Curve()
    try:
        result = run(task, trace=curve, **options)
    except QnncError as error:
        if (reason := error.diagnostics[0]).code not in (WORK_LIMIT, NO_SOLUTION):
            raise
        curve = _Curve()
        result = run(task, method=STAND_IN, trace=curve, **options)
        note = f"{describe(task.method)} could not run, so piecewise stands in: {reason.message}"
        result = replace(result, notes=(note, *result.notes))
    if result.interrupted:
        raise KeyboardInterrupt
    return result, curve


def _outcome(task: Task, result: Result) -> Iterator[Section]:
    tables = [result.summary()]
    if result.model:
        tables.append(result.accuracies())
    yield Section(
        f"The goal was {'met' if result.found else 'not met'}",
        "",
        tables=tables,
        notes=(*task.notes, *result.notes),
        wide=True,
    )
    if result.model:
        about = "A node fires when its weighted sum is above its threshold."
        if result.model.network.layers[-1].activation == "argmax":
            about += " In the argmax layer, only the node with the highest sum less its threshold fires."
        about += " Blue weights are positive, orange negative."
        yield Section("The trained network", about, [(draw(result), "")], result.model.tables(), wide=True)


def _training(task: Task, result: Result, curve: _Curve) -> Section:
    about = f"The score of the whole network, under {result.method}."
    if task.method.one_circuit and not result.epochs:
        about = "One fixed circuit has no curve, so this is piecewise training of the same program."
        curve = _train(replace(task, method=STAND_IN), seed=result.seed)[1]
    if not (epochs := curve.epochs()):
        return Section("Training", "The starting weights could not be bettered or met the goal, so no epoch was run.")
    if result.choosing_epochs:
        about += " The shaded epochs chose the network and its price. The score falls at each fresh start."
    chart = charts.training_chart(epochs, task.problem.score_unit, task.problem.goal.at_least, result.choosing_epochs)
    return Section("Training", about, [(chart, "")])


def _confusion(result: Result) -> Iterator[Section]:
    sides = [("training rows", result.training), ("held-out rows", result.held_out)]
    matrices = [(each, name) for name, side in sides if side for each in side.confusion[:MOST_MATRICES]]
    if matrices:
        pictures = [(charts.confusion_chart(each), name) for each, name in matrices]
        yield Section("Confusion matrix", "Rows by their true and their predicted label.", pictures, wide=True)
