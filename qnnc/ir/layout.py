"""Which qubits hold each weight, and which code stands for which value.

A weight's code is the rank of its value, lowest bit first. Codes past the last value are unused.
"""

from __future__ import annotations

from dataclasses import dataclass

from qnnc.problem.network import Network, Slot, Values, Weights, qubits_for


@dataclass(frozen=True)
class WeightRegister:
    slot: Slot
    values: Values
    qubits: range


@dataclass(frozen=True)
class Layout:
    network: Network
    registers: tuple[WeightRegister, ...]  # one for every slot; a constant's has no qubits

    @classmethod
    def of(cls, network: Network, first: int = 0) -> Layout:
        registers = []
        for slot, values in network.slots():
            registers.append(WeightRegister(slot, values, range(first, first + qubits_for(values))))
            first += qubits_for(values)
        return cls(network, tuple(registers))

    @property
    def qubits(self) -> int:
        return sum(len(register.qubits) for register in self.registers)

    def decode(self, state: int) -> Weights | None:
        """The weights in a basis state (qubit 0 is its lowest bit), or None where it holds an unused code."""
        flat = []
        for register in self.registers:
            code = state >> register.qubits.start & (1 << len(register.qubits)) - 1
            if code >= len(register.values):
                return None
            flat.append(register.values[code])
        return self.network.nest(flat)

    def encode(self, weights: Weights) -> int:
        flat = (weight for layer in weights for node in layer for weight in node)
        return sum(r.values.index(weight) << r.qubits.start for r, weight in zip(self.registers, flat, strict=True))
