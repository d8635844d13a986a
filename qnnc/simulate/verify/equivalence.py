"""Check gates against a predicate: they must give -1 where it holds and +1 elsewhere, and change no qubit.

The gates are lifted to a netlist, which is run bit-sliced on every vector or on a large sample. Gates that cannot be
lifted are simulated numerically on the test vectors. That simulation also confirms and describes each fault that the
netlist finds.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qnnc.circuit.gates import Gate
from qnnc.simulate.arrays import Array
from qnnc.simulate.bitsliced.netlist import TRUE, Netlist
from qnnc.simulate.vectors import as_bits, numbered
from qnnc.simulate.verify.affine_forms import CannotLiftError
from qnnc.simulate.verify.checking import TOLERANCE, Check, Predicate, find_fault, gate_fault, outputs
from qnnc.simulate.verify.lifting import lift
from qnnc.simulate.work import VERIFYING, Effort

SAMPLE = 512  # random vectors that guide the lifting, beside the test vectors
GATES_TIMES_VECTORS = 1 << 28  # bounds the test vectors of the numerical simulation
FEWEST_FOLLOWED, MOST_FOLLOWED = 256, 1 << 20
GATE_SECONDS = 20e-9  # to simulate one gate on one vector; see `work` on such constants
UP_TO_PHASE = "the signs are right up to a global phase, which matters only if the oracle is controlled"


def check_equivalence(
    subject: str,
    gates: Sequence[Gate],
    predicate: Predicate,
    *,
    up_to_phase: bool = False,
    effort: Effort = VERIFYING,
) -> Check:
    """The predicate's inputs are the first qubits, and all the others start at 0."""
    if predicate.signal is None:
        return _simulate(subject, gates, predicate, up_to_phase, effort, "the predicate has no netlist")
    sizes, test_vectors = predicate.sizes, predicate.test_vectors
    netlist = Netlist(predicate.qubits)
    holds = predicate.signal(netlist)
    sample = np.vstack([test_vectors, np.random.default_rng(0).integers(sizes, size=(SAMPLE, len(sizes)))])
    try:
        lifted = lift(netlist, gates, as_bits(sizes, sample), effort.progress)
    except CannotLiftError as reason:
        reason.__traceback__ = None  # It holds the forms, which may be large.
        return _simulate(subject, gates, predicate, up_to_phase, effort, str(reason))

    # What is left of the phase, once the predicate's sign is taken out, must be the same on every vector.
    residual = [*lifted.phase[:-1], netlist.xor(lifted.phase[-1], holds)]
    first = outputs(netlist.program(residual), sizes, test_vectors[:1])[:, 0].tolist()
    angle = lifted.constant + math.tau * sum(bit << place for place, bit in enumerate(first)) / (1 << len(first))
    exact = abs(cmath.exp(1j * angle) - 1) < TOLERANCE
    differences = [signal ^ bit for signal, bit in zip(residual, first, strict=True)]
    faulty = netlist.any([*lifted.assumptions, *lifted.changes.values(), *differences])
    if not (exact or up_to_phase):
        faulty = TRUE
    check, suspects = find_fault(subject, netlist, faulty, holds, predicate, effort)
    if check.fault or not len(suspects):
        return replace(check, note=None if exact or check.fault else UP_TO_PHASE)
    if fault := gate_fault(predicate, gates, np.vstack([test_vectors[:1], suspects]), up_to_phase and not exact)[0]:
        return replace(check, fault=fault)
    # The gates are right on the suspects, so it was one of the lifting's assumptions that failed there.
    return _simulate(subject, gates, predicate, up_to_phase, effort, "a qubit stays in superposition on some vectors")


def _simulate(
    subject: str,
    gates: Sequence[Gate],
    predicate: Predicate,
    up_to_phase: bool,
    effort: Effort,
    reason: str,
) -> Check:
    """Check the gates numerically, on every vector if that is affordable. `reason` says why no netlist serves."""
    tried: Array = predicate.test_vectors
    if len(tried) * len(gates) > GATES_TIMES_VECTORS:
        most = max(GATES_TIMES_VECTORS // len(gates), FEWEST_FOLLOWED)
        tried = np.random.default_rng(0).permutation(tried)[:most]
    fault, exact = gate_fault(predicate, gates, tried, up_to_phase, effort.progress)
    affordable = predicate.space <= MOST_FOLLOWED and predicate.space * len(gates) * GATE_SECONDS <= effort.seconds
    if affordable and not fault and len(tried) < predicate.space:
        tried = numbered(predicate.sizes, np.arange(predicate.space))
        fault, exact = gate_fault(predicate, gates, tried, up_to_phase, effort.progress)
    exhaustive, notes = len(tried) == predicate.space, []
    if not (fault or exhaustive):
        notes.append(f"the gates were followed numerically, on the test vectors alone, because {reason}")
    if not (fault or exact):
        notes.append(UP_TO_PHASE)
    marked = int(predicate.evaluate(tried).sum())
    return Check(subject, len(tried), exhaustive, marked, fault, note="; ".join(notes) or None)
