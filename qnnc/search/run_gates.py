"""The gates of a whole run, from compiling all of its circuits or a sample of them.

The sampled rounds are put in order of size, and those at evenly spread quantiles of the run's work are compiled. Their
mean gates for each unit of size stand for the whole run.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, astuple, dataclass, field
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from qnnc.circuit.cost import Cost, Counts
from qnnc.circuit.depth import circuit_cost
from qnnc.circuit.schedule import Schedule
from qnnc.compiler.compiling import assemble
from qnnc.compiler.searches import SearchAssembler
from qnnc.diagnostics import counted
from qnnc.problem.problem import Problem
from qnnc.progress import Progress, silent
from qnnc.search.round_sample import Round, RoundSample
from qnnc.simulate.arrays import Array
from qnnc.synth.computation import Objective, SynthesisOptions
from qnnc.synth.objectives import LAPTOP_QUBITS
from qnnc.tables import magnitude

MOST_LAPTOP_ROWS = 32  # of a step; one with more has too many gates to simulate at any width
COMPILING_SECONDS = 1.0  # nominal, for the circuits of one run
FEWEST_COMPILED, MOST_COMPILED = 3, 63
ACCEPTABLE_ERROR = 0.3  # An estimate with a higher relative standard error is worth more compiling.
# Time is modelled and not measured, so that the sample is the same on every machine. The figures are only rough.
# Compiling takes about this long for each circuit, and for each unit of its size.
_CIRCUIT_SECONDS, _UNIT_SECONDS = 0.01, 1e-4
# The same once it is compiled: for each unit, and for each gate. The objectives that spend qubits freely plan longer.
_LOWERING_SECONDS = 1e-5
_GATE_SECONDS: dict[Objective, float] = {"balanced": 3e-6, "qubits": 3e-6, "cx": 2e-5, "t": 2e-5, "depth": 2e-5}
# The van der Corput sequence, 1/2, 1/4, 3/4, 1/8 ...: wherever it is cut off, it is evenly spread.
_QUANTILES = [int(f"{number:06b}"[::-1], 2) / 64 for number in range(1, MOST_COMPILED + 1)]
_LABEL = "compiling the run's circuits"

Assemble: TypeAlias = Callable[[Problem, bool], SearchAssembler]  # given a problem, and whether it is a step


def assemble_round(
    problem: Problem, is_step: bool, objective: Objective, max_qubits: int | None, input_names: Sequence[str] = ()
) -> SearchAssembler:
    """Compile one round's oracle as `compile` would.

    The one difference is that `balanced` does not squeeze a step of many rows into a laptop's qubits.
    """
    options = SynthesisOptions(objective, max_qubits)
    if is_step and options == SynthesisOptions() and problem.integers.distinct_inputs > MOST_LAPTOP_ROWS:
        # With a laptop's qubits all reserved, `balanced` takes the knee of the frontier.
        options = options.reserving(LAPTOP_QUBITS)
    return assemble(problem, options, input_names)


@dataclass(frozen=True)
class RunGates:
    """What all the circuits of a run execute, over all their shots. Their depths are added up."""

    circuits: int
    oracle_calls: int
    qubits: int  # of the widest circuit that was compiled
    total: Cost
    compiled: int  # how many different oracles were compiled
    sampled: bool  # whether they are only a sample, so that `total` is an estimate
    standard_error: float  # of that estimate's gates, as a share of them
    typical: Round = field(repr=False, compare=False)  # of those compiled, the median in gates

    @property
    def counts(self) -> Counts:
        return Counts(*(getattr(self.total, name) for name in Counts._fields))

    def to_json(self) -> dict[str, Any]:
        names = ("circuits", "oracle_calls", "qubits", "compiled", "sampled", "standard_error")
        return {**{name: getattr(self, name) for name in names}, **asdict(self.total)}

    def describe(self) -> str:
        circuits, total = counted(self.circuits, "circuit"), self.total
        if not self.sampled:
            return f"{total.cx:,} CX and {total.t:,} T, in {circuits} of up to {counted(self.qubits, 'qubit')}"
        return (
            f"about {magnitude(total.cx)} CX and {magnitude(total.t)} T in {circuits}, "
            f"from a seeded sample of {self.compiled:,} with up to {counted(self.qubits, 'qubit')} "
            f"(standard error {self.standard_error:.0%})"
        )


class _Priced(NamedTuple):
    round: Round
    qubits: int
    fixed: Array  # the `Cost` of preparing and measuring
    call: Array  # that of each oracle call
    folded: bool  # the compiler decided the goal from the ranges of the sums, so that the oracle has no gates
    objective: Objective

    @property
    def gates_per_call(self) -> float:
        return float(Cost(*self.call).gates)


def least_seconds(sample: RoundSample) -> float:
    """About how long `run_gates` takes at the least."""
    weighted = sample.weighted_rounds()
    oracles = min(FEWEST_COMPILED, len({each.problem for each, _ in weighted}))
    return oracles * sum(_seconds(each) * weight for each, weight in weighted) / max(sample.calls, 1)


def run_gates(
    sample: RoundSample,
    assemble: Assemble,
    *,
    shots: int = 1,
    runs: int = 1,
    seconds: float = COMPILING_SECONDS,
    patience: float = 10,
    progress: Progress = silent,
) -> RunGates | None:
    """The gates of the run, or of the mean run where the sample is of several. None where no circuit was run.

    It compiles for about `seconds`, or for up to `patience` times that while the estimate is still rough.
    """
    if not sample.first:
        return None
    weighted = sorted(sample.weighted_rounds(), key=lambda each: (each[0].size, each[0].number)) or [(sample.first, 0)]
    price = _pricing(assemble, len(weighted) > 1)
    sampled = not _can_compile_all(sample, [each for each, _ in weighted], seconds)
    if not sampled:
        priced: list[_Priced] = []
        for each, _ in weighted:
            progress(_LABEL, len(priced), len(weighted))
            priced.append(price(each))
        calls, error = np.array([weight for _, weight in weighted]), 0.0
    else:
        priced, calls, error = _price_some(weighted, price, seconds, patience, progress)
        if not sample.is_complete:
            error = math.hypot(error, _relative_error([each.size * weight for each, weight in weighted], len(weighted)))
    total = calls @ [each.call for each in priced] + sample.circuits * np.mean([each.fixed for each in priced], axis=0)
    with_oracle = [each for each in priced if not each.folded] or priced
    with_oracle.sort(key=lambda each: (each.gates_per_call, each.round.schedule.calls))
    return RunGates(
        circuits=max(1, round(sample.circuits / runs)),
        oracle_calls=round(sample.calls * shots / runs),
        qubits=max(each.qubits for each in priced),
        total=Cost(*(round(figure) for figure in (total * shots / runs).tolist())),
        compiled=len({each.round.problem for each in priced}),
        sampled=sampled,
        standard_error=error,
        typical=with_oracle[len(with_oracle) // 2].round,
    )


def _pricing(assemble: Assemble, is_one_of_many: bool) -> Callable[[Round], _Priced]:
    assemble = cache(assemble)

    @cache
    def figures(problem: Problem, is_step: bool, schedule: Schedule) -> tuple[int, Array, Array, bool, Objective]:
        assembler = assemble(problem, is_step)
        circuit = assembler.search(schedule)
        whole, fixed = (
            np.array(astuple(circuit_cost(each)), float) for each in (circuit, assembler.search(Schedule(0)))
        )
        call = (whole - fixed) / max(schedule.calls, 1)
        return circuit.qubits, fixed, call, not assembler.computation.results, assembler.options.objective

    def price(each: Round) -> _Priced:
        # Plain iterations are all alike, so rounds of any length can share one.
        is_plain = is_one_of_many and each.schedule == Schedule(each.schedule.iterations)
        return _Priced(each, *figures(each.problem, each.is_step, Schedule(1) if is_plain else each.schedule))

    return price


def _can_compile_all(sample: RoundSample, rounds: list[Round], seconds: float) -> bool:
    distinct = {each.problem: _seconds(each) for each in rounds}
    if len(distinct) == 1 and (sample.is_complete or not any(each.schedule.nesting for each in rounds)):
        return True
    return sample.is_complete and len(distinct) <= MOST_COMPILED and sum(distinct.values()) <= seconds


def _price_some(
    weighted: list[tuple[Round, float]],
    price: Callable[[Round], _Priced],
    seconds: float,
    patience: float,
    progress: Progress,
) -> tuple[list[_Priced], Array, float]:
    """Some rounds, the oracle calls of each that make up the run's work, and the relative standard error."""
    rounds = [each for each, _ in weighted]
    work = np.array([each.size * weight for each, weight in weighted])
    quantiles = (work.cumsum() - work / 2) / work.sum()
    kept = [at for at, each in enumerate(rounds) if each.problem]
    # Large steps are priced from smaller ones, so long as those hold a quarter of the work.
    slowest = max(seconds / 4, _seconds(rounds[quantiles.searchsorted(0.25)]))
    choices = np.array([at for at in kept if _seconds(rounds[at]) <= slowest] or kept[:1])
    quantiles /= work[: choices[-1] + 1].sum() / work.sum()
    priced: list[_Priced] = []
    spent = {}  # the modelled seconds for each distinct oracle
    for quantile in _QUANTILES:
        progress(_LABEL, len(priced), len(priced) + 1)
        priced.append(last := price(rounds[choices[abs(quantiles[choices] - quantile).argmin()]]))
        # The time goes on lowering the rows, and then on the gates that are left.
        lowering = _CIRCUIT_SECONDS + _LOWERING_SECONDS * last.round.size
        spent[last.round.problem] = lowering + _GATE_SECONDS[last.objective] * last.gates_per_call
        error = _relative_error([each.gates_per_call / each.round.size for each in priced], len(spent))
        is_rough = error > ACCEPTABLE_ERROR or all(each.folded for each in priced)
        if len(priced) >= FEWEST_COMPILED and sum(spent.values()) >= seconds * (patience if is_rough else 1):
            break
    return priced, np.array([work.sum() / len(priced) / each.round.size for each in priced]), error


def _seconds(each: Round) -> float:
    return _CIRCUIT_SECONDS + _UNIT_SECONDS * each.size


def _relative_error(values: list[float], independent: int) -> float:
    """The standard error of their mean, as a share of it. Only so many of them are independent draws."""
    if len(values) < 2 or not any(values):
        return 0.0
    return float(np.std(values, ddof=1) / np.mean(values) / math.sqrt(independent))
