import math

import pytest

from qnnc.circuit.schedule import Schedule, exact_schedule, fixed_point_schedule, optimal_iterations, success
from qnnc.diagnostics import QnncError


@pytest.mark.parametrize(
    ("solutions", "space", "iterations"),
    [(124, 1 << 18, 36), (1110, 1 << 40, 24_718), (1, 4, 1), (1, 2, 0), (3, 4, 0), (5, 5, 0), (49, 100, 1)],
)
def test_optimal_iterations(solutions, space, iterations):
    assert optimal_iterations(solutions, space) == iterations


def test_a_space_past_the_range_of_floats():
    iterations = optimal_iterations(3, 1 << 3000)
    assert iterations / (1 << 1500) == pytest.approx(math.pi / 4 / math.sqrt(3))
    assert success(Schedule(iterations), 3, 1 << 3000) == pytest.approx(1)
    assert success(exact_schedule(3, 1 << 3000), 3, 1 << 3000) == pytest.approx(1)


@pytest.mark.parametrize("phases", [(math.pi, math.pi), (1.1, 1.1)])
def test_closed_forms_equal_the_recurrence(phases):
    for iterations in range(12):
        stepwise = success(Schedule(iterations, (phases, phases)), 3, 70)
        assert success(Schedule(iterations, (phases,)), 3, 70) == pytest.approx(stepwise)


def test_matched_phases_are_certain_for_at_most_one_iteration_more():
    for solutions in range(1, 97):
        schedule = exact_schedule(solutions, 96)
        assert success(Schedule(schedule.iterations, schedule.phases * 2), solutions, 96) == pytest.approx(1)
        assert schedule.iterations <= optimal_iterations(solutions, 96) + 1


@pytest.mark.parametrize("at_least", [1, 7, 150, 299, 300])
def test_a_fixed_point_search_cannot_overshoot(at_least):
    schedule = fixed_point_schedule(at_least, 300)
    assert min(success(schedule, solutions, 300) for solutions in range(at_least, 301)) >= 0.99 - 1e-9


def test_an_endless_fixed_point_search_is_refused():
    with pytest.raises(QnncError, match="fixed-point"):
        fixed_point_schedule(1, 1 << 3000)
