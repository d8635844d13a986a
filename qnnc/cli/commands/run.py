"""`qnnc run`"""

from __future__ import annotations

import tempfile
from argparse import ArgumentParser, Namespace

from qnnc.cli.backend_options import add_backend_arguments, backend_of, backend_outputs
from qnnc.cli.options import add_method_argument, add_program_arguments, load_task
from qnnc.cli.results import add_result_arguments, finish
from qnnc.cli.start_options import add_start_arguments
from qnnc.cli.work_options import add_scheduler_argument
from qnnc.errors import BAD_OPTION
from qnnc.files import check_outputs
from qnnc.model.spreadsheets import csv_writer
from qnnc.progress import on_stderr
from qnnc.search import running
from qnnc.search.record import Epoch
from qnnc.search.repeating import run_many
from qnnc.simulate.shards import open_executor


def add_arguments(parser: ArgumentParser) -> None:
    add_program_arguments(parser)
    add_method_argument(parser)
    add_backend_arguments(parser)
    parser.add_argument("--seed", type=int, metavar="N", help="by default one is drawn, and shown")
    parser.add_argument("--shots", type=int, metavar="N", help="of each circuit (default: 1; 1000 on a device)")
    add_start_arguments(parser)
    parser.add_argument("--runs", type=int, metavar="N", help="run N seeds, and give their mean and spread")
    add_scheduler_argument(parser)
    parser.add_argument("--trace", metavar="FILE.csv", help="write a line for every epoch")
    parser.add_argument("--keep-circuits", metavar="DIR", help="write every circuit that is run, as OpenQASM")
    add_result_arguments(parser)
    parser.set_defaults(json_on_error={"found": False})


def run(arguments: Namespace) -> int:
    if arguments.runs is not None and (arguments.trace or arguments.keep_circuits):
        raise BAD_OPTION.error("--trace and --keep-circuits follow one run", "drop --runs, and give that run's --seed")
    task = load_task(arguments)
    inputs = [*task.sources, *filter(None, [arguments.start])]
    check_outputs([arguments.save, arguments.trace, *backend_outputs(arguments)], inputs)
    options = {
        name: getattr(arguments, name) for name in ("seed", "shots", "optimize", "max_qubits", "start", "radius")
    }
    # The trace waits in a temporary file: it may be too long to hold, and its own file is written whole or not at all.
    with tempfile.SpooledTemporaryFile(1 << 24, "w+", encoding="utf-8", newline="") as trace:
        write_line = csv_writer(trace)
        write_line(Epoch._fields)
        with open_executor(arguments.scheduler) as executor, on_stderr() as progress:
            options |= {
                "backend": backend_of(arguments, executor, progress),
                "executor": executor,
                "progress": progress,
            }
            outcome = (
                running.run(
                    task, trace=arguments.trace and write_line, keep_circuits=arguments.keep_circuits, **options
                )
                if arguments.runs is None
                else run_many(task, arguments.runs, **options)
            )
        trace.seek(0)
        return finish(outcome, arguments, inputs, [(arguments.trace, trace)] if arguments.trace else [])
