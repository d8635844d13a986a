"""The evaluator's meaning as a netlist, so that an oracle can be held against it at the speed of the lanes.

It is the plainest circuit that there is, and shares nothing with synthesis.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from qnnc.ir.layout import Layout
from qnnc.problem.network import Node, Slot
from qnnc.problem.problem import Problem
from qnnc.simulate.behaviours import whole_values
from qnnc.simulate.lanes.netlist import TRUE, Netlist

# Coefficients, each with its signal.
Sum = list[tuple[int, int]]


@dataclass(frozen=True)
class Reference:
    score: Sum
    nonzero: Sum
    meets: int


def reference(netlist: Netlist, problem: Problem) -> Reference:
    network, goal, rows = problem.network, problem.goal, problem.rows
    codes = {r.slot: [netlist.inputs[qubit] for qubit in r.qubits] for r in Layout.of(network).registers}
    repeats = Counter(zip(map(tuple, rows.inputs.tolist()), map(tuple, rows.targets.tolist()), strict=True))
    seen: list[list[Sum]] = [[[(x, TRUE)] for x in inputs] for inputs, _ in repeats]
    scales: Sequence[int] = rows.scales
    score: Sum = []
    for depth, layer in enumerate(network.layers):
        margin = goal.margin if depth == len(network.layers) - 1 else Fraction(0)
        sides = []
        for number, node in enumerate(layer.nodes):
            weights = [codes[Slot(depth, number, position)] for position in range(len(node.values))]
            sides.append(_sides(netlist, node, weights, seen, scales, margin))
            if goal.penalty and (goal.penalty.layer, goal.penalty.node) == (depth, number):
                score += [(-goal.penalty.amount, netlist.all(side)) for side in zip(*sides[-1], strict=True)]
        by_row = list(zip(*sides, strict=True))
        seen = [[[(1, fires), (-layer.signed, quiet)] for quiet, fires in row] for row in by_row]
        scales = (1,) * len(layer.nodes)
    for ((_, targets), times), row in zip(repeats.items(), by_row, strict=True):
        right = [side[target] for side, target in zip(row, targets, strict=True)]
        right = right if goal.only_output is None else [right[goal.only_output]]
        score += [(times, signal) for signal in ([netlist.all(right)] if goal.metric == "rows" else right)]
    nonzero = [
        term
        for slot, values in network.slots()
        if slot.position < len(network.layers[slot.layer].nodes[0].values) - 1
        for term in _look_up(netlist, codes[slot], [int(value != 0) for value in values])
    ]
    dense = [] if goal.max_nonzero is None else [netlist.reaches(nonzero, goal.max_nonzero + 1)]
    return Reference(score, nonzero, netlist.all([netlist.reaches(score, goal.at_least), netlist.any(dense) ^ 1]))


def _sides(
    netlist: Netlist, node: Node, codes: list[list[int]], seen: list[list[Sum]], scales: Sequence[int], margin: Fraction
) -> list[tuple[int, int]]:
    """For each row: whether the node is quiet, and whether it fires, both by the margin."""
    factors, scale = whole_values(node, scales)
    weights = [_look_up(netlist, code, table) for code, table in zip(codes, factors, strict=True)]
    edge, found = math.ceil(margin * scale), []
    for inputs in seen:
        pairs = zip(weights, [*inputs, [(1, TRUE)]], strict=True)
        excess = [(w * x, netlist.all([a, b])) for weight, input_ in pairs for w, a in weight for x, b in input_ if x]
        fires = netlist.reaches(excess, max(edge, 1))
        found.append((netlist.reaches(excess, 1 - edge) ^ 1 if edge else fires ^ 1, fires))
    return found


def _look_up(netlist: Netlist, code: list[int], table: list[int]) -> Sum:
    """`table[code]` as a sum."""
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
