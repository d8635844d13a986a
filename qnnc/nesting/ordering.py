"""Choose which rows a nested search tests first, from one bounded sample of weight vectors.

The order is greedy: the next row is the one that rejects the most of the surviving sample for its price. A filter
tests a prefix of the order, and a ladder is a list of filters on ever longer prefixes.

A filter that allows no misses is stricter than a loose goal, and would lose the solutions that miss one of its rows.
The sample's near misses (its best vectors that miss the goal) stand in for those solutions, so rows that they get
wrong come late.

The constants here are heuristic, and none is derived. They change what a search costs, but not what counts as a
solution, since the outermost level always tests the whole goal.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np

from qnnc.circuit.levels import Filter, Kind
from qnnc.data.rows import group_rows
from qnnc.nesting.filters import Filters
from qnnc.simulate.arrays import Array
from qnnc.simulate.batches import BatchEvaluator
from qnnc.simulate.vectors import uniform

# The size of the sample.
MOST_SAMPLED = 1 << 16
MOST_CANDIDATES = 256  # The sample ranks this many distinct rows, and any others follow them.
_MOST_DRAWS_PER_VECTOR = 16  # A small space needs no sample of more than this many times its size.
_MOST_PRODUCTS = 1 << 29  # This bounds weights x rows x vectors, so that a large network gets a smaller sample.
_PYTHON_INTEGER_COST = 64  # A product too wide for 64 bits counts as this many products.
_SAMPLED_FOR_PAIRS = 8192  # Only this many vectors are used to score every pair of rows.

# The near misses.
_NEAR_MISSES = 64
_SHORTLIST = 4 * _NEAR_MISSES  # The best vectors on the candidate rows, which are then scored on all the rows.
_NEAR_MISS_DECAY = 4  # Their weights fall with their rank, from 1 to about e^-4.
_NEAR_MISS_IMPORTANCE = 8.0  # In a row's merit, keeping near misses counts this many times as much as rejecting others.

# The greedy order.
_GREEDY_PICKS = 48  # The remaining rows are sorted by their merit at the last pick.
_REJECTED = 0.02  # A rejected vector keeps this share of its weight, so rows can be ranked when no survivor is left.
_PRICE_OF_ANY_ROW = 2.0  # What a row costs besides the terms of its sums, counted in terms.

# Dropping the vectors that no longer matter, which makes the later picks quicker.
_NEGLIGIBLE_WEIGHT = 1e-3  # as a share of the heaviest vector's
_WORTH_COPYING = 0.7  # The arrays are copied only where less than this share of them is kept.
_FEWEST_KEPT = 4096

# The rows that set the output weights.
_FITTED_LENGTHS = (3, 6, 12, 24, 48)  # the prefixes that are tried
_ENOUGH_COVERAGE = 0.95  # the share of the points that must lie in rows whose hidden pattern occurs in the prefix


class RowOrders:
    """The ladder of each kind of filter, for one problem."""

    def __init__(self, filters: Filters, most_sampled: int = MOST_SAMPLED) -> None:
        self._filters, problem = filters, filters.problem
        rng, cases = np.random.default_rng(0), problem.integers.cases
        # A row that stands for many equal rows uses up the allowance fastest, so those are the candidates.
        points = cases.points.astype(float)
        ranked = cases.first_row[np.lexsort((rng.random(len(points)), -points))][: np.count_nonzero(points)]
        candidates, self._other_rows = ranked[:MOST_CANDIDATES], ranked[MOST_CANDIDATES:]
        candidate_rows = self._with_equal_rows(candidates)
        self._evaluator = BatchEvaluator(problem.on_rows(candidate_rows))
        self._rows = candidate_rows[self._evaluator.problem.integers.cases.first_row]  # of the evaluator's columns

        products_per_row = sum(layer.outputs * (len(layer.windows[0]) + 1) for layer in problem.network.layers)
        if problem.integers.inputs.dtype == object:
            products_per_row *= _PYTHON_INTEGER_COST
        affordable = _MOST_PRODUCTS // (products_per_row * len(candidates))
        size = min(most_sampled, _MOST_DRAWS_PER_VECTOR * problem.network.space, affordable)
        self.sample = uniform(problem.network, rng, max(1, size))

    @property
    def distinct_rows(self) -> int:
        return len(self._rows) + len(self._other_rows)

    def allowance_ladder(self) -> list[Filter]:
        """Filters that allow as many lost points as the goal does, so that every solution passes them."""
        # A vector's weight falls with the points that it loses, and is `_REJECTED` at one miss more than is allowed.
        mean_points = float(self._filters.problem.row_points.mean())
        misses_allowed = self._filters.allowance / mean_points
        decay_per_point = -np.log(_REJECTED) / (1 + misses_allowed) / mean_points
        order = self._greedy_order(np.exp(-decay_per_point * self._losses, dtype=np.float32), near_misses=0)
        prefixes = (self._with_equal_rows(order[:size]) for size in _prefix_sizes(len(order) - 1))
        ladder = [Filter("allowance", tuple(rows.tolist())) for rows in prefixes]
        # A prefix with no more points than the allowance would pass every vector.
        return [test for test in ladder if self._filters.as_problem(test).goal.at_least > 0]

    def right_ladder(self) -> list[Filter]:
        """Filters that pass a vector only if it gets all their rows right."""
        survival = np.where(self._losses > 0, np.float32(_REJECTED), np.float32(1))
        near_misses = self._near_misses(self._losses.sum(axis=1), _points_lost)
        order = self._greedy_order(np.vstack([survival[near_misses], survival]), len(near_misses))
        return _ladder("right", order[:MOST_CANDIDATES], len(order) - 1)

    def distinct_ladder(self) -> list[Filter]:
        """Filters that pass a vector only if rows with different targets get different hidden patterns."""
        patterns = self._evaluator.patterns(self.sample)
        near_misses = patterns[self._hidden_near_misses] if self._filters.allows_misses else patterns[:0]
        classes = group_rows(self._evaluator.problem.integers.cases.targets)
        # One row alone rejects nothing, so the first is chosen by the best pair that it is part of.
        merit = _merit(_share_apart(patterns[:_SAMPLED_FOR_PAIRS]), _share_apart(near_misses))
        merit /= np.add.outer(self._prices, self._prices)
        merit[classes[:, np.newaxis] == classes] = -np.inf
        first = int(merit.max(axis=1).argmax())
        patterns = np.vstack([near_misses, patterns])

        def add_conflicts(survival: Array, vectors: Array, picked: int) -> None:
            """From now on, a row of another class rejects the vectors that give it the picked row's pattern."""
            own = patterns[vectors]
            survival[(own == own[:, [picked]]) & (classes != classes[picked])] = _REJECTED

        order = self._greedy_order(np.ones(patterns.shape, np.float32), len(near_misses), first, add_conflicts)
        return _ladder("distinct", order[:MOST_CANDIDATES], len(order))[1:]

    def fitted_rows(self, order: tuple[int, ...]) -> tuple[int, ...]:
        """The shortest prefix in which the near misses show the hidden patterns of nearly all the rows."""
        near_misses = self._evaluator.patterns(self.sample[self._hidden_near_misses])
        points = self._evaluator.problem.integers.cases.points.astype(float)
        column = {row: place for place, row in enumerate(self._rows.tolist())}
        for size in _FITTED_LENGTHS:
            shown = near_misses[:, [column[row] for row in order[:size]]]
            covered = (near_misses[:, :, np.newaxis] == shown[:, np.newaxis, :]).any(axis=2) @ points
            if len(covered) and covered.mean() >= _ENOUGH_COVERAGE * points.sum():
                return order[:size]
        return order[: _FITTED_LENGTHS[-1]]

    def _with_equal_rows(self, rows: Array) -> Array:
        case_of_row = self._filters.problem.integers.cases.of_row
        return np.flatnonzero(np.isin(case_of_row, case_of_row[rows]))

    @cached_property
    def _losses(self) -> Array:
        """The points that each sampled vector loses on each candidate row."""
        return self._evaluator.losses(self.sample).astype(np.float32)

    @cached_property
    def _prices(self) -> Array:
        """Roughly in proportion to the gates that test each candidate row."""
        form = self._evaluator.problem.integers
        inputs = form.inputs[form.cases.input].tolist()
        return np.array([_PRICE_OF_ANY_ROW + sum(map(_signed_digits, row)) for row in inputs])

    @cached_property
    def _hidden_near_misses(self) -> Array:
        """The near misses, where a vector is judged by its hidden layers alone."""
        return self._near_misses(_table_losses(self._evaluator, self.sample), _table_losses)

    def _near_misses(self, candidate_losses: Array, loss_of: Callable[[BatchEvaluator, Array], Array]) -> Array:
        """The positions in the sample of the best vectors that miss the goal, best first.

        `candidate_losses` is what `loss_of` gives for the sample on the candidate rows.
        """
        allowance = self._filters.allowance
        candidates_share = self._evaluator.problem.perfect_score / self._filters.problem.perfect_score
        missing = np.flatnonzero(candidate_losses > allowance * candidates_share)
        shortlist = missing[candidate_losses[missing].argsort(kind="stable")[:_SHORTLIST]]
        losses = loss_of(BatchEvaluator(self._filters.problem), self.sample[shortlist])
        order = losses.argsort(kind="stable")
        return np.asarray(shortlist[order[losses[order] > allowance][:_NEAR_MISSES]])

    def _greedy_order(
        self,
        survival: Array,
        near_misses: int,
        first: int | None = None,
        after_pick: Callable[[Array, Array, int], None] | None = None,
    ) -> Array:
        """All the distinct rows in order.

        `survival` is vectors x candidates: the factor by which picking a row multiplies a vector's weight. Its first
        `near_misses` vectors are the near misses. `after_pick` may change it, and is told which vectors are still in
        it and which candidate was picked.
        """
        near, rest = slice(near_misses), slice(near_misses, None)
        weights, vectors = np.ones(len(survival), np.float32), np.arange(len(survival))
        weights[near] = np.exp(-_NEAR_MISS_DECAY * np.arange(near_misses) / max(1, near_misses))
        picks: list[int] = []
        merit = np.zeros(len(self._rows))
        for _ in range(min(_GREEDY_PICKS, len(self._rows))):
            weights[near] /= weights[near].sum()
            weights[rest] /= weights[rest].sum()
            near_misses_kept = weights[near] @ survival[near] if near_misses else 1.0
            merit = _merit(weights[rest] @ survival[rest], near_misses_kept) / self._prices
            merit[picks] = -np.inf
            picked = first if first is not None and not picks else int(merit.argmax())
            picks.append(picked)
            weights *= survival[:, picked]
            kept = _worth_keeping(weights, near_misses)
            weights, vectors, survival = weights[kept], vectors[kept], survival[kept]
            if after_pick:
                after_pick(survival, vectors, picked)
        unpicked = [row for row in np.argsort(-merit, kind="stable").tolist() if row not in picks]
        return np.concatenate([self._rows[picks + unpicked], self._other_rows])


