"""What share of the weight vectors pass a filter: counted where that is quick, and else from the sample."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple, TypeAlias

import numpy as np

from qnnc.circuit.levels import Filter
from qnnc.nesting.filters import Filters
from qnnc.nesting.hidden_counts import HiddenCounter
from qnnc.simulate.arrays import Array, slices
from qnnc.simulate.bitsliced.running import LOADING_WORK
from qnnc.simulate.counting.context import MOST_VECTORS
from qnnc.simulate.solutions import SolutionCounter, Solutions
from qnnc.simulate.vectors import uniform
from qnnc.simulate.work import SECOND, Effort, within_limit

Draw: TypeAlias = Callable[[np.random.Generator, int], Array]  # draws so many vectors uniformly from a set, as ranks

# These limits are fixed, so that the levels do not depend on --work-limit.
_SECONDS_FOR_A_LADDER = 3.0
_ROWS_PER_EXTRA_SECOND = 200  # A goal on more rows is dearer to call, so its inner tests are worth a longer count.
_TABULATING_WORK = 300  # for each vector of a first-layer node. A count leaves this out of its estimate of work.
_MOST_LISTED = (
    1 << 15
)  # Once a filter passes no more vectors than this, they are tried one by one on the later filters.
_MOST_TABLE_ENTRIES = 1 << 26  # vectors x rows of one hidden node
_FEWEST_HITS = 25  # A share that is sampled from this many hits has a standard error of 20%.
_ENOUGH_HITS = 2500  # From this many, it is 2%.
_MOST_SAMPLED_PAIRS = 1 << 25  # vectors x rows, for one filter
_DRAWN_AT_ONCE = 1 << 16
_HOPELESS = 50  # Rejection sampling gives up when this many acceptances were expected and none came.


class Passing(NamedTuple):
    """The vectors that pass a filter."""

    share: float  # of all the vectors that are searched
    exact: bool  # whether the share was counted
    draw: Draw

    @classmethod
    def of(cls, solutions: Solutions) -> Passing:
        return cls(solutions.count / solutions.space, True, solutions.hits.draw)


class PassRates:
    """A ladder is a list of filters, each of which passes only vectors that the ones before it pass."""

    def __init__(self, filters: Filters) -> None:
        self.filters = filters
        self._counted: dict[Filter, Passing] = {}

    def counted(self, ladder: Sequence[Filter], seconds: float | None = None) -> dict[Filter, Passing]:
        """Count the vectors that pass each filter. Filters that cannot be counted in time are left out."""
        if not seconds:
            seconds = _SECONDS_FOR_A_LADDER + self.filters.problem.integers.distinct_inputs / _ROWS_PER_EXTRA_SECOND
        self._count_hidden([test for test in ladder if test not in self._counted and not test.reads_outputs])
        self._count_whole([test for test in ladder if test not in self._counted and test.reads_outputs], seconds)
        return {test: self._counted[test] for test in ladder if test in self._counted}

    def sampled(
        self, ladder: Sequence[Filter], sample: Array, fewest_hits: int = _FEWEST_HITS
    ) -> dict[Filter, Passing]:
        """Estimate the share that passes each filter, up to the first that too few of the sample pass."""
        found = {}
        for test in ladder:
            tried = hits = 0
            for part in slices(min(len(sample), _MOST_SAMPLED_PAIRS // len(test.rows)), 2 * _ENOUGH_HITS):
                tried, hits = part.stop, hits + int(self.filters.passes(test, sample[part]).sum())
                if hits >= _ENOUGH_HITS:
                    break
            if hits < fewest_hits:
                break
            everything = partial(uniform, self.filters.problem.network)
            draw = partial(draw_where, everything, partial(self.filters.passes, test), hits / tried)
            found[test] = Passing(hits / tried, False, draw)
        return found

    def _count_whole(self, tests: Sequence[Filter], seconds: float) -> None:
        """Count filters of the whole network. The time is charged by estimated work, so that the result repeats."""
        network = self.filters.problem.network
        tabulated = (node.space for node in set(network.layers[0].nodes) if node.space <= MOST_VECTORS)
        tabulating = _TABULATING_WORK * sum(tabulated) / SECOND
        listed = None
        for test in tests:
            if listed is not None:
                listed = listed[self.filters.passes(test, listed)]
                self._counted[test] = Passing(len(listed) / network.space, True, partial(draw_from, listed, None))
                continue
            problem = self.filters.as_problem(test)
            counter = SolutionCounter(problem, Effort(seconds))
            solutions = within_limit(partial(counter.solutions, problem.goal.at_least)) if seconds > 0 else None
            if solutions is None:
                return
            self._counted[test] = Passing.of(solutions)
            work = counter.plan(problem.goal.at_least).work
            if work > LOADING_WORK:  # Every bit-sliced count allows for loading its loop, which happens only once.
                work -= LOADING_WORK
            seconds -= work / SECOND + min(tabulating, seconds / 2)
            if solutions.count <= _MOST_LISTED:
                listed = list_all(solutions.hits.draw, solutions.count, len(network.variables))

    def _count_hidden(self, tests: Sequence[Filter]) -> None:
        """Count filters of the hidden layers alone, in one pass over the rows of the longest."""
        problem, outputs = self.filters.problem, self.filters.outputs
        largest_node = max((node.space for node in problem.network.layers[0].nodes), default=1)
        tests = [test for test in tests if largest_node * len(test.rows) <= _MOST_TABLE_ENTRIES]
        if not tests or not outputs:
            return
        # A draw needs the frontier of just its own rows, which is made when it is first asked for.
        counter_of = cache(partial(HiddenCounter, problem, outputs))

        def draw(test: Filter, rng: np.random.Generator, count: int) -> Array:
            counter = counter_of(test.rows)
            return counter.draw(counter.fitting() if test.kind == "fit" else counter.frontier, rng, count)

        longest = counter_of(tests[-1].rows)
        for test in tests:
            share = longest.share(longest.fitting()) if test.kind == "fit" else longest.shares[len(test.rows)]
            self._counted[test] = Passing(share, len(test.rows) <= longest.exact_rows, partial(draw, test))


def list_all(draw: Draw, count: int, variables: int) -> Array:
    """Every vector of a set of known size, in order. A counter can only draw, so it draws until all have turned up."""
    rng, found = np.random.default_rng(0), np.zeros((0, variables), np.int64)
    while len(found) < count:
        found = np.vstack([found, draw(rng, 2 * count)])
        found = found[np.lexsort(found.T)]
        found = found[np.r_[True, (found[1:] != found[:-1]).any(axis=1)]]
    return found


def draw_from(ranks: Array, chances: Array | None, rng: np.random.Generator, count: int) -> Array:
    """Draw from a list of vectors. With no `chances`, the draw is uniform."""
    return np.asarray(ranks[rng.choice(len(ranks), count, p=chances)])


def draw_where(
    draw: Draw, accept: Callable[[Array], Array], rate: float, rng: np.random.Generator, count: int
) -> Array:
    """Rejection sampling. `rate` is roughly the share of the draws that are accepted."""
    found, missing, fruitless = [], count, 0
    while missing > 0:
        # Drawing somewhat more than the rate calls for usually makes one round enough.
        tried = draw(rng, int(min(_DRAWN_AT_ONCE, 16 + 1.5 * missing / rate)))
        accepted = tried[accept(tried)]
        fruitless = 0 if len(accepted) else fruitless + len(tried)
        if fruitless * rate > _HOPELESS:
            # The rate was only an estimate, and the set is empty. Take what was drawn, so that the loop ends.
            accepted = tried
        found.append(accepted)
        missing -= len(accepted)
    return np.vstack(found)[:count]
