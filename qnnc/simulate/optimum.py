"""The best score that any weights reach, with proof: some vector has it, and a count finds none above it."""

from __future__ import annotations

import numpy as np

from qnnc.problem.evaluate import scores, sparse_enough
from qnnc.problem.network import Weights
from qnnc.problem.problem import Problem
from qnnc.simulate.errors import WORK_LIMIT
from qnnc.simulate.solutions import SolutionCounter
from qnnc.simulate.vectors import as_weights
from qnnc.simulate.work import COUNTING, SECOND, Effort

CHEAP_WORK = SECOND / 20  # A count of this much work is always worth making.
ANNEALING_WORK = 2 * SECOND  # before a count of this much work, annealing raises the score to beat
DRAWS = 32  # So many of a count's solutions are scored, since some may lie well above its goal.


def best_score(problem: Problem, effort: Effort = COUNTING) -> int | None:
    """None if no vector has few enough non-zero weights. The effort limits all the counts together."""
    return prove_best(SolutionCounter(problem, effort))


def prove_best(counter: SolutionCounter) -> int | None:
    """Close the gap between a score that some vector reaches and a ceiling that none passes, by counts between them."""
    problem, rng = counter.problem, np.random.default_rng(0)
    smallest = problem.network.nest(min(variable.values, key=abs) for variable in problem.network.variables)
    reached = _highest(problem, [smallest])
    if reached is None:
        return None
    ceiling, work_left, annealed = problem.ceiling, counter.limit, False
    while reached < ceiling:
        # Take the lowest goal that is cheap to count. A low goal closes more of the gap, but a high one prunes more.
        affordable = max(CHEAP_WORK, 2 * counter.plan(ceiling).work)
        goal = reached + 1 if affordable <= 4 * work_left else ceiling
        while counter.plan(goal).work > affordable:
            goal = (goal + ceiling + 1) // 2
        work = counter.plan(goal).work
        if ANNEALING_WORK < work <= 2 * work_left and not annealed:
            from qnnc.simulate.bitsliced.annealing import anneal  # late, since small problems never need it

            found, annealed = as_weights(problem.network, anneal(problem, rng)[:1]), True
        elif work > work_left or (work > ANNEALING_WORK and counter.plan(reached + 1).work > 10 * work_left):
            raise WORK_LIMIT.error(
                f"the best score is from {reached} to {ceiling}; to prove which would pass the limit of "
                f"{counter.limit / SECOND:g} seconds of one core"
            )
        else:
            work_left -= work
            solutions = counter.solutions(goal)
            found = solutions.draw(rng, DRAWS if solutions.count else 0)
            ceiling = ceiling if found else goal - 1
        if (score := _highest(problem, found)) is not None:
            reached = max(reached, score)
    return reached


def _highest(problem: Problem, vectors: list[Weights]) -> int | None:
    allowed = [weights for weights in vectors if sparse_enough(problem, weights)]
    return int(scores(problem, allowed).max()) if allowed else None
