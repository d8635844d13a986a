"""Simulate gates numerically on basis states, however many qubits there are.

Many starting states are simulated side by side. A qubit is stored as one bit for each of them until a gate puts it in
superposition. It then belongs to a cluster, a small dense state vector, until it is in a basis state again.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from qnnc.circuit.gates import Gate
from qnnc.simulate.arrays import Array

MOST_ENTANGLED = 10  # qubits in a cluster
# In a sum over paths: the paths of one starting state, and the qubits in a cluster, which each path has a copy of.
MOST_PATHS, MOST_ENTANGLED_IN_PATHS = 32, 6
NEGLIGIBLE = 1e-10  # an amplitude far above rounding errors, and below what the finest rotation gives
_PHASES = {"z": -1, "s": 1j, "sdg": -1j, "t": cmath.exp(0.25j * math.pi), "tdg": cmath.exp(-0.25j * math.pi)}


class NotClassicalError(Exception):
    """The gates do not take a basis state to a basis state with clean measurements, as an oracle must."""

    def __init__(self, message: str, state: int | None = None) -> None:
        super().__init__(message)
        self.state = state  # a starting state that shows it


class TooEntangledError(Exception):
    """The state is too large to simulate. That says nothing about whether the gates are right."""


@dataclass(eq=False)
class _Cluster:
    qubits: list[int]
    amplitudes: Array  # an axis for each qubit, then the starting states


def follow(gates: Iterable[Gate], starts: Array, most_entangled: int = MOST_ENTANGLED) -> tuple[Array, Array]:
    """The basis states in which the `starts` (qubits x states) end, and the amplitude of each.

    An `erase` stands for both outcomes of its measurement. They agree exactly if its target holds the AND of its other
    two qubits, so that is what is checked.
    """
    state = _State(starts, most_entangled)
    for name, qubits, angle in gates:
        state.apply(name, qubits, angle)
    for qubit in list(state.clusters):
        state.settle(qubit)
    if state.clusters:
        qubit = min(state.clusters)
        raise NotClassicalError(f"qubit {qubit} ends in superposition", state.most_mixed(qubit))
    return np.array(state.bits).reshape(starts.shape), state.amplitude


def return_amplitudes(gates: Iterable[Gate], starts: Array) -> Array:
    """The amplitude with which each basis state (qubits x states) comes back to itself, as a sum over paths.

    This serves gates that entangle too many qubits for `follow`. The modulus is 1 exactly if the state ends as it began
    and every erasure and reset on the way is clean. The amplitude is NaN for a state that has too many paths.
    """
    state = _PathSum(starts)
    for name, qubits, angle in gates:
        state.apply(name, qubits, angle)
    for qubit, start in enumerate(starts):
        state.project(qubit, start[state.start_of])
    amplitudes = np.where(state.abandoned, np.nan, 0j)
    np.add.at(amplitudes, state.start_of, state.amplitude)
    return amplitudes


def state_vector(gates: Iterable[Gate], qubits: int) -> Array:
    """The state that gates on a few qubits prepare from zeros. Qubit 0 is the lowest bit of an index."""
    state = _State(np.zeros((qubits, 1), bool), most_entangled=qubits)
    for name, operands, angle in gates:
        state.apply(name, operands, angle)
    codes = np.arange(1 << qubits)
    vector = np.full(len(codes), state.amplitude[0])
    for qubit in range(qubits):
        cluster = state.cluster(qubit)
        if cluster.qubits[0] == qubit:
            vector *= cluster.amplitudes[(*(codes >> each & 1 for each in cluster.qubits), 0)]
    return vector


@lru_cache(256)
def _real_gate(cosine: float, sine: float, determinant: int) -> Array:
    return np.array([[cosine, -sine * determinant], [sine, cosine * determinant]], complex)


class _State:
    def __init__(self, starts: Array, most_entangled: int) -> None:
        self.most_entangled = most_entangled
        self.bits = list(starts)
        self.clusters: dict[int, _Cluster] = {}
        self.amplitude = np.ones(starts.shape[1], complex)

    def apply(self, name: str, qubits: tuple[int, ...], angle: float) -> None:
        if name == "cx":
            self._cx(*qubits)
        elif name == "p" or name in _PHASES:
            self._phase(qubits[0], cmath.exp(1j * angle) if name == "p" else _PHASES[name])
        elif name == "h":
            self._rotate(qubits[0], math.sqrt(0.5), math.sqrt(0.5), -1)
        elif name == "ry":
            self._rotate(qubits[0], math.cos(angle / 2), math.sin(angle / 2), 1)
        elif name == "x":
            self._flip(qubits[0], np.True_)
        elif name == "cz":
            self._cz(*qubits)
        elif name == "erase":
            self._erase(*qubits)
        elif name == "reset":
            self._reset(qubits[0])
        else:
            raise NotClassicalError(f"{name} is not a known gate")

    def _halves(self, qubit: int) -> Array:
        """A view of the qubit's cluster, with the qubit's axis first."""
        cluster = self.clusters[qubit]
        return cluster.amplitudes.swapaxes(0, cluster.qubits.index(qubit))

    def _quarters(self, first: int, second: int) -> Array:
        """A view with the axes of two qubits first. Their clusters are merged if they differ."""
        one, other = self.cluster(first), self.cluster(second)
        if one is not other:
            if len(one.qubits) + len(other.qubits) > self.most_entangled:
                raise TooEntangledError
            new_axes = tuple(range(len(one.qubits), len(one.qubits) + len(other.qubits)))
            one.amplitudes = np.expand_dims(one.amplitudes, new_axes) * other.amplitudes
            one.qubits += other.qubits
            self.clusters.update(dict.fromkeys(other.qubits, one))
        return np.moveaxis(one.amplitudes, (one.qubits.index(first), one.qubits.index(second)), (0, 1))

    def cluster(self, qubit: int) -> _Cluster:
        if qubit not in self.clusters:
            self.clusters[qubit] = _Cluster([qubit], np.array([~self.bits[qubit], self.bits[qubit]], complex))
        return self.clusters[qubit]

    def settle(self, qubit: int) -> None:
        """Take the qubit out of its cluster if every state has it in a basis state."""
        cluster = self.clusters[qubit]
        occurs = self._occurs(qubit)
        if not np.count_nonzero(occurs[0] & occurs[1]):
            amplitudes, axis = cluster.amplitudes, cluster.qubits.index(qubit)
            cluster.amplitudes = np.where(occurs[1], amplitudes.take(1, axis), amplitudes.take(0, axis))
            self.bits[qubit] = occurs[1]
            cluster.qubits.remove(qubit)
            del self.clusters[qubit]
            if not cluster.qubits:
                self.amplitude *= cluster.amplitudes

    def _occurs(self, qubit: int) -> Array:
        """Whether each value of a qubit in a cluster has any amplitude, as values x starting states."""
        present = abs(self._halves(qubit)) > NEGLIGIBLE
        if present.ndim == 2:
            return np.asarray(present)
        return np.asarray(present.reshape(2, -1, present.shape[-1]).any(axis=1))

    def most_mixed(self, qubit: int) -> int:
        """The starting state in which the qubit is furthest from a basis state."""
        halves = self._halves(qubit)
        return int((abs(halves) ** 2).reshape(2, -1, halves.shape[-1]).sum(axis=1).min(axis=0).argmax())

    def _phase(self, qubit: int, factor: complex | Array) -> None:
        if qubit in self.clusters:
            self._halves(qubit)[1] *= factor
        else:
            self.amplitude *= np.where(self.bits[qubit], factor, 1)

    def _rotate(self, qubit: int, cosine: float, sine: float, determinant: int) -> None:
        """Apply a real one-qubit gate: a rotation about Y, or with a determinant of -1 a reflection such as H."""
        matrix, was_bit = _real_gate(cosine, sine, determinant), qubit not in self.clusters
        if was_bit:
            self.clusters[qubit] = _Cluster([qubit], matrix.take(self.bits[qubit], axis=1))
        else:
            halves = self._halves(qubit)
            halves[...] = np.dot(matrix, halves.reshape(2, -1)).reshape(halves.shape)
        # A bit stays in superposition after a large rotation, so the test is skipped there.
        if not was_bit or abs(cosine * sine) < 0.1:
            self.settle(qubit)

    def _flip(self, qubit: int, where: Array | np.bool_) -> None:
        if qubit in self.clusters:
            cluster, halves = self.clusters[qubit], self._halves(qubit)
            cluster.amplitudes = np.where(where, halves[::-1], halves).swapaxes(0, cluster.qubits.index(qubit))
        else:
            self.bits[qubit] = self.bits[qubit] ^ where

    def _cx(self, control: int, target: int) -> None:
        if control in self.clusters:
            quarters = self._quarters(control, target)
            quarters[1] = quarters[1, ::-1].copy()
            self.settle(target)
        else:
            self._flip(target, self.bits[control])

    def _cz(self, first: int, second: int) -> None:
        if first in self.clusters and second in self.clusters:
            self._quarters(first, second)[1, 1] *= -1
        else:
            bit, other = (second, first) if first in self.clusters else (first, second)
            self._phase(other, np.where(self.bits[bit], -1, 1))

    def _bit(self, qubit: int) -> Array:
        if qubit in self.clusters:
            self.settle(qubit)
        if qubit in self.clusters:
            raise NotClassicalError("a qubit is in superposition where it is erased or reset", self.most_mixed(qubit))
        return np.asarray(self.bits[qubit])

    def _erase(self, first: int, second: int, target: int) -> None:
        wrong = self._bit(target) != self._bit(first) & self._bit(second)
        if wrong.any():
            message = f"a qubit is erased when it does not hold the AND of qubits {first} and {second}"
            raise NotClassicalError(message, int(wrong.argmax()))
        self.bits[target] = np.zeros_like(wrong)

    def _reset(self, qubit: int) -> None:
        """A qubit with a negative number holds the outcome of a measurement that no repair has used."""
        if (ones := self._bit(qubit)).any():
            unrepaired = "a measurement leaves a sign that nothing repairs"
            raise NotClassicalError(
                unrepaired if qubit < 0 else f"qubit {qubit} is reset when it is not 0", int(ones.argmax())
            )


class _PathSum(_State):
    """Each starting state is a sum of paths, which are simulated side by side as if each were a starting state.

    Where a gate would make a cluster too large, every path splits in two on the value of the gate's control.
    """

    def __init__(self, starts: Array) -> None:
        super().__init__(starts, MOST_ENTANGLED_IN_PATHS)
        self.abandoned = np.zeros(starts.shape[1], bool)  # for each starting state
        self.start_of = np.arange(starts.shape[1])  # for each path

    def project(self, qubit: int, bits: Array) -> None:
        """Keep only the part of each path in which the qubit has that path's bit."""
        if qubit in self.clusters:
            halves = self._halves(qubit)
            halves[0] *= ~bits
            halves[1] *= bits
            self.settle(qubit)
        else:
            self.amplitude *= self.bits[qubit] == bits
        self.bits[qubit] = bits

    def _split(self, qubit: int) -> None:
        """Afterwards the qubit is a bit in every path."""
        if qubit in self.clusters:
            self.settle(qubit)
        if qubit not in self.clusters:
            return
        values, paths = np.nonzero(self._occurs(qubit) & (abs(self.amplitude) > NEGLIGIBLE))
        self.abandoned |= np.bincount(self.start_of[paths], minlength=len(self.abandoned)) > MOST_PATHS
        kept = ~self.abandoned[self.start_of[paths]]
        values, paths = values[kept], paths[kept]
        if not len(paths):  # nothing is left to follow, and one empty path keeps the arrays in shape
            values, paths, self.amplitude = np.zeros(1, int), np.zeros(1, int), np.zeros_like(self.amplitude)
        self.start_of, self.amplitude = self.start_of[paths], self.amplitude[paths]
        self.bits = [bits[paths] for bits in self.bits]
        for cluster in set(self.clusters.values()):
            cluster.amplitudes = cluster.amplitudes[..., paths]
        neighbours = [other for other in self.clusters[qubit].qubits if other != qubit]
        self.project(qubit, values == 1)
        for other in neighbours:
            self.settle(other)

    def _cx(self, control: int, target: int) -> None:
        try:
            super()._cx(control, target)
        except TooEntangledError:
            self._split(control)
            super()._cx(control, target)

    def _cz(self, first: int, second: int) -> None:
        try:
            super()._cz(first, second)
        except TooEntangledError:
            self._split(first)
            super()._cz(first, second)

    def _erase(self, first: int, second: int, target: int) -> None:
        self._split(first)
        self._split(second)
        self.project(target, self.bits[first] & self.bits[second])
        self.bits[target] = np.zeros(len(self.start_of), bool)

    def _reset(self, qubit: int) -> None:
        self.project(qubit, np.zeros(len(self.start_of), bool))
