"""`qnnc check`: check a program, and describe its searches."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace

from qnnc.cli.options import add_program_arguments
from qnnc.cli.progress_display import on_stderr
from qnnc.language.loading import Program, parse_settings
from qnnc.language.summary import check_program


def add_arguments(parser: ArgumentParser) -> None:
    add_program_arguments(parser)
    parser.add_argument("--module", action="store_true", help="the file is a module, and need have no search")
    parser.add_argument("--json", action="store_true", help="write the summary, or the errors, as JSON")


def run(arguments: Namespace) -> int:
    with on_stderr("checking"):
        program = Program.from_file(arguments.file, parse_settings(arguments.set))
        summaries = [summary for _, summary in check_program(program, arguments.search, arguments.module)]
    if arguments.json:
        searches = [summary.to_json() for summary in summaries]
        print(json.dumps({"errors": [], **(searches[0] if len(searches) == 1 else {"searches": searches})}))
    else:
        print("\n\n".join(map(str, summaries)) or f"{arguments.file} has no errors")
    return 0
