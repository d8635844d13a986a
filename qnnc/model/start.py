"""Searching near given weights: those of a saved model, or of a scikit-learn MLP."""

from __future__ import annotations

import bisect
import os
from dataclasses import replace
from fractions import Fraction
from typing import Any

from qnnc.diagnostics import Diagnostic, QnncError
from qnnc.errors import BAD_OPTION
from qnnc.model.errors import MODEL_MISMATCH
from qnnc.model.model import Model
from qnnc.model.quantising import quantise
from qnnc.problem.network import Network, Values, Variable, Weights
from qnnc.problem.task import Task


def match_start(start: Any, task: Task) -> tuple[Task, Weights]:
    """Find the first of the task's networks that has the start's shape.

    Return the task with just that network, and the start's weights.
    """
    if isinstance(start, str | os.PathLike):
        start = Model.load(start)
    mismatches: list[Diagnostic] = []
    for number in range(len(task.networks)):
        narrowed = task.with_network(number)
        try:
            return narrowed, _weights_of(start, narrowed)
        except QnncError as error:
            mismatches += error.diagnostics
    raise QnncError(*dict.fromkeys(mismatches))


def _weights_of(start: Any, task: Task) -> Weights:
    """The weights of a model or of a fitted `MLPClassifier`, checked against the task's shape."""
    if isinstance(start, Model):
        return start.weights_for(task)
    if hasattr(start, "coefs_"):
        return quantise(start, task)
    raise MODEL_MISMATCH.error(
        f"a start is a model, a model file or a fitted MLPClassifier, not {type(start).__name__}"
    )


def nearest(network: Network, weights: Weights) -> Weights:
    """Each weight moved to the nearest value that the network allows it."""
    pairs = zip(network.variables, network.flatten(weights), strict=True)
    return network.nest(variable.values[_rank(variable.values, weight)] for variable, weight in pairs)


def around(task: Task, start: Any, radius: int) -> Task:
    """The task with each weight kept within `radius` places of the start's, in the order of its values."""
    if radius < 0:
        raise BAD_OPTION.error(f"the radius must be 0 or more, not {radius}")
    task, weights = (task, start) if isinstance(start, tuple) else match_start(start, task)
    network, narrowed = task.problem.network, {}
    for variable, weight in zip(network.variables, network.flatten(weights), strict=True):
        rank = _rank(variable.values, weight)
        narrowed[variable] = Variable(variable.values[max(0, rank - radius) : rank + radius + 1])
    return replace(task, problem=replace(task.problem, network=network.substitute(narrowed)))


def _rank(values: Values, weight: Fraction) -> int:
    """The rank of the value that is nearest to the weight. A tie goes to the lower."""
    above = min(bisect.bisect_left(values, weight), len(values) - 1)
    return min(max(above - 1, 0), above, key=lambda rank: abs(values[rank] - weight))
