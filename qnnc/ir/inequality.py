"""A threshold as weighted bits against a bound: the form in which it is folded, compared and built.

This code runs for every bit of every threshold, so it works on packed literals directly (see `literals.py`).
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from qnnc.ir.graph import Threshold
from qnnc.ir.literals import FALSE, TRUE, Lit, negate, signal_of


class Bit(NamedTuple):
    """One bit of a sum: `literal`, combined with `control` unless that is TRUE, and then negated or not."""

    literal: Lit
    control: Lit = TRUE
    negated: int = 0


# Every row's thresholds have the same few bits. Sharing them is quicker than making them, and saves memory.
_bit = lru_cache(1 << 12)(Bit)


class Inequality(NamedTuple):
    """sum(weight * bit) >= bound, with positive weights. The sum lies from `low` to `high`."""

    weights: tuple[int, ...]
    bits: tuple[Bit, ...]
    bound: int
    low: int
    high: int
    signed: bool = False  # as for Threshold

    @property
    def position(self) -> int:
        """The least p for which bit p of (sum - bound + 2**p) says whether the inequality holds."""
        return max(self.bound - self.low - 1, self.high - self.bound).bit_length()

    def clipped(self) -> Inequality:
        """The same function, with each weight capped at the size at which its bit alone decides the answer."""
        weights, bound = self.weights, self.bound
        while True:
            # A bit of weight `bound` passes the inequality alone, and one above `slack` is needed to pass it.
            slack = sum(weights) - bound
            most = min(bound, slack + 1)
            if max(weights) <= most:
                break
            weights = tuple(min(weight, most) for weight in weights)
            if most != bound:
                bound = sum(weights) - slack
        if weights == self.weights:
            return self
        return _divided(Inequality(weights, self.bits, bound, 0, sum(weights), self.signed))

    def decider(self) -> Bit | None:
        """The bit that the answer simply equals, if there is one."""
        weight, bit = max(zip(self.weights, self.bits, strict=True))
        return bit if sum(self.weights) - weight < self.bound <= weight else None

    def complement(self) -> Inequality:
        """The inequality that holds just where this one fails."""
        total = sum(self.weights)
        bits = tuple([_bit(literal, control, 1 - negated) for literal, control, negated in self.bits])
        return Inequality(self.weights, bits, total - self.bound + 1, total - self.high, total - self.low, self.signed)

    @property
    def signals(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys([each >> 1 for bit in self.bits for each in bit[:2] if each >= 0]))

    def on(self, signals: Sequence[int]) -> Inequality:
        """The same shape, with each signal replaced by its index in `signals`."""
        local = dict(zip(signals, count(0, 2), strict=False))
        local[signal_of(TRUE)] = FALSE  # so that the constants stay as they are
        bits = [
            _bit(local[literal >> 1] | literal & 1, local[control >> 1] | control & 1, negated)
            for literal, control, negated in self.bits
        ]
        return Inequality(self.weights, tuple(bits), *self[2:])


def from_terms(
    terms: Iterable[tuple[int, int, int]], constant: int, signed: bool = False, span: tuple[int, int] | None = None
) -> Inequality:
    """The inequality constant + sum(terms) >= 0. A term is a coefficient, a literal and a control.

    `span` is the least and the greatest value of the left side, where those are known to be closer than the terms show.
    """
    merged: dict[tuple[int, int], int] = {}
    for coefficient, literal, control in terms:
        if literal < 0:
            if literal == TRUE:
                constant += coefficient
            continue
        if literal & 1 and (control == TRUE or signed):
            constant += coefficient
            coefficient, literal = -coefficient, literal ^ 1
        merged[literal, control] = merged.get((literal, control), 0) + coefficient
    weights, bits, bound = [], [], -constant
    for (literal, control), coefficient in merged.items():
        if coefficient > 0:
            weights.append(coefficient)
            bits.append(_bit(literal, control, 0))
        elif coefficient < 0:
            weights.append(-coefficient)
            bits.append(_bit(literal, control, 1))
            bound -= coefficient
    low, high = 0, sum(weights)
    if span:
        low, high = max(low, span[0] + bound), min(high, span[1] + bound)
    return _divided(Inequality(tuple(weights), tuple(bits), bound, low, high, signed))


def _divided(form: Inequality) -> Inequality:
    """The same inequality, divided by the common factor of its weights."""
    step = math.gcd(*form.weights)
    if step <= 1:
        return form
    weights = tuple(weight // step for weight in form.weights)
    return Inequality(weights, form.bits, -(-form.bound // step), -(-form.low // step), form.high // step, form.signed)


def of_threshold(node: Threshold) -> Inequality:
    """A threshold node as an inequality on single bits."""
    terms: list[tuple[int, int, int]] = []
    controlled: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for factor, word, control in node.terms:
        for place, bit in enumerate(word.bits):
            if control == TRUE or node.signed:
                terms.append((factor << place, control, TRUE) if bit == TRUE else (factor << place, bit, control))
            else:
                controlled[control].append((factor << place, bit))
    if not controlled:
        return from_terms(terms, node.constant, node.signed and bool(node.controls))
    # The terms under one control are all switched off together, which narrows the range of the sum.
    low = node.constant + sum(min(0, term[0]) for term in terms)
    high = node.constant + sum(max(0, term[0]) for term in terms)
    for control, parts in controlled.items():
        alone = sum(coefficient for coefficient, bit in parts if bit == TRUE)
        products = [part for part in parts if part[1] != TRUE]
        low += min(0, alone + sum(min(0, coefficient) for coefficient, _ in products))
        high += max(0, alone + sum(max(0, coefficient) for coefficient, _ in products))
        terms += _absorbed(alone, products, control)
    return from_terms(terms, node.constant, span=(low, high))


def _absorbed(alone: int, products: list[tuple[int, int]], control: Lit) -> list[tuple[int, int, int]]:
    """The terms of control * (alone + sum(products)).

    Negating a bit moves its coefficient into `alone`. Doing so where that shrinks `alone` shortens the sum.
    """
    terms = []
    for coefficient, bit in reversed(products):
        if alone * coefficient < 0 and abs(coefficient) <= abs(alone):
            alone, coefficient, bit = alone + coefficient, -coefficient, negate(bit)
        terms.append((coefficient, bit, control))
    return [*reversed(terms), (alone, control, TRUE)]
