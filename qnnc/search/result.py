"""What a run gives back: the network, how well it does, and what it cost."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from qnnc.diagnostics import counted
from qnnc.model.evaluation import Evaluation, accuracy_table, evaluate_rows
from qnnc.model.model import Model
from qnnc.problem.evaluate import meets_goal, scores
from qnnc.problem.network import Weights
from qnnc.problem.problem import Goal, Problem
from qnnc.problem.task import Task
from qnnc.search.random_baseline import SAMPLES, RandomBaseline, chance_of
from qnnc.search.record import Candidate, Charge, Record
from qnnc.search.rounds import check_candidates
from qnnc.search.run_gates import RunGates
from qnnc.tables import Displayed, ResultTable, json_number, percent, share

INTERRUPTED, OUTPUT_LOST = 130, 2  # exit statuses
FEWEST_SHOTS_TO_JUDGE = 100  # With fewer shots a circuit, no note compares the hits with chance.
_Z_95 = 1.959964  # the standard deviations that hold 95% of a normal distribution
_NO_SIGNAL = "the hits are no more than chance would give: the classical check found this network, not the circuit"
_COUNTERS = ("searches", "oracle_calls", "hits", "epochs", "updates", "restarts", "choosing_epochs")
_PLAIN_KEYS = (
    *_COUNTERS,
    "hit_rate",
    "goal",
    "score",
    "method",
    "seed",
    "backend",
    "simulated",
    "interrupted",
    "notes",
)


@dataclass(frozen=True, repr=False)
class Result(Displayed):
    found: bool  # the model was checked classically, and meets the goal
    goal: str
    score: int  # the model's, as the goal counts it
    model: Model | None  # the best network seen; None where no measurement gave a valid one
    training: Evaluation | None
    held_out: Evaluation | None
    method: str
    backend: str
    simulated: bool | None  # None: decoded results, whose origin is not known
    searches: int  # measurements
    oracle_calls: int
    hits: int  # measurements that met the goal of their round
    chance: RandomBaseline
    epochs: int = 0
    updates: int = 0
    restarts: int = 0
    seed: int | None = None
    interrupted: bool = False
    notes: tuple[str, ...] = ()
    network: int = 0  # which of the task's networks the model is
    candidates: tuple[Candidate, ...] = ()  # what cross-validation chose among
    choosing_epochs: int = 0  # those of the epochs that went on it
    levels: tuple[Charge, ...] = ()  # of a nested method
    gates: RunGates | None = None  # where they were asked for
    circuits_missing: bool = False  # whether `keep_circuits` could not write some circuit

    @property
    def hit_rate(self) -> float:
        return self.hits / max(self.searches, 1)

    @property
    def hit_interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the hit rate."""
        shots, rate = max(self.searches, 1), self.hit_rate
        shrinkage = _Z_95**2 / shots
        middle = (rate + shrinkage / 2) / (1 + shrinkage)
        half_width = math.sqrt(shrinkage * rate * (1 - rate) + shrinkage**2 / 4) / (1 + shrinkage)
        low = middle - half_width if self.hits else 0.0
        high = middle + half_width if self.hits < self.searches else 1.0
        return low, high

    @property
    def status(self) -> int:
        """The command's exit status."""
        if self.interrupted:
            return INTERRUPTED
        if self.circuits_missing:
            return OUTPUT_LOST
        return 0 if self.found else 1

    def to_json(self) -> dict[str, object]:
        weights = None
        if self.model:
            layers = zip(self.model.network.layers, self.model.weights, strict=True)
            weights = {layer.name: [list(map(json_number, node)) for node in nodes] for layer, nodes in layers if nodes}
        return {
            "found": self.found,
            "weights": weights,
            **_accuracies(self.training),
            "held_out": self.held_out and _accuracies(self.held_out),
            **{name: getattr(self, name) for name in _PLAIN_KEYS},
            "hit_interval": list(self.hit_interval),
            "gates": self.gates and self.gates.to_json(),
            "chance": self.chance.share,
            "chance_from": "sampled" if self.chance.sampled else "counted",
            "network": self.network,
            "candidates": [each._asdict() for each in self.candidates],
            **({"levels": [charge._asdict() for charge in self.levels]} if self.levels else {}),
        }

    def tables(self) -> list[ResultTable]:
        if not self.model or not self.training:
            return [self.summary()]
        return [*self.model.tables(), self.accuracies(), *self.charges(), self.summary()]

    def charges(self) -> list[ResultTable]:
        """What each part of a nested search ran in all."""
        rows = [(part, *(f"{count:,}" for count in counts)) for part, *counts in self.levels]
        return [ResultTable([("nested levels", "calls", "CX", "T"), *rows])] if rows else []

    def accuracies(self) -> ResultTable:
        sides = {"training": self.training, "held out": self.held_out}
        return accuracy_table({name: each for name, each in sides.items() if each})

    def summary(self) -> ResultTable:
        seed = "" if self.seed is None else f", seed {self.seed}"
        cost = [counted(self.searches, "measurement"), counted(self.oracle_calls, "oracle call")]
        if self.epochs:
            cost = [
                counted(self.epochs, "epoch"),
                counted(self.updates, "update"),
                counted(self.restarts, "restart"),
                *cost,
            ]
        chance = percent(self.chance.share)
        if self.chance.sampled:
            chance = f"about {chance}" if self.chance.share else f"none of {SAMPLES:,} guesses"
        low, high = map(percent, self.hit_interval)
        outcome = "met" if self.found else "not met"
        if self.interrupted:
            outcome += ", interrupted"
        lines = [
            ("goal", f"{self.goal}: {outcome}"),
            ("method", f"{self.method}{seed}"),
            *self._choice(),
            ("backend", self.where()),
            ("cost", ", ".join(cost)),
        ]
        if self.gates:
            lines.append(("gates", self.gates.describe()))
        lines.append(("hits", f"{share(self.hits, self.searches)}, 95% interval {low} to {high}; by chance, {chance}"))
        return ResultTable(lines, header=False)

    def _choice(self) -> list[tuple[str, str]]:
        """What cross-validation chose, beside the best of each other shape."""
        chosen = next((each for each in self.candidates if each.chosen), None)
        if chosen is None:
            return []
        others: dict[str, float] = {}
        for each in self.candidates:
            if each.shape != chosen.shape:
                others[each.shape] = max(others.get(each.shape, 0), each.accuracy)
        shares = [percent(chosen.accuracy), *(f"{shape} at best {percent(best)}" for shape, best in others.items())]
        label = "validation" if chosen.validated else "on training"
        return [
            ("chosen", f"{chosen.shape}, with a price of {chosen.price:g} on its weights"),
            (label, f"{'; '.join(shares)}; choosing took {self.choosing_epochs:,} epochs"),
        ]

    def where(self) -> str:
        return f"{self.backend}, a classical simulation" if self.simulated else self.backend


