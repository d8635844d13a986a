"""Checks a `network` block, and builds its layers on a data set's inputs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias, cast

from qnnc import limits
from qnnc.data.encoders import OneHot
from qnnc.data.encoding import Encoding
from qnnc.data.rows import Rows
from qnnc.diagnostics import Collector, Span, counted, listed, quoted
from qnnc.language import forms
from qnnc.language.errors import BAD_LAYER, BAD_VALUE, MISSING_STATEMENT, OUTPUT_COUNT
from qnnc.language.expressions import Scope
from qnnc.language.modules import Declaration
from qnnc.problem import grids
from qnnc.problem.grids import CONNECTIONS, Grid
from qnnc.problem.network import ACTIVATIONS, Activation, Layer, Network, Node, Values
from qnnc.syntax.tree import Expression

# What `inputs` and `outputs` stand for while a network is checked with no data set. The figure is arbitrary.
ANY_SHAPE = {"inputs": 12, "outputs": 12}
# A window's size or stride: rows and columns, or one number for both. On a line, one number is for the columns alone.
Extent: TypeAlias = int | tuple[int, int]


class LayerInput(NamedTuple):
    """What a layer reads: the data set's inputs, or the layer before."""

    width: int
    grid: Grid | None
    layer: Layer | None = None


@dataclass(frozen=True)
class DenseSpec:
    """A dense layer as it is declared. `build` makes the layer once its inputs are known."""

    name: str
    nodes: int
    weights: Values
    threshold: Values
    activation: Activation = "step"
    span: Span | None = None

    def build(self, source: LayerInput) -> Layer:
        return Layer(self.name, self._nodes(source.width), self.activation)

    def _nodes(self, fan_in: int) -> tuple[Node, ...]:
        limits.WEIGHTS.check(self.nodes * (fan_in + 1), self.span)
        values = (*[self.weights] * fan_in, self.threshold)
        return tuple(Node.of(values) for _ in range(self.nodes))


@dataclass(frozen=True)
class ConvSpec(DenseSpec):
    """A convolution as it is declared. Its nodes are its filters."""

    kernel: Extent = 2
    stride: Extent = 1

    def build(self, source: LayerInput) -> Layer:
        grid = _grid_of(source, "conv", self.span)
        size, stride = _window(self.kernel, grid, "kernel", self.span), _pair(self.stride, grid)
        nodes = self._nodes(size[0] * size[1] * grid.channels)
        return grids.Conv(self.name, nodes, self.activation, grid=grid, size=size, stride=stride)


@dataclass(frozen=True)
class PoolSpec:
    """A pool as it is declared."""

    name: str
    size: Extent | None  # None is the whole grid
    stride: Extent | None  # None is the size, so that the windows do not overlap
    span: Span | None = None

    def build(self, source: LayerInput) -> Layer:
        grid = _grid_of(source, "pool", self.span)
        size = _window(self.size or (grid.rows, grid.columns), grid, "window", self.span)
        activation = source.layer.activation if source.layer else "step"
        return grids.Pool(self.name, (), activation, grid=grid, size=size, stride=_pair(self.stride or size, grid))


LayerSpec: TypeAlias = DenseSpec | PoolSpec


def check_layers(declaration: Declaration, scope: Scope) -> list[LayerSpec]:
    layers, faults = dict[str, LayerSpec](), Collector()
    statements = declaration.statements()
    if not statements:
        suggestion = "add `layer out = dense(1, weights = int[2])`"
        raise MISSING_STATEMENT.error(f"network {quoted(declaration.name)} has no layers", suggestion, declaration.span)
    limits.LAYERS.check(len(statements), declaration.span)
    for statement in statements:
        with faults.step():
            if not (sides := forms.assignment(forms.only_argument(statement))):
                raise forms.malformed(statement)
            name, call = sides
            if name.value in layers:
                raise forms.duplicate(
                    f"the layer {quoted(name.value)}", name.span, layers[name.value].span or name.span
                )
            kind = forms.builtin_call(call, "layer")[0].name
            layers[name.value] = _READERS[kind](name.value, name.span, call, scope)
            check_argmax(layers[name.value], is_last=statement is statements[-1])
    faults.finish()
    return list(layers.values())


def check_argmax(spec: LayerSpec, is_last: bool) -> None:
    if isinstance(spec, DenseSpec) and spec.activation == "argmax" and (isinstance(spec, ConvSpec) or not is_last):
        raise BAD_LAYER.error("only a last layer that is dense can be an argmax", "use `step`", spec.span)


def build_network(layers: Sequence[LayerSpec], encoding: Encoding, rows: Rows, grid: Grid | None = None) -> Network:
    """Build the layers on a data set's inputs. `grid` is the shape of those inputs, if they have one."""
    built, nodes, weights, connections = [], 0, 0, 0
    source = LayerInput(len(encoding.input_names), grid)
    for spec in layers:
        layer = spec.build(source)
        built.append(layer)
        nodes += len(layer.nodes)
        weights += sum(len(node.variables) for node in layer.nodes)
        connections += layer.connection_count
        limits.NODES.check(nodes, spec.span)
        limits.WEIGHTS.check(weights, spec.span)
        CONNECTIONS.check(connections, spec.span)
        source = LayerInput(layer.outputs, layer.output_grid if isinstance(layer, grids.GridLayer) else None, layer)
    if isinstance(layers[0], PoolSpec) and rows.inputs.min() < 0:
        message = "a first `pool` takes the OR of inputs that are 0 or more, and some of these are negative"
        raise BAD_LAYER.error(message, "make bits of them with `inputs above(*, 0)`", layers[0].span)
    _check_outputs(built[-1], encoding, layers[-1].span)
    return Network(tuple(built))


