"""What quantum counting measures, in closed form."""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np


def counting_outcomes(solutions: int, space: int, precision: int, rng: np.random.Generator, shots: int) -> list[int]:
    """Draw values of the counting register.

    The prepared state is an equal superposition of two eigenvectors of a Grover iteration. Their phases are plus and
    minus asin(sqrt(t / N)) / pi turns. For either, the register's bits can be drawn one by one from the lowest (the
    semiclassical Fourier transform of Griffiths and Niu), so the cost does not grow with 2^precision.
    """
    phase = Fraction(math.atan2(math.sqrt(solutions / space), math.sqrt((space - solutions) / space)) / math.pi)
    turns = [float(phase * (1 << (precision - 1 - bit)) % 1) for bit in range(precision)]
    signs, known, outcomes = rng.choice((-1, 1), shots), np.zeros(shots), np.zeros(shots, object)
    for bit, turn in enumerate(turns):
        ones = rng.random(shots) < np.sin(np.pi * (signs * turn - known)) ** 2
        outcomes[ones] += 1 << bit
        known = known / 2 + ones / 4
    return list(outcomes)
