"""Table lookup: by a tree of multiplexers, or by evaluating the table as a polynomial in the address bits.

A step of the polynomial is an AND, at 3 CX, where a multiplexer takes 4.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from qnnc.ir.graph import Graph, Select
from qnnc.ir.literals import (
    FALSE,
    TRUE,
    Lit,
    is_constant,
    is_negated,
    literal_of,
    negate_if,
    positive,
    qubit_of,
    signal_of,
)
from qnnc.reversible.builder import InstructionBuilder
from qnnc.reversible.instructions import Promise
from qnnc.synth.implementations import CostCache, Operation, bound_to, copied, numbered

Entries = tuple[Lit, ...]


def multiplexed(cache: CostCache, node: Select, signal: int) -> Operation:
    literals, operands = numbered(node.address + node.entries)
    shape = (literals[: len(node.address)], literals[len(node.address) :])
    implementations = cache.implementations(
        ("mux", shape), lambda: cache.keeping_or_uncomputing(partial(_multiplex, *shape), len(operands))
    )
    return Operation(implementations, operands, (signal,), node.origin)


def _multiplex(
    address: Sequence[Lit], entries: Sequence[Lit], builder: InstructionBuilder, operands: Sequence[Lit]
) -> list[Lit]:
    out, level = builder.allocate(), [bound_to(entry, operands) for entry in entries]
    for bit in address:
        pairs = list(zip(level[::2], level[1::2], strict=True))
        made = {(low, high): low for low, high in pairs if low == high}
        for low, high in pairs:
            if (low, high) not in made:
                made[low, high] = literal_of(builder.allocate() if len(pairs) > 1 else out)
                builder.product(qubit_of(made[low, high]), [bound_to(bit, operands)], [low, high], [low])
        level = [made[pair] for pair in pairs]
    return level


class Polynomials:
    """Converts each table, in its own qubits, to the coefficients of its algebraic normal form: an XOR of products."""

    def __init__(self, cache: CostCache, graph: Graph, tabled: Sequence[int], names: Iterator[int]) -> None:
        """`tabled` are the nodes that compute the entries. `setup` then holds the operations that convert them."""
        self._cache = cache
        selects = {node.entries: node.origin for node in graph.nodes.values() if isinstance(node, Select)}
        # A row on which some address bits are constant reads a part of the same table.
        # This maps each part to its whole table, and to the address bits that it fixes.
        self._parts: dict[Entries, tuple[Entries, tuple[int | None, ...]]] = {}
        self._coefficients: dict[Entries, tuple[int, ...]] = {}
        self._lookups: dict[tuple[int, bool], Operation] = {}
        for entries in sorted(selects, key=len, reverse=True):
            if entries not in self._parts:
                self._coefficients[entries] = tuple(next(names) for _ in entries)
                for fixed, part in _restrictions(entries):
                    self._parts.setdefault(part, (entries, fixed))
        # An entry's qubit may be overwritten only where this one table is all that reads it from here on.
        making = set(tabled)
        reads = Counter(signal_of(entry) for entries in self._coefficients for entry in entries)
        reads.update(signal_of(result) for result in graph.results)
        for signal, node in graph.nodes.items():
            if signal not in making:
                reads.update([signal_of(bit) for bit in node.address] if isinstance(node, Select) else node.operands)
        self.setup: list[Operation] = []
        for entries, results in self._coefficients.items():
            local, operands = numbered(entries)
            shape = (local, tuple(not is_constant(entry) and reads[signal_of(entry)] == 1 for entry in entries))
            implementations = cache.only(("expand", shape), partial(_expand, *shape), len(operands))
            self.setup.append(Operation(implementations, operands, results, selects[entries]))

    def table_of(self, node: Select) -> Entries:
        return self._parts[node.entries][0]

    def lookup(self, node: Select, signal: int, in_place: bool) -> Operation:
        """A lookup in place needs no ancilla, but overwrites the table until it is uncomputed."""
        if (signal, in_place) not in self._lookups:
            self._lookups[signal, in_place] = self._lookup(node, signal, in_place)
        return self._lookups[signal, in_place]

    def _lookup(self, node: Select, signal: int, in_place: bool) -> Operation:
        (entries, fixed), given = self._parts[node.entries], iter(node.address)
        address, operands = numbered(next(given) if bit is None else bit for bit in fixed)
        operands += self._coefficients[entries]
        if in_place:
            implementations = self._cache.only(
                ("in place", address), partial(_evaluate_in_place, address), len(operands)
            )
        else:
            build = partial(_evaluate, address)
            implementations = self._cache.implementations(
                ("evaluate", address), lambda: self._cache.keeping_or_uncomputing(build, len(operands))
            )
        return Operation(implementations, operands, (signal,), node.origin)


def _restrictions(entries: Entries) -> Iterator[tuple[tuple[int | None, ...], Entries]]:
    """Each way to fix some of the address bits, with None for a free bit, and the entries that are then left."""
    for fixed in product((None, FALSE, TRUE), repeat=len(entries).bit_length() - 1):
        part = entries
        for place, bit in reversed(list(enumerate(fixed))):
            if bit is not None:
                part = tuple(entry for index, entry in enumerate(part) if (index >> place) & 1 == (bit == TRUE))
        yield fixed, part


def _expand(entries: Entries, own: Sequence[bool], builder: InstructionBuilder, operands: Sequence[Lit]) -> list[Lit]:
    """The Möbius transform, from entries to coefficients. An entry that is not the table's `own` is copied first."""
    literals = [bound_to(entry, operands) for entry in entries]
    literals = [literal if mine else copied(builder, [literal])[0] for literal, mine in zip(literals, own, strict=True)]
    for place in range(len(literals).bit_length() - 1):
        for index in range(len(literals)):
            if index >> place & 1:
                lower = literals[index - (1 << place)]
                builder.xor(qubit_of(literals[index]), positive(lower))
                literals[index] = negate_if(literals[index], is_negated(lower))
    return literals


