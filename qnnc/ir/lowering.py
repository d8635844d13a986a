"""A problem as a graph: the network on every distinct row, and a count of what is right."""

from __future__ import annotations

import math
from collections import Counter, defaultdict

from qnnc.ir.builder import Builder
from qnnc.ir.graph import FALSE, TRUE, Alternatives, Count, Graph, Threshold
from qnnc.ir.inequality import of_threshold
from qnnc.ir.layout import Layout
from qnnc.ir.neuron import neurons_of, propagate
from qnnc.ir.words import is_zero, unused_codes
from qnnc.limits import Limit
from qnnc.problem.problem import Problem

ORACLE_SIZE = Limit(
    1_000_000,
    "terms in an oracle (for each distinct row: the weights, and the weight qubits times the octal digits of an input)",
    "round the inputs with unit(..., bits = b), use fewer rows, or search a smaller network",
)


def input_names(layout: Layout) -> list[str]:
    return [
        f"{layout.network.layers[register.slot.layer].name}[{register.slot.node}][{register.slot.position}].{place}"
        for register in layout.registers
        for place in range(len(register.qubits))
    ]


def lower(problem: Problem) -> Graph:
    """The graph whose results are all true just on the solutions."""
    layout = Layout.of(problem.network)
    graph = _lower(problem, layout, [])
    # Where the goal needs a row whose answer is one bit of a weight, the other rows may take that bit as given.
    needed = [
        literal
        for node in graph.nodes.values()
        if isinstance(node, Count) and node.needs_all
        for _, literal in node.terms
    ]
    given = {
        bit.literal ^ bit.negated ^ literal & 1
        for literal in needed
        if isinstance(node := graph.nodes.get(literal >> 1), Threshold) and not node.gates
        if (bit := of_threshold(node).decider()) and bit.literal >> 1 < layout.qubits
    }
    return _lower(problem, layout, sorted(given)) if given and not problem.goal.penalty else graph


def _lower(problem: Problem, layout: Layout, given: list[int]) -> Graph:
    goal, builder = problem.goal, Builder(input_names(layout), given=given)
    gains, at_least = _gains(builder, layout, problem)
    conditions = [builder.count(gains, at_least)]
    unused = [literal for register in layout.registers for literal in unused_codes(builder, register)]
    conditions.append(builder.count([((1, literal ^ 1),) for literal in unused], len(unused)))
    if goal.max_nonzero is not None:
        weights = [
            register
            for register in layout.registers
            if register.slot.position < len(problem.network.layers[register.slot.layer].nodes[0].values) - 1
        ]
        zeros = [((1, is_zero(builder, register)),) for register in weights]
        conditions.append(builder.count(zeros, len(weights) - goal.max_nonzero))
    return builder.finish([FALSE] if FALSE in (results := _joined(builder, conditions)) else results + given)


def lower_score(problem: Problem) -> Graph:
    """The graph whose one result is the number of right rows or outputs: the paper's performance register."""
    layout = Layout.of(problem.network)
    builder = Builder(input_names(layout))
    return builder.finish([builder.total(_gains(builder, layout, problem)[0])])


def _gains(builder: Builder, layout: Layout, problem: Problem) -> tuple[list[Alternatives], int]:
    """What adds to the score, and the sum that meets the goal."""
    goal, distinct = problem.goal, _distinct_rows(problem, layout)
    *hidden, last = neurons_of(builder, layout, problem.rows.scales)
    scored = range(len(last)) if goal.only_output is None else [goal.only_output]
    gains: list[Alternatives] = []
    penalised = []
    for row, targets in distinct.items():
        fired, inputs = propagate(hidden, [[(amount, TRUE)] for amount in row])
        if goal.penalty:
            penalised.append(fired[goal.penalty.layer][goal.penalty.node])
        for outputs in [scored] if goal.metric == "rows" else [[output] for output in scored]:
            wanted: Counter[int] = Counter()
            for target, times in targets.items():
                wanted[builder.all_of(last[n].is_right(inputs, target[n], goal.margin) for n in outputs)] += times
            gains.append(tuple((times, literal) for literal, times in wanted.items()))
    if not goal.penalty:
        return gains, goal.at_least
    return [*gains, ((goal.penalty.amount, builder.agree(penalised) ^ 1),)], goal.at_least + goal.penalty.amount


def _distinct_rows(problem: Problem, layout: Layout) -> dict[tuple[int, ...], Counter[tuple[bool, ...]]]:
    rows = problem.rows
    largest = (
        math.lcm(*rows.scales)
        * max(1, int(rows.inputs.max(initial=0)), -int(rows.inputs.min(initial=0)))
        // min(rows.scales, default=1)
    )
    row_size = len(layout.registers) + layout.qubits * -(-largest.bit_length() // 3)
    distinct: dict[tuple[int, ...], Counter[tuple[bool, ...]]] = defaultdict(Counter)
    for row, targets in zip(rows.inputs, rows.targets, strict=True):
        distinct[tuple(row.tolist())][tuple(targets.tolist())] += 1
        ORACLE_SIZE.check(len(distinct) * row_size)
    return distinct


def _joined(builder: Builder, conditions: list[int]) -> list[int]:
    """The conditions, with all those that allow no miss made one."""
    if FALSE in conditions:
        return [FALSE]
    counts = {literal: node for literal in conditions if isinstance(node := builder.nodes.get(literal >> 1), Count)}
    strict = [((1, literal),) for node in counts.values() if node.needs_all for _, literal in node.terms]
    joined = builder.count(strict, len(strict))
    others = [literal for literal, node in counts.items() if not node.needs_all]
    return [FALSE] if joined == FALSE else others + [joined] * (joined != TRUE)
