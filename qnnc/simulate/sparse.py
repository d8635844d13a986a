"""Follow basis states through lowered gates, however many qubits there are.

Many starting states go side by side. A qubit is one bit in each of them until a gate puts it in superposition; then it
is part of a small dense cluster, until it is in a basis state again.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from qnnc.circuit.gates import Gate
from qnnc.simulate.arrays import Array

MOST_ENTANGLED = 10
NEGLIGIBLE = 1e-10  # an amplitude: far above rounding, and below what the finest rotation gives
_PHASES = {"z": -1, "s": 1j, "sdg": -1j, "t": cmath.exp(0.25j * math.pi), "tdg": cmath.exp(-0.25j * math.pi)}


class LostError(Exception):
    """The gates do what no oracle should, so that the states cannot be followed further."""


@dataclass(eq=False)
class _Cluster:
    qubits: list[int]
    amplitudes: Array  # an axis for each qubit, then the starting states


def follow(gates: Iterable[Gate], starts: Array) -> tuple[Array, Array]:
    """Where basis states (qubits x states) end, and with which amplitude.

    An `erase` is followed through both outcomes at once: they agree just where its target holds the AND it should.
    """
    state = _State(starts)
    for name, qubits, angle in gates:
        state.apply(name, qubits, angle)
    if state.clusters:
        raise LostError(f"qubit {min(state.clusters)} ends in superposition")
    return np.array(state.bits).reshape(starts.shape), state.amplitude


class _State:
    def __init__(self, starts: Array) -> None:
        self.bits = list(starts)
        self.clusters: dict[int, _Cluster] = {}
        self.amplitude = np.ones(starts.shape[1], complex)

    def apply(self, name: str, qubits: tuple[int, ...], angle: float) -> None:
        if name == "cx":
            self._cx(*qubits)
        elif name == "p" or name in _PHASES:
            self._phase(qubits[0], cmath.exp(1j * angle) if name == "p" else _PHASES[name])
        elif name == "h":
            self._turn(qubits[0], math.sqrt(0.5), math.sqrt(0.5), -1)
        elif name == "ry":
            self._turn(qubits[0], math.cos(angle / 2), math.sin(angle / 2), 1)
        elif name == "x":
            self._flip(qubits[0], np.True_)
        elif name == "cz":
            self._cz(*qubits)
        elif name == "erase":
            self._erase(*qubits)
        else:
            raise LostError(f"{name} is not a known gate")

    def _halves(self, qubit: int) -> Array:
        """A view of the qubit's cluster, with the qubit's axis first."""
        cluster = self.clusters[qubit]
        return cluster.amplitudes.swapaxes(0, cluster.qubits.index(qubit))

    def _quarters(self, first: int, second: int) -> Array:
        """The same for two qubits, whose clusters become one."""
        one, other = self._cluster(first), self._cluster(second)
        if one is not other:
            if len(one.qubits) + len(other.qubits) > MOST_ENTANGLED:
                raise LostError(f"more than {MOST_ENTANGLED} qubits are entangled, qubit {first} among them")
            room = tuple(range(len(one.qubits), len(one.qubits) + len(other.qubits)))
            one.amplitudes = np.expand_dims(one.amplitudes, room) * other.amplitudes
            one.qubits += other.qubits
            self.clusters.update(dict.fromkeys(other.qubits, one))
        return np.moveaxis(one.amplitudes, (one.qubits.index(first), one.qubits.index(second)), (0, 1))

    def _cluster(self, qubit: int) -> _Cluster:
        if qubit not in self.clusters:
            self.clusters[qubit] = _Cluster([qubit], np.array([~self.bits[qubit], self.bits[qubit]], complex))
        return self.clusters[qubit]

    def _settle(self, qubit: int) -> None:
        """Take the qubit out of its cluster if every state has it in a basis state."""
        cluster = self.clusters[qubit]
        zero, one = (cluster.amplitudes.take(bit, cluster.qubits.index(qubit)) for bit in (0, 1))
        has_zero, has_one = ((abs(half) > NEGLIGIBLE).reshape(-1, half.shape[-1]).any(axis=0) for half in (zero, one))
        if not (has_zero & has_one).any():
            self.bits[qubit], cluster.amplitudes = has_one, np.where(has_one, one, zero)
            cluster.qubits.remove(qubit)
            del self.clusters[qubit]
            if not cluster.qubits:
                self.amplitude *= cluster.amplitudes

    def _phase(self, qubit: int, factor: complex | Array) -> None:
        if qubit in self.clusters:
            self._halves(qubit)[1] *= factor
        else:
            self.amplitude *= np.where(self.bits[qubit], factor, 1)

    def _turn(self, qubit: int, cosine: float, sine: float, determinant: int) -> None:
        was_bit = qubit not in self.clusters
        self._cluster(qubit)
        halves = self._halves(qubit)
        zero, one = halves[0], determinant * halves[1]
        halves[0], halves[1] = cosine * zero - sine * one, sine * zero + cosine * one
        if not was_bit or abs(cosine * sine) < 0.1:
            self._settle(qubit)

    def _flip(self, qubit: int, where: Array | np.bool_) -> None:
        if qubit in self.clusters:
            halves = self._halves(qubit)
            halves[...] = np.where(where, halves[::-1], halves)
        else:
            self.bits[qubit] = self.bits[qubit] ^ where

    def _cx(self, control: int, target: int) -> None:
        if control in self.clusters:
            quarters = self._quarters(control, target)
            quarters[1] = quarters[1, ::-1].copy()
            self._settle(target)
        else:
            self._flip(target, self.bits[control])

    def _cz(self, first: int, second: int) -> None:
        if first in self.clusters and second in self.clusters:
            self._quarters(first, second)[1, 1] *= -1
        else:
            bit, other = (second, first) if first in self.clusters else (first, second)
            self._phase(other, np.where(self.bits[bit], -1, 1))

    def _erase(self, first: int, second: int, target: int) -> None:
        if self.clusters.keys() & {first, second, target}:
            raise LostError(f"qubit {target} is erased while it or an operand is in superposition")
        if (self.bits[target] != self.bits[first] & self.bits[second]).any():
            raise LostError(f"qubit {target} is erased when it does not hold the AND of qubits {first} and {second}")
        self.bits[target] = np.zeros_like(self.bits[target])
