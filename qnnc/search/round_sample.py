"""A seeded sample of the rounds that a run measures, from which its gates are estimated.

This is priority sampling (Duffield, Lund and Thorup, JACM 2007), with a round's oracle calls as its weight. It needs
no total in advance, and it keeps every round of a short run. It has its own random numbers, so the run is unchanged.
"""

from __future__ import annotations

import heapq
import random
from typing import NamedTuple

import numpy as np

from qnnc.backends.protocol import Stepper
from qnnc.circuit.schedule import Schedule
from qnnc.problem.problem import Problem
from qnnc.problem.step import AnyStep, Descent
from qnnc.simulate.arrays import Array

MOST_SIZED = 256  # rounds whose size is noted, which is quick
MOST_KEPT = 32  # those of them whose step is also kept as a problem, so that it can be compiled
_FIXED_COMPARISONS = 2  # the diffuser and the sign cost about as much


class Round(NamedTuple):
    number: int  # in the order of the run
    schedule: Schedule
    size: int  # roughly in proportion to the gates of one oracle call
    problem: Problem | None  # None where it was not kept
    is_step: bool


class RoundSample:
    def __init__(self, seed: int) -> None:
        self.circuits = 0
        self.calls = 0
        self.first: Round | None = None  # it stands for a run that never calls the oracle
        self._dice = random.Random(seed)
        self._sized: list[tuple[float, Round]] = []  # a heap, with the lowest priority first
        self._kept_priorities: list[float] = []  # likewise
        self._cut_off = 0.0  # the highest priority that was left out

    def add_search(self, problem: Problem, schedule: Schedule) -> None:
        """A round that searches every weight."""
        if priority := self._draw(schedule.calls):
            size = (len(problem.rows) + _FIXED_COMPARISONS) * problem.network.weight_qubits
            self._add(priority, Round(self.circuits, schedule, size, problem, is_step=False))

    def add_step(self, step: AnyStep, goal: int, iterations: int) -> None:
        """A round of a piecewise step, while the network still stands as the step found it."""
        if priority := self._draw(iterations):
            qubits = sum((size - 1).bit_length() for size in step.part.sizes.tolist())
            size = (step.comparisons(goal) + _FIXED_COMPARISONS) * qubits
            problem = step.round(goal) if self._keeps(priority) else None
            self._add(priority, Round(self.circuits, Schedule(iterations), size, problem, is_step=True))

    def weighted_rounds(self) -> list[tuple[Round, float]]:
        """The sample, with how many of the run's oracle calls each round stands for."""
        rounds = [each for _, each in self._sized]
        weights = [max(each.schedule.calls, self._cut_off) for each in rounds]
        total = sum(weights)
        return [(each, weight * self.calls / total) for each, weight in zip(rounds, weights, strict=True)]

    def largest(self) -> Round:
        """Of the rounds whose problem was kept. There must have been a round."""
        assert self.first
        return max([self.first, *(each for _, each in self._sized if each.problem)], key=lambda each: each.size)

    @property
    def is_complete(self) -> bool:
        """Whether it has every round that called the oracle, with its problem."""
        return not self._cut_off and all(each.problem for _, each in self._sized)

    def _draw(self, calls: int) -> float:
        """Count a round, and give its priority. That is 0 where the round is of no use to the sample."""
        self.circuits += 1
        self.calls += calls
        if not calls:
            return 0.0 if self.first else 1.0
        priority = calls / (1 - self._dice.random())
        if len(self._sized) < MOST_SIZED or priority > self._sized[0][0]:
            return priority
        self._cut_off = max(self._cut_off, priority)
        return 0.0

    def _keeps(self, priority: float) -> bool:
        if len(self._kept_priorities) < MOST_KEPT:
            heapq.heappush(self._kept_priorities, priority)
            return True
        return heapq.heappushpop(self._kept_priorities, priority) != priority

    def _add(self, priority: float, new: Round) -> None:
        self.first = self.first or new
        if new.schedule.calls:
            heapq.heappush(self._sized, (priority, new))
        if len(self._sized) > MOST_SIZED:
            self._cut_off = max(self._cut_off, heapq.heappop(self._sized)[0])


class SampledStepper(NamedTuple):
    """Runs steps on another stepper, and offers each round that ran to the sample."""

    stepper: Stepper
    sample: RoundSample

    def descend(self, step: AnyStep, goals: Array, iterations: Array, rng: np.random.Generator) -> Descent:
        descent = self.stepper.descend(step, goals, iterations, rng)
        for goal, length in zip(goals.tolist()[: descent.rounds], iterations.tolist(), strict=False):
            self.sample.add_step(step, goal, length)
        return descent
