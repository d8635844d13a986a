"""The exact backend's measurements, against the real gates on Aer."""

import math
import pickle
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from strategies import dense, rows

from qnnc.backends.choosing import choose_backend
from qnnc.backends.exact import ExactBackend
from qnnc.circuit.schedule import Schedule, exact_schedule, fixed_point_schedule
from qnnc.problem.evaluate import meets_goal
from qnnc.problem.problem import Goal, Problem
from qnnc.simulate.phase_estimation import counting_outcomes

SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]
TERNARY = Problem(dense(2, (1,), (-1, 0, 1)), rows(SQUARE, [0, 1, 1, 1]), Goal("rows", 4))
HIDDEN = Problem(dense(2, (2, 1), (-1, 1), (0,)), rows(SQUARE, [0, 1, 0, 1]), Goal("rows", 4))
SHOTS = 6000


def assert_same_distribution(ours, theirs):
    ours, theirs = Counter(ours), Counter(theirs)
    seen = ours | theirs
    chi_square = sum((ours[each] - theirs[each]) ** 2 / (ours[each] + theirs[each]) for each in seen)
    assert chi_square < len(seen) + 4 * math.sqrt(2 * len(seen))


@pytest.mark.parametrize("problem", [TERNARY, HIDDEN])
@pytest.mark.parametrize(
    "schedule",
    [Schedule(0), Schedule(1), Schedule(6), Schedule(3, ((1.0, 2.5), (0.4, -1.0))), fixed_point_schedule(1, 9)],
)
def test_searches_agree_with_aer(problem, schedule):
    rng = np.random.default_rng(0)
    assert_same_distribution(
        *(choose_backend(name).open(problem).measure(schedule, rng, SHOTS) for name in ("exact", "aer"))
    )


@pytest.mark.parametrize("problem", [TERNARY, HIDDEN])
def test_quantum_counting_agrees_with_aer(problem):
    rng = np.random.default_rng(0)
    assert_same_distribution(*(choose_backend(n).measure_counting(problem, 4, rng, SHOTS) for n in ("exact", "aer")))


@pytest.mark.parametrize(("solutions", "outcomes"), [(0, {0}), (32, {2**98, 3 * 2**98}), (64, {2**99})])
def test_counting_where_the_phase_is_exact(solutions, outcomes):
    assert set(counting_outcomes(solutions, 64, 100, np.random.default_rng(0), 50)) == outcomes


def test_matched_phases_always_hit_and_an_unreachable_goal_never():
    rng = np.random.default_rng(0)
    assert meets_goal(TERNARY, ExactBackend().open(TERNARY).measure(exact_schedule(1, 27), rng, 500)).all()
    beyond = replace(TERNARY, goal=Goal("rows", 5))
    assert len(set(ExactBackend().open(beyond).measure(Schedule(4), rng, 500))) == 27


def test_counts_are_kept_over_a_rising_goal_but_not_for_other_rows():
    backend = ExactBackend()
    first = backend.solutions(TERNARY)
    assert backend.solutions(replace(TERNARY, goal=Goal("rows", 3))).count > first.count
    assert backend.solutions(replace(TERNARY)) is first
    assert backend.solutions(replace(TERNARY, rows=rows(SQUARE, [0, 1, 1, 0]))).count == 0
    assert pickle.loads(pickle.dumps(backend)).solutions(TERNARY).count == first.count
