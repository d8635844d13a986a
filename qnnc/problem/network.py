"""The shape of a network, and the values that each of its weights may take."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple, TypeAlias

# The values of one weight: distinct and rising. A constant has one.
Values: TypeAlias = tuple[Fraction, ...]
# One choice for every weight, by layer and node: the node's weights, then its threshold.
Weights: TypeAlias = tuple[tuple[tuple[Fraction, ...], ...], ...]


class Slot(NamedTuple):
    """Where a weight stands. The position after a node's last input is its threshold."""

    layer: int
    node: int
    position: int


@dataclass(frozen=True)
class Node:
    values: tuple[Values, ...]  # of each input's weight, then of the threshold
    fixed: bool = False  # fixed as a whole, and so left out of reports

    @classmethod
    def constant(cls, weights: Iterable[Fraction]) -> Node:
        return cls(tuple((weight,) for weight in weights), fixed=True)

    @property
    def space(self) -> int:
        return math.prod(map(len, self.values))


@dataclass(frozen=True)
class Layer:
    name: str
    nodes: tuple[Node, ...]
    signed: bool = False  # the next layer sees -1, not 0, from a node that does not fire


@dataclass(frozen=True)
class Network:
    layers: tuple[Layer, ...]

    @property
    def space(self) -> int:
        """N: how many weight vectors there are."""
        return math.prod(node.space for layer in self.layers for node in layer.nodes)

    @property
    def weight_qubits(self) -> int:
        return sum(qubits_for(values) for _, values in self.slots())

    def slots(self) -> Iterator[tuple[Slot, Values]]:
        """Every weight, constants and fixed nodes included."""
        for depth, layer in enumerate(self.layers):
            for number, node in enumerate(layer.nodes):
                for position, values in enumerate(node.values):
                    yield Slot(depth, number, position), values

    def with_node(self, depth: int, number: int, node: Node) -> Network:
        layer = self.layers[depth]
        changed = replace(layer, nodes=(*layer.nodes[:number], node, *layer.nodes[number + 1 :]))
        return Network((*self.layers[:depth], changed, *self.layers[depth + 1 :]))

    def fixed_at(self, weights: Weights) -> Network:
        """The same shape with every node a constant."""
        pairs = zip(self.layers, weights, strict=True)
        return Network(tuple(replace(layer, nodes=tuple(map(Node.constant, nodes))) for layer, nodes in pairs))

    def nest(self, flat: Iterable[Fraction]) -> Weights:
        """Values in the order of `slots`, grouped by layer and node."""
        rest = iter(flat)
        return tuple(tuple(tuple(next(rest) for _ in node.values) for node in layer.nodes) for layer in self.layers)


def qubits_for(values: Values) -> int:
    return (len(values) - 1).bit_length()
