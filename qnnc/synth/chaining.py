"""Operands for sums in the phase basis, laid out so that a walk passes from each to the next with one CX, not two."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise

from qnnc.ir.graph import Threshold
from qnnc.ir.inequality import Inequality
from qnnc.reversible.tape import Tape
from qnnc.synth.families import Family
from qnnc.synth.nodes import Nodes
from qnnc.synth.thresholds import chained_ways, link, lowest_place
from qnnc.synth.ways import Item, numbered


def chained(nodes: Nodes, thresholds: Mapping[int, Threshold], family: Family) -> tuple[Item, dict[int, Item]]:
    """The item that chains the family's own qubits for the whole oracle, and an item for each of the family's thresholds."""
    forms = {signal: nodes.forms(thresholds[signal]) for signal in family.rows}
    # A walk stops after the last bit that it needs, so the bits that most digits need come first.
    need: Counter[int] = Counter()
    for form, *_ in forms.values():
        for weight, bit in zip(form.weights, form.bits, strict=True):
            need[bit.literal >> 1] += form.position - lowest_place(weight) + 1
    chain = tuple(sorted(family.operands, key=lambda signal: -need[signal]))
    items = {
        signal: Item(
            chained_ways(nodes.catalog, tuple(_along(form, chain) for form in each), len(chain)),
            chain,
            (signal,),
            family.unit,
        )
        for signal, each in forms.items()
    }
    return Item(nodes.catalog.only(("link", len(chain)), _linked, len(chain)), chain, (), family.unit), items


def bridged(
    nodes: Nodes, thresholds: Mapping[int, Threshold], family: Family, names: Iterator[int]
) -> tuple[Item, dict[int, Item]]:
    """The same with a chain for each threshold, which skips the bits that it does not need.

    The XOR of two bits that follow each other in any chain has a qubit of its own.
    """
    bridges: dict[tuple[int, int], int] = {}
    items = {}
    for signal in family.rows:
        form = nodes.forms(thresholds[signal])[0]
        order = [
            bit >> 1
            for _, bit in sorted((lowest_place(w), bit.literal) for w, bit in zip(form.weights, form.bits, strict=True))
        ]
        pairs = [(min(pair), max(pair)) for pair in pairwise(order)]
        bridges.update((pair, next(names)) for pair in pairs if pair not in bridges)
        ways = chained_ways(nodes.catalog, (_along(form, order),), len(order))
        items[signal] = Item(ways, (order[0], *(bridges[pair] for pair in pairs)), (signal,), family.unit)
    local, operands = numbered(2 * end for pair in bridges for end in pair)
    ways = nodes.catalog.only(("bridges", local), partial(_bridges, local), len(operands))
    return Item(ways, operands, tuple(bridges.values()), family.unit), items


def _bridges(ends: Sequence[int], tape: Tape, operands: Sequence[int]) -> list[int]:
    bridges = [tape.take() for _ in ends[::2]]
    for bridge, first, second in zip(bridges, ends[::2], ends[1::2], strict=True):
        tape.xor(bridge, operands[first >> 1], operands[second >> 1])
    return [2 * bridge for bridge in bridges]


def _along(form: Inequality, chain: Sequence[int]) -> Inequality:
    local = form.on(chain)
    bits, weights = zip(*sorted(zip(local.bits, local.weights, strict=True)), strict=True)
    return local._replace(weights=weights, bits=bits)


def _linked(tape: Tape, literals: Sequence[int]) -> list[int]:
    link(tape, [literal >> 1 for literal in literals])
    return []
