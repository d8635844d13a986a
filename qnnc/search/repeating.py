"""Many seeds of one run, side by side, with their mean and spread."""

from __future__ import annotations

import statistics
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from qnnc.arguments import check_keywords
from qnnc.backends.choosing import choose_backend
from qnnc.backends.exact import ExactBackend
from qnnc.errors import BAD_OPTION
from qnnc.limits import Limit
from qnnc.problem.task import Task
from qnnc.progress import Progress, silent
from qnnc.search.result import INTERRUPTED, OUTPUT_LOST, Result
from qnnc.search.running import checked_seed, run
from qnnc.simulate.errors import CLUSTER
from qnnc.simulate.shards import cores
from qnnc.tables import Displayed, ResultTable, share

RUNS = Limit(100_000, "runs at once")
SHARDS = 256  # Many runs are split into about this many shards, each of several seeds.

WORKERS_KILLED = "their worker processes were killed, perhaps for lack of memory"

_MEASURES: dict[str, Callable[[Result], int | None]] = {
    "rows": lambda result: result.training.rows.right if result.training else None,
    "outputs": lambda result: result.training.outputs.right if result.training else None,
    "held_out_rows": lambda result: result.held_out.rows.right if result.held_out else None,
    "searches": lambda result: result.searches,
    "oracle_calls": lambda result: result.oracle_calls,
    "epochs": lambda result: result.epochs,
    "updates": lambda result: result.updates,
}


@dataclass(frozen=True, repr=False)
class Runs(Displayed):
    results: tuple[Result, ...]  # in the order of their seeds
    interrupted: bool = False
    lost: int = 0  # runs that are missing because their workers were killed

    @property
    def best(self) -> Result:
        """The best run, chosen on the training rows alone."""
        return max(self.results, key=lambda result: (result.found, result.score))

    @property
    def status(self) -> int:
        """The exit status: 0 where any run met the goal, and none was lost."""
        if self.interrupted:
            return INTERRUPTED
        return OUTPUT_LOST if self.lost else self.best.status

    @property
    def notes(self) -> tuple[str, ...]:
        if not self.lost:
            return self.best.notes
        return (
            *self.best.notes,
            f"{self.lost:,} of {self.lost + len(self.results):,} runs were lost: {WORKERS_KILLED}",
        )

    @property
    def spread(self) -> dict[str, dict[str, float]]:
        """The mean, standard deviation, median and range of each figure, over the runs that have it."""
        measured = {name: [*map(measure, self.results)] for name, measure in _MEASURES.items()}
        known = {name: [value for value in values if value is not None] for name, values in measured.items()}
        return {name: _spread(values) for name, values in known.items() if values}

    def to_json(self) -> dict[str, object]:
        """The best run's keys, and then all the runs."""
        runs = [result.to_json() for result in self.results]
        found = sum(result.found for result in self.results)
        return {
            **self.best.to_json(),
            "interrupted": self.interrupted,
            "runs_found": found,
            "runs_lost": self.lost,
            "spread": self.spread,
            "runs": runs,
        }

    def tables(self) -> list[ResultTable]:
        lines = [
            [name.replace("_", " "), *(f"{value:,.2f}".removesuffix(".00") for value in figures.values())]
            for name, figures in self.spread.items()
            if figures["max"] or name not in ("epochs", "updates")
        ]
        found = share(sum(result.found for result in self.results), len(self.results))
        seeds = f"seeds {self.results[0].seed} to {self.results[-1].seed}; the best run is shown above"
        summary = ResultTable([("runs", f"{found} met the goal; {seeds}")], header=False)
        return [*self.best.tables(), summary, ResultTable([["", "mean", "sd", "median", "min", "max"], *lines])]


def _spread(values: list[int]) -> dict[str, float]:
    centre = {"mean": statistics.fmean(values), "sd": statistics.stdev(values) if len(values) > 1 else 0.0}
    return {**centre, "median": statistics.median(values), "min": min(values), "max": max(values)}


def run_many(
    task: Task,
    runs: int,
    *,
    seed: int | None = None,
    backend: Any = "exact",
    executor: Executor | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Runs:
    """`run` with the seeds from `seed` up; `options` are its other arguments, such as `method`.

    On the exact backend the runs are shards: on `executor`, or else on this machine's cores. Any other backend, which
    has threads or a queue of its own, takes them in turn.
    """
    options = check_keywords(run, options)
    if runs < 1:
        raise BAD_OPTION.error(f"the number of runs must be 1 or more, not {runs}")
    RUNS.check(runs)
    chosen = choose_backend(backend, optimize=options.get("optimize"), max_qubits=options.get("max_qubits"))
    first = checked_seed(seed, chosen)
    seeds = range(first, first + runs)
    if isinstance(chosen, ExactBackend) and (executor is not None or min(runs, cores()) > 1):
        return _run_in_parallel(task, options, seeds, executor, progress)
    results: list[Result] = []
    with suppress(KeyboardInterrupt):
        for each in seeds:
            results.append(run(task, backend=chosen, seed=each, **options))
            progress("running", len(results), runs)
            if results[-1].interrupted:
                break
    if not results:
        raise KeyboardInterrupt
    return Runs(tuple(results), len(results) < runs or results[-1].interrupted)


def _run_in_parallel(
    task: Task, options: dict[str, Any], seeds: range, executor: Executor | None, progress: Progress
) -> Runs:
    from qnnc.search.workers import Batch  # imported here, so that a single run does not load multiprocessing

    # A shard of several seeds counts the solutions, and is sent the rows, only once.
    size = max(1, len(seeds) // SHARDS)
    shards = [seeds[at : at + size] for at in range(0, len(seeds), size)]
    batch = Batch(
        partial(_run_seeds, task, options),
        shards,
        report=lambda done: progress("running", min(done * size, len(seeds)), len(seeds)),
    )
    if executor is None:
        batch.run_on_processes()  # not threads, since a run holds the interpreter's lock
    else:
        batch.run_on(executor)
    results = tuple(result for position in sorted(batch.finished) for result in batch.finished[position])
    if results:
        return Runs(results, batch.interrupted, lost=0 if batch.interrupted else len(seeds) - len(results))
    if batch.interrupted:
        raise KeyboardInterrupt
    raise CLUSTER.error(f"no run finished: {WORKERS_KILLED}", "try one run, without --runs, to see what it needs")


def _run_seeds(task: Task, options: dict[str, Any], seeds: range) -> list[Result]:
    from qnnc.search.workers import stop_requested

    def stop_if_asked(label: str, done: int, total: int) -> None:
        """A worker ignores signals, so it looks for its parent's request each time that a run reports progress."""
        if stop_requested():
            raise KeyboardInterrupt

    backend, results = ExactBackend(progress=stop_if_asked), []
    with suppress(KeyboardInterrupt):
        for seed in seeds:
            if stop_requested():
                break
            results.append(run(task, backend=backend, seed=seed, progress=stop_if_asked, **options))
    return results
