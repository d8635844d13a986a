"""The encoders: each turns one column into a network's inputs or target bits, and target bits back into labels."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray

from qnnc.data.categories import categories_of, label_matches, number_rows
from qnnc.data.column import Column
from qnnc.data.errors import NOT_A_BIT, UNSEEN_CATEGORY
from qnnc.data.numbers import Numbers, floor_divided
from qnnc.data.table import Indices
from qnnc.diagnostics import did_you_mean, quoted
from qnnc.syntax.numbers import format_number

FLOAT_ROUNDING = Fraction(1, 1 << 53)  # the largest relative error of one operation on 64-bit floats
MOST_FLOAT_ERROR = Fraction(1, 1000)  # an encoder whose `float_error` is larger than this is not exported to ONNX
DEVIATION_DIGITS = 3  # the significant digits to which `standard` rounds its deviation


@dataclass(frozen=True)
class Encoder(ABC):
    """Turns one column into inputs or target bits. It is fitted on the training rows, and never changes after that."""

    kind: ClassVar[str]
    # What a program writes after the columns, in order: each option's name, and whether it is a number or a label.
    arguments: ClassVar[Mapping[str, Literal["number", "label"]]] = {}
    inputs_only: ClassVar[bool] = False  # set where the result may be other than 0 or 1, so that it cannot be a target
    column: str

    @classmethod
    def fit(cls, column: Column, **options: object) -> Self:
        return cls(column.name, **options)

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each input or target bit that it gives."""
        return (self.column,)

    @abstractmethod
    def encode(self, column: Column) -> list[Numbers]: ...

    def label(self, bits: Sequence[bool]) -> str | None:
        """What these target bits stand for, if anything."""
        return str(int(bits[0]))


class Plain(Encoder):
    """The column's numbers as they stand."""

    kind = "column"

    def encode(self, column: Column) -> list[Numbers]:
        return [column.numbers.reduced()]


@dataclass(frozen=True)
class Unit(Encoder):
    """Min-max scaling to the range 0 to 1, rounded to `bits` bits if those are given."""

    kind = "unit"
    inputs_only = True
    low: Fraction
    high: Fraction
    bits: int | None = None

    @classmethod
    def fit(cls, column: Column, **options: object) -> Self:
        low, high = column.numbers.extremes
        return super().fit(column, low=low, high=high, **options)

    @property
    def origin(self) -> Fraction:
        """The number that is encoded as 0. The result is `(x - origin) / spread`, or 0 if `spread` is 0."""
        return self.low

    @property
    def spread(self) -> Fraction:
        return self.high - self.low

    @property
    def steps(self) -> int:
        """How many rounding steps there are from 0 to 1, or 0 if the result is not rounded."""
        return (1 << (self.bits or 0)) - 1

    @property
    def magnitude(self) -> Fraction:
        """A bound on the size of `x / spread` plus that of `origin / spread`, over the training rows."""
        return 2 * max(-self.low, self.high) / self.spread if self.spread > 0 else Fraction(0)

    @property
    def float_error(self) -> Fraction:
        """A bound on the error, in rounding steps, of encoding a training value with floats.

        The factor of 20 is a generous allowance for the few operations involved, and is not derived.
        """
        return 20 * FLOAT_ROUNDING * (self.steps * self.magnitude + 1)

    def encode(self, column: Column) -> list[Numbers]:
        if self.spread <= 0:
            return [Numbers(np.zeros(len(column.rows), np.int64), 1)]
        factor, offset, scale = self._line(column.numbers)
        numerators = column.numbers.affine(factor, offset)
        if self.bits is None:
            return [Numbers(numerators, scale).reduced()]
        return [Numbers(floor_divided(numerators, scale), self.steps)]

    def _line(self, numbers: Numbers) -> tuple[int, int, int]:
        """Three integers for which `(numerator * factor + offset) / scale` is the result.

        With `bits`, the quotient counts rounding steps and has a half added, so that its floor rounds to nearest.
        """
        origin, spread = self.origin, self.spread
        factor = origin.denominator * spread.denominator
        offset = -origin.numerator * numbers.scale * spread.denominator
        scale = numbers.scale * origin.denominator * spread.numerator
        if self.bits is None:
            return factor, offset, scale
        return 2 * self.steps * factor, 2 * self.steps * offset + scale, 2 * scale


@dataclass(frozen=True)
class Standard(Unit):
    """The z-score. The mean and the deviation are short decimals, so that the result is an exact number."""

    kind = "standard"
    mean: Fraction = Fraction(0)
    deviation: Fraction = Fraction(0)

    @classmethod
    def fit(cls, column: Column, **options: object) -> Self:
        fitted, numbers = super().fit(column, **options), column.numbers
        low, span = fitted.low, fitted.high - fitted.low
        if not span:
            return replace(fitted, mean=low)
        # The values are scaled to 0..1 so that floats can hold them, and sorted so that the rows' order has no effect.
        shares = np.sort((numbers.affine(1, -int(low * numbers.scale)) / int(span * numbers.scale)).astype(float))
        mean, deviation = low + span * Fraction(shares.mean()), span * Fraction(shares.std())
        digits = math.floor(math.log10(deviation.numerator) - math.log10(deviation.denominator)) + 1
        places = DEVIATION_DIGITS - digits
        return replace(fitted, mean=round(mean, places), deviation=round(deviation, places))

    @property
    def origin(self) -> Fraction:
        return self.mean

    @property
    def spread(self) -> Fraction:
        return self.deviation


