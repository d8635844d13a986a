"""Split a graph into the work that is done once and the cone of each row: the nodes that the row's score depends on."""

from __future__ import annotations

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from qnnc.ir.graph import Agree, Count, Graph, Origin, Select, Threshold, cone
from qnnc.ir.literals import Lit, signal_of
from qnnc.ir.uses import RESULTS, Uses
from qnnc.synth.analysis.neurons import NeuronThresholds, thresholds_by_neuron
from qnnc.synth.analysis.row_ordering import order_rows
from qnnc.synth.strategies.counter import terms_of

# Keeping the thresholds that rows have in common is priced only above this many uses for each distinct threshold. It is
# heuristic: below it, at most a sixth of the thresholds could be saved.
LEAST_REUSE = 1.2
SAMPLED_ROWS = 24  # heuristic; the margins in `pruning` were measured with this many
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


class CountTerm(NamedTuple):
    count_signal: int  # of the count that the term belongs to
    gain: int
    literal: Lit


@dataclass(eq=False)
class RowCone:
    """The terms that depend on the same first-layer thresholds, and the nodes that compute them."""

    terms: list[CountTerm] = field(default_factory=list)
    nodes: set[int] = field(default_factory=set)

    @property
    def gain(self) -> int:
        return sum(term.gain for term in self.terms)

    @cached_property
    def signals(self) -> list[int]:
        """The nodes in topological order."""
        return sorted(self.nodes)

    @cached_property
    def sampling_rank(self) -> float:
        """A Fibonacci hash of the first node. The variants of a graph agree on it, so they sample the same rows."""
        return min(self.nodes, default=0) * _GOLDEN_RATIO % 1


