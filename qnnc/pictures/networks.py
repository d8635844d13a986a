"""A network: as nodes and edges where it is small, else as a grid of weights for each layer."""

from __future__ import annotations

import math
from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np

from qnnc.data.encoding import Encoding
from qnnc.diagnostics import counted
from qnnc.extras import require
from qnnc.pictures.canvas import BLUE, GREY, INK, ORANGE, PALE, TINT, Picture, label, sheet
from qnnc.problem.grids import Conv, input_labels
from qnnc.problem.network import Layer, Network, Values
from qnnc.syntax.numbers import format_number

MOST_DRAWN_NODES, MOST_DRAWN_LAYERS = 9, 5
LEAST_LABEL_GAP = 0.16  # the inches between two edges' labels
MOST_LABELLED_COLUMNS, MOST_LABELLED_ROWS = 64, 24  # of a grid
MOST_CHARACTERS = 6  # A longer weight is rounded to three significant digits.
RADIUS = 0.25  # of a node, in inches
MOST_DRAWN_FILTERS, MOST_FILTER_SIDE = 6, 5  # past these, each filter is a row of a grid
CELL, FILTER_GAP = 0.34, 0.7  # in inches


def network_picture(network: Network, encoding: Encoding) -> Picture:
    sizes = [len(encoding.input_names), *(layer.outputs for layer in network.layers)]
    dense = all(layer.is_dense for layer in network.layers)
    small = dense and max(sizes) <= MOST_DRAWN_NODES and len(network.layers) <= MOST_DRAWN_LAYERS
    return Picture(f"a {network.describe_shape()} network", partial(_graph if small else _grids, network, encoding))


def _shown(values: Values) -> str:
    """A weight in a few characters, or "?" where it is still to be searched."""
    if len(values) > 1:
        return "?"
    (value,) = values
    text = format_number(value)
    if len(text) > MOST_CHARACTERS:
        text = f"≈{Decimal(value.numerator) / value.denominator:.3g}"  # A float could overflow.
    return text.replace("-", "\N{MINUS SIGN}")


def _strengths(layer: Layer) -> Any:
    """Nodes x inputs, from -1 to 1; NaN where a weight is still to be searched."""
    weights = [[weight.values for weight in node.weights] for node in layer.nodes]
    largest = max((abs(each[0]) for node in weights for each in node if len(each) == 1), default=0) or 1
    return np.array([[each[0] / largest if len(each) == 1 else np.nan for each in node] for node in weights], float)


def _caption(network: Network, layer: Layer) -> str:
    depth = network.layers.index(layer)
    parts = [label(layer.name, 18)]
    if not layer.is_dense:
        parts.append(layer.describe())
    if layer.activation != "step":
        parts.append("±1" if layer.signed else "argmax")
    if qubits := sum(variable.qubits for variable, slot in network.variables.items() if slot.layer == depth):
        parts.append(counted(qubits, "qubit"))
    if tied := sum(network.variables[each] != slot for slot, each in network.connections() if slot.layer == depth):
        parts.append(f"{tied:,} tied")
    return ", ".join(parts)


def _graph(network: Network, encoding: Encoding, figure: Any) -> None:
    circle = require("matplotlib.patches", "plot").Circle
    sizes = [len(encoding.input_names), *(len(layer.nodes) for layer in network.layers)]
    pitch, stride = (0.95, 1.7) if max(sizes) <= 2 else (0.8, 2.5)
    height = pitch * max(sizes)
    axes = sheet(figure, stride * (len(sizes) - 1) + 0.8, height + 0.2)
    places = [
        [(0.4 + stride * depth, 0.2 + height * (at + 0.5) / size) for at in range(size)]
        for depth, size in enumerate(sizes)
    ]
    axes.text(0.4, 0.1, "inputs", ha="center", va="center", color=GREY)
    for (x, y), name in zip(places[0], encoding.input_names, strict=True):
        axes.add_patch(circle((x, y), 0.06, color=INK, zorder=3))
        axes.text(x - 0.15, y, label(name), ha="right", va="center", fontsize=10)
    for layer, sources, centres in zip(network.layers, places, places[1:], strict=False):
        axes.text(centres[0][0], 0.1, _caption(network, layer), ha="center", va="center", color=GREY)
        _edges(axes, layer, sources, centres)
        for node, centre in zip(layer.nodes, centres, strict=True):
            axes.add_patch(circle(centre, RADIUS, facecolor=TINT, edgecolor=INK, zorder=3))
            # An argmax compares each node's sum, less its threshold, with the others'.
            text = f"less {_shown(node.values[-1])}" if layer.activation == "argmax" else f"> {_shown(node.values[-1])}"
            axes.text(*centre, text, ha="center", va="center_baseline", zorder=4, fontsize=min(10, 44 / len(text)))
    for (x, y), name in zip(places[-1], encoding.output_names, strict=True):
        axes.text(x + RADIUS + 0.1, y, label(name), va="center", fontsize=10)


