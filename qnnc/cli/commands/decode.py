"""`qnnc decode`: read the results of a circuit that ran elsewhere back into a network, or a count."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from qnnc.backends.outcomes import VENDORS
from qnnc.cli.output import print_result
from qnnc.cli.progress_display import on_stderr
from qnnc.cli.results import add_result_arguments, finish
from qnnc.errors import BAD_OPTION
from qnnc.files import check_outputs
from qnnc.interop.decoding import decode
from qnnc.search.result import Result


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("report", help="the file that `qnnc compile --report` wrote")
    parser.add_argument("results", help="the counts or shots, as JSON, or the log of a QIR run")
    parser.add_argument("--from", dest="vendor", required=True, choices=VENDORS, help="whose SDK saved the results")
    add_result_arguments(parser)


def run(arguments: Namespace) -> int:
    inputs = [arguments.report, arguments.results]
    check_outputs([arguments.save], inputs)
    with on_stderr("decoding"):
        decoded = decode(arguments.report, arguments.results, arguments.vendor)
    if isinstance(decoded, Result):
        return finish(decoded, arguments, inputs)
    if arguments.save:
        raise BAD_OPTION.error("quantum counting measures no network, so there is none to save", "leave out --save")
    print_result(decoded, arguments.json)
    return 0
