"""One node of a network, scaled to whole numbers and ready to meet a row."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

from qnnc.ir.builder import Builder
from qnnc.ir.graph import ONE, TRUE, Product, Unit
from qnnc.ir.layout import Layout
from qnnc.ir.words import Expansion, expand

# An input of a node: the sum of amount * literal over its parts.
Signal = Sequence[tuple[int, int]]


class Neuron:
    def __init__(
        self, builder: Builder, weights: Sequence[Expansion], scales: Sequence[int], signed: bool, unit: Unit
    ) -> None:
        """Inputs come multiplied by `scales`. Where `signed`, a false literal in them stands for -1."""
        self._builder, self._signed, self._unit = builder, signed, unit
        numbers = (number for weight in weights for number in (weight.constant, *(step for step, _ in weight.parts)))
        self._scale = math.lcm(*scales) * math.lcm(*(number.denominator for number in numbers))
        multipliers = [*(self._scale // scale for scale in scales), self._scale]
        self._weights = [
            (int(weight.constant * by), [(int(step * by), word) for step, word in weight.parts])
            for weight, by in zip(weights, multipliers, strict=True)
        ]

    def fires(self, inputs: Sequence[Signal]) -> int:
        return self._reaches(inputs, 1)

    def is_right(self, inputs: Sequence[Signal], target: bool, margin: Fraction) -> int:
        gap = math.ceil(margin * self._scale)
        return self._reaches(inputs, max(1, gap)) if target else self._reaches(inputs, 1 - gap) ^ 1

    def _reaches(self, inputs: Sequence[Signal], bound: int) -> int:
        """(sum - threshold) * scale >= bound."""
        terms, constant = [], -bound
        for (base, parts), signal in zip(self._weights, (*inputs, [(-1, TRUE)]), strict=True):
            for amount, gate in signal:
                terms += [Product(amount * step, word, gate) for step, word in parts]
                alone = base
                if self._signed:
                    # (2g - 1) * bit = (bit == g) + g - 1
                    full = sum((step << len(word.bits)) - step for step, word in parts)
                    alone, constant = full + 2 * base, constant - amount * (full + base)
                terms.append(Product(amount * alone, ONE, gate))
        return self._builder.threshold(terms, constant, self._signed, self._unit)


def neurons_of(builder: Builder, layout: Layout, scales: Sequence[int]) -> list[list[Neuron]]:
    """Every node, by layer. `scales` are those of the network's inputs."""
    registers, signed, found = iter(layout.registers), False, []
    for layer in layout.network.layers:
        weights = [[expand(builder, next(registers)) for _ in node.values] for node in layer.nodes]
        found.append([Neuron(builder, each, scales, signed, (layer.name, n)) for n, each in enumerate(weights)])
        scales, signed = (1,) * len(layer.nodes), layer.signed
    return found


def propagate(layers: Sequence[Sequence[Neuron]], inputs: Sequence[Signal]) -> tuple[list[list[int]], Sequence[Signal]]:
    """Which nodes of each layer fire, and the inputs of the layer after the last."""
    fired = []
    for layer in layers:
        fired.append([neuron.fires(inputs) for neuron in layer])
        inputs = [[(1, literal)] for literal in fired[-1]]
    return fired, inputs
