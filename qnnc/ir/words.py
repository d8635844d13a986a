"""A weight's value as a sum of words of its code's bits."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qnnc.ir.builder import Builder
from qnnc.ir.graph import Word
from qnnc.ir.layout import WeightRegister
from qnnc.ir.literals import FALSE, TRUE, Lit, is_constant, literal_of


class Expansion(NamedTuple):
    """constant + sum(coefficient * word). It is the weight's value on every code that is used."""

    constant: Fraction
    parts: tuple[tuple[Fraction, Word], ...]


def expand(builder: Builder, register: WeightRegister) -> Expansion:
    """Write the weight as a polynomial in its code's bits, and join the terms whose coefficients double into words."""
    groups: list[tuple[Fraction, list[Lit]]] = []
    constant = register.values[0]
    for coefficient, bit in monomials(builder, register, register.values):
        if is_constant(bit):
            if bit == TRUE:
                constant += coefficient
        elif groups and coefficient == groups[-1][0] * (1 << len(groups[-1][1])):
            groups[-1][1].append(bit)
        else:
            groups.append((coefficient, [bit]))
    parts: list[tuple[Fraction, Word]] = []
    for step, bits in groups:
        offset = 0.0 if parts else _offset_hint(constant / step)
        parts.append((step, Word(tuple(bits), offset)))
    return Expansion(constant, tuple(parts))


def monomials(
    builder: Builder, register: WeightRegister, table: Sequence[Fraction | int]
) -> Iterator[tuple[Fraction, Lit]]:
    """`table[code] - table[0]` as a sum of coefficient * literal, each literal a product of the code's bits."""
    for mask, coefficient in _polynomial(table).items():
        bit = builder.all_of(literal_of(qubit) for place, qubit in enumerate(register.qubits) if mask >> place & 1)
        yield Fraction(coefficient), bit


def _offset_hint(offset: Fraction) -> float:
    """A value for `Word.offset`. It is only a hint, so a huge one is dropped before it can overflow a float."""
    return float(offset) if abs(offset) < 1 << 32 else 0.0


def _polynomial(values: Sequence[Fraction | int]) -> dict[int, Fraction | int]:
    """The coefficient of each product of bits, by its mask. Unused codes get whatever needs no further term."""
    width = (len(values) - 1).bit_length()
    if len(steps := {after - before for before, after in pairwise(values)}) == 1:
        return {1 << place: min(steps) * (1 << place) for place in range(width)}
    # Values that are not evenly spaced take the Moebius transform.
    coefficients = list(values)
    for place in range(width):
        for code in range(len(values)):
            if code >> place & 1:
                coefficients[code] -= coefficients[code ^ 1 << place]
    masks = sorted(range(1, len(values)), key=int.bit_count)
    return {mask: coefficients[mask] for mask in masks if coefficients[mask]}


def unused_codes(builder: Builder, register: WeightRegister) -> list[Lit]:
    """Literals of which one is true just when the code is past the last value."""
    last, bits = len(register.values) - 1, [literal_of(qubit) for qubit in register.qubits]
    return [
        builder.all_of(bits[above] for above in range(place, len(bits)) if above == place or last >> above & 1)
        for place in range(len(bits))
        if not last >> place & 1
    ]


def is_zero(builder: Builder, register: WeightRegister) -> Lit:
    if 0 not in register.values:
        return FALSE
    code = register.values.index(Fraction(0))
    return builder.all_of(
        literal_of(qubit, negated=not code & (1 << place)) for place, qubit in enumerate(register.qubits)
    )


def signed_width(low: int, high: int) -> int:
    """The bits that hold every number from `low` to `high`, in two's complement."""
    return max(-low - 1, high, 0).bit_length() + 1


def digit_counts(numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    """The non-zero digits of each number in non-adjacent form, which is its shortest signed binary form."""
    sizes = np.abs(numbers)
    return np.asarray(np.bitwise_count(3 * sizes ^ sizes), np.int64)
