"""Boolean values as affine forms over GF(2).

A form is the XOR of some variables, each an input or a nonlinear function of earlier forms. Uncomputing a value gives
back exactly the earlier form, so it adds nothing to the netlist.

A form is packed into one integer, so that XOR of forms is XOR of integers. From the lowest bit up, it holds the
constant term, the value of the variables' XOR on each input of a sample, and a bit for each variable.
"""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from typing import TypeAlias

import numpy as np

from qnnc.simulate.bitsliced.netlist import FALSE, Netlist

AffineForm: TypeAlias = int
ZERO, ONE = 0, 1
# These bound the memory. The forms take their number times the number of variables, in bits.
MOST_BITS, MOST_GATES = 1 << 30, 500_000


class CannotLiftError(Exception):
    """The gates cannot be run symbolically. They may be right all the same."""


class AffineForms:
    """Builds forms, and keeps the signal of each in a netlist. Variables are numbered from 1."""

    def __init__(self, netlist: Netlist, samples: int) -> None:
        self.netlist, self.samples = netlist, samples
        self.variables = [FALSE]  # their signals
        self.factors: dict[int, tuple[AffineForm, AffineForm]] = {}  # of each variable that is a product
        self._signals = {ZERO: FALSE}  # of forms with no constant term
        self._products: dict[tuple[AffineForm, AffineForm], AffineForm] = {}
        self._shared: dict[int, AffineForm] = {}
        self._all_samples = (1 << samples) - 1

    @property
    def count(self) -> int:
        return len(self.variables)

    def check_size(self, growth: float = 1) -> None:
        """Give up if the forms are too large, or would be with `growth` times as many forms and variables."""
        bits = growth * len(self._signals) * (self.samples + growth * self.count)
        if bits > MOST_BITS or self.netlist.size > MOST_GATES:
            raise CannotLiftError("the circuit is too large to follow symbolically")

    def variable(self, signal: int, values: int) -> AffineForm:
        """A new variable, given its signal and its values on the sample."""
        self.check_size()
        form = 1 << self.samples + self.count | values << 1
        self.variables.append(signal)
        self._signals[form] = signal
        return form

    def shared_variable(self, signal: int, values: int) -> AffineForm:
        """As `variable`, but a signal that comes again gets the same one, so that what is built on it is shared too."""
        if signal not in self._shared:
            self._shared[signal] = self.variable(signal, values)
        return self._shared[signal]

    def values(self, form: AffineForm) -> int:
        """The form's value on each input of the sample, one bit each."""
        values = form >> 1 & self._all_samples
        return values ^ self._all_samples if form & ONE else values

    def mask(self, form: AffineForm) -> int:
        """The form's variables, as a bit at each one's number."""
        return form >> self.samples & ~1

    def order(self, form: AffineForm) -> tuple[int, int]:
        """A sort key that puts short forms first."""
        return self.mask(form).bit_count(), form

    def parity(self, mask: int) -> int:
        """The signal of the XOR of some variables."""
        return self.netlist.parity(self.variables[number] for number in places(mask))

    def parity_from_known(self, mask: int) -> int:
        """Like `parity`, but built from the signals of known forms. That gives fewer gates, and takes longer."""
        by_last_variable: dict[int, list[AffineForm]] = defaultdict(list)
        for form in self._signals:
            by_last_variable[form.bit_length() - self.samples].append(form)
        signal = FALSE
        while mask:
            nearest = min(by_last_variable[mask.bit_length()], key=partial(self._distance, mask))
            signal = self.netlist.xor(signal, self._signals[nearest])
            mask ^= self.mask(nearest)
        return signal

    def _distance(self, mask: int, form: AffineForm) -> int:
        return (mask ^ self.mask(form)).bit_count()

    def signal(self, form: AffineForm) -> int:
        linear = form & ~ONE
        if (signal := self._signals.get(linear)) is None:
            signal = self._signals[linear] = self.parity(self.mask(form))
        return signal ^ form & ONE

    def xor(self, left: AffineForm, right: AffineForm) -> AffineForm:
        """A long result gets its signal now, as one gate on its two parts. Later it would take a gate a variable."""
        form = left ^ right
        if (linear := form & ~ONE) not in self._signals and self.mask(form).bit_count() > 2:
            self._signals[linear] = self.netlist.xor(self.signal(left), self.signal(right)) ^ form & ONE
        return form

    def product(self, left: AffineForm, right: AffineForm) -> AffineForm:
        """The AND. Products that differ only by an affine form share one variable."""
        if left & ONE:
            return self.xor(self.product(left ^ ONE, right), right)
        if right & ONE:
            return self.xor(self.product(left, right ^ ONE), left)
        if not left or not right:
            return ZERO
        if left == right:
            return left
        both = self.xor(left, right)
        first, second, last = sorted((left, right, both), key=self.order)
        if (first, second) not in self._products:
            signal = self.netlist.toffoli(self.signal(first), self.signal(second))
            self.factors[self.count] = first, second
            self._products[first, second] = self.variable(signal, self.values(first) & self.values(second))
        if last == both:
            return self._products[first, second]
        # a AND b is a XOR (a AND (a XOR b)).
        return self.xor(self._products[first, second], right if last == left else left)


def places(mask: int) -> list[int]:
    """The positions of the ones in an integer."""
    packed = np.frombuffer(mask.to_bytes(mask.bit_length() // 8 + 1, "little"), np.uint8)
    found: list[int] = np.flatnonzero(np.unpackbits(packed, bitorder="little").view(bool)).tolist()
    return found
