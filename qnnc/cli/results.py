"""How the commands that end in a trained network print it and save it."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

from qnnc.cli.notes import show_notes
from qnnc.files import Content, PathLike, write_files
from qnnc.search.repeating import Runs
from qnnc.search.result import Result


def add_result_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--save", metavar="MODEL.json", help="save the best network seen")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def finish(
    outcome: Result | Runs,
    arguments: Namespace,
    inputs: Iterable[PathLike],
    also: Iterable[tuple[PathLike, Content]] = (),
) -> int:
    """Write the model and the files in `also`, print the outcome, and give the exit status."""
    result, files = outcome if isinstance(outcome, Result) else outcome.best, list(also)
    notes = list(result.notes)
    if arguments.save and result.model:
        files.append((arguments.save, result.model.dumps()))
        notes += [f"saved the best network seen as {arguments.save}, though it misses the goal"] * (not result.found)
    elif arguments.save:
        notes.append("no network was measured, so none was saved")
    try:
        write_files(files, inputs)
    finally:  # so that a full disk does not lose the weights
        show_notes(notes)
        print(json.dumps(outcome.to_json()) if arguments.json else outcome)
    return outcome.status
