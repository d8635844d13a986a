"""Rematerialisation, for the narrowest circuits: a row's last nodes get no qubits, and are recomputed at each use."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from qnnc.ir.graph import All, Graph, Threshold, cone
from qnnc.ir.inequality import Inequality
from qnnc.ir.literals import Lit, is_negated, literal_of, qubit_of, signal_of
from qnnc.reversible.builder import InstructionBuilder
from qnnc.reversible.instructions import Add
from qnnc.synth.implementations import Operation, bound_to
from qnnc.synth.strategies.direct import DirectOperations, conjunction_instruction
from qnnc.synth.strategies.thresholds import top_bit_instruction


class _Cone(NamedTuple):
    """The shape of the work. Its operands are numbered: first the stored values, then the rematerialised nodes."""

    stored: int  # how many
    nodes: tuple[Inequality | tuple[int, ...], ...]  # a threshold, or the literals of an AND
    gain: int
    literal: Lit
    borrows: bool  # whether a dirty ancilla follows the stored operands


def counted_rematerialised(
    direct: DirectOperations,
    graph: Graph,
    rematerialised_signals: Sequence[int],
    term: tuple[int, int],
    register: tuple[int, ...],
) -> Operation:
    """Add a (gain, literal) term to the counter register, without storing the nodes `rematerialised_signals`."""
    gain, literal = term
    rematerialised = cone({signal: graph.nodes[signal] for signal in rematerialised_signals}, [signal_of(literal)])
    definitions = [graph.nodes[signal] for signal in rematerialised]
    stored = tuple(dict.fromkeys(each for node in definitions for each in node.operands if each not in rematerialised))
    signals = (*stored, *rematerialised)
    numbers = {signal: number for number, signal in enumerate(signals)}

    def local(each: int) -> int:
        return literal_of(numbers[signal_of(each)], is_negated(each))

    forms: list[Inequality | tuple[int, ...]] = []
    for node in definitions:
        assert isinstance(node, Threshold | All)
        if isinstance(node, Threshold):
            forms.append(direct.forms(node).for_phases.on(signals))
        else:
            forms.append(tuple(map(local, node.literals)))
    # With a dirty ancilla, the term is computed twice in all, and not twice for each bit of the counter.
    borrowed = tuple(qubit for qubit in range(min(len(graph.inputs), len(stored) + 1)) if qubit not in numbers)[:1]
    shape = _Cone(len(stored), tuple(forms), gain, local(literal), bool(borrowed))
    operands = stored + borrowed + register
    return Operation(direct.cache.only((shape, len(operands)), partial(_build, shape), len(operands)), operands)


def _build(shape: _Cone, builder: InstructionBuilder, operands: Sequence[Lit]) -> list[Lit]:
    values, first = list(operands[: shape.stored]), len(builder.instructions)
    for qubit, node in enumerate(shape.nodes, builder.first_rematerialised):
        if isinstance(node, Inequality):
            builder.add(top_bit_instruction(node, values, qubit))
        else:
            builder.add(conjunction_instruction([bound_to(literal, values) for literal in node], qubit))
        values.append(literal_of(qubit))
    last, rest = len(builder.instructions), [qubit_of(literal) for literal in operands[shape.stored :]]
    term = (shape.gain, (bound_to(shape.literal, values),))
    borrowed = rest.pop(0) if shape.borrows else None
    builder.add(Add(tuple(rest), (term,), 0, borrowed=borrowed))
    builder.undo(first, last)
    return []
