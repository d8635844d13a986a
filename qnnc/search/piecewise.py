"""Piecewise training: search a random node with the rest classical, lowering the goal until a vector is found."""

from __future__ import annotations

import math
import random
from dataclasses import replace
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from qnnc.backends.protocol import Stepper, SteppingBackend
from qnnc.limits import Limit
from qnnc.problem.method import Piecewise, describe
from qnnc.problem.network import Weights
from qnnc.problem.problem import WIDEST_INTEGER, Problem
from qnnc.problem.step import GeneralStep, Part, Step
from qnnc.search.circuit_steps import CircuitStepper
from qnnc.search.general_evaluator import GeneralEvaluator
from qnnc.search.hinge import training as hinge
from qnnc.search.incremental_evaluator import IncrementalEvaluator
from qnnc.search.parts import Parts
from qnnc.search.record import Epoch, Session
from qnnc.search.round_sample import SampledStepper
from qnnc.simulate.arrays import Array

STEP_QUBITS = Limit(20, "qubits in a piecewise step", "lower `qubits`: a wider node is searched a part at a time")
# The default width of a step: on a backend that simulates it from a table, and on one that runs its gates. There each
# qubit doubles a state vector, and lengthens the search.
TABLE_QUBITS, CIRCUIT_QUBITS = 12, 6
HINGE_QUBITS = 8  # This is four weights. Wider steps on the hinge loss cost more, and did no better.
STAND_IN_EPOCHS = 4000  # the most epochs of the plain training that runs where the hinge loss cannot


class Evaluator(Protocol):
    """The classical side of the training, which holds the weights and builds each step.

    It is `IncrementalEvaluator` where the problem allows that, and otherwise `GeneralEvaluator`.
    """

    problem: Problem
    nodes: list[Any]

    def assign(self, weights: Weights) -> int: ...

    def randomise(self, dice: random.Random) -> int: ...

    def step(self, state: Any, part: Part) -> tuple[Step | GeneralStep, int, int]: ...

    def update(self, state: Any, part: Part, vector: int) -> int | None: ...

    def excess_nonzero(self) -> int: ...

    def snapshot(self) -> Array: ...

    def weights(self, snapshot: Array) -> Weights: ...


def piecewise(problem: Problem, method: Piecewise, session: Session) -> None:
    """Train from the record's weights, or from random ones if it has none, and leave the best network there."""
    STEP_QUBITS.check(method.qubits or 1)
    record = session.record
    if method.loss == "hinge":
        problems = [problem, *(replace(problem, network=network) for network in session.alternatives)]
        reasons = [reason for each in problems if (reason := hinge.why_not_served(each))]
        if not reasons:
            hinge.train(problems, method, session, _stepper(session), _step_qubits(method, session, HINGE_QUBITS))
            return
        method = Piecewise(min(method.epochs, STAND_IN_EPOCHS), improve=True, qubits=method.qubits)
        record.notes.append(
            f"{reasons[0]}, so `{describe(method)}` ran in place of `loss = hinge`, on the first network"
        )
    evaluator: Evaluator = (
        IncrementalEvaluator(problem, method.penalty) if problem.integers.is_node_by_node else GeneralEvaluator(problem)
    )
    score = evaluator.assign(record.weights) if record.weights else evaluator.randomise(session.dice)
    if evaluator.excess_nonzero() > 0:
        record.notes.append("more weights must be non-zero than the goal allows")
        return
    training = _Training(evaluator, method, session, score)
    try:
        training.run()
    finally:
        record.weights, record.score = evaluator.weights(training.kept), training.best


def _step_qubits(method: Piecewise, session: Session, for_tables: int) -> int:
    return method.qubits or (for_tables if isinstance(session.backend, SteppingBackend) else CIRCUIT_QUBITS)


def _stepper(session: Session) -> Stepper:
    if session.shots == 1 and isinstance(session.backend, SteppingBackend):
        stepper = session.backend.stepper()
    else:
        stepper = CircuitStepper(session.backend, session.shots)
    return SampledStepper(stepper, session.sample) if session.sample else stepper


