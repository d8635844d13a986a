"""The classical side of piecewise training: the weights as they stand, and what each node does on each row."""

from __future__ import annotations

import random
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from qnnc.errors import LIMIT
from qnnc.problem.integers import ScaledNode
from qnnc.problem.network import Weights
from qnnc.problem.problem import WIDEST_INTEGER, Penalty, Problem
from qnnc.problem.step import Part, Step, TruncatedInputs
from qnnc.simulate.arrays import Array
from qnnc.simulate.jit import compiled

# Inputs that are too wide for 64 bits are first tried without their low bits. Weights that sum to more than this would
# leave them too few bits to decide a row.
MOST_SUM_TO_TRUNCATE = 1 << 24
# A node's output, by its output when off (0 or -1), and then by whether it fires.
_SIGNALS = np.array([[0, 1], [-1, 1]])


@dataclass(frozen=True, eq=False)
class NodeState:
    """A node, in integers: each value is `scale` times the true one."""

    layer: int
    node: int
    index: int  # its row in the evaluator's arrays
    scale: int
    values: list[list[int]]
    weights: Array  # a view of the evaluator's array
    # The rest are as in `Step`.
    inputs: Array
    off: int
    bar: Array | None
    truncated: TruncatedInputs | None

    def fires(self) -> Array:
        if self.truncated:
            excess = _excess(self.weights, self.truncated.inputs, self.truncated.bar)
            if abs(excess).min() > self.truncated.error_bound:
                return excess > 0
        return _excess(self.weights, self.inputs, self.bar) > 0


