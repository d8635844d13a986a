"""`qnnc evaluate`"""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace

from qnnc.cli.notes import show_notes
from qnnc.model.model import Model


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="a model that `qnnc run --save` wrote")
    parser.add_argument("data", help="rows with their targets, with or without a header")
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")


def run(arguments: Namespace) -> int:
    evaluation = Model.load(arguments.model).evaluate(arguments.data)
    show_notes(evaluation.notes)
    print(json.dumps(evaluation.to_json()) if arguments.json else evaluation)
    return 0
