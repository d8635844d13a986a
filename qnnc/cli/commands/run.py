"""`qnnc run`: train a program's network."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from contextlib import closing
from typing import TYPE_CHECKING

from qnnc.cli.backend_options import add_backend_arguments, backend_of, backend_outputs
from qnnc.cli.options import add_method_argument, add_program_arguments, load_task
from qnnc.cli.progress_display import on_stderr
from qnnc.cli.results import add_result_arguments, finish
from qnnc.cli.start_options import add_start_arguments
from qnnc.cli.tracing import Trace
from qnnc.cli.work_options import add_scheduler_argument
from qnnc.errors import BAD_OPTION
from qnnc.files import PathLike, check_outputs
from qnnc.search import running
from qnnc.search.result import Result
from qnnc.simulate.shards import open_executor

if TYPE_CHECKING:
    from qnnc.search.repeating import Runs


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
    parser.add_argument("--no-gates", action="store_true", help="do not compile circuits to count the run's gates")
    add_result_arguments(parser)
    parser.set_defaults(json_on_error={"found": False})


def run(arguments: Namespace) -> int:
    if arguments.runs is not None and (arguments.trace or arguments.keep_circuits):
        raise BAD_OPTION.error("--trace and --keep-circuits follow one run", "drop --runs, and give that run's --seed")
    task = load_task(arguments)
    inputs: list[PathLike] = list(task.sources)
    if arguments.start:
        inputs.append(arguments.start)
    check_outputs([arguments.save, arguments.trace, *backend_outputs(arguments)], inputs)
    options = {
        name: getattr(arguments, name) for name in ("seed", "shots", "optimize", "max_qubits", "start", "radius")
    }
    with closing(Trace()) as trace:
        with open_executor(arguments.scheduler) as executor, on_stderr("running") as progress:
            options |= {
                "backend": backend_of(arguments, executor, progress),
                "executor": executor,
                "progress": progress,
            }
            outcome: Result | Runs
            if arguments.runs is None:
                options |= {"trace": trace.add if arguments.trace else None, "keep_circuits": arguments.keep_circuits}
                outcome = running.run(task, gates=not arguments.no_gates, **options)
            else:
                from qnnc.search.repeating import run_many

                outcome = run_many(task, arguments.runs, **options)
        return finish(outcome, arguments, inputs, [(arguments.trace, trace.lines())] if arguments.trace else [])
