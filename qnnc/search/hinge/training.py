"""The whole recipe: choose a network and a stage by cross-validation, then train that network on every training row.

The folds are trained by the same Grover steps as the final network, and their steps are charged to the same record.
"""

from __future__ import annotations

import math

import numpy as np

from qnnc.backends.protocol import Stepper
from qnnc.problem.bounds import sum_by
from qnnc.problem.method import Piecewise
from qnnc.problem.problem import Problem
from qnnc.search.hinge.descent import HingeDescent
from qnnc.search.hinge.loss import Stage
from qnnc.search.hinge.validation import FEWEST_ROWS, Fold, choose, contenders, deal_folds, small_row_weights
from qnnc.search.hinge.windows import WINDOW_VALUES
from qnnc.search.record import Candidate, Session
from qnnc.simulate.arrays import Array
from qnnc.simulate.dense_network import DenseNetwork

QUBITS_PER_WEIGHT = (WINDOW_VALUES - 1).bit_length()
# Coverage is the share of a node's weights that one visit searches. It is lowered until the epochs suffice.
COVERAGE_STEP, LEAST_COVERAGE = 0.9, 1 / 1024


def why_not_served(problem: Problem) -> str | None:
    """What keeps this problem from being trained on the hinge loss, if anything does."""
    goal = problem.goal
    if any(goal.margins) or goal.price or goal.max_nonzero is not None:
        return "the search has a loss, a margin or a limit on non-zero weights of its own"
    if problem.network.has_ties or not all(layer.is_dense for layer in problem.network.layers):
        return "the network shares weights"
    if not DenseNetwork.serves(problem):
        return "its sums need more than 64 bits, which rounding the inputs with `bits` would avoid"
    return None


def train(problems: list[Problem], method: Piecewise, session: Session, stepper: Stepper, qubits: int) -> None:
    """The problems differ only in their networks. The chosen one and its weights are left in the session's record."""
    width = max(1, qubits // QUBITS_PER_WEIGHT)
    descents = [HingeDescent(problem, session, stepper, width, method.epochs) for problem in problems]
    _Training(descents, method, session).run()


class _Training:
    def __init__(self, descents: list[HingeDescent], method: Piecewise, session: Session) -> None:
        self._descents, self._method, self._session, self._record = descents, method, session, session.record
        self._problem = descents[0].problem
        self._row_weights = small_row_weights(self._problem)
        self._every_row = np.ones(len(self._row_weights), bool)

    def run(self) -> None:
        first = self._descents[0]
        if self._record.weights:
            self._refine(first)
            return
        network, stage = self._validate() or (0, first.loss.usual_stage)
        self._fit(self._descents[network], stage)

    def _refine(self, descent: HingeDescent) -> None:
        """Train on from given weights, at the usual price. They have seen every row, so nothing can be validated."""
        stages = (descent.loss.stages[descent.loss.usual_stage],)
        descent.start(self._record.weights)
        try:
            for _ in descent.descend(stages, *self._points(self._every_row), self._coverage(descent, stages)):
                pass
        finally:
            self._keep_if_better(descent)

    def _validate(self) -> tuple[int, int] | None:
        """The chosen network and stage. None where `folds` or `epochs` allows no validation."""
        if not self._method.folds:
            return None
        folds = deal_folds(self._problem, self._method.folds, self._session.rng)
        # Each network has an equal share of the epochs on each fold, and two shares are left for the last training.
        allowance = self._method.epochs // (len(folds) * len(self._descents) + 2)
        if any(each.epochs_in(each.loss.stages, LEAST_COVERAGE) > allowance for each in self._descents):
            self._record.notes.append("`epochs` is too low for cross-validation, so nothing was chosen by it")
            return None
        # For each network, what each row that has been validated so far earned after each stage.
        earned = [np.zeros((len(descent.loss.stages), 0), np.int64) for descent in self._descents]
        running = list(range(len(earned)))
        for fold in folds:
            for network in running:
                found = self._validate_on(self._descents[network], fold, allowance)
                earned[network] = np.hstack([earned[network], found])
            running = contenders({network: earned[network] for network in running})
        usual = [each.loss.usual_stage for each in self._descents]
        validated = len(self._row_weights) >= FEWEST_ROWS
        chosen = choose({network: earned[network] for network in running}, usual, validated)
        self._record_candidates(earned, folds, chosen, validated)
        return chosen

    def _record_candidates(
        self, earned: list[Array], folds: list[Fold], chosen: tuple[int, int], validated: bool
    ) -> None:
        per_row = 1 if self._problem.goal.whole_rows else self._problem.rows.targets.shape[1]
        weights = np.concatenate([self._row_weights[fold.validation] for fold in folds])
        for network, (descent, table) in enumerate(zip(self._descents, earned, strict=True)):
            shape = descent.problem.network.describe_shape()
            most = per_row * int(weights[: table.shape[1]].sum())  # A network that dropped out has fewer rows.
            for number, stage in enumerate(descent.loss.stages):
                share = int(table[number].sum()) / max(most, 1)
                is_chosen = (network, number) == chosen
                self._record.candidates.append(Candidate(shape, float(stage.price), share, is_chosen, validated))
        self._record.choosing_epochs = self._record.epochs

    def _validate_on(self, descent: HingeDescent, fold: Fold, allowance: int) -> Array:
        """What each of the fold's validation rows earns after each stage."""
        stages, cases = descent.loss.stages, self._problem.integers.cases.of_row[fold.validation]
        descent.label = "cross-validating"
        descent.start()
        try:
            path = descent.descend(stages, *self._points(fold.training), self._coverage(descent, stages, allowance))
            return np.array([descent.right()[cases] * self._row_weights[fold.validation] for _ in path])
        finally:
            self._keep_if_better(descent)  # so that an interrupted run has a network to show

    def _fit(self, descent: HingeDescent, stop: int) -> None:
        """Train up to the chosen stage, and past it only for as long as the program's goal is not met."""
        stages, goal = descent.loss.stages, self._problem.goal.at_least
        descent.label = "training"
        descent.start()
        try:
            coverage = self._coverage(descent, stages[: stop + 1])
            for number, _ in enumerate(descent.descend(stages, *self._points(self._every_row), coverage)):
                if number >= stop and descent.score() >= goal:
                    break
        except BaseException:
            self._keep_if_better(descent)
            raise
        self._keep(descent)

    def _points(self, rows: Array) -> tuple[Array, float]:
        """The weight of each case among these rows, and the weight of an average row."""
        cases = self._problem.integers.cases
        # A handful of rows could not pay the price of any weights, so each is counted several times.
        copies = math.ceil(2 * FEWEST_ROWS / len(rows)) if len(rows) < FEWEST_ROWS else 1
        points = sum_by(cases.of_row, self._row_weights * rows, len(cases.input))
        return copies * points, float(self._row_weights.mean())

    def _coverage(self, descent: HingeDescent, stages: tuple[Stage, ...], allowance: int | None = None) -> float:
        """The share of each node's weights that a sweep can search, within the allowance or the epochs left."""
        coverage, allowance = 1.0, allowance or self._method.epochs - self._record.epochs
        while coverage > LEAST_COVERAGE and descent.epochs_in(stages, coverage) > allowance:
            coverage = max(coverage * COVERAGE_STEP, LEAST_COVERAGE)
        return coverage

    def _keep_if_better(self, descent: HingeDescent) -> None:
        if descent.score() >= self._record.score:
            self._keep(descent)

    def _keep(self, descent: HingeDescent) -> None:
        record = self._record
        record.network, record.weights, record.score = self._descents.index(descent), descent.weights(), descent.score()
