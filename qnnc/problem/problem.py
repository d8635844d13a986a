"""What a search looks for: weights of a network that meet a goal on some rows."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from qnnc.data.rows import Rows as Rows
from qnnc.problem.network import Network


@dataclass(frozen=True)
class Penalty:
    """What the score loses when one hidden node gives the same output on every row."""

    layer: int
    node: int
    amount: int


@dataclass(frozen=True)
class Goal:
    """Met when the score is at least `at_least`, and no more than `max_nonzero` weights are non-zero."""

    metric: Literal["rows", "outputs"]
    at_least: int
    margin: Fraction = Fraction(0)  # an output scores only when its sum is also this far from its threshold
    max_nonzero: int | None = None  # thresholds do not count
    only_output: int | None = None  # score this output node alone
    penalty: Penalty | None = None


@dataclass(frozen=True, eq=False)
class Problem:
    network: Network
    rows: Rows
    goal: Goal
