"""The entry point. The library is imported only once a command is chosen, so that `qnnc` starts quickly."""

from __future__ import annotations

import argparse
import atexit
import errno
import gc
import importlib
import io
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from qnnc import __version__
from qnnc.cli.signals import Termination

if TYPE_CHECKING:
    from qnnc.diagnostics import QnncError

COMMANDS = {
    "init": "write a program for a data file",
    "check": "check a program, and describe its search",
    "compile": "write the search as OpenQASM",
    "estimate": "give the cost of the program's method, without writing its circuits",
    "compare": "set the quantum methods beside classical solvers",
    "count": "count the weight vectors that meet the goal",
    "verify": "hold the compiled oracle against the evaluator",
    "run": "train the network",
    "decode": "read a vendor's results back into a network",
    "predict": "label the rows of a file with a trained network",
    "evaluate": "score a trained network on a file",
    "export": "write a trained network as ONNX",
    "report": "write an HTML page on a search and its result",
    "draw": "draw the network or the circuit",
    "lsp": "serve the language to an editor",
}
INTERRUPTED, BROKEN_PIPE = 130, 141
# How a write to a full, closed or lost stream fails.
WRITE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)


def build_parser(chosen: Sequence[str]) -> argparse.ArgumentParser:
    """The parser for the `chosen` commands. If none is a command, it lists them all, without their options."""
    parser = argparse.ArgumentParser(prog="qnnc", description="Train threshold networks by Grover search.")
    parser.add_argument("--version", action="version", version=f"qnnc {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in [name for name in COMMANDS if name in chosen] or COMMANDS:
        purpose = COMMANDS[name]
        command = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        if name in chosen:
            module = importlib.import_module(f"qnnc.cli.commands.{name}")
            module.add_arguments(command)
            command.set_defaults(command=module.run)
    return parser


def start() -> int:
    """The `qnnc` command: `main`, in a process of its own."""
    # A command is short and makes few cycles, and its matrices are too small for threads to pay for their start.
    gc.set_threshold(100_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.stdout is None:  # closed by the shell; a descriptor that is open for reading makes each write fail
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    termination, status = Termination(), None

    @atexit.register
    def skip_teardown() -> None:
        """It runs after every library's exit handler. All that is then left is to free the objects one by one."""
        if status is not None:
            _discard_unwritten()
            os._exit(status)

    status = main()
    if status == INTERRUPTED and termination.received is not None:
        status = 128 + termination.received
    return status


def main(argv: Sequence[str] | None = None) -> int:
    try:
        try:
            return _run(sys.argv[1:] if argv is None else list(argv))
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        _discard_unwritten()
        return BROKEN_PIPE
    except OSError as fault:
        # Named files report their own faults, which leaves the standard streams.
        if fault.errno not in WRITE_FAULTS or fault.filename is not None:
            raise
        from qnnc.errors import CANNOT_WRITE

        error = CANNOT_WRITE.error(f"cannot write to standard output: {str(fault.strerror).lower()}")
        with suppress(OSError):
            print(error, file=sys.stderr)
        _discard_unwritten()
        return error.status


def _run(words: list[str]) -> int:
    arguments = build_parser(words[:1]).parse_args(words)
    from qnnc.diagnostics import QnncError
    from qnnc.errors import LIMIT

    try:
        status: int = arguments.command(arguments)
    except MemoryError:
        shortage = LIMIT.error("there is not enough memory for this", "use fewer rows, or a smaller network")
        return _report(shortage, arguments)
    except QnncError as error:
        return _report(error, arguments)
    return status


def _report(error: QnncError, arguments: argparse.Namespace) -> int:
    print(error.for_command(), file=sys.stderr)
    if getattr(arguments, "json", False):
        errors = [diagnostic.for_command().to_json() for diagnostic in error.diagnostics]
        print(json.dumps({**getattr(arguments, "json_on_error", {}), "errors": errors}))
    return error.status


def _discard_unwritten() -> None:
    """Python flushes both streams again on exit, which would fail the same way."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
