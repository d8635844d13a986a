"""Times compiling one oracle beside Qiskit's build and transpile: python benchmarks/compiling.py [--level3 NAME ...]"""

import argparse
import tempfile
from pathlib import Path

from peers import qiskit_peer
from peers.integers import in_integers
from problems import labelled, program, task
from timing import call, median_command, print_table

import qnnc

# With the width of Qiskit's `row` layout.
WIDTHS = {"iris": 64, "hayes_roth": 115, "iris_exact": 83}


def beside_qiskit(level3, folder):
    yield (
        "Program",
        "Default, s",
        "MB",
        "Qiskit's quickest, s",
        "`cx` within Qiskit's width, s",
        "MB",
        "Qiskit level 3, s",
    )
    for name, width in WIDTHS.items():
        words, plain = (
            ("compile", program(name), "--emit", "oracle", "-o", folder / "oracle.qasm"),
            in_integers(task(name).problem),
        )
        default = median_command(*words, times=3)
        fitted = median_command(*words, "--optimize", "cx", "--max-qubits", width, times=1)
        quickest = min(call(qiskit_peer.measure, plain, "wide", level)[0] for level in (0, 1, 2))
        best = f"{call(qiskit_peer.measure, plain, 'row', 3)[0]:.0f}" if name in level3 else "not run"
        yield (
            name,
            f"{default.wall:.2f}",
            f"{default.megabytes:.0f}",
            f"{quickest:.2f}",
            f"{fitted.wall:.2f}",
            f"{fitted.megabytes:.0f}",
            best,
        )


def growth():
    yield "Options", "150 rows, s", "1,500 rows, s", "Times"
    for options in ({}, {"optimize": "cx", "max_qubits": 64}, {"optimize": "t"}):
        small, large = (
            call(qnnc.compile, search, emit="oracle", **options)[0]
            for rows in (150, 1500)
            for search in [qnnc.from_data(*labelled(rows, rows, 3, 16), weights="int[3]", goal="rows >= 90%")]
        )
        yield f"`{options}`", f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--level3", nargs="*", default=["iris"], choices=WIDTHS, help="each takes minutes")
    with tempfile.TemporaryDirectory() as scratch:
        print_table(beside_qiskit(parser.parse_args().level3, Path(scratch)))
    print()
    print_table(growth())
