"""How a model or a report describes a layer's kind and window, and the check of a network that was read from one."""

from __future__ import annotations

from qnnc.diagnostics import quoted
from qnnc.problem.grids import CONNECTIONS, Conv, GridLayer, Pool
from qnnc.problem.network import Layer, Network

GRID_KINDS: dict[str, type[GridLayer]] = {"conv": Conv, "pool": Pool}


def layer_fields(layer: Layer) -> dict[str, object]:
    """The JSON fields that describe a layer, apart from its nodes."""
    fields: dict[str, object] = {"name": layer.name, "activation": layer.activation}
    if isinstance(layer, GridLayer):
        kind = next(name for name, each in GRID_KINDS.items() if isinstance(layer, each))
        fields |= {"kind": kind, "grid": list(layer.grid), "size": list(layer.size), "stride": list(layer.stride)}
    return fields


def network_fault(network: Network, inputs: int, outputs: int) -> str | None:
    """Why the layers do not fit together, or do not fit these numbers of inputs and outputs. None if they do."""
    before, connections = None, 0
    for layer in network.layers:
        where, fan_in = f"layer {quoted(layer.name)}", inputs
        if isinstance(layer, GridLayer):
            if layer.grid.size != inputs:
                return f"{where} has a grid of {layer.grid.size} for {inputs} inputs"
            fan_in = layer.size[0] * layer.size[1] * layer.grid.channels
        for number, node in enumerate(layer.nodes):
            if node.fan_in != fan_in:
                return f"node {number} of {where} has {node.fan_in} weights for {fan_in} inputs"
        if layer.activation == "argmax" and (layer is not network.layers[-1] or not layer.is_dense or outputs < 2):
            return f"{where} is an argmax, which only a dense last layer of two nodes or more can be"
        if isinstance(layer, Pool) and layer.activation != (before.activation if before else "step"):
            return f"{where} is a pool, so its activation must be that of the layer before"
        connections += layer.connection_count
        CONNECTIONS.check(connections)
        before, inputs = layer, layer.outputs
    if not before or inputs != outputs:
        return f"the last layer must have a node for each of {outputs} output bits"
    return None