def _worth_keeping(weights: Array, near_misses: int) -> Array | slice:
    """An index of the vectors that still matter to the order. The near misses come first, and are always kept."""
    heavy = weights > _NEGLIGIBLE_WEIGHT * weights[near_misses:].max()
    heavy[:near_misses] = True
    if _FEWEST_KEPT < heavy.sum() < _WORTH_COPYING * len(weights):
        return np.asarray(heavy)
    if heavy.sum() <= _FEWEST_KEPT < len(weights) / 2:
        heaviest = near_misses + np.argsort(-weights[near_misses:], kind="stable")[:_FEWEST_KEPT]
        return np.concatenate([np.arange(near_misses), heaviest])
    return slice(None)


def _merit(sample_kept: Array, near_misses_kept: Array | float) -> Array:
    """How good a row is, from the shares that it keeps: it should keep the near misses and reject the rest."""
    return np.asarray(_NEAR_MISS_IMPORTANCE * np.log(near_misses_kept) - np.log(sample_kept))


def _signed_digits(number: int) -> int:
    """The non-zero digits in a number's non-adjacent form. Multiplying a weight by it takes a term for each."""
    return (abs(number) ^ (3 * abs(number))).bit_count()


def _share_apart(patterns: Array) -> Array:
    """Rows x rows: the share of the vectors that give the two rows different patterns. Others count as `_REJECTED`."""
    together = np.zeros((patterns.shape[1], patterns.shape[1]))
    for pattern in np.unique(patterns):
        has_pattern = (patterns == pattern).astype(np.float32)
        together += has_pattern.T @ has_pattern
    return 1 - (1 - _REJECTED) * together / max(1, len(patterns))


