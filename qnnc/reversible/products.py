"""Partial products (a bit AND a control), computed only when an adder needs them, so that they can share ancillas."""

from __future__ import annotations

from qnnc.reversible.builder import FAR_REMATERIALISED, InstructionBuilder
from qnnc.reversible.instructions import Promise


class Products:
    """With `ancilla_saving` 1, the products of one control take turns on the same ancillas. With 2, all products do."""

    def __init__(self, builder: InstructionBuilder, ancilla_saving: int) -> None:
        self._builder, self._ancilla_saving = builder, ancilla_saving
        self._promised: list[tuple[int, int]] = []
        self._lent: dict[int, tuple[int, int]] = {}
        self._idle: dict[int, tuple[int, int]] = {}  # by qubit, with the product that it still holds

    def promise(self, bit: int, control: int) -> int:
        """A placeholder literal for the product, which `fetch` turns into a real one."""
        self._promised.append((bit, control))
        return 2 * (FAR_REMATERIALISED + len(self._promised) - 1)

    @staticmethod
    def is_promise(literal: int) -> bool:
        return literal >= 2 * FAR_REMATERIALISED

    def fetch(self, literal: int, for_good: bool = False) -> int:
        """Compute a promised product. Its qubit may be reused after `release`, unless it is taken `for_good`."""
        if not self.is_promise(literal):
            return literal
        builder, (bit, control) = self._builder, self._promised[(literal >> 1) - FAR_REMATERIALISED]
        qubit = next((qubit for qubit, held in self._idle.items() if held[1] == control), None)
        if qubit is not None:
            # One AND turns old_bit & control into bit & control, since they differ by (old_bit ^ bit) & control.
            builder.product(qubit, [control], [bit, self._idle.pop(qubit)[0]], fresh=Promise.NONE)
        else:
            if self._ancilla_saving > 1 and self._idle:
                qubit, (old_bit, old_control) = self._idle.popitem()
                builder.product(qubit, [old_bit], [old_control], fresh=Promise.ZERO_AFTER)
            else:
                qubit = builder.allocate()
            builder.product(qubit, [bit], [control])
        if not for_good:
            self._lent[qubit] = bit, control
        return 2 * qubit ^ literal & 1

    def release(self) -> None:
        self._idle |= self._lent
        self._lent = {}
