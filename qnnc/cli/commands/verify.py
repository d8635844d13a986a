"""`qnnc verify`: check a compiled oracle against the evaluator."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from qnnc.cli.circuit_options import add_level_argument, add_shape_arguments
from qnnc.cli.options import add_method_argument, add_program_arguments, load_task
from qnnc.cli.output import print_result
from qnnc.cli.progress_display import on_stderr
from qnnc.cli.work_options import add_scheduler_argument, add_work_limit_argument
from qnnc.compiler.verifying import verify
from qnnc.simulate.shards import open_executor
from qnnc.simulate.work import VERIFYING_SECONDS


def add_arguments(parser: ArgumentParser) -> None:
    add_program_arguments(parser)
    add_method_argument(parser)
    add_shape_arguments(parser)
    add_level_argument(parser)
    parser.add_argument(
        "--circuit", metavar="FILE", help="check the oracle in this OpenQASM file, whose first qubits are the weights"
    )
    add_work_limit_argument(parser, VERIFYING_SECONDS, "check a sample of the weight vectors")
    add_scheduler_argument(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(arguments: Namespace) -> int:
    task = load_task(arguments)
    with open_executor(arguments.scheduler) as executor, on_stderr("verifying") as progress:
        result = verify(
            task,
            optimize=arguments.optimize,
            max_qubits=arguments.max_qubits,
            level=arguments.level,
            circuit=arguments.circuit,
            work_limit=arguments.work_limit,
            executor=executor,
            progress=progress,
        )
    print_result(result, arguments.json)
    return 0 if result.passed else 1
