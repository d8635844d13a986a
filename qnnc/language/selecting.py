"""The weights that `fix`, `prune` and `tie` name: `layer[nodes]`, or `layer[nodes][positions]`."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

from qnnc.data.encoding import Encoding
from qnnc.data.table import fold
from qnnc.diagnostics import counted, did_you_mean, quoted
from qnnc.language import forms
from qnnc.language.errors import BAD_FIX, BAD_VALUE
from qnnc.language.expressions import Scope
from qnnc.problem.grids import Grid, GridLayer
from qnnc.problem.network import Network, Slot
from qnnc.syntax import tree
from qnnc.syntax.tree import Expression, Statement


class Selection(NamedTuple):
    """Some weights of one node."""

    slots: list[Slot]
    whole_node: bool  # whether no positions were given, so that the slots are all the weights and the threshold
    scope: Scope  # it holds the node's number if the statement names that, as in `hidden[n = *]`


class Selector:
    """Finds the slots of a network that an index expression names."""

    def __init__(self, network: Network, scope: Scope, encoding: Encoding, grid: Grid | None) -> None:
        self.network, self.scope, self.encoding, self.grid = network, scope, encoding, grid

    def select(self, statement: Statement, place: Expression) -> list[Selection]:
        """One selection for each node that `place` names."""
        base, indices = place, list[Expression]()
        while isinstance(base, tree.Index):
            indices[:0] = base.indices
            base = base.base
        if not isinstance(base, tree.Name) or len(indices) not in (1, 2):
            raise forms.malformed(statement, place.span)
        depth, named = self._layer(base), forms.assignment(indices[0])
        found = []
        for node in self._nodes(depth, named[1] if named else indices[0]):
            scope = self.scope.with_names({named[0].value: node}) if named else self.scope
            whole_node = len(indices) == 1
            positions = range(self._fan_in(depth) + 1) if whole_node else self._positions(depth, indices[1], scope)
            self.scope.budget.spend(len(positions) + (len(scope.names) if named else 0))
            found.append(Selection([Slot(depth, node, at) for at in positions], whole_node, scope))
        return found

    def _layer(self, name: tree.Name) -> int:
        names = [each.name for each in self.network.layers]
        if name.value not in names:
            message = f"the network has no layer {quoted(name.value)}"
            raise BAD_FIX.error(message, did_you_mean(name.value, names), name.span)
        depth = names.index(name.value)
        if not self.network.layers[depth].nodes:
            raise BAD_FIX.error(f"the layer {quoted(name.value)} has no weights", span=name.span)
        return depth

    def _fan_in(self, depth: int) -> int:
        return self.network.layers[depth].nodes[0].fan_in

    def _nodes(self, depth: int, index: Expression) -> list[int]:
        if isinstance(index, tree.Vector):
            return [number for item in index.items for number in self._nodes(depth, item)]
        layer = self.network.layers[depth]
        numbers = _numbers(index, len(layer.nodes), self.scope, "a node's number")
        if numbers.stop > (nodes := len(layer.nodes)):
            message = f"{quoted(layer.name)} has {counted(nodes, 'node')}"
            raise BAD_FIX.error(message, f"nodes are numbered from 0, so the last is {nodes - 1}", index.span)
        return list(numbers)

    def _positions(self, depth: int, index: Expression, scope: Scope) -> list[int]:
        fan_in = self._fan_in(depth)
        if isinstance(index, tree.Vector):
            return [at for item in index.items for at in self._positions(depth, item, scope)]
        if isinstance(index, tree.Call) and index.name in ("inside", "outside"):
            inside = self._inside(depth, index, scope)
            return inside if index.name == "inside" else sorted(set(range(fan_in)).difference(inside))
        if isinstance(index, tree.Name) and index.value == "threshold":
            return [fan_in]
        if isinstance(index, tree.Text) or (isinstance(index, tree.Name) and index.value not in scope.names):
            return self._named_inputs(depth, index)
        numbers = _numbers(index, fan_in, scope, "a weight's number")
        # A single number may name the threshold, but a range that includes it is most likely a mistake.
        if numbers.stop > (fan_in if isinstance(index, tree.Range) else fan_in + 1):
            suggestion = f"weights are numbered from 0, and {fan_in} is the threshold"
            raise BAD_FIX.error(f"this node has {counted(fan_in, 'input')}", suggestion, index.span)
        return list(numbers)

    def _named_inputs(self, depth: int, index: tree.Name | tree.Text) -> list[int]:
        """The positions of a named input, or of all a named column's inputs. Only a dense first layer has names."""
        inputs = []
        if depth == 0 and self.network.layers[0].is_dense:
            inputs = [(each.column, name) for each in self.encoding.inputs for name in each.names]
        for spell in (str, fold):  # The exact spelling is tried first.
            if found := [at for at, names in enumerate(inputs) if spell(index.value) in map(spell, names)]:
                return found
        suggestion = did_you_mean(index.value, ["threshold", *(name for names in inputs for name in names)])
        raise BAD_FIX.error(f"this node has no input {quoted(index.value)}", suggestion, index.span)

    def _inside(self, depth: int, call: tree.Call, scope: Scope) -> list[int]:
        """The weights in a window: one range of positions, or ranges of a grid's rows, columns and perhaps channels."""
        builtin, ranges, _ = forms.builtin_call(call, "selection")
        if len(ranges) not in (1, 2, 3):
            raise forms.wrong_arguments(builtin, "one range, or one for each side of a grid", call.span)
        if len(ranges) == 1:
            return list(_clipped(ranges[0], self._fan_in(depth), scope))
        if not (grid := self._grid(depth)):
            suggestion = "give one range, or give the data set a `shape`"
            raise BAD_FIX.error("this node's inputs are not a grid", suggestion, call.span)
        every_channel = tree.Rest(call.span)
        sides = (_clipped(each, size, scope) for each, size in zip([*ranges, every_channel], grid, strict=False))
        return [(row * grid.columns + column) * grid.channels + channel for row, column, channel in product(*sides)]

    def _grid(self, depth: int) -> Grid | None:
        """The grid that the weights of this layer's nodes form, if they form one."""
        if isinstance(layer := self.network.layers[depth], GridLayer):
            return Grid(*layer.size, layer.grid.channels)
        if not depth:
            return self.grid
        before = self.network.layers[depth - 1]
        return before.output_grid if isinstance(before, GridLayer) else None


