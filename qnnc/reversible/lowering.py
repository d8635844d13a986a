"""Lower reversible instructions to gates, and price them without making the gates.

Xor      1 CX
And      3 CX and 4 T on two qubits; 4 CX as a multiplexer. Erased by measurement, it costs no T the second time
TopBit   for each digit: 1 CX for each lower digit, and 2 for each operand, or 1 in the prefix-XOR basis
Add      2 CX for each term and bit
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from qnnc.circuit.compact import expanded
from qnnc.circuit.controls import cx, on, phase
from qnnc.circuit.gates import Gate, inverse
from qnnc.reversible.exact_ands import exact_and
from qnnc.reversible.instructions import Add, And, Instruction, Promise, Term, TopBit, Xor
from qnnc.reversible.phase_polynomials import (
    Parity,
    ParityNetwork,
    PhasePolynomial,
    digit_moves,
    digit_networks,
    parity_network,
    phase_polynomial,
    top_bit_cost,
)
from qnnc.reversible.toffoli_lowering import toffoli_gates

# These bound the memory of the caches below. A sum takes a few kilobytes, and seldom comes again after its own row.
_CACHED_SUMS, _CACHED_SHAPES = 1 << 8, 1 << 11
# Under Clifford+T a CX costs this much of a T gate: enough to break ties, and too little to add up to one.
_CX_TIE_BREAK = 2.0**-28


class _Function(NamedTuple):
    """A sum on numbered operands. It names no qubits, so equal sums on different qubits share their networks."""

    terms: tuple[tuple[int, tuple[Parity, ...]], ...]
    constant: int
    operands: int
    rematerialised: int  # a mask of the operands that have no qubit


class _Digits(NamedTuple):
    """The digits of one sum, and the qubits that their networks read."""

    networks: list[ParityNetwork]
    operands: list[int]
    stored: dict[int, int]  # the qubit of each lower digit that has one, by its place


@lru_cache(_CACHED_SUMS)
def _numbered_function(
    terms: tuple[Term, ...], constant: int, chain: tuple[int, ...], first_rematerialised: int
) -> tuple[_Function, tuple[int, ...]]:
    """The sum on numbered operands, and the qubit of each number."""
    masks = {qubit: (2 << place) - 1 for place, qubit in enumerate(chain)}
    numbered = [
        (coefficient, tuple([(masks.setdefault(each >> 1, 1 << len(masks)), each & 1) for each in literals]))
        for coefficient, literals in terms
    ]
    rematerialised = sum([mask for qubit, mask in masks.items() if qubit >= first_rematerialised])
    return _Function(tuple(numbered), constant, len(masks), rematerialised), tuple(masks)


@lru_cache(_CACHED_SUMS)
def _phase_polynomial(function: _Function) -> PhasePolynomial:
    return phase_polynomial(function.terms, function.constant)


@lru_cache(_CACHED_SUMS)
def _digit_moves(function: _Function, position: int) -> list[int]:
    return digit_moves(_phase_polynomial(function), position)


@lru_cache(_CACHED_SUMS)
def _digits(function: _Function, position: int, stored: int) -> list[ParityNetwork]:
    return digit_networks(_phase_polynomial(function), position, function.operands, function.rematerialised, stored)


@lru_cache(_CACHED_SUMS)
def _additions(function: _Function, width: int, leaves: bool) -> list[ParityNetwork]:
    lower = [1 << function.operands + place for place in range(width)] if leaves else []
    return [
        parity_network(
            _phase_polynomial(function),
            place,
            lower[:place],
            paired=function.rematerialised,
            ends="from zero" if leaves else "zero",
        )
        for place in range(width)
    ]


@lru_cache(_CACHED_SHAPES)
def _product(left: Parity, right: Parity, also: Parity) -> ParityNetwork:
    return parity_network(phase_polynomial([(1, (left, right))], also[1]), 0, flips=also[0])


@lru_cache(_CACHED_SHAPES * 2)
def _phase_gate(qubit: int, angle: int, half_turn: int) -> list[Gate]:
    return phase(qubit, math.pi * (((angle + half_turn) % (2 * half_turn) - half_turn) / half_turn))


@lru_cache(_CACHED_SHAPES)
def _cx_gate(control: int, target: int) -> list[Gate]:
    return [cx(control, target)]


def _network_gates(network: ParityNetwork, target: int, move: Callable[[int], list[Gate]]) -> list[Gate]:
    gates = [*_phase_gate(target, network.angles[0], network.half_turn)]
    for operand, angle in zip(network.moves, network.angles[1:], strict=True):
        gates += move(operand)
        if angle:
            gates += _phase_gate(target, angle, network.half_turn)
    return gates


def _flip(network: ParityNetwork, target: int, move: Callable[[int], list[Gate]]) -> list[Gate]:
    if network.moves:
        hadamard = ("h", (target,), 0.0)
        gates = [hadamard, *_network_gates(network, target, move), hadamard]
    else:
        is_half_turn = network.angles[0] // network.half_turn % 2
        gates = on("x", target) if is_half_turn else []
    for operand in network.outside:
        gates += move(operand)
    return gates


def _and_network(*sides: tuple[int, ...]) -> tuple[ParityNetwork, list[int]]:
    """The network for the `left`, `right` and `also` of an And, and the qubit of each of its operands."""
    numbers: dict[int, int] = {}
    parities = []
    for literals in sides:
        mask = negated = 0
        for literal in literals:
            mask ^= 1 << numbers.setdefault(literal >> 1, len(numbers))
            negated ^= literal & 1
        parities.append((mask, negated))
    return _product(*parities), list(numbers)


@lru_cache(_CACHED_SHAPES)
def _and_cx(left: tuple[int, ...], right: tuple[int, ...], also: tuple[int, ...]) -> int:
    network = _and_network(left, right, also)[0]
    return len(network.moves) + len(network.outside)


class Lowerer:
    """Lowers the instructions of one circuit. Give them in order: it remembers what rematerialised qubits hold."""

    def __init__(
        self, first_rematerialised: int, clifford_t: bool, outline: Callable[[list[Gate]], list[Gate]] | None = None
    ) -> None:
        """`outline` may shorten each subcircuit that is likely to be repeated."""
        self._first_rematerialised, self._clifford_t, self._outline = first_rematerialised, clifford_t, outline
        self._latest: dict[int, tuple[TopBit, list[Gate]]] = {}  # the last sum on each target, and its gates
        self._reads: dict[tuple[int, int], list[Gate]] = {}  # of rematerialised qubits, by qubit and target
        self._rematerialised: dict[int, TopBit] = {}
        self._rematerialised_cx: dict[int, int] = {}

    def cost(self, instruction: Instruction) -> float:
        """The price of the instruction and its inverse together: T gates under Clifford+T, else CX gates."""
        if isinstance(instruction, Xor):
            two_qubit = 0 if instruction.literal is None else 2
            return two_qubit * _CX_TIE_BREAK if self._clifford_t else two_qubit
        two_qubit = 2 * self._cx(instruction)
        if not self._clifford_t:
            return two_qubit
        return (4 if instruction.fresh else 8) + two_qubit * _CX_TIE_BREAK

    def _cx(self, instruction: And | Add | TopBit) -> int:
        if isinstance(instruction, And):
            return _and_cx(instruction.left, instruction.right, instruction.also)
        if isinstance(instruction, TopBit):
            keeping, uncomputing = top_bit_cost(self.own_moves(instruction), _stored(instruction))
            count = keeping if instruction.keeps else uncomputing
            if instruction.target < self._first_rematerialised:
                return count
            self._rematerialised[instruction.target], self._rematerialised_cx[instruction.target] = instruction, count
            return 0
        function, qubits = self._function(instruction.terms, instruction.constant)
        networks = _additions(function, len(instruction.register), instruction.leaves)
        if instruction.borrowed is not None:
            return 2 * self._rematerialised_cx[qubits[0]] + 4 * sum(bool(network.moves) for network in networks)
        costs = [self._rematerialised_cx.get(qubit, 1) for qubit in (*qubits, *instruction.register)]
        entering = self._cx(_leaving(instruction)) if instruction.enters else 0
        return entering + sum(costs[operand] for network in networks for operand in network.moves + network.outside)

    def own_moves(self, instruction: TopBit) -> list[int]:
        """The CX that each digit spends on the instruction's operands, whichever digits are stored."""
        function, qubits = self._function(instruction.terms, instruction.constant, instruction.chain)
        if not function.rematerialised:
            return _digit_moves(function, instruction.position)
        networks = _digits(function, instruction.position, -1)
        costs = [self._rematerialised_cx.get(qubit, 1) for qubit in qubits] + [0] * instruction.position
        return [sum(costs[operand] for operand in network.moves + network.outside) for network in networks]

    def gates(self, instruction: Instruction) -> list[Gate]:
        return expanded(self.compact_gates(instruction))

    def compact_gates(self, instruction: Instruction) -> list[Gate]:
        """The gates, with each exact AND still a single gate."""
        if isinstance(instruction, Xor):
            return toffoli_gates(instruction)
        if isinstance(instruction, Add):
            return self._add(instruction)
        if isinstance(instruction, TopBit):
            if instruction.target >= self._first_rematerialised:
                self._rematerialised[instruction.target] = instruction
                self._reads.clear()
                return []
            gates = self._stored_top_bit(instruction._replace(fresh=Promise.NONE))
            return inverse(gates) if instruction.fresh == Promise.ZERO_AFTER else gates
        if self._clifford_t and instruction.fresh:
            return exact_and(instruction)
        network, qubits = _and_network(instruction.left, instruction.right, instruction.also)
        return _flip(network, instruction.target, lambda operand: [cx(qubits[operand], instruction.target)])

    def depends_on_history(self, instruction: Instruction) -> bool:
        """Whether the gates may depend on what a rematerialised qubit holds, so that they cannot be cached."""
        if isinstance(instruction, Add):
            read = [literal >> 1 for _, literals in instruction.terms for literal in literals]
            return any(qubit >= self._first_rematerialised for qubit in read)
        return instruction.target >= self._first_rematerialised

    def mirror_image(self, instruction: Instruction, gates: list[Gate]) -> list[Gate]:
        """The gates that undo the instruction, given the `gates` that do it."""
        if self._clifford_t and isinstance(instruction, And) and instruction.fresh:
            return expanded(inverse(exact_and(instruction)))
        return inverse(gates)

    def _function(
        self, terms: tuple[Term, ...], constant: int, chain: tuple[int, ...] = ()
    ) -> tuple[_Function, list[int]]:
        function, qubits = _numbered_function(terms, constant, chain, self._first_rematerialised)
        return function, list(qubits)

    def _read(self, qubit: int, target: int) -> list[Gate]:
        """target ^= qubit. Reading a rematerialised qubit leaves a sign, which a second reading undoes."""
        if qubit < self._first_rematerialised:
            return _cx_gate(qubit, target)
        if (qubit, target) not in self._reads:
            self._reads[qubit, target] = self._repeated(self._top_bit(self._rematerialised[qubit], target))
        return self._reads[qubit, target]

    def _stored_top_bit(self, instruction: TopBit) -> list[Gate]:
        """A sum is often uncomputed soon after it is computed, and both use the same gates."""
        latest = self._latest.get(instruction.target)
        if latest is None or latest[0] != instruction:
            latest = instruction, self._repeated(self._top_bit(instruction, instruction.target))
            self._latest[instruction.target] = latest
        return latest[1]

    def _repeated(self, gates: list[Gate]) -> list[Gate]:
        return self._outline(gates) if self._outline else gates

    def _top_bit(self, instruction: TopBit, target: int) -> list[Gate]:
        function, qubits = self._function(instruction.terms, instruction.constant, instruction.chain)
        networks = _digits(function, instruction.position, _stored(instruction))
        digits = _Digits(networks, qubits, dict(instruction.digits))
        stored = [gate for place, qubit in instruction.digits for gate in self._digit(digits, place, qubit, {})]
        top = self._digit(digits, instruction.position, target, {})
        return stored + top + ([] if instruction.keeps else inverse(stored))

    def _digit(self, digits: _Digits, place: int, target: int, moves: dict[int, list[Gate]]) -> list[Gate]:
        """target ^= one digit of a sum. `moves` keeps the gates that XOR each operand into this target."""
        network = digits.networks[place]
        for operand in network.moves + network.outside:
            if operand in moves:
                continue
            lower = operand - len(digits.operands)
            if lower < 0:
                moves[operand] = self._read(digits.operands[operand], target)
            elif lower in digits.stored:
                moves[operand] = self._read(digits.stored[lower], target)
            else:
                moves[operand] = self._repeated(self._digit(digits, lower, target, moves))
        return _flip(network, target, moves.__getitem__)

    def _add(self, instruction: Add) -> list[Gate]:
        """Draper's adder (arXiv:quant-ph/0008033). Controls stay on qubits that are in a basis state."""
        function, qubits = self._function(instruction.terms, instruction.constant)
        networks = list(
            zip(_additions(function, len(instruction.register), instruction.leaves), instruction.register, strict=True)
        )
        gates: list[Gate] = []
        if instruction.enters:
            gates = inverse(self._add(_leaving(instruction)))
        elif instruction.fresh == Promise.ZERO_BEFORE:
            gates = on("h", *instruction.register)
        if instruction.borrowed is not None:
            # Compute the rematerialised term once for the whole register, not once for each of its bits: XOR it into
            # the dirty ancilla, and fan that out before and after, so that the ancilla's unknown value cancels.
            fan = [cx(instruction.borrowed, qubit) for network, qubit in networks if network.moves]
            for stop in range(3):
                if stop > 0:
                    gates += [*fan, *self._read(qubits[0], instruction.borrowed), *fan]
                for network, qubit in networks:
                    if stop < len(network.angles):
                        gates += _phase_gate(qubit, network.angles[stop], network.half_turn)
            return gates
        qubits += instruction.register
        for network, qubit in networks:
            gates += _network_gates(network, qubit, lambda operand, onto=qubit: self._read(qubits[operand], onto))  # type: ignore[misc]
            gates += [("cz", (qubits[operand], qubit), 0.0) for operand in network.outside]
            if instruction.leaves:
                gates += on("h", qubit)
        return gates


def _leaving(instruction: Add) -> Add:
    """The inverse Fourier transform of the register, as an Add of nothing."""
    return Add(instruction.register, (), 0, leaves=True)


def _stored(instruction: TopBit) -> int:
    """The mask of the lower digits that have qubits."""
    return sum(1 << place for place, _ in instruction.digits)
