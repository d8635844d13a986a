"""Circuits on the hidden layers alone: their thresholds on some rows, and then logic on the patterns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import count

from qnnc.circuit.levels import Filter
from qnnc.ir.builder import Builder
from qnnc.ir.graph import Graph
from qnnc.ir.layout import Layout
from qnnc.ir.literals import FALSE, TRUE, Lit, literal_of
from qnnc.ir.lowering import input_names
from qnnc.ir.neuron import ForwardPass
from qnnc.nesting.filters import Filters
from qnnc.nesting.outputs import OutputLayer
from qnnc.nesting.pattern_logic import Function, PatternLogic, Targets
from qnnc.reversible.builder import InstructionBuilder
from qnnc.simulate.batches import scaled_inputs
from qnnc.synth.analysis.row_cones import RowCones
from qnnc.synth.blocks import BlockSequence, ComputeBlock, Plan
from qnnc.synth.codegen import generate_code
from qnnc.synth.computation import Computation
from qnnc.synth.implementations import Operation, ParetoSet, bound_to, numbered
from qnnc.synth.operation_cache import OperationCache, SelectionCaches
from qnnc.synth.pricing import plans_of
from qnnc.synth.strategies.candidates import SUMS_IN_WORDS, Sums
from qnnc.synth.strategies.phase import phase_operation

Logic = Callable[[PatternLogic], list[Lit]]  # builds what follows the hidden layers, and returns its results
_CLIFFORD_T_SUMS: tuple[Sums, ...] = ("direct", "subsums")
_UNITARY_SUMS: tuple[Sums, ...] = ("direct", "subsums", "prefix-xor")
_MOST_ROWS_IN_PAIRS = 32  # Comparing every pair of rows has a quadratic cost, so it is not tried on more.


class HiddenSynthesizer:
    """Builds circuits that store every row's hidden pattern until the logic has read it.

    A method returns None where its circuit needs more than `most_qubits`.
    """

    def __init__(self, filters: Filters, clifford_t: bool) -> None:
        self._filters, self._problem, self._clifford_t = filters, filters.problem, clifford_t
        self._layout = Layout.of(self._problem.network)
        self._caches = SelectionCaches(clifford_t, [])
        self._plans: dict[Filter | tuple[int, ...], list[Plan]] = {}

    def test(self, test: Filter, most_qubits: int | None) -> Computation | None:
        """The cheapest phase oracle for a `distinct` or `fit` filter."""
        logics: list[Logic] = [lambda logic: logic.fits(self._functions)]
        if test.kind == "distinct":
            logics = [PatternLogic.distinct_by_patterns]
            if len(test.rows) <= _MOST_ROWS_IN_PAIRS:
                logics.append(PatternLogic.distinct_by_pairs)
        if test not in self._plans and self._may_fit(test.rows, most_qubits):
            self._plans[test] = self._all_plans(test.rows, logics, is_oracle=True)
        return _cheapest(self._plans.get(test, []), most_qubits)

    def first_fits(self, rows: tuple[int, ...], most_qubits: int | None) -> Computation | None:
        """The cheapest circuit for the flags of `PatternLogic.first_fits`. They may be constants, and may repeat."""
        if rows not in self._plans and self._may_fit(rows, most_qubits):
            self._plans[rows] = self._all_plans(
                rows, [lambda logic: logic.first_fits(self._functions)], is_oracle=False
            )
        return _cheapest(self._plans.get(rows, []), most_qubits)

    @cached_property
    def _outputs(self) -> OutputLayer:
        assert self._filters.outputs
        return self._filters.outputs

    @cached_property
    def _functions(self) -> list[list[Function]]:
        return [[(zeros, ones) for zeros, ones in node.right.T.tolist()] for node in self._outputs.nodes]

    def _may_fit(self, rows: Sequence[int], most_qubits: int | None) -> bool:
        """A quick check before synthesis: each row stores its pattern, and the logic takes a qubit more for it."""
        return most_qubits is None or self._layout.qubits + len(rows) * (self._outputs.inputs + 1) <= most_qubits

    def _all_plans(self, rows: Sequence[int], logics: Sequence[Logic], is_oracle: bool) -> list[Plan]:
        """The plans for each way to compute the sums, followed by each of the logics."""
        graph = self._patterns_graph(rows)
        cache = OperationCache(self._caches, RowCones(graph))
        targets = [tuple(each) for each in self._problem.rows.targets[list(rows)].tolist()]
        endings = [self._ending(graph, targets, logic, is_oracle, cache.names) for logic in logics]
        plans: list[Plan] = []
        for sums in _CLIFFORD_T_SUMS if self._clifford_t else _UNITARY_SUMS:
            thresholds = self._thresholds(cache, sums)
            for operations, results in endings:
                blocks = [ComputeBlock(thresholds + operations)]
                plans += plans_of(BlockSequence(graph, SUMS_IN_WORDS[sums], self._clifford_t, blocks, results))
        return plans

    def _patterns_graph(self, rows: Sequence[int]) -> Graph:
        """A graph whose results are the nodes of the last hidden layer, row by row."""
        problem, builder = self._problem, Builder(input_names(self._layout))
        network = ForwardPass(builder, self._layout, problem.integers.layers)
        results = []
        for row in scaled_inputs(problem, rows).tolist():
            fired, _ = network.hidden(tuple(((amount, TRUE),) for amount in row))
            results += fired[-1]
        return builder.finish(results)

    def _thresholds(self, cache: OperationCache, sums: Sums) -> list[Operation]:
        """The operations that compute the hidden nodes. A node that `sums` does not suit is computed directly."""
        cones = cache.cones
        operations = list(map(cache.direct, cones.monomials))
        provided: dict[int, Operation] = {}
        for neuron in cones.neurons:
            if sums == "prefix-xor" and neuron in cones.self_contained:
                setup, threshold = cache.prefix_xor(neuron)
            elif sums == "subsums" and neuron.has_close_rows:
                setup, threshold = cache.common_subsums(neuron)
            else:
                continue
            operations.append(setup)
            provided |= {signal: threshold(signal) for signal in neuron.rows}
        rest = (signal for signal in cones.graph.nodes if signal not in cones.monomials)
        return operations + [provided.get(signal) or cache.direct(signal) for signal in rest]

    def _ending(
        self, graph: Graph, targets: list[Targets], logic: Logic, is_oracle: bool, names: count[int]
    ) -> tuple[list[Operation], list[Lit] | None]:
        """The operations that follow the thresholds, and their results. Those are None if no vector can pass."""
        cache, width = self._caches.costs, self._outputs.inputs
        local, operands = numbered(graph.results)

        def build(builder: InstructionBuilder, literals: Sequence[Lit]) -> list[Lit]:
            fired = [bound_to(literal, literals) for literal in local]
            patterns = [fired[start : start + width] for start in range(0, len(fired), width)]
            return logic(PatternLogic(builder, patterns, targets))

        trial = build(InstructionBuilder(len(operands), self._clifford_t), list(map(literal_of, range(len(operands)))))
        if is_oracle and FALSE in trial:
            return [], None
        results = tuple(next(names) for _ in trial)
        operations = [Operation(ParetoSet([cache.priced(build, len(operands))]), operands, results)]
        if is_oracle:
            operations.append(phase_operation(cache, len(results), len(graph.inputs)))
        return operations, list(map(literal_of, results))


def _cheapest(plans: Sequence[Plan], most_qubits: int | None) -> Computation | None:
    fitting = [plan for plan in plans if most_qubits is None or plan.qubits <= most_qubits]
    return generate_code(min(fitting, key=lambda plan: (plan.cost, plan.qubits))) if fitting else None
