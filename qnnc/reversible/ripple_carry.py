"""Ripple-carry addition into a register, in place. Each addition uncomputes its own carries."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from qnnc.ir.literals import FALSE, TRUE
from qnnc.reversible.builder import InstructionBuilder
from qnnc.reversible.carry_save import signed_digits
from qnnc.reversible.instructions import Promise, TopBit

_BEAM_WIDTH = 64  # of the search in `_best_readings`. It is exhaustive for a register of up to six bits
_CACHED_SUMS = 1 << 10  # a narrow circuit adds the same words to the same registers again and again

_READINGS = ((0, 0), (0, 1), (1, 0), (1, 1))  # of a word: whether it is signed, and whether it has a carry-in
_Readings: TypeAlias = tuple[tuple[int, int], ...]
# Maps each constant that is left to add to the fewest signed words that leave it, and to all the words' readings.
_Mixes: TypeAlias = dict[int, tuple[int, _Readings]]


class Addend(NamedTuple):
    """sign * 2**place * (bits + carry), with the bits in two's complement where `signed`."""

    bits: tuple[int, ...]
    place: int
    sign: int
    signed: int = 0
    carry: int = 0


def accumulate(
    builder: InstructionBuilder,
    register: Sequence[int],
    words: Iterable[tuple[int, Sequence[int]]],
    constant: int,
    ancilla_saving: int = 0,
) -> None:
    """register += constant + sum(factor * word), modulo its size. The register is given as literals.

    A higher `ancilla_saving` needs fewer ancillas. From 1 up, the carries are held in the words' own qubits (Cuccaro
    et al., arXiv:quant-ph/0410184). Each further level saves the ancilla of one carry past the word's end, by an AND
    of three qubits, which needs rotations outside Clifford+T.
    """
    for addend in addends_of(words, constant, len(register)):
        add_addend(builder, register, addend, ancilla_saving)


def addends_of(words: Iterable[tuple[int, Sequence[int]]], constant: int, width: int) -> list[Addend]:
    """Split constant + sum(factor * word), modulo 2**width, into parts that take one adder each."""
    digits = [
        (bits, place, sign) for factor, bits in words if bits for place, sign in signed_digits(factor) if place < width
    ]
    shapes = tuple([(len(bits), place, sign) for bits, place, sign in digits])
    readings, left = _best_readings(shapes, constant % (1 << width), width)
    addends = [
        Addend((*bits[:-1], bits[-1] ^ signed), place, sign, signed, carry)
        for (bits, place, sign), (signed, carry) in zip(digits, readings, strict=True)
    ]
    if left:
        place = (left & -left).bit_length() - 1
        addends.append(Addend(tuple([FALSE ^ left >> i & 1 for i in range(place, width)]), place, 1))
    return addends


@lru_cache(_CACHED_SUMS)
def _best_readings(shapes: tuple[tuple[int, int, int], ...], constant: int, width: int) -> tuple[_Readings, int]:
    """How to read each word, given its length, place and sign; and the constant that is then left to add.

    Reading a word as signed, or giving it a carry-in, adds a constant almost for free. A beam search finds the mix of
    these that leaves the cheapest constant.
    """
    size = 1 << width
    mixes: _Mixes = {constant: (0, ())}
    for length, place, sign in shapes:
        excesses = {(signed, carry): sign * (carry - (signed << length - 1)) << place for signed, carry in _READINGS}
        mixes = _extended(mixes, excesses, size)
    left, (_, readings) = min(mixes.items(), key=lambda mix: (len(_constant_digits(mix[0], size)), mix[1][0]))
    return readings, left


def _extended(mixes: _Mixes, excesses: dict[tuple[int, int], int], size: int) -> _Mixes:
    """The best mixes with one more word. `excesses` is what each reading adds beyond the unsigned word."""
    found: _Mixes = {}
    for left, (signed, readings) in mixes.items():
        for reading, excess in excesses.items():
            rest, now_signed = (left - excess) % size, signed + reading[0]
            if rest not in found or now_signed < found[rest][0]:
                found[rest] = now_signed, (*readings, reading)
    nearest_zero = sorted(found, key=lambda rest: rest if 2 * rest < size else size - rest)
    return {rest: found[rest] for rest in nearest_zero[:_BEAM_WIDTH]}


