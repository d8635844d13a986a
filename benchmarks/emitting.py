"""What it costs to turn a compiled circuit into text, a Qiskit object and an estimate, in seconds of CPU.

python benchmarks/emitting.py
"""

from functools import partial

from problems import task
from timing import call, print_table

import qnnc

CASES = {
    "iris, oracle": ("iris", {"emit": "oracle"}),
    "iris, oracle, t": ("iris", {"emit": "oracle", "optimize": "t"}),
    "iris_exact, oracle": ("iris_exact", {"emit": "oracle"}),
    "lenses, 100 iterations": ("lenses", {"method": "grover(iterations = 100)"}),
    "lenses, 24,718 iterations": ("lenses", {"method": "grover(solutions = 1110)"}),
}


def timed(work):
    try:
        _, seconds, result = call(work)
    except qnnc.QnncError:
        return None, "refused"
    return result, f"{seconds:.3f}"


def table():
    yield "Circuit", "Gates", "compile", "qasm()", "Bytes", "qasm(flat=True)", "to_qiskit()", "cost, with depth"
    qnnc.compile(task("perceptron")).to_qiskit()  # so that no import is timed
    for title, (name, options) in CASES.items():
        compiled, compiling = timed(partial(qnnc.compile, task(name), **options))
        text, writing = timed(compiled.qasm)
        others = (partial(compiled.qasm, flat=True), compiled.to_qiskit, partial(getattr, compiled, "cost"))
        cells = [f"{compiled.circuit.counts.gates:,}", compiling, writing, f"{len(text):,}"]
        yield title, *cells, *(timed(work)[1] for work in others)


if __name__ == "__main__":
    print_table(table())
