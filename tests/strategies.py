"""Seeded random problems, and problems from plain lists."""

import random
from fractions import Fraction

import numpy as np

from qnnc.problem.evaluate import scores
from qnnc.problem.network import Layer, Network, Node
from qnnc.problem.problem import Goal, Penalty, Problem, Rows

VALUE_SETS = [
    (-1, 1),
    (-1, 0),
    (0, 1),
    (-2, -1, 0, 1),
    (-1, 0, 1),
    (-2, -1, 1, 2),
    (-1, 0, "1/2"),
    (-3, 0, 1, 2, 7),
    (1,),
    (0,),
    range(-4, 4),
]


def values(*numbers):
    return tuple(sorted(map(Fraction, numbers)))


def dense(inputs, sizes, weights, threshold=None, signed=False):
    layers = []
    for depth, size in enumerate(sizes):
        node = Node((values(*weights),) * inputs + (values(*(threshold or weights)),))
        layers.append(Layer("out" if depth == len(sizes) - 1 else f"hidden{depth or ''}", (node,) * size, signed))
        inputs = size
    return Network(tuple(layers))


def rows(inputs, targets, scale=1):
    return Rows(np.array(inputs, np.int64), (scale,) * len(inputs[0]), np.array(targets, bool).reshape(len(inputs), -1))


def random_weights(network, rng):
    return network.nest(rng.choice(choices) for _, choices in network.slots())


def random_network(rng, inputs, max_qubits):
    while True:
        layers, fan_in = [], inputs
        for depth in range(rng.choice((1, 2, 2, 2, 3))):
            usual = rng.choice(VALUE_SETS)
            nodes = tuple(
                Node(
                    tuple(values(*(usual if rng.random() < 0.7 else rng.choice(VALUE_SETS))) for _ in range(fan_in + 1))
                )
                if rng.random() < 0.85
                else Node.constant(Fraction(rng.randint(-2, 2)) for _ in range(fan_in + 1))
                for _ in range(rng.randint(1, 3))
            )
            layers.append(Layer(f"layer{depth}", nodes, rng.random() < 0.3))
            fan_in = len(nodes)
        if 0 < (network := Network(tuple(layers))).weight_qubits <= max_qubits:
            return network


def random_problem(seed, max_qubits=12, max_rows=9):
    """A small problem that may use any feature. Its goal is a score that some weights reach."""
    rng = random.Random(seed)
    features, count, reach = rng.randint(1, 3), rng.randint(1, max_rows), rng.choice((1, 1, 3, 12))
    network = random_network(rng, features, max_qubits)
    outputs = len(network.layers[-1].nodes)
    data = Rows(
        np.array([[rng.randint(-reach * (seed % 2), reach) for _ in range(features)] for _ in range(count)]),
        tuple(rng.choice((1, 1, 2, reach)) for _ in range(features)),
        np.array([[rng.random() < 0.5 for _ in range(outputs)] for _ in range(count)]),
    )
    options = {
        "metric": rng.choice(("rows", "outputs")),
        "margin": Fraction(rng.choice((0, 0, 0, 0, 1, 2)), 2),
        "max_nonzero": rng.randint(1, 6) if rng.random() < 0.15 else None,
        "only_output": rng.randrange(outputs) if rng.random() < 0.1 else None,
        "penalty": Penalty(0, 0, rng.randint(1, 2)) if len(network.layers) > 1 and rng.random() < 0.15 else None,
    }
    seen = scores(
        Problem(network, data, Goal(at_least=0, **options)), [random_weights(network, rng) for _ in range(30)]
    )
    return Problem(network, data, Goal(at_least=int(seen.max()) - (rng.random() < 0.3), **options))
