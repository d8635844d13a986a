"""The last layer as one unit, for an argmax or a hinge loss, under which its nodes cannot be scored one by one.

The layer sees only a few patterns of the layer before it. So every setting of its weights is scored on each pattern,
and settings that score alike are merged. That is all that the search of the earlier layers needs.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from qnnc.problem.integers import SMALL_SCORE, ScaledNode
from qnnc.problem.problem import Problem
from qnnc.simulate.arrays import Array, merge_equal, signed_type
from qnnc.simulate.counting.context import Context, TooWideError
from qnnc.simulate.score_terms import comparison_holds, term_holds
from qnnc.simulate.vectors import numbered

MOST_SETTINGS = 1 << 21
MOST_CELLS = 1 << 26  # settings x patterns x columns


def can_join_outputs(problem: Problem) -> bool:
    network = problem.network
    plain = not network.has_ties and all(layer.is_dense for layer in network.layers) and not problem.goal.price
    return plain and len(network.layers) > 1 and problem.perfect_score < SMALL_SCORE


@dataclass(frozen=True, eq=False)
class JointOutputs:
    """Settings are numbered in mixed radix over all the layer's variables, the first changing fastest."""

    sizes: Array  # nodes x positions: how many values each variable has
    gains: Array  # outcomes x columns: how many score terms a row with that column's target meets
    functions: Array  # settings x patterns: the outcome, as an index into `gains`
    nonzero: Array  # how many weights of each setting are not zero

    def ranks(self, settings: Array) -> Array:
        """The ranks of these settings, as settings x nodes x positions."""
        return numbered(self.sizes.ravel().tolist(), settings).reshape(-1, *self.sizes.shape)


def join_outputs(problem: Problem, context: Context, patterns: Array) -> JointOutputs:
    """`patterns` are the outputs of the layer before, as bits."""
    form, nodes = problem.integers, problem.integers.layers[-1]
    sizes = np.array([list(map(len, node.factors)) for node in nodes])
    settings, (groups, options, _) = math.prod(node.node.space for node in nodes), context.options.shape
    if settings > MOST_SETTINGS or settings * len(patterns) * groups * options > MOST_CELLS:
        raise TooWideError
    # Each node gets an axis of its own, the first node's last, so that broadcasting lists the settings in order.
    inputs = np.column_stack([context.layer_inputs(context.last, patterns), np.ones(len(patterns), np.int64)])
    excess = [_excess(node, inputs).reshape(-1, *[1] * number, len(patterns)) for number, node in enumerate(nodes)]

    holds = partial(comparison_holds, excess)
    gains = np.zeros((groups, options, *reversed([node.node.space for node in nodes]), len(patterns)), np.int8)
    for group, option in np.ndindex(groups, options):
        for term in form.terms(tuple((context.options[group, option] == 1).tolist()))[group::groups]:
            gains[group, option] += term_holds(term, holds)
    by_column = gains.reshape(groups * options, -1).T
    first, outcomes = merge_equal(by_column)
    functions = outcomes.astype(np.min_scalar_type(len(first))).reshape(settings, len(patterns))
    nonzero = np.zeros(1, np.int32)
    for variable in (variable for node in nodes for variable in node.node.variables):
        counted = np.array(form.nonzero.get(variable, [0] * len(variable.values)), np.int32)
        nonzero = np.add.outer(counted, nonzero).ravel()
    return JointOutputs(sizes, by_column[first], functions, nonzero)


def _excess(node: ScaledNode, inputs: Array) -> Array:
    """The node's sum less its threshold, as its vectors x patterns. The type can hold the difference of any two."""
    kind = np.promote_types(signed_type(2 * sum(max(map(abs, each)) for each in node.factors)), np.int64)
    ranks = numbered(list(map(len, node.factors)), np.arange(node.node.space))
    factors = np.column_stack([np.array(each, kind)[rank] for each, rank in zip(node.factors, ranks.T, strict=True)])
    return np.asarray(factors @ inputs.T)
