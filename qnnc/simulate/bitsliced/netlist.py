"""Build a Boolean circuit of full adders and Toffoli gates, with constant folding and structural hashing.

A signal is twice a wire's number, plus 1 if it is negated. So `a < 2` tests for a constant, and `a ^ b < 2` tests
whether two signals are on the same wire.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from qnnc.simulate.arrays import Array

FALSE, TRUE = 0, 1
DISCARD, FIRST_INPUT = 1, 2  # Slot 0 holds zeros, and slot 1 takes the outputs that nothing reads.
ADDER, TOFFOLI = 0, 1


@dataclass(frozen=True, eq=False)
class Bytecode:
    """A netlist whose wires share slots, as a program's variables share registers.

    Slot 0 is zero, and the inputs start at `FIRST_INPUT`. An adder writes a ^ b ^ c and their majority. A Toffoli
    writes (a & b) ^ c, as its first output.
    """

    gates: Array  # gates x (kind, a, b, c, first output, second output, -1 to negate a, -1 to negate a Toffoli's b)
    slots: int
    outputs: Array  # signals, on slots


class Netlist:
    def __init__(self, inputs: int) -> None:
        self.inputs = [2 * wire for wire in range(FIRST_INPUT, FIRST_INPUT + inputs)]
        self._gates: list[tuple[int, int, int, int]] = []  # the kind, and three signals
        self._made: dict[tuple[int, int, int, int], int] = {}
        self._first_made = FIRST_INPUT + inputs

    @property
    def size(self) -> int:
        return len(self._gates)

    def _gate(self, key: tuple[int, int, int, int]) -> int:
        """The signal of the gate's first output. That of its second output is 2 higher."""
        if (signal := self._made.get(key)) is None:
            signal = self._made[key] = 2 * (self._first_made + 2 * len(self._gates))
            self._gates.append(key)
        return signal

    def add(self, a: int, b: int, c: int) -> tuple[int, int]:
        """The sum of three bits, and their carry."""
        a, b, c = sorted((a, b, c))
        if a ^ b < 2:
            return c ^ a ^ b, a if a == b else c
        if b ^ c < 2:
            return a ^ b ^ c, b if b == c else a
        # Negating all three inputs negates both outputs, so one negated input is enough.
        flip = ((a & 1) + (b & 1) + (c & 1)) >> 1
        if b & 1 != flip:
            a, b = b, a
        elif c & 1 != flip:
            a, b, c = c, a, b
        signal = self._gate((ADDER, a ^ flip, b ^ flip, c ^ flip))
        return signal ^ flip, signal + 2 ^ flip

    def toffoli(self, a: int, b: int, onto: int = FALSE) -> int:
        a, b = (a, b) if a < b else (b, a)
        if a < 2 or a ^ b < 2:
            return self.xor(onto, b if a in (TRUE, b) else FALSE)
        if self._made.get((TOFFOLI, a, b, FALSE)) == onto & ~1:
            return onto & 1
        return self._gate((TOFFOLI, a, b, onto & ~1)) ^ onto & 1

    def xor(self, a: int, b: int) -> int:
        if a < 2 or b < 2 or a ^ b < 2:
            return a ^ b
        # An XOR is a Toffoli with a constant control, so the compiled loop has only two kinds of gate to tell apart.
        return self._gate((TOFFOLI, TRUE, min(a, b) & ~1, max(a, b) & ~1)) ^ (a ^ b) & 1

    def parity(self, signals: Iterable[int]) -> int:
        return reduce(self.xor, signals, FALSE)

    def all(self, signals: Iterable[int]) -> int:
        return reduce(self.toffoli, signals, TRUE)

    def any(self, signals: Iterable[int]) -> int:
        return self.all(signal ^ 1 for signal in signals) ^ 1

    def total(self, terms: Iterable[tuple[int, int]], constant: int, width: int) -> list[int]:
        """The low bits of `constant + sum(coefficient * signal)`, lowest first."""
        columns: list[list[int]] = [[] for _ in range(width + 1)]
        for coefficient, signal in terms:
            if signal < 2:
                constant += coefficient * signal
                continue
            # The digits of the non-adjacent form, with -x written as (1 - x) - 1.
            triple = 3 * coefficient
            digits = (triple ^ coefficient) >> 1 & (1 << width) - 1
            while digits:
                place = digits.bit_length() - 1
                negative = coefficient >> place + 1 & 1
                columns[place].append(signal ^ negative)
                constant -= negative << place
                digits ^= 1 << place
        for place, column in enumerate(columns[:width]):
            if constant >> place & 1:
                column.insert(0, TRUE)
            while len(column) > 1:
                bit, carry = self.add(column.pop(), column.pop(), column.pop() if column else FALSE)
                column.append(bit)
                columns[place + 1].append(carry)
        return [column[0] if column else FALSE for column in columns[:width]]

    def reaches(self, terms: Sequence[tuple[int, int]], least: int) -> int:
        """Whether `sum(coefficient * signal) >= least`."""
        width = (sum(abs(coefficient) for coefficient, _ in terms) + abs(least)).bit_length() + 1
        return self.total(terms, -least, width)[-1] ^ 1

    def program(self, outputs: Sequence[int], fuse_xors: bool = False) -> Bytecode:
        """Keep the gates that the outputs need, and allocate their slots in one backward pass.

        `fuse_xors` takes a little longer and gives fewer gates, for a netlist that has many XORs.
        """
        slot_of = {wire: wire for wire in range(self._first_made)}
        slots, free, kept = self._first_made, list[int](), []

        def hold(wire: int) -> int:
            nonlocal slots
            if (slot := slot_of.get(wire)) is None:
                slot = slot_of[wire] = free.pop() if free else slots
                slots = max(slots, slot + 1)
            return slot

        placed = [2 * hold(signal >> 1) + (signal & 1) for signal in outputs]
        wire = self._first_made + 2 * len(self._gates)
        for kind, a, b, c in reversed(self._with_fused_xors(outputs) if fuse_xors else self._gates):
            wire -= 2
            if wire in slot_of or wire + 1 in slot_of:
                written = slot_of.pop(wire, DISCARD), slot_of.pop(wire + 1, DISCARD)
                free += [slot for slot in written if slot != DISCARD]
                kept.append((kind, hold(a >> 1), hold(b >> 1), hold(c >> 1), *written, -(a & 1), -(b & 1)))
        return Bytecode(np.array(kept[::-1], np.int32).reshape(-1, 8), slots, np.array(placed, np.int32))

    def _with_fused_xors(self, outputs: Sequence[int]) -> list[tuple[int, int, int, int]]:
        """The gates, with each XOR absorbing an operand that nothing else reads, if that is an XOR or an AND."""
        readers = Counter(signal >> 1 for signal in outputs)
        for number in reversed(range(self.size)):
            wire = self._first_made + 2 * number
            if readers[wire] or readers[wire + 1]:
                readers.update(signal >> 1 for signal in self._gates[number][1:])
        gates = list(self._gates)
        for number, (kind, control, left, right) in enumerate(gates):
            if (kind, control) != (TOFFOLI, TRUE):
                continue
            for operand, other in ((right, left), (left, right)):
                if operand >> 1 < self._first_made or readers[operand >> 1] != 1:
                    continue
                inner_kind, a, b, c = gates[((operand >> 1) - self._first_made) // 2]
                if inner_kind == TOFFOLI and a == TRUE:
                    gates[number] = (ADDER, b, c, other)
                    break
                if inner_kind == TOFFOLI and c == FALSE:
                    gates[number] = (TOFFOLI, a, b, other)
                    break
        return gates
