"""What measuring a nested search gives.

Sort the vectors into cells: by how many of the inner filters they pass, and by whether they meet the goal. Every level
treats all the vectors of a cell alike, so they keep equal amplitudes. A level of k iterations turns the state by 2k
times the angle between it and the vectors that fail, which rescales the passing cells by one factor and the failing
cells by another. So a measurement is a draw of a cell, and then a uniform draw from that cell.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from qnnc.circuit.levels import Filter, Nesting
from qnnc.nesting.filters import Filters
from qnnc.nesting.rates import Draw, Passing, draw_from, draw_where, list_all
from qnnc.simulate.arrays import Array
from qnnc.simulate.batches import BatchEvaluator
from qnnc.simulate.vectors import uniform

MOST_LISTED = 1 << 15  # more solutions than this are sorted into cells by a sample of this size
_NEGLIGIBLE = 1e-12  # A cell with no more than this share of its filter's vectors is only rounding error.


class Cell(NamedTuple):
    depth: int  # how many of the inner filters its vectors pass
    meets_goal: bool
    vectors: Passing


class _Listed(NamedTuple):
    ranks: Array
    complete: bool  # whether these are all the solutions, and not a uniform sample of them


class SolutionCells:
    """Sorts the solutions by the filters that they pass."""

    def __init__(self, filters: Filters, solutions: Passing) -> None:
        self._filters, self._solutions = filters, solutions

    def cells(self, ladder: Sequence[Filter], fitted_rows: tuple[int, ...] | None, fit: Passing | None) -> list[Cell]:
        """The cells of the solutions.

        With `fitted_rows`, only the hidden layers are searched, so the shares are of those. `fit` then holds the hidden
        layers that meet the goal, where they have been counted.
        """
        if not self._solutions.share:
            return []
        if fit and (fit.exact or not self._listed.complete):  # A complete list is better than an estimated count.
            return [Cell(len(ladder), True, fit)]
        if fitted_rows is None and all(test.kind == "allowance" for test in ladder):
            return [Cell(len(ladder), True, self._solutions)]
        ranks, complete = self._listed
        shares = np.full(len(ranks), self._solutions.share / len(ranks))
        if fitted_rows is not None:
            shares *= self._as_hidden_layers(ranks, fitted_rows)
        ranks, shares = ranks[shares > 0], shares[shares > 0]
        depths, passing = np.zeros(len(ranks), np.intp), np.arange(len(ranks))
        for test in ladder:
            if len(passing):
                passing = passing[self._filters.passes(test, ranks[passing])]
                depths[passing] += 1
        cells = []
        for depth in np.unique(depths).tolist():
            own = shares[depths == depth]
            draw = partial(draw_from, ranks[depths == depth], own / own.sum())
            cells.append(Cell(depth, True, Passing(float(own.sum()), complete, draw)))
        return cells

    @cached_property
    def _listed(self) -> _Listed:
        rng, solutions, network = np.random.default_rng(0), self._solutions, self._filters.problem.network
        count = round(Fraction(solutions.share) * network.space)  # The space may be too large for a float.
        if not solutions.exact or count > MOST_LISTED:
            return _Listed(solutions.draw(rng, MOST_LISTED), complete=False)
        return _Listed(list_all(solutions.draw, count, len(network.variables)), complete=True)

    def _as_hidden_layers(self, ranks: Array, fitted_rows: tuple[int, ...]) -> Array:
        """For each solution, the factor that turns its share of all vectors into a share of the hidden layers.

        It is 0 unless the output nodes compute the functions that the circuit would write. Several solutions with the
        same hidden layers may do so, and they divide those layers' share among them.
        """
        outputs = self._filters.outputs
        assert outputs
        factors = np.full(len(ranks), float(outputs.space))
        for output, (first, _) in enumerate(self._filters.first_fits(fitted_rows, ranks)):
            node = outputs.nodes[output]
            factors *= (node.of_ranks(ranks[:, outputs.columns(output)]) == first) / node.multiplicity[first]
        return factors


class Outcomes:
    """The distribution of one nesting, for any number of outermost iterations."""

    def __init__(self, filters: Filters, nesting: Nesting, passing: Sequence[Passing], solutions: list[Cell]) -> None:
        """`passing` has an entry for each inner filter. What the `solutions` leave of those forms the other cells."""
        self._filters, self._nesting = filters, nesting
        passing = [Passing(1.0, True, partial(uniform, filters.problem.network)), *passing]
        self.exact = all(each.exact for each in (*passing, *(cell.vectors for cell in solutions)))
        self._cells = list(solutions)
        for depth, outer in enumerate(passing):
            deeper = passing[depth + 1].share if depth + 1 < len(passing) else 0.0
            share = outer.share - deeper - sum(cell.vectors.share for cell in solutions if cell.depth == depth)
            if share > _NEGLIGIBLE * outer.share:
                draw: Draw = partial(draw_where, outer.draw, partial(self._stops_at, depth), share / outer.share)
                self._cells.append(Cell(depth, False, Passing(share, outer.exact, draw)))

    def success(self, iterations: int) -> float:
        return float(self._chances(iterations)[np.array([cell.meets_goal for cell in self._cells])].sum())

    def draw(self, iterations: int, rng: np.random.Generator, shots: int) -> Array:
        chosen = rng.choice(len(self._cells), shots, p=self._chances(iterations))
        ranks = np.zeros((shots, len(self._filters.problem.network.variables)), np.int64)
        for number in np.unique(chosen).tolist():
            ranks[chosen == number] = self._cells[number].vectors.draw(rng, int((chosen == number).sum()))
        return self._with_outputs(ranks)

    def _chances(self, iterations: int) -> Array:
        """The chance of measuring a vector of each cell."""
        chances = np.array([cell.vectors.share for cell in self._cells])
        for depth, level in enumerate(self._nesting.inner):
            chances = _amplified(chances, np.array([cell.depth > depth for cell in self._cells]), level.iterations)
        return _amplified(chances, np.array([cell.meets_goal for cell in self._cells]), iterations)

    def _with_outputs(self, ranks: Array) -> Array:
        rows = self._nesting.fitted_rows
        return ranks if rows is None else self._filters.with_fitted_outputs(rows, ranks)

    @cached_property
    def _evaluator(self) -> BatchEvaluator:
        return BatchEvaluator(self._filters.problem)

    def _stops_at(self, depth: int, ranks: Array) -> Array:
        """For vectors that pass `depth` filters, whether each fails the next filter and also misses the goal."""
        stops = np.ones(len(ranks), bool)
        if depth < len(self._nesting.inner):
            stops = ~self._filters.passes(self._nesting.inner[depth].filter, ranks)
        if stops.any() and any(cell.meets_goal and cell.depth == depth for cell in self._cells):
            stops[stops] = ~self._evaluator.meets_goal(self._with_outputs(ranks[stops]))
        return stops


def _amplified(chances: Array, passes: Array, iterations: int) -> Array:
    """The cells' chances after a level of so many iterations. `passes` says which cells pass its test."""
    passing, failing = float(chances[passes].sum()), float(chances[~passes].sum())
    if not passing or not failing:
        return chances / (passing + failing)
    angle = (2 * iterations + 1) * math.atan2(math.sqrt(passing), math.sqrt(failing))
    return np.where(passes, chances / passing * math.sin(angle) ** 2, chances / failing * math.cos(angle) ** 2)