class IncrementalEvaluator:
    """An `Evaluator` that keeps every node's output on every case, and recomputes only what a step changes.

    `_signal` has a row for each node and a column for each case. Each layer's rows are followed by a row of -1, which
    is the input of the next layer's thresholds. `_weights`, `_bars` and `_wiring` have the same rows.
    """

    def __init__(self, problem: Problem, penalty: int) -> None:
        # A larger penalty would mean no more, and might not fit the table's 32 bits.
        most = int(problem.row_points.sum()) * problem.rows.targets.shape[1]
        self.problem, self._penalty = problem, min(penalty, most + 1)
        layers, cases = problem.network.layers, problem.integers.cases
        self._last, self._counts = len(layers) - 1, cases.points
        self._targets = np.ascontiguousarray(cases.targets.T, np.int64)
        self._signal = np.full((sum(len(layer.nodes) + 1 for layer in layers), len(self._counts)), -1, np.int64)
        self._bars = np.zeros_like(self._signal)
        widest = max(len(node.values) for layer in layers for node in layer.nodes)
        self._weights = np.zeros((len(self._signal), widest), np.int64)
        # A node's first input row, its number of inputs (0 in the first layer), and its output when off.
        self._wiring = np.zeros((len(self._signal), 3), np.int64)
        self.nodes: list[NodeState] = []

        inputs, self._surplus_bits = _first_inputs(problem)
        self._truncated_inputs = (inputs >> self._surplus_bits).astype(np.int64) if self._surplus_bits else inputs
        first = 0
        for depth, layer in enumerate(layers):
            for number in range(len(layer.nodes)):
                self._add_node(depth, number, first, inputs)
            inputs = self._signal[first : first + len(layer.nodes) + 1]
            first += len(inputs)

    def _add_node(self, depth: int, number: int, first: int, inputs: Array) -> None:
        layers, index = self.problem.network.layers, first + number
        node = self.problem.integers.layers[depth][number]
        scale, values = node.denominator, node.values
        margin = self.problem.goal.margins[0] if depth == self._last else Fraction(0)
        quiet, fires = node.edges(margin)
        if _largest_sum(node) + (fires if depth and margin else 0) >= WIDEST_INTEGER:
            raise LIMIT.error(
                f"piecewise training needs the values of {layers[depth].name}[{number}] to fit in 62 bits",
                "use values with fewer digits",
            )
        # Under a margin, an output "fires" exactly where that makes it right for a target of 1, or wrong for one of 0.
        bar = np.array([quiet - 1, fires - 1], inputs.dtype)[self._targets[number]] if margin else None
        self._wiring[index, 2] = -1 if layers[depth].signed else 0
        if depth:
            self._wiring[index, :2] = first - len(inputs), len(inputs)
            self._bars[index] = 0 if bar is None else bar
        weights = self._weights[index, : len(values)]
        off = -1 if layers[depth - 1].signed else 0
        truncated = None
        if self._surplus_bits and not depth and _largest_sum(node) < MOST_SUM_TO_TRUNCATE:
            truncated_bar = None if bar is None else (bar >> self._surplus_bits).astype(np.int64)
            truncated = TruncatedInputs(self._truncated_inputs, truncated_bar, _largest_sum(node) + 1)
        self.nodes.append(NodeState(depth, number, index, scale, values, weights, inputs, off, bar, truncated))

    def assign(self, weights: Weights) -> int:
        """Take these weights, and return their score."""
        for state in self.nodes:
            state.weights[:] = [int(weight * state.scale) for weight in weights[state.layer][state.node]]
        return self._rescore_all()

    def randomise(self, dice: random.Random) -> int:
        """Take random weights, pruned as far as the goal asks, and return their score."""
        for state in self.nodes:
            state.weights[:] = [dice.choice(values) for values in state.values]
        if (excess := self.excess_nonzero()) > 0:
            prunable = [
                (state, at)
                for state in self.nodes
                for at, values in enumerate(state.values[:-1])
                if state.weights[at] and 0 in values
            ]
            for state, at in dice.sample(prunable, min(excess, len(prunable))):
                state.weights[at] = 0
        return self._rescore_all()

    def _rescore_all(self) -> int:
        # The last score is the one that has seen every node of the first layer.
        scores = [self._rescore(state) for state in self.nodes if state.layer == 0]
        return scores[-1]

    def update(self, state: NodeState, part: Part, vector: int) -> int | None:
        """Take a measured vector. Return the new score, or None where nothing changed."""
        before = state.weights.tobytes()
        state.weights[part.positions] = part.vectors[vector]
        return None if state.weights.tobytes() == before else self._rescore(state)

    def _rescore(self, state: NodeState) -> int:
        if state.layer == 0:
            self._signal[state.index] = _SIGNALS[self._wiring[state.index, 2]].take(state.fires())
        return self._evaluate(state, gain=self._counts[:0])[0]

    def _evaluate(self, state: NodeState, gain: Array) -> tuple[int, int, int]:
        arrays = self._signal, self._weights, self._wiring, self._bars, self._targets, self._counts
        return _evaluate(*arrays, self.problem.goal.whole_rows, state.index, gain)

    def step(self, state: NodeState, part: Part) -> tuple[Step, int, int]:
        """The step, its score as the weights stand, and the score if the node could choose freely on every row."""
        gain = np.empty_like(self._counts)
        now, base, ceiling = self._evaluate(state, gain)
        penalty = 0 if state.layer == self._last else self._penalty
        left = None  # how many of the part's weights may be non-zero
        if penalty and not np.count_nonzero(self._signal[state.index] - self._signal[state.index, 0]):
            now -= penalty
        if self.problem.integers.nonzero:
            left = sum(bool(state.weights[at]) for at in part.positions if at < len(state.weights) - 1)
            left -= self.excess_nonzero()
        node = state.weights, state.inputs, state.off, state.bar
        return Step(part, *node, gain, base, penalty, left, self._step_problem, state.truncated), now, ceiling

    def _step_problem(self, part: Part, at_least: int) -> Problem:
        whole = self.problem.network
        variables = whole.layers[part.layer].nodes[part.node].variables
        network = whole.fixed_at(self.weights(self.snapshot()), [variables[at] for at in part.positions])
        step = replace(self.problem.asking(at_least), network=network)
        if part.layer == self._last:
            return replace(step, only_output=part.node)
        return replace(step, penalty=Penalty(part.layer, part.node, self._penalty)) if self._penalty else step

    def excess_nonzero(self) -> int:
        """How many more weights are non-zero than the goal allows."""
        if not self.problem.integers.nonzero:
            return 0
        return (
            sum(int(np.count_nonzero(state.weights[:-1])) for state in self.nodes) - self.problem.integers.nonzero_limit
        )

    def snapshot(self) -> Array:
        return self._weights.copy()

    def weights(self, snapshot: Array) -> Weights:
        found = ((state, snapshot[state.index, : len(state.values)].tolist()) for state in self.nodes)
        return self.problem.network.nest(Fraction(value, state.scale) for state, vector in found for value in vector)


