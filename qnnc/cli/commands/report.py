"""`qnnc report`: write an HTML page on a search and its result."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from qnnc.cli.circuit_options import add_shape_arguments
from qnnc.cli.options import add_method_argument, add_program_arguments, load_task
from qnnc.cli.output import STDOUT
from qnnc.cli.progress_display import on_stderr
from qnnc.diagnostics import printable
from qnnc.files import check_outputs
from qnnc.pictures.report import report


def add_arguments(parser: ArgumentParser) -> None:
    add_program_arguments(parser)
    add_method_argument(parser)
    add_shape_arguments(parser)
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of the run (default: 0)")
    parser.add_argument("-o", "--output", metavar="FILE.html|-", help="default: the program's name, in this folder")


def run(arguments: Namespace) -> int:
    task = load_task(arguments)
    output = arguments.output or f"{Path(arguments.file).stem}.html"
    check_outputs([None if output == STDOUT else output], task.sources)
    with on_stderr("making the report") as progress:
        page = report(
            task, seed=arguments.seed, optimize=arguments.optimize, max_qubits=arguments.max_qubits, progress=progress
        )
    if output == STDOUT:
        sys.stdout.buffer.write(page.html.encode())
    else:
        page.save(output, task.sources)
        print(printable(f"wrote {output}{'' if page.result.found else '; the goal was not met'}"), file=sys.stderr)
    return page.result.status
