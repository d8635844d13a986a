"""`qnnc.compare`: the quantum methods on a surface code, beside classical solvers timed on this machine."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

from qnnc.classical.attempts import SolverTime
from qnnc.compiler.errors import NO_SOLUTION, NOTHING_TO_SEARCH
from qnnc.costing.comparison import ClassicalEntry, Comparison, QuantumEntry
from qnnc.costing.estimating import estimate
from qnnc.costing.surface_code import SurfaceCode
from qnnc.diagnostics import QnncError
from qnnc.errors import BAD_OPTION, LIMIT, MISSING_EXTRA
from qnnc.extras import require_qdk
from qnnc.problem.method import Grover, Method, Piecewise, describe
from qnnc.problem.problem import Problem
from qnnc.problem.task import Task
from qnnc.progress import Progress, silent
from qnnc.simulate.errors import WORK_LIMIT
from qnnc.simulate.work import ESTIMATING_SECONDS, check_work_limit

SOLVING_SECONDS = 5.0
# These errors leave one line of the table without figures, and do not stop the others.
_OUT_OF_REACH = (WORK_LIMIT, NO_SOLUTION, NOTHING_TO_SEARCH, LIMIT, MISSING_EXTRA)


def compare(
    task: Task,
    *,
    machine: SurfaceCode | None = None,
    time_limit: float = SOLVING_SECONDS,
    work_limit: float = ESTIMATING_SECONDS,
    progress: Progress = silent,
) -> Comparison:
    """Plain Grover, nested Grover, piecewise training and the task's own method, beside annealing and CP-SAT.

    Each classical solver is timed for up to `time_limit` seconds, and its tuning may take twice that. `work_limit` is
    as for `estimate`. It needs the `qdk` extra, and CP-SAT needs the `ortools` extra.
    """
    if not 0 < time_limit < math.inf:
        raise BAD_OPTION.error(f"--time-limit is a number of seconds above 0, not {time_limit:g}")
    check_work_limit(work_limit)
    require_qdk("qdk.qre")
    machine, own_method, notes = machine or SurfaceCode(), task.method, []

    def priced(task: Task, method: Method) -> QuantumEntry:
        try:
            found = estimate(task, method=method, physical=machine, work_limit=work_limit, progress=progress)
        except QnncError as error:
            return QuantumEntry(describe(method), None, _reason(error))
        if not method.one_circuit and not found.run:
            return QuantumEntry(describe(method), None, found.notes[0])
        return QuantumEntry(describe(method), found)

    # The methods that run many circuits come first, since the task's own may change the goal and the network.
    loops = [] if own_method.one_circuit else [priced(task, own_method)]
    if own_method.maximises and loops[0].estimate and (run := loops[0].estimate.run):
        task = task.with_network(run.network)
        if min(run.scores) > task.problem.goal.at_least:
            task = replace(task, problem=task.problem.asking(min(run.scores)))
            notes.append(
                f"`{describe(own_method)}` goes on past the goal, so the others are asked for the score it reaches"
            )
    task = task.with_network(0)
    if not isinstance(own_method, Piecewise):
        loops.append(priced(task, Piecewise()))

    # Where the program states its number of solutions, they need no count.
    plain = Grover(solutions=own_method.solutions if isinstance(own_method, Grover) else None)
    nested = replace(plain, nested=True)
    searches = [priced(task, plain)]
    if searches[0].estimate:
        searches.append(priced(task, nested))
    else:  # Whatever stopped the plain search would stop the nested one.
        searches.append(replace(searches[0], name=describe(nested)))
    if own_method.one_circuit and own_method not in (plain, nested):
        searches.append(priced(task, own_method))
    classical = _classical(task.problem, time_limit, progress)
    return Comparison(task.problem.describe_goal(), machine, time_limit, (*searches, *loops), classical, tuple(notes))


def _classical(problem: Problem, seconds: float, progress: Progress) -> tuple[ClassicalEntry, ...]:
    from qnnc.classical.annealing import time_annealing
    from qnnc.classical.cp_sat import time_cp_sat

    solvers: dict[str, Callable[[Problem, float], SolverTime]] = {"annealing": time_annealing, "CP-SAT": time_cp_sat}
    entries = []
    for number, (name, solver) in enumerate(solvers.items()):
        progress(f"timing {name}", number, len(solvers))
        try:
            entries.append(ClassicalEntry(name, solver(problem, seconds)))
        except QnncError as error:
            entries.append(ClassicalEntry(name, None, _reason(error)))
    return tuple(entries)


def _reason(error: QnncError) -> str:
    """Why a line has no figures. Any error that concerns the whole comparison is raised again."""
    reason = error.diagnostics[0]
    if reason.code not in _OUT_OF_REACH:
        raise error
    return f"{reason.message}; {reason.suggestion}" if reason.code == MISSING_EXTRA else reason.message
