"""Later layers see only a few bits: compute each case once for all rows, and let each row select its own."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from qnnc.ir.builder import Builder
from qnnc.ir.graph import FALSE, Agree, All, Count, Graph, Node, Threshold, cone

MAX_ADDRESS = 6


def tabulate(graph: Graph, whole_rows: bool) -> Graph:
    """Tables for each later node, or with `whole_rows` for everything between the first layer and the count."""
    tables = _Tables(graph)
    counted = {operand for node in graph.nodes.values() if isinstance(node, Count | Agree) for operand in node.operands}
    for signal, node in graph.nodes.items():
        inner, address = [signal], list(node.gates) if isinstance(node, Threshold) and not whole_rows else []
        if whole_rows and signal in counted and isinstance(node, Threshold | All):
            inner, address = _above_first_layer(graph, signal)
        if 0 < len(address) <= MAX_ADDRESS:
            tables.replace(inner, address)
        elif any(operand in tables.replaced for operand in node.operands):
            tables.replaced[signal] = tables.builder.rebuild(node, tables.new)
    return tables.builder.finish(map(tables.new, graph.results))


def _above_first_layer(graph: Graph, signal: int) -> tuple[list[int], list[int]]:
    """The gated part of a signal's cone, and the first-layer nodes that gate it."""
    nodes = {each: graph.nodes[each] for each in cone(graph.nodes, [signal])}
    gated = {each: node for each, node in nodes.items() if isinstance(node, Threshold) and node.gates}
    address = {gate for node in gated.values() for gate in node.gates if gate not in gated}
    return sorted({*gated, signal}), sorted(address, key=lambda each: (nodes[each].unit, each))


class _Tables:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.builder = graph, Builder(graph.inputs, graph.nodes)
        self.replaced: dict[int, int] = {}
        self._entries: dict[Hashable, list[int]] = {}

    def new(self, literal: int) -> int:
        return _substituted(self.replaced, literal)

    def replace(self, inner: Sequence[int], address: Sequence[int]) -> None:
        """Select the last of the nodes `inner` by `address`, the signals that they depend on."""
        nodes = [self.graph.nodes[signal] for signal in inner]
        places = {signal: place for place, signal in enumerate((*address, *inner))}
        shape = tuple(_shape(node, places) for node in nodes)
        if shape not in self._entries:
            self._entries[shape] = [self._case(inner, address, case) for case in range(1 << len(address))]
        literals = [self.new(2 * signal) for signal in address]
        if min(literals) < 0 or len({literal >> 1 for literal in literals}) < len(literals):
            self.replaced[inner[-1]] = self.builder.rebuild(nodes[-1], self.new)
        else:
            self.replaced[inner[-1]] = self.builder.select(literals, self._entries[shape], nodes[-1].unit)

    def _case(self, inner: Sequence[int], address: Sequence[int], case: int) -> int:
        known = {signal: FALSE + (case >> place & 1) for place, signal in enumerate(address)}
        for signal in inner:
            known[signal] = self.builder.rebuild(self.graph.nodes[signal], lambda each: _substituted(known, each))
        return known[inner[-1]]


def _substituted(known: dict[int, int], literal: int) -> int:
    return known[literal >> 1] ^ (literal & 1) if literal >> 1 in known else literal


def _shape(node: Node, places: dict[int, int]) -> Hashable:
    def local(literal: int) -> Hashable:
        return (places[literal >> 1], literal & 1) if literal >> 1 in places else literal

    if isinstance(node, Threshold):
        return tuple((factor, word, local(gate)) for factor, word, gate in node.terms), node.constant, node.signed
    assert isinstance(node, All)
    return tuple(map(local, node.literals))
