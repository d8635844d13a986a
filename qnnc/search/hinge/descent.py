"""Train one network on the hinge loss: sweep over its nodes, and fix each measured vector that lowers the loss."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, partial

import numpy as np

from qnnc.backends.protocol import Stepper
from qnnc.problem.network import Weights
from qnnc.problem.problem import Problem
from qnnc.problem.step import Descent
from qnnc.search.hinge.loss import HingeLoss, Stage
from qnnc.search.hinge.step import HingeStep, NodeVisit
from qnnc.search.hinge.windows import WINDOW_VALUES, LayerValues
from qnnc.search.record import Epoch, Session
from qnnc.simulate.arrays import Array
from qnnc.simulate.dense_network import DenseNetwork
from qnnc.simulate.staircase import Staircase

ROUNDS = 4  # the most in one step
MOST_IDLE_SWEEPS = 2  # A stage ends after this many sweeps in a row with no update.
# A step's first round asks for the loss to fall by a power of two. Each layer adapts that exponent as it trains.
EXPONENT_AFTER_HIT, EXPONENT_AFTER_MISS = 0.5, -0.0625  # what is added to it after a first round
LARGEST_EXPONENT = 29  # The simulator needs goals to fit in 30 bits.
FIRST_GOAL = 1 / 16  # The first step asks for about this share of the margin for each point of the rows.


class HingeDescent:
    """`width` is the number of weights in a step, and `epochs` the count at which the whole run must stop."""

    def __init__(self, problem: Problem, session: Session, stepper: Stepper, width: int, epochs: int) -> None:
        self.problem, self.loss = problem, HingeLoss(problem.network)
        self._session, self._stepper, self._width, self._epochs = session, stepper, width, epochs
        self._network, layers = DenseNetwork(problem), problem.network.layers
        self._values = [
            LayerValues(layer, numbers, spacing, is_hidden=layer is not layers[-1])
            for layer, numbers, spacing in zip(layers, self._network.layers, self.loss.spacings, strict=True)
        ]
        targets, self._argmax = problem.integers.cases.targets, layers[-1].activation == "argmax"
        self._hinge = Staircase(
            self._network, targets, self._argmax, self.loss.margins, self.loss.gains, each_lead=True
        )
        each_output = not problem.goal.whole_rows and not self._argmax
        self._count = Staircase(self._network, targets, self._argmax, [Fraction(0)], [1], each_output)
        self._exponents = [0.0] * len(layers)
        self._best = 0  # the best score that has been traced
        self.label = "training"  # of the progress bar

    def start(self, weights: Weights | None = None) -> None:
        """Start from these weights, or else from ones that owe nothing to the data."""
        if weights is None:
            self._network.assign([values.start(self._session.rng) for values in self._values])
        else:
            pairs = zip(self._values, self._network.matrices(weights), strict=True)
            self._network.assign([values.take_nearest(matrix) for values, matrix in pairs])

    def weights(self) -> Weights:
        return self._network.weights(self._network.snapshot())

    def right(self) -> Array:
        """For each case, what the program's goal counts: 1 if it is right, or else the number of right outputs."""
        right = self._count.earned()
        if self._argmax and not self.problem.goal.whole_rows:  # a wrong class makes two outputs wrong
            return np.asarray(2 * right + len(self._network.layers[-1].excess) - 2)
        return right

    def score(self) -> int:
        """The program's own score."""
        return int(self.right() @ self.problem.integers.cases.points)

    def epochs_in(self, stages: tuple[Stage, ...], coverage: float) -> int:
        """The most epochs that `descend` can take. Each step is one epoch."""
        steps = (
            self._steps(depth, node, coverage) for depth, values in enumerate(self._values) for node in values.nodes
        )
        return sum(steps) * sum(stage.sweeps for stage in stages)

    def descend(self, stages: tuple[Stage, ...], points: Array, row_points: float, coverage: float) -> Iterator[Stage]:
        """Train on the cases that have points, and pause after each stage.

        `row_points` is the weight of an average row, and `coverage` the share of its weights that a visit searches.
        """
        self._exponents = [math.log2(FIRST_GOAL * self.loss.margin * int(points.sum()) + 1)] * len(self._values)
        for stage in stages:
            for depth, values in enumerate(self._values):
                values.set_price(self.loss.price(depth, stage), row_points)
            idle_sweeps = 0
            for _ in range(stage.sweeps):
                idle_sweeps = 0 if self._sweep(points, coverage) else idle_sweeps + 1
                if idle_sweeps == MOST_IDLE_SWEEPS:
                    break
            yield stage

    def _steps(self, depth: int, node: int, coverage: float) -> int:
        return math.ceil(coverage * self._values[depth].steps_in_visit(node, self._width))

    def _sweep(self, points: Array, coverage: float) -> int:
        """Visit every node, and return the number of updates.

        The last layer goes first, since a hidden node has no effect until it has a weight there.
        """
        record, before = self._session.record, self._session.record.updates
        for depth in reversed(range(len(self._values))):
            for node in self._session.rng.permutation(self._values[depth].nodes).tolist():
                if steps := min(self._steps(depth, node, coverage), self._epochs - record.epochs):
                    self._visit(depth, node, steps, points)
                    self._session.progress(self.label, record.epochs, self._epochs)
        return record.updates - before

    def _visit(self, depth: int, node: int, steps: int, points: Array) -> None:
        """Run so many steps on one node."""
        session, values, rng = self._session, self._values[depth], self._session.rng
        visit = NodeVisit(node, self._network.layers[depth], values, self._hinge.terms(depth, node, points))
        if not len(visit.terms.terms):
            return  # No row depends on this node yet, so the price alone would drive its weights to 0 for good.
        positions = values.draw_positions(node, self._width, steps, rng)
        strides = 1 << rng.integers(self.loss.longest_stride(depth).bit_length(), size=positions.shape)
        # A round stops short of the (pi / 4) sqrt(N) iterations for one solution, since most goals have several.
        most_iterations = max(2, round(math.sqrt(WINDOW_VALUES ** positions.shape[1]) / 2))
        iterations = rng.integers(1, most_iterations + 1, (steps, ROUNDS))
        for searched, stride, lengths in zip(positions, strides, iterations, strict=True):
            step = HingeStep(visit, searched, values.window(node, searched, stride))
            goals = _goals(int(self._exponents[depth]))
            descent = self._stepper.descend(step, goals, lengths, rng)
            session.charge(descent)
            if session.keep:
                session.keep.add_step(step, goals[: descent.rounds], lengths, partial(self._caption, depth, step))
            if descent.hits:
                values.places[node, searched] = step.window.places[descent.vector]
                self._network.move(depth, node, searched, step.window.shifts[:, descent.vector])
                session.record.updates += 1
            if descent.hits and descent.rounds == 1:
                self._exponents[depth] = min(self._exponents[depth] + EXPONENT_AFTER_HIT, LARGEST_EXPONENT)
            else:
                self._exponents[depth] = max(self._exponents[depth] + EXPONENT_AFTER_MISS, 0)
            if session.trace:
                self._trace(depth, node, int(goals[descent.rounds - 1]), descent)
        self._network.propagate(depth, node)

    def _caption(self, depth: int, step: HingeStep, goal: int) -> list[str]:
        """What the circuit of one round stands for."""
        node = f"{self.problem.network.layers[depth].name}[{step.visit.node}]"
        searched = ", ".join(f"{node}[{position}]" for position in step.positions.tolist())
        return [
            f"this is met where new values of {searched} lower the hinge loss plus the price by {goal:,} or more",
            "step[0] holds them in that order. Its next input is each comparison's bar, from the classical weights",
        ]

    def _trace(self, depth: int, node: int, goal: int, descent: Descent) -> None:
        session, name = self._session, self.problem.network.layers[depth].name
        assert session.trace
        self._network.propagate(depth, node)
        score = self.score()
        self._best = max(self._best, score)
        cost = descent.rounds * session.shots, descent.oracle_calls
        session.trace(Epoch(session.record.epochs, name, node, goal, *cost, descent.hits > 0, score, self._best))


@cache
def _goals(exponent: int) -> Array:
    """Each round's goal: a gain of 2^exponent, then a quarter of that, and so on. The last asks for any gain at all."""
    falling = [max(1, 2**exponent // 4**number) for number in range(ROUNDS - 1)]
    return np.array([*falling, 1], np.int64)
