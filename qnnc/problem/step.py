"""One step of piecewise training: some weights of one node are searched, and the rest are classical."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from qnnc.problem.problem import Problem


@dataclass(frozen=True, eq=False)
class Part:
    """The weights that a step puts in superposition."""

    layer: int
    node: int
    positions: list[int]
    vectors: NDArray[np.int64]  # every choice for those positions, scaled to integers; the last position runs fastest
    sizes: NDArray[np.int64]  # how many values each position has
    whole: bool  # the node has no other searched weight, so the part is the same in every epoch


class TruncatedInputs(NamedTuple):
    """Inputs that are too wide for 64 bits, with their low bits cut off.

    A sum of these gives the right answer for every row where it is more than `error_bound` away from the row's bar.
    """

    inputs: NDArray[np.int64]
    bar: NDArray[np.int64] | None
    error_bound: int


class Step(NamedTuple):
    """A step whose score is a sum over the rows on which its node fires.

    A weight vector scores `base + sum(gain[row] * fires[row])`, less `penalty` if the node gives the same output on
    every row. The node fires where `weights @ inputs > bar`. That is enough for the simulator to tabulate the scores; a
    circuit is compiled from `round`.
    """

    part: Part
    weights: NDArray[np.int64]  # the node's current weights, and then its threshold
    inputs: NDArray[Any]  # weights x distinct rows; the threshold's input is negative
    off: int  # in a later layer, the input from a node that does not fire
    bar: NDArray[Any] | None  # what each row's sum must exceed. It is None, meaning 0, unless the goal has a margin
    gain: NDArray[np.int64]
    base: int
    penalty: int
    nonzero_left: int | None  # how many of the part's weights may be non-zero
    problem: Callable[[Part, int], Problem]  # makes this step's problem, given the score that its goal asks for
    truncated: TruncatedInputs | None  # where the inputs are too wide for 64 bits

    def round(self, at_least: int) -> Problem:
        """The problem of one round, whose goal is this score.

        The penalty costs gates on every row. A node with a constant output has one of two known scores, so the penalty
        is left out unless it would take one of those below the goal.
        """
        problem = self.problem(self.part, at_least)
        return problem if self._needs_penalty(at_least) else replace(problem, penalty=None)

    def comparisons(self, at_least: int) -> int:
        """About how many times the round's oracle compares a sum: once for each distinct input that matters."""
        inputs = self.inputs if self._needs_penalty(at_least) else self.inputs[:, self.gain != 0]
        if self.part.layer == 0:
            return int(inputs.shape[1])
        return len({pattern.tobytes() for pattern in np.packbits(inputs.T > 0, axis=1)})

    def _needs_penalty(self, at_least: int) -> bool:
        return any(at_least <= score < at_least + self.penalty for score in (self.base, self.base + self.gain.sum()))


class GeneralStep(NamedTuple):
    """A step of any network and goal. `part.vectors` holds ranks, and the score is that of the whole problem."""

    part: Part
    problem: Callable[[Part, int], Problem]
    # For the simulator alone: each vector's score, and whether it has few enough non-zero weights.
    table: Callable[[], tuple[NDArray[Any], NDArray[np.bool_]]]
    sums: int  # how many sums the step's layer and the later ones compare, over all the rows
    penalty: int = 0

    def round(self, at_least: int) -> Problem:
        return self.problem(self.part, at_least)

    def comparisons(self, at_least: int) -> int:
        return self.sums


class ScoredStep(Protocol):
    """A step that works out its own table of scores. Its goals fit in 30 bits."""

    @property
    def part(self) -> Part: ...

    def scores(self) -> NDArray[np.int64]:
        """For the simulator alone: each vector's score."""

    def round(self, at_least: int) -> Problem: ...

    def comparisons(self, at_least: int) -> int:
        """About how many times the round's oracle compares a sum. It is far quicker than `round`."""


AnyStep: TypeAlias = Step | GeneralStep | ScoredStep


class Descent(NamedTuple):
    """The outcome of a step's rounds, each of which asks for a lower score than the one before."""

    rounds: int  # how many were run
    oracle_calls: int
    hits: int  # how many shots of the last round met its goal
    vector: int  # the row of `part.vectors` that the first of them measured
    chance_hits: float  # how many hits random guesses would be expected to have. Only the report uses it
