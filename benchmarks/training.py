"""Epochs a second on the exact backend, and what each method spends on XOR.

python benchmarks/training.py
"""

import statistics
import time
from pathlib import Path

import numpy as np

import qnnc
from qnnc.backends.exact import ExactBackend

ROOT = Path(__file__).parents[1]
XOR_SEEDS = range(1000)


def wide(rows, features):
    """Noisy labels, so that no run ends early."""
    rng = np.random.default_rng(0)
    inputs = rng.integers(0, 16, (rows, features))
    labels = (inputs - 7.5) @ rng.normal(size=features) + rng.normal(scale=10, size=rows) > 0
    return qnnc.from_data(inputs, labels.astype(int), hidden=3, weights="int[3]", bits=4)


def speeds():
    print(
        "| Program | Weight qubits | Epochs | Epochs a second | Epochs a CPU second |\n| --- | --- | --- | --- | --- |"
    )
    cases = [
        (name, qnnc.load(ROOT / "benchmarks" / "programs" / f"{name}.qnn"), 100_000)
        for name in ("table1_hayes_roth", "table1_iris")
    ]
    cases += [(f"30 inputs, {rows:,} rows", wide(rows, 30), 2_000_000 // rows) for rows in (1000, 10_000)]
    for name, task, epochs in cases:
        qnnc.run(task, method="piecewise(epochs = 20)", seed=0)  # loads the compiled loops
        wall, cpu = time.perf_counter(), time.process_time()
        done = qnnc.run(task, method=f"piecewise(epochs = {epochs}, improve = true)", seed=0).epochs
        rates = f"{done / (time.perf_counter() - wall):,.0f} | {done / (time.process_time() - cpu):,.0f}"
        print(f"| {name} | {task.problem.network.weight_qubits} | {done:,} | {rates} |")


def xor():
    print(f"\nXOR, the mean of {len(XOR_SEEDS):,} seeds:\n")
    print("| Method | Found | Searches | Oracle calls | Epochs | Updates |\n| --- | --- | --- | --- | --- | --- |")
    task, backend = qnnc.load(ROOT / "examples" / "xor.qnn"), ExactBackend()
    for method in ("grover", "bbht", "bbht(schedule = uniform)", "best", "piecewise"):
        results = [qnnc.run(task, backend=backend, method=method, seed=seed) for seed in XOR_SEEDS]
        keys = "searches", "oracle_calls", "epochs", "updates"
        means = " | ".join(f"{statistics.fmean(getattr(each, key) for each in results):.2f}" for key in keys)
        print(f"| `{method}` | {sum(each.found for each in results):,} | {means} |")


if __name__ == "__main__":
    speeds()
    xor()
