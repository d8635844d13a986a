"""Code generation: from a chosen plan to reversible instructions, and from those to gates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from qnnc.circuit.circuit import Run
from qnnc.circuit.compact import CompactGates, expanded
from qnnc.circuit.gates import Gate, inverse
from qnnc.circuit.outlining import outline
from qnnc.circuit.passes import run_gate_passes
from qnnc.progress import Progress, reporting, silent
from qnnc.reversible.builder import InstructionBuilder
from qnnc.reversible.instructions import And, Instruction, Promise
from qnnc.reversible.lowering import Lowerer
from qnnc.synth.blocks import Plan
from qnnc.synth.computation import Computation

_CACHED_INSTRUCTIONS = 1 << 11  # bounds the memory: in a wide circuit hardly any instruction comes twice
# From these costs up, an oracle keeps its gates in short form. That makes them slower to read, and outlining misses a
# few merges of phase gates, so it is kept for the oracles whose time and memory would be noticed.
_LARGE_CX, _LARGE_T = 500_000, 20_000


def generate_code(plan: Plan, progress: Progress = silent) -> Computation:
    """The plan's instructions, and both halves as gates that have been through the passes."""
    computation = generate_instructions(plan, progress)
    is_large = plan.cost >= (_LARGE_T if computation.clifford_t else _LARGE_CX)
    outlines = is_large and not computation.clifford_t
    lowerer = Lowerer(computation.qubits, computation.clifford_t, outline if outlines else None)
    lowered, undoing_toffolis = _lower(computation, lowerer, progress)
    optimized = run_gate_passes(lowered, computation.clifford_t, progress)
    del lowered  # the gates of a large oracle are most of its memory

    def finished(short: Sequence[Gate]) -> Sequence[Gate]:
        if is_large:
            return CompactGates(short)
        return expanded(short) if computation.clifford_t else short

    compute, uncompute = [], []
    for run, toffolis in zip(optimized, undoing_toffolis, strict=True):
        compute.append(Run(run.stage, finished(run.gates), run.node, run.toffolis))
        uncompute.append(Run(run.stage, finished(inverse(run.gates)), run.node, toffolis))
    return replace(computation, compute=compute, uncompute=uncompute[::-1])


def generate_instructions(plan: Plan, progress: Progress = silent) -> Computation:
    """The plan's instructions, with no gates yet."""
    qubits, sequence, clifford_t = plan.qubits, plan.sequence, plan.sequence.clifford_t
    builder = InstructionBuilder(sequence.inputs, clifford_t, first_rematerialised=qubits)
    results = sequence.record(reporting(plan.decisions(), "building the oracle", progress), builder)
    assert builder.peak <= qubits, "the plan was priced at another width than it was built"
    return Computation(
        qubits=qubits,
        inputs=sequence.inputs,
        instructions=builder.instructions,
        compute=(),
        uncompute=(),
        results=results,
        spare=tuple(range(builder.top, qubits)),
        strategy=sequence.strategy,
        clifford_t=clifford_t,
        graph=sequence.graph,
        origins=builder.origins,
        sections=builder.sections,
    )


def _lower(computation: Computation, lowerer: Lowerer, progress: Progress) -> tuple[list[Run], list[int]]:
    """A run for each stretch of instructions of one origin, and how many Toffolis it takes to undo each run."""
    known: dict[Instruction, list[Gate]] = {}  # equal instructions are lowered once, and share their gates in memory
    runs, undoing_toffolis, start = [], [], 0
    for (stage, node), origins in groupby(reporting(computation.origins, "lowering to gates", progress)):
        stop = start + len(list(origins))
        instructions, start = computation.instructions[start:stop], stop
        gates: list[Gate] = []
        for instruction in instructions:
            gates += known.get(instruction) or _lower_and_keep(instruction, lowerer, known)
        promises = [instruction.fresh for instruction in instructions if isinstance(instruction, And)]
        doing = undoing = len(promises)
        if computation.clifford_t:
            # An AND that leaves its target at 0 is lowered to a measurement, so it is no Toffoli.
            doing -= promises.count(Promise.ZERO_AFTER)
            undoing -= promises.count(Promise.ZERO_BEFORE)
        runs.append(Run(stage, gates, node, doing))
        undoing_toffolis.append(undoing)
    return runs, undoing_toffolis


def _lower_and_keep(instruction: Instruction, lowerer: Lowerer, known: dict[Instruction, list[Gate]]) -> list[Gate]:
    gates = lowerer.compact_gates(instruction)
    if not lowerer.depends_on_history(instruction):
        if len(known) == _CACHED_INSTRUCTIONS:
            known.clear()
        known[instruction] = gates
    return gates
