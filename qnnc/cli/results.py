"""How the commands that end in a trained network print it and save it."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import TYPE_CHECKING

from qnnc.cli.output import print_result, show_notes
from qnnc.diagnostics import Collector
from qnnc.files import Content, PathLike, write_file
from qnnc.search.result import Result

if TYPE_CHECKING:
    from qnnc.search.repeating import Runs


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
    result = outcome if isinstance(outcome, Result) else outcome.best
    notes, faults, inputs = list(outcome.notes), Collector(), list(inputs)
    # Each output is tried on its own, the model first, so that one failure does not lose the others.
    if arguments.save and result.model:
        with faults.step():
            write_file(arguments.save, result.model.dumps(), inputs)
            if not result.found:
                notes.append(f"saved the best network seen as {arguments.save}, though it misses the goal")
    elif arguments.save:
        notes.append("no network was measured, so none was saved")
    for path, content in also:
        with faults.step():
            write_file(path, content, inputs)
    try:
        show_notes(notes)
    finally:
        print_result(outcome, arguments.json)
    faults.finish()
    return outcome.status
