"""Ripple-carry addition into a register, in place. Each addition uncomputes its own carries."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from qnnc.ir.literals import FALSE, TRUE
from qnnc.reversible.builder import InstructionBuilder
from qnnc.reversible.carry_save import signed_digits
from qnnc.reversible.instructions import Promise, TopBit

_BEAM_WIDTH = 64  # of the search in `addends_of`. It is exhaustive for a register of up to six bits
_CACHED_SUMS = 1 << 9  # a narrow circuit adds the same words to the same registers again and again


class Addend(NamedTuple):
    """sign * 2**place * (bits + carry), with the bits in two's complement where `signed`."""

    bits: tuple[int, ...]
    place: int
    sign: int
    signed: int = 0
    carry: int = 0

    @property
    def excess(self) -> int:
        """What it adds beyond the unsigned word that it was made from."""
        return self.sign * (self.carry - (self.signed << len(self.bits) - 1)) << self.place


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


def addends_of(words: Iterable[tuple[int, Sequence[int]]], constant: int, width: int) -> tuple[Addend, ...]:
    """Split constant + sum(factor * word), modulo 2**width, into parts that take one adder each."""
    return _addends(tuple((factor, tuple(bits)) for factor, bits in words if factor), constant, width)


@lru_cache(_CACHED_SUMS)
def _addends(words: tuple[tuple[int, tuple[int, ...]], ...], constant: int, width: int) -> tuple[Addend, ...]:
    size = 1 << width
    # Reading a word as signed, or giving it a carry-in, adds a constant almost for free. A beam search finds the mix
    # of these that leaves the cheapest constant to add. It maps each constant left to (signed words, addends).
    mixes: dict[int, tuple[int, tuple[Addend, ...]]] = {constant % size: (0, ())}
    for factor, bits in words:
        for place, sign in signed_digits(factor):
            if bits and place < width:
                forms = [
                    Addend((*bits[:-1], bits[-1] ^ signed), place, sign, signed, carry)
                    for signed in (0, 1)
                    for carry in (0, 1)
                ]
                mixes = _extended(mixes, forms, size)
    left, (_, addends) = min(mixes.items(), key=lambda mix: (len(_constant_digits(mix[0], size)), mix[1][0]))
    if left:
        place = (left & -left).bit_length() - 1
        addends += (Addend(tuple(FALSE ^ left >> i & 1 for i in range(place, width)), place, 1),)
    return addends


def add_addend(builder: InstructionBuilder, register: Sequence[int], addend: Addend, ancilla_saving: int) -> None:
    """One ripple-carry adder. It reads the register only from the addend's place up."""
    builder.extend(_adder(tuple(register[addend.place :]), addend, ancilla_saving, builder.top))


@lru_cache(_CACHED_SUMS)
def _adder(register: tuple[int, ...], addend: Addend, ancilla_saving: int, top: int) -> InstructionBuilder:
    builder, literals = InstructionBuilder(top), [literal ^ (addend.sign < 0) for literal in register]
    _RippleAdder(builder, literals, addend, ancilla_saving).add_from(0, TRUE if addend.carry else FALSE)
    return builder


def _extended(
    mixes: dict[int, tuple[int, tuple[Addend, ...]]], forms: list[Addend], size: int
) -> dict[int, tuple[int, tuple[Addend, ...]]]:
    found: dict[int, tuple[int, tuple[Addend, ...]]] = {}
    options = [(form, form.excess, form.signed) for form in forms]
    for left, (signed, addends) in mixes.items():
        for form, excess, is_signed in options:
            rest = (left - excess) % size
            if rest not in found or signed + is_signed < found[rest][0]:
                found[rest] = (signed + is_signed, (*addends, form))
    return dict(sorted(found.items(), key=lambda mix: min(mix[0], size - mix[0]))[:_BEAM_WIDTH])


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
