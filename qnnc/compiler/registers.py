"""Names for a circuit's qubits, and what each register means."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

from qnnc.circuit.circuit import Register
from qnnc.ir.layout import Layout, WeightRegister
from qnnc.problem.network import Network, Values

MOST_VALUES_SHOWN = 8
_LONGEST_NAME = 24


def weight_registers(layout: Layout, input_names: Sequence[str] = ()) -> list[Register]:
    """One register for each node that has a searched weight."""
    network, registers = layout.network, []
    names = _plain_names(network)
    searched = (weight for weight in layout.registers if weight.qubits)
    for (depth, node), group in groupby(searched, lambda weight: weight.slot[:2]):
        weights = list(group)
        qubits = range(weights[0].qubits.start, weights[-1].qubits.stop)
        title = f"node {node} of layer {network.layers[depth].name}"
        lines = (_meaning(network, weight, qubits.start, input_names) for weight in weights)
        registers.append(Register(f"{names[depth]}_{node}", qubits, "weights", (title, *lines)))
    return registers


def ancilla_register(qubits: range) -> list[Register]:
    return [Register("anc", qubits, "ancillas", ("ancillas, 0 before and after",))] if qubits else []


def _plain_names(network: Network) -> list[str]:
    """The layers' names in lower-case ASCII, or their numbers if that would make two the same."""
    folded = (unicodedata.normalize("NFKD", layer.name).casefold() for layer in network.layers)
    names = [re.sub("[^a-z0-9_]", "", name)[:_LONGEST_NAME].strip("_") for name in folded]
    return names if all(names) and len(set(names)) == len(names) else [f"layer{depth}" for depth in range(len(names))]


def _meaning(network: Network, weight: WeightRegister, first: int, input_names: Sequence[str]) -> str:
    depth, node, position = weight.slot
    if position == len(network.layers[depth].nodes[node].values) - 1:
        what = "threshold"
    elif depth:
        what = f"weight on {network.layers[depth - 1].name}[{position}]"
    else:
        what = f"weight on {input_names[position] if input_names else f'input {position}'}"
    low, high = weight.qubits[0] - first, weight.qubits[-1] - first
    where = f"bit {low}" if low == high else f"bits {low}-{high}"
    return f"{where}: {what}, codes 0 to {len(weight.values) - 1} are {_listed(weight.values)}"


def _listed(values: Values) -> str:
    shown = values if len(values) <= MOST_VALUES_SHOWN else (*values[:3], "...", values[-1])
    return ", ".join(map(str, shown))
