"""Piecewise steps on any backend: each round is a problem of its own, compiled and run as a circuit."""

from __future__ import annotations

from collections import Counter

import numpy as np

from qnnc.backends.protocol import Backend
from qnnc.circuit.schedule import Schedule
from qnnc.problem.evaluate import meets_goal
from qnnc.problem.network import Weights
from qnnc.problem.problem import Problem
from qnnc.problem.step import AnyStep, Descent, Part
from qnnc.simulate.arrays import Array
from qnnc.simulate.step_table import TableStepper


class CircuitStepper:
    def __init__(self, backend: Backend, shots: int = 1) -> None:
        self._backend, self._shots = backend, shots
        self._tables = TableStepper()

    def descend(self, step: AnyStep, goals: Array, iterations: Array, rng: np.random.Generator) -> Descent:
        rounds, hits, vector = 0, 0, -1
        while rounds < len(goals) and not hits:
            problem = step.round(int(goals[rounds]))
            seen = Counter(self._backend.open(problem).measure(Schedule(int(iterations[rounds])), rng, self._shots))
            candidates = [weights for weights in seen if weights is not None]
            if candidates and (met := np.flatnonzero(meets_goal(problem, candidates))).size:
                hits, vector = sum(seen[candidates[at]] for at in met), _number(problem, step.part, candidates[met[0]])
            rounds += 1
        # The table only tells the report how often a blind guess would have hit. The search is over by now.
        table, levels = self._tables.scores_and_goals(step, goals)
        chance_hits = float((table >= levels[:rounds, None]).mean(axis=1).sum())
        return Descent(rounds, self._shots * int(iterations[:rounds].sum()), hits, vector, self._shots * chance_hits)


def _number(problem: Problem, part: Part, weights: Weights) -> int:
    """The row of `part.vectors` that these measured weights stand for."""
    choices, measured = problem.network.layers[part.layer].nodes[part.node].values, weights[part.layer][part.node]
    number = 0
    for at in part.positions:
        number = number * len(choices[at]) + choices[at].index(measured[at])
    return number
