"""Instruction selection: apply one strategy to a graph, to get a sequence of compute-uncompute blocks."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from qnnc.ir.graph import Count, Select
from qnnc.ir.literals import Lit, is_negated, literal_of, signal_of
from qnnc.progress import Progress, reporting, silent
from qnnc.synth.analysis.neurons import NeuronThresholds
from qnnc.synth.analysis.row_cones import RowCone
from qnnc.synth.blocks import BlockSequence, ComputeBlock, Variant
from qnnc.synth.implementations import Operation, copied
from qnnc.synth.operation_cache import NeuronOperations, OperationCache
from qnnc.synth.strategies.accumulator import Accumulator
from qnnc.synth.strategies.candidates import Strategy
from qnnc.synth.strategies.counter import CounterRegister, Terms, compared
from qnnc.synth.strategies.direct import conjunction
from qnnc.synth.strategies.phase import phase_operation
from qnnc.synth.strategies.rematerialisation import counted_rematerialised

# Once counting one row costs this many gates, no variant that rematerialises still more nodes is priced.
_MOST_GATES_FOR_A_ROW = 1 << 21
# Adding flags one by one into a register does what a counter does without them, so it is priced only on few rows.
_MOST_FLAGS_IN_A_REGISTER = 160


class Selector:
    """Makes one block sequence. `sampling.SampleSelector` overrides parts of it, to cover only a sample of rows."""

    _is_sample = False

    def __init__(self, operations: OperationCache, strategy: Strategy, progress: Progress = silent) -> None:
        self._operations, self._strategy, self._progress = operations, strategy, progress
        self._cones, self._graph = operations.cones, operations.cones.graph
        self._costs, self._names = operations.caches.costs, operations.names
        self._providers: dict[int, Callable[[int], Operation]] = {}  # for the signals that are not computed directly
        self._accumulators: dict[int, Accumulator] = {}  # by signal
        self._positions: dict[Accumulator, int] = {}  # the signal whose sum each accumulator holds now
        self._counters: dict[int, CounterRegister] = {}  # by the signal of the count
        self._flags: dict[int, list[tuple[int, Lit]]] = defaultdict(list)  # each count's terms that pass no counter
        self._copies: list[dict[int, int]] = [{}]  # the new names of the weights in each copy of them
        self._rows_done = 0
        self._last_row: RowCone | None = None
        self._bypassing: Counter[int] = Counter()  # how many of the last row's terms pass by each count's counter

    def sequence(self, description: str) -> BlockSequence:
        cones, strategy = self._cones, self._strategy
        outliers, rows = self._row_order()
        self._last_row = next(reversed([*cones.early, *outliers, *rows]), None)
        self._make_counters()
        blocks = [ComputeBlock(list(map(self._operation, cones.monomials))), *self._row_blocks(cones.early)]
        if outliers or rows:
            blocks.append(ComputeBlock(self._setup()))
            blocks += self._row_blocks(outliers) + self._row_blocks(rows)
        closing, results = self._closing_block()
        clifford_t, copy_cost = self._costs.clifford_t, self._operations.caches.copy_cost
        blocks.append(closing)
        return BlockSequence(self._graph, description, clifford_t, blocks, results, copy_cost, strategy.is_parallel)

    def _row_order(self) -> tuple[list[RowCone], list[RowCone]]:
        """The rows that go ahead of the accumulators, and the rest."""
        if self._strategy.outliers_first:
            return self._cones.outliers, self._cones.ordered_without_outliers
        if self._strategy.accumulators:
            return [], self._cones.ordered_rows
        if self._strategy.rematerialised:
            return [], self._cones.largest_first
        return [], self._cones.rows

    def _make_counters(self) -> None:
        counts = self._cones.counts
        # If a count needs every term, the last row's terms skip the counter and become controls of the phase instead.
        if self._last_row and not self._strategy.rematerialised:
            for term in self._last_row.terms:
                if isinstance(node := counts[term.count_signal], Count) and node.needs_all:
                    self._bypassing[term.count_signal] += 1
        if self._strategy.counter:
            for signal, node in counts.items():
                if not isinstance(node, Count) or self._bypassing[signal] < len(node.terms):
                    self._counters[signal] = CounterRegister(self._costs, node, self._bypassing[signal], self._names)

    def _operation(self, signal: int) -> Operation:
        return self._providers.get(signal, self._operations.direct)(signal)

    def _setup(self) -> list[Operation]:
        """The operations that must run before the rows: each neuron's setup, the tables and the copies."""
        cones, strategy, operations = self._cones, self._strategy, []
        accumulable = cones.accumulable_without_outliers if strategy.outliers_first else cones.accumulable
        accumulated = {neuron.origin: neuron for neuron in accumulable[: strategy.accumulators]}
        for neuron in cones.neurons:
            if own := accumulated.get(neuron.origin):
                if own.rows:
                    self._accumulators |= dict.fromkeys(own.rows, self._operations.accumulator(own))
            elif provided := self._neuron_operations(neuron):
                operations.append(provided.setup)
                self._providers |= dict.fromkeys(neuron.rows, provided.threshold)
        operations += map(self._operation, cones.tables)
        if strategy.has_polynomials:
            operations += self._operations.polynomials.setup
        return operations + self._copy_weights()

    def _neuron_operations(self, neuron: NeuronThresholds) -> NeuronOperations | None:
        """The operations of a neuron that has no accumulator, or None if its thresholds are computed directly."""
        strategy = self._strategy
        if strategy.resubstituted and neuron in self._operations.reducible:
            return self._operations.resubstituted(neuron)
        if strategy.sums == "prefix-xor" and neuron in self._cones.self_contained:
            return self._operations.prefix_xor(neuron, self._is_sample)
        if strategy.sums == "subsums" and neuron.has_close_rows and neuron.has_disjoint_words:
            return self._operations.common_subsums(neuron)
        return None

    def _copy_weights(self) -> list[Operation]:
        """Fan the weights out in a binary tree, so that the depth grows with the logarithm of the copies."""
        originals, operations = (*range(len(self._graph.inputs)), *self._cones.monomials), []
        for number in range(1, self._strategy.copies):
            parent = self._copies[number - (1 << number.bit_length() - 1)]
            copy = {name: next(self._names) for name in originals}
            operations.append(self._copying([parent.get(name, name) for name in originals], list(copy.values())))
            self._copies.append(copy)
        return operations

    def _copying(self, names: Sequence[int], copies: Sequence[int]) -> Operation:
        return Operation(self._costs.only(("copy", len(names)), copied, len(names)), tuple(names), tuple(copies))

    def _row_blocks(self, rows: Sequence[RowCone]) -> list[ComputeBlock]:
        return [self._block(row) for row in reporting(rows, "pricing a strategy", self._progress)]

    def _block(self, row: RowCone) -> ComputeBlock:
        before, stored = [], []
        for signal in row.signals:
            if accumulator := self._accumulators.get(signal):
                before += self._start(accumulator)
                before.append(accumulator.update(self._positions.get(accumulator), signal))
                self._positions[accumulator] = signal
            else:
                stored.append(signal)
        body, overwrites_tables = self._body(stored)
        counted = self._counted_terms(row)
        exports = self._keep_flags(row, counted, stored, body)
        before += self._widen_counters(counted)
        variants = [Variant(body, self._counting(counted, []))]
        if self._strategy.rematerialised:
            self._add_rematerialising_variants(variants, counted, stored)
        return ComputeBlock(before, variants, exports, may_defer=row is self._last_row or not overwrites_tables)

    def _start(self, accumulator: Accumulator) -> list[Operation]:
        """An accumulator's register is allocated only when the first row needs it."""
        return [] if accumulator in self._positions else [accumulator.setup]

    def _body(self, signals: list[int]) -> tuple[list[Operation], bool]:
        """An operation for each signal, and whether they leave the tables overwritten until they are uncomputed."""
        lookups: dict[int, Operation] = {}
        in_place = False
        if self._strategy.has_polynomials:
            tables, nodes = self._operations.polynomials, self._graph.nodes
            selects = {signal: node for signal in signals if isinstance(node := nodes[signal], Select)}
            if selects and self._strategy.lookup == "polynomials in place":
                # A lookup in place overwrites its table, so the row must not read that table twice.
                in_place = len(set(map(tables.table_of, selects.values()))) == len(selects)
            lookups = {signal: tables.lookup(node, signal, in_place) for signal, node in selects.items()}
        body = [lookups.get(signal) or self._operation(signal) for signal in signals]
        if copy := self._copies[self._rows_done % len(self._copies)]:
            body = [each._replace(operands=tuple(map(copy.get, each.operands, each.operands))) for each in body]
        self._rows_done += 1
        return body, in_place

    def _counted_terms(self, row: RowCone) -> dict[int, list[tuple[int, Lit]]]:
        """The row's terms that go to a counter, by the signal of their count."""
        counted: dict[int, list[tuple[int, Lit]]] = {}
        if self._strategy.counter:
            for count_signal, gain, literal in row.terms:
                if row is not self._last_row or count_signal not in self._bypassing:
                    counted.setdefault(count_signal, []).append((gain, literal))
        return counted

    def _keep_flags(self, row: RowCone, counted: Iterable[int], stored: list[int], body: list[Operation]) -> list[int]:
        """Keep the row's other terms until the final count. Appends to `body`, and returns the flags' names."""
        flags: dict[tuple[int, int], int] = {}  # by the signals of the count and of the term
        for count_signal, gain, literal in row.terms:
            if count_signal in counted:
                continue
            signal = signal_of(literal)
            if (count_signal, signal) not in flags:
                # A flag is copied to a new qubit if a later row will overwrite its own. A count may overwrite its
                # flags as it adds them up, so a second count that reads the same signal gets a copy too.
                is_first = all(other != signal for _, other in flags)
                survives = signal in stored or (row is self._last_row and signal in self._accumulators)
                name = flags[count_signal, signal] = next(self._names)
                body.append(self._renaming(signal, name) if is_first and survives else self._copying([signal], [name]))
            self._flags[count_signal].append((gain, literal_of(flags[count_signal, signal], is_negated(literal))))
        return list(flags.values())

    def _renaming(self, signal: int, name: int) -> Operation:
        return Operation(self._costs.only("rename", lambda _, literals: literals, 1), (signal,), (name,))

    def _widen_counters(self, counted: dict[int, list[tuple[int, Lit]]]) -> list[Operation]:
        return [operation for signal, terms in counted.items() for operation in self._counters[signal].widen_for(terms)]

    def _add_rematerialising_variants(
        self, variants: list[Variant], counted: dict[int, list[tuple[int, Lit]]], stored: list[int]
    ) -> None:
        """Each further variant stores one node fewer, from the last node back."""
        body = variants[0].body
        for kept in reversed(range(len(stored))):
            cost = sum(operation.implementations.members[0].cost for operation in variants[-1].counting)
            if stored[kept] in self._providers or cost > _MOST_GATES_FOR_A_ROW:
                break
            variants.append(Variant(body[:kept], self._counting(counted, stored[kept:])))

    def _counting(self, counted: dict[int, list[tuple[int, Lit]]], rematerialised: list[int]) -> list[Operation]:
        direct, operations = self._operations.caches.direct, []
        for signal, terms in counted.items():
            counter, stored = self._counters[signal], []
            for term in terms:
                if signal_of(term[1]) in rematerialised:
                    operations.append(
                        counted_rematerialised(direct, self._graph, rematerialised, term, counter.register)
                    )
                else:
                    stored.append(term)
            if stored:
                operations.append(counter.adding(stored))
        return operations

    def _closing_block(self) -> tuple[ComputeBlock, list[Lit]]:
        """Finish each count, inner ones first, and reserve ancillas for the phase. Also returns the results."""
        operations: list[Operation] = []
        literals: dict[int, list[Lit]] = {}  # for each count, literals whose AND says that it holds, or else its bits
        for signal, node in self._cones.counts.items():
            for outer, gain, literal in self._cones.nested:
                if outer == signal:
                    operations.append(conjunction(self._costs, literals[signal_of(literal)], signal_of(literal)))
                    operations += self._counters[signal].widen_for([(gain, literal)])
                    operations.append(self._counters[signal].adding([(gain, literal)]))
            literals[signal] = [literal for _, literal in self._flags[signal]]
            if signal in self._counters:
                closing, conditions = self._counters[signal].closing()
                operations += closing
                literals[signal] += conditions
            elif isinstance(node, Count) and node.at_least is not None and not node.needs_all:
                operations += self._compare_flags(self._flags[signal], node.most, node.at_least, signal)
                literals[signal] = [literal_of(signal)]
        results = [literal for result in self._graph.results for literal in literals.get(signal_of(result), [result])]
        if self._cones.is_oracle:
            # The phase may borrow the input qubits as dirty ancillas, except any that are results themselves.
            dirty = len(self._graph.inputs) - sum(signal_of(result) not in literals for result in self._graph.results)
            operations.append(phase_operation(self._costs, len(results), dirty))
        return ComputeBlock(operations), results

    def _compare_flags(self, flags: Terms, most: int, at_least: int, result: int) -> list[Operation]:
        return [
            compared(self._costs, flags, most, at_least, result, len(self._cones.rows) <= _MOST_FLAGS_IN_A_REGISTER)
        ]
