"""`qnnc export`"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from qnnc.diagnostics import listed, printable
from qnnc.files import write_file
from qnnc.model.model import Model


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="a model that `qnnc run --save` wrote")
    parser.add_argument("-o", "--output", metavar="FILE.onnx", help="default: the model's name, in the current folder")


def run(arguments: Namespace) -> int:
    exported = Model.load(arguments.model).to_onnx()
    output = arguments.output or f"{Path(arguments.model).stem}.onnx"
    if output == "-":
        sys.stdout.buffer.write(exported.SerializeToString())
        return 0
    write_file(output, exported.SerializeToString(), [arguments.model])
    inputs, outputs = (listed(each.name for each in side) for side in (exported.graph.input, exported.graph.output))
    print(printable(f"wrote {output}: it takes {inputs}, and gives {outputs}"), file=sys.stderr)
    return 0
