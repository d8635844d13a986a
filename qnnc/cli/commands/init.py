"""`qnnc init`: write a first program for a data file."""

from __future__ import annotations

import shlex
import sys
from argparse import ArgumentParser, Namespace

from qnnc.cli.data_options import add_data_arguments, read_options
from qnnc.cli.progress_display import on_stderr
from qnnc.diagnostics import printable
from qnnc.language.starter import write_starter
from qnnc.language.starter_dataset import ColumnOptions


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", help="a CSV, TSV, space-separated, ARFF or xlsx file")
    parser.add_argument(
        "--target", metavar="NAME", help="the column to learn, or its number from 1 (default: the last)"
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="default: DATA.qnn in the current folder; - prints it")
    add_data_arguments(parser)
    for flag, metavar, meaning in (
        ("--missing", "TEXT", "another marker of a missing cell, such as -"),
        ("--not-missing", "TEXT", "a marker, such as NA, that is a label in the columns of labels"),
        ("--numeric", "COLUMN", "take this column as numbers"),
        ("--categorical", "COLUMN", "take this column as labels"),
        ("--ignore", "COLUMN", "leave this column out"),
    ):
        parser.add_argument(flag, action="append", default=[], metavar=metavar, help=f"{meaning}; may repeat")
    parser.add_argument("--force", action="store_true", help="replace the program if it exists")


def run(arguments: Namespace) -> int:
    columns = ColumnOptions(
        arguments.target,
        arguments.numeric,
        arguments.categorical,
        arguments.ignore,
        arguments.missing,
        arguments.not_missing,
    )
    with on_stderr("reading the data"):
        starter = write_starter(arguments.data, arguments.output, read_options(arguments), columns, arguments.force)
    if starter.path is None:
        print(starter.text, end="")
    else:
        print(*map(printable, starter.choices), sep="\n", file=sys.stderr)
        print(
            f"wrote {starter.path}; next: qnnc run {shlex.quote(str(starter.path))} --save model.json", file=sys.stderr
        )
    return 0
