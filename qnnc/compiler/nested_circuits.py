"""The circuit of a nested search, and the price of each of its parts.

Level j is k Grover steps, each a test and then a reflection about the state that the levels before it prepare:

    step[j] = test[j], reflect[j - 1]          reflect[j] = reflect[j - 1], step[j] repeated 2k times

The second identity holds because a test and a reflection are their own inverses. So no block needs an inverse.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import pairwise

from qnnc.circuit.circuit import Block, Circuit, Part, Repeat, Run
from qnnc.circuit.controls import cx, on
from qnnc.circuit.depth import circuit_cost
from qnnc.circuit.gates import Gate
from qnnc.circuit.levels import GOAL, Filter, Nesting
from qnnc.circuit.preparation import diffuse, prepare
from qnnc.circuit.schedule import Schedule
from qnnc.compiler.assembling import MARK, PREPARE, Halves, diffuser_block, optimized_block
from qnnc.compiler.levels import PREPARATION, REFLECTION, WRITING, SearchPart
from qnnc.compiler.named_blocks import prefixed
from qnnc.compiler.searches import SearchAssembler
from qnnc.diagnostics import QnncError
from qnnc.ir.layout import Layout
from qnnc.ir.literals import Lit, is_constant, is_negated, qubit_of
from qnnc.ir.lowering import lower_for_prepared_states
from qnnc.ir.passes import run_passes
from qnnc.nesting.filters import Filters
from qnnc.nesting.hidden_oracles import HiddenSynthesizer
from qnnc.synth.computation import Computation, Objective, SynthesisOptions
from qnnc.synth.objectives import TOO_FEW_QUBITS, synthesize_graph
from qnnc.synth.toffoli_level import at_toffoli_level

WRITE = "(write outputs)"


class NestedAssembler:
    """Builds the parts of nested searches, each once, when it is first asked for.

    Its `of_...` methods make it the planner's `PriceList`.
    """

    def __init__(self, plain: SearchAssembler) -> None:
        self._plain, self._layout, self._objective = plain, plain.layout, plain.options.objective
        self.filters, self._clifford_t = Filters(plain.problem), plain.computation.clifford_t
        self._level = plain.computation.level
        self._most_qubits = plain.options.room
        if self._objective in ("balanced", "qubits"):
            self._most_qubits = plain.width  # these objectives choose the width, and nesting starts from it
        self._tests: dict[Filter, Block | None] = {}
        self._writers: dict[tuple[int, ...], Block | None] = {}
        self._reflections: dict[bool, Block] = {}
        self._wider: dict[int, NestedAssembler] = {}
        self._hidden = HiddenSynthesizer(self.filters, self._clifford_t)

    def within(self, width: int | None) -> NestedAssembler:
        """The assembler whose tests may use so many qubits. It shares what does not depend on the width."""
        if width is None or width == self._most_qubits:
            return self
        if width not in self._wider:
            wider = self._wider[width] = copy(self)
            wider._most_qubits, wider._tests, wider._writers, wider._reflections = width, {}, {}, {}
        return self._wider[width]

    def search(self, nesting: Nesting, iterations: int) -> Circuit:
        hidden_only = nesting.fitted_rows is not None
        parts: list[Part] = [self.preparation(hidden_only)]
        reflection = self.reflection(hidden_only)
        tests = self.tests(nesting)
        for number, (level, test) in enumerate(zip(nesting.levels(iterations), tests, strict=True), 1):
            if level.iterations:
                step = Block(f"step{number}", (test, reflection))
                parts.append(Repeat(step, level.iterations))
                reflection = Block(f"reflect{number}", (reflection, Repeat(step, 2 * level.iterations)))
        if nesting.fitted_rows is not None:
            parts.append(self.writer(nesting.fitted_rows))
        return self._plain.circuit_of(Block("", tuple(parts)), tuple(range(self._layout.qubits)))

    def parts(self, schedule: Schedule) -> list[SearchPart]:
        """The levels, innermost first, and then the parts that they share. A plain search is one level."""
        nesting, all_rows = schedule.nesting or Nesting(()), len(self.filters.problem.rows)
        if self.within(nesting.width) is not self:
            return self.within(nesting.width).parts(schedule)
        hidden_only, calls = nesting.fitted_rows is not None, nesting.calls(schedule.iterations)

        def part(kind: str, rows: int | None, times: int, block: Block, iterations: int | None = None) -> SearchPart:
            return SearchPart(kind, rows, times, block.counts.cx, block.counts.t, iterations)

        found = [
            part(test.kind, len(test.rows) or all_rows, times, self._named_test(test, ""), iterations)
            for (test, iterations), times in zip(nesting.levels(schedule.iterations), calls, strict=True)
        ]
        found.append(part(REFLECTION, None, sum(calls), self.reflection(hidden_only)))
        if nesting.fitted_rows is not None:
            writings = 1 + (2 * schedule.iterations if nesting.outermost == GOAL else 0)
            found.append(part(WRITING, len(nesting.fitted_rows), writings, self.writer(nesting.fitted_rows)))
        return [*found, part(PREPARATION, None, 1, self.preparation(hidden_only))]

    def circuit_of(self, part: Block) -> Circuit:
        return self._plain.circuit_of(part)

    def tests(self, nesting: Nesting) -> list[Block]:
        """The phase oracle of each level."""
        filters = [level.filter for level in nesting.levels(1)]
        blocks = [self._named_test(test, f"test{number}") for number, test in enumerate(filters, 1)]
        if nesting.fitted_rows is not None and nesting.outermost == GOAL:
            # The output registers are 0 between tests. Writing is an XOR, so a second writing clears them.
            writer = self.writer(nesting.fitted_rows)
            blocks[-1] = Block(blocks[-1].name, (writer, self._named_test(GOAL, "oracle"), writer))
        return blocks

    def writer(self, fitted_rows: tuple[int, ...]) -> Block:
        """XORs the first functions that fit the rows into the output registers."""
        return _named(self._writer(fitted_rows), "write")

    def reflection(self, hidden_only: bool) -> Block:
        """The reflection about the prepared state.

        Where only the hidden layers are searched, the output registers serve it as clean ancillas.
        """
        if hidden_only not in self._reflections:
            layout = self._searched(hidden_only)
            clean = range(layout.qubits, max(self._plain.width, self._most_qubits or 2 * layout.qubits))
            gates = diffuse(layout, math.pi, clean, self._clifford_t, level=self._level)
            self._reflections[hidden_only] = diffuser_block("diffuser", gates, layout, self._level, self._clifford_t)
        return self._reflections[hidden_only]

    def of_test(self, test: Filter) -> float:
        return self.price(self._test(test))

    def of_writing(self, fitted_rows: tuple[int, ...]) -> float:
        return self.price(self._writer(fitted_rows))

    def of_reflection(self, hidden_only: bool) -> float:
        return self.price(self.reflection(hidden_only))

    def of_preparation(self, hidden_only: bool) -> float:
        return self.price(self.preparation(hidden_only))

    def price(self, block: Block | None) -> float:
        """The block's cost in what the objective counts. A part that does not fit costs infinity."""
        if block is None:
            return math.inf
        if self._objective == "depth":
            return circuit_cost(self._plain.circuit_of(block)).depth
        return block.counts.t if self._clifford_t else block.counts.cx

    def _searched(self, hidden_only: bool) -> Layout:
        """The layout of the registers that are in superposition."""
        if not hidden_only:
            return self._layout
        assert self.filters.outputs
        return replace(self._layout, registers=self._layout.registers[: self.filters.outputs.hidden_variables])

    def preparation(self, hidden_only: bool) -> Block:
        return optimized_block("prepare", [Run(PREPARE, prepare(self._searched(hidden_only)))])

    def _named_test(self, test: Filter, name: str) -> Block:
        return _named(self._test(test), name)

    def _test(self, test: Filter) -> Block | None:
        """The test's phase oracle, or None where it does not fit."""
        if test in self._tests:
            return self._tests[test]
        if test == GOAL:
            self._tests[test] = self._plain.oracle().body
        else:
            computation = self._synthesize(test) if test.reads_outputs else self._hidden.test(test, self._most_qubits)
            computation = self._at_level(computation, test.rows)
            self._tests[test] = Halves(computation).around("", MARK, computation.sign()) if computation else None
        return self._tests[test]

    def _synthesize(self, test: Filter) -> Computation | None:
        """The oracle of a test of the whole network, or None where it does not fit."""
        objective: Objective = "depth" if self._objective == "depth" else "cx"
        if self._clifford_t:
            objective = "t"
        graph = run_passes(lower_for_prepared_states(self.filters.as_problem(test)))
        try:
            return synthesize_graph(graph, SynthesisOptions(objective, self._most_qubits))
        except QnncError as error:
            if error.diagnostics[0].code != TOO_FEW_QUBITS:
                raise
            return None

    def _at_level(self, computation: Computation | None, rows: Sequence[int]) -> Computation | None:
        """Bring the computation to the plain oracle's gate level. Return None where it then does not fit.

        It was synthesised on just `rows`, so its row numbers are turned into those of the whole data.
        """
        if computation is None or self._level == "native":
            return computation
        sections = list(computation.sections)
        if rows:
            sections = [each._replace(rows=tuple(rows[number] for number in each.rows)) for each in sections]
        computation = at_toffoli_level(replace(computation, sections=sections))
        return computation if self._most_qubits is None or computation.qubits <= self._most_qubits else None

    def _writer(self, fitted_rows: tuple[int, ...]) -> Block | None:
        if fitted_rows not in self._writers:
            self._writers[fitted_rows] = None
            if computation := self._at_level(self._hidden.first_fits(fitted_rows, self._most_qubits), fitted_rows):
                gates = list(self._copy_out(computation.results or ()))
                self._writers[fitted_rows] = Halves(computation).around("", WRITE, gates)
        return self._writers[fitted_rows]

    def _copy_out(self, flags: Sequence[Lit]) -> Iterator[Gate]:
        """The gates that write each output node's first fitting function into its registers.

        They write the code of function 0. Flag i says that no function up to i fits, and turns code i into code i + 1.
        """
        outputs, unread = self.filters.outputs, iter(flags)
        assert outputs
        for output, functions in enumerate(outputs.nodes):
            registers = self._layout.registers[outputs.columns(output)]
            codes = [
                sum(rank << register.qubits.start for rank, register in zip(ranks, registers, strict=True))
                for ranks in functions.ranks.tolist()
            ]
            always = codes[0]
            for code, following in pairwise(codes):
                flag = next(unread)
                if is_negated(flag):
                    always ^= code ^ following
                if not is_constant(flag):
                    yield from (cx(qubit_of(flag), target) for target in _ones(code ^ following))
            yield from on("x", *_ones(always))


def _named(block: Block | None, name: str) -> Block:
    """The block under a name. It runs its two halves only once, so they lose their own names and are written inline."""
    assert block, "a part that does not fit is never chosen"
    parts = (replace(part, name="") if isinstance(part, Block) else part for part in block.parts)
    return Block(name, tuple(prefixed(part, f"{name}_") for part in parts))


def _ones(mask: int) -> list[int]:
    return [place for place in range(mask.bit_length()) if mask >> place & 1]
