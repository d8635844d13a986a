"""A problem in the plain integers that the peers' builders take."""

import math
from typing import NamedTuple


class Problem(NamedTuple):
    inputs: list[list[int]]  # the true value is input / scale
    scale: int
    targets: list[list[bool]]
    sizes: list[int]  # of the layers
    slots: dict[tuple[int, int, int], list[int]]  # the values of each weight, by layer, node and position
    metric: str
    at_least: int


def in_integers(problem):
    """The builders know step activations, plain goals, and 2**n evenly spaced whole values a weight."""
    network, rows, goal = problem.network, problem.rows, problem.goal
    for _, values in network.slots():
        even = all(value == values[0] + i * (values[1] - values[0]) for i, value in enumerate(values[1:], 1))
        if not even or len(values).bit_count() > 1 or any(value.denominator > 1 for value in values):
            raise SystemExit("the peers need 2**n evenly spaced whole values for each weight")
    if any(layer.signed for layer in network.layers) or goal.margin or goal.max_nonzero is not None:
        raise SystemExit("the peers need step activations and a plain goal")
    scale = math.lcm(*rows.scales)
    return Problem(
        [[x * (scale // each) for x, each in zip(row, rows.scales, strict=True)] for row in rows.inputs.tolist()],
        scale,
        rows.targets.tolist(),
        [len(layer.nodes) for layer in network.layers],
        {tuple(slot): list(map(int, values)) for slot, values in network.slots()},
        goal.metric,
        goal.at_least,
    )
