"""The methods that search every weight at once. Each sees measurements only, and checks them classically."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping

from qnnc.backends.protocol import Sampler
from qnnc.circuit.schedule import Schedule
from qnnc.compiler.searches import SearchAssembler
from qnnc.problem.evaluate import scores, sparse_enough
from qnnc.problem.method import Bbht, Best, Piecewise
from qnnc.problem.network import Weights
from qnnc.problem.problem import Problem
from qnnc.search.record import Charge, Epoch, Record, Session
from qnnc.simulate.arrays import slices
from qnnc.simulate.vectors import EVALUATED_AT_ONCE

# The default cut-off, in units of sqrt(N). A round of full length averages sqrt(N) / 2 calls and has about an even
# chance, so this allows some forty of them.
CALLS_PER_ROOT = 20
# By default, `best` first trains piecewise for about as many oracle calls as one long round, at a rough 256 an epoch.
# It skips a warm-up that would be very short, and caps a long one.
CALLS_PER_EPOCH = 256
LEAST_WARM_UP_EPOCHS, MOST_WARM_UP_EPOCHS = 100, 20_000


def check_candidates(problem: Problem, counts: Mapping[Weights | None, int], calls: int, record: Record) -> bool:
    """Record measurements of `calls` oracle calls each, keep the best, and say whether one met the goal."""
    goal, shots, hits = problem.goal, sum(counts.values()), 0
    candidates = [weights for weights in counts if weights is not None and sparse_enough(problem, weights)]
    candidates.sort(key=counts.__getitem__, reverse=True)
    size = len(problem.rows) * sum(layer.outputs for layer in problem.network.layers)
    for block in slices(len(candidates), EVALUATED_AT_ONCE / size):
        for weights, score in zip(candidates[block], scores(problem, candidates[block]).tolist(), strict=True):
            if score >= goal.at_least:
                hits += counts[weights]
            if record.weights is None or score > record.score:
                record.weights, record.score = weights, score
    record.rounds += 1
    record.searches += shots
    record.oracle_calls += shots * calls
    record.hits += hits
    record.shots_by_goal[goal.at_least] += shots
    if calls:
        record.amplified.add(goal.at_least)
    return hits > 0


def _round(problem: Problem, sampler: Sampler, schedule: Schedule, session: Session) -> bool:
    """Measure one circuit, record it, and say whether it met the goal."""
    record, before = session.record, session.record.score
    counts = Counter(sampler.measure(schedule, session.rng, session.shots))
    hit = check_candidates(problem, counts, schedule.calls, record)
    if session.assembler and problem.network.weight_qubits and schedule != Schedule(0):
        _charge_parts(session.assembler(problem), schedule, session)
    if session.sample and problem.network.weight_qubits:
        session.sample.add_search(problem, schedule)
    if session.keep:
        session.keep.add_search(problem, schedule)
    if session.trace:
        epoch = Epoch(
            epoch=record.epochs + record.rounds,
            layer="",
            node=None,
            goal=problem.goal.at_least,
            searches=session.shots,
            oracle_calls=session.shots * schedule.calls,
            updated=record.score > before,
            score=record.score,
            best=record.score,
        )
        session.trace(epoch)
    return hit


def _charge_parts(assembler: SearchAssembler, schedule: Schedule, session: Session) -> None:
    charges = session.record.charges
    for part in assembler.nested.parts(schedule):
        calls, old = session.shots * part.calls, charges.get(part.label, Charge(part.label, 0, 0, 0))
        charges[part.label] = Charge(part.label, old.calls + calls, old.cx + calls * part.cx, old.t + calls * part.t)


def grover(problem: Problem, schedule: Schedule, tries: int, session: Session) -> None:
    """Run one circuit until a measurement meets the goal."""
    sampler = session.backend.open(problem)
    for _ in range(tries):
        if _round(problem, sampler, schedule, session):
            return


def bbht(problem: Problem, method: Bbht, session: Session) -> bool:
    """Rounds of a random length (Boyer, Brassard, Hoyer and Tapp, arXiv:quant-ph/9605034), until one hits."""
    sampler, spent = session.backend.open(problem), 0
    cut_off = call_limit(problem, method.calls)
    schedule_of: Callable[[int], Schedule] = Schedule
    if method.nested:
        from qnnc.search.nested_rounds import NestedRounds

        schedule_of = NestedRounds(problem, session).schedule
    for bound in _bounds(problem.network.space, method.schedule):
        schedule = schedule_of(session.dice.randrange(bound))
        if spent + schedule.calls > cut_off:
            break
        spent += schedule.calls
        if _round(problem, sampler, schedule, session):
            return True
        session.progress(f"searching for a score of {problem.goal.at_least}", spent, cut_off)
    return False


def call_limit(problem: Problem, calls: int | None) -> int:
    return calls or CALLS_PER_ROOT * longest_round(problem.network.space)


def longest_round(space: int) -> int:
    """The bound on a round's iterations: sqrt(N), rounded up. It is at least 2, so that some rounds iterate."""
    return max(2, math.isqrt(space - 1) + 1)


def _bounds(space: int, schedule: str) -> Iterator[int]:
    """Each round's bound. The textbook's starts at 1 and grows by 6/5, and the uniform one starts at full length."""
    longest, numerator, denominator = longest_round(space), 1, 1
    while schedule == "textbook" and numerator < longest * denominator:
        yield -(-numerator // denominator)
        numerator, denominator = 6 * numerator, 5 * denominator
    while True:
        yield longest


def best(problem: Problem, method: Best, session: Session) -> None:
    """Ask for one more than the best score seen, until that fails (Durr and Hoyer, arXiv:quant-ph/9607014)."""
    record, top = session.record, problem.ceiling
    epochs = method.warm_up
    if epochs is None:
        epochs = min(longest_round(problem.network.space) // CALLS_PER_EPOCH, MOST_WARM_UP_EPOCHS)
        if epochs < LEAST_WARM_UP_EPOCHS:
            epochs = 0
    if epochs:
        from qnnc.search.piecewise import piecewise

        piecewise(problem, Piecewise(epochs, improve=True), session)
        record.notes.append(f"{record.epochs:,} piecewise epochs reached {record.score}, and the goal rose from there")
    while record.score < top:
        higher = problem.asking(record.score + 1 if record.weights else problem.lowest_score)
        if not bbht(higher, Bbht(calls=method.calls, nested=method.nested), session):
            calls = call_limit(problem, method.calls)
            record.notes.append(f"no score above {record.score} turned up in {calls:,} oracle calls")
            return
    record.notes.append(f"no network can score above {top} on these rows")