def input_grid(sizes: Sequence[int], encoding: Encoding, span: Span | None = None) -> Grid:
    """The encoded inputs as a line of one size, or as rows, columns and perhaps channels."""
    grid = Grid(1, *sizes) if len(sizes) == 1 else Grid(*sizes)
    if grid.size != (inputs := len(encoding.input_names)):
        message = (
            f"this shape has {counted(grid.size, 'cell')}, but the data set has {counted(inputs, 'encoded input')}"
        )
        raise BAD_LAYER.error(message, "the sizes are rows, columns, and then channels if any", span)
    return grid


def _check_outputs(last: Layer, encoding: Encoding, span: Span | None) -> None:
    outputs, targets = encoding.output_names, encoding.targets
    if last.activation == "argmax" and (len(targets) != 1 or not isinstance(targets[0], OneHot) or len(outputs) < 2):
        message = "an argmax names one class, so it needs one `onehot` target with two classes or more"
        raise BAD_LAYER.error(message, f"write `targets onehot({targets[0].column})`", span)
    if last.outputs != len(outputs):
        raise OUTPUT_COUNT.error(
            f"the last layer has {counted(last.outputs, 'node' if last.is_dense else 'output')}, but the targets are "
            f"{counted(len(outputs), 'bit')}: {listed(outputs, 6)}",
            f"write dense({len(outputs)}, ...), or dense(outputs, ...) to follow the data"
            if last.is_dense
            else "end the network with dense(outputs, ...)",
            span,
        )


def _grid_of(source: LayerInput, kind: str, span: Span | None) -> Grid:
    if source.grid:
        return source.grid
    if source.layer:
        message = f"`{kind}` needs a grid, and the dense layer {quoted(source.layer.name)} gives none"
        raise BAD_LAYER.error(message, "put `conv` and `pool` before the dense layers", span)
    suggestion = f"give its rows and columns in the data set, or `shape {source.width}` for a line"
    raise BAD_LAYER.error(f"`{kind}` needs a grid, and the data set has no `shape`", suggestion, span)


def _pair(extent: Extent, grid: Grid) -> tuple[int, int]:
    if isinstance(extent, tuple):
        return extent
    return (1, extent) if grid.rows == 1 else (extent, extent)


def _window(extent: Extent, grid: Grid, what: str, span: Span | None) -> tuple[int, int]:
    rows, columns = _pair(extent, grid)
    if rows > grid.rows or columns > grid.columns:
        message = f"a {what} of {rows} x {columns} does not fit in this layer's grid of {grid.rows} x {grid.columns}"
        raise BAD_LAYER.error(message, f"make the {what} smaller", span)
    return rows, columns


def _read_dense(name: str, span: Span, call: Expression, scope: Scope) -> DenseSpec:
    builtin, positional, named = forms.builtin_call(call, "layer")
    noun = "nodes" if builtin.name == "dense" else "filters"
    if len(positional) != 1 or "weights" not in named:
        raise forms.wrong_arguments(builtin, f"its number of {noun}, and `weights`", call.span)
    nodes = scope.whole(positional[0], f"the number of {noun}", 1, limits.NODES)
    weights = scope.value_set(named["weights"])
    threshold = scope.value_set(named["threshold"]) if "threshold" in named else weights
    chosen = scope.choice(named["activation"], "`activation`", ACTIVATIONS) if "activation" in named else "step"
    return DenseSpec(name, nodes, weights, threshold, cast(Activation, chosen), span)


def _read_conv(name: str, span: Span, call: Expression, scope: Scope) -> ConvSpec:
    named = forms.builtin_call(call, "layer")[2]
    kernel, stride = (_extent(named, option, scope) for option in ("kernel", "stride"))
    return ConvSpec(**vars(_read_dense(name, span, call, scope)), kernel=kernel or 2, stride=stride or 1)


def _read_pool(name: str, span: Span, call: Expression, scope: Scope) -> PoolSpec:
    builtin, positional, named = forms.builtin_call(call, "layer")
    if positional:
        raise forms.wrong_arguments(builtin, "its options by name", positional[0].span)
    return PoolSpec(name, _extent(named, "size", scope), _extent(named, "stride", scope), span)


def _extent(named: dict[str, Expression], option: str, scope: Scope) -> Extent | None:
    if option not in named:
        return None
    value = scope.evaluate(named[option])
    members = value if isinstance(value, tuple) else (value,)
    sizes = [int(each) for each in members if isinstance(each, int) and each >= 1]
    if len(sizes) != len(members) or len(sizes) not in (1, 2):
        message = f"`{option}` is a whole number from 1 up, or two of them: rows and columns"
        raise BAD_VALUE.error(message, f"for example: {option} = [2, 2]", named[option].span)
    return sizes[0] if len(sizes) == 1 else (sizes[0], sizes[1])


_READERS: dict[str, Callable[[str, Span, Expression, Scope], LayerSpec]] = {
    "dense": _read_dense,
    "conv": _read_conv,
    "pool": _read_pool,
}
