import itertools
import random
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from strategies import random_weights
from tables import load_table, refusal

import qnnc
from qnnc.cli.main import main
from qnnc.language.modules import STDLIB
from qnnc.model.onnx_checking import check_export
from qnnc.problem.evaluate import forward

onnx, runtime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
ROOT, SAVED = Path(__file__).parents[2], Path(__file__).with_name("saved")


def ties_when_checked(task, source, models):
    ties = 0
    for seed in range(models):
        model = qnnc.Model.of(task, random_weights(task.problem.network, random.Random(seed)))
        assert check_export(model, model.to_onnx(), source) == len(task.problem.rows)
        ties += (forward(model.network, task.problem.rows, [model.weights])[0].excess == 0).sum()
    return ties


@pytest.mark.parametrize(
    ("program", "data"),
    [
        ("examples/iris.qnn", "iris.data"),
        ("examples/lenses.qnn", "lenses.csv"),
        ("benchmarks/programs/table1_hayes_roth.qnn", "hayes-roth.data"),
    ],
)
def test_the_papers_data_agrees_on_every_row(program, data):
    assert ties_when_checked(qnnc.load(ROOT / program), Path(str(STDLIB), "data", data), 15) > 0


@pytest.mark.parametrize(
    "options", [{"inputs": "column"}, {"inputs": "unit"}, {"inputs": "unit", "bits": 1}, {"inputs": "binary"}]
)
@pytest.mark.parametrize("offset", [0, 1_000_000])
def test_ties_that_floats_would_tip(options, offset):
    inputs = [[round(offset + each / 10, 1) for each in row] for row in itertools.product(range(1, 8), repeat=3)]
    weights = {"weights": (-1, 0, 1), "threshold": ("-1/3", 0, "0.3", "0.5"), "activation": "sign"}
    task = qnnc.from_data(inputs, [row % 3 for row in range(len(inputs))], hidden=(4, 2), **weights, **options)
    assert ties_when_checked(task, inputs, 8) > 0


@pytest.mark.parametrize("spelling", ["{!r}", "{:.18e}"])
@pytest.mark.parametrize("inputs", ["*", "unit(*)", "unit(*, bits = 1)", "above(a, b, 0.1), c, unit(flat)"])
def test_training_rows_of_seventeen_digits_agree_after_saving(tmp_path, spelling, inputs):
    grid = [(a * 0.1, b * 0.1, (c + 3) / 25.4, 1.0) for a, b, c in itertools.product(range(7), repeat=3)]
    lines = [",".join(map(spelling.format, row)) + f",{number % 2}" for number, row in enumerate(grid)]
    task = load_table(tmp_path, "\n".join(["a,b,c,flat,y", *lines]), f"inputs {inputs}; targets y")
    for seed in range(12):
        model = qnnc.Model.of(task, random_weights(task.problem.network, random.Random(seed)))
        saved = qnnc.Model.loads(model.dumps())
        assert saved == model
        onnx.checker.check_model(exported := saved.to_onnx(), full_check=True)
        assert check_export(saved, exported, tmp_path / "d.csv") == len(grid)


def test_what_floats_cannot_follow_is_refused():
    rounded = qnnc.from_data([[0], [1]], [0, 1], hidden=(), inputs="unit", bits=50)
    assert refusal(qnnc.Model.of(rounded, (((Fraction(1), Fraction(0)),),)).to_onnx).code.name == "cannot-export"
    pairs = [[f"{whole}.00000000000000001", whole] for whole in range(1, 1100)]
    model = qnnc.Model.of(
        qnnc.from_data(pairs, [1] * len(pairs), hidden=(), inputs="column"), ((tuple(map(Fraction, (1, -1, 0))),),)
    )
    assert refusal(model.to_onnx).code.name == "limit"


def test_labels_fills_and_invalid_rows(tmp_path):
    path = tmp_path / "m.onnx"
    assert main(["export", str(SAVED / "version1.json"), "-o", str(path), "--check", str(SAVED / "rows.csv")]) == 0
    onnx.checker.check_model(path, full_check=True)
    numbers = {"größe": [1.5, 0.5, 0.5], "age": [31, np.nan, 38], "score": [0.1, 0.2, 0.2]}
    texts = {"colour": ["red", "blue", "pink"], "shape": ["round"] * 3, "member": ["yes"] * 3}
    feeds = {name: np.array(cells, float if name in numbers else object) for name, cells in (numbers | texts).items()}
    labels, valid = runtime.InferenceSession(path).run(["prediction", "valid"], feeds)
    assert (labels.tolist(), valid.tolist()) == (["keep", "ask, later", ""], [True, True, False])


@pytest.mark.parametrize("targets", ["onehot", "binary"])
def test_labels_are_the_models_own(targets):
    inputs = np.arange(-4.0, 5)
    task = qnnc.from_data(inputs, list("abcdeabcd"), hidden=(), weights="int[3]", inputs="column", targets=targets)
    for seed in range(10):
        model = qnnc.Model.of(task, random_weights(task.problem.network, random.Random(seed)))
        (labels,) = runtime.InferenceSession(model.to_onnx().SerializeToString()).run(["prediction"], {"x0": inputs})
        assert labels.tolist() == [label or "" for label in model.predict(inputs)]
