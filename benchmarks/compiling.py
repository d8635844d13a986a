"""Times compiling one oracle beside Qiskit's build and transpile: python benchmarks/compiling.py [--level3 NAME ...]"""

import argparse
from pathlib import Path

from problems import labelled
from timing import call, print_table, python

import qnnc

# With the width of Qiskit's `row` layout.
WIDTHS = {"iris": 64, "hayes_roth": 115, "iris_exact": 83}


TIMED = """
import sys, time
sys.path.insert(0, {folder!r})
import problems
{imports}
search = problems.task({name!r})
start = time.perf_counter()
{work}
print(time.perf_counter() - start)
"""


def timed(name, imports, work, times=3):
    """The least of a few fresh processes: seconds of the work alone, seconds of the process, and megabytes."""
    code = TIMED.format(folder=str(Path(__file__).parent), name=name, imports=imports, work=work)
    return min((float(run.output), run.wall, run.megabytes) for run in (python("-c", code) for _ in range(times)))


def ours(name, options=""):
    return timed(name, "from qnnc import compile", f"compile(search, emit='oracle', {options}).qasm()")


def theirs(name, layout, level, times):
    imports = "from peers import integers, qiskit_peer"
    return timed(
        name, imports, f"qiskit_peer.measure(integers.in_integers(search.problem), {layout!r}, {level})", times
    )


def beside_qiskit(level3):
    yield "Program", "Compiler", "Seconds", "With start-up", "MB"
    for name, width in WIDTHS.items():
        found = {
            "qnnc, default": ours(name),
            "Qiskit, quickest": min(theirs(name, "wide", level, 2) for level in (0, 1)),
            f"qnnc, `cx` within {width} qubits": ours(name, f"optimize='cx', max_qubits={width}"),
        }
        if name in level3:
            found[f"Qiskit, level 3 at {width} qubits"] = theirs(name, "row", 3, 1)
        yield from (
            (name, who, f"{work:.2f}", f"{wall:.2f}", f"{size:.0f}") for who, (work, wall, size) in found.items()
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
    print_table(beside_qiskit(parser.parse_args().level3))
    print()
    print_table(growth())
