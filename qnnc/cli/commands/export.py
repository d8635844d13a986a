"""`qnnc export`: write a saved model as ONNX."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from qnnc.cli.data_options import add_data_arguments, read_options
from qnnc.cli.output import STDOUT
from qnnc.cli.progress_display import on_stderr
from qnnc.diagnostics import counted, listed, printable
from qnnc.files import write_file
from qnnc.model.model import Model
from qnnc.model.onnx_checking import check_export


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="a model that `qnnc run --save` wrote")
    parser.add_argument("-o", "--output", metavar="FILE.onnx", help="default: the model's name, in the current folder")
    parser.add_argument("--check", metavar="DATA", help="first hold the graph against the model on these rows")
    add_data_arguments(parser)


def run(arguments: Namespace) -> int:
    model, inputs = Model.load(arguments.model), [arguments.model]
    exported = model.to_onnx()
    if arguments.check:
        inputs.append(arguments.check)
        with on_stderr("checking the graph on the data"):
            rows = check_export(model, exported, arguments.check, read_options(arguments))
        print(f"under onnxruntime, the graph agrees with the model on {counted(rows, 'row')}", file=sys.stderr)
    output = arguments.output or f"{Path(arguments.model).stem}.onnx"
    if output == STDOUT:
        sys.stdout.buffer.write(exported.SerializeToString())
        return 0
    write_file(output, exported.SerializeToString(), inputs)
    takes, gives = (listed(each.name for each in side) for side in (exported.graph.input, exported.graph.output))
    print(printable(f"wrote {output}: it takes {takes}, and gives {gives}"), file=sys.stderr)
    return 0
