"""The session that a method runs in, and the record that it keeps so that an interrupted run has a result."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from qnnc.backends.protocol import Backend
from qnnc.compiler.searches import SearchAssembler
from qnnc.problem.network import Network, Weights
from qnnc.problem.problem import Problem
from qnnc.problem.step import Descent
from qnnc.progress import Progress, silent
from qnnc.search.round_sample import RoundSample
from qnnc.simulate.work import COMPILING_SECONDS, Effort

if TYPE_CHECKING:
    from qnnc.search.circuit_dump import CircuitDump


class Epoch(NamedTuple):
    """A line of the trace: one node search. The other methods write one for each round, with no layer or node."""

    epoch: int
    layer: str
    node: int | None
    goal: int  # of the last round, in the step's own score
    searches: int
    oracle_calls: int
    updated: bool
    score: int  # the whole network's, afterwards
    best: int


class Charge(NamedTuple):
    """What one part of a nested search ran in all: a level's test, the reflection, or the writing of the outputs."""

    part: str
    calls: int
    cx: int
    t: int


class Candidate(NamedTuple):
    """A network at one stage of its training, as cross-validation saw it."""

    shape: str  # the numbers of inputs and of nodes, such as 4-32-3
    price: float  # on the last layer's weights, as a multiple of the usual one
    accuracy: float  # the share of the goal's points that the validated rows earned
    chosen: bool
    validated: bool  # false where there were too few rows for folds, and the share is of the rows trained on


@dataclass
class Record:
    weights: Weights | None = None  # the best seen
    network: int = 0  # which of the task's networks they are for
    score: int = -1
    searches: int = 0  # measurements
    oracle_calls: int = 0
    hits: int = 0  # measurements that met the goal of their round
    epochs: int = 0
    updates: int = 0
    restarts: int = 0
    chance_hits: float = 0.0  # the hits that blind guesses would have had in piecewise steps
    shots_by_goal: Counter[int] = field(default_factory=Counter)  # of other rounds, whose chance is worked out later
    amplified: set[int] = field(default_factory=set)  # the goals that had a round of one iteration or more
    rounds: int = 0
    candidates: list[Candidate] = field(default_factory=list)
    choosing_epochs: int = 0  # those of the epochs that went on cross-validation
    charges: dict[str, Charge] = field(default_factory=dict)  # of a nested method, by part
    notes: list[str] = field(default_factory=list)
    circuits_missing: bool = False  # whether a circuit that was to be kept could not be written


@dataclass
class Session:
    """All that a method is given besides its problem and its own options."""

    backend: Backend
    rng: np.random.Generator
    shots: int = 1
    progress: Progress = silent
    trace: Callable[[Epoch], object] | None = None
    keep: CircuitDump | None = None  # it is given each circuit that was run
    sample: RoundSample | None = None  # of the rounds, where the run's gates are wanted
    record: Record = field(default_factory=Record)
    alternatives: tuple[Network, ...] = ()  # networks that a method may choose in place of the problem's
    # For a nested method, this gives the circuits of a problem. Their prices choose the levels, and are charged.
    assembler: Callable[[Problem], SearchAssembler] | None = None
    executor: Executor | None = None  # for any counting

    def __post_init__(self) -> None:
        # `dice` makes single draws, which numpy makes slowly and only below 2^63.
        self.dice = random.Random(int(self.rng.integers(1 << 62)))

    @property
    def counting_effort(self) -> Effort:
        return Effort(COMPILING_SECONDS, self.executor, self.progress)

    def charge(self, descent: Descent) -> None:
        """Record what one epoch of piecewise training cost."""
        record = self.record
        record.epochs += 1
        record.searches += descent.rounds * self.shots
        record.oracle_calls += descent.oracle_calls
        record.hits += descent.hits
        record.chance_hits += descent.chance_hits
