"""The passes on gates. Each takes a straight line of runs to another that acts in just the same way.

That includes the global phase, since a circuit may be controlled. A pass sees one line at a time, such as the compute
half of an oracle or a diffuser, and may assume nothing of the state that enters it. It keeps each gate in the run that
it came from, so that estimates can charge it to the right node.

A pass also meets `and`, `erase` and the `call` of `../outlining.py`. It must treat any gate that it does not know as
opaque: nothing may be merged or moved across it on its qubits.

The tests run every pass that is listed here on random gates, and compare the two matrices.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from qnnc.circuit.circuit import Run
from qnnc.circuit.passes.cancellation import cancel_all_pairs, cancel_single_qubit_pairs
from qnnc.circuit.passes.phase_folding import fold_phases
from qnnc.progress import Progress, reporting, silent

GatePass: TypeAlias = Callable[[Sequence[Run]], Sequence[Run]]

# In the order in which they run. An oracle is chosen by its price: CX gates, or T gates under Clifford+T. No pass
# changes that count, so the frontier is exact and more qubits never cost more gates.
UNITARY_PASSES: tuple[GatePass, ...] = (fold_phases, cancel_single_qubit_pairs)
CLIFFORD_T_PASSES: tuple[GatePass, ...] = (cancel_all_pairs,)

# A longer line is optimised piece by piece, which bounds the passes' memory and misses only a few merges at each cut.
_GATES_AT_ONCE = 100_000


def run_gate_passes(runs: Sequence[Run], clifford_t: bool = False, progress: Progress = silent) -> tuple[Run, ...]:
    optimized: list[Run] = []
    for piece in reporting(list(_pieces(runs)), "optimising gates", progress):
        for rewrite in CLIFFORD_T_PASSES if clifford_t else UNITARY_PASSES:
            piece = rewrite(piece)
        optimized += piece
    return tuple(optimized)


def _pieces(runs: Sequence[Run]) -> Iterator[Sequence[Run]]:
    start = gates = 0
    for stop, run in enumerate(runs, 1):
        gates += len(run.gates)
        if gates >= _GATES_AT_ONCE or stop == len(runs):
            yield runs[start:stop]
            start, gates = stop, 0
