"""Simulated runs of a method that is a loop around many circuits, whose number and size only a run can tell."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from qnnc.backends.exact import ExactBackend
from qnnc.compiler.options import Options
from qnnc.compiler.searches import SearchAssembler
from qnnc.diagnostics import counted
from qnnc.problem.method import describe
from qnnc.problem.problem import Problem
from qnnc.problem.task import Task
from qnnc.search.methods import RUNNERS
from qnnc.search.record import Record, Session
from qnnc.search.round_sample import RoundSample
from qnnc.search.run_gates import RunGates
from qnnc.tables import ResultTable

MOST_RUNS, MOST_NESTED_RUNS = 32, 4  # a nested run plans its levels afresh, which takes seconds
# No further run is started once the runs so far have had this many epochs, or have asked for this many counts.
ENOUGH_EPOCHS, ENOUGH_COUNTS = 4000, 64


class Simulated(NamedTuple):
    seeds: range
    records: list[Record]
    sample: RoundSample  # of the rounds of all the runs
    solutions: int | None


@dataclass(frozen=True)
class RunEstimate:
    """The mean of some simulated runs, with one shot of each circuit."""

    method: str
    seeds: range
    met_goal: int  # how many of the runs did
    scores: tuple[int, ...]
    network: int  # which of the task's networks the first run chose
    epochs: int
    oracle_call_range: tuple[int, int]
    gates: RunGates
    solutions: int | None  # where the method's goal is fixed, and the simulator has counted them

    @classmethod
    def of(cls, task: Task, simulated: Simulated, gates: RunGates) -> RunEstimate:
        records = simulated.records
        calls = [record.oracle_calls for record in records]
        return cls(
            describe(task.method),
            simulated.seeds,
            sum(record.weights is not None and record.score >= task.problem.goal.at_least for record in records),
            tuple(record.score for record in records),
            records[0].network,
            round(sum(record.epochs for record in records) / len(records)),
            (min(calls), max(calls)),
            gates,
            simulated.solutions,
        )

    @property
    def runs(self) -> int:
        return len(self.seeds)

    def to_json(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "seeds": list(self.seeds),
            "met_goal": self.met_goal,
            "epochs": self.epochs,
            "oracle_call_range": list(self.oracle_call_range),
            **self.gates.to_json(),
        }

    def describe_runs(self) -> str:
        if self.runs == 1:
            return f"one simulated run, seed {self.seeds[0]}"
        return f"the mean of {self.runs} simulated runs, seeds {self.seeds[0]} to {self.seeds[-1]}"

    def table(self) -> ResultTable:
        cost = [counted(self.gates.circuits, "circuit"), counted(self.gates.oracle_calls, "oracle call")]
        if self.epochs:
            cost.insert(0, counted(self.epochs, "epoch"))
        spread = " ({:,} to {:,})".format(*self.oracle_call_range) if self.runs > 1 else ""
        lines = [
            ("method", f"{self.method}: {self.describe_runs()}"),
            ("goal", f"met in {self.met_goal} of {counted(self.runs, 'run')}"),
            ("cost", ", ".join(cost) + spread),
            ("gates", self.gates.describe()),
        ]
        return ResultTable(lines, header=False)


def simulate(
    task: Task, seed: int | None, options: Options, assembler: Callable[[Problem], SearchAssembler]
) -> Simulated:
    """The run that `qnnc run` makes with this seed; or with no seed, as many runs from seed 0 up as are quick.

    `assembler` gives a nested method the prices by which it chooses its levels.
    """
    method, first = task.method, seed or 0
    backend = ExactBackend(options.executor, options.progress, options.work_limit)
    most_runs = MOST_NESTED_RUNS if method.nested else MOST_RUNS
    sample, records = RoundSample(first), list[Record]()
    for run_seed in range(first, first + (most_runs if seed is None else 1)):
        session = Session(backend, np.random.default_rng(run_seed), progress=options.progress, sample=sample)
        session.alternatives, session.executor = task.alternatives, options.executor
        session.assembler = assembler if method.nested else None
        RUNNERS[type(method)].run(task.problem, method, session, 1)
        records.append(session.record)
        epochs = sum(record.epochs for record in records)
        counts = sum(len(record.amplified) for record in records)
        if epochs >= ENOUGH_EPOCHS or counts >= ENOUGH_COUNTS:
            break
    solutions = backend.solutions(task.problem).count if sample.calls and not method.improves else None
    return Simulated(range(first, first + len(records)), records, sample, solutions)
