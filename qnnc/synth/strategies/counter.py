"""Counting the rows that are right: in a counter register, or by keeping a flag for each until the end.

The register stays in the phase basis from row to row. Under Clifford+T it is a plain ripple-carry counter instead.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from qnnc.ir.graph import Agree, Count
from qnnc.ir.inequality import from_terms
from qnnc.ir.literals import TRUE, Lit, literal_of, negate, qubit_of
from qnnc.reversible.builder import InstructionBuilder
from qnnc.reversible.instructions import Add, Promise
from qnnc.reversible.ripple_carry import accumulate
from qnnc.synth.implementations import CostCache, Operation, bound_to, numbered
from qnnc.synth.strategies.thresholds import Forms, threshold_operation

Terms = Sequence[tuple[int, int]]  # (gain, literal)


def terms_of(node: Count | Agree) -> list[tuple[int, int]]:
    """The (gain, literal) terms that must be counted."""
    if isinstance(node, Count):
        return [term for term in node.terms if term[1] != TRUE]
    # These gains add up to a power of two. A counter modulo that is 0 just when all the literals are true, or none.
    others = len(node.literals) - 1
    return list(zip([(1 << others.bit_length()) - others] + [1] * others, node.literals, strict=True))


def compared(
    cache: CostCache, terms: Terms, most: int, at_least: int, result: int, by_register: bool = True
) -> Operation:
    """Whether the terms add up to `at_least` or more. Their sum is at most `most`, and they may be overwritten."""
    form = from_terms([(gain, literal, TRUE) for gain, literal in terms], -at_least, span=(-at_least, most - at_least))
    return threshold_operation(cache, Forms(form, (form,)), last_use=True, by_register=by_register)._replace(
        results=(result,)
    )


class CounterRegister:
    """A register that the rows add to. It is only ever as wide as the rows so far require."""

    def __init__(self, cache: CostCache, node: Count | Agree, bypassed: int, names: Iterator[int]) -> None:
        """If the count needs every term, the last `bypassed` terms are checked by the phase and not counted here."""
        self._cache, self._node, self._bypassed, self._names = cache, node, bypassed, names
        self._most = (
            (1 << (len(node.literals) - 1).bit_length()) - 1 if isinstance(node, Agree) else node.most - bypassed
        )
        self._largest_so_far = 0
        self.register: tuple[int, ...] = ()

    def widen_for(self, terms: Terms) -> list[Operation]:
        """The operation, if any, that widens the register before these terms are added."""
        # Rows with equal inputs and different targets cannot all be right, so the count is below the sum of the gains.
        self._largest_so_far = min(self._most, self._largest_so_far + sum(gain for gain, _ in terms))
        old, width = self.register, self._largest_so_far.bit_length()
        if width <= len(old):
            return []
        self.register += tuple(next(self._names) for _ in range(width - len(old)))
        return [
            Operation(
                self._cache.only(("widen", len(old), width), partial(_widened, width), len(old)), old, self.register
            )
        ]

    def adding(self, terms: Terms, constant: int = 0, leaves: bool = False) -> Operation:
        """Add the terms and the constant. With `leaves`, the register then leaves the phase basis."""
        literals, operands = numbered(literal for _, literal in terms)
        shape = (tuple(zip((gain for gain, _ in terms), literals, strict=True)), len(operands), constant, leaves)
        operands += self.register
        return Operation(
            self._cache.only(("add", shape, len(operands)), partial(_added, *shape), len(operands)), operands
        )

    def closing(self) -> tuple[list[Operation], list[int]]:
        """The last operations, and literals whose AND says that the count holds or, with no goal, its bits."""
        node, operations = self._node, self.widen_for([(self._most, TRUE)])
        bits = [literal_of(name) for name in self.register]
        if isinstance(node, Agree):
            return [*operations, self.adding([], 0, leaves=True)], [negate(bit) for bit in bits]
        if node.at_least is None:
            always_right = sum(gain for gain, literal in node.terms if literal == TRUE)
            return [*operations, self.adding([], always_right, leaves=True)], bits
        # If the register has room, add a constant so that the goal is met just when all its top bits are 1. That
        # saves a comparator.
        at_least = node.at_least - self._bypassed
        low_bits = (self._most - at_least).bit_length()
        if (lift := (1 << len(bits)) - (1 << low_bits) - at_least) >= 0:
            return [*operations, self.adding([], lift, leaves=True)], bits[low_bits:]
        result, terms = next(self._names), [(1 << place, bit) for place, bit in enumerate(bits)]
        comparison = compared(self._cache, terms, self._most, at_least, result)
        return [*operations, self.adding([], 0, leaves=True), comparison], [literal_of(result)]


def _widened(width: int, builder: InstructionBuilder, register: Sequence[Lit]) -> list[Lit]:
    old = tuple(qubit_of(literal) for literal in register)
    qubits = old + tuple(builder.allocate() for _ in range(width - len(old)))
    if not builder.clifford_t:
        # The phase basis depends on the width, so the register leaves it and enters it again with the new bits.
        if old:
            builder.add(Add(old, (), 0, leaves=True))
        builder.add(Add(qubits, (), 0, fresh=Promise.NONE if old else Promise.ZERO_BEFORE, enters=bool(old)))
    return [literal_of(qubit) for qubit in qubits]


def _added(
    local: Terms, count: int, constant: int, leaves: bool, builder: InstructionBuilder, operands: Sequence[Lit]
) -> list[Lit]:
    terms, register = [(gain, (bound_to(literal, operands),)) for gain, literal in local], operands[count:]
    if builder.clifford_t:
        accumulate(builder, register, terms, constant)
    else:
        builder.add(Add(tuple(qubit_of(literal) for literal in register), tuple(terms), constant, leaves=leaves))
    return []