def _evaluate(address: Sequence[Lit], builder: InstructionBuilder, operands: Sequence[Lit]) -> list[Lit]:
    bits, out = [bound_to(bit, operands) for bit in address], builder.allocate()
    _add_polynomial(builder, out, bits, operands[-(1 << len(address)) :], Promise.ZERO_BEFORE)
    return [literal_of(out)]


def _add_polynomial(
    builder: InstructionBuilder, target: int, bits: Sequence[Lit], coefficients: Sequence[Lit], fresh: Promise
) -> None:
    """XOR the polynomial into the target. It equals low ^ (bit & high), for the highest address bit."""
    if not bits:
        builder.xor(target, coefficients[0])
        return
    *lower_bits, bit = bits
    low, high = coefficients[: len(coefficients) // 2], coefficients[len(coefficients) // 2 :]
    if not lower_bits:
        builder.product(target, [bit], high, low, fresh)
        return
    _add_polynomial(builder, target, lower_bits, low, fresh)
    if bit == TRUE:
        _add_polynomial(builder, target, lower_bits, high, Promise.NONE)
    elif bit != FALSE:
        _add_polynomial(builder, inner := builder.allocate(), lower_bits, high, Promise.ZERO_BEFORE)
        builder.product(target, [bit], [literal_of(inner)], fresh=Promise.NONE)


def _evaluate_in_place(address: Sequence[Lit], builder: InstructionBuilder, operands: Sequence[Lit]) -> list[Lit]:
    return [_fold_polynomial(builder, [bound_to(bit, operands) for bit in address], operands[-(1 << len(address)) :])]


def _fold_polynomial(builder: InstructionBuilder, bits: Sequence[Lit], coefficients: Sequence[Lit]) -> Lit:
    """Fold the polynomial's value into its first coefficient, and return that literal."""
    if bits:
        *lower_bits, bit = bits
        half = len(coefficients) // 2
        low = _fold_polynomial(builder, lower_bits, coefficients[:half])
        if bit != FALSE:
            high = _fold_polynomial(builder, lower_bits, coefficients[half:])
            builder.product(qubit_of(low), [bit], [high], fresh=Promise.NONE)
    return coefficients[0]
