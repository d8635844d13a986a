"""The implementations of one inequality: a carry-save compressor, a sum in the phase basis, or a ripple-carry register.

The compressor is usually the cheapest, and holds about one ancilla for each bit that it adds. The phase basis needs no
ancilla but the result, and uses rotations. The register is the narrow choice for Clifford+T.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

from qnnc.ir.inequality import Bit, Inequality
from qnnc.ir.literals import TRUE, Lit, is_negated, literal_of, negate, negate_if, positive, qubit_of
from qnnc.reversible.builder import InstructionBuilder
from qnnc.reversible.carry_save import CarrySaveCompressor
from qnnc.reversible.instructions import Promise, Term, TopBit
from qnnc.reversible.lowering import Lowerer
from qnnc.reversible.phase_polynomials import top_bit_cost
from qnnc.reversible.products import Products
from qnnc.reversible.ripple_carry import accumulate
from qnnc.synth.implementations import CostCache, Implementation, Operation, ParetoSet, bound_to

_MOST_REMATERIALISED = 16  # each digit that is not stored about doubles the cost, so more would never be offered
# The most low digits that are recomputed while higher ones are stored. It is heuristic: halving it costs up to 22%, and
# doubling it gains nothing.
_MOST_LOW_DIGITS_REMATERIALISED = 3
# For a shorter sum, changing the basis and back costs about what it saves. It is heuristic: halving it moves costs by
# under 1%, and doubling it costs up to 4%.
_LEAST_POSITION_FOR_PREFIX_XOR = 3

# Which qubits of a phase-basis sum are in the prefix-XOR basis (see `prefix_xor.py`): none; the ancillas that hold its
# products; its operands, just for this sum; or its operands, which are in that basis already.
_Basis: TypeAlias = Literal["none", "products", "operands", "already"]


class Forms(NamedTuple):
    """Equivalent inequalities, whose weights suit the phase basis or suit adders."""

    for_phases: Inequality
    for_adders: tuple[Inequality, ...]


def threshold_operation(cache: CostCache, forms: Forms, last_use: bool = False, by_register: bool = True) -> Operation:
    """The caller names the result. With `last_use`, nothing later reads the operands, so they may be overwritten.

    Without `by_register`, the ripple-carry register is not priced.
    """
    distinct = dict.fromkeys((forms.for_phases, *forms.for_adders))
    signals = tuple(dict.fromkeys([signal for form in distinct for signal in form.signals]))
    local = {form: form.on(signals) for form in distinct}
    for_phases, for_adders = local[forms.for_phases], tuple(local[form] for form in dict.fromkeys(forms.for_adders))

    def make() -> Iterator[Implementation]:
        for form in for_adders:
            yield from _compressor_implementations(cache, form, len(signals), last_use)
            if cache.clifford_t and by_register:
                yield from cache.keeping_or_uncomputing(partial(_by_register, form), len(signals))
        if not cache.clifford_t:
            controlled = any(bit.control != TRUE for bit in for_phases.bits)
            yield from _phase_basis_implementations(cache, for_phases, len(signals), "none")
            if controlled or for_phases.position >= _LEAST_POSITION_FOR_PREFIX_XOR:
                yield from _phase_basis_implementations(
                    cache, for_phases, len(signals), "products" if controlled else "operands"
                )

    return Operation(cache.implementations((for_phases, for_adders, last_use, by_register), make), signals)


def compressor_cost(cache: CostCache, form: Inequality) -> float:
    """The cost of the plain carry-save compressor, which is quicker to find than all the implementations."""
    shape = form.on(signals := form.signals)
    return cache.only(("carry-save", shape), partial(_by_compressor, shape, 0, False), len(signals)).members[0].cost


def prefix_xor_implementations(cache: CostCache, form: Inequality, operands: int) -> ParetoSet:
    """For operands that are in the prefix-XOR basis already."""
    return cache.implementations(
        (form, operands, "prefix-xor"), lambda: _phase_basis_implementations(cache, form, operands, "already")
    )


def top_bit_instruction(form: Inequality, operands: Sequence[Lit], target: int, chain: Sequence[int] = ()) -> TopBit:
    """The inequality as one instruction. A controlled bit becomes a product of two literals."""
    terms: list[Term] = []
    constant = (1 << form.position) - form.bound
    for weight, (literal, control, negated) in zip(form.weights, form.bits, strict=True):
        bit = bound_to(literal, operands)
        if control == TRUE:
            terms.append((weight, (negate_if(bit, negated),)))
        elif form.signed:
            # Two bits are equal where both are true, or both are false.
            first, second = negate_if(bit, negated), bound_to(control, operands)
            terms += [(weight, (first, second)), (weight, (negate(first), negate(second)))]
        else:
            terms.append((-weight if negated else weight, (bit, bound_to(control, operands))))
            if negated:
                constant += weight
    return TopBit(target, tuple(terms), constant, form.position, tuple(chain), fresh=Promise.ZERO_BEFORE)


def enter_prefix_xor_basis(builder: InstructionBuilder, chain: Sequence[int]) -> None:
    """XOR each qubit's bit into the next qubit, from the last back."""
    for before, qubit in reversed(list(pairwise(chain))):
        builder.xor(qubit, literal_of(before))


