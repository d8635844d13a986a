"""The planner prices strategies on a graph and its variants, and gives their plans. It generates no gates."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from qnnc.ir.graph import Graph
from qnnc.ir.literals import FALSE
from qnnc.ir.passes import variants
from qnnc.progress import Progress, silent
from qnnc.synth.analysis.row_cones import RowCones
from qnnc.synth.analysis.shared_weights import SharedWeightCones, with_shared_sums
from qnnc.synth.blocks import BlockSequence, Plan, pareto
from qnnc.synth.computation import Objective
from qnnc.synth.operation_cache import OperationCache, SelectionCaches
from qnnc.synth.pricing import Candidate
from qnnc.synth.pruning import MARGIN, contenders, unlimited_estimate
from qnnc.synth.strategies.candidates import Strategy, all_strategies, likely_strategy

# A plan is not offered if it costs more than this many times the cheapest plan that has a counter. This is a policy:
# near the narrowest width each qubit saved about doubles the gates, and such circuits soon become useless.
MOST_COST_RATIO = 50
# Heuristic: the plans that `plans_within` leaves unpriced are at most this many times cheaper than those it prices.
_MOST_UNPRICED_GAIN = 10
# Up to this many distinct rows, every strategy is priced on every row. Above it, a sample prunes the strategies. It
# is heuristic: with fewer rows, the sample itself would be a large part of the work.
MOST_ROWS_UNPRUNED = 160
# A pruned frontier is searched at every width up to here, and then in steps well within `sampling.ANCILLA_SLACK`.
_EVERY_WIDTH_UP_TO, _WIDTH_STEP = 256, 1.04


class Planner:
    """What it has priced is kept, so one planner can serve several questions, and all objectives of one gate set."""

    def __init__(self, graph: Graph, clifford_t: bool = False, progress: Progress = silent) -> None:
        self.graph, self.clifford_t, self.progress = graph, clifford_t, progress
        self._candidates: dict[tuple[str, Strategy], Candidate] = {}

    @cached_property
    def analyses(self) -> dict[str, RowCones]:
        """Each variant of the graph, under the words that a report adds for it."""
        self.progress("analysing rows", 0, 1)
        found = {name: RowCones(graph) for name, graph in variants(self.graph).items()}
        for name, cones in list(found.items()):
            prefix = f"{name}, " if name else ""
            if kept := cones.shared_patches():
                found[f"{prefix}equal patches once"] = RowCones(cones.graph, kept)
            if regrouped := with_shared_sums(cones):
                found[f"{prefix}sums apart from shared weights"] = regrouped
        return found

    @property
    def rows(self) -> int:
        return len(self.analyses[""].rows)

    @property
    def prunes(self) -> bool:
        return self.rows > MOST_ROWS_UNPRUNED and not self._is_constant

    def likely_plans(self) -> list[Plan]:
        """The narrow plans of only the likeliest strategy, on each variant of the graph."""
        likely = [self._candidate(name, likely_strategy(cones)) for name, cones in self.analyses.items()]
        return [plan for candidate in likely for plan in candidate.narrow_plans()]

    def all_plans(self, objective: Objective) -> list[Plan]:
        """Every plan of every strategy, with no pruning."""
        return self._unpruned(self.candidates(objective))

    def cheapest_plans(self, objective: Objective, most_qubits: int | None) -> list[Plan]:
        """Plans that include the cheapest within `most_qubits` or, if none fits, the narrowest."""
        ancillas, candidates = self._ancillas(most_qubits), self.candidates(objective)
        if not self.prunes:
            return self._unpruned(
                each
                for each in candidates
                if ancillas >= each.least_ancillas
                and not (each.strategy.rematerialised and ancillas > each.ample_ancillas)
            )
        return self._cheapest(candidates, ancillas) or self.narrowest_plans(objective)

    def plans_within(self, objective: Objective, most_qubits: int) -> list[Plan]:
        """The cheapest plan within a few qubits. The list is empty if there is none, or if it may be too dear."""
        ancillas = self._ancillas(most_qubits)
        candidates = [each for each in self.candidates(objective) if each.cones.ancilla_lower_bound <= ancillas]
        if self.prunes:
            return self._cheapest(candidates, ancillas)
        plans = [plan for each in candidates if each.least_ancillas <= ancillas for plan in each.plans(ancillas)]
        if not (cheapest := pareto(plan for plan in plans if plan.qubits <= most_qubits)[-1:]):
            return []
        costs = [plan.cost for each in _references(candidates) for plan in each.plans(ancillas)]
        return affordable(cheapest, min(costs, default=0) / _MOST_UNPRICED_GAIN)

    def narrowest_plans(self, objective: Objective) -> list[Plan]:
        """Plans that include the narrowest."""
        candidates = [each for each in self.candidates(objective) if not each.least_ancillas]
        if not self.prunes:
            return self._unpruned(candidates)
        return next(filter(None, (self._cheapest(candidates, ancillas) for ancillas in _widths())))

    def frontier_plans(self, objective: Objective, most_qubits: int | None = None) -> list[Plan]:
        """Plans that include the cheapest at each width, at least up to `most_qubits`.

        For `depth`, they also include the widest plan of each parallel strategy.
        """
        candidates = self.candidates(objective)
        if not self.prunes:
            return self._unpruned(candidates)
        ancillas, parallel = self._ancillas(most_qubits), []
        if ancillas < self.rows:
            widths: list[float] = [*_widths(ancillas), ancillas]
        else:
            widths = [*_widths(max(each.estimate.most_ancillas for each in candidates)), math.inf]
            if objective == "depth":
                parallel = [plan for each in candidates if each.strategy.is_parallel for plan in _widest_plan(each)]
        priced = contenders(candidates, widths, self.progress, self._ceiling)
        plans: list[Plan] = []
        for candidate in priced:
            plans = pareto([*plans, *candidate.plans()])
        return [plan for plan in plans if self._is_affordable(plan.cost)] + parallel

    def parallel_plans(self, most_qubits: int | None) -> list[Plan]:
        """For `depth` on a pruned program: the parallel plans that fit and may be the shallowest."""
        ancillas = self._ancillas(most_qubits)
        parallel = [each for each in self.candidates("depth") if each.strategy.is_parallel]
        # These differ only in their copies of the weights. Copies add next to no depth, so the most that fit are best.
        plain = [each for each in parallel if each.strategy.sums == "direct" and not each.variant]
        plain.sort(key=lambda each: -each.strategy.copies)
        plans: list[Plan] = []
        for candidate in plain:
            if plans := _widest_plan(candidate, ancillas):
                # With the most copies, the rows all run at once. In any other plan they queue to read the weights.
                if candidate is plain[0] and candidate.strategy.copies > 1:
                    return plans
                break
        return plans + [plan for each in parallel if each not in plain for plan in _widest_plan(each, ancillas)]

    def _ancillas(self, most_qubits: int | None) -> float:
        return math.inf if most_qubits is None else max(0, most_qubits - len(self.graph.inputs))

    @property
    def _is_constant(self) -> bool:
        return not self.graph.results or FALSE in self.graph.results

    @cached_property
    def _operations(self) -> dict[str, OperationCache]:
        caches = SelectionCaches(self.clifford_t, [cones.graph for cones in self.analyses.values()])
        return {name: OperationCache(caches, cones) for name, cones in self.analyses.items()}

    def _candidate(self, variant: str, strategy: Strategy) -> Candidate:
        if (variant, strategy) not in self._candidates:
            self._candidates[variant, strategy] = Candidate(self._operations[variant], strategy, variant, self.progress)
        return self._candidates[variant, strategy]

    def candidates(self, objective: Objective) -> list[Candidate]:
        """Each strategy on each variant of the graph. Listing them prices nothing."""
        if self._is_constant:
            return []
        return [
            self._candidate(name, strategy)
            for name, cones in self.analyses.items()
            for strategy in all_strategies(cones, "t" if self.clifford_t else objective)
            if strategy.accumulators or not isinstance(cones, SharedWeightCones)
        ]

    def _unpruned(self, candidates: Iterable[Candidate]) -> list[Plan]:
        if self._is_constant:
            description, results = "the goal does not depend on the weights", None if self.graph.results else ()
            sequence = BlockSequence(self.graph, description, self.clifford_t, [], results)
            return [Plan(len(self.graph.inputs), 0, sequence, list)]
        candidates = list(candidates)
        reference = min(each.least_cost(math.inf) for each in _references(candidates))
        return affordable((plan for candidate in candidates for plan in candidate.plans()), reference)

    def _cheapest(self, candidates: Sequence[Candidate], ancillas: float) -> list[Plan]:
        """The cheapest plan within the ancillas, if there is one."""
        most_qubits = len(self.graph.inputs) + ancillas
        priced = contenders(candidates, [ancillas], self.progress, self._ceiling)
        plans = pareto(plan for each in priced for plan in each.plans(ancillas) if plan.qubits <= most_qubits)
        return [plan for plan in plans[-1:] if self._is_affordable(plan.cost)]

    @property
    def _ceiling(self) -> float:
        """A cost above which no plan is affordable."""
        return self._estimated_limit * (1 + MARGIN)

    def _is_affordable(self, cost: float) -> bool:
        """`MOST_COST_RATIO` for a pruned program. The reference is priced in full only if the answer is in doubt."""
        if cost * (1 + MARGIN) <= self._estimated_limit:
            return True
        return cost <= self._ceiling and cost <= self._exact_limit

    @cached_property
    def _estimated_limit(self) -> float:
        references = [each for each in _references(self.candidates("cx")) if not each.strategy.outliers_first]
        return MOST_COST_RATIO * min(map(unlimited_estimate, references))

    @cached_property
    def _exact_limit(self) -> float:
        priced = contenders(_references(self.candidates("cx")), [math.inf], self.progress)
        return MOST_COST_RATIO * min(candidate.least_cost(math.inf) for candidate in priced)


def _references(candidates: Iterable[Candidate]) -> list[Candidate]:
    """The candidates whose cheapest plan `MOST_COST_RATIO` refers to. Every objective of one gate set has the same."""
    return [each for each in candidates if not each.strategy.is_wide and not each.strategy.rematerialised]


def affordable(plans: Iterable[Plan], reference: float) -> list[Plan]:
    return [plan for plan in plans if plan.cost <= MOST_COST_RATIO * max(1, reference)]


def _widths(below: float = math.inf) -> Iterator[int]:
    """Rising numbers of ancillas at which to search."""
    ancillas = 0
    while ancillas < below:
        yield ancillas
        ancillas = ancillas + 1 if ancillas < _EVERY_WIDTH_UP_TO else int(ancillas * _WIDTH_STEP)


def _widest_plan(candidate: Candidate, ancillas: float = math.inf) -> list[Plan]:
    """The candidate's widest and cheapest plan, if that fits."""
    if ancillas < candidate.least_ancillas:
        return []
    if ancillas < math.inf and candidate.estimate.most_ancillas > ancillas * (1 + MARGIN):
        return []
    most_qubits = len(candidate.cones.graph.inputs) + ancillas
    return [plan for plan in pareto(candidate.plans())[-1:] if plan.qubits <= most_qubits]