def _edges(axes: Any, layer: Layer, sources: Sequence[Any], centres: Sequence[Any]) -> None:
    # A label stands this share of the way back from the edge's end, where it cannot meet another node's edges.
    near = 1 / (len(centres) + 1)
    labelled = len(centres) <= 5 and (len(sources) == 1 or near * (sources[1][1] - sources[0][1]) >= LEAST_LABEL_GAP)
    for (number, position), strength in np.ndenumerate(_strengths(layer)):
        start, end = np.array(sources[position]), np.array(centres[number])
        colour = _edge_colour(strength)
        width = 1 if np.isnan(strength) else 0.7 + 2 * abs(strength)
        axes.plot(*zip(start, end, strict=True), color=colour, linewidth=width, linestyle=":" if strength == 0 else "-")
        if labelled and abs(strength) > 0:
            spot = end + (start - end) * near
            box = {"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": "none"}
            text = _shown(layer.nodes[number].values[position])
            axes.text(*spot, text, color=colour, ha="center", va="center", bbox=box, fontsize=8.5, weight="bold")


def _edge_colour(strength: float) -> str:
    if math.isnan(strength):
        return PALE
    if strength == 0:
        return GREY
    return BLUE if strength > 0 else ORANGE


def _grids(network: Network, encoding: Encoding, figure: Any) -> None:
    shades = require("matplotlib.colors", "plot").LinearSegmentedColormap.from_list("", [ORANGE, "white", BLUE])
    shades = shades.with_extremes(bad=TINT)
    layers = network.layers
    # A pool has no weights, so it gets a line of text and no grid.
    columns = [input_labels(network, d, encoding.input_names) if layer.nodes else [] for d, layer in enumerate(layers)]
    rows = [[f"{layer.name}[{at}]" for at in range(len(layer.nodes))] for layer in layers]
    if layers[-1].is_dense:
        rows[-1] = [*encoding.output_names]
    widths = [min(8.5, CELL * (len(inputs) + 1)) for inputs in columns]
    heights = [min(4.0, 0.28 * len(nodes)) for nodes in rows]
    # Above each grid is room for its slanted labels.
    gaps = [0.5 + 0.058 * max((len(label(name)) for name in inputs), default=0) for inputs in columns]
    for depth, layer in enumerate(layers):
        if isinstance(layer, Conv) and _has_small_filters(layer):
            widths[depth] = len(layer.nodes) * (CELL * layer.size[1] + FILTER_GAP)
            heights[depth], gaps[depth] = CELL * layer.size[0] + 0.4, 0.5
    total, top = sum(heights) + sum(gaps), 0.0
    figure.set_size_inches(max(widths), total)
    for depth, layer in enumerate(layers):
        top += gaps[depth] + heights[depth]
        if not layer.nodes:
            figure.text(0, 1 - top / total, _caption(network, layer), color=GREY)
            continue
        axes = figure.add_axes((0, 1 - top / total, widths[depth] / max(widths), heights[depth] / total))
        if isinstance(layer, Conv) and _has_small_filters(layer):
            _filters(axes, layer, shades, widths[depth], heights[depth])
            axes.text(0, heights[depth] + 0.05, _caption(network, layer), color=GREY, va="top")
            continue
        cells = np.column_stack([_strengths(layer), np.zeros(len(layer.nodes))])
        axes.imshow(cells, shades, vmin=-1.4, vmax=1.4, aspect="auto", interpolation="none")
        _label_grid(axes, layer, [*columns[depth], "threshold"], rows[depth])
        axes.set_xlabel(_caption(network, layer), color=GREY, loc="left")


def _has_small_filters(layer: Conv) -> bool:
    return layer.grid.channels == 1 and len(layer.nodes) <= MOST_DRAWN_FILTERS and max(layer.size) <= MOST_FILTER_SIDE


def _filters(axes: Any, layer: Conv, shades: Any, width: float, height: float) -> None:
    """Draw each filter in its own shape, below its name and its threshold. The units are inches."""
    rows, columns = layer.size
    top = height - CELL * rows
    for number, (node, strengths) in enumerate(zip(layer.nodes, _strengths(layer), strict=True)):
        left = number * (CELL * columns + FILTER_GAP)
        extent = (left, left + CELL * columns, height, top)
        axes.imshow(strengths.reshape(layer.size), shades, vmin=-1.4, vmax=1.4, extent=extent, interpolation="none")
        heading = f"{label(layer.name, 12)}[{number}]\nthreshold {_shown(node.values[-1])}"
        axes.text(left, top - 0.05, heading, va="bottom", size=8)
        for position, values in enumerate(node.values[:-1]):
            row, column = divmod(position, columns)
            centre = left + CELL * (column + 0.5), top + CELL * (row + 0.5)
            axes.text(*centre, _shown(values), ha="center", va="center_baseline", size=8)
    axes.set(xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()


def _label_grid(axes: Any, layer: Layer, columns: list[str], rows: list[str]) -> None:
    size = 8 if len(columns) <= 36 else 6
    # Where there are too many, only every so many columns and rows are labelled.
    across, down = math.ceil(len(columns) / MOST_LABELLED_COLUMNS), math.ceil(len(rows) / MOST_LABELLED_ROWS)
    axes.set_xticks(range(0, len(columns), across), map(label, columns[::across]), rotation=60, ha="left", size=size)
    axes.set_yticks(range(0, len(rows), down), map(label, rows[::down]), size=8)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set(visible=True, color=PALE)
    axes.axvline(len(columns) - 1.5, color=GREY, linewidth=0.8)
    if across == down == 1:
        for number, node in enumerate(layer.nodes):
            for position, values in enumerate(node.values):
                axes.text(position, number, _shown(values), ha="center", va="center_baseline", size=size)
