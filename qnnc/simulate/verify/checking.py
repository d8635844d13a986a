"""The predicate that an oracle must mark, and the two ways to test it: bit-sliced, or by simulating its gates."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from qnnc.circuit.gates import Gate
from qnnc.diagnostics import QnncError
from qnnc.problem.problem import Problem
from qnnc.progress import Progress, silent
from qnnc.simulate.arrays import Array, merge_equal, slices, unpack
from qnnc.simulate.bitsliced.netlist import Bytecode, Netlist
from qnnc.simulate.bitsliced.reference import reference
from qnnc.simulate.bitsliced.running import as_planes, run
from qnnc.simulate.bitsliced.sweeping import Sweeps
from qnnc.simulate.bitsliced.tracing import trace
from qnnc.simulate.errors import NOT_CHECKED
from qnnc.simulate.sparse import MOST_ENTANGLED, NotClassicalError, TooEntangledError, follow, return_amplitudes
from qnnc.simulate.vectors import as_bits, as_weights, meeting, mutated, radices
from qnnc.simulate.work import VERIFYING, Effort
from qnnc.synth.computation import Computation

# A sample has at most this many vectors, and at most this many vectors times weights.
MOST_SAMPLED, SAMPLED_RANKS = 1 << 17, 1 << 23
MOST_SUSPECTS = 8
# The sizes of the batches of vectors in the numerical simulation.
FIRST_FOLLOWED, FOLLOWED_AT_ONCE, SUMMED_AT_ONCE = 16, 4096, 256
FEW_ENTANGLED = 3  # qubits in a cluster that is quick to simulate on a whole batch
MOST_ABANDONED = 256  # vectors that could not be simulated, after which the search for a fault stops
GATES_PER_REPORT = 10_000
TOLERANCE = 1e-6
INSTRUCTIONS = "reversible steps"
_FAULTY, _MARKED = 0, 1  # the outputs of the program that `find_fault` runs


@dataclass(frozen=True)
class Check:
    subject: str
    vectors: int  # how many were tried
    exhaustive: bool  # only then is the check a proof
    marked: int  # how many of them meet the goal
    fault: str | None
    extent: str | None = None  # what was tried, where that is not weight vectors
    note: str | None = None


@dataclass(frozen=True, eq=False)
class Predicate:
    """Which vectors a phase oracle must mark. A vector has a rank for each weight, which that weight's qubits hold."""

    sizes: list[int]  # how many values each weight has
    test_vectors: Array  # some that satisfy the predicate, and some that nearly do
    evaluate: Callable[[Array], Array]  # whether each vector satisfies it
    signal: Callable[[Netlist], int] | None  # builds it in a netlist. Without that, a large oracle is only sampled
    describe: Callable[[Array], str]  # one vector, for a message

    @classmethod
    def of(cls, problem: Problem, test_vectors: Array) -> Predicate:
        """The predicate "these weights meet the goal"."""

        def signal(netlist: Netlist) -> int:
            return reference(netlist, problem).meets

        return cls(
            radices(problem.network), test_vectors, partial(meeting, problem), signal, partial(weights_text, problem)
        )

    @property
    def space(self) -> int:
        return math.prod(self.sizes)

    @property
    def qubits(self) -> int:
        return sum((size - 1).bit_length() for size in self.sizes)


