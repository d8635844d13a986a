"""The network and its goal as a netlist, so that an oracle can be compared with them at bit-sliced speed.

It is built in the most direct way from adders, and shares no code with synthesis.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from qnnc.ir.layout import Layout
from qnnc.problem.integers import FIRES, Comparison, ScaledNode
from qnnc.problem.network import Layer, Variable
from qnnc.problem.problem import Problem
from qnnc.simulate.batches import scaled_inputs
from qnnc.simulate.bitsliced.netlist import TRUE, Netlist

# A sum of coefficients, each times its signal. An input of a layer is such a sum too, in a hashable form.
Sum = list[tuple[int, int]]
Input = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Reference:
    score: Sum
    nonzero: Sum  # the number of non-zero weights; empty if the goal has no limit on it
    meets: int  # the signal that the goal is met


def reference(netlist: Netlist, problem: Problem) -> Reference:
    form, network, penalty = problem.integers, problem.network, problem.penalty
    codes = {each.variable: [netlist.inputs[qubit] for qubit in each.qubits] for each in Layout.of(network).registers}
    *hidden, last = (_Layer(netlist, *pair, codes) for pair in zip(network.layers, form.layers, strict=True))
    score: Sum = []
    penalised = []
    for row, cases in form.by_input():
        inputs: list[Input] = [((amount, TRUE),) for amount in row]
        for depth, layer in enumerate(hidden):
            fired, inputs = layer.forward(inputs)
            if penalty and penalty.layer == depth:
                penalised.append(fired[penalty.node])
        for terms, points in cases:
            for term in terms:
                clauses = (netlist.any(last.holds(inputs, each) for each in clause) for clause in term.clauses)
                score.append((points, netlist.all(clauses)))
    if penalty:
        score += [(-penalty.amount, netlist.all(fires ^ quiet for fires in penalised)) for quiet in (1, 0)]
    for variable, prices in form.prices.items():
        score += _look_up(netlist, codes[variable], [-price for price in prices])
    nonzero = [term for each, table in form.nonzero.items() for term in _look_up(netlist, codes[each], table)]
    sparse = netlist.reaches(nonzero, form.nonzero_limit + 1) ^ 1
    return Reference(score, nonzero, netlist.all([netlist.reaches(score, problem.goal.at_least), sparse]))


def hidden_signals(netlist: Netlist, problem: Problem, rows: Sequence[int]) -> list[list[int]]:
    """For each of these rows, which nodes of the last hidden layer fire. The netlist needs no output weights."""
    form, network = problem.integers, problem.network
    registers = (each for each in Layout.of(network).registers if each.slot.layer < len(network.layers) - 1)
    codes = {each.variable: [netlist.inputs[qubit] for qubit in each.qubits] for each in registers}
    hidden = [_Layer(netlist, *pair, codes) for pair in zip(network.layers[:-1], form.layers[:-1], strict=True)]
    found = []
    for row in scaled_inputs(problem, rows).tolist():
        inputs: list[Input] = [((amount, TRUE),) for amount in row]
        for layer in hidden:
            fired, inputs = layer.forward(inputs)
        found.append(fired)
    return found


class _Layer:
    def __init__(
        self, netlist: Netlist, layer: Layer, nodes: list[ScaledNode], codes: dict[Variable, list[int]]
    ) -> None:
        self._outputs, self._off = layer.outputs, -1 if layer.signed else 0
        self._netlist, self._windows = netlist, layer.windows
        self._weights = [
            [
                _look_up(netlist, codes.get(variable, []), factors)
                for variable, factors in zip(node.node.variables, node.factors, strict=True)
            ]
            for node in nodes
        ]
        self._known: dict[tuple[object, ...], int] = {}

    def forward(self, inputs: list[Input]) -> tuple[list[int], list[Input]]:
        """Which outputs fire, and the inputs of the next layer."""
        fired = [self.holds(inputs, Comparison(output, None, FIRES)) for output in range(self._outputs)]
        return fired, [((1, fires), (self._off, fires ^ 1)) for fires in fired]

    def holds(self, inputs: list[Input], comparison: Comparison) -> int:
        place, node = divmod(comparison.output, len(self._weights))
        patch = tuple(inputs[at] for at in self._windows[place])
        if (key := (patch, node, comparison.rival, comparison.bound)) not in self._known:
            excess = self._excess(node, patch)
            if comparison.rival is not None:
                excess += [(-amount, signal) for amount, signal in self._excess(comparison.rival, patch)]
            self._known[key] = self._netlist.reaches(excess, comparison.bound)
        return self._known[key] ^ comparison.negated

    def _excess(self, node: int, patch: tuple[Input, ...]) -> Sum:
        """The node's sum less its threshold, on one window of inputs."""
        pairs = zip(self._weights[node], [*patch, ((1, TRUE),)], strict=True)
        both = self._netlist.all
        return [(w * x, both([a, b])) for weight, input_ in pairs for w, a in weight for x, b in input_ if x]


def _look_up(netlist: Netlist, code: list[int], table: list[int]) -> Sum:
    """`table[code]` as a sum: linear in the code's bits if the table is evenly spaced, and else by decoding them."""
    if all(entry == table[0] + rank * (table[1] - table[0]) for rank, entry in enumerate(table) if rank):
        return [(table[0], TRUE), *((table[1] - table[0] << place, bit) for place, bit in enumerate(code))]
    least = min(table)
    step = math.gcd(*(entry - least for entry in table))
    steps = [(entry - least) // step for entry in table]
    equals = [netlist.all(bit ^ ~rank >> place & 1 for place, bit in enumerate(code)) for rank in range(len(table))]
    return [(least, TRUE)] + [
        (step << place, netlist.any(equal for equal, entry in zip(equals, steps, strict=True) if entry >> place & 1))
        for place in range(max(steps).bit_length())
    ]
