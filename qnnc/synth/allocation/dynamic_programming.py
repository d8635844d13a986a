"""Ancilla allocation for narrow circuits, by dynamic programming.

It chooses each operation's implementation, and which blocks are uncomputed eagerly. Ancillas are allocated from a
stack, so earlier choices affect later ones only through the number of ancillas that are still free. One backward pass
over that number gives the cheapest circuit at every width, and an extra ancilla can never raise the cost.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from qnnc.synth.blocks import BlockSequence, ComputeBlock, Decision, Plan, Variant
from qnnc.synth.implementations import Costs, Operation, ParetoSet

# These are heuristic, and bound the planning time. Wider circuits come from `lagrangian`.
_WORKING_ANCILLAS = 96  # beyond one for each result of the largest body
_MOST_ANCILLAS = 2048
# Counted from the end, where a held ancilla hinders the fewest blocks. Halving it costs up to 2%; doubling gains none.
_DEFERRABLE_BLOCKS = 32


def narrow_limit(sequence: BlockSequence) -> int:
    """The most ancillas that `allocate_narrow` considers."""
    largest = max((len(block.variants[0].body) for block in sequence.blocks), default=0)
    return min(_MOST_ANCILLAS, 1 << (largest + _WORKING_ANCILLAS).bit_length())


def is_optimal_within(sequence: BlockSequence, ancillas: float) -> bool:
    """Whether `allocate_narrow` tries every choice there is with that many ancillas, so that no plan can beat it."""
    return len(sequence.blocks) <= _DEFERRABLE_BLOCKS and ancillas <= narrow_limit(sequence)


def allocate_narrow(sequence: BlockSequence) -> list[Plan]:
    """A plan for each number of ancillas, up to `narrow_limit`, at which the cost falls."""
    plans, least = [], math.inf
    for ancillas, cost in enumerate(_CostToGo(sequence, narrow_limit(sequence)).before[0].tolist()):
        if cost < least:
            plans.append(Plan(sequence.inputs + ancillas, cost, sequence, partial(_decisions, sequence, ancillas)))
            least = cost
    return plans


def _through(operations: Sequence[Operation], after: Costs, times: int = 1) -> list[Costs]:
    """The cost-to-go before each operation, followed by `after` itself."""
    costs = [after]
    for operation in reversed(operations):
        costs.append(operation.implementations.least(costs[-1], times))
    return costs[::-1]


class _Ending(NamedTuple):
    """A trie of the last operations of eager blocks. Many rows end alike, and each ending is priced once."""

    costs: Costs
    longer: dict[tuple[ParetoSet, int], _Ending]

    def before(self, operations: Sequence[Operation], times: int) -> _Ending:
        """The ending that first runs these operations, each so many times."""
        ending = self
        for operation in reversed(operations):
            key = operation.implementations, times
            if key not in ending.longer:
                ending.longer[key] = _Ending(operation.implementations.least(ending.costs, times), {})
            ending = ending.longer[key]
        return ending


class _CostToGo:
    """`before[i]` is the least cost of the blocks from the i-th on, for each number of free ancillas."""

    def __init__(self, sequence: BlockSequence, ancillas: int) -> None:
        self._sequence = sequence
        self.at_end = np.append(np.zeros(ancillas + 1), np.inf)
        self._endings = _Ending(self.at_end, {})
        self.before = [self.at_end]
        for index, block in reversed(list(enumerate(sequence.blocks))):
            if block.repeats == 1:
                options = self.options(index, self.before[-1])
                best = options[0] if len(options) == 1 else np.minimum.reduce(options)
                self.before.append(_through(block.before, best)[0])
            else:
                self.before.append(self.before[-1] + block.repeats * self._cost_of_each_repeat(block))
        self.before.reverse()

    def options(self, index: int, after: Costs) -> list[Costs]:
        """The cost-to-go from a block's body on: with each variant eager, and last with the first variant deferred."""
        block = self._sequence.blocks[index]
        options = [self._eager(block, variant, after) for variant in block.variants]
        body, counting = block.variants[0]
        if body and block.may_defer and index >= len(self._sequence.blocks) - _DEFERRABLE_BLOCKS:
            options.append(_through([*body, *counting], after)[0])
        return options

    def _eager(self, block: ComputeBlock, variant: Variant, after: Costs) -> Costs:
        # An eager body frees all its ancillas, so its cost does not depend on later blocks. It runs twice.
        costs = self._endings.before(variant.counting, 1).before(variant.body, 2).costs + after
        if not (exports := len(block.exports)):
            return costs
        # Each export takes an ancilla away from this block and from all later ones.
        shifted = np.full(len(costs), np.inf)
        shifted[exports:-1] = costs[: max(0, len(costs) - 1 - exports)] + exports * self._sequence.copy_cost
        return shifted

    def _cost_of_each_repeat(self, block: ComputeBlock) -> Costs:
        """A sampled block stands for many rows, and a narrow circuit cannot hold ancillas for each of them."""
        costs: Costs = np.minimum.reduce([self._eager(block, variant, self.at_end) for variant in block.variants])
        for operation in block.before:
            costs = operation.implementations.holding_nothing.least(costs, 1)
        return costs


def _decisions(sequence: BlockSequence, free: int) -> list[Decision]:
    """The forward pass, which follows the cheapest choices from `free` ancillas."""
    cost_to_go, decisions = _CostToGo(sequence, free), []
    implementations: list[int] = []

    def choose(operations: Sequence[Operation], after: Costs, free: int, times: int = 1) -> int:
        """Append the best implementation of each operation, and return how many ancillas are then free."""
        for operation, following in zip(operations, _through(operations[1:], after, times), strict=False):
            best = int(operation.implementations.outcomes(following, times)[:, free].argmin())
            implementations.append(best)
            free -= operation.implementations.members[best].held
        return free

    for index, block in enumerate(sequence.blocks):
        after, implementations = cost_to_go.before[index + 1], []
        options = np.array(cost_to_go.options(index, after))
        free = choose(block.before, options.min(axis=0), free)
        option = int(options[:, free].argmin())
        if option == len(block.variants):
            body, counting = block.variants[0]
            free = choose([*body, *counting], after, free)
            decisions.append(Decision(True, 0, implementations))
        else:
            body, counting = block.variants[option]
            free -= len(block.exports)
            free_after_body = choose(body, _through(counting, cost_to_go.at_end)[0], free, times=2)
            choose(counting, cost_to_go.at_end, free_after_body)
            decisions.append(Decision(False, option, implementations))
    return decisions