def _numbers(index: Expression, count: int, scope: Scope, what: str) -> range:
    """One number, a range, or `*` for all `count`."""
    if isinstance(index, tree.Rest):
        return range(count)
    if not isinstance(index, tree.Range):
        number = scope.whole(index, what)
        return range(number, number + 1)
    start = 0 if index.start is None else scope.whole(index.start, what)
    stop = count if index.stop is None else scope.whole(index.stop, what)
    if start >= stop:
        suggestion = "a range stops before its second number: 0:2 is 0 and 1"
        raise BAD_FIX.error(f"the range {start}:{stop} is empty", suggestion, index.span)
    return range(start, stop)


def _clipped(side: Expression, count: int, scope: Scope) -> range:
    """One side of a window, cut to the range from 0 to `count`, since a window may hang over the edge."""

    def end(expression: Expression) -> int:
        if (number := scope.number(expression)).denominator != 1:
            raise BAD_VALUE.error("a window's ends are whole numbers", "round with floor()", expression.span)
        return int(number)

    if isinstance(side, tree.Rest):
        return range(count)
    if not isinstance(side, tree.Range):
        return range(max(0, end(side)), min(count, end(side) + 1))
    start = 0 if side.start is None else max(0, end(side.start))
    return range(start, count if side.stop is None else min(count, end(side.stop)))
