"""From a scikit-learn MLP to the nearest threshold network.

A threshold node is unchanged by scaling. So each node tries many scales, rounds its weights at each, and keeps the one,
with the threshold, that makes the MLP's own decision on the most training rows.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from qnnc.model.errors import MODEL_MISMATCH
from qnnc.problem.network import Layer, Node, Weights
from qnnc.problem.problem import Rows
from qnnc.problem.task import Task
from qnnc.simulate.arrays import Array

# The scales to try, eight to an octave, as multiples of the one that takes the largest weight to the largest value.
SCALES = np.geomspace(1 / 4, 8, 41)
ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "identity": lambda sums: sums,
    "logistic": lambda sums: (1 + np.tanh(sums / 2)) / 2,
    "tanh": np.tanh,
    "relu": lambda sums: sums.clip(0),
}


def as_arrays(rows: Rows | Task) -> tuple[Array, Array]:
    """Encoded rows as scikit-learn takes them: the inputs as floats, and the target bits (a vector, if only one).

    A task gives its training rows, and where its last layer is an argmax, each row's class as a number.
    """
    if isinstance(rows, Task):
        inputs, targets = as_arrays(rows.problem.rows)
        is_argmax = rows.problem.network.layers[-1].activation == "argmax"
        return inputs, targets.argmax(axis=1) if is_argmax else targets
    inputs = (rows.inputs / np.array(rows.scales, rows.inputs.dtype)).astype(float)
    targets = rows.targets.astype(int)
    return inputs, targets[:, 0] if targets.shape[1] == 1 else targets


def check_dense(layers: Sequence[Layer], advice: str = "") -> None:
    if not all(layer.is_dense for layer in layers):
        raise MODEL_MISMATCH.error("an MLP has only dense layers, and this network has others", advice)


def quantise(mlp: Any, task: Task) -> Weights:
    """Round an MLP's weights to the task's values. It must have been fitted on `as_arrays(task)`."""
    layers = task.problem.network.layers
    check_dense(layers, "start from a model")
    # A layer's inputs on every row: `smooth` in the MLP, and `stepped` in the threshold network built so far.
    smooth = stepped = as_arrays(task.problem.rows)[0]
    wanted = [smooth.shape[1], *(len(layer.nodes) for layer in layers)]
    matrices, biases = list(mlp.coefs_), list(mlp.intercepts_)
    if layers[-1].activation == "argmax" and len(biases[-1]) == 1:  # scikit-learn gives two classes one output
        matrices[-1], biases[-1] = matrices[-1] * [-1, 1], biases[-1] * [-1, 1]
    if (sizes := [len(matrices[0]), *(each.shape[1] for each in matrices)]) != wanted:
        raise MODEL_MISMATCH.error(
            f"the MLP's layers have the sizes {sizes}, and the program's {wanted}",
            f"fit one with hidden_layer_sizes={tuple(wanted[1:-1])} on `as_arrays(task)`",
        )
    found: list[tuple[tuple[Fraction, ...], ...]] = []
    swing = np.ones(wanted[0])  # how far each smooth input moves when its stepped input moves by 1
    for layer, matrix, bias in zip(layers, matrices, biases, strict=True):
        sums = smooth @ matrix + bias
        if layer.activation == "argmax":
            return (*found, _argmax_layer(layer, matrix * swing[:, np.newaxis], stepped, sums))
        fires = sums > 0
        if layer is layers[-1] and mlp.out_activation_ == "softmax":
            fires, matrix = sums == sums.max(axis=1, keepdims=True), matrix - matrix.mean(axis=1, keepdims=True)
        vectors = [_node(node, matrix[:, at] * swing, stepped, fires[:, at]) for at, node in enumerate(layer.nodes)]
        found.append(tuple(vectors))
        chosen = np.array(vectors, float)
        smooth = ACTIVATIONS[mlp.activation](sums)
        stepped = np.where(stepped @ chosen[:, :-1].T > chosen[:, -1], 1, -1 if layer.signed else 0)
        # How far each node's output moves, on average, between firing and not.
        varies = fires.any(axis=0) & ~fires.all(axis=0)
        swing = np.where(varies, _mean(smooth, fires) - _mean(smooth, ~fires), 0.0)
        if layer.signed:  # Its stepped output moves by 2.
            swing = swing / 2
    return tuple(found)


def _mean(values: Array, where: Array) -> Array:
    return np.asarray((values * where).sum(axis=0) / where.sum(axis=0).clip(1))


def _argmax_layer(layer: Layer, real: Array, inputs: Array, sums: Array) -> tuple[tuple[Fraction, ...], ...]:
    """Round the real weights of an argmax layer, so that it picks the MLP's class on the most rows.

    The nodes are compared with each other, so they share one scale, and what is added to all of them does not matter.
    """
    real = real - (real.max(axis=1, keepdims=True) + real.min(axis=1, keepdims=True)) / 2
    choices = [[np.array(values, float) for values in node.values] for node in layer.nodes]
    fit = max(abs(each).max() for node in choices for each in node[:-1]) / (abs(real).max() or 1)
    trials = []  # for each scale: the rows that agree, how well the weights' directions agree, and the ranks
    for scale in SCALES * fit:
        ranks = [_nearest_ranks(node[:-1], column * scale) for node, column in zip(choices, real.T, strict=True)]
        rounded = np.array([_at_ranks(node[:-1], own) for node, own in zip(choices, ranks, strict=True)])
        wanted = (inputs @ rounded.T - sums * scale).mean(axis=0)
        thresholds = [node[-1] for node in choices]
        last = _nearest_ranks(thresholds, wanted - (wanted.max() + wanted.min()) / 2)
        winners = (inputs @ rounded.T - _at_ranks(thresholds, last)).argmax(axis=1)
        likeness = (rounded.T * real).sum() / (np.linalg.norm(rounded) or 1)
        trials.append((int((winners == sums.argmax(axis=1)).sum()), likeness, np.column_stack([ranks, last]).tolist()))
    return tuple(tuple(_at_ranks(node.values, own)) for node, own in zip(layer.nodes, max(trials)[2], strict=True))


def _nearest_ranks(choices: Sequence[Array], wanted: Array) -> list[int]:
    return [int(abs(each - number).argmin()) for each, number in zip(choices, wanted, strict=True)]


def _at_ranks(choices: Sequence[Any], ranks: Sequence[int]) -> list[Any]:
    return [each[rank] for each, rank in zip(choices, ranks, strict=True)]


def _node(node: Node, real: Array, inputs: Array, fires: Array) -> tuple[Fraction, ...]:
    """Round one node's real weights, and choose its threshold, so that it matches `fires` on the most rows.

    Among equally good scales, the one whose rounded weights point most nearly along the real ones wins.
    """
    *choices, thresholds = (np.array(values, float) for values in node.values)
    fit = max(abs(each).max() for each in choices) / (abs(real).max() or 1)
    trials = []
    for scale in SCALES * fit:
        ranks = _nearest_ranks(choices, real * scale)
        rounded = np.array(_at_ranks(choices, ranks))
        sums = inputs @ rounded
        # For each threshold, the rows that stay silent: wrongly where they should fire, and else rightly.
        wrongly, rightly = (np.sort(sums[side]).searchsorted(thresholds, "right") for side in (fires, ~fires))
        merits = rightly - wrongly
        likeness = rounded @ real / (np.linalg.norm(rounded) or 1)
        trials.append((int(merits.max()), likeness, [*ranks, int(merits.argmax())]))
    return tuple(_at_ranks(node.values, max(trials)[2]))
