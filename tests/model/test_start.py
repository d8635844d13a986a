"""Searching near given weights."""

from fractions import Fraction
from pathlib import Path

import pytest

import qnnc
from qnnc.model.quantising import as_arrays, quantise
from qnnc.model.start import around, nearest
from qnnc.problem.evaluate import scores

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def xor():
    return qnnc.load(EXAMPLES / "xor.qnn")


def model_of(task, *flat):
    return qnnc.Model.of(task, task.problem.network.nest(map(Fraction, flat)))


def test_a_radius_keeps_the_neighbouring_values(xor):
    start = model_of(xor, 1, -2, 0, 1, -1, -1, 1, -1, 0)
    assert around(xor, start, 1).problem.network.layers[0].nodes[0].values == ((0, 1), (-2, -1), (-1, 0, 1))
    assert around(xor, start, 0).problem.network.space == 1
    assert qnnc.compile(around(xor, start, 1)).plan.space == 2**4 * 3**5


def test_values_outside_the_program_move_to_the_nearest(xor):
    weights = model_of(xor, 7, -9, "0.4", "0.6", 0, 0, 0, 0, 0).weights
    assert nearest(xor.problem.network, weights)[0] == ((1, -2, 0), (1, 0, 0))


@pytest.mark.parametrize("method", ["grover", "bbht", "best", "piecewise"])
def test_each_method_mends_a_near_miss_within_the_radius(xor, method, tmp_path):
    start = model_of(xor, 1, -2, 0, 1, -1, -1, 1, -1, 0)
    assert scores(xor.problem, [start.weights])[0] < 4
    start.save(tmp_path / "start.json")
    result = qnnc.run(xor, method=method, start=tmp_path / "start.json", radius=1, seed=0)
    assert result.found
    pairs = zip(result.model.network.slots(), start.network.slots(), strict=True)
    assert max(abs(new - old) for (_, (new,)), (_, (old,)) in pairs) == 1


def test_a_start_that_meets_the_goal_costs_nothing(xor):
    start = qnnc.run(xor, seed=0).model
    result = qnnc.run(xor, method="piecewise", start=start)
    assert (result.model, result.epochs, result.oracle_calls) == (start, 0, 0)


@pytest.mark.filterwarnings("ignore:.*converge")
@pytest.mark.parametrize(("activation", "one_of_many"), [("tanh", False), ("logistic", True), ("relu", False)])
def test_a_quantised_mlp_is_a_good_start(activation, one_of_many):
    networks, datasets = pytest.importorskip("sklearn.neural_network"), pytest.importorskip("sklearn.datasets")
    X, y = datasets.load_iris(return_X_y=True)
    task = qnnc.from_data(X, y, hidden=6, weights="int[4]", threshold="int[5]", goal="rows >= 96%", method="piecewise")
    inputs, bits = as_arrays(task.problem.rows)
    mlp = networks.MLPClassifier((6,), activation, solver="lbfgs", alpha=0.01, random_state=0)
    mlp.fit(inputs, y if one_of_many else bits)
    assert scores(task.problem, [quantise(mlp, task)])[0] >= 100
    assert qnnc.run(task, start=mlp, radius=2, seed=0).found
    with pytest.raises(qnnc.QnncError, match="hidden_layer_sizes=\\(2,\\)"):
        quantise(mlp, qnnc.from_data(X, y))
