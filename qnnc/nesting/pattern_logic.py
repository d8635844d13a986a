"""The reversible logic that reads the hidden patterns of some rows: are they distinct, and which function fits them?

It is an XOR-AND graph written straight to instructions. A value is an XOR of qubits, so only an AND takes a new qubit.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from qnnc.ir.literals import FALSE, Lit, constant, is_constant, is_negated, literal_of, qubit_of
from qnnc.reversible.builder import InstructionBuilder


class Parity(NamedTuple):
    """The XOR of some qubits, or its negation."""

    qubits: frozenset[int]
    negated: bool = False

    @classmethod
    def of(cls, literal: Lit) -> Parity:
        return cls(frozenset() if is_constant(literal) else frozenset([qubit_of(literal)]), bool(is_negated(literal)))

    def __xor__(self, other: Parity) -> Parity:
        return Parity(self.qubits ^ other.qubits, self.negated != other.negated)

    def __invert__(self) -> Parity:
        return Parity(self.qubits, not self.negated)

    @property
    def literals(self) -> list[Lit]:
        return [*map(literal_of, sorted(self.qubits)), constant(self.negated)]


ZERO = Parity.of(FALSE)
ONE = ~ZERO
Targets = tuple[bool, ...]  # of one row
Function = tuple[int, int]  # two masks: the patterns on which it is right for a target of 0, and for a target of 1


class PatternLogic:
    def __init__(
        self, builder: InstructionBuilder, patterns: Sequence[Sequence[Lit]], targets: Sequence[Targets]
    ) -> None:
        """`patterns` has each row's literals for the nodes of the last hidden layer."""
        self._builder, self._targets = builder, targets
        self._patterns = [list(map(Parity.of, row)) for row in patterns]
        self._products: dict[frozenset[Parity], Parity] = {}
        self._absent: dict[tuple[int, bool], list[Parity]] = {}

    def distinct_by_pairs(self) -> list[Lit]:
        """Literals that all hold when rows with different targets differ in some node. It suits a few rows."""
        rows = zip(self._patterns, self._targets, strict=True)
        return self._as_conditions(
            ~self._all(~(a ^ b) for a, b in zip(first, second, strict=True))
            for (first, first_targets), (second, second_targets) in combinations(rows, 2)
            if first_targets != second_targets
        )

    def distinct_by_patterns(self) -> list[Lit]:
        """The same, as: no pattern occurs with both targets of an output. Its cost is linear in the rows."""
        return self._as_conditions(
            ~self._and(~without_zero, ~without_one)
            for output in range(len(self._targets[0]))
            for without_zero, without_one in zip(*(self._without(output, bit) for bit in (False, True)), strict=True)
        )

    def fits(self, functions: Sequence[Sequence[Function]]) -> list[Lit]:
        """Literals that all hold when each output has a function that gets the rows right."""
        return self._as_conditions(~self._none_fits(output, own)[-1] for output, own in enumerate(functions))

    def first_fits(self, functions: Sequence[Sequence[Function]]) -> list[Lit]:
        """For each output, and each of its functions but the last: whether neither it nor an earlier one fits."""
        return [
            self._stored(flag) for output, own in enumerate(functions) for flag in self._none_fits(output, own[:-1])
        ]

    def _none_fits(self, output: int, functions: Sequence[Function]) -> list[Parity]:
        """For each function, whether neither it nor an earlier one fits."""
        if not functions:
            return []
        without = [self._without(output, bit) for bit in (False, True)]
        flags, none_so_far = [], ONE
        for right in functions:
            # A pattern may not occur with a target for which the function is wrong there.
            allowed = [
                self._all(without[bit][pattern] for bit in (0, 1) if not right[bit] >> pattern & 1)
                for pattern in range(len(without[0]))
            ]
            none_so_far = self._and(none_so_far, ~self._all(allowed))
            flags.append(none_so_far)
        return flags

    def _without(self, output: int, bit: bool) -> list[Parity]:
        """For each pattern: whether it is absent from the rows that have this target for this output."""
        if (output, bit) not in self._absent:
            classes = sorted({targets for targets in self._targets if targets[output] == bit})
            by_class = [self._absent_from(targets) for targets in classes]
            patterns = range(1 << len(self._patterns[0]))
            self._absent[output, bit] = [self._all(each[pattern] for each in by_class) for pattern in patterns]
        return self._absent[output, bit]

    def _absent_from(self, targets: Targets) -> list[Parity]:
        """For each pattern: whether it is absent from the rows that have these targets."""
        rows = [self._one_hot(row) for row, own in zip(self._patterns, self._targets, strict=True) if own == targets]
        return [self._all(~occurs for occurs in column) for column in zip(*rows, strict=True)]

    def _one_hot(self, bits: Sequence[Parity]) -> list[Parity]:
        """For each pattern, whether the bits spell it."""
        found = [ONE]
        for bit in bits:
            high = [self._and(each, bit) for each in found]
            if self._builder.clifford_t:
                # An XOR costs no T gate. It does lengthen every later parity, and so costs CX.
                low = [each ^ with_bit for each, with_bit in zip(found, high, strict=True)]
            else:
                low = [self._and(each, ~bit) for each in found]
            found = low + high
        return found

    def _all(self, values: Iterable[Parity]) -> Parity:
        """The AND of the values. It is taken by halves, so that the functions of an output share their products."""
        values = list(values)
        if len(values) <= 1:
            return values[0] if values else ONE
        middle = len(values) // 2
        return self._and(self._all(values[:middle]), self._all(values[middle:]))

    def _and(self, first: Parity, second: Parity) -> Parity:
        if ZERO in (first, second) or first == ~second:
            return ZERO
        if first in (ONE, second):
            return second
        if second == ONE:
            return first
        key = frozenset((first, second))
        if key not in self._products:
            target = self._builder.allocate()
            self._builder.product(target, first.literals, second.literals)
            self._products[key] = Parity(frozenset([target]))
        return self._products[key]

    def _stored(self, value: Parity) -> Lit:
        """The value as one literal. An XOR of several qubits is copied to a new one."""
        if not value.qubits:
            return constant(value.negated)
        if len(value.qubits) == 1:
            return literal_of(min(value.qubits), value.negated)
        target = self._builder.allocate()
        self._builder.xor(target, *value.literals)
        return literal_of(target)

    def _as_conditions(self, values: Iterable[Parity]) -> list[Lit]:
        """Literals on distinct qubits with the same AND, or just FALSE."""
        distinct = [value for value in dict.fromkeys(values) if value != ONE]
        if ZERO in distinct or any(~value in distinct for value in distinct):
            return [FALSE]
        return list(map(self._stored, distinct))
