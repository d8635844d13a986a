"""Measurements of any nested search of one problem, for the exact backend."""

from __future__ import annotations

import numpy as np

from qnnc.circuit.levels import Nesting
from qnnc.nesting.filters import Filters
from qnnc.nesting.outcomes import Outcomes, SolutionCells
from qnnc.nesting.rates import Passing, PassRates
from qnnc.simulate.errors import WORK_LIMIT
from qnnc.simulate.solutions import Solutions
from qnnc.simulate.vectors import uniform

_SAMPLED = 1 << 18  # The simulator draws this many vectors to estimate a pass rate that it cannot count.


class NestedSimulator:
    def __init__(self, solutions: Solutions, seconds: float) -> None:
        """`seconds` limits the counts of one nesting."""
        self._filters, self._seconds = Filters(solutions.problem), seconds
        self._rates, self._solution_cells = (
            PassRates(self._filters),
            SolutionCells(self._filters, Passing.of(solutions)),
        )
        self._outcomes: dict[Nesting, Outcomes] = {}

    def outcomes(self, nesting: Nesting) -> Outcomes:
        if nesting not in self._outcomes:
            inner = [level.filter for level in nesting.inner]
            tests = [*inner, nesting.outermost] if nesting.outermost.kind == "fit" else inner
            passing = self._rates.counted(tests, self._seconds)
            if uncounted := [test for test in inner if test not in passing]:
                sample = uniform(self._filters.problem.network, np.random.default_rng(0), _SAMPLED)
                passing |= self._rates.sampled(uncounted, sample)
            if any(test not in passing for test in inner):
                raise WORK_LIMIT.error("counting the vectors that pass each level would take too long")
            cells = self._solution_cells.cells(inner, nesting.fitted_rows, passing.get(nesting.outermost))
            self._outcomes[nesting] = Outcomes(self._filters, nesting, [passing[test] for test in inner], cells)
        return self._outcomes[nesting]
