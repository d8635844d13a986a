"""Prove that each distinct reversible instruction is lowered to the right gates, on the few qubits that it has.

This needs no weight vectors, so it works however large the search is. Results call an instruction a "step".
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from qnnc.circuit.gates import Gate
from qnnc.reversible.instructions import Add, And, Instruction, Promise, TopBit, Xor, inverse_of
from qnnc.reversible.lowering import Lowerer
from qnnc.simulate.arrays import Array
from qnnc.simulate.bitsliced.netlist import FALSE, TRUE, Netlist
from qnnc.simulate.bitsliced.running import all_cases, as_planes, run
from qnnc.simulate.bitsliced.tracing import final_signals
from qnnc.simulate.verify.affine_forms import CannotLiftError
from qnnc.simulate.verify.checking import Check
from qnnc.simulate.verify.lifting import lift
from qnnc.synth.computation import Computation

LOWERED = "lowered steps"
MOST_INPUTS = 22  # an instruction with more inputs is tried on a sample of its states
SAMPLED_CASES = 1 << 16
_SAMPLE = 1024

# An instruction, with those that it needs around it to go from basis states to basis states.
Window: TypeAlias = tuple[Instruction, ...]


def check_lowering(computation: Computation) -> Check:
    """Each instruction's gates must permute basis states as it says, and their mirror image must undo them exactly."""
    shapes: set[Window] = set()
    sampled = 0
    for window, number in _windows(computation).items():
        order, inputs = _own_qubits(window, computation.qubits)
        place = {qubit: own for own, qubit in enumerate(order)}
        shape = tuple(_renamed(instruction, place.__getitem__) for instruction in window)
        if shape in shapes:
            continue
        shapes.add(shape)
        sampled += inputs > MOST_INPUTS
        stored = sum(qubit < computation.qubits for qubit in order)
        if fault := _fault(shape, inputs, stored, computation.clifford_t):
            return Check(LOWERED, len(shapes), False, 0, f"the gates of step {number} {fault}")
    extent = f"{len(shapes):,} distinct steps, each on every state of its own qubits"
    if sampled:
        extent += f", but for {sampled:,} that read more than {MOST_INPUTS}"
    return Check(LOWERED, len(shapes), not sampled, 0, None, extent)


def _windows(computation: Computation) -> dict[Window, int]:
    """The distinct windows, each with the number of the first instruction that has it."""
    windows: dict[Window, int] = {}
    rematerialised: dict[int, Window] = {}  # the instructions that define each rematerialised qubit
    for number, instruction in enumerate(computation.instructions):
        target = None if isinstance(instruction, Add) else instruction.target
        before: Window = ()
        if rematerialised:
            read = (qubit for qubit in _qubits(instruction) if qubit != target)
            before = tuple(dict.fromkeys(each for qubit in read for each in rematerialised.get(qubit, ())))
        if target is not None and target >= computation.qubits:
            if not isinstance(instruction, Xor) and instruction.fresh != Promise.ZERO_AFTER:
                rematerialised[target] = (*before, instruction)
            continue
        for own in _self_contained(instruction):
            windows.setdefault(before + own, number)
    return windows


def _self_contained(instruction: Instruction) -> Iterator[Window]:
    """An `Add` must enter and leave the phase basis in its window, and an uncompute needs its compute there."""
    if isinstance(instruction, Add):
        enter = () if instruction.fresh or instruction.enters else (Add(instruction.register, (), 0, enters=True),)
        leave = () if instruction.leaves else (Add(instruction.register, (), 0, leaves=True),)
        yield (*enter, instruction, *leave)
    elif not isinstance(instruction, Xor) and instruction.fresh == Promise.ZERO_AFTER:
        yield (inverse_of(instruction),)
        yield (inverse_of(instruction), instruction)
    else:
        yield (instruction,)


def _qubits(instruction: Instruction) -> list[int]:
    found: list[int] = []

    def note(qubit: int) -> int:
        found.append(qubit)
        return qubit

    _renamed(instruction, note)
    return found


