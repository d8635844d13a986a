"""The one definition of what a network computes and scores, in exact integer arithmetic."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qnnc.problem.network import Network, Weights
from qnnc.problem.problem import Problem, Rows


@dataclass(frozen=True, eq=False)
class Activity:
    """One layer on every row, for many weight vectors: `(sum - threshold) * scale`, as vectors x rows x nodes."""

    excess: NDArray[Any]
    scale: int

    @property
    def fired(self) -> NDArray[np.bool_]:
        return np.asarray(self.excess > 0, bool)


def forward(network: Network, rows: Rows, vectors: Sequence[Weights]) -> list[Activity]:
    signal, scales, found = rows.inputs[np.newaxis], rows.scales, []
    for depth, layer in enumerate(network.layers):
        found.append(_activity(signal, scales, [weights[depth] for weights in vectors]))
        signal, scales = np.where(found[-1].fired, 1, -1 if layer.signed else 0), (1,) * len(layer.nodes)
    return found


def _activity(signal: NDArray[Any], scales: Sequence[int], layers: list[tuple[tuple[Fraction, ...], ...]]) -> Activity:
    scale = math.lcm(*scales) * math.lcm(*{w.denominator for nodes in layers for node in nodes for w in node})
    factors = [*(scale // each for each in scales), scale]
    whole: NDArray[Any] = np.array(
        [
            [[w.numerator * f // w.denominator for w, f in zip(node, factors, strict=True)] for node in nodes]
            for nodes in layers
        ],
        object,
    )
    largest = max(1, int(signal.max(initial=0)), -int(signal.min(initial=0)))
    if max(1, abs(whole).max()) * largest * len(factors) < 1 << 62:
        whole, signal = whole.astype(np.int64), signal.astype(np.int64, copy=False)
    return Activity(signal @ whole[:, :, :-1].transpose(0, 2, 1) - whole[:, np.newaxis, :, -1], scale)


def outputs(network: Network, rows: Rows, weights: Weights) -> NDArray[np.bool_]:
    """Which output nodes fire, as rows x outputs."""
    return np.asarray(forward(network, rows, [weights])[-1].fired[0])


def scores(problem: Problem, vectors: Sequence[Weights]) -> NDArray[np.int64]:
    """The goal's score for each weight vector."""
    goal, layers = problem.goal, forward(problem.network, problem.rows, vectors)
    last = layers[-1]
    right = last.fired == problem.rows.targets
    if goal.margin:
        right &= np.asarray(abs(last.excess) >= math.ceil(goal.margin * last.scale), bool)
    if goal.only_output is not None:
        right = right[:, :, [goal.only_output]]
    total = right.all(axis=2).sum(axis=1) if goal.metric == "rows" else right.sum(axis=(1, 2))
    if goal.penalty:
        fired = layers[goal.penalty.layer].fired[:, :, goal.penalty.node]
        total -= goal.penalty.amount * (fired.all(axis=1) | ~fired.any(axis=1))
    return np.asarray(total, np.int64)


def nonzero_weights(weights: Weights) -> int:
    return sum(weight != 0 for layer in weights for node in layer for weight in node[:-1])


def meets_goal(problem: Problem, vectors: Sequence[Weights]) -> NDArray[np.bool_]:
    met = scores(problem, vectors) >= problem.goal.at_least
    if (most := problem.goal.max_nonzero) is not None:
        met &= np.array([nonzero_weights(weights) <= most for weights in vectors])
    return met
