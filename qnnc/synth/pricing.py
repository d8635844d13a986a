"""One strategy on one variant of the graph, with its exact plans and its estimate. Each is worked out on first use."""

from __future__ import annotations

import math
from functools import cached_property

from qnnc.progress import Progress
from qnnc.synth.allocation.dynamic_programming import allocate_narrow, is_optimal_within, narrow_limit
from qnnc.synth.allocation.lagrangian import WidePlans
from qnnc.synth.blocks import BlockSequence, Plan
from qnnc.synth.instruction_selection import Selector
from qnnc.synth.operation_cache import OperationCache
from qnnc.synth.sampling import CostEstimate
from qnnc.synth.strategies.candidates import Strategy

FEW_ROWS = 16  # heuristic: up to this many rows, it is quick to price every strategy at every width
# With more than this many ancillas for each node of a row, a circuit has no use for the strategies that only save a
# few ancillas. It is heuristic.
_AMPLE_FOR_A_NODE = 32


def plans_of(sequence: BlockSequence) -> list[Plan]:
    """The plans of both allocators."""
    return allocate_narrow(sequence) + WidePlans(sequence).plans()


class Candidate:
    def __init__(self, operations: OperationCache, strategy: Strategy, variant: str, progress: Progress) -> None:
        """`variant` is what a report says of this variant of the graph."""
        self.strategy, self.variant, self.cones = strategy, variant, operations.cones
        self._operations, self._progress = operations, progress
        self._inputs, rows = len(self.cones.graph.inputs), len(self.cones.rows)
        # A wide strategy is offered only from one ancilla a row up, so that a search for narrower plans can skip it.
        self.least_ancillas = rows if strategy.is_wide and rows > FEW_ROWS else 0

    @property
    def description(self) -> str:
        return f"{self.strategy}, {self.variant}" if self.variant else str(self.strategy)

    @property
    def ample_ancillas(self) -> int:
        return _AMPLE_FOR_A_NODE * (1 + self.cones.most_nodes_in_a_row)

    @cached_property
    def estimate(self) -> CostEstimate:
        return CostEstimate(self._operations, self.strategy)

    def narrow_plans(self) -> list[Plan]:
        """The plans of narrow allocation or, if it finds none, of wide allocation."""
        return self._narrow or self._wide.plans()

    def plans(self, ancillas: float | None = None) -> list[Plan]:
        """The plans at every width or, given `ancillas`, at least the cheapest plan within that many."""
        narrow = self._narrow if self._needs_narrow(ancillas) else []
        wide = []
        if self._needs_wide(ancillas):
            wide = self._wide.plans() if ancillas is None else self._wide.cheapest(ancillas)
        return [plan for plan in (*narrow, *wide) if plan.qubits >= self._inputs + self.least_ancillas]

    def least_cost(self, ancillas: float) -> float:
        """The cost of the cheapest plan within that many ancillas, or infinity if there is none."""
        most_qubits = self._inputs + ancillas
        return min((plan.cost for plan in self.plans(ancillas) if plan.qubits <= most_qubits), default=math.inf)

    def _needs_narrow(self, ancillas: float | None) -> bool:
        if self.strategy.rematerialised:
            return True
        if self.least_ancillas > self._narrow_limit:
            return False
        if ancillas is None or ancillas <= self._narrow_limit:
            return True
        # The widest plan is the cheapest of all, so where it fits there is no need for narrow allocation.
        return not self._narrow_limit < self._wide.ancillas[-1] <= ancillas

    def _needs_wide(self, ancillas: float | None) -> bool:
        if ancillas is not None and is_optimal_within(self._sequence, ancillas):
            return False
        return not (self.strategy.rematerialised and self._narrow)

    @cached_property
    def _sequence(self) -> BlockSequence:
        return Selector(self._operations, self.strategy, self._progress).sequence(self.description)

    @cached_property
    def _narrow(self) -> list[Plan]:
        return allocate_narrow(self._sequence)

    @cached_property
    def _wide(self) -> WidePlans:
        return WidePlans(self._sequence)

    @cached_property
    def _narrow_limit(self) -> int:
        return narrow_limit(self._sequence)
