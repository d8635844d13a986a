"""Time each objective beside another installation of qnnc, and compare the circuits.

    python benchmarks/planning.py OTHER/bin/python [--programs NAME ...] [--jobs NAME ...] [--times N]

Each figure is from a fresh process, with its start-up: wall seconds and peak memory, the median of N runs. The command
is `compile --emit oracle`, which writes the text, or `estimate --frontier`. The function is `qnnc.compile`, which does
not write it, or `qnnc.estimate`.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import problems
import timing

import qnnc


class Program(NamedTuple):
    data: tuple  # seed, rows, columns, levels and classes
    nodes: tuple  # in each layer
    values: str  # of the weights
    targets: str = "label"
    inputs: str = "unit({})"


PROGRAMS = {
    "narrow": Program((11, 1000, 3, 16), (2, 1), "weights = int[2]"),
    "wide": Program((12, 400, 6, 16), (3, 1), "weights = int[3]"),
    "one_node": Program((13, 600, 6, 8), (1,), "weights = int[3]"),
    "binary_inputs": Program((14, 500, 16, 2), (3, 1), "weights = sign, threshold = int[2]"),
    "three_layers": Program((15, 600, 4, 6, 3), (3, 2, 2), "weights = int[2]", "binary(label)"),
    # The planner was not profiled on the programs from here on.
    "ternary": Program((16, 450, 6, 4), (2, 1), "weights = levels(-1, 0, 1)"),
    "three_classes": Program((17, 700, 5, 8, 3), (2, 3), "weights = int[3]", "onehot(label)"),
    "rounded": Program((19, 400, 5, 100), (2, 1), "weights = int[3]", inputs="unit({}, bits = 5)"),
    "5000_rows": Program((18, 5000, 4, 12), (3, 1), "weights = int[2]"),
}
# The objective, and the ancillas that `max_qubits` allows.
JOBS = {
    "cx": ("cx", None),
    "cx_40": ("cx", 40),
    "t": ("t", None),
    "t_40": ("t", 40),
    "qubits": ("qubits", None),
    "depth": ("depth", None),
    "depth_40": ("depth", 40),
    "frontier": ("cx", None),
}
TEXT = """\
dataset data {{ file "data.csv"; inputs {inputs}; targets {targets} }}
network net {{ {layers} }}
search solve {{ train net on data; goal rows >= 80%; method grover(iterations = 1) }}
"""
# Run by each installation. Its arguments are the job, the objective and the most qubits.
FUNCTION = """
import json, sys, qnnc
job, objective, max_qubits = json.loads(sys.argv[1])
task = qnnc.load("net.qnn")
if job == "frontier":
    points = [point[:2] for point in qnnc.estimate(task, optimize=objective, frontier=True).frontier]
else:
    compiled = qnnc.compile(task, emit="oracle", optimize=objective, max_qubits=max_qubits)
    if sys.argv[2:]:
        points = [(compiled.qubits, getattr(compiled.cost, "cx" if objective == "qubits" else objective))]
if sys.argv[2:]:
    print(json.dumps(points))
"""


def write(program, folder):
    inputs, labels = problems.labelled(*program.data)
    names = ", ".join(f"x{column}" for column in range(inputs.shape[1]))
    header = f"{names}, label".replace(" ", "")
    np.savetxt(folder / "data.csv", np.column_stack([inputs, labels]), "%d", ",", header=header, comments="")
    layers = "; ".join(f"layer l{depth} = dense({size}, {program.values})" for depth, size in enumerate(program.nodes))
    text = TEXT.format(inputs=program.inputs.format(names), targets=program.targets, layers=layers)
    (folder / "net.qnn").write_text(text)


def lines(job, folder):
    """The arguments of Python for the command, and for the function."""
    objective, ancillas = JOBS[job]
    command = ["estimate", "--frontier"] if job == "frontier" else ["compile", "--emit", "oracle", "-o", "net.qasm"]
    max_qubits = None
    if ancillas is not None:
        max_qubits = qnnc.load(folder / "net.qnn").problem.network.weight_qubits + ancillas
        command += ["--max-qubits", max_qubits]
    function = ["-c", FUNCTION, json.dumps([job, objective, max_qubits])]
    return ["-m", "qnnc", *command, "--optimize", objective, "net.qnn"], function


def medians(interpreters, words, folder, times):
    """The installations take turns, so that a change in the machine's speed meets both."""
    turns = [[timing.python(*words, folder=folder, interpreter=each) for each in interpreters] for _ in range(times)]
    return [sorted(runs)[times // 2] for runs in zip(*turns, strict=True)]


def cost_ratio(theirs, ours, job):
    """Our cost over theirs. Of two frontiers, it is the worst ratio at any of their widths."""
    if job != "frontier":
        return ours[0][1] / theirs[0][1]
    return max(
        min((our_cost for our_qubits, our_cost in ours if our_qubits <= qubits), default=float("inf")) / cost
        for qubits, cost in theirs
    )


def cells(interpreters, job, folder, times):
    command, function = lines(job, folder)
    # These untimed runs also cache the bytecode.
    theirs, ours = (json.loads(run.output) for run in medians(interpreters, [*function, "costs"], folder, 1))
    yield f"{theirs[0][0]} → {ours[0][0]}"
    yield f"{cost_ratio(theirs, ours, job):.4f}"
    for words in (command, function):
        theirs, ours = medians(interpreters, words, folder, times)
        if theirs.status or ours.status:
            yield from (f"exit status {theirs.status} → {ours.status}", "")
            continue
        yield f"{theirs.wall:.1f} → {ours.wall:.2f} ({theirs.wall / ours.wall:.1f}x)"
        yield f"{theirs.megabytes:.0f} → {ours.megabytes:.0f} ({ours.megabytes / theirs.megabytes:.0%})"


def table(other, programs, jobs, times):
    yield "Program", "Job", "Qubits", "Cost ratio", "Command, s", "Command, MB", "Function, s", "Function, MB"
    for interpreter in (other, sys.executable):
        timing.python("-m", "qnnc", "estimate", problems.program("xor"), interpreter=interpreter)
    for name in programs:
        with tempfile.TemporaryDirectory() as folder:
            write(PROGRAMS[name], Path(folder))
            for job in jobs:
                yield name, job, *cells((other, sys.executable), job, Path(folder), times)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("other", nargs="?", default=sys.executable, help="the Python of the other installation")
    parser.add_argument("--programs", nargs="+", choices=PROGRAMS, default=list(PROGRAMS))
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--times", type=int, default=1)
    options = parser.parse_args()
    timing.print_table(table(options.other, options.programs, options.jobs, options.times))


if __name__ == "__main__":
    main()
