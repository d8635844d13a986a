"""What a graph means, worked out node by node on every code."""

import numpy as np

from qnnc.ir.graph import TRUE, Agree, All, Select, Threshold
from qnnc.ir.layout import Layout
from qnnc.problem.evaluate import meets_goal


def results_of(graph):
    """For each result, its value on every state of the inputs."""
    states = np.arange(1 << len(graph.inputs))
    values = {signal: states >> signal & 1 for signal in range(len(graph.inputs))}

    def read(literal):
        return np.full(len(states), int(literal == TRUE)) if literal < 0 else values[literal >> 1] ^ literal & 1

    for signal, node in graph.nodes.items():
        if isinstance(node, Threshold):
            meet = np.equal if node.signed else np.bitwise_and
            parts = (
                (factor << place) * meet(read(bit), read(gate)).astype(int)
                for factor, word, gate in node.terms
                for place, bit in enumerate(word.bits)
            )
            value = node.constant + sum(parts) >= 0
        elif isinstance(node, All | Agree):
            ones = sum(map(read, node.literals))
            value = (ones == len(node.literals)) | (ones == 0) & isinstance(node, Agree)
        elif isinstance(node, Select):
            address = sum(read(bit) << place for place, bit in enumerate(node.address))
            value = np.array(list(map(read, node.entries)))[address, states]
        else:
            assert all(sum(read(literal) for _, literal in group).max() <= 1 for group in node.groups)
            value = sum(gain * read(literal) for gain, literal in node.terms)
            value = value if node.at_least is None else value >= node.at_least
        values[signal] = value.astype(int)
    return [read(literal) for literal in graph.results]


def marked_by(graph):
    return np.all([np.ones(1 << len(graph.inputs)), *results_of(graph)], axis=0)


def solutions_of(problem):
    """By the evaluator. A state with an unused code is no solution."""
    layout = Layout.of(problem.network)
    decoded = [layout.decode(state) for state in range(1 << layout.qubits)]
    marked = np.zeros(len(decoded), bool)
    marked[[weights is not None for weights in decoded]] = meets_goal(problem, list(filter(None, decoded)))
    return marked
