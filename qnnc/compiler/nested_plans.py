"""From the plan of a plain search to that of a nested one."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial

from qnnc.circuit.levels import GOAL, Filter
from qnnc.circuit.schedule import Schedule
from qnnc.compiler.iterations import SearchPlan
from qnnc.compiler.levels import NestedLevels
from qnnc.compiler.nested_circuits import NestedAssembler
from qnnc.compiler.searches import SearchAssembler
from qnnc.nesting.planning import NestedPlan, NestingPlanner
from qnnc.nesting.rates import Passing
from qnnc.simulate.solutions import Solutions
from qnnc.simulate.vectors import uniform
from qnnc.synth.objectives import LAPTOP_QUBITS

NOT_NESTED = "no nesting was found that is cheaper here, so this is the plain search"
_WIDER = (2, 4, 8, 16)  # the widths that are tried, as multiples of the plain search's
_RAREST = 1e-200  # the least share of solutions that the planner's floats can work with
_QUICK_SAMPLE = 4096  # how many random weight vectors the advice rests on
_WORTH_SAYING = 1.5  # Nesting is advised only if it seems to save this factor, since the advice is a rough guess.


def nest(plan: SearchPlan, assembler: SearchAssembler) -> SearchPlan:
    """The plan of a nested search whose price for each success is below the plain one's price, or else `plan`."""
    nested, solutions = assembler.nested, _solutions_of(plan, assembler)
    plain_price = nested.price(assembler.search(plan.schedule).body)
    if solutions.share > _RAREST and 0 < plain_price < 1 / _RAREST:
        planner, drawable = NestingPlanner(nested.filters, nested), plan.evidence is not None
        found = planner.for_known_solutions(solutions, plain_price, drawable)
        if drawable and assembler.options.objective == "balanced" and assembler.width > LAPTOP_QUBITS:
            found = _wider_plan(planner, assembler, solutions, found, found.price if found else plain_price)
        if found and found.success:
            schedule = Schedule(found.iterations, nesting=found.nesting)
            # The planner adds prices up, which is exact for gates but not for depth.
            if nested.price(assembler.search(schedule).body) / found.success < plain_price:
                return replace(plan, schedule=schedule, levels=_levels(found, schedule, nested))
    return replace(plan, remarks=(*plan.remarks, NOT_NESTED))


def _wider_plan(
    planner: NestingPlanner, assembler: SearchAssembler, solutions: Passing, best: NestedPlan | None, price: float
) -> NestedPlan | None:
    """Try wider circuits, and return the first plan that lowers the product of qubits and gates, or else `best`.

    That product is what `balanced` keeps low, and a search of the hidden layers alone may need more qubits.
    """
    product, room = assembler.width * price, assembler.options.room or math.inf
    for width in dict.fromkeys(int(min(factor * assembler.width, room)) for factor in _WIDER):
        planner.use_prices(assembler.nested.within(width))
        # A plan that needs this width uses more than half of it.
        found = planner.for_hidden_layers(solutions, min(price, product / (width / 2)))
        if found:
            found = replace(found, nesting=replace(found.nesting, width=width))
            qubits = assembler.search(Schedule(found.iterations, nesting=found.nesting)).qubits
            if qubits * found.price < product:
                return found
    return best


def nesting_advice(plan: SearchPlan, assembler: SearchAssembler) -> tuple[str, ...]:
    """Whether nesting would pay, from a small sample and no synthesis. It leaves out the search of hidden layers."""
    nested, solutions = assembler.nested, _solutions_of(plan, assembler)
    prices = _GuessedPrices(nested)
    plain_price = plan.schedule.iterations * (prices.of_test(GOAL) + prices.of_reflection(hidden_only=False))
    if not (solutions.share > _RAREST and plain_price and plan.success):
        return ()
    planner = NestingPlanner(nested.filters, prices, _QUICK_SAMPLE)
    price = planner.rough_price(solutions, plain_price, drawable=plan.evidence is not None)
    if price * _WORTH_SAYING > plain_price / plan.success:
        return ()
    gain = plain_price / plan.success / price
    return (
        f"nesting would pay: testing a few rows first should need about {gain:.1f} times fewer gates, "
        "and a full plan often finds more; see --method 'grover(nested = true)'",
    )


class _GuessedPrices:
    """Prices without synthesis. A test costs its rows' share of the oracle, plus one row's for lost sharing."""

    def __init__(self, nested: NestedAssembler) -> None:
        self._oracle, self._reflection = nested.of_test(GOAL), nested.of_reflection(hidden_only=False)
        self._filters = nested.filters

    def of_test(self, test: Filter) -> float:
        if test == GOAL:
            return self._oracle
        rows, all_rows = (each.integers.distinct_inputs for each in map(self._filters.as_problem, (test, GOAL)))
        return self._oracle * min(1, (rows + 1) / all_rows)

    def of_writing(self, fitted_rows: tuple[int, ...]) -> float:
        return math.inf

    def of_reflection(self, hidden_only: bool) -> float:
        return self._reflection

    def of_preparation(self, hidden_only: bool) -> float:
        return 0


def _solutions_of(plan: SearchPlan, assembler: SearchAssembler) -> Passing:
    """The solutions, as far as the plan knows them. Where it has only their number, the `draw` must not be used."""
    if isinstance(plan.evidence, Solutions):
        return Passing.of(plan.evidence)
    if plan.evidence is not None:
        return Passing(plan.evidence.share, False, plan.evidence.draw)
    assert plan.solutions
    return Passing(plan.solutions / plan.space, False, partial(uniform, assembler.layout.network))


def _levels(found: NestedPlan, schedule: Schedule, nested: NestedAssembler) -> NestedLevels:
    assert found.success is not None
    parts = nested.parts(schedule)
    for level, share in enumerate(found.shares):
        parts[level] = replace(parts[level], passing=share)
    filters = tuple(level.filter for level in found.nesting.levels(found.iterations))
    return NestedLevels(tuple(parts), filters, found.nesting.fitted_rows, found.success, found.exact, found.sampled)
