"""qnnc lsp"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from qnnc.extras import require


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="the only transport; accepted since editors pass it")


def run(arguments: Namespace) -> int:
    require("pygls", "editor")
    from qnnc.editor.server import build_server

    build_server().start_io()
    return 0
