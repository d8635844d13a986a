"""Counting: in the phase basis, by ripple adders, or by keeping every flag until the end."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from qnnc.ir.graph import TRUE, Agree, Count
from qnnc.ir.inequality import from_terms
from qnnc.reversible.ripple import accumulate
from qnnc.reversible.steps import Add
from qnnc.reversible.tape import Tape
from qnnc.synth.thresholds import threshold_ways
from qnnc.synth.ways import Catalog, Item, bound_to, numbered

Terms = Sequence[tuple[int, int]]  # (gain, literal)


def terms_of(node: Count | Agree) -> list[tuple[int, int]]:
    if isinstance(node, Count):
        return [term for term in node.terms if term[1] != TRUE]
    # With gains that add up to a power of two, all and none both leave a counter of that size at 0.
    others = len(node.literals) - 1
    return list(zip([(1 << others.bit_length()) - others] + [1] * others, node.literals, strict=True))


def compared(catalog: Catalog, terms: Terms, most: int, at_least: int, result: int) -> Item:
    """Whether spent literals, whose gains add up to `most` at the most, reach `at_least`."""
    form = from_terms([(gain, literal, TRUE) for gain, literal in terms], -at_least, span=(-at_least, most - at_least))
    return Item(threshold_ways(catalog, (form.on(form.signals),), len(form.signals), True), form.signals, (result,))


class Tally:
    """A register that rows add to."""

    def __init__(self, catalog: Catalog, node: Count | Agree, bypassed: int, names: Iterator[int]) -> None:
        """Of a count that needs every term, the last `bypassed` are checked apart."""
        self._catalog, self._names = catalog, names
        self._start, self._at_least, self._checked = 0, None, slice(None)
        if isinstance(node, Agree):
            self._most = (1 << (len(node.literals) - 1).bit_length()) - 1
        else:
            self._most = node.most - bypassed
            if node.at_least is None:
                self._start = sum(gain for gain, literal in node.terms if literal == TRUE)
            else:
                self._plan_comparison(node.at_least - bypassed)
        self._negated, self._reach = int(isinstance(node, Agree)), self._start
        self.register = tuple(next(names) for _ in range(self._most.bit_length()))

    def _plan_comparison(self, at_least: int) -> None:
        """Start the count so that reaching the goal is having all the top bits set, where that needs no wider one."""
        free = (self._most - at_least).bit_length()
        start = (1 << self._most.bit_length()) - (1 << free) - at_least
        # A ripple adder is shorter while the count is small, so there the count starts from 0.
        if start >= 0 and not (self._catalog.clifford_t and start):
            self._start, self._checked = start, slice(free, None)
        else:
            self._at_least = at_least

    def opening(self) -> Item:
        shape = (len(self.register), self._start)
        return Item(self._catalog.only(("open", *shape), partial(_opened, *shape), 0), (), self.register)

    def adding(self, terms: Terms) -> Item:
        literals, operands = numbered(literal for _, literal in terms)
        local = tuple(zip((gain for gain, _ in terms), literals, strict=True))
        self._reach += sum(gain for gain, _ in terms)
        register = self.register[: self._reach.bit_length()] if self._catalog.clifford_t else self.register
        size = len(operands) + len(register)
        ways = self._catalog.only(("add", local, size), partial(_added, local, len(operands)), size)
        return Item(ways, operands + register)

    def closing(self) -> tuple[list[Item], list[int]]:
        """The last items, and literals that are all true just when the count holds; or the count's own bits."""
        items = [Item(self._catalog.only(("close", len(self.register)), _closed, len(self.register)), self.register)]
        if self._at_least is None:
            return items, [2 * name ^ self._negated for name in self.register[self._checked]]
        bits, result = [(1 << place, 2 * name) for place, name in enumerate(self.register)], next(self._names)
        return [*items, compared(self._catalog, bits, self._most, self._at_least, result)], [2 * result]


def _opened(width: int, start: int, tape: Tape, _: Sequence[int]) -> list[int]:
    qubits = tuple(tape.take() for _ in range(width))
    if tape.clifford_t:
        return [2 * qubit ^ start >> place & 1 for place, qubit in enumerate(qubits)]
    tape.add(Add(qubits, (), start, fresh=1))
    return [2 * qubit for qubit in qubits]


def _added(local: Terms, count: int, tape: Tape, operands: Sequence[int]) -> list[int]:
    terms, register = [(gain, (bound_to(literal, operands),)) for gain, literal in local], operands[count:]
    if tape.clifford_t:
        accumulate(tape, register, terms, 0)
    else:
        tape.add(Add(tuple(literal >> 1 for literal in register), tuple(terms), 0))
    return []


def _closed(tape: Tape, register: Sequence[int]) -> list[int]:
    if not tape.clifford_t:
        tape.add(Add(tuple(literal >> 1 for literal in register), (), 0, leaves=True))
    return []
