"""The functions that an output node can be of the hidden layer, and the first of them that fits some rows.

A pattern is the set of hidden nodes that fire, as a number. A set of patterns is a 64-bit mask.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from qnnc.problem.integers import ScaledNode
from qnnc.problem.network import Node
from qnnc.problem.problem import Problem
from qnnc.simulate.arrays import Array, pack
from qnnc.simulate.behaviours import behaviours
from qnnc.simulate.vectors import numbered

MOST_HIDDEN_NODES = 6  # in one layer, so that a set of patterns fits in a mask
MOST_NODE_VECTORS = 1 << 20
MOST_FUNCTIONS = 2048  # of one output node
MOST_LATER_VECTORS = 1 << 20  # of all the hidden layers after the first


@dataclass(frozen=True, eq=False)
class Functions:
    """The functions of one output node, those with the fewest non-zero weights first."""

    right: Array  # 2 x functions: the patterns on which it is right for a target of 0, and for a target of 1
    ranks: Array  # functions x variables: the weights that are written for it
    # How many of the node's vectors compute it. Where non-zero weights are limited, only the sparsest are counted.
    multiplicity: Array
    function_of: Array  # for each of the node's vectors, by number, the function that it is counted for, or -1
    sizes: tuple[int, ...]  # how many values each variable has

    def __len__(self) -> int:
        return len(self.multiplicity)

    def first_fit(self, by_target: Array) -> tuple[Array, Array]:
        """For each vector, the first function that fits (or else the last function), and whether any fits.

        `by_target` is as `patterns_by_target` gives it.
        """
        distinct, inverse = np.unique(by_target, axis=1, return_inverse=True)
        fitting = ((distinct[:, :, np.newaxis] & ~self.right[:, np.newaxis]) == 0).all(axis=0)
        fits = fitting.any(axis=1)
        first = np.where(fits, fitting.argmax(axis=1), len(self) - 1)
        return first[inverse.ravel()], fits[inverse.ravel()]

    def of_ranks(self, ranks: Array) -> Array:
        """The entry of `function_of` for each vector of the node."""
        return np.asarray(self.function_of[np.ravel_multi_index(tuple(ranks.T), self.sizes, order="F")])


@dataclass(frozen=True, eq=False)
class OutputLayer:
    """The functions of every output node."""

    nodes: tuple[Functions, ...]
    inputs: int  # how many nodes the last hidden layer has
    hidden_variables: int  # how many variables come before the output layer's in a vector of ranks

    @property
    def space(self) -> int:
        return math.prod(math.prod(node.sizes) for node in self.nodes)

    def columns(self, output: int) -> slice:
        """Where an output node's variables stand in a vector of ranks."""
        first = self.hidden_variables + output * (self.inputs + 1)
        return slice(first, first + self.inputs + 1)


def output_layer(problem: Problem) -> OutputLayer | None:
    """List the output nodes' functions. Return None where the hidden layers cannot be searched apart from them."""
    *hidden, last = problem.network.layers
    if not hidden or not problem.integers.is_node_by_node or problem.only_output is not None:
        return None
    if any(len(layer.nodes) > MOST_HIDDEN_NODES for layer in hidden):
        return None
    if any(node.space > MOST_NODE_VECTORS for layer in problem.network.layers for node in layer.nodes):
        return None
    later_space = math.prod(node.space for layer in hidden[1:] for node in layer.nodes)
    output_space = math.prod(node.space for node in last.nodes)
    if output_space in (1, problem.network.space) or later_space > MOST_LATER_VECTORS:
        return None
    inputs = all_patterns(len(hidden[-1].nodes), hidden[-1].signed)
    nodes = tuple(
        _functions(problem, node, inputs, targets)
        for node, targets in zip(last.nodes, problem.rows.targets[problem.row_points > 0].T, strict=True)
    )
    if not all(0 < len(node) <= MOST_FUNCTIONS for node in nodes):
        return None
    hidden_variables = sum(len(node.variables) for layer in hidden for node in layer.nodes)
    return OutputLayer(nodes, len(hidden[-1].nodes), hidden_variables)


def all_patterns(nodes: int, signed: bool) -> Array:
    """Patterns x nodes: what the next layer sees."""
    fired = np.arange(1 << nodes)[:, np.newaxis] >> np.arange(nodes) & 1
    return np.asarray(2 * fired - 1 if signed else fired)


def patterns_by_target(patterns: Array, targets: Array) -> Array:
    """Two sets of patterns for each vector, as 2 x vectors: those of the rows whose target is 0, and 1.

    `patterns` is vectors x rows, and `targets` holds one output's target for each row.
    """
    masks = np.uint64(1) << patterns.astype(np.uint64)
    return np.array([np.bitwise_or.reduce(masks[:, targets == bit], axis=1) for bit in (False, True)])


def _functions(problem: Problem, node: Node, inputs: Array, targets: Array) -> Functions:
    """The functions of a node that sees `inputs`, one for each pattern, and has to give `targets`."""
    goal = problem.goal
    table = behaviours(ScaledNode.of(node), inputs, goal.margins[0], goal.max_nonzero is not None)
    passes = table.passes(slice(None))
    right = np.array([pack(~passes[:, 0])[:, 0], pack(passes[:, -1])[:, 0]])

    # A function that can never give one of the targets is of no use.
    useful = np.flatnonzero((right[np.unique(targets).astype(int)] != 0).all(axis=0))
    # One function may be listed with several numbers of non-zero weights. Only its sparsest entry is kept.
    useful = useful[np.lexsort((*right[:, useful], table.nonzero[useful]))]
    kept = useful[np.sort(np.unique(right[:, useful], axis=1, return_index=True)[1])]

    numbers = np.full(len(table), -1)
    numbers[kept] = np.arange(len(kept))
    function_of = np.empty(node.space, np.intp)
    function_of[table.members] = numbers.repeat(table.counts)
    sizes = tuple(len(values) for values in node.values)
    first_members = table.members[(table.counts.cumsum() - table.counts)[kept]]
    return Functions(right[:, kept], numbered(sizes, first_members), table.counts[kept], function_of, sizes)