@dataclass(frozen=True)
class Categorical(Encoder):
    """The base of the encoders that give each of the training rows' categories a pattern of bits."""

    categories: tuple[str, ...]

    @classmethod
    def fit(cls, column: Column, **options: object) -> Self:
        return super().fit(column, categories=categories_of(column), **options)

    def encode(self, column: Column) -> list[Numbers]:
        codes = number_rows(column, self.categories)
        return [_bits(self._bit(codes, place)) for place in range(len(self.names))]

    @abstractmethod
    def _bit(self, codes: Indices, place: int) -> NDArray[np.bool_]: ...


class OneHot(Categorical):
    """One bit for each category."""

    kind = "onehot"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{self.column}={category}" for category in self.categories)

    def label(self, bits: Sequence[bool]) -> str | None:
        return self.categories[bits.index(True)] if sum(bits) == 1 else None

    def _bit(self, codes: Indices, place: int) -> NDArray[np.bool_]:
        return np.asarray(codes == place)


class Binary(Categorical):
    """The category's number, lowest bit first."""

    kind = "binary"

    @property
    def names(self) -> tuple[str, ...]:
        width = (len(self.categories) - 1).bit_length()
        return tuple(f"{self.column}[{place}]" for place in range(width)) if width > 1 else (self.column,)

    def label(self, bits: Sequence[bool]) -> str | None:
        number = sum(bit << place for place, bit in enumerate(bits))
        return self.categories[number] if number < len(self.categories) else None

    def _bit(self, codes: Indices, place: int) -> NDArray[np.bool_]:
        return np.asarray(codes >> place & 1, bool)


@dataclass(frozen=True)
class Above(Encoder):
    """One bit, which says whether the number is strictly above `value`."""

    kind = "above"
    arguments: ClassVar = {"value": "number"}
    value: Fraction

    @property
    def names(self) -> tuple[str, ...]:
        return (f"{self.column}>{format_number(self.value)}",)

    def encode(self, column: Column) -> list[Numbers]:
        numbers = column.numbers
        return [_bits(numbers.affine(self.value.denominator, -self.value.numerator * numbers.scale) > 0)]

    def label(self, bits: Sequence[bool]) -> str | None:
        return f"{'above' if bits[0] else 'at most'} {format_number(self.value)}"


@dataclass(frozen=True)
class Equals(Encoder):
    """One bit, which says whether the cell is the label `value`."""

    kind = "equals"
    arguments: ClassVar = {"value": "label"}
    value: str
    other: str  # the label of a 0 bit: the column's other label if it has just two, and otherwise "not ..."
    exact: bool = False  # match the spelling exactly, because another label differs only in case or spaces

    @classmethod
    def fit(cls, column: Column, **options: object) -> Self:
        value, categories = str(options["value"]), categories_of(column)
        matching = [value] if value in categories else [each for each in categories if label_matches(each, value)]
        if not matching:
            message = f"no training row has {quoted(value)} in column {quoted(column.name)}"
            raise UNSEEN_CATEGORY.error(message, did_you_mean(value, categories))
        rest = [each for each in categories if each != matching[0]]
        exact = any(label_matches(each, value) for each in rest)
        return cls(column.name, matching[0], rest[0] if len(rest) == 1 else f"not {matching[0]}", exact)

    @property
    def names(self) -> tuple[str, ...]:
        return (f"{self.column}={self.value}",)

    def encode(self, column: Column) -> list[Numbers]:
        texts, codes = column.labels
        equal = [text == self.value if self.exact else label_matches(text, self.value) for text in texts]
        return [_bits(np.array(equal, bool)[codes])]

    def label(self, bits: Sequence[bool]) -> str | None:
        return self.value if bits[0] else self.other


def target_bits(encoders: Sequence[Encoder], columns: Mapping[str, Column]) -> NDArray[np.bool_]:
    bits = []
    for encoder in encoders:
        column = columns[encoder.column]
        if isinstance(encoder, Plain):
            _require_bits(column)
        bits += [each.numerators != 0 for each in encoder.encode(column)]
    return np.stack(bits, axis=1)


def _require_bits(column: Column) -> None:
    for text in column.labels[0]:
        if column.number_in(text) not in (0, 1):
            suggestion = "a column of classes needs binary() or onehot(), and a measurement needs above()"
            complaint = f"a target must be 0 or 1, not {quoted(text)}"
            raise column.error(NOT_A_BIT, column.first_row_of(text), complaint, suggestion)


def suggest_encoder(column: Column, is_target: bool) -> type[Encoder]:
    """The encoder that suits a column, for when the user has not chosen one."""
    known = column.take(~column.missing)
    as_they_stand = (0, 1) if is_target else (-1, 0, 1)
    if known.is_numeric or (known.is_measurement and not is_target):
        numbers = known.numbers.reduced()
        if numbers.scale == 1 and np.isin(numbers.numerators, as_they_stand).all():
            return Plain
        if not is_target:
            return Unit
    return Binary if len(categories_of(known)) <= 2 else OneHot


def _bits(flags: NDArray[np.bool_]) -> Numbers:
    return Numbers(flags.astype(np.int8), 1)


ENCODERS: dict[str, type[Encoder]] = {
    each.kind: each for each in (Plain, Unit, Standard, OneHot, Binary, Above, Equals)
}