def lowest_place(weight: int) -> int:
    """The position of the lowest set bit."""
    return (weight & -weight).bit_length() - 1


def _literal(builder: InstructionBuilder, bit: Bit, signed: bool, operands: Sequence[Lit]) -> Lit:
    """A literal for the bit's value. A controlled bit is computed into a new ancilla."""
    literal = bound_to(bit.literal, operands)
    if bit.control == TRUE:
        return negate_if(literal, bit.negated)
    control, qubit = bound_to(bit.control, operands), builder.allocate()
    if signed:
        builder.xor(qubit, positive(literal), positive(control))
        # The qubit now says whether the two qubits differ. Each negation turns that round.
        negations = is_negated(literal) + is_negated(control) + bit.negated
        return literal_of(qubit, negations % 2 == 0)
    builder.product(qubit, [literal], [control])
    return negate_if(literal_of(qubit), bit.negated)


def _compressor_implementations(
    cache: CostCache, form: Inequality, operands: int, last_use: bool
) -> Iterator[Implementation]:
    has_products = not form.signed and any(bit.control != TRUE for bit in form.bits)
    for ancilla_saving in range(3 if has_products else 1):
        # A compressor that is uncomputed at once restores its operands, so it may overwrite them meanwhile.
        keeping, uncomputing = cache.keeping_or_uncomputing(
            partial(_by_compressor, form, ancilla_saving, True), operands
        )
        yield keeping if last_use else cache.priced(partial(_by_compressor, form, ancilla_saving, False), operands)
        yield uncomputing


def _by_compressor(
    form: Inequality, ancilla_saving: int, last_use: bool, builder: InstructionBuilder, operands: Sequence[Lit]
) -> list[Lit]:
    out, products = builder.allocate(), Products(builder, ancilla_saving) if ancilla_saving else None
    literals = [
        negate_if(products.promise(bound_to(bit.literal, operands), bound_to(bit.control, operands)), bit.negated)
        if products and bit.control != TRUE
        else _literal(builder, bit, form.signed, operands)
        for bit in form.bits
    ]
    factors = {qubit_of(bound_to(each, operands)) for bit in form.bits if bit.control != TRUE for each in bit[:2]}
    # The compressor may overwrite its own ancillas and, at their last use, operands that no product still reads.
    changeable = [
        qubit
        for qubit in map(qubit_of, literals)
        if out < qubit < builder.top or (last_use and qubit < out and qubit not in factors)
    ]
    terms, position = zip(form.weights, literals, strict=True), form.position
    compressor = CarrySaveCompressor(builder, terms, (1 << position) - form.bound, position + 1, changeable, products)
    return [compressor.top_bit(out)]


