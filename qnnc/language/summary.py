"""`qnnc check`: every error in a program, or what its searches amount to."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Any

from qnnc.diagnostics import Collector, Span, counted, printable
from qnnc.files import PathLike
from qnnc.language.errors import ABOVE_CEILING
from qnnc.language.forms import as_call
from qnnc.language.loading import Program
from qnnc.language.networks import ANY_SHAPE, check_layers
from qnnc.language.searches import Search
from qnnc.limits import WEIGHT_QUBITS
from qnnc.problem.method import describe
from qnnc.problem.network import Network
from qnnc.problem.task import Task
from qnnc.syntax.numbers import format_number
from qnnc.syntax.tree import Name


@dataclass(frozen=True)
class LayerSummary:
    """One layer of a search's network."""

    name: str
    nodes: int
    qubits: int  # a weight that layers share counts in the first of them
    description: str

    def __str__(self) -> str:
        return f"{self.name}: {self.description}, {counted(self.qubits, 'qubit')}"


def _layer_summaries(network: Network) -> tuple[LayerSummary, ...]:
    summaries = []
    for depth, layer in enumerate(network.layers):
        qubits = sum(variable.qubits for variable, slot in network.variables.items() if slot.layer == depth)
        summaries.append(LayerSummary(layer.name, len(layer.nodes), qubits, layer.describe()))
    return tuple(summaries)


@dataclass(frozen=True, repr=False)
class Summary:
    """What a search amounts to. The scores are in the goal's metric, over the training rows."""

    search: str
    rows: int
    held_out: int
    inputs: int
    outputs: int
    layers: tuple[LayerSummary, ...]
    weight_qubits: int
    space: int
    metric: str
    goal: int
    total: int
    ceiling: int
    baseline: int
    margin: str
    nonzero: int | None
    scoring: str  # the whole goal, where the score is in points
    method: str
    alternatives: tuple[tuple[LayerSummary, ...], ...]  # the layers of the other networks that training may choose
    notes: tuple[str, ...]

    @classmethod
    def of(cls, task: Task) -> Summary:
        network, rows, goal = task.problem.network, task.problem.rows, task.problem.goal
        return cls(
            search=task.name,
            rows=len(rows),
            held_out=len(task.held_out) if task.held_out else 0,
            inputs=rows.inputs.shape[1],
            outputs=rows.targets.shape[1],
            layers=_layer_summaries(network),
            weight_qubits=network.weight_qubits,
            space=network.space,
            metric=task.problem.score_unit,
            goal=goal.at_least,
            total=task.problem.perfect_score,
            ceiling=task.problem.ceiling,
            baseline=task.problem.baseline,
            margin=format_number(goal.margin),
            nonzero=goal.max_nonzero,
            scoring=task.problem.describe_goal() if task.problem.score_unit == "points" else "",
            method=describe(task.method),
            alternatives=tuple(map(_layer_summaries, task.alternatives)),
            notes=task.notes,
        )

    def to_json(self) -> dict[str, Any]:
        # Python refuses to write, or to read, a whole number of more than 4,300 digits.
        return {**asdict(self), "space": self.space if self.weight_qubits <= WEIGHT_QUBITS.most else None}

    def __repr__(self) -> str:
        def score(right: int) -> str:
            return f"{right:,} of {self.total:,} {self.metric} ({right / self.total:.1%})"

        space = f"{self.space:,}" if self.space < 10**15 else f"about 10^{math.log10(self.space):.1f}"
        held_out = f" and {self.held_out:,} held out" if self.held_out else ""
        shape = f"{counted(self.inputs, 'input')}, {counted(self.outputs, 'output')}"
        goal = score(self.goal)
        if self.margin != "0":
            goal += f", by a margin of {self.margin}"
        if self.nonzero is not None:
            goal += f", with at most {self.nonzero} non-zero weights"
        ceiling = score(self.ceiling)
        if self.ceiling < self.total:
            ceiling += ", since some rows contradict each other"
        facts = [
            ("data", f"{counted(self.rows, 'row')}{held_out}; {shape}"),
            *(("layer", str(layer)) for layer in self.layers),
            ("weight qubits", f"{self.weight_qubits:,}, for {space} candidates"),
            *(("or", "; ".join(map(str, layers))) for layers in self.alternatives),
            ("goal", self.scoring or goal),
            ("ceiling", ceiling),
            ("baseline", f"{score(self.baseline)}, by always giving the majority's answer"),
            ("method", self.method),
            *(("note", note) for note in self.notes),
        ]
        return "\n".join([f"search {self.search}", *(f"  {name:<14} {printable(fact)}" for name, fact in facts)])


def check(
    program: PathLike | Task, search: str | None = None, constants: Mapping[str, object] | None = None
) -> Summary:
    """Check a program or a task, and describe its search. A goal above the ceiling is an error here."""
    if isinstance(program, Task):
        return _summarize(program, None, stated=True)
    loaded = Program.from_file(program, constants)
    found = check_program(loaded, search)
    if len(found) > 1:
        loaded.search(None)  # raises the error that lists them
    return found[0][1]


def check_program(program: Program, search: str | None = None, module: bool = False) -> list[tuple[Search, Summary]]:
    """Check one search, or else all of them and every unused declaration. A `module` need not have a search."""
    names: list[str | None] = list(program.main.declared("search"))
    if search or not (names or module):
        names = [search]  # in a program with no search, asking for one raises the error that says so
    found, faults = [], Collector()
    for name in names:
        with faults.step():
            each = program.search(name)
            summary = _summarize(each.task, each.goal_span or each.declaration.span, stated=each.goal_span is not None)
            found.append((each, summary))
    if search is None:
        _check_unused(program, faults)
    faults.finish()
    return found


def _check_unused(program: Program, faults: Collector) -> None:
    """Check each data set and network with its default arguments.

    One that has a parameter with no default, or that another builds on with `from`, is checked only for its form.
    """
    main = program.main
    statements = (statement for each in main.declared("dataset").values() for statement in each.block)
    calls = (as_call(base) for each in statements if each.word == "from" for base in each.arguments)
    bases = {call.name for call in calls if call}
    for kind in ("dataset", "network"):
        for name, declaration in main.declared(kind).items():
            with faults.step():
                declaration.statements()
                use = Name(declaration.span, name)
                if None in declaration.parameters.values():
                    continue
                if kind == "network":
                    check_layers(*main.instantiate(kind, use, main.scope, ANY_SHAPE))
                elif name not in bases and declaration not in program.datasets:
                    program.datasets.read(*main.instantiate(kind, use, main.scope))


def _summarize(task: Task, span: Span | None, stated: bool) -> Summary:
    summary = Summary.of(task)
    # `best` has no use for the default goal.
    if summary.goal > summary.ceiling and (stated or task.method.needs_goal):
        share = format_number(Fraction(1000 * summary.ceiling // summary.total, 10))
        raise ABOVE_CEILING.error(
            f"the goal is {summary.goal:,} of {summary.total:,} {summary.metric}, but the ceiling is "
            f"{summary.ceiling:,}: rows with equal inputs have different targets",
            f"ask for `goal {task.problem.goal.metric} >= {share}%` or less, "
            "or add inputs or bits that tell those rows apart",
            span,
        )
    return summary