class RowCones:
    def __init__(self, graph: Graph, kept: Iterable[int] = ()) -> None:
        """The nodes that are `kept` are computed once, along with the tables, however many rows read them."""
        self.graph, nodes = graph, graph.nodes
        self.counts = {signal: node for signal, node in nodes.items() if isinstance(node, Count | Agree)}
        self.thresholds = {signal: node for signal, node in nodes.items() if isinstance(node, Threshold)}
        # A weight whose values are not evenly spaced is a polynomial in its bits. These nodes are its products.
        self.monomials = cone(nodes, {bit for node in self.thresholds.values() for bit in node.word_bits})
        tables = {node.entries for node in nodes.values() if isinstance(node, Select)}
        self._entries = {signal_of(entry) for table in tables for entry in table}
        self.tables = cone(nodes, self._entries.union(kept), set(self.monomials))  # the nodes that compute the entries
        self.has_tables = bool(tables)
        self.is_oracle = not any(isinstance(node, Count) and node.at_least is None for node in self.counts.values())
        self.neurons = thresholds_by_neuron(graph)
        self.nested: list[CountTerm] = []  # the terms that are counts themselves
        self.early: list[RowCone] = []  # the cones that run before anything else
        self.rows: list[RowCone] = []

        # A cone with no first-layer threshold reads the weights' own qubits. So it must run before any strategy
        # overwrites them, unless it has to wait for the tables.
        tabled = set(self.tables)
        for key, row in self._cones().items():
            if isinstance(key, int) and key not in tabled and not self._reads_tables(row, tabled):
                self.early.append(row)
            else:
                self.rows.append(row)
        # Small gains come first, to keep a growing counter narrow for longer. Among equal gains the large rows come
        # last, since the last rows are the likeliest to be deferred, which halves their cost.
        self.rows.sort(key=lambda row: (row.gain, self._size(row)))

    def _cones(self) -> dict[frozenset[int] | int, RowCone]:
        """The cones, keyed by their first-layer thresholds or, if they have none, by their term's signal."""
        done_once = {*self.monomials, *self.tables}
        first_layer = {signal for signal, node in self.thresholds.items() if not node.controls}
        cones: dict[frozenset[int] | int, RowCone] = {}
        for count_signal, node in self.counts.items():
            for gain, literal in terms_of(node):
                term = CountTerm(count_signal, gain, literal)
                if signal_of(literal) in self.counts:
                    self.nested.append(term)
                    continue
                needed = cone(self.graph.nodes, [signal_of(literal)], done_once)
                row = cones.setdefault(frozenset(first_layer.intersection(needed)) or signal_of(literal), RowCone())
                row.terms.append(term)
                row.nodes.update(needed)
        return cones

    def _reads_tables(self, row: RowCone, tabled: set[int]) -> bool:
        nodes = (self.graph.nodes[signal] for signal in row.nodes)
        return any(isinstance(node, Select) or not tabled.isdisjoint(node.operands) for node in nodes)

    def _size(self, row: RowCone) -> int:
        return sum(len(self.graph.nodes[signal].operands) for signal in row.nodes)

    @cached_property
    def most_nodes_in_a_row(self) -> int:
        return max((len(row.nodes) for row in self.rows), default=0)

    @cached_property
    def ancilla_lower_bound(self) -> int:
        """With tables, the last row holds its first layer beside their entries and the score of the earlier rows."""
        if not self.has_tables or len(self.rows) < 2:
            return 0
        first_layer = {signal for neuron in self.neurons for signal in neuron.rows}
        entries = len(self._entries & self.graph.nodes.keys())
        highest_score = sum(node.most if isinstance(node, Count) else 1 for node in self.counts.values())
        score_bits = (min(len(self.rows), highest_score) - 1).bit_length()
        return entries + min(len(row.nodes & first_layer) for row in self.rows) + score_bits

    def sample(self, rows: Sequence[RowCone]) -> set[RowCone]:
        """These rows' share of a fixed sample of all the rows. It is empty only if `rows` is."""
        size = math.ceil(SAMPLED_ROWS * len(rows) / (len(self.early) + len(self.rows)))
        return set(heapq.nsmallest(size, rows, key=lambda row: row.sampling_rank))

    def shared_patches(self) -> list[int]:
        """The nodes of a convolution that several rows need, if enough of them would otherwise be computed again."""
        rows_using = Counter(signal for row in self.rows for signal in row.nodes)
        uses = [times for signal, times in rows_using.items() if signal in self.thresholds]
        if sum(uses) <= LEAST_REUSE * len(uses) or not self._repeated_origins:
            return []
        # Tables are read only after the work that is done once, so that work cannot depend on a lookup.
        looked_up: set[int] = set()
        for signal, node in self.graph.nodes.items():
            if isinstance(node, Select) or not looked_up.isdisjoint(node.operands):
                looked_up.add(signal)
        return [signal for signal, times in rows_using.items() if times > 1 and signal not in looked_up]

    @cached_property
    def _repeated_origins(self) -> set[Origin]:
        """The neurons that have more than one threshold in some row, as a convolution's do."""
        found: set[Origin] = set()
        for row in self.rows:
            origins = Counter(self.thresholds[signal].origin for signal in row.nodes if signal in self.thresholds)
            found.update(origin for origin, times in origins.items() if times > 1)
        return found

    @cached_property
    def largest_first(self) -> list[RowCone]:
        """The order for the narrowest circuits: large rows run while the counter is still small."""
        return sorted(self.rows, key=lambda row: (row.gain, -self._size(row)))

    @cached_property
    def self_contained(self) -> list[NeuronThresholds]:
        """The neurons whose weights' qubits a strategy may overwrite, because no other node reads them afterwards."""
        uses = Uses(self.graph)
        controlled = {node.origin for node in self.thresholds.values() if node.controls}
        # The monomials and the early cones are done before any strategy overwrites a qubit, so they do not count.
        later = {RESULTS, *self.tables, *(signal for row in self.rows for signal in row.nodes)}
        return [
            neuron
            for neuron in self.neurons
            if neuron.origin not in controlled
            and len(neuron.rows) > 1
            and neuron.has_disjoint_words
            and uses.readers(neuron.operands) & later <= neuron.rows.keys()
        ]

    @cached_property
    def accumulable(self) -> list[NeuronThresholds]:
        """The self-contained neurons that suit an accumulator: at most one threshold in a row, and none in a table."""
        barred = {self.graph.nodes[signal].origin for signal in self.tables} | self._repeated_origins
        return [
            neuron.halved() for neuron in self.self_contained if neuron.origin not in barred and neuron.has_close_rows
        ]

    @cached_property
    def outliers(self) -> list[RowCone]:
        """The rows on which an accumulator needs its full width. Without them, its register is a bit narrower."""
        widest: set[int] = set()
        for neuron in self.accumulable:
            most = max(neuron.sizes.values())
            widest.update(signal for signal, size in neuron.sizes.items() if size == most)
        return [row for row in self.rows if not widest.isdisjoint(row.nodes)]

    @property
    def has_few_outliers(self) -> bool:
        """Whether at most a third of the rows are outliers. Computing those directly is dear, so more is not tried."""
        return 3 * len(self.outliers) <= len(self.rows)

    @cached_property
    def accumulable_without_outliers(self) -> list[NeuronThresholds]:
        signals = {signal for row in self.outliers for signal in row.nodes}
        return [neuron.without(signals) for neuron in self.accumulable]

    @cached_property
    def ordered_rows(self) -> list[RowCone]:
        return self._ordered(self.rows)

    @cached_property
    def ordered_without_outliers(self) -> list[RowCone]:
        outliers = set(self.outliers)
        return self._ordered([row for row in self.rows if row not in outliers])

    def _ordered(self, rows: list[RowCone]) -> list[RowCone]:
        """An order in which neighbouring rows have similar factors, so that an accumulator's updates are cheap."""
        order: list[RowCone] = []
        for neuron in sorted(self.accumulable, key=lambda neuron: -len(neuron.rows)):
            signals = {row: min(own) for row in rows if (own := row.nodes & neuron.rows.keys())}
            if visited := list(signals):
                factors = np.array([neuron.rows[signal].factors for signal in signals.values()])
                order += [visited[index] for index in order_rows(factors)]
                rows = [row for row in rows if row not in signals]
        return order + rows
