"""Lift gates to a netlist of what they do to every basis state, by running them on a symbolic basis state.

In an oracle, a qubit between two Hadamards meets only rotations about Z, and flips that are controlled by qubits in
basis states. Call such a stretch a segment. If its rotations add up to a multiple of pi, the segment and its two
Hadamards make a Pauli gate, that is, a flip and a sign. Segments may nest. Nothing here knows where the compiler's
instructions began or ended, so gates may have been moved or merged.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from qnnc.circuit.gates import Gate
from qnnc.progress import Progress, silent
from qnnc.simulate.arrays import Array, slices
from qnnc.simulate.bitsliced.netlist import Netlist
from qnnc.simulate.verify.affine_forms import ONE, ZERO, AffineForm, AffineForms, CannotLiftError
from qnnc.simulate.verify.phases import PI, Phase
from qnnc.simulate.verify.rotations import Rotations, as_integer

ROUNDING = 1e-12  # radians by which an angle may miss a binary fraction of pi
# The forms grow steadily through an oracle's compute half. So a circuit that is far too large is given up early, by
# forecasting their size at a cautious share of its gates.
GATES_BETWEEN_FORECASTS, GROWING_SHARE = 20_000, 1 / 4
_ANGLES = {"z": PI, "s": PI // 2, "sdg": -PI // 2, "t": PI // 4, "tdg": -PI // 4}


@dataclass(frozen=True)
class Lifted:
    """What the gates do to each input on which all the `assumptions` are 0."""

    assumptions: list[int]
    changes: dict[int, int]  # for each qubit that may change, the signal that is 1 where it does
    phase: list[int]  # a fraction of a turn, lowest bit first
    constant: float  # radians, to be added to `phase`


def lift(netlist: Netlist, gates: Sequence[Gate], sample: Array, progress: Progress = silent) -> Lifted:
    """The netlist's inputs are the first qubits, and the rest start at 0. `sample` holds bits, as inputs x vectors."""
    forms = AffineForms(netlist, sample.shape[1])
    starts = [forms.variable(signal, as_integer(bits)) for signal, bits in zip(netlist.inputs, sample, strict=True)]
    return lift_from(forms, gates, starts, progress)


def lift_from(
    forms: AffineForms, gates: Sequence[Gate], starts: list[AffineForm], progress: Progress = silent
) -> Lifted:
    state = _State(forms, starts)
    for part in slices(len(gates), GATES_BETWEEN_FORECASTS):
        if 0 < part.start < GROWING_SHARE * len(gates):
            forms.check_size(growth=GROWING_SHARE * len(gates) / part.start)
        progress("lifting the gates to a netlist", part.start, len(gates))
        for name, qubits, angle in gates[part]:
            state.apply(name, qubits, angle)
    if state.segments:
        raise CannotLiftError(f"qubit {min(state.segments)} does not come back to a basis state")
    for qubit, start in enumerate(starts):
        state.values[qubit] ^= start
    changes = {qubit: forms.signal(change) for qubit, change in state.values.items() if change}
    constant = state.phase.constant % (2 * PI) * math.pi / PI
    return Lifted(state.assumptions, changes, state.phase.bits(forms), constant)


@dataclass(slots=True)
class _Segment:
    """The gates on a qubit since a Hadamard, reordered: first the rotations, then Z where `z`, then X where `x`."""

    angles: dict[AffineForm, int] = field(default_factory=dict)
    z: AffineForm = ZERO
    x: AffineForm = ZERO


