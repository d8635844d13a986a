"""The programs that the benchmarks run: the shipped ones, and seeded ones that nothing was tuned to."""

from pathlib import Path

import numpy as np

import qnnc

ROOT = Path(__file__).resolve().parents[1]


def program(name):
    """The path of a shipped program."""
    return next(path for folder in ("examples", "benchmarks/programs") for path in (ROOT / folder).glob(f"{name}.qnn"))


def labelled(seed, rows, columns, levels, classes=2):
    """Whole numbers below `levels`, in classes that a random linear score and some noise decide."""
    rng = np.random.default_rng(seed)
    inputs = rng.integers(levels, size=(rows, columns))
    score = inputs @ rng.normal(size=columns) + rng.normal(size=rows) * levels / 8
    return inputs, np.searchsorted(np.quantile(score, np.arange(1, classes) / classes), score)


SEEDED = {
    "twenty_inputs": lambda: qnnc.from_data(
        *labelled(1, 120, 20, 2), hidden=[3], weights="sign", threshold="int[2]", goal="rows >= 90%"
    ),
    "600_rows": lambda: qnnc.from_data(*labelled(2, 600, 6, 8), hidden=[], weights="int[3]", goal="rows >= 90%"),
    "three_layers": lambda: qnnc.from_data(
        *labelled(3, 60, 4, 4, classes=3), hidden=[3, 2], weights="int[2]", targets="binary", goal="rows >= 85%"
    ),
}


def task(name):
    """A seeded problem, a shipped program, or the path of any other."""
    return SEEDED[name]() if name in SEEDED else qnnc.load(name if name.endswith(".qnn") else program(name))
