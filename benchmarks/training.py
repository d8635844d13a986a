"""Epochs a second on the exact backend, and what each method spends on XOR.

python benchmarks/training.py
"""

import statistics

import problems
from timing import call, print_table

import qnnc
from qnnc.backends.exact import ExactBackend

XOR_SEEDS = range(1000)


def wide(rows):
    return qnnc.from_data(*problems.labelled(0, rows, 30, 16), hidden=3, weights="int[3]", bits=4)


def speeds():
    yield "Program", "Weight qubits", "Epochs", "Epochs a second", "Epochs a CPU second"
    cases = [(name, problems.task(name), 100_000) for name in ("table1_hayes_roth", "table1_iris")]
    cases += [(f"30 inputs, {rows:,} rows", wide(rows), 2_000_000 // rows) for rows in (1000, 10_000)]
    for name, task, epochs in cases:
        qnnc.run(task, method="piecewise(epochs = 20)", seed=0)  # loads the compiled loops
        *seconds, result = call(qnnc.run, task, method=f"piecewise(epochs = {epochs}, improve = true)", seed=0)
        rates = (f"{result.epochs / each:,.0f}" for each in seconds)
        yield name, task.problem.network.weight_qubits, f"{result.epochs:,}", *rates


def xor():
    yield "Method", "Found", "Searches", "Oracle calls", "Epochs", "Updates"
    task, backend = problems.task("xor"), ExactBackend()
    for method in ("grover", "bbht", "bbht(schedule = uniform)", "best", "piecewise"):
        results = [qnnc.run(task, backend=backend, method=method, seed=seed) for seed in XOR_SEEDS]
        keys = "searches", "oracle_calls", "epochs", "updates"
        means = (f"{statistics.fmean(getattr(each, key) for each in results):.2f}" for key in keys)
        yield f"`{method}`", f"{sum(each.found for each in results):,}", *means


if __name__ == "__main__":
    print_table(speeds())
    print(f"\nXOR, the mean of {len(XOR_SEEDS):,} seeds:\n")
    print_table(xor())
