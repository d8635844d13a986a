"""The entry point. Only the chosen command's module is imported, so that `qnnc` starts quickly."""

from __future__ import annotations

import argparse
import atexit
import gc
import importlib
import io
import json
import os
import sys
from collections.abc import Sequence

from qnnc import __version__
from qnnc.diagnostics import QnncError
from qnnc.errors import LIMIT

COMMANDS = {
    "init": "write a program for a data file",
    "check": "check a program, and describe its search",
    "compile": "write the search as OpenQASM",
    "estimate": "give the circuit's cost without writing it",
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


def build_parser(chosen: Sequence[str]) -> argparse.ArgumentParser:
    """The parser, with the options of the `chosen` commands."""
    parser = argparse.ArgumentParser(prog="qnnc", description="Train threshold networks by Grover search.")
    parser.add_argument("--version", action="version", version=f"qnnc {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        if name in chosen:
            module = importlib.import_module(f"qnnc.cli.commands.{name}")
            module.add_arguments(command)
            command.set_defaults(command=module.run)
    return parser


def _run(arguments: argparse.Namespace) -> int:
    try:
        status: int = arguments.command(arguments)
    except MemoryError:
        raise LIMIT.error("there is not enough memory for this", "use fewer rows, or a smaller network") from None
    sys.stdout.flush()
    return status


def start() -> int:
    """The `qnnc` command: `main`, in a process of its own."""
    # A command is short and makes few cycles, and its matrices are too small for threads to pay for their start.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    return main()


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else list(argv)
    arguments = build_parser(words[:1]).parse_args(words)
    try:
        status = _run(arguments)
    except QnncError as error:
        if getattr(arguments, "json", False):
            errors = [diagnostic.to_json() for diagnostic in error.diagnostics]
            print(json.dumps({**getattr(arguments, "json_on_error", {}), "errors": errors}))
        print(error, file=sys.stderr)
        return error.status
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes again on exit, which would fail the same way.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    return status
