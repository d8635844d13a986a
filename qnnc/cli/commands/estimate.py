"""`qnnc estimate`: the cost of a program's circuits, without writing them."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from qnnc.cli.circuit_options import add_device_argument, add_shape_arguments
from qnnc.cli.machine_options import add_machine_arguments, machine_of
from qnnc.cli.options import add_method_argument, add_program_arguments, load_task
from qnnc.cli.output import print_result
from qnnc.cli.progress_display import on_stderr
from qnnc.cli.work_options import add_scheduler_argument, add_work_limit_argument
from qnnc.costing.estimating import estimate
from qnnc.simulate.shards import open_executor
from qnnc.simulate.work import ESTIMATING_SECONDS


def add_arguments(parser: ArgumentParser) -> None:
    add_program_arguments(parser)
    add_shape_arguments(parser)
    add_method_argument(parser)
    parser.add_argument("--frontier", action="store_true", help="also list the trade of qubits against gates")
    add_device_argument(parser)
    parser.add_argument(
        "--physical", action="store_true", help="add qubits and time on a surface code; the next two imply it"
    )
    add_machine_arguments(parser)
    parser.add_argument(
        "--seed", type=int, metavar="N", help="price this run of bbht, best or piecewise (default: the mean of a few)"
    )
    add_work_limit_argument(parser, ESTIMATING_SECONDS, "sample the solutions")
    add_scheduler_argument(parser)
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def run(arguments: Namespace) -> int:
    task = load_task(arguments)
    physical = machine_of(arguments) or arguments.physical
    with open_executor(arguments.scheduler) as executor, on_stderr("estimating") as progress:
        result = estimate(
            task,
            optimize=arguments.optimize,
            max_qubits=arguments.max_qubits,
            frontier=arguments.frontier,
            device=arguments.device,
            physical=physical,
            seed=arguments.seed,
            work_limit=arguments.work_limit,
            executor=executor,
            progress=progress,
        )
    print_result(result, arguments.json)
    return 0
