"""The training rows on which a node fires by less than 64-bit floats can tell from a tie.

Data such as 0.30000000000000004 has them. A model keeps them, so that its ONNX graph can look their answers up.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from qnnc.data.encoders import FLOAT_ROUNDING, Unit
from qnnc.data.encoding import Encoding
from qnnc.data.rows import Rows
from qnnc.limits import Limit
from qnnc.problem.evaluate import forward
from qnnc.problem.network import Network, Weights

CloseCalls: TypeAlias = tuple[tuple[Fraction, ...], ...]  # the encoded inputs of each row

CLOSE_CALLS = Limit(
    1000,
    "training rows that floats cannot tell from a tie, in an export to ONNX",
    "round the data, or use unit(..., bits = b), and train again",
)


def find_close_calls(network: Network, weights: Weights, encoding: Encoding, rows: Rows) -> CloseCalls:
    """Up to one more than an export can take."""
    sizes, close = _input_sizes(encoding, rows), np.zeros(len(rows), bool)
    for vectors, activity in zip(weights, forward(network, rows, [weights]), strict=True):
        for vector, excess in zip(vectors, activity.excess[0].T, strict=True):
            terms = sum(abs(weight) * size for weight, size in zip(vector, (*sizes, Fraction(1)), strict=True))
            # The graph's own bound on its error, twice over for the error itself, and twice again to be safe.
            if doubt := math.floor(4 * (len(vector) + 3) * FLOAT_ROUNDING * terms * activity.scale):
                close |= (excess > 0) & (excess <= doubt)
        sizes = [Fraction(3)] * len(vectors)  # a sign is 2 * fired - 1
    distinct = list(dict.fromkeys(map(tuple, rows.inputs[close].tolist())))[: CLOSE_CALLS.most + 1]
    return tuple(tuple(map(Fraction, row, rows.scales)) for row in distinct)


def as_rows(calls: CloseCalls) -> Rows:
    scales = tuple(math.lcm(*(value.denominator for value in column)) for column in zip(*calls, strict=True))
    inputs = [[int(value * scale) for value, scale in zip(row, scales, strict=True)] for row in calls]
    return Rows(np.array(inputs, object), scales, np.zeros((len(calls), 0), bool))


def _input_sizes(encoding: Encoding, rows: Rows) -> list[Fraction]:
    """For each input, the largest amount that floats handle on the way to it."""
    encoders = (encoder for encoder in encoding.inputs for _ in encoder.names)
    return [
        encoder.magnitude if isinstance(encoder, Unit) and encoder.bits is None else Fraction(int(largest), scale)
        for encoder, largest, scale in zip(encoders, abs(rows.inputs).max(axis=0), rows.scales, strict=True)
    ]
