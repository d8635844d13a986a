"""What `compare` found, as a table and as JSON."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from qnnc.classical.attempts import SolverTime
from qnnc.costing.figures import Estimate
from qnnc.costing.surface_code import SurfaceCode
from qnnc.diagnostics import counted
from qnnc.tables import Displayed, ResultTable, duration, magnitude, percent

_HEADINGS = ("method", "success", "calls", "qubits", "CX", "T", "physical qubits", "time to a solution")


@dataclass(frozen=True)
class QuantumEntry:
    name: str
    estimate: Estimate | None
    reason: str = ""  # why there is no estimate

    @property
    def seconds(self) -> float | None:
        """The time for each success, since a search that fails is run again."""
        found = self.estimate
        return found.physical.seconds / found.success if found and found.physical and found.success else None

    def to_json(self) -> dict[str, Any]:
        figures = self.estimate.to_json() if self.estimate else {}
        kept = ("success", "oracle_calls", "iterations_from", "search", "run", "physical")
        return {"name": self.name, "seconds": self.seconds, "note": self.note(), **{k: figures.get(k) for k in kept}}

    def cells(self) -> tuple[str, ...]:
        found = self.estimate
        if not found:
            return _without_figures(self.name, "no figures")
        assert found.search and found.physical
        success = "unknown" if found.success is None else percent(found.success)
        if found.run:
            success = f"{found.run.met_goal} of {found.run.runs}"
        counts = found.oracle_calls or 0, found.physical.logical_qubits, found.search.cx, found.search.t
        time = "-" if self.seconds is None else duration(self.seconds)
        if found.physical.lower_bound and self.seconds:
            time = f"at least {time}"
        return (self.name, success, *map(magnitude, (*counts, found.physical.qubits)), time)

    def note(self) -> str:
        found = self.estimate
        if not found or not found.physical:
            return self.reason
        parts = [found.physical.options]
        if found.run:
            parts.append(found.run.describe_runs())
            if found.run.gates.sampled:
                parts.append(f"gates from a seeded sample of {counted(found.run.gates.compiled, 'circuit')}")
        elif found.plan and found.plan.source in ("counted", "sampled"):
            parts.append(f"its solutions were {found.plan.source} classically, which is not charged")
        return "; ".join(parts)


@dataclass(frozen=True)
class ClassicalEntry:
    name: str
    timing: SolverTime | None
    reason: str = ""  # why it did not run

    @property
    def seconds(self) -> float | None:
        return self.timing.seconds if self.timing else None

    def to_json(self) -> dict[str, Any]:
        figures = asdict(self.timing) if self.timing else {}
        return {"name": self.name, "seconds": self.seconds, "note": self.note(), **figures}

    def cells(self) -> tuple[str, ...]:
        timing = self.timing
        if not timing:
            return _without_figures(self.name, "not run")
        calls = magnitude(timing.evaluations // timing.solved) if timing.solved and timing.evaluations else "-"
        time = f"none in {duration(timing.spent)}" if timing.seconds is None else duration(timing.seconds)
        return (self.name, f"{timing.solved} of {timing.runs}", calls, "-", "-", "-", "-", time)

    def note(self) -> str:
        timing = self.timing
        if not timing:
            return self.reason
        if timing.proved_none:
            return "it proved that no weights meet the goal"
        if not timing.solved and timing.best_score is not None:
            return f"its best score was {timing.best_score:,}"
        return ""


@dataclass(frozen=True, repr=False)
class Comparison(Displayed):
    goal: str
    machine: SurfaceCode
    time_limit: float
    quantum: tuple[QuantumEntry, ...]
    classical: tuple[ClassicalEntry, ...]
    notes: tuple[str, ...]

    @property
    def verdict(self) -> str:
        quantum, classical = _fastest(self.quantum), _fastest(self.classical)
        if not classical:
            return f"no classical solver met the goal in its {duration(self.time_limit)}"
        if not quantum:
            return f"{classical.name} met the goal, and no quantum method has a time to set beside it"
        winner, loser = sorted([quantum, classical])
        side = "quantum method" if loser is quantum else "classical solver"
        ratio = magnitude(loser.seconds / winner.seconds)
        return f"{winner.name} is {ratio} times as fast as the fastest {side}, {loser.name}"

    def to_json(self) -> dict[str, Any]:
        return {
            "goal": self.goal,
            "machine": asdict(self.machine),
            "time_limit": self.time_limit,
            "quantum": [entry.to_json() for entry in self.quantum],
            "classical": [entry.to_json() for entry in self.classical],
            "verdict": self.verdict,
            "notes": list(self.notes),
        }

    def tables(self) -> list[ResultTable]:
        entries: list[QuantumEntry | ClassicalEntry] = [*self.quantum, *self.classical]
        lines = [
            ("goal", "; ".join((self.goal, *self.notes))),
            ("verdict", self.verdict),
            ("quantum", f"estimated for {self.machine.describe()}; no such machine exists yet"),
            ("classical", f"processor time on this machine, up to {duration(self.time_limit)} each, less tuning"),
            *((entry.name, entry.note()) for entry in entries if entry.note()),
        ]
        return [ResultTable([_HEADINGS, *(entry.cells() for entry in entries)]), ResultTable(lines, header=False)]


class _Timed(NamedTuple):
    seconds: float
    name: str


def _fastest(entries: Iterable[QuantumEntry | ClassicalEntry]) -> _Timed | None:
    return min((_Timed(each.seconds, each.name) for each in entries if each.seconds), default=None)


def _without_figures(name: str, reason: str) -> tuple[str, ...]:
    dashes = ["-"] * (len(_HEADINGS) - 2)
    return (name, *dashes, reason)
