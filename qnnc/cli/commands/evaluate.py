"""`qnnc evaluate`: score a saved model on a file."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from qnnc.cli.data_options import add_data_arguments, read_options
from qnnc.cli.output import print_result, show_notes
from qnnc.cli.progress_display import on_stderr
from qnnc.model.evaluation import evaluate_rows
from qnnc.model.model import Model


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="a model that `qnnc run --save` wrote")
    parser.add_argument("data", help="rows with their targets, with or without a header")
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    add_data_arguments(parser)


def run(arguments: Namespace) -> int:
    model = Model.load(arguments.model)
    with on_stderr("evaluating"):
        encoded = model.encoding.encode(arguments.data, with_targets=True, stated=read_options(arguments))
        evaluation = evaluate_rows(model.network, model.weights, model.encoding, encoded.rows, encoded.notes)
    show_notes(evaluation.notes)
    print_result(evaluation, arguments.json)
    return 0
