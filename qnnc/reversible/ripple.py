"""Adding into a register in place, with a ripple of carries that are cleared again at once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from qnnc.ir.graph import FALSE, TRUE
from qnnc.reversible.adders import signed_digits
from qnnc.reversible.tape import Tape

_MIXES_KEPT = 64


class _Addend(NamedTuple):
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


def accumulate(tape: Tape, register: Sequence[int], words: Iterable[tuple[int, Sequence[int]]], constant: int) -> None:
    """register += constant + sum(factor * word), modulo its size. The register is given as literals."""
    size = 1 << len(register)
    # Reading a word as signed, or carrying one in, adds a constant for next to nothing: find the mix that leaves least.
    mixes: dict[int, tuple[int, tuple[_Addend, ...]]] = {constant % size: (0, ())}
    for factor, bits in words:
        for place, sign in signed_digits(factor):
            if place < len(register):
                forms = [
                    _Addend((*bits[:-1], bits[-1] ^ signed), place, sign, signed, carry)
                    for signed in (0, 1)
                    for carry in (0, 1)
                ]
                mixes = _extended(mixes, forms, size)
    left, (_, addends) = min(mixes.items(), key=lambda mix: (len(_constant_digits(mix[0], size)), mix[1][0]))
    if left:
        place = (left & -left).bit_length() - 1
        addends += (_Addend(tuple(FALSE ^ left >> i & 1 for i in range(place, len(register))), place, 1),)
    for addend in addends:
        _ripple(tape, [literal ^ (addend.sign < 0) for literal in register[addend.place :]], addend)


def _extended(
    mixes: dict[int, tuple[int, tuple[_Addend, ...]]], forms: list[_Addend], size: int
) -> dict[int, tuple[int, tuple[_Addend, ...]]]:
    found: dict[int, tuple[int, tuple[_Addend, ...]]] = {}
    for left, (signed, addends) in mixes.items():
        for form in forms:
            rest = (left - form.excess) % size
            if rest not in found or signed + form.signed < found[rest][0]:
                found[rest] = (signed + form.signed, (*addends, form))
    return dict(sorted(found.items(), key=lambda mix: min(mix[0], size - mix[0]))[:_MIXES_KEPT])


def _constant_digits(left: int, size: int) -> range:
    """The places that adding `left` touches."""
    return range((left & -left).bit_length() - 1, size.bit_length() - 1) if left else range(0)


def _ripple(tape: Tape, register: Sequence[int], addend: _Addend) -> None:
    """Subtraction is addition to the register's complement, which costs nothing: its literals come negated."""
    top, last = tape.top, len(register) - 1
    bits = addend.bits[: len(register)]
    # Past a signed word's end, a carry is kept as its XOR with the sign, and then works as an increment.
    extension = bits[-1] if addend.signed else FALSE
    carry = TRUE if addend.carry else FALSE
    way_back = []
    for place, own in enumerate(register):
        other, qubit = bits[place] if place < len(bits) else FALSE, own >> 1
        if place == last:
            tape.xor(qubit, other, carry)
            break
        pending = [other, carry]
        if place >= len(bits):
            left, right, also = [carry], [own, extension], []
        else:
            also = [extension] if place == len(bits) - 1 else []
            if other < 0 or carry < 0:
                known, unknown = sorted(pending)
                left, right, also = [own ^ known & 1], [unknown ^ known & 1], [*also, known]
            else:
                tape.xor(qubit, other & ~1)
                left, right, also, pending = (
                    [own ^ other & 1],
                    [other, carry],
                    [*also, other],
                    [other & 1 ^ FALSE, carry],
                )
        into_top = place == last - 1
        target = register[last] >> 1 if into_top else tape.take()
        tape.product(target, left, right, also, 0 if into_top else 1)
        way_back.append((qubit, pending, None if into_top else (target, left, right, also)))
        carry = FALSE if into_top else 2 * target
    for qubit, pending, product in reversed(way_back):
        if product:
            tape.product(*product, fresh=-1)
        tape.xor(qubit, *pending)
    tape.top = top
