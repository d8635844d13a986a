"""Common sub-sums, for wide circuits: split each row's factors into a base and a small offset, and sum each just once.

A row then needs only the sign of its base's sum plus its offset's sum. The base's sum is first clamped to a little more
than the offset's range, which keeps the sign and leaves only a short chain of carries for each row.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from operator import sub
from typing import NamedTuple, TypeAlias

import numpy as np

from qnnc.ir.inequality import Inequality, from_terms
from qnnc.ir.literals import TRUE, Lit, literals_of
from qnnc.ir.words import signed_width
from qnnc.reversible.builder import InstructionBuilder
from qnnc.reversible.carry_save import CarrySaveCompressor, clamped, signed_digits
from qnnc.synth.analysis.neurons import LinearForm, NeuronThresholds, split_words
from qnnc.synth.analysis.row_ordering import ADDER_DISTANCE, distances_from, order_rows
from qnnc.synth.implementations import CostCache, Implementation, Operation, ParetoSet
from qnnc.synth.strategies.subsum_bases import Bases, best_bases
from qnnc.synth.strategies.thresholds import Forms, compressor_cost, threshold_operation

Vector: TypeAlias = tuple[int, ...]
# A new sum starts from the nearest of this many before it, which keeps the time linear in the rows. It is heuristic,
# and halving or doubling it changes nothing.
_WINDOW = 96
_ADDER_CX, _ADDER_T = 12, 4  # the cost of a full adder in both halves of the oracle


class _Sum(NamedTuple):
    """constant + sum(coefficient * literal)."""

    terms: tuple[tuple[int, int], ...] = ()
    constant: int = 0

    def times(self, factor: int) -> _Sum:
        if factor == 1:
            return self
        return _Sum(tuple([(factor * each, literal) for each, literal in self.terms]), factor * self.constant)

    def plus(self, other: _Sum, constant: int = 0) -> _Sum:
        return _Sum(self.terms + other.terms, self.constant + other.constant + constant)


def _unsigned(bits: Sequence[Lit]) -> _Sum:
    return _Sum(tuple([(1 << place, bit) for place, bit in enumerate(bits)]))


def _signed(bits: Sequence[Lit]) -> _Sum:
    return _Sum((*_unsigned(bits[:-1]).terms, (-1 << len(bits) - 1, bits[-1])))


def _minus(first: Vector, second: Vector) -> Vector:
    return tuple(map(sub, first, second))


@dataclass(frozen=True)
class _Signature:
    """All that decides a neuron's sub-sums. Neurons with the same signature are planned once."""

    widths: tuple[int, ...]
    offsets: tuple[float, ...]
    rows: tuple[LinearForm, ...]

    def centre(self, vector: Vector) -> int:
        """The constant that turns the sum of the unsigned codes into the sum of the weights, which is nearer zero."""
        return math.floor(sum(factor * offset for factor, offset in zip(vector, self.offsets, strict=True)))


