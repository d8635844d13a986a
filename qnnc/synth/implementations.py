"""An operation has several implementations, each with its own price in gates and in ancillas."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from qnnc.ir.graph import SCORE, Origin
from qnnc.ir.literals import Lit, is_constant, is_negated, literal_of, literals_of, positive, signal_of
from qnnc.reversible.builder import InstructionBuilder
from qnnc.reversible.instructions import Add
from qnnc.reversible.lowering import Lowerer

# Given the operands' literals, it appends instructions to the builder and returns the results' literals.
Build: TypeAlias = Callable[[InstructionBuilder, Sequence[Lit]], Sequence[Lit]]
# The least cost of the remaining work, indexed by the number of free ancillas. The last entry is always infinite, so
# that index -1 means "does not fit".
Costs: TypeAlias = NDArray[np.float64]
# The Lagrange multipliers that wide allocation tries: each is a price, in gates, for holding one ancilla. They are
# heuristic, and lie closest together around 4 to 12, which is what one AND or adder costs.
MULTIPLIERS = np.array([0, 1.5, 3, 5, 7, 10, 14, 20, 32, 64, 512])


class Implementation(NamedTuple):
    cost: float  # in the whole oracle, so it includes the inverse in the uncompute half
    held: int  # ancillas that stay in use afterwards
    peak: int  # the most ancillas that are in use at once, the held ones included
    build: Build


class ParetoSet:
    """The implementations that no other beats in cost, held ancillas and peak all at once. The cheapest is first."""

    def __init__(self, implementations: Iterable[Implementation]) -> None:
        self.members: list[Implementation] = []
        for new in sorted(implementations, key=itemgetter(0, 1, 2)):
            for kept in reversed(self.members):
                if kept.held <= new.held and kept.peak <= new.peak:
                    break
            else:
                self.members.append(new)

    @cached_property
    def _prices(self) -> NDArray[np.float64]:
        """One row for each member: its cost, held ancillas and peak."""
        return np.array([member[:3] for member in self.members], float)

    @cached_property
    def _ancillas(self) -> tuple[tuple[int, int], ...]:
        return tuple([(member.held, member.peak) for member in self.members])

    @cached_property
    def picks(self) -> list[int]:
        """For each multiplier, the member with the least cost + multiplier * held."""
        penalised = self._prices[:, :1] + MULTIPLIERS * self._prices[:, 1:2]
        return list(penalised.argmin(axis=0).tolist())

    @cached_property
    def footprints(self) -> NDArray[np.float64]:
        """The cost, held ancillas and peak of the picks, as three rows with a column for each multiplier."""
        return self._prices[self.picks].T

    @cached_property
    def holding_nothing(self) -> ParetoSet:
        """The members that give all their ancillas back."""
        return ParetoSet(member for member in self.members if not member.held)

    def least(self, after: Costs, times: int) -> Costs:
        """The best of `outcomes` for each number of free ancillas."""
        if len(self.members) == 1:
            cost, held, peak, _ = self.members[0]
            least: Costs = after.take(_free_after(((held, peak),), len(after))[0]) + times * cost
        else:
            least = np.minimum.reduce(self.outcomes(after, times))
        return least

    def outcomes(self, after: Costs, times: int) -> Costs:
        """For each member and number of free ancillas: the cost of running it `times` times, plus the later work."""
        outcomes: Costs = after.take(_free_after(self._ancillas, len(after)))
        costs = self._prices[:, :1]
        outcomes += costs if times == 1 else times * costs
        return outcomes


@lru_cache(1 << 8)
def _free_after(ancillas: tuple[tuple[int, int], ...], size: int) -> NDArray[np.intp]:
    """For each (held, peak) pair and each index into `Costs`: the index afterwards."""
    free = np.arange(size)
    free[-1] = -1
    held, peak = np.array(ancillas, int).reshape(-1, 2).T[:, :, np.newaxis]
    return np.where(free >= peak, free - held, -1)


class Operation(NamedTuple):
    """A piece of work on named values. A name is a signal of the graph or, for a temporary, a higher number."""

    implementations: ParetoSet
    operands: tuple[int, ...] = ()
    results: tuple[int, ...] = ()
    origin: Origin = SCORE


class CostCache:
    """Prices implementations by building them on placeholder qubits. Operations of equal shape are priced once."""

    def __init__(self, clifford_t: bool) -> None:
        self.clifford_t = clifford_t
        self._known: dict[Hashable, ParetoSet] = {}

    def implementations(self, shape: Hashable, make: Callable[[], Iterable[Implementation]]) -> ParetoSet:
        """`shape` must determine all that `make` does, since `make` is called only for a new shape."""
        known = self._known.get(shape)
        if known is None:
            known = self._known[shape] = ParetoSet(make())
        return known

    def only(self, shape: Hashable, build: Build, operands: int) -> ParetoSet:
        """For an operation that has just one implementation."""
        return self.implementations(shape, lambda: [self.priced(build, operands)])

    def trial(self, build: Build, operands: int) -> tuple[InstructionBuilder, list[float]]:
        """Build on placeholder qubits. Returns the builder, and the cost of each of its instructions."""
        builder = InstructionBuilder(operands, self.clifford_t)
        build(builder, literals_of(0, operands))
        return builder, self.costs_in(builder)

    def costs_in(self, builder: InstructionBuilder) -> list[float]:
        return list(map(Lowerer(builder.first_rematerialised, self.clifford_t).cost, builder.instructions))

    def priced(self, build: Build, operands: int) -> Implementation:
        builder, costs = self.trial(build, operands)
        return Implementation(sum(costs), builder.top - operands, builder.peak - operands, build)

    def keeping_or_uncomputing(self, build: Build, operands: int) -> tuple[Implementation, Implementation]:
        """Two implementations: one keeps its intermediate values, and one uncomputes all but the result at once.

        The result must be the first ancilla that `build` allocates, and `build` must never read it.
        """

        def build_and_uncompute(builder: InstructionBuilder, literals: Sequence[Lit]) -> Sequence[Lit]:
            start, result_qubit = len(builder.instructions), builder.top
            results = build(builder, literals)
            builder.undo(start, sparing=result_qubit)
            builder.top = result_qubit + 1
            return results

        builder, costs = self.trial(build, operands)
        uncomputing_cost = sum(
            cost
            for instruction, cost in zip(builder.instructions, costs, strict=True)
            if isinstance(instruction, Add) or instruction.target != operands
        )
        keeping = Implementation(sum(costs), builder.top - operands, builder.peak - operands, build)
        return keeping, Implementation(keeping.cost + uncomputing_cost, 1, keeping.peak, build_and_uncompute)


def bound_to(literal: Lit, operands: Sequence[Lit]) -> Lit:
    """Turn a literal on an operand's number into a literal on that operand's qubit."""
    # This runs for every operand of every instruction, so the helpers of `literals` are inlined.
    return literal if literal < 0 else operands[literal >> 1] ^ (literal & 1)


def numbered(literals: Iterable[Lit]) -> tuple[tuple[Lit, ...], tuple[int, ...]]:
    """Number the literals' signals 0, 1, ... Returns the literals on those numbers, and the signal of each number."""
    numbers: dict[int, int] = {}
    local = []
    for literal in literals:
        if is_constant(literal):
            local.append(literal)
        else:
            local.append(literal_of(numbers.setdefault(signal_of(literal), len(numbers)), is_negated(literal)))
    return tuple(local), tuple(numbers)


def copied(builder: InstructionBuilder, literals: Sequence[Lit]) -> list[Lit]:
    """Copy each literal to a new ancilla."""
    copies = [builder.allocate() for _ in literals]
    for copy, literal in zip(copies, literals, strict=True):
        builder.xor(copy, positive(literal))
    return [literal_of(copy, is_negated(literal)) for copy, literal in zip(copies, literals, strict=True)]
