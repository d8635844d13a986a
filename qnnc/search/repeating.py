"""Many seeds of one run, side by side, with their mean and spread."""

from __future__ import annotations

import multiprocessing
import signal
import statistics
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.synchronize import Event
from typing import Any

from qnnc.backends.choosing import choose_backend
from qnnc.backends.exact import ExactBackend
from qnnc.errors import BAD_OPTION
from qnnc.limits import Limit
from qnnc.problem.task import Task
from qnnc.progress import Progress, silent
from qnnc.search.result import INTERRUPTED, Result
from qnnc.search.running import checked_seed, run
from qnnc.simulate.shards import cores, map_shards
from qnnc.tables import Displayed, Table, share

RUNS = Limit(100_000, "runs at once")
SHARDS = 256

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

    @property
    def best(self) -> Result:
        """Chosen on the training rows alone."""
        return max(self.results, key=lambda result: (result.found, result.score))

    @property
    def status(self) -> int:
        """The exit status: 0 where any run met the goal."""
        return INTERRUPTED if self.interrupted else self.best.status

    @property
    def spread(self) -> dict[str, dict[str, float]]:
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
            "spread": self.spread,
            "runs": runs,
        }

    def tables(self) -> list[Table]:
        lines = [
            [name.replace("_", " "), *(f"{value:,.2f}".removesuffix(".00") for value in figures.values())]
            for name, figures in self.spread.items()
            if figures["max"] or name not in ("epochs", "updates")
        ]
        found = share(sum(result.found for result in self.results), len(self.results))
        seeds = f"seeds {self.results[0].seed} to {self.results[-1].seed}; the best run is shown above"
        summary = Table([("runs", f"{found} met the goal; {seeds}")], header=False)
        return [*self.best.tables(), summary, Table([["", "mean", "sd", "median", "min", "max"], *lines])]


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
    if runs < 1:
        raise BAD_OPTION.error(f"the number of runs must be 1 or more, not {runs}")
    RUNS.check(runs)
    where = choose_backend(backend, optimize=options.get("optimize"), max_qubits=options.get("max_qubits"))
    first = checked_seed(seed, where)
    sharded = isinstance(where, ExactBackend) and (executor is not None or min(runs, cores()) > 1)
    # A shard of several seeds counts the solutions, and is sent the rows, only once.
    size = max(1, runs // SHARDS) if sharded else 1
    shards = [range(first + at, first + min(at + size, runs)) for at in range(0, runs, size)]
    work = partial(_run_seeds, task, None if sharded else where, options)
    results: list[Result] = []
    with suppress(KeyboardInterrupt), _pool(sharded and executor is None, len(shards)) as pool:
        outcomes = map_shards(work, shards, pool or executor) if sharded else map(work, shards)
        for outcome in outcomes:
            results += outcome
            progress("running", len(results), runs)
            if not sharded and outcome[-1].interrupted:
                break
    if not results:
        raise KeyboardInterrupt
    return Runs(tuple(results), len(results) < runs or any(result.interrupted for result in results))


_stop: Event | None = None  # in a worker process: set once Ctrl-C is pressed


def _run_seeds(task: Task, backend: Any, options: dict[str, Any], seeds: range) -> list[Result]:
    backend = backend or ExactBackend(progress=_heed_stop)
    return [
        run(task, backend=backend, seed=seed, progress=_heed_stop, **options)
        for seed in seeds
        if not (_stop and _stop.is_set())
    ]


def _heed_stop(label: str, done: int, total: int) -> None:
    if _stop and _stop.is_set():
        raise KeyboardInterrupt


def _start_worker(stop: Event) -> None:
    global _stop
    _stop = stop
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def _pool(wanted: bool, shards: int) -> Iterator[Executor | None]:
    """Processes, since a run holds the interpreter's lock. Ctrl-C asks each for its best network so far."""
    if not wanted:
        yield None
        return
    stop, in_main = multiprocessing.Event(), threading.current_thread() is threading.main_thread()
    before = signal.signal(signal.SIGINT, lambda *_: stop.set()) if in_main else None
    try:
        with ProcessPoolExecutor(min(cores(), shards), initializer=_start_worker, initargs=(stop,)) as pool:
            try:
                yield pool
            finally:
                stop.set()
    finally:
        if in_main:
            signal.signal(signal.SIGINT, before)
