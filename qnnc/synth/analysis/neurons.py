"""A first-layer neuron's thresholds, one for each row. They sum the same words, with the row's inputs as factors."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from operator import sub
from typing import NamedTuple

import numpy as np

from qnnc.ir.graph import Graph, Origin, Threshold, Word
from qnnc.ir.literals import Lit, signal_of
from qnnc.ir.words import digit_counts, signed_width

# These decide whether accumulators and common sub-sums are priced at all. They save time on data whose rows lie far
# apart, where minimising each threshold's weights does better. They are heuristic; halving or doubling either of the
# first two changes nothing.
_LARGEST_FACTOR = 255
_MOST_DIGITS_TO_NEAREST = 16  # signed digits, and so adders, from a typical row to its nearest
_SAMPLED_ROWS = 8  # the rows over which that is the median


class LinearForm(NamedTuple):
    """constant + sum(factor * word) >= 0."""

    factors: tuple[int, ...]
    constant: int

    def minus(self, other: LinearForm) -> LinearForm:
        return LinearForm(tuple(map(sub, self.factors, other.factors)), self.constant - other.constant)

    def span(self, widths: Iterable[int]) -> tuple[int, int]:
        """The least and the greatest value of the left side, for unsigned words of these widths."""
        ends = [(factor << width) - factor for factor, width in zip(self.factors, widths, strict=True)]
        return self.constant + sum(end for end in ends if end < 0), self.constant + sum(end for end in ends if end > 0)


@dataclass(frozen=True, eq=False)
class NeuronThresholds:
    origin: Origin
    words: tuple[Word, ...]
    rows: dict[int, LinearForm]  # by signal
    is_shared: bool = False  # other thresholds read the same words, so their qubits must stay as they are

    @property
    def widths(self) -> tuple[int, ...]:
        return tuple(len(word.bits) for word in self.words)

    @property
    def operands(self) -> tuple[int, ...]:
        return tuple(signal_of(bit) for word in self.words for bit in word.bits)

    @property
    def has_disjoint_words(self) -> bool:
        """Whether no bit is in two of the words. Only then can each word be treated as a register of its own."""
        return len(set(self.operands)) == len(self.operands)

    @cached_property
    def sizes(self) -> dict[int, int]:
        """The bits that each row's sum needs, in two's complement."""
        return {signal: signed_width(*row.span(self.widths)) for signal, row in self.rows.items()}

    def halved(self) -> NeuronThresholds:
        """The same thresholds with every sum halved, and so one bit shorter, if only one word ever has an odd factor.

        The sum's lowest bit then depends only on that word's lowest bit. With that bit as a word of its own, the
        halved sum, rounded down, is still a linear form.
        """
        odd = {index for row in self.rows.values() for index, factor in enumerate(row.factors) if factor & 1}
        if len(odd) != 1 or len({row.factors[min(odd)] for row in self.rows.values()}) == 1:
            return self
        index, rows = min(odd), {}
        for signal, (factors, constant) in self.rows.items():
            halves = [factor // 2 for factor in factors]
            halves[index : index + 1] = (factors[index] + constant % 2) // 2, factors[index]
            rows[signal] = LinearForm(tuple(halves), constant // 2)
        bits = self.words[index].bits
        words = (*self.words[:index], Word(bits[:1]), Word(bits[1:]), *self.words[index + 1 :])
        return replace(self, words=words, rows=rows)

    def without(self, signals: Container[int]) -> NeuronThresholds:
        return replace(self, rows={signal: row for signal, row in self.rows.items() if signal not in signals})

    @cached_property
    def has_close_rows(self) -> bool:
        """Whether rows lie close enough that one row's sum is cheap to get from another's."""
        if len(self.rows) < 2 or any(abs(each) > _LARGEST_FACTOR for row in self.rows.values() for each in row.factors):
            return False
        factors = np.array([row.factors for row in self.rows.values()])
        sample = range(0, len(factors), 1 + len(factors) // _SAMPLED_ROWS)
        nearest = [np.partition(digit_counts(factors - factors[index]).sum(axis=1), 1)[1] for index in sample]
        return bool(np.median(nearest) <= _MOST_DIGITS_TO_NEAREST)


def thresholds_by_neuron(graph: Graph) -> list[NeuronThresholds]:
    """The thresholds that have no controls, which are those of the first layer."""
    members: dict[Origin, dict[int, Threshold]] = defaultdict(dict)
    for signal, node in graph.nodes.items():
        if isinstance(node, Threshold) and not node.controls:
            members[node.origin][signal] = node
    return [linear_forms(origin, nodes) for origin, nodes in members.items()]


def linear_forms(origin: Origin, nodes: dict[int, Threshold]) -> NeuronThresholds:
    words = sorted({term.word for node in nodes.values() for term in node.terms})
    step = math.gcd(*(term.factor for node in nodes.values() for term in node.terms))
    rows = {}
    for signal, node in nodes.items():
        factors = dict.fromkeys(words, 0)
        for factor, word, _ in node.terms:
            factors[word] += factor // step
        rows[signal] = LinearForm(tuple(factors.values()), node.constant // step)
    return NeuronThresholds(origin, tuple(words), rows)


def split_words(widths: Iterable[int], literals: Iterable[Lit]) -> list[list[int]]:
    """The first of the literals, cut into words of these widths."""
    rest = iter(literals)
    return [[next(rest) for _ in range(width)] for width in widths]
