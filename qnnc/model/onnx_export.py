"""A trained network as an ONNX graph, from the raw columns to the labels.

ONNX has no exact fractions. Each comparison `sum > threshold` is made in 64-bit floats against a bound on its own
rounding error, so that a tie, which rounding could tip either way, never fires: just as in the evaluator.
A sum that passes its threshold by less than that bound is taken for a tie too, which `onnx_checking` detects.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from qnnc import __version__
from qnnc.data.encoders import (
    FLOAT_ROUNDING,
    MOST_FLOAT_ERROR,
    Above,
    Binary,
    Categorical,
    Encoder,
    Equals,
    OneHot,
    Plain,
    Unit,
)
from qnnc.data.encoding import Encoding
from qnnc.diagnostics import quoted
from qnnc.extras import require
from qnnc.limits import Limit
from qnnc.model.errors import CANNOT_EXPORT
from qnnc.model.evaluation import classes_of, prediction_names
from qnnc.problem.grids import Pool
from qnnc.problem.network import Layer, Network, Weights, Window
from qnnc.syntax.numbers import parse_number

ARGMAX_CLASSES = Limit(256, "classes of an argmax in an export to ONNX, which compares every pair")
OPSET, IR_VERSION = 19, 9  # the first versions whose `Equal` takes strings
FLOAT_RANGE = Fraction(10) ** 150  # The product of two numbers in this range is a finite, normal float.


class _Tensor(NamedTuple):
    """A rows x width tensor of floats. Each of its columns x stands for `factor * x + offset`."""

    name: str
    width: int = 1
    factor: Fraction = Fraction(1)
    offset: Fraction = Fraction(0)


def to_onnx(network: Network, weights: Weights, encoding: Encoding) -> Any:
    graph = _Graph(encoding)
    tensors = [graph.encode(encoder) for encoder in encoding.inputs]
    for layer, vectors in zip(network.layers, weights, strict=True):
        bits = graph.layer(layer, tensors, vectors)
        if layer.signed:
            tensors = [_Tensor(bits, layer.outputs, factor=Fraction(2), offset=Fraction(-1))]
        else:
            tensors = [_Tensor(bits, layer.outputs)]
    first, valid, width = 0, graph.valid(), len(encoding.output_names)
    for name, encoder in zip(prediction_names(encoding), encoding.targets, strict=True):
        graph.output(name, graph.label(encoder, bits, first, width, valid), "STRING", [])
        first += len(encoder.names)
    graph.output("fired", graph.flags(bits), "BOOL", [width])
    graph.output("valid", valid, "BOOL", [])
    return graph.model()


class _Graph:
    """An ONNX graph under construction. Its methods add nodes, and pass tensors around by name."""

    def __init__(self, encoding: Encoding) -> None:
        self._onnx, self._encoding = require("onnx", "onnx"), encoding
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: list[Any] = []
        self._outputs: list[Any] = []
        self._columns: dict[str, str] = {}
        self._faults: list[str] = []  # rows x 1: a missing number, or a category that training did not see
        # Inner tensors start with more underscores than any column does, so that no name can clash.
        self._prefix = "_" * (1 + max(len(name) - len(name.lstrip("_")) for name in encoding.columns))

    def model(self) -> Any:
        helper = self._onnx.helper
        graph = helper.make_graph(self._nodes, "qnnc", self._inputs, self._outputs, self._constants)
        versions = {"opset_imports": [helper.make_opsetid("", OPSET)], "ir_version": IR_VERSION}
        return helper.make_model(graph, producer_name="qnnc", producer_version=__version__, **versions)

    def output(self, name: str, tensor: str, kind: str, shape: list[int]) -> None:
        while name in self._columns:
            name += "_"
        self._nodes.append(self._onnx.helper.make_node("Identity", [tensor], [name]))
        self._outputs.append(self._declare(name, kind, shape))

    def encode(self, encoder: Encoder) -> _Tensor:
        column = self._column(encoder.column)
        if isinstance(encoder, Categorical):
            matches = self.floats(self._op("Equal", column, self._labels(encoder.column, encoder.categories)))
            found = self._op("MatMul", matches, np.ones((len(encoder.categories), 1)))
            self._faults.append(self._op("Less", found, np.array(1.0)))
            if isinstance(encoder, Binary):
                bits = np.arange(len(encoder.categories))[:, None] >> np.arange(len(encoder.names)) & 1
                matches = self._op("MatMul", matches, bits.astype(float))
            return _Tensor(matches, len(encoder.names))
        if isinstance(encoder, Equals):
            return _Tensor(self.floats(self._op("Equal", column, self._labels(encoder.column, [encoder.value]))))
        if isinstance(encoder, Above):
            return _Tensor(self.floats(self._op("Greater", column, _floats(encoder.value))))
        if isinstance(encoder, Plain):
            return _Tensor(column)
        if not isinstance(encoder, Unit):
            raise CANNOT_EXPORT.error(f"the encoder `{encoder.kind}` has no translation to ONNX")
        factor = 1 / encoder.spread if encoder.spread > 0 else Fraction(0)
        if encoder.bits is None:
            return _Tensor(column, 1, factor, -encoder.origin * factor)
        if encoder.float_error > MOST_FLOAT_ERROR:
            message = f"64-bit floats are too coarse to round {quoted(encoder.column)} to {encoder.bits} bits"
            raise CANNOT_EXPORT.error(message, "train again with fewer bits")
        steps = encoder.steps
        level, error = self._sums(column, [[steps * factor]], [Fraction(1, 2) - steps * factor * encoder.origin])
        return _Tensor(self._op("Floor", self._op("Add", level, error)), 1, Fraction(1, steps))

    def layer(self, layer: Layer, tensors: list[_Tensor], vectors: Sequence[Sequence[Fraction]]) -> str:
        """The layer's outputs, as a rows x outputs tensor of 0 and 1."""
        if layer.activation == "argmax":
            return self._argmax(tensors, vectors)
        if isinstance(layer, Pool):
            # A pool fires where any input in its window is positive.
            alone = [(at,) for at in range(layer.inputs)]
            positive = self._slide(tensors, alone, [[Fraction(1), Fraction(0)]])
            windows = self._op("Gather", positive, np.array(layer.windows), axis=1)
            return self._op("Min", self._op("MatMul", windows, np.ones(math.prod(layer.size))), np.array(1.0))
        if not layer.nodes:  # Any other layer with no weights computes with the constants of its operators.
            vectors = [[value for (value,) in operator.values] for operator in layer.operators]
        return self._dense(tensors, vectors) if layer.is_dense else self._slide(tensors, layer.windows, vectors)

    def _dense(self, tensors: list[_Tensor], vectors: Sequence[Sequence[Fraction]]) -> str:
        matrix, bias = _affine(_by_column(tensors), vectors)
        return self.floats(self._op("Greater", *self._sums(self._joined(tensors), matrix, bias)))

    def _slide(self, tensors: list[_Tensor], windows: Sequence[Window], vectors: Sequence[Sequence[Fraction]]) -> str:
        """Every node on every window. Each window has its own matrix, since its columns have their own scales."""
        columns = _by_column(tensors)
        matrices, biases = zip(*(_affine([columns[at] for at in window], vectors) for window in windows), strict=True)
        # Each patch is a matrix of one row, so that no Transpose is needed: onnxruntime 1.19 would fuse that with the
        # MatMul into an operator that takes no doubles.
        patches = self._op("Gather", self._joined(tensors), np.array(windows)[:, np.newaxis], axis=1)
        fired = self.floats(self._op("Greater", *self._sums(patches, matrices, [[bias] for bias in biases])))
        return self._op("Flatten", fired, axis=1)

    def _argmax(self, tensors: list[_Tensor], vectors: Sequence[Sequence[Fraction]]) -> str:
        """Each pair of nodes is compared as a threshold is, so that a tie goes to the first, as in the evaluator."""
        ARGMAX_CLASSES.check(len(vectors))
        nodes = np.arange(len(vectors))
        first, second = np.array(list(combinations(nodes, 2))).T
        leads = [
            [b - a for a, b in zip(vectors[i], vectors[j], strict=True)] for i, j in zip(first, second, strict=True)
        ]
        to_second = (second[:, None] == nodes).astype(float) - (first[:, None] == nodes)
        # A node starts with a win over each later one, and gives it up where the later one leads.
        wins = self._op("Add", self._op("MatMul", self._dense(tensors, leads), to_second), nodes[::-1].astype(float))
        winner = self._op("ArgMax", self._op("Cast", wins, to=self._onnx.TensorProto.FLOAT), axis=1)
        return self.floats(self._op("Equal", winner, nodes))

    def label(self, encoder: Encoder, bits: str, first: int, outputs: int, valid: str) -> str:
        """The label of the encoder's bits; the empty text where they name no class, or the row is not valid."""
        labels, width = classes_of(encoder), len(encoder.names)
        # The bits are weighted and summed to a code, which indexes the table of labels.
        places = np.zeros(outputs)
        if isinstance(encoder, OneHot):
            # Bit i is worth width + i, so the code falls among the labels only if exactly one bit is set.
            places[first : first + width] = width + np.arange(width)
            table = [*[""] * width, *labels, ""]
        else:
            places[first : first + width] = 2 ** np.arange(width)
            table = [*labels, ""]
        no_class = np.array(len(table) - 1.0)
        code = self._op("Where", valid, self._op("Min", self._op("MatMul", bits, places), no_class), no_class)
        return self._op("Gather", np.array(table, object), self._op("Cast", code, to=self._onnx.TensorProto.INT64))

    def valid(self) -> str:
        """Whether each row has no missing number and no unknown category."""
        faults = self.floats(self._op("Concat", *self._faults, axis=1))
        return self._op("Less", self._op("MatMul", faults, np.ones(len(self._faults))), np.array(1.0))

    def floats(self, tensor: str) -> str:
        return self._op("Cast", tensor, to=self._onnx.TensorProto.DOUBLE)

    def flags(self, tensor: str) -> str:
        return self._op("Greater", tensor, np.array(0.0))

    def _joined(self, tensors: list[_Tensor]) -> str:
        return self._op("Concat", *(column.name for column in tensors), axis=1)

    def _sums(self, tensor: str, matrix: Sequence[Any], bias: Sequence[Any]) -> tuple[str, str]:
        """Return `tensor @ matrix + bias`, and a bound on its rounding error.

        The bound allows one rounding for the addition of each term, the bias included, and three more within a term.
        """
        factors, offsets = _floats(matrix), _floats(bias)
        slack = (factors.shape[-2] + 4) * float(FLOAT_ROUNDING)
        sums = self._op("Add", self._op("MatMul", tensor, factors), offsets)
        sizes = self._op("MatMul", self._op("Abs", tensor), abs(factors) * slack)
        return sums, self._op("Add", sizes, abs(offsets) * slack)

    def _column(self, name: str) -> str:
        """The input of this name as rows x 1, with its missing cells filled."""
        if name not in self._columns:
            numeric = self._is_numeric(name)
            self._inputs.append(self._declare(name, "DOUBLE" if numeric else "STRING", []))
            column = self._op("Unsqueeze", name, np.array([1]))
            missing = self._op("IsNaN", column) if numeric else self._op("Equal", column, np.array([""], object))
            for marker in self._encoding.markers:
                # A marker such as -999 would otherwise pass for a measurement.
                if parse_number(marker) is not None and marker not in self._encoding.kept.get(name, ()):
                    missing = self._op("Or", missing, self._op("Equal", column, self._labels(name, [marker])))
            if name in self._encoding.fills:
                column = self._op("Where", missing, self._labels(name, [self._encoding.fills[name]]), column)
                missing = self._op("And", missing, np.array(False))
            self._faults.append(missing)
            self._columns[name] = column
        return self._columns[name]

    def _is_numeric(self, name: str) -> bool:
        """Whether the graph takes the column as floats. Otherwise it takes it as text.

        It is text only if it is used just as labels, and some label or its fill is not a number that a float keeps.
        """
        encoders = [encoder for encoder in self._encoding.inputs if encoder.column == name]
        texts = [self._encoding.fills[name]] if name in self._encoding.fills else []
        for encoder in encoders:
            if isinstance(encoder, Categorical | Equals):
                texts += encoder.categories if isinstance(encoder, Categorical) else [encoder.value]
        numbers = [parse_number(text, ratios=False) for text in texts]
        if all(number is not None and Fraction(repr(float(_floats(number)))) == number for number in numbers):
            return True
        return not all(isinstance(encoder, Categorical | Equals) for encoder in encoders)

    def _labels(self, name: str, texts: Sequence[str]) -> Any:
        """The texts as an array of the column's own type."""
        if not self._is_numeric(name):
            return np.array(texts, object)
        numbers = [parse_number(text.replace(",", ".")) for text in texts]
        if None in numbers:
            raise CANNOT_EXPORT.error(f"column {quoted(name)} is read both as numbers and as text")
        return _floats(numbers)

    def _declare(self, name: str, kind: str, shape: list[int]) -> Any:
        return self._onnx.helper.make_tensor_value_info(name, getattr(self._onnx.TensorProto, kind), ["rows", *shape])

    def _op(self, kind: str, *operands: Any, **attributes: Any) -> str:
        """An operand is a tensor's name, or an array that becomes a constant."""
        names = []
        for operand in operands:
            names.append(operand if isinstance(operand, str) else f"{self._prefix}constant{len(self._constants)}")
            if not isinstance(operand, str):
                self._constants.append(self._onnx.numpy_helper.from_array(np.asarray(operand), names[-1]))
        result = f"{self._prefix}{kind.lower()}{len(self._nodes)}"
        self._nodes.append(self._onnx.helper.make_node(kind, names, [result], **attributes))
        return result


def _affine(
    columns: list[_Tensor], vectors: Sequence[Sequence[Fraction]]
) -> tuple[list[list[Fraction]], list[Fraction]]:
    """The matrix and the bias that give each node's `sum - threshold` from these columns."""
    matrix = [[vector[at] * column.factor for vector in vectors] for at, column in enumerate(columns)]
    return matrix, [sum((v[at] * column.offset for at, column in enumerate(columns)), -v[-1]) for v in vectors]


def _by_column(tensors: list[_Tensor]) -> list[_Tensor]:
    """Each tensor once for each of its columns, to look up a column's factor and offset."""
    return [tensor for tensor in tensors for _ in range(tensor.width)]


def _floats(numbers: Any) -> Any:
    exact = np.array(numbers, object)
    if any(number and not 1 / FLOAT_RANGE < abs(number) < FLOAT_RANGE for number in exact.flat):
        raise CANNOT_EXPORT.error("the model holds a number outside 1e-150 to 1e150, which ONNX's floats cannot carry")
    return exact.astype(float)
