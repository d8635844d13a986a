"""Choose the levels of a nested search: the sample proposes filters, and their shares and prices set the iterations."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, Protocol

from qnnc.circuit.levels import GOAL, Filter, Level, Nesting
from qnnc.nesting.filters import Filters
from qnnc.nesting.iterations import LEAST_SUCCESS, Allocation, Prices, Rung, cheapest_rotation, cheapest_success
from qnnc.nesting.ordering import MOST_SAMPLED, RowOrders
from qnnc.nesting.outcomes import Cell, Outcomes, SolutionCells
from qnnc.nesting.rates import Passing, PassRates

_HITS_WITHOUT_A_COUNT = 100  # A filter that this many sampled vectors pass is counted only if it gets iterations.
_OPTIMISM = 0.9  # A guessed price is a little low, so that a filter that might pay gets synthesised.


class PriceList(Protocol):
    """What the parts of a nested search cost under the objective. A part that does not fit costs infinity."""

    def of_test(self, test: Filter) -> float: ...

    def of_writing(self, fitted_rows: tuple[int, ...]) -> float: ...

    def of_reflection(self, hidden_only: bool) -> float: ...

    def of_preparation(self, hidden_only: bool) -> float: ...


@dataclass(frozen=True)
class NestedPlan:
    nesting: Nesting
    iterations: int  # of the outermost level
    shares: tuple[float, ...]  # of the searched vectors that pass each level's test; the last is nan if not known
    success: float | None
    exact: bool  # every share was counted, so `success` is exact
    sampled: int  # the size of the sample
    price: float  # of one success; or where that is not known, of one unit of angle


class _Design(NamedTuple):
    """A `Nesting` before the iterations are set: the filters that the inner levels may use, and how the search ends."""

    ladder: list[Filter]
    outermost: Filter = GOAL
    fitted_rows: tuple[int, ...] | None = None


class NestingPlanner:
    """Each method that takes `to_beat` looks only for plans with a lower price than that."""

    def __init__(self, filters: Filters, price_list: PriceList, most_sampled: int = MOST_SAMPLED) -> None:
        self.filters, self._price_list = filters, price_list
        self._rates, self._orders = PassRates(filters), RowOrders(filters, most_sampled)
        self._prices: dict[Filter, float] = {}
        self._price_of_goal = price_list.of_test(GOAL)

    def use_prices(self, price_list: PriceList) -> None:
        """Plan for another width from now on. The sample and the counts are kept."""
        self._price_list, self._prices = price_list, {}

    def for_known_solutions(self, solutions: Passing, to_beat: float, drawable: bool = True) -> NestedPlan | None:
        """One fixed circuit, if some nesting costs less than `to_beat` for each success.

        Unless the solutions are `drawable`, only their share is known: nothing is counted, and none may be given up.
        """
        solution_cells = SolutionCells(self.filters, solutions)
        best = self.for_hidden_layers(solutions, to_beat) if drawable else None
        # However cheap its filters, a search of every weight reflects about as often as a plain one.
        reflections = math.asin(math.sqrt(LEAST_SUCCESS)) / math.asin(math.sqrt(solutions.share)) / 2 - 1
        if reflections * self._price_list.of_reflection(hidden_only=False) < (best.price if best else to_beat):
            for design in self._row_designs(drawable):
                best = self._fixed_plan(design, solution_cells, best.price if best else to_beat, drawable) or best
        return best

    def for_hidden_layers(self, solutions: Passing, to_beat: float) -> NestedPlan | None:
        """One fixed circuit that searches the hidden layers alone."""
        if not (ladder := self._distinct_ladder):
            return None
        design = self._fit_design() or _Design(ladder, GOAL, self._orders.fitted_rows(ladder[-1].rows))
        return self._fixed_plan(design, SolutionCells(self.filters, solutions), to_beat, counting=True)

    def rough_price(self, solutions: Passing, to_beat: float, drawable: bool) -> float:
        """The price of one success with filters on rows alone, and with sampled shares. At most `to_beat`."""
        solution_cells = SolutionCells(self.filters, solutions)
        for design in self._row_designs(drawable):
            if plan := self._fixed_plan(design, solution_cells, to_beat, counting=False):
                to_beat = plan.price
        return to_beat

    def _fixed_plan(
        self, design: _Design, solution_cells: SolutionCells, to_beat: float, counting: bool
    ) -> NestedPlan | None:
        """The design's cheapest plan for each success. Without `counting`, the inner filters' shares are sampled."""
        fit, passing = self._fitting(design), self._rough_shares(design.ladder, counting)
        design = design._replace(ladder=list(passing))
        cells = solution_cells.cells(design.ladder, design.fitted_rows, fit)
        solutions = [_share_passing(cells, depth) for depth in range(len(passing) + 1)]
        while True:
            rungs = [Rung(each.share, share, 0) for each, share in zip(passing.values(), solutions[1:], strict=True)]
            allocation = self._allocate(design, rungs, partial(cheapest_success, solutions[0]), to_beat)
            if allocation is None:
                return None
            nesting = _nesting(design, allocation)
            tests = [level.filter for level in nesting.inner]
            # The filters that got iterations are now counted, and the iterations are set again from those counts.
            counted = self._rates.counted(tests) if counting else {}
            if all(passing[test] is each for test, each in counted.items()):
                break
            passing |= counted
        chosen = [passing[test] for test in tests]
        outcomes = Outcomes(self.filters, nesting, chosen, solution_cells.cells(tests, design.fitted_rows, fit))
        shares, iterations = (*(each.share for each in chosen), solutions[0]), allocation.outermost
        success, sampled = outcomes.success(iterations), len(self._orders.sample)
        return NestedPlan(nesting, iterations, shares, success, outcomes.exact, sampled, allocation.price)

    def for_unknown_solutions(self) -> NestedPlan:
        """Inner levels for any number of outermost iterations. Nothing is counted, and every solution passes them."""
        best = NestedPlan(Nesting(()), 1, (math.nan,), None, False, len(self._orders.sample), math.inf)
        for design in filter(None, (self._fit_design(), self._allowance_design)):
            passing = self._rough_shares(design.ladder, counting=False)
            design = design._replace(ladder=list(passing))
            head_start = 1.0 if design.fitted_rows is None else self._least_gain_of_fitting
            rungs = [Rung(each.share, 0, 0) for each in passing.values()]
            if allocation := self._allocate(design, rungs, cheapest_rotation, best.price * head_start):
                nesting = _nesting(design, allocation)
                shares = (*(passing[level.filter].share for level in nesting.inner), math.nan)
                best = replace(best, nesting=nesting, shares=shares, price=allocation.price / head_start)
        return best

    @cached_property
    def _allowance_design(self) -> _Design:
        return _Design(self._orders.allowance_ladder())

    def _row_designs(self, drawable: bool) -> Iterator[_Design]:
        """The designs that search every weight. `right` filters lose solutions, and only draws can tell how many."""
        if drawable and self.filters.allows_misses:
            yield _Design(self._orders.right_ladder())
        yield self._allowance_design

    @cached_property
    def _distinct_ladder(self) -> list[Filter]:
        return self._orders.distinct_ladder() if self.filters.outputs else []

    def _fit_design(self) -> _Design | None:
        """Fitting all the rows stands in for the goal, where it means the same and there is room for it."""
        ladder = self._distinct_ladder
        if not ladder or not self.filters.fitting_is_the_goal or len(ladder[-1].rows) < self._orders.distinct_rows:
            return None
        fit = Filter("fit", ladder[-1].rows)
        has_room = math.isfinite(self._price_list.of_writing(fit.rows)) and math.isfinite(self._price_list.of_test(fit))
        return _Design(ladder, fit, fit.rows) if has_room else None

    @property
    def _least_gain_of_fitting(self) -> float:
        """The hidden layers that fit have at least this many times the amplitude of the solutions, whatever the data.

        It takes the commonest function of each output node to be the one that fits.
        """
        assert self.filters.outputs
        return math.sqrt(
            math.prod(math.prod(node.sizes) / node.multiplicity.max() for node in self.filters.outputs.nodes)
        )

    def _fitting(self, design: _Design) -> Passing | None:
        """The hidden layers that pass the design's `fit` test, if it has one and they can be counted."""
        if design.outermost.kind != "fit":
            return None
        return self._rates.counted([*design.ladder, design.outermost]).get(design.outermost)

    def _rough_shares(self, ladder: list[Filter], counting: bool) -> dict[Filter, Passing]:
        """The shares of a prefix of the ladder, as long as can be had. It counts only where the sample is too thin."""
        rates, sample = self._rates, self._orders.sample
        found: dict[Filter, Passing] = {}
        if counting and ladder and ladder[0].reads_outputs:
            found = rates.sampled(ladder, sample, _HITS_WITHOUT_A_COUNT)
        if counting:
            found |= rates.counted(ladder[len(found) :])
        return found | rates.sampled(ladder[len(found) :], sample)

    def _allocate(
        self,
        design: _Design,
        rungs: Sequence[Rung],
        allocate: Callable[[Sequence[Rung], Prices], Allocation | None],
        to_beat: float,
    ) -> Allocation | None:
        """Price the rungs and give them iterations.

        Synthesis is slow, so the prices start as guesses. A filter that gets iterations is synthesised, and the
        allocation is made again, until all the filters in use have their real prices.
        """
        price_list, hidden_only = self._price_list, design.fitted_rows is not None
        writing = 0.0 if design.fitted_rows is None else price_list.of_writing(design.fitted_rows)
        if writing >= to_beat:
            return None
        outermost = price_list.of_test(design.outermost) + (2 * writing if design.outermost == GOAL else 0)
        once = price_list.of_preparation(hidden_only) + writing
        prices = Prices(price_list.of_reflection(hidden_only), outermost, once)
        while True:
            priced = [rung._replace(price=self._price(test)) for test, rung in zip(design.ladder, rungs, strict=True)]
            allocation = allocate(priced, prices)
            if allocation is None or allocation.price >= to_beat:
                return None
            used = [level.filter for level in _nesting(design, allocation).inner]
            guessed = [test for test in used if test not in self._prices]
            if not guessed:
                return allocation
            self._prices[guessed[0]] = price_list.of_test(guessed[0])

    def _price(self, test: Filter) -> float:
        """The real price if it is known, and else a guess from the nearest filter of the same kind."""
        if test in self._prices:
            return self._prices[test]
        known = {len(each.rows): price for each, price in self._prices.items() if each.kind == test.kind}
        size = len(test.rows)
        if any(math.isinf(price) and rows < size for rows, price in known.items()):
            return math.inf
        finite = [rows for rows, price in known.items() if math.isfinite(price)]
        if not finite:
            return _OPTIMISM * self._price_of_goal * size / len(self.filters.problem.rows)
        nearest = min(finite, key=lambda rows: abs(math.log(rows / size)))
        return _OPTIMISM * known[nearest] * size / nearest


def _share_passing(cells: Sequence[Cell], depth: int) -> float:
    """The total share of the cells that pass at least `depth` filters."""
    return sum(cell.vectors.share for cell in cells if cell.depth >= depth)


def _nesting(design: _Design, allocation: Allocation) -> Nesting:
    levels = (Level(test, count) for test, count in zip(design.ladder, allocation.inner, strict=True) if count)
    return Nesting(tuple(levels), design.outermost, design.fitted_rows)
