"""The loss that a network is trained on, and the other settings that follow from its shape.

They depend on the network alone, never on the data. Sizes are in units of the spacing of a layer's values, which is 1
for `int[n]`. The constants were chosen on the files that docs/accuracy.md lists.
"""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from qnnc.problem.network import Layer, Network

LINEAR_MARGIN, LAYERED_MARGIN = 8, 16  # for a network with no hidden layer, and for one with some
HIDDEN_STRIDE = 4  # the most places among its values that a step moves a hidden weight


class Stage(NamedTuple):
    """Training starts at a high price on the last layer's weights, and lowers it from stage to stage."""

    price: Fraction  # as a multiple of the usual one
    sweeps: int  # the most passes over the nodes


LINEAR_STAGES = (Stage(Fraction(16), 6), Stage(Fraction(4), 12), Stage(Fraction(1), 24), Stage(Fraction(1, 4), 16))
LAYERED_STAGES = (Stage(Fraction(4), 4), Stage(Fraction(1), 6), Stage(Fraction(1, 4), 4))


class Price(NamedTuple):
    """A weight of k units costs `l1 * |k| + l2 * k * k` points."""

    l1: float
    l2: float


class HingeLoss:
    """A lead is how far an output's sum is on the right side of its threshold, or ahead of a rival's.

    A lead that falls d units short of the margin loses 1 + 2 + ... + d points, up to d = twice the margin. The searches
    maximise a score, so this is kept as steps: a lead earns `gains[i]` if it reaches `margins[i]`.
    """

    def __init__(self, network: Network) -> None:
        self.spacings, self._largest = zip(*map(_spacing_and_largest, network.layers), strict=True)
        self._last, self._fan_in = len(network.layers) - 1, network.layers[-1].inputs
        self._is_layered = len(network.layers) > 1
        # The margin is lowered where the weights are too small to reach the usual one.
        if self._is_layered:
            self.stages: tuple[Stage, ...] = LAYERED_STAGES
            self.margin = max(1, min(LAYERED_MARGIN, self._fan_in * self._largest[-1] // 4))
        else:
            self.stages = LINEAR_STAGES
            self.margin = max(1, min(LINEAR_MARGIN, self._largest[-1] // 2))
        self.usual_stage = [stage.price for stage in self.stages].index(Fraction(1))
        self.gains = list(range(1, 2 * self.margin + 1))
        self.margins = [(self.margin + 1 - gain) * self.spacings[-1] for gain in self.gains]

    def price(self, depth: int, stage: Stage) -> Price:
        if depth < self._last:
            return Price(self.margin**2 / 32, self.margin**2 / 128)
        if self._is_layered:
            # A squared price spreads the vote over many hidden nodes, as in an ensemble.
            return Price(0, float(self._fan_in * stage.price))
        return Price(float(self.margin * stage.price / 2), float(stage.price))

    def longest_stride(self, depth: int) -> int:
        """A step moves a weight by 1, 2, 4, ... places among its values, up to this many."""
        if depth < self._last:
            usual = HIDDEN_STRIDE
        elif self._is_layered:
            usual = self.margin // self._fan_in
        else:
            usual = self.margin // 4
        return max(1, min(usual, self._largest[depth] // 2))


def _spacing_and_largest(layer: Layer) -> tuple[Fraction, int]:
    """The mean gap in the layer's longest set of weight values, and the size of its largest value in such gaps."""
    values = max((each.values for node in layer.nodes for each in node.weights), key=len)
    if len(values) == 1:  # No weight of the layer is searched, so there is no gap to measure by.
        return Fraction(1), LINEAR_MARGIN
    spacing = (values[-1] - values[0]) / (len(values) - 1)
    return spacing, max(1, round(max(-values[0], values[-1]) / spacing))
