"""Choose where the search by cells hands over to the search by regrets, and count."""

from __future__ import annotations

import math
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from qnnc.problem.network import Network
from qnnc.problem.problem import Problem
from qnnc.progress import Progress
from qnnc.simulate.arrays import Array
from qnnc.simulate.factored import tree
from qnnc.simulate.factored.cells import enter
from qnnc.simulate.factored.rules import Choices, TooWideError, tabulate
from qnnc.simulate.factored.tails import Tail, tail_after
from qnnc.simulate.work import SECOND, Count, Meter, Plan

QUICK = SECOND / 10  # a plan this cheap is taken without a look at the others


class Tables:
    """What the counts of one problem share, whatever score they ask for."""

    def __init__(self, problem: Problem) -> None:
        self.rules, self._inputs, self._wants = tabulate(problem)
        self._scales = problem.rows.scales
        self._tails: dict[int, Tail | None] = {}

    @property
    def ceiling(self) -> int:
        """The score if each distinct input got what most of its rows want."""
        return int(self._wants.reshape(*self.rules.options.shape[:2], -1).max(axis=1).sum(dtype=np.int64))

    @property
    def distinct_rows(self) -> int:
        return len(self._inputs)

    @cached_property
    def _first_layer(self) -> list[Choices]:
        return self.rules.choices(0, self._inputs, self._scales)

    def _tail(self, depth: int) -> Tail:
        if depth not in self._tails:
            self._tails[depth] = None
            self._tails[depth] = tail_after(self.rules, depth)
        if (tail := self._tails[depth]) is None:
            raise TooWideError
        return tail

    def plan_at(self, depth: int, at_least: int, meeting: bool = True) -> Plan:
        """The plan that searches layer `depth` by regrets."""
        rules = replace(self.rules, meeting=meeting)
        most = rules.goal.max_nonzero
        room = np.array([0 if most is None else min(most, sum(1 for _ in rules.network.slots()))], np.int32)
        root = enter(rules, self._tail(depth), 0, self._first_layer, self._wants[None], np.array([at_least]), room)
        work = tree.estimate(root, np.random.default_rng(0))

        def count(meter: Meter, executor: Executor | None, progress: Progress) -> Count:
            top = tree.count(root, work, meter, executor, progress)
            return Count(top.total, "node behaviours", partial(_draw, rules.network, top))

        return Plan(work, count)

    def plan(self, at_least: int, meeting: bool = True) -> Plan:
        best, penalty = Plan(math.inf, None), self.rules.goal.penalty
        # A tail ignores the data, so it cannot tell whether one of its nodes is constant there.
        for depth in range(penalty.layer if penalty else 0, self.rules.last + 1):
            with suppress(TooWideError):
                best = min(best, self.plan_at(depth, at_least, meeting), key=lambda plan: plan.work)
            if best.work <= QUICK:
                break
        return best


def _draw(network: Network, top: tree.Counted, rng: np.random.Generator, shots: int) -> Array:
    ranks = [np.zeros((shots, len(layer.nodes), len(layer.nodes[0].values)), np.int64) for layer in network.layers]
    top.draw(np.zeros(shots, np.intp), np.arange(shots), ranks, rng)
    return np.hstack([layer.reshape(shots, -1) for layer in ranks])