class _Training:
    def __init__(self, evaluator: Evaluator, method: Piecewise, session: Session, score: int) -> None:
        self.evaluator, self.method, self.session = evaluator, method, session
        self._keep_best(score)
        problem = evaluator.problem
        self.lowest = problem.lowest_score
        self.row_worth = max(1, int(problem.row_points.sum()) // len(problem.rows))  # the mean points of a row
        self.dtype = np.int64 if problem.perfect_score - self.lowest < WIDEST_INTEGER else object
        self.qubits, self.stepper = _step_qubits(method, session, TABLE_QUBITS), _stepper(session)

    def run(self) -> None:
        evaluator, method, session, record = self.evaluator, self.method, self.session, self.session.record
        goal = evaluator.problem.goal
        target = min(evaluator.problem.ceiling, math.inf if method.improve else goal.at_least)
        nodes = [Parts(state, self.qubits) for state in evaluator.nodes]
        # A node is drawn in proportion to the number of parts that it takes to cover its weights.
        tickets = [parts for parts in nodes for _ in range(parts.pieces)]
        patience = method.patience * len(tickets) if method.patience else math.inf
        peak, stale = self.score, 0  # the best since the last restart, and the epochs since that
        while tickets and self.best < target and record.epochs < method.epochs:
            if stale >= patience:
                record.restarts += 1
                self._move_to(evaluator.randomise(session.dice))
                peak, stale = self.score, 0
            self._epoch(session.dice.choice(tickets))
            if self.score > peak:
                peak, stale = self.score, 0
            else:
                stale += 1
            session.progress(self.label, record.epochs, method.epochs)

    def _epoch(self, parts: Parts) -> None:
        session, record = self.session, self.session.record
        step, now, most = self.evaluator.step(parts.state, parts.draw(session.dice))
        tolerance = min(self.method.tolerance * self.row_worth, now - self.lowest + step.penalty + 1)
        goals = _goal_offsets(most - now, tolerance, self.dtype) + now
        # A round is at most half as long as BBHT's would be, since a step's goals mostly have several solutions.
        longest = max(2, math.sqrt(len(step.part.vectors)) / 2)
        iterations = (session.rng.random(len(goals)) * longest).astype(np.int64)
        descent = self.stepper.descend(step, goals, iterations, session.rng)
        session.charge(descent)
        if session.keep:
            session.keep.add_step(step, goals[: descent.rounds], iterations)
        score = self.evaluator.update(parts.state, step.part, descent.vector) if descent.hits else None
        if score is not None:
            record.updates += 1
            self._move_to(score)
        if session.trace:
            epoch = Epoch(
                epoch=record.epochs,
                layer=self.evaluator.problem.network.layers[step.part.layer].name,
                node=step.part.node,
                goal=int(goals[descent.rounds - 1]),
                searches=descent.rounds * session.shots,
                oracle_calls=descent.oracle_calls,
                updated=score is not None,
                score=self.score,
                best=self.best,
            )
            session.trace(epoch)

    def _move_to(self, score: int) -> None:
        self.score = score
        if score > self.best:
            self._keep_best(score)

    def _keep_best(self, score: int) -> None:
        self.score, self.best, self.kept = score, score, self.evaluator.snapshot()
        self.label = f"training, best score {score}"


@lru_cache(maxsize=4096)
def _goal_offsets(room: int, tolerance: int, dtype: type) -> Array:
    """A step's goals, relative to its present score. They halve from `room` above it to `tolerance` below.

    A round misses a solution about half the time. So the least rise is tried three times and the present score twice,
    before anything less is taken.
    """
    above = [room >> halvings for halvings in range(room.bit_length())]
    below = [-(tolerance >> halvings) for halvings in reversed(range(tolerance.bit_length()))]
    if above:
        above += [1, 1]
    return np.array([*above, 0, 0, *below], dtype)
