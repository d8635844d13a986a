"""Spending the qubits: which way each item is built, and which rows are cleared away again once counted.

Ancillas are a stack, so all that matters of the past is how many are free. Dynamic programming over that number gives
the cheapest circuit for each width at once, and more room can never cost more.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from qnnc.reversible.tape import Tape
from qnnc.synth.ways import Costs, Item, Way

_LEAST_ROOM, _MOST_ROOM = 128, 2048  # of the exact search. Beyond it every item is built in its cheapest way
_KEPT_JOBS = 40  # in the exact search, only this many of the last jobs may be left standing


class Job(NamedTuple):
    """One row, or a few with the same inputs. Its body is either left standing, or undone once it is counted."""

    before: Sequence[Item] = ()
    body: Sequence[Item] = ()
    counting: Sequence[Item] = ()
    exports: Sequence[int] = ()  # results of the body that must outlive it
    may_stand: bool = True


class Choice(NamedTuple):
    ancillas: int
    cost: float
    standing: int | None = None  # how many of the last jobs; None leaves it to the exact search


class _Footprint(NamedTuple):
    cost: float = 0
    held: int = 0
    peak: int = 0

    def then(self, other: _Footprint | Way) -> _Footprint:
        return _Footprint(self[0] + other[0], self[1] + other[1], max(self[2], self[1] + other[2]))


def _footprint(items: Sequence[Item], which: int = 0) -> _Footprint:
    total = _Footprint()
    for item in items:
        total = total.then(item.ways.ways[which])
    return total


def _through(items: Sequence[Item], after: Costs, times: int = 1) -> list[Costs]:
    """The least costs before each item, and after the last."""
    costs = [after]
    for item in reversed(items):
        costs.append(item.ways.outcomes(costs[-1], times).min(axis=0))
    return costs[::-1]


@dataclass(frozen=True, eq=False)
class Schedule:
    jobs: Sequence[Job]
    results: Sequence[int] | None  # literals on names. None stands for a goal that nothing meets
    copy_cost: float  # of taking one export out of a body

    def choices(self, wide: bool) -> list[Choice]:
        """Each width at which the cost falls. Those past the exact search are listed only where `wide`."""
        room = min(_MOST_ROOM, max(_LEAST_ROOM, 1 << self._least_room().bit_length()))
        costs = self._costs(room)[0][:-1].tolist()
        found = [
            Choice(room, cost) for room, cost in enumerate(costs) if cost < (costs[room - 1] if room else math.inf)
        ]
        if wide or not found:
            cleared = accumulate((self._cleared(job) for job in self.jobs), _Footprint.then, initial=_Footprint())
            last = self.jobs[max((i + 1 for i, job in enumerate(self.jobs) if not job.may_stand), default=0) :]
            standing = [_footprint([*job.before, *job.body, *job.counting]) for job in reversed(last)]
            tails = accumulate(standing, lambda tail, job: job.then(tail), initial=_Footprint())
            for count, (head, tail) in enumerate(zip(reversed(list(cleared)), tails, strict=False)):
                found.append(Choice((whole := head.then(tail)).peak, whole.cost, count))
        return found

    def _least_room(self) -> int:
        """Roughly: what lasts through the circuit, and the results of the largest body."""
        lasting = sum(item.ways.ways[-1].held for job in self.jobs for item in job.before)
        return min(lasting, _LEAST_ROOM // 2) + max(len(job.body) for job in self.jobs) + _LEAST_ROOM // 4

    def _cleared(self, job: Job) -> _Footprint:
        body, counting, exports = _footprint(job.body), _footprint(job.counting), len(job.exports)
        cost = 2 * body.cost + counting.cost + exports * self.copy_cost
        return _footprint(job.before).then(_Footprint(cost, exports, exports + body.then(counting).peak))

    def _costs(self, room: int) -> list[Costs]:
        """The least costs before each job, and after the last."""
        costs = [np.append(np.zeros(room + 1), np.inf)]
        alone: dict[tuple[object, ...], Costs] = {}
        for index in reversed(range(len(self.jobs))):
            job = self.jobs[index]
            shape = (*(item.ways for item in job.body), None, *(item.ways for item in job.counting))
            if shape not in alone:
                alone[shape] = _through(job.body, _through(job.counting, costs[0])[0], 2)[0]
            best = self._after_clearing(job, alone[shape] + costs[-1])
            if job.body and self._may_stand(index):
                best = np.minimum(best, _through([*job.body, *job.counting], costs[-1])[0])
            costs.append(_through(job.before, best)[0])
        return costs[::-1]

    def _after_clearing(self, job: Job, costs: Costs) -> Costs:
        if not (exports := len(job.exports)):
            return costs
        shifted = np.full(len(costs), np.inf)
        shifted[exports:-1] = costs[: max(0, len(costs) - 1 - exports)] + exports * self.copy_cost
        return shifted

    def _may_stand(self, index: int) -> bool:
        return self.jobs[index].may_stand and index >= len(self.jobs) - _KEPT_JOBS

    def record(self, choice: Choice, tape: Tape) -> tuple[int, ...] | None:
        """Write the steps. Returns the results' literals."""
        limit, literals = tape.top + choice.ancillas, {qubit: 2 * qubit for qubit in range(tape.top)}
        costs = self._costs(choice.ancillas) if choice.standing is None else None

        def build(items: Sequence[Item], after: Costs | None, times: int = 1) -> None:
            following = None if after is None else _through(items, after, times)[1:]
            for place, item in enumerate(items):
                best = (
                    0
                    if following is None
                    else item.ways.outcomes(following[place], times)[:, limit - tape.top].argmin()
                )
                tape.unit = item.unit
                results = item.ways.ways[best].build(tape, [literals[name] for name in item.operands])
                literals.update(zip(item.results, results, strict=True))

        for index, job in enumerate(self.jobs):
            after = counted = middle = None
            stands = index >= len(self.jobs) - (choice.standing or 0)
            if costs is not None:
                after, counted = costs[index + 1], _through(job.counting, costs[-1])[0]
                middle = cleared = self._after_clearing(job, _through(job.body, counted, 2)[0] + after)
                if job.body and self._may_stand(index):
                    middle = np.minimum(cleared, _through([*job.body, *job.counting], after)[0])
            build(job.before, middle)
            if middle is not None:
                stands = middle[limit - tape.top] < cleared[limit - tape.top]
            if stands:
                build([*job.body, *job.counting], after)
                continue
            copies = [tape.take() for _ in job.exports]
            top, first = tape.top, len(tape.steps)
            build(job.body, counted, 2)
            last = len(tape.steps)
            build(job.counting, costs and costs[-1])
            for name, copy in zip(job.exports, copies, strict=True):
                tape.xor(copy, literals[name] & ~1)
                literals[name] = 2 * copy ^ literals[name] & 1
            tape.undo(first, last)
            tape.top = top
        return None if self.results is None else tuple(literals[each >> 1] ^ each & 1 for each in self.results)