def _largest_sum(node: ScaledNode) -> int:
    """The largest sum of the node's scaled weights."""
    return sum(max(node.denominator, -values[0], values[-1]) for values in node.values)


def _excess(weights: Array, inputs: Array, bar: Array | None) -> Array:
    sums: Array = weights.dot(inputs)
    return sums if bar is None else sums - bar


def _first_inputs(problem: Problem) -> tuple[Array, int]:
    """The first layer's inputs as inputs x cases, with the threshold's last, and their surplus bits.

    The surplus is by how many bits a weighted sum might be too wide. If there is any, the inputs are Python's integers.
    """
    form, margin = problem.integers, abs(problem.goal.margins[0])
    largest = max(form.input_scale, int(form.inputs.max(initial=0)), -int(form.inputs.min(initial=0)))
    most = max(_largest_sum(node) * largest + node.edges(margin)[1] for node in form.layers[0])
    surplus = (most // (WIDEST_INTEGER // 2)).bit_length()
    inputs = np.full(
        (form.inputs.shape[1] + 1, len(form.cases.input)), -form.input_scale, object if surplus else np.int64
    )
    inputs[:-1] = form.inputs[form.cases.input].T
    return inputs, surplus


@compiled
def _evaluate(
    signal: Array,
    weights: Array,
    wiring: Array,
    bars: Array,
    targets: Array,
    counts: Array,
    whole_rows: bool,
    changed: int,
    gain: Array,
) -> tuple[int, int, int]:
    """Bring `signal` up to date from the node `changed` on, and return the score first of three numbers.

    If `gain` is not empty, score that node's step instead, by forcing it on and then off. An output node is scored
    alone. `gain` receives what each row earns by the node's firing. The three numbers are then the step's score as it
    stands, with the node never firing, and at best.
    """
    rows, first_output = len(counts), len(signal) - 1 - len(targets)
    stepping = len(gain) > 0
    first, stop = (changed, changed + 1) if stepping and changed >= first_output else (first_output, len(signal) - 1)
    work = signal.copy() if stepping else signal
    total, right = np.empty(rows, np.int64), np.empty(rows, np.int64)
    now = base = ceiling = 0
    for forced in range(1 if stepping else 0, -1, -1):
        if stepping:
            for row in range(rows):
                work[changed, row] = 1 if forced else wiring[changed, 2]
        for node in range(changed + 1 if stepping else changed, stop):
            source, width, off = wiring[node, 0], wiring[node, 1], wiring[node, 2]
            if width:
                for row in range(rows):
                    total[row] = 0
                for position in range(width):
                    weight = weights[node, position]
                    for row in range(rows):
                        total[row] += weight * work[source + position, row]
                for row in range(rows):
                    work[node, row] = 1 if total[row] > bars[node, row] else off
        for row in range(rows):
            right[row] = 0
        for node in range(first, stop):
            for row in range(rows):
                right[row] += (work[node, row] > 0) == targets[node - first_output, row]
        for row in range(rows):
            # Multiplying by comparisons keeps branches out of this compiled loop.
            score = counts[row] * (right[row] == stop - first if whole_rows else right[row])
            if forced:
                gain[row] = score
            else:
                base += score
                if stepping:
                    gain[row] -= score
                    now += gain[row] * (signal[changed, row] > 0)
                    ceiling += max(gain[row], 0)
    return base + now, base, base + ceiling