def _accuracies(evaluation: Evaluation | None) -> dict[str, object]:
    return {name: evaluation and asdict(getattr(evaluation, name)) for name in ("rows", "outputs", "baseline")}


def _looks_like_chance(record: Record, chance: RandomBaseline) -> bool:
    """Whether many shots hit no more often than guesses would, to within two standard deviations."""
    chance_hits = chance.share * record.searches
    many = record.searches >= FEWEST_SHOTS_TO_JUDGE * max(record.rounds, record.epochs)
    return many and record.oracle_calls > 0 and 0 < record.hits <= chance_hits + 2 * math.sqrt(chance_hits)


def _below_baseline(task: Task, weights: Weights | None, held_out: Evaluation | None) -> list[str]:
    """A note, where the network does worse on the held-out rows than one that ignores its inputs."""
    if not weights or not task.held_out or not held_out:
        return []
    if task.problem.goal.metric == "balanced":
        problem = Problem(task.problem.network, task.held_out, Goal("balanced", 0))
        score, baseline, total = int(scores(problem, [weights])[0]), problem.baseline, problem.perfect_score
    else:
        score, baseline, total = held_out.rows.right, held_out.baseline.right, held_out.rows.total
    if score >= baseline:
        return []
    return [
        f"the held-out score, {percent(score / total)}, is below the baseline: "
        f"always giving one answer gets {percent(baseline / total)}"
    ]


def result_of(
    task: Task, record: Record, method: str, backend: str, simulated: bool | None, chance: RandomBaseline
) -> Result:
    problem, weights = task.problem, record.weights
    training, held_out = (
        evaluate_rows(problem.network, weights, task.encoding, rows) if weights and rows else None
        for rows in (problem.rows, task.held_out)
    )
    doubts = [_NO_SIGNAL] if _looks_like_chance(record, chance) else []
    return Result(
        found=weights is not None and bool(meets_goal(problem, [weights])[0]),
        goal=problem.describe_goal(),
        score=record.score,
        model=Model.of(task, weights) if weights else None,
        training=training,
        held_out=held_out,
        method=method,
        backend=backend,
        simulated=simulated,
        chance=chance,
        notes=(*record.notes, *doubts, *_below_baseline(task, weights, held_out)),
        network=record.network,
        candidates=tuple(record.candidates),
        levels=tuple(record.charges.values()),
        circuits_missing=record.circuits_missing,
        **{name: getattr(record, name) for name in _COUNTERS},
    )


def result_of_counts(
    task: Task, counts: Mapping[Weights | None, int], backend: str, simulated: bool | None, method: str, calls: int
) -> Result:
    """The result of one circuit that was run elsewhere. None counts the shots that measured an unused code."""
    record = Record()
    check_candidates(task.problem, counts, calls, record)
    return result_of(task, record, method, backend, simulated, chance_of(task.problem, record))