def _by_register(form: Inequality, builder: InstructionBuilder, operands: Sequence[Lit]) -> list[Lit]:
    """Add word by word into one register, so that only one word's products and carries are held at a time."""
    out, start = builder.allocate(), (1 << form.position) - form.bound
    qubits = [*(builder.allocate() for _ in range(form.position)), out]
    register = [literal_of(qubit, (start >> place) & 1) for place, qubit in enumerate(qubits)]
    words: list[tuple[int, list[Bit]]] = []
    for weight, bit in zip(form.weights, form.bits, strict=True):
        if words and weight == words[-1][0] << len(words[-1][1]):
            words[-1][1].append(bit)
        else:
            words.append((weight, [bit]))
    for factor, bits in words:
        first, top = len(builder.instructions), builder.top
        literals = [_literal(builder, bit, form.signed, operands) for bit in bits]
        last = len(builder.instructions)
        accumulate(builder, register, [(factor, literals)], 0)
        builder.undo(first, last)
        builder.top = top
    return register[-1:]


def _by_phases(
    form: Inequality, basis: _Basis, stored: range, keeps: bool, builder: InstructionBuilder, operands: Sequence[Lit]
) -> list[Lit]:
    """The sum's digits at the places `stored` get ancillas. With `keeps`, those and the products stay afterwards."""
    out, first = builder.allocate(), len(builder.instructions)
    chain = [qubit_of(literal) for literal in operands] if basis == "already" else []
    if basis in ("products", "operands"):
        order = sorted(zip(form.weights, form.bits, strict=True), key=lambda term: lowest_place(term[0]))
        literals = [_literal(builder, bit, form.signed, operands) for _, bit in order]
        chain = [qubit_of(literal) for literal in literals if basis == "operands" or qubit_of(literal) > out]
        enter_prefix_xor_basis(builder, chain)
        bits = tuple(Bit(literal_of(number)) for number in range(len(order)))
        form, operands = form._replace(weights=tuple(weight for weight, _ in order), bits=bits), literals
    last = len(builder.instructions)
    digits = tuple((place, builder.allocate()) for place in stored)
    builder.add(top_bit_instruction(form, operands, out, chain)._replace(digits=digits, keeps=keeps))
    if basis == "operands" or not keeps:
        builder.undo(first, last)
    builder.top = builder.top if keeps else out + 1
    return [literal_of(out)]


def _phase_basis_implementations(
    cache: CostCache, form: Inequality, operands: int, basis: _Basis
) -> Iterator[Implementation]:
    """One trial prices them all, since they differ only in which digits are stored, and for how long."""
    builder, costs = cache.trial(partial(_by_phases, form, basis, range(0), True), operands)
    index, instruction = next(
        (i, instruction) for i, instruction in enumerate(builder.instructions) if isinstance(instruction, TopBit)
    )
    moves = Lowerer(builder.first_rematerialised, False).own_moves(instruction)
    before, after, qubits = sum(costs[:index]), sum(costs[index + 1 :]), builder.top - operands
    position = form.position
    for count in range(max(0, position - _MOST_REMATERIALISED), max(1, position)):
        # The lowest digits are cheap to recompute, and the highest are seldom read. So the `count` stored digits are
        # consecutive ones in between.
        starts = range(min(_MOST_LOW_DIGITS_REMATERIALISED, position - count) + 1 if count else 1)
        prices = zip(*[top_bit_cost(moves, (1 << count) - 1 << start) for start in starts], strict=True)
        for keeps, by_start in zip((True, False), prices, strict=True):
            start = by_start.index(cost := min(by_start))
            build = partial(_by_phases, form, basis, range(start, start + count), keeps)
            around = before + (after if keeps else before)
            yield Implementation(2 * cost + around, qubits + count if keeps else 1, qubits + count, build)