def _own_qubits(window: Window, first_rematerialised: int) -> tuple[list[int], int]:
    """The window's qubits, and how many are inputs. Inputs come first, then zeros, then rematerialised qubits."""
    zeros: set[int] = set()
    for instruction in window:
        if not isinstance(instruction, Xor) and instruction.fresh == Promise.ZERO_BEFORE:
            zeros.update(instruction.register if isinstance(instruction, Add) else [instruction.target])
        if isinstance(instruction, TopBit):
            zeros.update(qubit for _, qubit in instruction.digits)
    qubits = dict.fromkeys(qubit for instruction in window for qubit in _qubits(instruction))
    order = sorted(qubits, key=lambda qubit: (qubit >= first_rematerialised, qubit in zeros))
    return order, sum(qubit < first_rematerialised and qubit not in zeros for qubit in order)


def _renamed(instruction: Instruction, new: Callable[[int], int]) -> Instruction:
    def literals(old: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(2 * new(literal >> 1) + (literal & 1) for literal in old)

    if isinstance(instruction, Xor):
        literal = None if instruction.literal is None else literals((instruction.literal,))[0]
        return instruction._replace(target=new(instruction.target), literal=literal)
    if isinstance(instruction, And):
        left, right, also = literals(instruction.left), literals(instruction.right), literals(instruction.also)
        return instruction._replace(target=new(instruction.target), left=left, right=right, also=also)
    terms = tuple((coefficient, literals(factors)) for coefficient, factors in instruction.terms)
    if isinstance(instruction, Add):
        borrowed = None if instruction.borrowed is None else new(instruction.borrowed)
        return instruction._replace(register=tuple(map(new, instruction.register)), terms=terms, borrowed=borrowed)
    digits = tuple((position, new(qubit)) for position, qubit in instruction.digits)
    return instruction._replace(
        target=new(instruction.target), terms=terms, chain=tuple(map(new, instruction.chain)), digits=digits
    )


def _fault(window: Window, inputs: int, stored: int, clifford_t: bool) -> str | None:
    lowerer = Lowerer(stored, clifford_t)
    forward: list[Gate] = []
    backward: list[Gate] = []
    for instruction in window:
        gates = lowerer.gates(instruction)
        forward, backward = forward + gates, lowerer.mirror_image(instruction, gates) + backward
    netlist = Netlist(inputs)
    sample = np.random.default_rng(0).random((inputs, _SAMPLE)) < 0.5
    try:
        computed, undone = lift(netlist, forward, sample), lift(netlist, forward + backward, sample)
    except CannotLiftError as reason:
        return f"do not permute basis states: {reason}, counting the step's own qubits"
    last = window[-1]
    kept = set()  # qubits that hold digits of the sum afterwards, which the instruction does not specify
    if isinstance(last, TopBit) and last.keeps and last.fresh != Promise.ZERO_AFTER:
        kept = {qubit for _, qubit in last.digits}
    meant, wrong = final_signals(netlist, window), list(computed.assumptions)
    for qubit in set(range(stored)) - kept:
        change = netlist.xor(meant.get(qubit, FALSE), netlist.inputs[qubit] if qubit < inputs else FALSE)
        wrong.append(netlist.xor(change, computed.changes.get(qubit, FALSE)))
    residue = [*undone.assumptions, *undone.changes.values(), *undone.phase, TRUE if undone.constant else FALSE]
    found = run(netlist.program([netlist.any(wrong), netlist.any(residue)]), _cases(inputs))[0].any(axis=1)
    if found[0]:
        return "do not do what the step says"
    return "are not undone by their mirror image" if found[1] else None


def _cases(inputs: int) -> Array:
    if inputs > MOST_INPUTS:
        return as_planes(np.random.default_rng(0).integers(2, size=(inputs, SAMPLED_CASES), dtype=bool))
    return all_cases(inputs)
