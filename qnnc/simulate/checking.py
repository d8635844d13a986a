"""Hold an oracle against the evaluator: its reversible steps in lanes, and its lowered gates on a sparse state."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from qnnc.circuit.gates import Gate
from qnnc.problem.problem import Problem
from qnnc.progress import Progress, silent
from qnnc.simulate.arrays import Array, merge_equal, slices, unpack
from qnnc.simulate.lanes.netlist import Netlist, Program
from qnnc.simulate.lanes.reference import reference
from qnnc.simulate.lanes.running import as_planes, run
from qnnc.simulate.lanes.sweeping import Sweeps
from qnnc.simulate.lanes.tracing import trace
from qnnc.simulate.sparse import LostError, follow
from qnnc.simulate.vectors import as_bits, as_weights, meeting, mutated, radices, uniform
from qnnc.simulate.work import SECOND, VERIFYING_SECONDS
from qnnc.synth.computation import Computation

SAMPLED_RANKS = 1 << 23  # vectors x slots, where the steps are not run on all
MOST_SAMPLED = 1 << 17
GATES_A_REPORT = 10_000
TOLERANCE = 1e-6
STEPS, GATES = "reversible steps", "lowered gates"
_FAULTY, _MARKED = 0, 1


@dataclass(frozen=True)
class Check:
    subject: str
    vectors: int  # how many were tried
    exhaustive: bool
    marked: int  # how many of them meet the goal
    fault: str | None


def check_steps(
    problem: Problem,
    computation: Computation,
    tried: Array,
    executor: Executor | None = None,
    progress: Progress = silent,
    seconds: float = VERIFYING_SECONDS,
) -> Check:
    """The marks, and the promises of zeros: on every vector if the limit allows, else on many around `tried`."""
    network, sizes, rng = problem.network, radices(problem.network), np.random.default_rng(0)
    netlist = Netlist(network.weight_qubits)
    traced, meets = trace(netlist, computation), reference(netlist, problem).meets
    faults = {**traced.faults, netlist.xor(traced.marks, meets): "the steps and the evaluator disagree on the mark"}
    sweeps = Sweeps(netlist.program([netlist.any(faults), meets]), sizes)
    if len(astray := tried[_outputs(sweeps.program, sizes, tried)[_MARKED] != meeting(problem, tried)]):
        return Check(STEPS, len(tried), False, 0, f"the check's own netlist is wrong, {_at(problem, astray[0])}")
    if exhaustive := sweeps.work <= seconds * SECOND:
        tally = sweeps.tally(executor, progress, "verifying")
        vectors, marked = network.space, int(tally[:, _MARKED].sum())
        faulty = sweeps.draw(tally, _FAULTY, rng, 1) if tally[:, _FAULTY].any() else tried[:0]
    else:
        more = min(MOST_SAMPLED, SAMPLED_RANKS // len(sizes)) // 2
        sample = np.vstack([tried, mutated(sizes, rng.choice(tried, more), rng), uniform(network, rng, more)])
        sample = sample[merge_equal(sample)[0]]
        found = _outputs(sweeps.program, sizes, sample)
        vectors, marked, faulty = len(sample), int(found[_MARKED].sum()), sample[found[_FAULTY]][:1]
    fault = None
    if len(faulty):
        first = _outputs(netlist.program(list(faults)), sizes, faulty).argmax()
        fault = f"{list(faults.values())[first]}, {_at(problem, faulty[0])}"
    return Check(STEPS, vectors, exhaustive, marked, fault)


def _outputs(program: Program, sizes: Sequence[int], ranks: Array) -> Array:
    return unpack(run(program, as_planes(as_bits(sizes, ranks)))[0], len(ranks))


def check_gates(
    problem: Problem, gates: Sequence[Gate], qubits: int, tried: Array, progress: Progress = silent
) -> Check:
    """That the gates give exactly -1 on solutions and +1 elsewhere, and leave every qubit as it was."""
    marked = meeting(problem, tried)
    fault = _gate_fault(problem, _reported(gates, progress), qubits, tried, marked)
    return Check(GATES, len(tried), len(tried) == problem.network.space, int(marked.sum()), fault)


def _reported(gates: Sequence[Gate], progress: Progress) -> Iterator[Gate]:
    for part in slices(len(gates), GATES_A_REPORT):
        yield from gates[part]
        progress("following the gates", part.stop, len(gates))


def _gate_fault(problem: Problem, gates: Iterable[Gate], qubits: int, tried: Array, marked: Array) -> str | None:
    weights = as_bits(radices(problem.network), tried)
    starts = np.pad(weights, ((0, qubits - len(weights)), (0, 0)))
    try:
        ends, amplitudes = follow(gates, starts)
    except LostError as lost:
        return str(lost)
    if len(changed := np.argwhere(ends != starts)):
        qubit, vector = changed[0]
        return f"qubit {qubit} does not end as it began, {_at(problem, tried[vector])}"
    signs = np.where(marked, -1, 1)
    if len(wrong := np.flatnonzero(abs(amplitudes - signs) > TOLERANCE)):
        return f"the amplitude is {amplitudes[wrong[0]]:.4f}, not {signs[wrong[0]]:+}, {_at(problem, tried[wrong[0]])}"
    return None


def _at(problem: Problem, ranks: Array) -> str:
    layers = zip(problem.network.layers, as_weights(problem.network, ranks[None])[0], strict=True)
    return "at " + "; ".join(
        f"{layer.name} = " + " ".join(f"[{', '.join(map(str, node))}]" for node in nodes) for layer, nodes in layers
    )