def find_fault(
    subject: str,
    netlist: Netlist,
    faulty: int,
    holds: int,
    predicate: Predicate,
    effort: Effort,
) -> tuple[Check, Array]:
    """Search for vectors on which the signal `faulty` is 1, and return a few of them beside the check.

    `holds` is the predicate's signal. The netlist runs first on the test vectors, then on a sample around them, and
    last on every vector if the effort allows.
    """
    sizes, test_vectors, rng = predicate.sizes, predicate.test_vectors, np.random.default_rng(0)
    sweeps = Sweeps(netlist.program([faulty, holds], fuse_xors=True), sizes)
    found = outputs(sweeps.program, sizes, test_vectors)
    if len(disagreeing := test_vectors[found[_MARKED] != predicate.evaluate(test_vectors)]):
        fault = f"the check's own netlist is wrong, at {predicate.describe(disagreeing[0])}"
        return Check(subject, len(test_vectors), False, 0, fault), disagreeing
    sample = test_vectors
    if len(test_vectors) < predicate.space and not found[_FAULTY].any():
        more = min(MOST_SAMPLED, SAMPLED_RANKS // len(sizes), predicate.space) // 2
        # Most faults show only near a solution, so each solution is a centre several times.
        centres = np.vstack([test_vectors, *[test_vectors[found[_MARKED]]] * 8])
        near = mutated(sizes, rng.choice(centres, 3 * more // 2), rng)
        sample = np.vstack([test_vectors, near, rng.integers(sizes, size=(more // 2, len(sizes)))])
        sample = sample[merge_equal(sample)[0]]
        found = outputs(sweeps.program, sizes, sample)
    check = Check(subject, len(sample), len(sample) == predicate.space, int(found[_MARKED].sum()), None)
    if check.exhaustive or found[_FAULTY].any() or sweeps.work > effort.limit:
        return check, sample[found[_FAULTY]][:MOST_SUSPECTS]
    ones = sweeps.count_ones(effort, "verifying")
    suspects = sweeps.draw(ones, _FAULTY, rng, MOST_SUSPECTS) if ones[:, _FAULTY].any() else test_vectors[:0]
    return Check(subject, predicate.space, True, int(ones[:, _MARKED].sum()), None), suspects


def outputs(program: Bytecode, sizes: Sequence[int], ranks: Array) -> Array:
    """The program's outputs on these vectors, as outputs x vectors."""
    return unpack(run(program, as_planes(as_bits(sizes, ranks)))[0], len(ranks))


def check_instructions(
    problem: Problem,
    computation: Computation,
    tried: Array,
    effort: Effort = VERIFYING,
) -> Check:
    """Check that the reversible instructions mark just the solutions, and that each qubit promised to be 0 is 0.

    They run on every vector if the effort allows, and else on a sample around `tried`.
    """
    predicate, netlist = Predicate.of(problem, tried), Netlist(problem.network.weight_qubits)
    traced, meets = trace(netlist, computation), reference(netlist, problem).meets
    faults = {**traced.faults, netlist.xor(traced.marks, meets): "the steps and the evaluator disagree on the mark"}
    check, faulty = find_fault(INSTRUCTIONS, netlist, netlist.any(faults), meets, predicate, effort)
    if check.fault or not len(faulty):
        return check
    first = outputs(netlist.program(list(faults)), predicate.sizes, faulty[:1]).argmax()
    return replace(check, fault=f"{list(faults.values())[first]}, at {predicate.describe(faulty[0])}")


def gate_fault(
    predicate: Predicate, gates: Sequence[Gate], tried: Array, up_to_phase: bool, progress: Progress = silent
) -> tuple[str | None, bool]:
    """Simulate the gates numerically. Return the first fault, and whether the global phase is exactly 1.

    With `up_to_phase`, the first vector of `tried` sets the global phase that all the others must have.
    """
    phase, first = None if up_to_phase else 1.0, tried[0]
    for batch, starts, result in _simulated(predicate, gates, tried, progress):
        if isinstance(result, NotClassicalError):
            place = "" if result.state is None else f", at {predicate.describe(batch[result.state])}"
            return f"{result}{place}", True
        ends, amplitudes = result
        if len(changed := np.argwhere(ends != starts)):
            qubit, vector = changed[0]
            return f"qubit {qubit} does not end as it began, at {predicate.describe(batch[vector])}", True
        if len(leaking := np.flatnonzero(abs(amplitudes) < 1 - TOLERANCE)):
            fault = f"the state ends as it began with a probability of only {abs(amplitudes[leaking[0]]) ** 2:.6f}"
            return f"{fault}, at {predicate.describe(batch[leaking[0]])}", True
        signs = np.where(predicate.evaluate(batch), -1, 1)
        if phase is None:
            phase, first = amplitudes[0] * signs[0], batch[0]
        amplitudes = amplitudes / phase
        if len(wrong := np.flatnonzero(abs(amplitudes - signs) > TOLERANCE)):
            fault = f"the amplitude is {amplitudes[wrong[0]]:.4f}, not {signs[wrong[0]]:+}"
            fault += f", at {predicate.describe(batch[wrong[0]])}"
            if abs(phase - 1) > TOLERANCE:
                fault += f", if the global phase makes it right at {predicate.describe(first)}"
            return fault, True
    return None, phase is None or bool(abs(phase - 1) < TOLERANCE)


def _simulated(
    predicate: Predicate, gates: Sequence[Gate], tried: Array, progress: Progress
) -> Iterator[tuple[Array, Array, tuple[Array, Array] | NotClassicalError]]:
    """Yield batches of vectors, each with its starting states and the result of `follow` on them.

    Vectors that cannot be simulated are left out at first, since others may show a fault. If none does, this raises.
    """
    qubits = {qubit for _, operands, _ in set(gates) for qubit in operands}
    # The outcomes of measurements have negative numbers, so they take the last rows.
    rows = max([predicate.qubits - 1, *qubits]) + 1 - min([0, *qubits])

    def states_of(batch: Array) -> Array:
        return np.pad(as_bits(predicate.sizes, batch), ((0, rows - predicate.qubits), (0, 0)))

    batches, number = [tried[part] for part in slices(len(tried), FOLLOWED_AT_ONCE)], 0
    for most_entangled in (FEW_ENTANGLED, MOST_ENTANGLED):
        try:
            while number < len(batches):
                batch, starts = batches[number], states_of(batches[number])
                yield batch, starts, follow(_reported(gates, progress, number, len(batches)), starts, most_entangled)
                number += 1
            return
        except NotClassicalError as error:
            yield batch, starts, error
            return
        except TooEntangledError:
            # Large clusters are slow to simulate and often mean a fault, so a few vectors go first from here on.
            if len(batch) > 4 * FIRST_FOLLOWED:
                batches.insert(number, batch[:FIRST_FOLLOWED])
    abandoned = 0
    for later, batch in enumerate(batches[number:], number):
        starts = states_of(batch)
        for part in slices(len(batch), SUMMED_AT_ONCE):
            amplitudes = return_amplitudes(gates, starts[:, part])
            known = ~np.isnan(amplitudes)
            if known.any():
                states = starts[:, part][:, known]
                yield batch[part][known], states, (states, amplitudes[known])
            abandoned += int((~known).sum())
            if abandoned > MOST_ABANDONED:
                raise _not_checked()
            progress("following the gates", later * len(batch) + part.stop, len(batches) * len(batch))
    if abandoned:
        raise _not_checked()


def _not_checked() -> QnncError:
    return NOT_CHECKED.error(
        "the circuit is not checked: it entangles too many qubits at once to be simulated",
        "it may be right or wrong; verify it before the optimisation that put its controls in superposition",
    )


def _reported(gates: Sequence[Gate], progress: Progress, batch: int, batches: int) -> Iterator[Gate]:
    for part in slices(len(gates), GATES_PER_REPORT):
        yield from gates[part]
        progress("following the gates", batch * len(gates) + part.stop, batches * len(gates))


def weights_text(problem: Problem, ranks: Array) -> str:
    layers = zip(problem.network.layers, as_weights(problem.network, ranks[None])[0], strict=True)
    return "; ".join(
        f"{layer.name} = " + " ".join(f"[{', '.join(map(str, node))}]" for node in nodes) for layer, nodes in layers
    )
