"""`qnnc compare`: the quantum methods beside classical solvers."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from qnnc.cli.machine_options import add_machine_arguments, machine_of
from qnnc.cli.options import add_method_argument, add_program_arguments, load_task
from qnnc.cli.output import print_result
from qnnc.cli.progress_display import on_stderr
from qnnc.cli.work_options import add_work_limit_argument
from qnnc.costing.comparing import SOLVING_SECONDS, compare
from qnnc.simulate.work import ESTIMATING_SECONDS


def add_arguments(parser: ArgumentParser) -> None:
    add_program_arguments(parser)
    add_method_argument(parser)
    add_machine_arguments(parser)
    parser.add_argument(
        "--time-limit",
        type=float,
        default=SOLVING_SECONDS,
        metavar="SECONDS",
        help=f"for each classical solver, besides its tuning (default: {SOLVING_SECONDS:g})",
    )
    add_work_limit_argument(parser, ESTIMATING_SECONDS, "sample the solutions")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def run(arguments: Namespace) -> int:
    task, machine = load_task(arguments), machine_of(arguments)
    with on_stderr("comparing") as progress:
        result = compare(
            task, machine=machine, time_limit=arguments.time_limit, work_limit=arguments.work_limit, progress=progress
        )
    print_result(result, arguments.json)
    return 0
