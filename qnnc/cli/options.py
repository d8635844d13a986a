"""The arguments that every command on a program shares."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from qnnc.cli.output import show_notes
from qnnc.cli.progress_display import on_stderr
from qnnc.language.loading import load, parse_settings
from qnnc.problem.task import Task


def add_program_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", help="the .qnn program")
    parser.add_argument("--search", metavar="NAME", help="which search, where the program has several")
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="give a constant another value; may repeat"
    )


def add_method_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--method", help="in place of the program's method, such as 'grover(iterations = 1)'")


def load_task(arguments: Namespace) -> Task:
    """The task that the arguments name. What was done to its data goes to standard error."""
    method = getattr(arguments, "method", None)
    with on_stderr("reading the program and its data"):
        task = load(arguments.file, search=arguments.search, constants=parse_settings(arguments.set), method=method)
    show_notes(task.notes)
    return task
