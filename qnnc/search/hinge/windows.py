"""What one step searches: a few weights of a node, each at its present value or a stride to either side."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from qnnc.problem.network import Layer
from qnnc.search.hinge.loss import Price
from qnnc.simulate.arrays import Array
from qnnc.simulate.dense_network import DenseLayer, value_sets
from qnnc.simulate.jit import compiled

WINDOW_VALUES = 3  # the most values that one weight has in a step
FEWEST_STEPS = 4  # in a visit to a node, however few weights it has
# A hidden node starts as a random test of a few inputs: it has one of these numbers of weights, of this size.
STARTING_WEIGHTS, STARTING_SIZE = (2, 3, 4, 5), 4


class Window(NamedTuple):
    """A step's vectors. The last weight runs fastest."""

    places: Array  # vectors x weights: places in `LayerValues.values`
    sizes: Array  # how many values each weight has
    shifts: Array  # weights x vectors: what each vector adds to the present whole-number weights
    extra_price: Array  # how much more each vector costs than the present weights


class LayerValues:
    """The values that a layer's weights may take, end to end in one array, and the place of each weight in it."""

    def __init__(self, layer: Layer, numbers: DenseLayer, spacing: Fraction, is_hidden: bool) -> None:
        self._is_hidden, self._unit = is_hidden, float(spacing * numbers.denominator)
        values, first = list[int](), dict[int, int]()
        for each in value_sets(layer):
            first[id(each)] = len(values)
            values += numbers.whole(each)
        self.values = np.array(values, np.int64)
        # Each weight's values are `values[first:stop]`. These arrays, like `places`, are nodes x weights.
        self._first = np.array([[first[id(each)] for each in node.values] for node in layer.nodes])
        self._stop = self._first + np.array([list(map(len, node.values)) for node in layer.nodes])
        self.places, self.prices = self._first.copy(), np.zeros_like(self.values)
        self.nodes = range(len(layer.nodes))
        self._searched = [np.flatnonzero(sizes > 1) for sizes in self._stop - self._first]

    def set_price(self, price: Price, row_points: float) -> None:
        """Work out the price of each value, in points. `row_points` is the weight of an average row."""
        sizes = abs(self.values) / self._unit
        self.prices = np.rint(row_points * (price.l1 * sizes + price.l2 * sizes**2)).astype(np.int64)

    def start(self, rng: np.random.Generator) -> Array:
        """Weights to start from, drawn without a look at the data: zeros, but for a few in each hidden node."""
        wanted = np.zeros(self.places.shape)
        if self._is_hidden:
            for node in wanted:
                chosen = rng.permutation(len(node) - 1)[: rng.choice(STARTING_WEIGHTS)]
                node[chosen] = rng.choice([-STARTING_SIZE, STARTING_SIZE], len(chosen))
                node[-1] = rng.integers(-STARTING_SIZE, STARTING_SIZE + 1)
        return self.take_nearest(wanted * self._unit)

    def take_nearest(self, wanted: Array) -> Array:
        """Put each weight at its value nearest to the wanted one, and return those values."""
        for first, stop in set(zip(self._first.ravel().tolist(), self._stop.ravel().tolist(), strict=True)):
            sharing, values = self._first == first, self.values[first:stop]
            above = values.searchsorted(wanted[sharing]).clip(max=len(values) - 1)
            below = (above - 1).clip(0)
            is_below = abs(values[below] - wanted[sharing]) < abs(values[above] - wanted[sharing])
            self.places[sharing] = first + np.where(is_below, below, above)
        return np.asarray(self.values[self.places])

    def steps_in_visit(self, node: int, width: int) -> int:
        """Enough steps of `width` weights to search every weight of the node once."""
        searched, per_step, _ = self._split(node, width)
        return max(FEWEST_STEPS, math.ceil(len(searched) / per_step)) if len(searched) else 0

    def draw_positions(self, node: int, width: int, steps: int, rng: np.random.Generator) -> Array:
        """The weights of each step, as steps x weights. They are dealt from shuffles of the node's."""
        searched, per_step, with_threshold = self._split(node, width)
        per_shuffle = math.ceil(len(searched) / per_step)
        shuffles = rng.random((math.ceil(steps / per_shuffle), len(searched))).argsort(axis=1)
        dealt = searched[shuffles[:, np.arange(per_shuffle * per_step) % len(searched)]].reshape(-1, per_step)[:steps]
        if with_threshold:
            return np.column_stack([dealt, np.full(steps, self.places.shape[1] - 1)])
        return np.asarray(dealt)

    def _split(self, node: int, width: int) -> tuple[Array, int, bool]:
        """The positions to deal, how many go to a step, and whether the threshold joins every step.

        A hidden node's threshold does, so that its boundary can turn about any point.
        """
        searched = self._searched[node]
        if self._is_hidden and min(width, len(searched)) > 1 and searched[-1] == self.places.shape[1] - 1:
            return searched[:-1], min(width, len(searched)) - 1, True
        return searched, min(width, len(searched)), False

    def window(self, node: int, positions: Array, strides: Array) -> Window:
        bounds = self.places, self._first, self._stop
        return Window(*_window(self.values, self.prices, *bounds, node, positions, strides))


@compiled
def _window(
    values: Array, prices: Array, places: Array, first: Array, stop: Array, node: int, positions: Array, strides: Array
) -> tuple[Array, Array, Array, Array]:
    """The fields of a `Window`."""
    # First find each weight's lowest place in the window, and how many places it has there.
    lowest, sizes, vectors = np.empty_like(positions), np.ones_like(positions), 1
    strides = strides.copy()
    for index, position in enumerate(positions):
        # A stride of at most half the values leaves room on one side at least.
        stride = strides[index] = min(strides[index], (stop[node, position] - first[node, position]) // 2)
        lowest[index] = places[node, position]
        if places[node, position] - stride >= first[node, position]:
            lowest[index] -= stride
            sizes[index] += 1
        if places[node, position] + stride < stop[node, position]:
            sizes[index] += 1
        vectors *= sizes[index]
    # Then list the vectors. A weight keeps its place for `run` vectors in a row.
    chosen, shifts = np.empty((vectors, len(positions)), np.int64), np.empty((len(positions), vectors), np.int64)
    extra_price, run = np.zeros(vectors, np.int64), vectors
    for index, position in enumerate(positions):
        present, is_weight = places[node, position], position < places.shape[1] - 1
        run //= sizes[index]
        for block in range(vectors // run):
            place = lowest[index] + block % sizes[index] * strides[index]
            for vector in range(block * run, (block + 1) * run):
                chosen[vector, index], shifts[index, vector] = place, values[place] - values[present]
                if is_weight:
                    extra_price[vector] += prices[place] - prices[present]
    return chosen, sizes, shifts, extra_price
