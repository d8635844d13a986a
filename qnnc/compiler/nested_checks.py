"""Checks each part of a nested search, as read back from its text, against what that part is meant to do."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from qnnc.circuit.circuit import Block
from qnnc.circuit.controls import on
from qnnc.circuit.gates import Gate
from qnnc.circuit.levels import GOAL, Filter, Nesting
from qnnc.compiler.nested_circuits import NestedAssembler
from qnnc.compiler.verifying import SEARCH, check_oracle, goal_predicate, read_back, search_fault
from qnnc.emit.reader import Reading
from qnnc.ir.layout import Layout
from qnnc.nesting.filters import Filters
from qnnc.nesting.outputs import all_patterns
from qnnc.problem.network import Network
from qnnc.problem.problem import Goal, Problem, Rows
from qnnc.simulate.arrays import Array, pack
from qnnc.simulate.batches import BatchEvaluator
from qnnc.simulate.bitsliced.netlist import FALSE, TRUE, Netlist
from qnnc.simulate.bitsliced.reference import hidden_signals
from qnnc.simulate.vectors import numbered, radices
from qnnc.simulate.verify.checking import Check, Predicate, weights_text
from qnnc.simulate.verify.reflection import check_diffuser, check_preparation
from qnnc.simulate.work import Effort

WRITER, FUNCTIONS = "output writing", "output functions"  # the subjects of two checks
MOST_GATES_READ = 3_000_000  # a longer search is read with one iteration a level


def check_nested(
    nested: NestedAssembler, nesting: Nesting, iterations: int, goal: Predicate, oracle: Reading, effort: Effort
) -> Iterator[Check]:
    """Check every level's test, the parts that the levels share, and the whole search.

    `oracle` is the text of the goal's own oracle, which the caller checks against `goal`.
    """

    nested = nested.within(nesting.width)

    def read(block: Block) -> Reading:
        return read_back(nested.circuit_of(block)).main()

    filters, rows = nested.filters, nesting.fitted_rows
    hidden = None if rows is None else _HiddenPredicates(filters, goal.test_vectors)
    writing: list[Gate] = []
    if hidden and rows is not None:
        writer = read(nested.writer(rows))
        writing = writer.gates
        yield _check_writer(writer, rows, hidden, effort)
        if nesting.outermost != GOAL:
            yield _check_functions(filters)

    tests = []
    for number, (level, block) in enumerate(zip(nesting.levels(iterations), nested.tests(nesting), strict=True), 1):
        if level.filter == GOAL:
            tests.append(writing + oracle.gates + writing)
            continue
        text = read(block)
        predicate = hidden.of_filter(level.filter) if hidden else goal_predicate(filters.as_problem(level.filter))
        check = check_oracle(f"level {number} text", text, predicate, effort)
        share = "all" if check.exhaustive else f"{check.vectors:,} of"
        vectors = f"{predicate.space:,} {'hidden ' if hidden else ''}weight vectors"
        yield replace(check, extent=f"{share} {vectors}, of which {check.marked:,} pass")
        tests.append(text.gates)

    searched = hidden or goal
    preparation = read(nested.preparation(hidden_only=rows is not None)).gates
    reflection = read(nested.reflection(hidden_only=rows is not None)).gates
    yield check_preparation(preparation, searched.sizes)
    yield check_diffuser(reflection, preparation, searched.qubits)

    extent = "the levels in turn, each reflecting about those before it, then the weights measured"
    if nested.search(nesting, iterations).counts.gates > MOST_GATES_READ:
        nesting = replace(nesting, inner=tuple(level._replace(iterations=1) for level in nesting.inner))
        iterations, extent = 1, f"with one iteration a level: {extent}"
    search = read_back(nested.search(nesting, iterations)).main()
    expected = preparation + _amplification(tests, nesting, iterations, reflection) + writing
    fault = search_fault(search, expected, goal.qubits, "each level's test and reflection")
    yield Check(SEARCH, goal.space, True, 0, fault, extent)


def _amplification(tests: list[list[Gate]], nesting: Nesting, iterations: int, reflection: list[Gate]) -> list[Gate]:
    """The levels, written from the definition: undo the levels so far, reflect about the start, and redo them."""
    done: list[list[Gate]] = []  # tests and reflections, each of which is its own inverse
    for test, level in zip(tests, nesting.levels(iterations), strict=True):
        done += [test, *reversed(done), reflection, *done] * level.iterations
    return [gate for part in done for gate in part]


def _check_writer(writer: Reading, rows: Sequence[int], hidden: _HiddenPredicates, effort: Effort) -> Check:
    """Check that the text only flips the output qubits, and that it flips the right ones.

    With a Z in place of its flips, each output qubit gives a phase oracle, which is checked like any other.
    """
    first, stop = hidden.qubits, hidden.filters.problem.network.weight_qubits
    outputs, checks = set(range(first, stop)), []
    for name, qubits, _ in set(writer.gates):
        if outputs & set(qubits) and (name not in ("x", "cx") or outputs & set(qubits[:-1])):
            return Check(WRITER, 0, False, 0, f"`{name}` on qubits {qubits} does more than flip an output qubit")
    for target in sorted(outputs):
        gates: list[Gate] = []
        for gate in writer.gates:
            name, qubits, _ = gate
            if qubits[-1] not in outputs:
                gates.append(gate)
            elif qubits[-1] == target:
                if name == "cx":
                    gates += on("z", qubits[0])
                else:  # An X flips on every input, so it becomes XZXZ, which is a global sign.
                    gates += [*on("x", 0), *on("z", 0)] * 2
        share = replace(effort, seconds=effort.seconds / len(outputs))
        checks.append(check_oracle(WRITER, replace(writer, gates=gates), hidden.of_written_bit(rows, target), share))
        if checks[-1].fault:
            return replace(checks[-1], fault=f"qubit {target}, with its flip as a sign: {checks[-1].fault}")
    exhaustive, tried = all(each.exhaustive for each in checks), min(each.vectors for each in checks)
    return Check(WRITER, tried, exhaustive, 0, None, f"each output qubit, on {tried:,} hidden weight vectors")


def _check_functions(filters: Filters) -> Check:
    """Where fitting stands in for the goal, each node's list must hold every function that could be right.

    Each output node is evaluated as a network of its own, with all its weight vectors on all the patterns.
    """
    assert filters.outputs
    problem, layers, fault = filters.problem, filters.problem.network.layers, None
    inputs = all_patterns(filters.outputs.inputs, layers[-2].signed)
    for output, (node, functions) in enumerate(zip(layers[-1].nodes, filters.outputs.nodes, strict=True)):
        network = Network((replace(layers[-1], nodes=(node,)),))
        every = numbered(functions.sizes, np.arange(node.space))
        right = np.array([_right_patterns(network, inputs, bit, problem.goal.margins[0], every) for bit in (0, 1)])
        needed = np.unique(problem.rows.targets[problem.row_points > 0, output]).astype(int)
        useful = {tuple(masks) for masks in np.unique(right[:, (right[needed] != 0).all(axis=0)], axis=1).T.tolist()}
        written = right[:, np.ravel_multi_index(tuple(functions.ranks.T), functions.sizes, order="F")]
        if (written != functions.right).any() or useful != set(map(tuple, written.T.tolist())):
            fault = f"the list for {layers[-1].name}[{output}] is not that of its functions"
    return Check(FUNCTIONS, filters.outputs.space, True, 0, fault, "every weight vector of each node, on every pattern")


def _right_patterns(network: Network, inputs: Array, target: int, margin: Fraction, ranks: Array) -> Array:
    """For each vector of a one-node network, the mask of the patterns on which it gives the target."""
    rows = Rows(inputs, (1,) * inputs.shape[1], np.full((len(inputs), 1), bool(target)))
    evaluator = BatchEvaluator(Problem(network, rows, Goal("rows", 0, margin)))
    by_pattern = evaluator.problem.integers.cases.first_row.argsort()
    return np.asarray(pack(evaluator.losses(ranks)[:, by_pattern] == 0)[:, 0])


class _HiddenPredicates:
    """Predicates on the hidden variables alone. To the circuits, the output qubits are then ancillas at 0."""

    def __init__(self, filters: Filters, goal_vectors: Array) -> None:
        assert filters.outputs
        self.filters, self._outputs = filters, filters.outputs
        self.sizes = radices(filters.problem.network)[: self._outputs.hidden_variables]
        self.qubits = sum((size - 1).bit_length() for size in self.sizes)
        self._test_vectors = np.unique(goal_vectors[:, : len(self.sizes)], axis=0)
        self._padding = goal_vectors.shape[1] - len(self.sizes)

    def of_filter(self, test: Filter) -> Predicate:
        """The hidden layers pass a `distinct` or `fit` filter."""

        def signal(netlist: Netlist) -> int:
            occurs = self._occurrences(netlist, test.rows)
            if test.kind == "fit":
                return netlist.all(netlist.any(self._fits(netlist, output, each)) for output, each in enumerate(occurs))
            conflict = netlist.any(netlist.all(both) for each in occurs for both in zip(*each, strict=True))
            return _not(conflict)

        return self._predicate(partial(self.filters.passes, test), signal)

    def of_written_bit(self, rows: Sequence[int], qubit: int) -> Predicate:
        """Writing the outputs sets this qubit."""
        registers = Layout.of(self.filters.problem.network).registers
        column, register = next((column, each) for column, each in enumerate(registers) if qubit in each.qubits)
        place, output = qubit - register.qubits.start, register.slot.node
        bits = (self._outputs.nodes[output].ranks[:, register.slot.position] >> place & 1).tolist()

        def evaluate(ranks: Array) -> Array:
            return np.asarray(self.filters.with_fitted_outputs(rows, ranks)[:, column] >> place & 1, bool)

        def signal(netlist: Netlist) -> int:
            fits = self._fits(netlist, output, self._occurrences(netlist, rows)[output])
            # Going from the last function to the first, each one that fits overrides those after it.
            written = TRUE if bits[-1] else FALSE
            for fit, bit in zip(reversed(fits), reversed(bits), strict=True):
                written = netlist.any([fit, written]) if bit else netlist.all([_not(fit), written])
            return written

        return self._predicate(evaluate, signal)

    def _predicate(self, evaluate: Callable[[Array], Array], signal: Callable[[Netlist], int]) -> Predicate:
        """`evaluate` takes whole vectors, so the hidden ones are padded with output weights, which it ignores."""

        def describe(ranks: Array) -> str:
            return weights_text(self.filters.problem, np.pad(ranks, (0, self._padding))).rpartition(";")[0]

        def on_hidden(ranks: Array) -> Array:
            return evaluate(np.pad(ranks, ((0, 0), (0, self._padding))))

        return Predicate(self.sizes, self._test_vectors, on_hidden, signal, describe)

    def _occurrences(self, netlist: Netlist, rows: Sequence[int]) -> list[list[list[int]]]:
        """By output, target and pattern: whether some row with that target has that pattern."""
        problem, patterns = self.filters.problem, range(1 << self._outputs.inputs)
        has_pattern = [
            [
                netlist.all(bit if pattern >> place & 1 else _not(bit) for place, bit in enumerate(fired))
                for pattern in patterns
            ]
            for fired in hidden_signals(netlist, problem, rows)
        ]
        return [
            [
                [
                    netlist.any(has_pattern[row][pattern] for row in np.flatnonzero(targets == bit))
                    for pattern in patterns
                ]
                for bit in (False, True)
            ]
            for targets in problem.rows.targets[list(rows)].T
        ]

    def _fits(self, netlist: Netlist, output: int, occurrences: list[list[int]]) -> list[int]:
        """For each of an output node's functions, whether it is right on every pattern and target that occur."""
        return [
            netlist.all(
                _not(occurs)
                for bit in (0, 1)
                for pattern, occurs in enumerate(occurrences[bit])
                if not right[bit] >> pattern & 1
            )
            for right in self._outputs.nodes[output].right.T.tolist()
        ]


def _not(signal: int) -> int:
    """A netlist's signal holds its negation in its lowest bit."""
    return signal ^ 1
