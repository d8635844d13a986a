"""Phase polynomials and parity networks: the construction behind every AND and every sum in the phase basis.

A phase gate P(a) on a qubit that holds `target ^ parity` rotates the target about Z by +a where the parity is 0, and
by -a where it is 1. A parity network moves the target from one parity to the next, with one CX for each operand that
changes. It can therefore rotate the target by any signed sum of parities, which is a phase polynomial. Between two
Hadamards, a rotation by pi flips the target, and a rotation by 0 does nothing.

The network need not start or end at the zero parity. That leaves only a sign, which the oracle's second half undoes.
docs/walkthrough.md works through the AND of two qubits.

Operands are numbered, and a parity is a bit mask of them. A move is one CX from an operand onto the target.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

# A parity's mask, and 1 where it is negated.
Parity: TypeAlias = tuple[int, int]
# How many parities the greedy ordering compares at each move. The bound only keeps its time linear.
_LOOKAHEAD = 8


class PhasePolynomial(NamedTuple):
    """An integer function, as (constant + sum(amount * (-1)**parity)) / scale. The parities are in visiting order."""

    constant: int
    amounts: tuple[tuple[int, int], ...]  # (mask, amount)
    scale: int


class ParityNetwork(NamedTuple):
    angles: tuple[int, ...]  # before each move, and after the last
    half_turn: int  # the angle that means pi
    moves: tuple[int, ...]  # the control of each CX
    outside: tuple[int, ...]  # operands that flip the target by a plain CX, after the closing Hadamard
    leftover: int  # the target is left with the sign (-1)**(target * this parity)


def phase_polynomial(terms: Sequence[tuple[int, tuple[Parity, ...]]], constant: int) -> PhasePolynomial:
    """Expand constant + sum(coefficient * AND of parities), using x = (1 - (-1)**x) / 2 for each parity."""
    degree = max([len(parities) for _, parities in terms] + [1])
    amounts: dict[int, int] = defaultdict(int, {0: constant << degree})
    for coefficient, parities in terms:
        parts = [(0, coefficient << degree - len(parities))]
        for mask, negated in parities:
            for each, amount in tuple(parts):
                parts.append((each ^ mask, amount if negated else -amount))
        for mask, amount in parts:
            amounts[mask] += amount
    level = amounts.pop(0)
    order = _parity_order([mask for mask, amount in amounts.items() if amount])
    return PhasePolynomial(level, tuple([(mask, amounts[mask]) for mask in order]), 1 << degree)


def _parity_order(masks: list[int]) -> list[int]:
    """Order the parities greedily: of the next few, visit the one that needs the fewest CX gates."""
    if max(map(int.bit_count, masks), default=1) == 1:  # single operands are all equally far apart
        return masks
    order, near, here = [], masks[:_LOOKAHEAD], 0
    for arrival in (*masks[_LOOKAHEAD:], *[0] * len(near)):
        nearest = 0
        if (here ^ near[0]).bit_count() > 1:
            distances = [(here ^ mask).bit_count() for mask in near]
            nearest = distances.index(min(distances))
        order.append(here := near.pop(nearest))
        if arrival:
            near.append(arrival)
    return order


@lru_cache(1 << 12)
def operands_of(mask: int) -> tuple[int, ...]:
    found = []
    while mask:
        found.append((mask & -mask).bit_length() - 1)
        mask &= mask - 1
    return tuple(found)


def _needed_at(function: PhasePolynomial, position: int) -> tuple[list[tuple[int, int]], int, int]:
    """The (parity, angle) pairs that a network for this bit must visit, its constant angle, and a parity to flip by.

    A multiple of a quarter turn needs no visit: it is a constant rotation and, if odd, a flip by the parity.
    """
    quarter = function.scale << position >> 1
    visits, level, flips = [], function.constant, 0
    for visit in function.amounts:
        mask, angle = visit
        if angle % quarter:
            visits.append(visit)
        else:
            level += angle
            flips ^= mask if angle & quarter else 0
    return visits, level, flips


def parity_network(
    function: PhasePolynomial,
    position: int,
    digits: Sequence[int] = (),
    flips: int = 0,
    paired: int = 0,
    ends: Literal["free", "from zero", "zero"] = "free",
) -> ParityNetwork:
    """Rotate the target by pi * (function - its lower digits) / 2**position, and by pi more where `flips` is 1.

    With all the lower digits taken off, that angle is pi times bit `position` of the function, modulo 2 pi.

    `digits` are the parities that hold those lower digits, and `flips` is a parity. Each operand in the mask `paired`
    is used only in moves, and an even number of times. `ends` says where the network must be at the zero parity: a
    target that is already in the phase basis needs "from zero", and one that also stays there needs "zero".
    """
    half_turn = function.scale << position
    quarter = half_turn // 2
    later, level, own_flips = _needed_at(function, position)
    flips ^= own_flips
    stops = [(mask, function.scale << place >> 1) for place, mask in enumerate(digits)][::-1]
    level -= sum(angle for _, angle in stops)
    stops = [*stops, (0, level), *later] if ends == "free" else [(0, level), *later, *stops]

    start = here = stops[0][0]
    angles, moves = [0], []
    for mask, angle in stops:
        for operand in operands_of(here ^ mask):
            moves.append(operand)
            angles.append(0)
        angles[-1] += angle
        here = mask
    unpaired = (here ^ start) & (-1 if ends == "zero" else paired)
    moves += operands_of(unpaired)
    for operand in operands_of(flips & paired):
        if operand not in moves:
            moves += operand, operand
    angles += [0] * (len(moves) + 1 - len(angles))
    # A quarter turn on each side of a move flips the target by that operand, for no further CX.
    for operand in operands_of(flips):
        if operand in moves:
            flips ^= 1 << operand
            index = moves.index(operand)
            angles[index] += quarter
            angles[index + 1] -= quarter
    return ParityNetwork(tuple(angles), half_turn, tuple(moves), operands_of(flips), start ^ here ^ unpaired)


def digit_networks(
    function: PhasePolynomial, position: int, first: int, paired: int = 0, stored: int = -1
) -> list[ParityNetwork]:
    """A parity network for each bit of the function up to `position`. Digit j is operand `first + j`.

    Each lower digit is kept XORed with the one before it, so that a network visits them all with one move each. A
    digit that is not in the mask `stored` has no qubit: each move from it runs the digit's own network on the target
    instead. That about doubles the cost of the digits above it.
    """
    networks: list[ParityNetwork] = []
    digits: list[int] = []
    leftovers = 0
    for place in range(position + 1):
        gray = digits[-1] if 0 < place < position else 0
        networks.append(parity_network(function, place, digits, gray ^ leftovers, paired))
        digits.append((2 << place) - 1 << first)
        leftovers ^= 0 if stored >> place & 1 else networks[-1].leftover
    return networks


def digit_moves(function: PhasePolynomial, position: int) -> list[int]:
    """The CX that each of the `digit_networks` spends on the function's operands, if none is paired."""
    counts = []
    for place in range(position + 1):
        visits, _, flips = _needed_at(function, place)
        here = moves = moved = 0
        for mask, _ in visits:
            moves += (here ^ mask).bit_count()
            moved |= mask
            here = mask
        counts.append(moves + (flips & ~moved).bit_count())
    return counts


def top_bit_cost(own: Sequence[int], stored: int) -> tuple[int, int]:
    """The CX count where the stored digits are kept, and where they are uncomputed after the top digit.

    `own` counts each digit's moves on the function's operands.
    """
    cost = reading_lower = storing = 0
    for moves in own:
        cost = moves + reading_lower
        if stored & 1:
            reading_lower += 1
            storing += cost
        else:
            reading_lower += cost
        stored >>= 1
    return cost + storing, cost + 2 * storing