class _Sums:
    """Appends the common sub-sums to a builder. `forms` then gives each row's inequality on their qubits."""

    def __init__(
        self, shape: _Signature, bases: Sequence[Vector], builder: InstructionBuilder, operands: Sequence[Lit]
    ) -> None:
        self._shape, self._builder = shape, builder
        self._words = [_unsigned(word) for word in split_words(shape.widths, operands)]
        self._offsets: dict[Vector, _Sum] = {}
        # What a new sum may start from: zero, and then plus and minus each of the last `_WINDOW` keys of `_offsets`.
        self._starts = np.zeros((1, len(shape.widths)), np.int64)
        parents = _parents(list(dict.fromkeys(bases)))
        # A base that serves one row and no other base is not worth summing. That row uses the base's parent instead.
        served = Counter([*bases, *parents.values()])
        bases = [(parents[base] or base) if served[base] == 1 else base for base in bases]
        offsets = [_minus(row.factors, base) for row, base in zip(shape.rows, bases, strict=True)]
        for offset in sorted(set(offsets), key=lambda vector: (sum(map(abs, vector)), vector)):
            self._offset(offset)

        constants: dict[Vector, int] = {}
        for row, base, offset in zip(shape.rows, bases, offsets, strict=True):
            wanted = row.constant - shape.centre(offset)
            constants[base] = min(wanted, constants.get(base, wanted))
        # For each base: its sum, followed by that sum clamped to fewer and fewer bits, as rows come to need them.
        self._clamps: dict[Vector, list[list[int]]] = {}
        for base, parent in parents.items():
            if base in constants or served[base] > 1:
                constant = constants.setdefault(base, shape.centre(base))
                if parent:
                    start = _signed(self._clamps[parent][0]).plus(
                        self._offset(_minus(base, parent)), -constants[parent]
                    )
                else:
                    start = self._from_words(base)
                width = signed_width(*LinearForm(base, constant).span(shape.widths))
                self._clamps[base] = [
                    CarrySaveCompressor(builder, start.terms, start.constant + constant, width).bits()
                ]
        self._rows = []  # each row's base, as a clamped sum, and the rest of its linear form
        for row, base, offset in zip(shape.rows, bases, offsets, strict=True):
            rest = LinearForm(offset, row.constant - constants[base])
            self._rows.append((self._clamped(base, rest), rest))

    def forms(self) -> list[Inequality]:
        return [self._form(bits, rest) for bits, rest in self._rows]

    def _from_words(self, vector: Vector) -> _Sum:
        words = zip(vector, self._words, strict=True)
        return _Sum(tuple([(factor * each, bit) for factor, word in words if factor for each, bit in word.terms]))

    def _offset(self, vector: Vector) -> _Sum:
        """sum(factor * word) on the bits of one number. Vectors that differ by a sign or a shift share that number."""
        if sum(map(len, map(signed_digits, vector))) <= 1:
            return self._from_words(vector)
        divisor = math.gcd(*vector)
        scale = (divisor & -divisor) * (1 if next(filter(None, vector)) > 0 else -1)
        vector = tuple([factor // scale for factor in vector])
        if vector not in self._offsets:
            point, starts = np.array([vector]), self._starts
            gaps = distances_from(point, starts)
            gaps[0] -= ADDER_DISTANCE  # any other start takes an adder of its own
            start = tuple(starts[gaps.argmin()].tolist())
            total = self._from_words(_minus(vector, start))
            if any(start):
                total = total.plus(self._offset(start))
            centre = self._shape.centre(vector)
            low, high = LinearForm(vector, centre).span(self._shape.widths)
            width = signed_width(low, high) if low < 0 else signed_width(low, high) - 1
            bits = CarrySaveCompressor(self._builder, total.terms, total.constant + centre, width).bits()
            number = _signed(bits) if low < 0 else _unsigned(bits)
            self._offsets[vector] = number.plus(_Sum(), -centre)
            self._starts = np.concatenate([starts[:1], starts[1:][2 - 2 * _WINDOW :], point, -point])
        return self._offsets[vector].times(scale)

    def _clamped(self, base: Vector, rest: LinearForm) -> list[Lit]:
        """The base's sum, in as few bits as still give the right sign once `rest` is added."""
        clamps, (low, high) = self._clamps[base], rest.span(self._shape.widths)
        if low == high == 0:
            return clamps[0][-1:]
        width = (max(-low, high) - 1).bit_length() + 2
        while len(clamps[-1]) > width:
            clamps.append(clamped(self._builder, clamps[-1]))
        return next(bits for bits in clamps if len(bits) <= width)

    def _form(self, bits: Sequence[Lit], rest: LinearForm) -> Inequality:
        low, high = rest.span(self._shape.widths)
        if low == high == 0:
            return from_terms([(-1, bits[-1], TRUE)], 0)
        total, reach = _signed(bits).plus(self._offset(rest.factors), rest.constant), 1 << len(bits) - 1
        terms = [(coefficient, literal, TRUE) for coefficient, literal in total.terms]
        return from_terms(terms, total.constant, span=(low - reach, high + reach - 1))


def _parents(bases: list[Vector]) -> dict[Vector, Vector]:
    """Maps each base to an earlier one whose sum it starts from, in the order of computation. The first maps to ()."""
    vectors = np.array(bases)
    order = order_rows(vectors)
    parents: dict[Vector, Vector] = {bases[order[0]]: ()}
    vectors = vectors[order]
    for place, index in enumerate(order[1:], 1):
        first = max(0, place - _WINDOW)
        nearest = first + int(distances_from(vectors[place], vectors[first:place]).argmin())
        parents[bases[index]] = bases[order[nearest]]
    return parents


class _SharedOperations(NamedTuple):
    """The rows' operands are numbers: first the words' bits, and then every ancilla that the sums allocate."""

    sums: ParetoSet
    rows: list[Operation]


class CommonSubsums:
    def __init__(self, cache: CostCache) -> None:
        self._cache = cache
        self._known: dict[_Signature, _SharedOperations] = {}

    def share(self, neuron: NeuronThresholds, names: Iterator[int]) -> tuple[Operation, dict[int, Operation]]:
        """The operation that computes the sub-sums, and an operation for each of the neuron's thresholds."""
        shape = _Signature(neuron.widths, tuple(word.offset for word in neuron.words), tuple(neuron.rows.values()))
        if shape not in self._known:
            self._known[shape] = self._operations(shape)
        sums, rows = self._known[shape]
        made = tuple(next(names) for _ in range(sums.members[0].held))
        named = neuron.operands + made
        operations = {
            signal: Operation(implementations, tuple(named[number] for number in operands), (signal,), neuron.origin)
            for signal, (implementations, operands, *_) in zip(neuron.rows, rows, strict=True)
        }
        return Operation(sums, neuron.operands, made, neuron.origin), operations

    def _operations(self, shape: _Signature) -> _SharedOperations:
        trial = lru_cache(None)(partial(self._trial, shape))  # so that the winner is not built again

        def adders(bases: Bases) -> float:
            """The neuron's whole cost with these bases, in full adders."""
            sums, forms = trial(bases)
            cost = sums.cost + sum(compressor_cost(self._cache, form) for form in forms)
            return cost / (_ADDER_T if self._cache.clifford_t else _ADDER_CX)

        sums, forms = trial(best_bases(np.array([row.factors for row in shape.rows]), shape.widths, adders))
        rows = [threshold_operation(self._cache, Forms(form, (form,))) for form in forms]
        return _SharedOperations(ParetoSet([sums]), rows)

    def _trial(self, shape: _Signature, bases: Bases) -> tuple[Implementation, list[Inequality]]:
        """The sub-sums with these bases, and each row's inequality on their qubits."""
        inputs = sum(shape.widths)
        builder = InstructionBuilder(inputs, self._cache.clifford_t)
        forms = _Sums(shape, bases, builder, literals_of(0, inputs)).forms()
        cost, build = sum(self._cache.costs_in(builder)), partial(_build, shape, bases)
        return Implementation(cost, builder.top - inputs, builder.peak - inputs, build), forms


def _build(shape: _Signature, bases: Bases, builder: InstructionBuilder, operands: Sequence[Lit]) -> range:
    first = builder.top
    _Sums(shape, bases, builder, operands)
    return literals_of(first, builder.top)
