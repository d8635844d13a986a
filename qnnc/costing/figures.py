"""The figures of an estimate, as text and as JSON."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from qnnc.circuit.circuit import Circuit, runs
from qnnc.circuit.cost import Cost, Counts
from qnnc.circuit.depth import circuit_cost
from qnnc.compiler.forecasting import Forecast
from qnnc.compiler.iterations import SearchPlan
from qnnc.compiler.searches import SearchAssembler
from qnnc.costing.surface_code import PhysicalCost
from qnnc.diagnostics import counted, printable
from qnnc.problem.task import Task
from qnnc.synth.objectives import Point
from qnnc.tables import aligned, magnitude, percent

if TYPE_CHECKING:
    from qnnc.costing.runs import RunEstimate

_HEADINGS = {
    "qubits": "qubits",
    "toffolis": "Toffolis",
    "cx": "CX",
    "t": "T",
    "rotations": "rotations",
    "erasures": "erasures",
    "depth": "depth",
    "t_depth": "T-depth",
}
_BY_STAGE = ("toffolis", "cx", "t", "rotations")  # the counts that are also shown for each stage and node


@dataclass(frozen=True)
class Figures(Cost):
    """The cost of one circuit. Toffolis, relative-phase ones too, are counted before lowering, and the rest after."""

    qubits: int


@dataclass(frozen=True)
class Share:
    """What one stage or node spends, compute and uncompute together."""

    stage: str
    node: int | None
    oracle: Counts
    search: Counts | None

    @property
    def label(self) -> str:
        return self.stage if self.node is None else f"{self.stage}[{self.node}]"

    def to_json(self) -> dict[str, Any]:
        counts = {"oracle": self.oracle._asdict(), "search": self.search and self.search._asdict()}
        return {"stage": self.stage, "node": self.node, **counts}


@dataclass(frozen=True, repr=False)
class Estimate:
    """What a task costs.

    With `run`, the method is a loop around many circuits. `search` is then the total of a whole run, and the other
    figures are those of a typical circuit in it.
    """

    optimize: str
    strategy: str
    space: int
    oracle: Figures
    iteration: Figures
    search: Figures | None  # None where the iterations are not known; `notes` then says why
    plan: SearchPlan | None
    stages: tuple[Share, ...]
    nodes: tuple[Share, ...]
    notes: tuple[str, ...]
    frontier: tuple[Point, ...] | None = None
    device: Forecast | None = None
    run: RunEstimate | None = None
    circuit: Figures | None = None  # the typical one of a run
    physical: PhysicalCost | None = None

    @property
    def solutions(self) -> int | None:
        if self.run:
            return self.run.solutions
        return self.plan.solutions if self.plan else None

    @property
    def success(self) -> float | None:
        """The chance that the search meets the goal, or the share of the simulated runs that did."""
        if self.run:
            return self.run.met_goal / self.run.runs
        return self.plan.success if self.plan else None

    @property
    def oracle_calls(self) -> int | None:
        if self.run:
            return self.run.gates.oracle_calls
        return self.plan.schedule.calls if self.plan else None

    @property
    def classical_evaluations(self) -> int | None:
        """N / t: how many guesses find a solution, on average."""
        solutions = self.solutions
        if not solutions:
            return None
        return (2 * self.space + solutions) // (2 * solutions)  # rounded in integers, since N may not fit in a float

    def to_json(self) -> dict[str, Any]:
        plan = self.plan
        found: dict[str, Any] = {
            "optimize": self.optimize,
            "strategy": self.strategy,
            "space": self.space,
            "solutions": self.solutions,
            "iterations": plan.schedule.iterations if plan else self.oracle_calls,
            "iterations_from": "simulated" if self.run else plan and plan.source,
            "success": self.success,
            "oracle_calls": self.oracle_calls,
            "share": plan and plan.share,
            "share_interval": plan and plan.share_interval,
            **(plan.levels.to_json() if plan and plan.levels else {}),
            "classical_evaluations": self.classical_evaluations,
            "oracle": asdict(self.oracle),
            "iteration": asdict(self.iteration),
            "search": self.search and asdict(self.search),
            "stages": [share.to_json() for share in self.stages],
            "nodes": [share.to_json() for share in self.nodes],
            "notes": list(self.notes),
        }
        if self.frontier is not None:
            found["frontier"] = [point._asdict() for point in self.frontier]
        if self.device:
            found["device"] = self.device.to_json()
        if self.run:
            found["run"] = self.run.to_json()
        if self.circuit:
            found["circuit"] = asdict(self.circuit)
        if self.physical:
            found["physical"] = self.physical.to_json()
        return found

    def __repr__(self) -> str:
        sections = [self.run.table().text()] if self.run else []
        sections += [f"--optimize {self.optimize}: {self.strategy}", self._totals()]
        if self.plan and self.plan.levels:
            sections.append(self.plan.levels.table())
        sections += [self._shares(), self._remarks()]
        if self.frontier is not None:
            sections.append(_frontier_table(self.frontier, self.optimize))
        if self.device:
            sections.append(f"the typical circuit {self.device}" if self.run else str(self.device))
        if self.physical:
            sections.append(self.physical.table().text())
        return "\n\n".join(filter(None, sections))

    def _totals(self) -> str:
        keys = [key for key in _HEADINGS if key != "erasures" or self.iteration.erasures]

        def row(name: str, figures: Figures, spell: Callable[[int], str] = "{:,}".format) -> tuple[str, ...]:
            return (name, *(spell(getattr(figures, key)) for key in keys))

        rows = [row("one oracle", self.oracle), row("one iteration", self.iteration)]
        if self.circuit:
            rows.append(row("typical circuit", self.circuit))
        if self.search and self.run and self.run.gates.sampled:
            rows.append(row("whole run, about", self.search, magnitude))
        elif self.search:
            rows.append(row("whole run" if self.run else "whole search", self.search))
        return aligned([("", *(_HEADINGS[key] for key in keys)), *rows])

    def _shares(self) -> str:
        def cells(counts: Counts | None) -> list[str]:
            return [f"{getattr(counts, key):,}" for key in _BY_STAGE] if counts else []

        rows = []
        for stage in self.stages:
            nodes = [node for node in self.nodes if node.stage == stage.stage]
            for share in (stage, *nodes):
                label = share.label if share is stage else f"  {share.label}"
                rows.append((label, *cells(share.oracle), *cells(share.search)))
        titles = ["oracle Toffolis", "CX", "T", "rotations"]
        if self.plan:
            titles += ["search Toffolis", "CX", "T", "rotations"]
        return aligned([("stage", *titles), *rows])

    def _remarks(self) -> str:
        lines = [printable(note) for note in self.notes]
        if self.plan and self.plan.success is not None:
            lines.append(
                f"{counted(self.plan.schedule.calls, 'oracle call')} for {percent(self.plan.success)} success; "
                f"classical guessing evaluates the network N/t = {self.classical_evaluations:,} times on average"
            )
        return "\n".join(lines)


def _frontier_table(frontier: tuple[Point, ...], optimize: str) -> str:
    heading = ("qubits", {"t": "T", "depth": "depth"}.get(optimize, "CX"))
    points = [(f"{point.qubits:,}", f"{point.cost:,}") for point in frontier]
    strategies = ["strategy", *(point.strategy for point in frontier)]
    lines = zip(aligned([heading, *points], left=0).splitlines(), strategies, strict=True)
    return "frontier of one oracle\n" + "\n".join(f"{line}  {words}" for line, words in lines)


def figures_of(circuit: Circuit) -> Figures:
    return Figures(**asdict(circuit_cost(circuit)), qubits=circuit.qubits)


def oracle_estimate(task: Task, optimize: str, assembler: SearchAssembler, search: Circuit | None) -> Estimate:
    """The figures of one oracle and one iteration, and the gates by stage, of the search too where it is given."""
    oracle, layers = assembler.oracle(), [layer.name for layer in assembler.problem.network.layers]
    stages, nodes = _shares(oracle, search, layers)
    strategy, space = assembler.computation.strategy, task.problem.network.space
    iteration = figures_of(assembler.step())
    return Estimate(optimize, strategy, space, figures_of(oracle), iteration, None, None, stages, nodes, notes=())


def _shares(oracle: Circuit, search: Circuit | None, layers: list[str]) -> tuple[tuple[Share, ...], tuple[Share, ...]]:
    """The gates of each stage, and of each node. The network's layers come first."""
    totals: dict[tuple[str, int | None], list[Counts]] = {}
    for column, circuit in enumerate(filter(None, (oracle, search))):
        for run, times in runs(circuit.body):
            for key in {(run.stage, None), (run.stage, run.node)}:
                both = totals.setdefault(key, [Counts(), Counts()])
                both[column] = both[column].plus(run.counts, times)
    order = list(dict.fromkeys([*layers, *(stage for stage, _ in totals)]))
    keys = sorted(totals, key=lambda key: (order.index(key[0]), key[1] or 0))
    shares = [Share(*key, totals[key][0], totals[key][1] if search else None) for key in keys]
    return tuple(each for each in shares if each.node is None), tuple(each for each in shares if each.node is not None)