def add_addend(builder: InstructionBuilder, register: Sequence[int], addend: Addend, ancilla_saving: int) -> None:
    """One ripple-carry adder. It reads the register only from the addend's place up."""
    builder.extend(_adder(tuple(register[addend.place :]), addend, ancilla_saving, builder.top))


@lru_cache(_CACHED_SUMS)
def _adder(register: tuple[int, ...], addend: Addend, ancilla_saving: int, top: int) -> InstructionBuilder:
    builder, literals = InstructionBuilder(top), [literal ^ (addend.sign < 0) for literal in register]
    _RippleAdder(builder, literals, addend, ancilla_saving).add_from(0, TRUE if addend.carry else FALSE)
    return builder


def _constant_digits(left: int, size: int) -> range:
    """The places that adding `left` touches."""
    return range((left & -left).bit_length() - 1, size.bit_length() - 1) if left else range(0)


class _RippleAdder:
    """Adds one addend. To subtract, the caller negates the register's literals, since a - b = ~(~a + b)."""

    def __init__(
        self, builder: InstructionBuilder, register: Sequence[int], addend: Addend, ancilla_saving: int
    ) -> None:
        self.builder, self.register, self.ancilla_saving = builder, register, ancilla_saving
        self.bits = addend.bits[: len(register)]
        # Past a signed word's end, a carry is kept as its XOR with the sign, and then works as an increment.
        self.extension = self.bits[-1] if addend.signed else FALSE

    def carry_target(self, place: int) -> tuple[int, Promise]:
        """The qubit for the carry into this place. The last carry is XORed straight into the register's top bit."""
        if place == len(self.register) - 1:
            return self.register[-1] >> 1, Promise.NONE
        return self.builder.allocate(), Promise.ZERO_BEFORE

    def add_from(self, place: int, carry: int) -> None:
        builder, register, bits, extension = self.builder, self.register, self.bits, self.extension
        own, other = register[place], bits[place] if place < len(bits) else FALSE
        if place == len(register) - 1:
            builder.xor(own >> 1, other, carry)
            return
        left = len(register) - 1 - place
        if place >= len(bits) and carry >= 0 and left % 2 == 0 and left < 2 * self.ancilla_saving:
            self.skip_from(place, carry)
            return
        if other >= 0 and carry >= 0:
            builder.xor(own >> 1, other & ~1)
        first, sign = len(builder.instructions), extension if place == len(bits) - 1 else FALSE
        if self.ancilla_saving and other >= 0 and carry >= 0 and sign == FALSE and left > 1:
            builder.xor(carry >> 1, other & ~1)
            builder.product(other >> 1, [own ^ other & 1], [carry ^ other & 1], fresh=Promise.NONE)
            onward = other
        else:
            target, fresh = self.carry_target(place + 1)
            known, unknown = sorted((other, carry))
            if place >= len(bits):
                builder.product(target, [carry], [own, extension], fresh=fresh)
            elif known < 0:
                builder.product(target, [own, known], [unknown, known], [known, sign], fresh)
            else:
                builder.product(target, [own ^ other & 1], [other, carry], [other, sign], fresh)
            onward = 2 * target if fresh else FALSE
        self.carry_on(place + 1, onward, first)
        builder.xor(own >> 1, carry, FALSE ^ other & 1 if min(other, carry) >= 0 else other)

    def skip_from(self, place: int, carry: int) -> None:
        """Increment two bits at once, with no ancilla for the carry between them."""
        builder, register, extension = self.builder, self.register, self.extension
        low, high = (literal ^ extension & 1 for literal in register[place : place + 2])
        for literal in (low, high):
            builder.xor(literal >> 1, extension & ~1)
        first, (target, fresh) = len(builder.instructions), self.carry_target(place + 2)
        builder.add(TopBit(target, ((1, (carry, low, high)),), 0, 0, fresh=fresh))
        self.carry_on(place + 2, 2 * target if fresh else FALSE, first)
        builder.product(high >> 1, [carry], [low], fresh=Promise.NONE)
        builder.xor(high >> 1, extension & ~1)
        builder.xor(low >> 1, extension & ~1, carry)

    def carry_on(self, place: int, carry: int, first: int) -> None:
        """Add the higher places, and then uncompute the carry, which the instructions from `first` on computed."""
        last = len(self.builder.instructions)
        self.add_from(place, carry)
        if carry != FALSE:
            self.builder.undo(first, last)
