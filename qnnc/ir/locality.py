"""Finds the nodes that a pass may not tabulate.

An oracle must compute the network, so no pass may enumerate the goal. A pass may list the cases of a node only while
some other part of the goal lies outside that node.
"""

from __future__ import annotations

from functools import partial

from qnnc.ir.graph import Graph, Node, Threshold
from qnnc.ir.inequality import of_threshold
from qnnc.ir.literals import signal_of


def spanning_nodes(graph: Graph) -> set[int]:
    """The signals whose truth table would give the answer away: every threshold reaches the results only through them.

    Conditions on single bits do not count as a part of the goal here. They only cut the table down, as unused codes do.
    """
    nodes = graph.nodes
    needs_a_threshold = partial(_needs_a_threshold, nodes, {})
    # Sweep a cut back from the results. A node spans the goal if nothing else in the cut needs a threshold.
    spanning, cut = set(), set(map(signal_of, graph.results))
    for signal, node in reversed(nodes.items()):
        cut.discard(signal)
        if needs_a_threshold(signal):
            if not any(map(needs_a_threshold, cut)):
                spanning.add(signal)
            if _weighs_bits(node):
                return spanning
            cut.update(node.operands)
    # Every threshold is a copy of one bit, so one of them spans the goal only if it is alone.
    thresholds = {signal for signal, node in nodes.items() if isinstance(node, Threshold)}
    return thresholds if len(thresholds) == 1 else set()


def _needs_a_threshold(nodes: dict[int, Node], known: dict[int, bool], signal: int) -> bool:
    if signal in nodes and signal not in known:
        node = nodes[signal]
        known[signal] = any(_needs_a_threshold(nodes, known, each) for each in node.operands) or _weighs_bits(node)
    return known.get(signal, False)


def _weighs_bits(node: Node) -> bool:
    """Whether the node is a threshold that is more than a copy of one bit."""
    return isinstance(node, Threshold) and (bool(node.controls) or of_threshold(node).decider() is None)
