"""The paper's Table 1 beside ours, with held-out accuracy and backpropagation on the same splits.

    python benchmarks/table1.py

Needs the `sklearn` extra. Every figure is from the exact backend, a classical simulation.
"""

import statistics
import warnings
from pathlib import Path

from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

import qnnc
from qnnc.model.quantising import as_arrays
from qnnc.problem.bounds import baseline

PROGRAMS = Path(__file__).with_name("programs")
SEEDS = range(9)
SPLIT_EPOCHS = 20_000  # the goal of the whole data set may be out of reach on a part of it
# Weight qubits, epochs, updates, output accuracy, training accuracy and backpropagation, as the paper gives them.
PAPER = {
    "Iris": (32, 23_000, 225, "98.23%", "97.79%", "96%"),
    "Lenses": (42, 22_500, 145, "98.35%", "100%", "92%"),
    "Hayes-Roth": (68, 5_000_000, 9_200, "88.76%", "82.98%", "83%"),
}


def program(name):
    return (PROGRAMS / f"table1_{name.lower().replace('-', '_')}.qnn").read_text("utf-8")


def print_table(*rows):
    for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]):
        print("| " + " | ".join(f"{cell:,}" if isinstance(cell, int) else cell for cell in row) + " |")
    print()


def share(accuracy):
    return accuracy.right / accuracy.total


def whole_data(name):
    task = qnnc.loads(program(name), method=f"piecewise(epochs = {PAPER[name][1]})")
    results = [qnnc.run(task, seed=seed) for seed in SEEDS]
    medians = [
        statistics.median(getattr(each, key) for each in results) for key in ("epochs", "updates", "oracle_calls")
    ]
    worst = [f"{min(share(getattr(each.training, key)) for each in results):.2%}" for key in ("outputs", "rows")]
    yield name, "paper", *PAPER[name][:3], "", *PAPER[name][3:5]
    yield name, "qnnc", task.problem.network.weight_qubits, *medians, *worst


def backpropagation(task, seed):
    """An MLP of the same shape, with real weights, on the same encoded rows. Its largest output is its answer."""
    sizes = [len(layer.nodes) for layer in task.problem.network.layers[:-1]]
    sides = [(inputs, bits.argmax(axis=1)) for inputs, bits in map(as_arrays, (task.problem.rows, task.held_out))]
    mlp = MLPClassifier(sizes, "tanh", solver="lbfgs", alpha=0.01, max_iter=2000, random_state=seed).fit(*sides[0])
    return [mlp.score(*side) for side in sides]


def splits(name):
    figures = []
    for seed in SEEDS:
        text = program(name).replace("dataset data {", f"dataset data {{ holdout 25%, seed = {seed}")
        task = qnnc.loads(text, method=f"piecewise(epochs = {SPLIT_EPOCHS})")
        result = qnnc.run(task, seed=seed)
        ours = [share(result.training.rows), share(result.held_out.rows)]
        figures.append([*ours, *backpropagation(task, seed), baseline(task.held_out) / len(task.held_out)])
    spreads = [
        f"{statistics.fmean(each):.1%} ± {100 * statistics.stdev(each):.1f}" for each in zip(*figures, strict=True)
    ]
    return name, *spreads, PAPER[name][5]


def main():
    warnings.simplefilter("ignore", ConvergenceWarning)
    print(f"Trained on every row, seeds 0 to {SEEDS[-1]}: the median costs and the worst accuracies.\n")
    heading = "Data set", "From", "Weight qubits", "Epochs", "Updates", "Oracle calls", "Outputs right", "Rows right"
    print_table(heading, *(row for name in PAPER for row in whole_data(name)))
    print(f"With a quarter held out: rows right, as the mean and standard deviation of {len(SEEDS)} splits.\n")
    heading = "Data set", "qnnc, training", "qnnc, held out", "Backprop, training", "Backprop, held out"
    print_table((*heading, "Majority, held out", "The paper's backprop"), *map(splits, PAPER))


if __name__ == "__main__":
    main()
