"""`qnnc compile`: write a program's search, or a part of it, as OpenQASM."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from qnnc.cli.circuit_options import add_device_argument, add_shape_arguments
from qnnc.cli.options import add_method_argument, add_program_arguments, load_task
from qnnc.cli.work_options import add_scheduler_argument
from qnnc.compiler.compiled import EMITS, Compiled
from qnnc.compiler.compiling import compile
from qnnc.diagnostics import printable
from qnnc.emit.formats import FORMATS
from qnnc.errors import BAD_OPTION
from qnnc.files import check_outputs, write_files
from qnnc.ir.lowering import lower
from qnnc.problem.task import Task
from qnnc.progress import on_stderr
from qnnc.simulate.shards import open_executor

STDOUT = "-"


def add_arguments(parser: ArgumentParser) -> None:
    add_program_arguments(parser)
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="- is standard output (default: the program's name, with .qasm)")
    add("--emit", choices=[*EMITS, "ir"], default="search", help="the whole search (default), a part, or the graph")
    add_shape_arguments(parser)
    add("--format", choices=FORMATS, default="qasm3", help="the dialect (default: qasm3)")
    add("--flat", action="store_true", help="write no gate definitions and no loops")
    add("--report", metavar="FILE.json", help="also write the costs, the layout, and what `decode` needs")
    add_method_argument(parser)
    add("--controlled", action="store_true", help="give the part a control qubit")
    add("--precision", type=int, metavar="BITS", help="the counting qubits of --emit counting")
    add("--start", metavar="MODEL.json", help="with --emit network: take this model's weights as constants")
    add_device_argument(parser)
    add_scheduler_argument(parser)


def run(arguments: Namespace) -> int:
    task = load_task(arguments)
    output = arguments.output or (STDOUT if arguments.emit == "ir" else f"{Path(arguments.file).stem}.qasm")
    inputs = [*task.sources, *filter(None, [arguments.start])]
    if output == arguments.report == STDOUT:
        raise BAD_OPTION.error("the circuit and the report cannot both go to standard output")
    check_outputs([path for path in (output, arguments.report) if path != STDOUT], inputs)
    if arguments.emit == "ir":
        _check_graph_options(arguments)
        _deliver({output: [f"{lower(task.problem)}\n"]}, inputs)
        return 0
    compiled = _compile(task, arguments)
    outputs: dict[str, Iterable[str]] = {output: compiled.pieces(arguments.format, arguments.flat)}
    if arguments.report:
        outputs[arguments.report] = [compiled.report_text()]
    _deliver(outputs, inputs)
    lines = [f"note: {note}" for note in compiled.notes]
    lines.append(printable(compiled.summary if output == STDOUT else f"wrote {output}: {compiled.summary}"))
    print(*lines, *filter(None, [compiled.forecast]), sep="\n", file=sys.stderr)
    return 0


def _compile(task: Task, arguments: Namespace) -> Compiled:
    start = None
    if arguments.start:
        from qnnc.model.model import Model

        start = Model.load(arguments.start)
    options = {
        name: getattr(arguments, name) for name in ("optimize", "max_qubits", "controlled", "precision", "device")
    }
    with open_executor(arguments.scheduler) as executor, on_stderr() as progress:
        return compile(task, emit=arguments.emit, start=start, executor=executor, progress=progress, **options)


def _check_graph_options(arguments: Namespace) -> None:
    for option in ("report", "controlled", "precision", "start", "device"):
        if getattr(arguments, option):
            raise BAD_OPTION.error(f"--{option} is for circuits, and --emit ir prints the graph that comes before them")


def _deliver(outputs: dict[str, Iterable[str]], inputs: list[Path]) -> None:
    printed = outputs.pop(STDOUT, ())
    write_files(outputs.items(), inputs)
    sys.stdout.writelines(printed)
