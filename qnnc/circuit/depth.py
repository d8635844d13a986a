"""The depth of a whole circuit, with no repeat unrolled."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from operator import sub
from typing import NamedTuple
from weakref import WeakKeyDictionary

from qnnc.circuit.circuit import Block, Circuit, Part, Repeat, Run, runs
from qnnc.circuit.cost import Cost, advance

GATES_PER_WIRE = 8  # A block with fewer is quicker to go through again than to remember.
PASSAGES_KEPT = 3  # for each block


class _Passage(NamedTuple):
    """The depths and T-depths of a block's own wires, before and after one pass through it."""

    wires: list[int]
    before: list[list[int]]
    after: list[list[int]]


# An oracle, an iteration and a search share their blocks, and are often costed one after the other.
_passages = WeakKeyDictionary[Block, list[_Passage]]()


def circuit_cost(circuit: Circuit) -> Cost:
    """Depth is the longest chain of statements that share a qubit or a bit; T-depth counts only its T gates."""
    depths, t_depths = [0] * (circuit.qubits + 1), [0] * (circuit.qubits + 1)
    _advance(depths, t_depths, circuit.body)
    for qubit in circuit.measured:
        depths[qubit] += 1
    return Cost(*circuit.counts, max(depths), max(t_depths))


def _advance(depths: list[int], t_depths: list[int], part: Part) -> None:
    if isinstance(part, Run):
        advance(depths, t_depths, part.gates)
    elif isinstance(part, Block):
        _block(depths, t_depths, part)
    else:
        _repeat(depths, t_depths, part)


def _block(depths: list[int], t_depths: list[int], block: Block) -> None:
    known = _passages.get(block, [])
    for passage in known:
        if _replayed(depths, t_depths, passage):
            return
    is_long = block.counts.gates > GATES_PER_WIRE * len(depths)
    before = (depths.copy(), t_depths.copy()) if is_long else None
    for part in block.parts:
        _advance(depths, t_depths, part)
    if before:
        # Every gate deepens its wires. The last wire is called -1, since the block may recur in a wider circuit.
        wires = [wire for wire in range(-1, len(depths) - 1) if depths[wire] != before[0][wire]]
        passage = _Passage(wires, _on_wires(wires, *before), _on_wires(wires, depths, t_depths))
        _passages[block] = [passage, *known][:PASSAGES_KEPT]


def _replayed(depths: list[int], t_depths: list[int], passage: _Passage) -> bool:
    """If all the wires enter later than in the passage by one amount, they leave later by it too. Else do nothing."""
    entering = _on_wires(passage.wires, depths, t_depths)
    delays = [set(map(sub, now, then)) for now, then in zip(entering, passage.before, strict=True)]
    if any(len(each) != 1 for each in delays):
        return False
    for now, after, (delay,) in zip((depths, t_depths), passage.after, delays, strict=True):
        for wire, depth in zip(passage.wires, after, strict=True):
            now[wire] = depth + delay
    return True


def _on_wires(wires: list[int], depths: list[int], t_depths: list[int]) -> list[list[int]]:
    return [[each[wire] for wire in wires] for each in (depths, t_depths)]


def _repeat(depths: list[int], t_depths: list[int], repeat: Repeat) -> None:
    """Advance through a repeat by finding its period.

    Suppose that a group of repetitions adds the same depth to any two wires that share a gate. Then every later group
    of that length adds just the same again, so the rest can be multiplied out.
    """
    coupled = _coupled_wires(repeat.block, len(depths) - 1) if repeat.times > 1 else set()
    earlier: list[tuple[list[int], list[int]]] = []
    left = repeat.times
    while left:
        earlier.append((depths.copy(), t_depths.copy()))
        _advance(depths, t_depths, repeat.block)
        left -= 1
        for period, before in enumerate(reversed(earlier), 1):
            moves = [list(map(sub, now, then)) for now, then in zip((depths, t_depths), before, strict=True)]
            if all(move[a] == move[b] for move in moves for a, b in coupled):
                periods, left = divmod(left, period)
                for now, move in zip((depths, t_depths), moves, strict=True):
                    now[:] = [depth + periods * step for depth, step in zip(now, move, strict=True)]
                earlier.clear()
                break


def _coupled_wires(block: Block, bit: int) -> set[tuple[int, int]]:
    """Pairs of wires that share a gate. `bit` is the wire that erasures measure into."""
    gates = {gate for run, _ in runs(block) for gate in run.gates}
    wires: Iterable[tuple[int, ...]] = ((*qubits, bit) if name == "erase" else qubits for name, qubits, _ in gates)
    return {pair for each in wires for pair in pairwise(each)}
