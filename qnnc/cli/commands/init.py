"""qnnc init"""

from __future__ import annotations

import shlex
import sys
from argparse import ArgumentParser, Namespace

from qnnc.diagnostics import printable
from qnnc.language.starter import init


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", help="a CSV, TSV, space-separated, ARFF or xlsx file")
    parser.add_argument(
        "--target", metavar="NAME", help="the column to learn, or its number from 1 (default: the last)"
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="default: DATA.qnn in the current folder; - prints it")
    parser.add_argument("--sheet", metavar="NAME", help="which sheet, where a workbook has several")
    parser.add_argument(
        "--decimal", choices=(".", ","), default="", metavar="MARK", help="`.` or `,`, if 1,234 is in doubt"
    )
    parser.add_argument("--force", action="store_true", help="replace the program if it exists")


def run(arguments: Namespace) -> int:
    starter = init(
        arguments.data,
        arguments.target,
        arguments.output,
        sheet=arguments.sheet,
        decimal=arguments.decimal,
        overwrite=arguments.force,
    )
    if starter.path is None:
        print(starter.text, end="")
    else:
        print(*map(printable, starter.choices), sep="\n", file=sys.stderr)
        print(
            f"wrote {starter.path}; next: qnnc run {shlex.quote(str(starter.path))} --save model.json", file=sys.stderr
        )
    return 0
