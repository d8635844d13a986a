"""Cancel pairs of equal self-inverse gates that have nothing between them on their qubits."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from qnnc.circuit.circuit import Run, with_replacements
from qnnc.circuit.gates import Gate


def cancel_single_qubit_pairs(runs: Sequence[Run]) -> list[Run]:
    return _cancel(runs, frozenset({"h", "x"}))


def cancel_all_pairs(runs: Sequence[Run]) -> list[Run]:
    return _cancel(runs, frozenset({"h", "x", "cx", "cz", "ccx"}))


def _cancel(runs: Sequence[Run], self_inverse: frozenset[str]) -> list[Run]:
    gates = list(chain.from_iterable(run.gates for run in runs))
    replacements: dict[int, Sequence[Gate]] = {}
    latest: dict[int, list[int]] = defaultdict(list)  # the positions of each qubit's remaining gates
    for position, gate in enumerate(gates):
        name, qubits, _ = gate
        if name in self_inverse:
            earlier = latest[qubits[0]]
            if earlier and gates[earlier[-1]] == gate and len({latest[qubit][-1] for qubit in qubits}) == 1:
                replacements[earlier[-1]] = replacements[position] = ()
                for qubit in qubits:
                    latest[qubit].pop()
                continue
        for qubit in qubits:
            latest[qubit].append(position)
    return with_replacements(runs, replacements)
