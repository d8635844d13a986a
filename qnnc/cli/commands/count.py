"""`qnnc count`: count the weight vectors that meet a program's goal."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from qnnc.cli.backend_options import add_backend_arguments, backend_of, backend_outputs
from qnnc.cli.options import add_program_arguments, load_task
from qnnc.cli.output import print_result
from qnnc.cli.progress_display import on_stderr
from qnnc.cli.work_options import add_scheduler_argument, add_work_limit_argument
from qnnc.files import check_outputs
from qnnc.search.counting import METHODS, SHOTS, count
from qnnc.simulate.shards import open_executor
from qnnc.simulate.work import COUNTING_SECONDS


def add_arguments(parser: ArgumentParser) -> None:
    add_program_arguments(parser)
    parser.add_argument(
        "--method",
        dest="counting",  # `load_task` would take `method` for a training method.
        choices=METHODS,
        default="classical",
        help="an exact classical count (default), or an estimate by quantum counting",
    )
    parser.add_argument("--best", action="store_true", help="also prove the highest score that any weights reach")
    add_work_limit_argument(parser, COUNTING_SECONDS, "refuse at once")
    add_scheduler_argument(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--precision", type=int, metavar="N", help="quantum: the number of counting qubits")
    parser.add_argument("--shots", type=int, metavar="N", help=f"quantum: take the median of N (default: {SHOTS})")
    parser.add_argument("--seed", type=int, metavar="N", help="quantum: make the simulated measurements repeatable")
    add_backend_arguments(parser)


def run(arguments: Namespace) -> int:
    task = load_task(arguments)
    check_outputs(backend_outputs(arguments), task.sources)
    with open_executor(arguments.scheduler) as executor, on_stderr("counting") as progress:
        result = count(
            task,
            method=arguments.counting,
            best=arguments.best,
            precision=arguments.precision,
            shots=arguments.shots,
            seed=arguments.seed,
            backend="exact" if arguments.backend == "exact" else backend_of(arguments),
            work_limit=arguments.work_limit,
            executor=executor,
            progress=progress,
        )
    print_result(result, arguments.json)
    return 0