class _State:
    def __init__(self, forms: AffineForms, starts: list[AffineForm]) -> None:
        self.forms, self.phase = forms, Phase()
        self.assumptions: list[int] = []
        self.rotations = Rotations(forms, self.assumptions)
        self.values: dict[int, AffineForm] = defaultdict(int, enumerate(starts))
        self.segments: dict[int, list[_Segment]] = {}  # of the qubits in superposition, innermost last

    def apply(self, name: str, qubits: tuple[int, ...], angle: float) -> None:
        if name == "cx":
            self._x(qubits[1], self._read(qubits[0]))
        elif name in _ANGLES:
            self._phase(qubits[0], _ANGLES[name])
        elif name == "p":
            self._phase(qubits[0], _exact(angle))
        elif name == "h":
            self._hadamard(qubits[0])
        elif name == "x":
            self._x(qubits[0], ONE)
        elif name == "cz":
            control, target = qubits[::-1] if qubits[0] in self.segments else qubits
            self._z(target, self._read(control))
        elif name == "ry":
            self._ry(qubits[0], _exact(angle))
        elif name == "erase":
            self._clear(qubits[2], self.forms.product(self._read(qubits[0]), self._read(qubits[1])))
        elif name == "reset":
            self._clear(qubits[0], ZERO)
        else:
            raise CannotLiftError(f"{name} is not a known gate")

    def _read(self, qubit: int) -> AffineForm:
        if qubit in self.segments:
            raise CannotLiftError(f"qubit {qubit} is a control while in superposition")
        return self.values[qubit]

    def _clear(self, qubit: int, expected: AffineForm) -> None:
        self.assumptions.append(self.forms.signal(self.forms.xor(self._read(qubit), expected)))
        self.values[qubit] = ZERO

    def _x(self, qubit: int, where: AffineForm) -> None:
        if qubit in self.segments:
            segment = self.segments[qubit][-1]
            segment.x = self.forms.xor(segment.x, where)
        else:
            self.values[qubit] = self.forms.xor(self.values[qubit], where)

    def _z(self, qubit: int, where: AffineForm) -> None:
        if qubit in self.segments:
            segment = self.segments[qubit][-1]
            self.phase.negate_where(where, segment.x)
            segment.z = self.forms.xor(segment.z, where)
        else:
            self.phase.negate_where(where, self.values[qubit])

    def _phase(self, qubit: int, angle: int) -> None:
        if qubit not in self.segments:
            self.phase.add(angle, self.values[qubit])
            return
        segment = self.segments[qubit][-1]
        self.phase.constant += angle // 2
        form = segment.x
        if form & ONE:
            form, angle = form ^ ONE, -angle
        segment.angles[form] = segment.angles.get(form, 0) + angle

    def _hadamard(self, qubit: int) -> None:
        """Close the qubit's innermost segment if that is a Pauli gate. Else open a new segment."""
        segments = self.segments.setdefault(qubit, [])
        z = self.rotations.as_z(segments[-1].angles, segments[-1].x, self.phase) if segments else None
        if z is None:
            segments.append(_Segment())
            return
        segment = segments.pop()
        if not segments:
            del self.segments[qubit]
        # The two Hadamards exchange X and Z.
        self._x(qubit, self.forms.xor(z, segment.z))
        self._z(qubit, segment.x)

    def _ry(self, qubit: int, angle: int) -> None:
        """Other tools write a Hadamard as a quarter turn about Y, so that case must open or close only one segment."""
        if angle % PI == PI // 2:
            self._z(qubit, ONE)
            self._hadamard(qubit)
            angle -= PI // 2
        if angle % PI == 0:
            for _ in range(angle // PI % 4):
                self._z(qubit, ONE)
                self._x(qubit, ONE)
            return
        self._phase(qubit, -PI // 2)
        self._hadamard(qubit)
        self._phase(qubit, angle)
        self._hadamard(qubit)
        self._phase(qubit, PI // 2)
        self.phase.constant -= angle // 2


def _exact(radians: float) -> int:
    """The angle in the integer units of `PI`. It is even, so that half of it is an integer too."""
    angle = 2 * round(radians / math.pi * PI / 2)
    if abs(angle * math.pi / PI - radians) > ROUNDING:
        raise CannotLiftError(f"the angle {radians:.6g} is no binary fraction of pi")
    return angle
