"""The operations that the strategies are assembled from. Each is made once, however many strategies use it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from qnnc.ir.graph import Graph
from qnnc.reversible.instructions import Xor
from qnnc.reversible.lowering import Lowerer
from qnnc.synth.analysis.neurons import NeuronThresholds
from qnnc.synth.analysis.row_cones import RowCones
from qnnc.synth.implementations import CostCache, Operation
from qnnc.synth.strategies.accumulator import Accumulator
from qnnc.synth.strategies.direct import DirectOperations
from qnnc.synth.strategies.lookup import Polynomials
from qnnc.synth.strategies.prefix_xor import PrefixXor
from qnnc.synth.strategies.resubstitution import reducible_neurons, resubstituted

if TYPE_CHECKING:
    from qnnc.synth.strategies.common_subsums import CommonSubsums


class NeuronOperations(NamedTuple):
    setup: Operation  # runs once, before the first row
    threshold: Callable[[int], Operation]  # gives the operation for one of the neuron's signals


class SelectionCaches:
    """What all the variants of one graph share."""

    def __init__(self, clifford_t: bool, graphs: Sequence[Graph]) -> None:
        self.costs = CostCache(clifford_t)
        self.direct = DirectOperations(self.costs, graphs)
        self.copy_cost = Lowerer(0, clifford_t).cost(Xor(0, 2))

    @cached_property
    def subsums(self) -> CommonSubsums:
        from qnnc.synth.strategies.common_subsums import CommonSubsums  # imported late: `balanced` has no use for it

        return CommonSubsums(self.costs)


class OperationCache:
    """The operations for one variant of the graph."""

    def __init__(self, caches: SelectionCaches, cones: RowCones) -> None:
        self.caches, self.cones = caches, cones
        self.names = count(1 + max(cones.graph.nodes, default=len(cones.graph.inputs)))  # for temporaries
        self._direct: dict[int, Operation] = {}
        self._accumulators: dict[NeuronThresholds, Accumulator] = {}
        self._neurons: dict[tuple[str, NeuronThresholds], NeuronOperations] = {}

    def direct(self, signal: int) -> Operation:
        if signal not in self._direct:
            self._direct[signal] = self.caches.direct.operation(self.cones.graph, signal)
        return self._direct[signal]

    def accumulator(self, neuron: NeuronThresholds) -> Accumulator:
        if neuron not in self._accumulators:
            self._accumulators[neuron] = Accumulator(self.caches.costs, neuron, self.names)
        return self._accumulators[neuron]

    @cached_property
    def polynomials(self) -> Polynomials:
        return Polynomials(self.caches.costs, self.cones.graph, self.cones.tables, self.names)

    @cached_property
    def reducible(self) -> list[NeuronThresholds]:
        return reducible_neurons(self.cones.graph, self.cones.neurons)

    def prefix_xor(self, neuron: NeuronThresholds, sampled: bool = False) -> NeuronOperations:
        """If `sampled`, only the sampled rows are looked at to order the qubits."""
        key = ("sampled prefix-xor" if sampled else "prefix-xor", neuron)
        if key not in self._neurons:
            signals = list(neuron.rows)
            if sampled:
                signals = [
                    signal for row in self.cones.sample(self.cones.rows) for signal in row.nodes & neuron.rows.keys()
                ]
            basis = PrefixXor(self.caches.direct, self.cones.thresholds, neuron, signals)
            self._neurons[key] = NeuronOperations(basis.setup, basis.threshold)
        return self._neurons[key]

    def common_subsums(self, neuron: NeuronThresholds) -> NeuronOperations:
        key = ("subsums", neuron)
        if key not in self._neurons:
            setup, thresholds = self.caches.subsums.share(neuron, self.names)
            self._neurons[key] = NeuronOperations(setup, thresholds.__getitem__)
        return self._neurons[key]

    def resubstituted(self, neuron: NeuronThresholds) -> NeuronOperations:
        key = ("resubstituted", neuron)
        if key not in self._neurons:
            if neuron.has_close_rows:
                sums, threshold = self.common_subsums(neuron)
                operations = [sums, *map(threshold, neuron.rows)]
            else:
                operations = list(map(self.direct, neuron.rows))
            setup, thresholds = resubstituted(self.caches.costs, neuron, operations, self.names)
            self._neurons[key] = NeuronOperations(setup, thresholds.__getitem__)
        return self._neurons[key]
