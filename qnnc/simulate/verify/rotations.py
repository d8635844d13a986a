"""Decide whether the rotations of one qubit about Z add up to a multiple of pi, and so to a Pauli gate.

A CX onto the qubit negates the rotations after it. So the total angle is `sum(angle * (-1)^form)`, where each form is
the XOR of the controls so far.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple, TypeAlias

import numpy as np

from qnnc.simulate.arrays import Array
from qnnc.simulate.verify.affine_forms import ONE, ZERO, AffineForm, AffineForms
from qnnc.simulate.verify.phases import ANGLE_BITS, PI, Phase, sum_of_angles

Terms: TypeAlias = frozenset[tuple[AffineForm, int]]
MOST_OPERANDS = 6  # of a sum that is worked out by a truth table
_MOST_SHIFT_WORK = 1 << 16  # terms times candidate shifts, in the search for one normal form


class _Multiple(NamedTuple):
    """The angle is pi * (low + 2 * high), modulo 4 pi."""

    low: AffineForm
    high: AffineForm


class _Quadratic(NamedTuple):
    """A constant, XOR a parity, XOR some products of two parities. A parity is a mask of operands."""

    constant: int
    parity: int
    products: tuple[tuple[int, int], ...]


class Rotations:
    """Works out each distinct sum once: by a truth table if it has few operands, and else by adders in the netlist."""

    def __init__(self, forms: AffineForms, assumptions: list[int]) -> None:
        """Signals that are taken to be 0 are appended to `assumptions`, for the caller to check."""
        self._forms, self._assumptions = forms, assumptions
        self._multiples: dict[Terms, _Multiple | None] = {}
        self._normal: dict[Terms, tuple[Terms, AffineForm, int]] = {}

    def as_z(self, angles: Mapping[AffineForm, int], flips: AffineForm, phase: Phase) -> AffineForm | None:
        """The form that is 1 where the rotations make a Z gate, and 0 where they make the identity.

        The phase that is left over is added to `phase`. `flips` is the XOR of all the controls that met the qubit. The
        result is None if the angle is no multiple of pi for some input of the sample.
        """
        terms = frozenset(term for term in angles.items() if term[1])
        if not terms:
            return ZERO
        normal, shift, sign = self._normalised(terms, flips)
        if normal not in self._multiples:
            # This gives each shifted form a signal of one gate.
            for form, _ in terms:
                self._forms.xor(form, shift)
            ordered = sorted(normal, key=lambda term: self._forms.order(term[0]))
            self._multiples[normal] = self._by_cases(ordered) or self._by_adders(ordered)
        if (multiple := self._multiples[normal]) is None:
            return None
        # Rz(k pi) is (-iZ)^k.
        phase.add(-PI // 2, multiple.low)
        phase.add(PI, multiple.high)
        phase.negate_where(shift if sign > 0 else shift ^ ONE, multiple.low)
        # The normal form left out each term's whole half turns. Each of those is one more Z.
        z = multiple.low
        for form, angle in terms:
            half_turns = (angle - sign * _reduced(sign * angle)) // PI
            phase.constant -= half_turns * PI // 2
            if half_turns % 2:
                phase.add(PI, form)
                z ^= ONE
        return z

    def _normalised(self, terms: Terms, flips: AffineForm) -> tuple[Terms, AffineForm, int]:
        """`_normal_form`, remembered both for this sum and for the mirror image that will uncompute it.

        A symmetric sum has several shifts that give its normal form. Only if both images take the corresponding one do
        their phases cancel term by term, outside the netlist.
        """
        key = frozenset((form, angle % PI) for form, angle in terms if angle % PI)
        normal, shift, sign = self._normal.get(key) or _normal_form(terms)
        self._normal[key] = normal, shift, sign
        # The mirror image meets the rotations with their angles negated, and counts the flips from the other end. A sum
        # that is its own mirror image overwrites its entry here, and so alternates between two shifts.
        offset, direction = flips & ~ONE, 1 if flips & ONE else -1
        mirrored = frozenset((form ^ offset, direction * angle % PI) for form, angle in key)
        self._normal[mirrored] = normal, shift ^ offset, direction * sign
        return normal, shift, sign

    def _by_cases(self, terms: Sequence[tuple[AffineForm, int]]) -> _Multiple | None:
        """None if the terms span too many operands, or the low bit of their sum is not quadratic in them."""
        operands: list[AffineForm] = []
        masks = {ZERO: 0}
        for form, _ in terms:
            if form not in masks:
                if len(operands) == MOST_OPERANDS:
                    return None
                masks.update({other ^ form: mask | 1 << len(operands) for other, mask in masks.items()})
                operands.append(form)
        bits = _two_bits(tuple((masks[form], angle) for form, angle in terms), len(operands))
        if bits is None:
            return None
        forms = self._forms

        def parity(mask: int) -> AffineForm:
            return reduce(forms.xor, (form for place, form in enumerate(operands) if mask >> place & 1), ZERO)

        def value(bit: _Quadratic) -> AffineForm:
            products = (forms.product(parity(left), parity(right)) for left, right in bit.products)
            form = reduce(forms.xor, products, parity(bit.parity))
            return form ^ ONE if bit.constant else form

        low, high = bits
        return _Multiple(value(low), value(high) if high else self._added(terms, self._sampled(terms))[1].high)

    def _by_adders(self, terms: Sequence[tuple[AffineForm, int]]) -> _Multiple | None:
        """The sample only suggests that the angle is a multiple of pi, so that is added to the assumptions."""
        sampled = self._sampled(terms)
        if (sampled % PI).any():
            return None
        remainder, multiple = self._added(terms, sampled)
        self._assumptions += remainder
        return multiple

    def _sampled(self, terms: Sequence[tuple[AffineForm, int]]) -> Array:
        """The total angle on each input of the sample."""
        samples = self._forms.samples
        size = -(-samples // 8)
        packed = b"".join(self._forms.values(form).to_bytes(size, "little") for form, _ in terms)
        bits = np.unpackbits(np.frombuffer(packed, np.uint8).reshape(-1, size), 1, samples, bitorder="little")
        angles = np.array([angle for _, angle in terms], np.int64)
        return np.asarray(angles.sum() - 2 * angles @ bits)

    def _added(self, terms: Sequence[tuple[AffineForm, int]], sampled: Array) -> tuple[list[int], _Multiple]:
        """The total angle as adders: the signals of its remainder modulo pi, and the multiple of pi."""
        forms = self._forms
        signals = [(-2 * angle, forms.signal(form)) for form, angle in terms if form]
        constant = sum(angle for _, angle in terms)
        *remainder, low, high = sum_of_angles(forms.netlist, signals, constant, ANGLE_BITS + 1)
        lows, highs = as_integer(sampled // PI & 1), as_integer(sampled // PI & 2)
        return remainder, _Multiple(forms.shared_variable(low, lows), forms.shared_variable(high, highs))


def as_integer(bits: Array) -> int:
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")


def _reduced(angle: int) -> int:
    """The angle modulo pi, in the range above -pi/2 and up to pi/2."""
    return PI // 2 - (PI // 2 - angle) % PI


def _normal_form(terms: Terms) -> tuple[Terms, AffineForm, int]:
    """New terms, a shift and a sign. Sums that differ only by a shift and a sign get the same new terms.

    Apart from multiples of pi in each term, the sum is `sign * (-1)^shift` times the sum of the new terms. So a sum and
    the one that uncomputes it share their variables.
    """
    forms_by_size: dict[int, list[AffineForm]] = defaultdict(list)
    for form, angle in terms:
        if angle % PI:
            forms_by_size[abs(_reduced(angle))].append(form)
    if not forms_by_size:
        return frozenset(), ZERO, 1
    # Mirroring keeps the size of each angle, so both images pick the same terms here. The rarest size gives the fewest.
    shifts = forms_by_size[min(forms_by_size, key=lambda size: (len(forms_by_size[size]), -size))]
    if len(shifts) * len(terms) > _MOST_SHIFT_WORK:
        shifts = [ZERO]
    choices = []
    for sign in (1, -1):
        reduced = [(form, _reduced(sign * angle)) for form, angle in terms if angle % PI]
        choices += [(frozenset([(form ^ shift, angle) for form, angle in reduced]), shift, sign) for shift in shifts]
    return min(choices, key=lambda choice: hash(choice[0]))


@lru_cache(1 << 12)
def _two_bits(terms: tuple[tuple[int, int], ...], operands: int) -> tuple[_Quadratic, _Quadratic | None] | None:
    """The two low bits of angle / pi, or None unless that is always an integer with a quadratic lowest bit."""
    sums = [sum(angle * (1 - 2 * _parity(mask, case)) for mask, angle in terms) for case in range(1 << operands)]
    if any(total % PI for total in sums):
        return None
    low = _quadratic([total // PI & 1 for total in sums])
    return (low, _quadratic([total // PI >> 1 & 1 for total in sums])) if low else None


def _parity(mask: int, case: int) -> int:
    return (mask & case).bit_count() & 1


def _quadratic(table: list[int]) -> _Quadratic | None:
    """A truth table in the fewest products (Dickson's form), or None if its degree is above two."""
    products: list[tuple[int, int]] = []
    while True:
        monomials = _monomials(table)
        if any(monomial.bit_count() > 2 for monomial in monomials):
            return None
        pairs = [monomial for monomial in monomials if monomial.bit_count() == 2]
        if not pairs:
            return _Quadratic(table[0], sum(monomials), tuple(products))
        first = pairs[0] & -pairs[0]
        left, right = (sum(pair ^ bit for pair in pairs if pair & bit) for bit in (first, pairs[0] ^ first))
        products.append((left, right))
        table = [bit ^ (_parity(left, case) & _parity(right, case)) for case, bit in enumerate(table)]


def _monomials(table: list[int]) -> list[int]:
    """The algebraic normal form, as masks of operands."""
    coefficients = list(table)
    for place in range(len(table).bit_length() - 1):
        for case in range(len(table)):
            if case >> place & 1:
                coefficients[case] ^= coefficients[case ^ 1 << place]
    return [mask for mask, coefficient in enumerate(coefficients) if coefficient]
