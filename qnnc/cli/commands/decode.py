"""`qnnc decode`: read the results of a search that ran elsewhere back into a network."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from qnnc.backends.outcomes import VENDORS
from qnnc.cli.results import add_result_arguments, finish
from qnnc.files import check_outputs
from qnnc.interop.decoding import decode


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("report", help="the file that `qnnc compile --report` wrote")
    parser.add_argument("results", help="the counts or shots, as JSON")
    parser.add_argument("--from", dest="vendor", required=True, choices=VENDORS, help="whose SDK saved the results")
    add_result_arguments(parser)


def run(arguments: Namespace) -> int:
    inputs = [arguments.report, arguments.results]
    check_outputs([arguments.save], inputs)
    return finish(decode(arguments.report, arguments.results, arguments.vendor), arguments, inputs)
