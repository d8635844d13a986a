"""A network's forward pass on one row, as thresholds on the words of its weight registers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from qnnc.ir.builder import Builder
from qnnc.ir.graph import ONE, Origin, Product, Word
from qnnc.ir.layout import Layout
from qnnc.ir.literals import FALSE, TRUE, Lit, negate_if
from qnnc.ir.words import Expansion, expand
from qnnc.problem.grids import Pool
from qnnc.problem.integers import FIRES, Comparison, ScaledNode, wins
from qnnc.problem.network import Variable

# An input of a node is the sum of amount * literal over these (amount, literal) pairs.
NodeInput = tuple[tuple[int, Lit], ...]
Patch = tuple[NodeInput, ...]  # the inputs under one window


class _Weight(NamedTuple):
    """A weight times an input bit is the parts under that control, plus control_factor * control, plus the offset."""

    parts: list[tuple[int, Word]]  # each word, and its factor
    control_factor: int
    offset: int


def _weight(base: int, parts: list[tuple[int, Word]], signed: bool) -> _Weight:
    """For the weight base + sum(step * word)."""
    if not signed:
        return _Weight(parts, base, 0)
    # With g for the control, (2g - 1) * bit = (bit == g) + g - 1.
    all_ones = sum((step << len(word.bits)) - step for step, word in parts)
    return _Weight(parts, all_ones + 2 * base, -all_ones - base)


class Neuron:
    """Builds the thresholds of one node of the network, on any inputs."""

    def __init__(
        self, builder: Builder, node: ScaledNode, expansions: Mapping[Variable, Expansion], signed: bool, origin: Origin
    ) -> None:
        """Where `signed`, a false literal in the inputs stands for -1."""
        self._builder, self._signed, self._origin = builder, signed, origin
        self._weights = []
        for variable, multiplier in zip(node.node.variables, node.multipliers, strict=True):
            # A layer with no weights computes with constants that have no register.
            weight = expansions.get(variable) or Expansion(variable.values[0], ())
            parts = [(int(step * multiplier), word) for step, word in weight.parts]
            self._weights.append(_weight(int(weight.constant * multiplier), parts, signed))
        self._known: dict[tuple[Patch, int, Neuron | None], Lit] = {}

    def reaches(self, inputs: Patch, bound: int, rival: Neuron | None = None) -> Lit:
        """Whether the excess, less the rival's, is at least `bound`. Equal patches get the same literal."""
        if (inputs, bound, rival) not in self._known:
            terms, constant = self._excess(inputs)
            if rival:
                rival_terms, rival_constant = rival._excess(inputs)
                terms += [Product(-factor, word, control) for factor, word, control in rival_terms]
                constant -= rival_constant
            literal = self._builder.threshold(terms, constant - bound, self._signed, self._origin)
            self._known[inputs, bound, rival] = literal
        return self._known[inputs, bound, rival]

    def _excess(self, inputs: Patch) -> tuple[list[Product], int]:
        """The weighted sum of the inputs less the threshold, as terms and a constant."""
        terms, constant = [], 0
        for (parts, control_factor, offset), node_input in zip(self._weights, (*inputs, ((1, TRUE),)), strict=True):
            for amount, control in node_input:
                if not amount:
                    continue
                constant += amount * offset
                for step, word in parts:
                    terms.append(Product(amount * step, word, control))
                if control == TRUE:
                    constant += amount * control_factor
                elif control != FALSE:
                    terms.append(Product(amount * control_factor, ONE, control))
        return terms, constant


class ForwardPass:
    """Builds the layers of one network, on as many rows as it is given."""

    def __init__(self, builder: Builder, layout: Layout, scaled: Sequence[Sequence[ScaledNode]]) -> None:
        self._builder, self._layers = builder, layout.network.layers
        self._windows = [layer.windows for layer in self._layers]
        expansions = {register.variable: expand(builder, register) for register in layout.registers}
        self._neurons, signed = [], False
        for layer, nodes in zip(self._layers, scaled, strict=True):
            self._neurons.append(
                [Neuron(builder, node, expansions, signed, (layer.name, number)) for number, node in enumerate(nodes)]
            )
            signed = layer.signed

    def hidden(self, inputs: Patch) -> tuple[list[list[Lit]], Patch]:
        """Which outputs of each hidden layer fire, and the inputs of the last layer."""
        fired = []
        for depth in range(len(self._layers) - 1):
            fired.append([self._compare(depth, inputs, Comparison(n, None, FIRES)) for n in self._outputs(depth)])
            inputs = tuple(((1, literal),) for literal in fired[-1])
        return fired, inputs

    def holds(self, inputs: Patch, comparison: Comparison) -> Lit:
        """A comparison in the last layer, which has these inputs."""
        return self._compare(len(self._layers) - 1, inputs, comparison)

    def outputs(self, inputs: Patch) -> list[Lit]:
        """Which outputs of the last layer fire, given its inputs."""
        outputs = self._outputs(-1)
        if self._layers[-1].activation != "argmax":
            return [self.holds(inputs, Comparison(output, None, FIRES)) for output in outputs]
        return [self._builder.all_of(self.holds(inputs, each) for each in wins(n, len(outputs))) for n in outputs]

    def _outputs(self, depth: int) -> range:
        return range(len(self._windows[depth]) * len(self._neurons[depth]))

    def _compare(self, depth: int, inputs: Patch, comparison: Comparison) -> Lit:
        neurons = self._neurons[depth]
        place, number = divmod(comparison.output, len(neurons))
        patch = tuple(inputs[at] for at in self._windows[depth][place])
        if depth and isinstance(layer := self._layers[depth], Pool):
            # An OR of bits needs no adder.
            origin = layer.name, place % layer.grid.channels
            literal = self._builder.any_of((fired for ((_, fired),) in patch), origin)
        else:
            rival = None if comparison.rival is None else neurons[comparison.rival]
            literal = neurons[number].reaches(patch, comparison.bound, rival)
        return negate_if(literal, comparison.negated)
