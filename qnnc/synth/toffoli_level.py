"""A computation in x, cx and ccx alone, with its gates kept apart by data row and by node."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from qnnc.circuit.circuit import Run
from qnnc.circuit.cost import counts_of
from qnnc.circuit.gates import Gate
from qnnc.circuit.passes.cancellation import cancel_all_pairs
from qnnc.ir.literals import qubit_of
from qnnc.reversible.instructions import Instruction
from qnnc.reversible.toffoli_lowering import toffoli_gates
from qnnc.synth.computation import Computation


@dataclass(frozen=True, eq=False)
class RowRun(Run):
    """A run that knows which data rows it scores. One with no rows serves them all."""

    rows: tuple[int, ...] = ()
    undoes: bool = False

    def inverse(self) -> RowRun:
        """Each of x, cx and ccx is its own inverse."""
        return replace(self, gates=self.gates[::-1], undoes=not self.undoes)


def at_toffoli_level(computation: Computation, added_qubits: int = 0) -> Computation:
    """Lower the same instructions again. `added_qubits` lie outside the computation, and may join its sign."""
    assert computation.clifford_t, "only the strategies for Clifford+T keep to ANDs and XORs"
    compute = [run for run in _runs(computation) if run.gates]
    uncompute = [run.inverse() for run in reversed(compute)]
    results = [qubit_of(result) for result in computation.results or ()]
    qubits = 1 + max([computation.inputs - 1, *results, *(max(run.touched) for run in compute)])
    spare = tuple(qubit for qubit in computation.spare if qubit < qubits)
    # A sign on four qubits or more is cheapest with one clean ancilla, and impossible with no other qubit at all.
    wants_ancilla = len(results) + added_qubits > 3 and not spare
    if wants_ancilla and (computation.spare or len(results) == qubits):
        qubits, spare = qubits + 1, (qubits,)
    return replace(computation, qubits=qubits, spare=spare, compute=compute, uncompute=uncompute, level="toffoli")


def _runs(computation: Computation) -> Iterator[RowRun]:
    instructions, sections = computation.instructions, computation.sections
    known: dict[Instruction, list[Gate]] = {}
    stops = [*(section.start for section in sections), len(instructions)][1:]
    for section, stop in zip(sections, stops, strict=True):
        for (stage, node), places in groupby(range(section.start, stop), computation.origins.__getitem__):
            own = [instructions[place] for place in places]
            # Undoing is spelled as the exact mirror image, so that the two can share one definition.
            gates = _lowered(reversed(own), known)[::-1] if section.undoes else _lowered(own, known)
            yield RowRun(stage, gates, node, counts_of(gates).toffolis, section.rows, section.undoes)


def _lowered(instructions: Iterable[Instruction], known: dict[Instruction, list[Gate]]) -> Sequence[Gate]:
    """The gates, less each pair of equal gates that have none between them on their qubits."""
    gates: list[Gate] = []
    for instruction in instructions:
        if instruction not in known:
            known[instruction] = toffoli_gates(instruction)
        gates += known[instruction]
    return cancel_all_pairs([Run("", gates)])[0].gates
