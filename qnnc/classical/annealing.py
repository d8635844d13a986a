"""Simulated annealing with restarts, tuned to the problem before it is timed."""

from __future__ import annotations

import math
import random
import time
from functools import partial

from qnnc.classical.attempts import Attempt, SolverTime, time_solver
from qnnc.classical.chain import cool, tabulate
from qnnc.problem.problem import Problem
from qnnc.simulate.vectors import as_weights

# The first and the last temperature of a chain, in the points of an average row. Tuning chooses among them.
COOLINGS = ((0.3, 0.15), (1.0, 0.25), (4.0, 0.5), (16.0, 1.0), (64.0, 2.0))
PROBE_MOVES = 32  # The first chain is this short, to measure the speed: a usual one may overrun on a large problem.
FIRST_MOVES_PER_VARIABLE = 32  # the length of the first usual chain
GROWTH = 1.3  # of a chain's length, from one restart to the next
TUNING_RUNS, TIMED_RUNS = 16, 64


def time_annealing(problem: Problem, seconds: float) -> SolverTime:
    """Tuning takes up to `seconds` more, on seeds of its own, and is not charged."""
    annealer = _Annealer(problem)

    def slowness(cooling: tuple[float, float]) -> tuple[float, float]:
        """Coolings are ranked by evaluations for each solution or, where they find none, by their best score."""
        seeds = range(TIMED_RUNS, TIMED_RUNS + TUNING_RUNS)
        trial = time_solver(problem, partial(annealer.solve, cooling), seeds, seconds / len(COOLINGS))
        if trial.solved:
            return trial.evaluations / trial.solved, 0
        return math.inf, math.inf if trial.best_score is None else -trial.best_score

    return time_solver(problem, partial(annealer.solve, min(COOLINGS, key=slowness)), range(TIMED_RUNS), seconds)


class _Annealer:
    def __init__(self, problem: Problem) -> None:
        self._network, self._tables, self._goal = problem.network, tabulate(problem), float(problem.goal.at_least)
        self._row_points = int(problem.row_points.sum()) / len(problem.rows)
        cool(self._tables, 0, 1, 1.0, 1.0, self._goal)  # compiles the loops, or loads them, before any timing

    def solve(self, cooling: tuple[float, float], seed: int, seconds: float) -> Attempt:
        """Run ever longer chains until one meets the goal. The last is cut to the time that is left."""
        hot, cold = (temperature * self._row_points for temperature in cooling)
        rng, started = random.Random(seed), time.process_time()
        best, best_score, evaluations, spent = None, -math.inf, 0, 0.0
        moves, usual_moves = PROBE_MOVES, float(FIRST_MOVES_PER_VARIABLE * len(self._tables.sizes))
        while moves > 0 and best_score < self._goal:
            ranks, score, made = cool(self._tables, rng.getrandbits(32), moves, hot, cold, self._goal)
            if score > best_score:
                best, best_score = ranks, score
            evaluations, spent = evaluations + made, time.process_time() - started
            moves = int(min(usual_moves, (seconds - spent) * evaluations / max(spent, 1e-9)))
            usual_moves *= GROWTH
        # The last rank is that of the tables' extra variable, which is no weight.
        weights = None if best is None else as_weights(self._network, best[None, :-1])[0]
        return Attempt(weights, spent, evaluations)
