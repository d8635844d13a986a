"""Few qubits: keep one running sum for a node, and go from row to row by adding the difference."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from qnnc.reversible.ripple import accumulate
from qnnc.reversible.tape import Tape
from qnnc.synth.families import Family, Row, signed_width, split_words
from qnnc.synth.thresholds import lowest_place
from qnnc.synth.ways import Catalog, Item


class Walker:
    """The sum lives partly in the qubits of a word whose factor never changes, as a threshold's does not."""

    def __init__(self, catalog: Catalog, family: Family, names: Iterator[int]) -> None:
        self._catalog, self._family = catalog, family
        rows, widths = list(family.rows.values()), family.widths
        size = max(signed_width(*row.span(widths)) for row in rows)
        self._register = tuple(next(names) for _ in range(size))
        steady = [
            i for i, factor in enumerate(rows[0].factors) if factor and all(row.factors[i] == factor for row in rows)
        ]
        host = max(steady, key=widths.__getitem__, default=None)
        factors = tuple(factor * (i == host) for i, factor in enumerate(rows[0].factors))
        self._here = Row(factors, -Row(factors, 0).span(widths)[0])
        operands = () if host is None else tuple(bit >> 1 for bit in family.words[host].bits)
        shape = (size, sum(factors) or 1)
        ways = catalog.only(("host", *shape, len(operands)), partial(_hosted, *shape), len(operands))
        self.start = Item(ways, operands, self._register, family.unit)

    def step(self, signal: int) -> Item:
        """On to the row of this threshold. Its result holds only until the next step."""
        here, there = self._here, self._family.rows[signal]
        change = Row(
            tuple(b - a for a, b in zip(here.factors, there.factors, strict=True)), there.constant - here.constant
        )
        self._here, operands = there, self._family.operands + self._register
        shape = (self._family.widths, change)
        ways = self._catalog.only(("step", *shape, len(operands)), partial(_stepped, *shape), len(operands))
        return Item(ways, operands, (signal,), self._family.unit)


def _hosted(size: int, factor: int, tape: Tape, word: Sequence[int]) -> list[int]:
    """A register that holds abs(factor) times the word, or times its complement where the factor is negative."""
    shift = lowest_place(abs(factor))
    register = [2 * tape.take() for _ in range(size - len(word))]
    register[shift:shift] = [bit ^ (factor < 0) for bit in word]
    for place in reversed(range(shift, shift + len(word))):
        accumulate(tape, register[place + 1 :], [(abs(factor) >> shift + 1, register[place : place + 1])], 0)
    return register


def _stepped(widths: tuple[int, ...], change: Row, tape: Tape, operands: Sequence[int]) -> list[int]:
    register = operands[sum(widths) :]
    accumulate(tape, register, zip(change.factors, split_words(widths, operands), strict=True), change.constant)
    return [register[-1] ^ 1]
