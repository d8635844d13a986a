"""What it costs to turn a compiled circuit into text, a Qiskit object and an estimate, in seconds of CPU.

python benchmarks/emitting.py
"""

import time
from functools import partial
from pathlib import Path

import qiskit.circuit.library  # noqa: F401  (so that its import is not timed)

import qnnc

HERE = Path(__file__).parent
IRIS, LENSES = (HERE.parent / "examples" / f"{name}.qnn" for name in ("iris", "lenses"))
CASES = {
    "iris, oracle": (IRIS, {"emit": "oracle"}),
    "iris, oracle, t": (IRIS, {"emit": "oracle", "optimize": "t"}),
    "iris_exact, oracle": (HERE / "programs" / "iris_exact.qnn", {"emit": "oracle"}),
    "lenses, 100 iterations": (LENSES, {"method": "grover(iterations = 100)"}),
    "lenses, 24,718 iterations": (LENSES, {"method": "grover(solutions = 1110)"}),
}


def timed(work):
    start = time.process_time()
    try:
        result = work()
    except qnnc.QnncError:
        return None, "refused"
    return result, f"{time.process_time() - start:.3f}"


def main():
    qnnc.compile(qnnc.load(HERE.parent / "examples" / "perceptron.qnn")).to_qiskit()
    print("| Circuit | Gates | compile | qasm() | Bytes | qasm(flat=True) | to_qiskit() | cost, with depth |")
    print("| --- |" + " ---: |" * 7)
    for name, (path, options) in CASES.items():
        compiled, compiling = timed(partial(qnnc.compile, qnnc.load(path), **options))
        text, writing = timed(compiled.qasm)
        others = (partial(compiled.qasm, flat=True), compiled.to_qiskit, partial(getattr, compiled, "cost"))
        cells = [f"{compiled.circuit.counts.gates:,}", compiling, writing, f"{len(text):,}"]
        print(f"| {name} | {' | '.join([*cells, *(timed(work)[1] for work in others)])} |", flush=True)


if __name__ == "__main__":
    main()
