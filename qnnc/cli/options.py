"""The arguments that every command on a program shares."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from qnnc.errors import BAD_OPTION
from qnnc.language.loading import load
from qnnc.problem.task import Task


def add_program_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", help="the .qnn program")
    parser.add_argument("--search", metavar="NAME", help="which search, where the program has several")
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="give a constant another value; may repeat"
    )


def add_method_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--method", help="in place of the program's method, such as 'grover(iterations = 1)'")


def constants_of(arguments: Namespace) -> dict[str, str]:
    constants = {}
    for setting in arguments.set:
        name, equals, value = setting.partition("=")
        if not equals:
            raise BAD_OPTION.error(f"--set takes NAME=VALUE, not {setting!r}", "for example: --set bits=3")
        constants[name.strip()] = value
    return constants


def load_task(arguments: Namespace) -> Task:
    """The task that the arguments name. What was done to its data goes to standard error."""
    method = getattr(arguments, "method", None)
    task = load(arguments.file, search=arguments.search, constants=constants_of(arguments), method=method)
    for note in task.notes:
        print(f"note: {note}", file=sys.stderr)
    return task