def _points_lost(evaluator: BatchEvaluator, ranks: Array) -> Array:
    return np.asarray(evaluator.losses(ranks).sum(axis=1, dtype=float))


def _table_losses(evaluator: BatchEvaluator, ranks: Array) -> Array:
    """The points that are lost if each hidden pattern is given its commonest label. No output layer loses fewer."""
    cases, patterns = evaluator.problem.integers.cases, evaluator.patterns(ranks)
    if evaluator.problem.goal.whole_rows:
        labellings = [group_rows(cases.targets)]
    else:
        labellings = list(cases.targets.T.astype(np.intp))
    points_by_label = [np.eye(labels.max() + 1)[labels] * cases.points[:, np.newaxis] for labels in labellings]
    lost = np.zeros(len(ranks))
    for pattern in range(int(patterns.max(initial=0)) + 1):
        has_pattern = (patterns == pattern).astype(np.float32)
        for points in points_by_label:
            tally = has_pattern @ points.astype(np.float32)
            lost += tally.sum(axis=1) - tally.max(axis=1)
    return lost


def _ladder(kind: Kind, order: Array, most_rows: int) -> list[Filter]:
    return [Filter(kind, tuple(order[:size].tolist())) for size in _prefix_sizes(min(len(order), most_rows))]


def _prefix_sizes(most: int) -> list[int]:
    """Sizes up to `most`: every size at first, and then steps of about a quarter."""
    sizes, size = [], 1
    while size < most:
        sizes.append(size)
        size += max(1, size // 4)
    return [*sizes, most] if most else []
