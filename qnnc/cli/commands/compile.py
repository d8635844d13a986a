"""`qnnc compile`: write a program's search, or a part of it, as OpenQASM or QIR."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

from qnnc.cli.circuit_options import add_device_argument, add_level_argument, add_shape_arguments
from qnnc.cli.options import add_method_argument, add_program_arguments, load_task
from qnnc.cli.output import STDOUT, show_notes
from qnnc.cli.progress_display import on_stderr
from qnnc.cli.start_options import add_start_arguments
from qnnc.cli.work_options import add_scheduler_argument, add_work_limit_argument
from qnnc.compiler.compiled import Compiled
from qnnc.compiler.compiling import check_options, compile
from qnnc.compiler.options import EMITS, Trained
from qnnc.diagnostics import printable
from qnnc.emit.formats import FormatName
from qnnc.errors import BAD_OPTION
from qnnc.files import check_outputs, write_files
from qnnc.problem.task import Task
from qnnc.simulate.shards import open_executor
from qnnc.simulate.work import COMPILING_SECONDS
from qnnc.synth.objectives import synthesize


def add_arguments(parser: ArgumentParser) -> None:
    add_program_arguments(parser)
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="- is standard output (default: the program's name, as .qasm or .ll)")
    add("--emit", choices=[*EMITS, "ir"], default="search", help="the whole search (default), a part, or the graph")
    add_shape_arguments(parser)
    add_level_argument(parser)
    add("--format", choices=get_args(FormatName), default="qasm3", help="the text to write (default: qasm3)")
    add("--flat", action="store_true", help="write no gate definitions and no loops")
    add("--report", metavar="FILE.json", help="also write the costs, the layout, and what `decode` needs")
    add_method_argument(parser)
    add("--controlled", action="store_true", help="give the part a control qubit")
    add("--precision", type=int, metavar="BITS", help="the counting qubits of --emit counting")
    add_start_arguments(parser)
    add_device_argument(parser)
    add_work_limit_argument(parser, COMPILING_SECONDS, "refuse to count")
    add_scheduler_argument(parser)


def run(arguments: Namespace) -> int:
    task, start = _apply_start(load_task(arguments), arguments)
    ending = ".ll" if arguments.format == "qir" else ".qasm"
    output = arguments.output or (STDOUT if arguments.emit == "ir" else Path(arguments.file).stem + ending)
    inputs = list(task.sources)
    if arguments.start:
        inputs.append(Path(arguments.start))
    if output == arguments.report == STDOUT:
        raise BAD_OPTION.error("the circuit and the report cannot both go to standard output")
    check_outputs([path for path in (output, arguments.report) if path != STDOUT], inputs)
    if arguments.emit == "ir":
        _check_graph_options(arguments, start)
        # Which of the optional passes pay is known only once the oracle has been priced.
        objective = check_options(arguments.optimize, arguments.max_qubits)
        with on_stderr("compiling"):
            text = f"{synthesize(task.problem, objective, arguments.max_qubits).graph}\n"
        _write_outputs({output: [text]}, inputs)
        return 0
    compiled = _compile(task, start, arguments)
    outputs: dict[str, Iterable[str]] = {output: compiled.pieces(arguments.format, arguments.flat)}
    if arguments.report:
        outputs[arguments.report] = [compiled.report_text()]
    _write_outputs(outputs, inputs)
    show_notes(compiled.notes)
    summary = compiled.summary if output == STDOUT else f"wrote {printable(output)}: {compiled.summary}"
    print(summary, file=sys.stderr)
    if compiled.forecast:
        print(compiled.forecast, file=sys.stderr)
    return 0


def _apply_start(task: Task, arguments: Namespace) -> tuple[Task, Trained | None]:
    """Return the task to compile, and the model whose weights `--emit network` should use.

    With --radius, the --start model narrows the search instead, and no model is returned.
    """
    if not arguments.start:
        if arguments.radius is not None:
            raise BAD_OPTION.error("--radius is measured from a model's weights", "name the model with --start")
        return task, None
    from qnnc.model.model import Model
    from qnnc.model.start import around, match_start

    model = Model.load(arguments.start)
    if arguments.radius is None:
        return match_start(model, task)[0], model
    return around(task, model, arguments.radius), None


def _compile(task: Task, start: Trained | None, arguments: Namespace) -> Compiled:
    with open_executor(arguments.scheduler) as executor, on_stderr("compiling") as progress:
        return compile(
            task,
            emit=arguments.emit,
            optimize=arguments.optimize,
            max_qubits=arguments.max_qubits,
            level=arguments.level,
            controlled=arguments.controlled,
            precision=arguments.precision,
            start=start,
            device=arguments.device,
            work_limit=arguments.work_limit,
            executor=executor,
            progress=progress,
        )


def _check_graph_options(arguments: Namespace, start: Trained | None) -> None:
    refused = ["report", "controlled", "precision", "device"]
    if start:
        refused.append("start")
    if arguments.level != "native":
        refused.append("level")
    for option in refused:
        if getattr(arguments, option):
            raise BAD_OPTION.error(f"--{option} is for circuits, and --emit ir prints the graph that comes before them")


def _write_outputs(outputs: dict[str, Iterable[str]], inputs: list[Path]) -> None:
    printed = outputs.pop(STDOUT, ())
    with on_stderr("writing"):
        write_files(outputs.items(), inputs)
    sys.stdout.writelines(printed)
