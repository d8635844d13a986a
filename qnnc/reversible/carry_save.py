"""Carry-save addition: the bits of all addends are sorted into columns, and full adders compress each column.

A full adder costs one AND. The carries stay in their ancillas until the caller uncomputes them.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from functools import lru_cache

from qnnc.ir.literals import FALSE, TRUE
from qnnc.reversible.builder import InstructionBuilder
from qnnc.reversible.instructions import And, Promise, Xor
from qnnc.reversible.products import Products


@lru_cache(1 << 12)
def signed_digits(number: int) -> tuple[tuple[int, int], ...]:
    """The number as (place, sign) digits: its non-adjacent form, or plain binary where that is as short."""
    size, sign = abs(number), 1 if number > 0 else -1
    changes = (3 * size ^ size) >> 1
    if changes.bit_count() >= size.bit_count():
        return tuple((place, sign) for place in range(size.bit_length()) if size >> place & 1)
    places = (place for place in range(changes.bit_length()) if changes >> place & 1)
    return tuple((place, -sign if size >> place + 1 & 1 else sign) for place in places)


class CarrySaveCompressor:
    """Computes constant + sum(coefficient * literal), modulo 2**width.

    Nothing later reads the qubits in `last_use`, so the adders may overwrite them. With `products`, a term may be
    one of its promises.
    """

    def __init__(
        self,
        builder: InstructionBuilder,
        terms: Iterable[tuple[int, int]],
        constant: int,
        width: int,
        last_use: Iterable[int] = (),
        products: Products | None = None,
    ) -> None:
        self._builder, self._products = builder, products
        self._columns: list[list[int]] = [[] for _ in range(width + 1)]
        for coefficient, literal in terms:
            if literal < 0:
                constant += coefficient * (literal == TRUE)
                continue
            for place, sign in signed_digits(coefficient):
                if place < width:
                    self._columns[place].append(literal ^ (sign < 0))
                    constant -= (sign < 0) << place
        self._last_use = set(last_use)
        if self._last_use:
            uses = Counter([literal >> 1 for column in self._columns for literal in column])
            self._last_use = {qubit for qubit in self._last_use if uses[qubit] == 1}
        self._constant, self._width = constant, width

    def bits(self) -> list[int]:
        """The sum's literals, lowest first."""
        lower = [self._reduce(place, True) for place in range(self._width - 1)]
        return [*lower, self._parity(self._column(self._width - 1))]

    def top_bit(self, out: int) -> int:
        """Write the sum's highest bit to the clean ancilla `out`, without reading it. Returns its literal."""
        for place in range(self._width - 1):
            self._reduce(place, False, out if place == self._width - 2 else None)
        for literal in self._columns[self._width - 1]:
            if literal >> 1 != out:
                self._builder.xor(out, (self._products.fetch(literal) if self._products else literal) & ~1)
                if self._products:
                    self._products.release()
        return 2 * out ^ sum(self._columns[self._width - 1], self._constant >> self._width - 1) & 1

    def _column(self, place: int) -> list[int]:
        return self._columns[place] + [TRUE] * (self._constant >> place & 1)

    def _reduce(self, place: int, wanted: bool, out: int | None = None) -> int:
        """Compress a column to one bit, which is returned, and put the carries in the next column.

        If that bit is not `wanted`, the last adder computes only its carry. With `out`, the carries are XORed into
        that qubit where possible.
        """
        builder, overwritable, products = self._builder, self._last_use, self._products
        carries, column, one = self._columns[place + 1], self._distinct(place), self._constant >> place & 1
        if one and len(column) % 2:
            # x + 1 = 2x + !x, which needs no gate. x is then in two columns, so no adder may overwrite it.
            column.sort(key=lambda literal: literal >> 1 in overwritable)
            overwritable.discard(column[0] >> 1)
            carries.append(column[0])
            column[0], one = column[0] ^ 1, 0
        if len(column) < 2:
            return column[0] if column else FALSE ^ one
        # Every other column runs backwards, so that it starts with the controls whose products were computed last.
        kept = deque([literal for literal in column[:: -1 if place % 2 else 1] if literal >> 1 not in overwritable])
        last_use = deque([literal for literal in column if literal >> 1 in overwritable])
        fresh = Promise.ZERO_BEFORE
        while (size := len(kept) + len(last_use)) > 1:
            if products and not last_use and (promised := list(filter(products.is_promise, kept))):
                kept.remove(promised[-1])
                last_use.append(products.fetch(promised[-1], for_good=True))
                overwritable.add(last_use[0] >> 1)
            changed, a = (last_use or kept).popleft(), (kept or last_use).popleft()
            b = (kept or last_use).popleft() if size % 2 else FALSE ^ one
            if products:
                a, b = products.fetch(a), products.fetch(b)
            summed = wanted or size > 3
            # Under Clifford+T only the first AND on a qubit can be erased by measurement.
            if out is not None and (fresh or not builder.clifford_t):
                last_use.append(self._adder(a, b, changed, out, fresh, summed))
                carries.append(2 * out)
                fresh = Promise.NONE
            elif not summed and not builder.clifford_t and {changed >> 1, a >> 1, b >> 1} <= overwritable:
                builder.product(a >> 1, [self._xor(b, a)], [self._xor(changed, a)], fresh=Promise.NONE)
                carries.append(a)
            else:
                overwritable.add(carry := builder.allocate())
                last_use.append(self._adder(a, b, changed, carry, Promise.ZERO_BEFORE, summed))
                carries.append(2 * carry)
            if products:
                products.release()
            one &= size % 2
        return (kept or last_use or [FALSE])[0]

    def _distinct(self, place: int) -> list[int]:
        """The column without repeated qubits: x + x moves to the next column, and x + !x is the constant 1."""
        column: dict[int, int] = {}
        for literal in self._columns[place]:
            if literal >> 1 not in column:
                column[literal >> 1] = literal
            elif column.pop(literal >> 1) == literal:
                self._columns[place + 1].append(literal)
            else:
                self._constant += 1 << place
        return list(column.values())

    def _adder(self, a: int, b: int, c: int, carry: int, fresh: Promise, summed: bool) -> int:
        """carry ^= majority(a, b, c), where b may be a constant. Returns a ^ b ^ c where that is `summed`."""
        if b < 0:
            self._builder.product(carry, [a ^ b & 1], [c ^ b & 1], [b], fresh)
            return self._xor(a, c) ^ b & 1 if summed else FALSE
        # majority(a, b, c) is a ^ ((a ^ c) & (a ^ b)). The three qubits differ, so there is nothing to simplify.
        left = (self._xor(c, a),) if summed or c >> 1 in self._last_use else (a ^ c & 1, c & ~1)
        self._builder.add(And(carry, left, (a ^ b & 1, b & ~1), fresh, (a,)))
        return self._xor(left[0], b) if summed else FALSE

    def _xor(self, first: int, second: int) -> int:
        """`_parity` of two qubits. Nearly always the first may be overwritten."""
        if first >> 1 not in self._last_use:
            return self._parity([first, second])
        self._builder.add(Xor(first >> 1, second & ~1))
        return first ^ second & 1

    def _parity(self, literals: Sequence[int]) -> int:
        """The XOR of the literals, computed in place if one of their qubits may be overwritten."""
        negated = sum(literals) & 1
        qubits = [literal >> 1 for literal in literals if literal >= 0]
        if len(qubits) <= 1:
            return (2 * qubits[0] if qubits else FALSE) ^ negated
        for target in qubits:
            if target in self._last_use:
                break
        else:
            self._last_use.add(target := self._builder.allocate())
        for qubit in qubits:
            if qubit != target:
                self._builder.add(Xor(target, 2 * qubit))
        return 2 * target ^ negated


def clamped(builder: InstructionBuilder, bits: Sequence[int]) -> list[int]:
    """Shorten a two's complement number by one bit.

    A number that fits is unchanged. Any other keeps its sign and its low bits, and lands in the outer half of the
    shorter range, so adding a small offset to it still gives the right sign.
    """
    *low, third, second, sign = bits
    middle = builder.allocate()
    builder.product(middle, [third, second], [third, sign ^ 1], [third])
    return [*low, 2 * middle, sign]
