"""One step on the hinge loss, as a table for the simulator and as a problem for the compiler."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from qnnc.problem.network import Layer, Network, Node
from qnnc.problem.problem import Goal, Problem, Rows
from qnnc.problem.step import Part
from qnnc.search.hinge.windows import LayerValues, Window
from qnnc.simulate.arrays import Array
from qnnc.simulate.dense_network import DenseLayer
from qnnc.simulate.staircase import Terms


class NodeVisit(NamedTuple):
    """What consecutive steps on one node share. The other nodes do not change meanwhile."""

    node: int
    layer: DenseLayer
    values: LayerValues
    terms: Terms


class HingeStep(NamedTuple):
    """A vector's score is how far it lowers the loss plus the price, so the present weights score 0.

    It reads the network as it stands, so it holds only until the measured vector is fixed.
    """

    visit: NodeVisit
    positions: Array
    window: Window

    @property
    def part(self) -> Part:
        """The searched weights, as they stand in the problem of a round."""
        vectors = self.visit.values.values[self.window.places]
        return Part(0, 0, list(range(len(self.positions))), vectors, self.window.sizes, whole=False)

    def scores(self) -> Array:
        """Each vector's score. Only the simulator may read these."""
        node, layer, _, terms = self.visit
        rises = terms.rises(layer.excess[node], layer.inputs, self.positions, self.window.shifts)
        rises -= self.window.extra_price
        return rises

    def comparisons(self, at_least: int) -> int:
        """About how many rows the problem of `round` has."""
        node, layer, _, terms = self.visit
        return terms.count_comparisons(layer.excess[node], layer.inputs, self.positions, self.window.shifts)

    def round(self, at_least: int) -> Problem:
        """The problem whose solutions score `at_least`, with everything classical folded into constants.

        Each stair of the hinge on each row, and each rise in a weight's price, is a test of whether a sum of the
        searched weights passes a bar. So the problem is one node, with a weighted row for each test that the ranges of
        the weights leave open. The node's inputs are the searched weights' and then the bar, whose weight is -1.
        """
        node, layer, values, _ = self.visit
        windows = [np.unique(places) for places in self.window.places.T]
        tests = np.vstack([self._row_tests(), *map(self._price_tests, range(len(windows)), windows)])
        tests = tests[tests[:, -1] != 0]
        if not len(tests):  # A problem needs a row. This one is right under any weights.
            tests = np.array([[0] * (len(windows) + 1) + [-1]])
        inputs, bars, gains = tests[:, :-2], tests[:, -2], tests[:, -1]
        # A test with a negative gain becomes a row whose target is 0, so that every row's points are positive.
        is_right_now = (inputs @ layer.weights[node, self.positions] > bars) == (gains > 0)
        choices = [tuple(Fraction(each, layer.denominator) for each in values.values[at].tolist()) for at in windows]
        network = Network((Layer("step", (Node.of([*choices, (Fraction(-1),), (Fraction(0),)]),)),))
        rows = Rows(tests[:, :-1], (*[layer.input_scale] * len(windows), layer.scale), gains[:, np.newaxis] > 0)
        score_now = int(abs(gains[is_right_now]).sum())
        return Problem(network, rows, Goal("rows", score_now + at_least), abs(gains))

    def _row_tests(self) -> Array:
        """The tests of the hinge. Each is a row of the searched weights' inputs, a bar, and the gain for passing it."""
        node, layer, _, terms = self.visit
        comparisons = terms.comparisons(layer.excess[node], layer.inputs, self.positions, self.window.shifts)
        cases, growths, gains = comparisons.T
        inputs = layer.inputs[self.positions][:, cases].T
        return np.column_stack([inputs, inputs @ layer.weights[node, self.positions] + growths, gains])

    def _price_tests(self, index: int, places: Array) -> Array:
        """The tests of one weight's price: if it is above one of its values, it pays the difference to the next."""
        _, layer, values, _ = self.visit
        tests = np.zeros((len(places) - 1, len(self.positions) + 2), np.int64)
        if self.positions[index] < len(layer.inputs) - 1:  # The threshold has no price.
            tests[:, index] = layer.input_scale
            tests[:, -2] = values.values[places[:-1]] * layer.input_scale
            tests[:, -1] = -np.diff(values.prices[places])
        return tests
