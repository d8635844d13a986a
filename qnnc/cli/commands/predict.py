"""`qnnc predict`: label the rows of a file with a saved model."""

from __future__ import annotations

import io
import sys
from argparse import ArgumentParser, Namespace

from qnnc.cli.data_options import add_data_arguments, read_options
from qnnc.cli.output import STDOUT, show_notes
from qnnc.cli.progress_display import on_stderr
from qnnc.diagnostics import counted
from qnnc.files import check_outputs, write_file
from qnnc.model.evaluation import prediction_names
from qnnc.model.model import Model
from qnnc.model.spreadsheets import csv_writer


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="a model that `qnnc run --save` wrote")
    parser.add_argument("data", help="the rows to label, with or without a header or targets")
    parser.add_argument("-o", "--output", metavar="FILE.csv", help="write here, not to standard output")
    parser.add_argument("--keep-columns", action="store_true", help="repeat the file's own columns before the label")
    add_data_arguments(parser)


def run(arguments: Namespace) -> int:
    inputs = [arguments.model, arguments.data]
    output = None if arguments.output == STDOUT else arguments.output
    check_outputs([output], inputs)
    model = Model.load(arguments.model)
    with on_stderr("predicting"):
        encoded = model.encoding.encode(arguments.data, stated=read_options(arguments))
        labels, added = model.labels(encoded), prediction_names(model.encoding)
        if arguments.keep_columns:
            names = [f"{name} (given)" if name in added else name for name in encoded.table.names]
            columns = encoded.table.cells.T.tolist()
        else:
            names, columns = ["row"], [range(1, encoded.total + 1)]

        text = io.StringIO()
        write_row = csv_writer(text)
        write_row([*names, *added])
        for row in zip(*columns, *labels, strict=True):
            write_row(row)
    if output:
        write_file(output, text.getvalue(), inputs)
    else:
        sys.stdout.write(text.getvalue())
    dropped = encoded.total - len(encoded.kept)
    unnamed = sum(None in row for row in zip(*labels, strict=True)) - dropped
    show_notes(encoded.notes)
    if unnamed:
        show_notes([f"the output bits name no class on {counted(unnamed, 'row')}"])
    return 0
