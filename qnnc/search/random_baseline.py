"""How often blind guesses would have hit. It is worked out for the report, after the search, which never sees it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from qnnc.backends.exact import ExactBackend
from qnnc.problem.problem import Problem
from qnnc.search.record import Record
from qnnc.simulate.vectors import meeting, uniform
from qnnc.simulate.work import within_limit

COUNTING_SECONDS = 5  # for each goal that the backend has not counted already
SAMPLES = 2000


@dataclass(frozen=True)
class RandomBaseline:
    share: float
    sampled: bool  # estimated from `SAMPLES` guesses a goal, since counting would take too long


def chance_of(problem: Problem, record: Record, backend: object = None, counting: bool = True) -> RandomBaseline:
    """The share of the run's measurements that blind guesses would have hit.

    Without `counting`, each goal's share is sampled, which is quick.
    """
    own_counter, chance_hits, sampled = ExactBackend(seconds=COUNTING_SECONDS), record.chance_hits, False
    for at_least, shots in record.shots_by_goal.items():
        asked = problem.asking(at_least)
        # The exact backend has kept the count of each goal that it amplified.
        known = backend if isinstance(backend, ExactBackend) and at_least in record.amplified else own_counter
        if counting and (solutions := count_quickly(asked, known)) is not None:
            chance_hits += shots * (solutions / problem.network.space)
        else:
            guesses = uniform(problem.network, np.random.default_rng(0), SAMPLES)
            chance_hits += shots * float(meeting(asked, guesses).mean())
            sampled = True
    return RandomBaseline(chance_hits / max(record.searches, 1), sampled)


def count_quickly(problem: Problem, counter: ExactBackend | None = None) -> int | None:
    """The number of solutions, or None where counting would take more than a few seconds."""
    return within_limit(lambda: (counter or ExactBackend(seconds=COUNTING_SECONDS)).solutions(problem).count)
