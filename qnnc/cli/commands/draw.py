"""`qnnc draw`: draw a network, its search circuit or its amplitudes."""

from __future__ import annotations

import sys
import warnings
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Literal

from qnnc.cli.circuit_options import add_level_argument, add_shape_arguments
from qnnc.cli.options import add_method_argument, add_program_arguments, load_task
from qnnc.cli.output import STDOUT, show_notes
from qnnc.cli.progress_display import on_stderr
from qnnc.diagnostics import printable
from qnnc.files import check_outputs
from qnnc.model.model import Model
from qnnc.pictures.canvas import MISSING_GLYPH, format_of
from qnnc.pictures.drawing import draw


def add_arguments(parser: ArgumentParser) -> None:
    add_program_arguments(parser)
    parser.epilog = "In place of a program, the file may be a saved model (.json), which is drawn with its weights."
    subjects = parser.add_mutually_exclusive_group()
    subjects.add_argument("--circuit", action="store_true", help="draw the blocks of the search, not the network")
    subjects.add_argument("--amplitudes", action="store_true", help="draw a small search's amplitudes, simulated")
    add_method_argument(parser)
    add_shape_arguments(parser)
    add_level_argument(parser)
    parser.add_argument("-o", "--output", metavar="FILE.svg|FILE.png|-", help="default: the file's name, as SVG")


def run(arguments: Namespace) -> int:
    path = Path(arguments.file)
    subject = Model.load(path) if path.suffix.lower() == ".json" else load_task(arguments)
    inputs = (path,) if isinstance(subject, Model) else subject.sources
    what: Literal["network", "circuit", "amplitudes"] = "network"
    if arguments.amplitudes:
        what = "amplitudes"
    elif arguments.circuit or arguments.level == "toffoli":
        what = "circuit"
    output = arguments.output or (f"{path.stem}.svg" if what == "network" else f"{path.stem}-{what}.svg")
    if output != STDOUT:
        format_of(output)
        check_outputs([output], inputs)
    with on_stderr("drawing"):
        picture = draw(
            subject, what, optimize=arguments.optimize, max_qubits=arguments.max_qubits, level=arguments.level
        )
    if output == STDOUT:
        with on_stderr("drawing"):
            svg = picture.svg()
        sys.stdout.buffer.write(svg.encode())
    else:
        with on_stderr("drawing"), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("ignore")
            warnings.filterwarnings("always", MISSING_GLYPH)
            picture.save(output, inputs)
        if caught:
            show_notes(["some letters are not in the PNG's font, and show as boxes; an SVG has them all"])
        print(printable(f"wrote {output}"), file=sys.stderr)
    return 0
