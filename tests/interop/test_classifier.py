import pickle

import numpy as np
import pytest

import qnnc

pytest.importorskip("sklearn")
from sklearn.datasets import load_iris, make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def test_it_cross_validates_in_a_pipeline():
    classifier = qnnc.QNNClassifier(method="piecewise(epochs = 500, qubits = 10)", random_state=0)
    assert cross_val_score(make_pipeline(StandardScaler(), classifier), *load_iris(return_X_y=True), cv=3).mean() > 0.88


def test_labels_come_back_as_they_were_given():
    X, y = np.array([[each] for each in "abcdefghijkl"]), np.arange(12) % 2 * 10 - 3
    pipeline = make_pipeline(OneHotEncoder(), qnnc.QNNClassifier(hidden=(), random_state=0)).fit(X, y)
    assert pickle.loads(pickle.dumps(pipeline)).predict(X).tolist() == y.tolist()
    assert pipeline[-1].result_.found


def test_more_than_ten_classes_keep_their_order():
    X, y = np.eye(12), [f"class {number}" for number in range(12)]
    classifier = qnnc.QNNClassifier(hidden=(), weights="uint[1]", threshold=0, goal="outputs >= 100%", random_state=0)
    assert classifier.fit(X, y).predict(X).tolist() == y


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_own_checks_pass():
    results = check_estimator(qnnc.QNNClassifier(method="piecewise(loss = hinge, folds = 0)"), on_fail=None)
    assert [(each["check_name"], each["exception"]) for each in results if each["status"] == "failed"] == []


@pytest.mark.parametrize("names", [["a", "b", "c", "d"], ["x3", "y", "petal width", "x0"], ["a", "A", "", " a "]])
def test_the_model_finds_a_frames_columns_by_name(names):
    X, y = load_iris(return_X_y=True, as_frame=True)
    X.columns = names
    classifier = qnnc.QNNClassifier(method="piecewise(epochs = 200, qubits = 9)", random_state=0).fit(X, y)
    model = qnnc.Model.loads(classifier.model_.dumps())
    labels = model.predict(X)
    assert classifier.score(X, y) > 0.6
    assert len(set(labels)) > 1
    assert model.predict(X[names[::-1]]) == labels
    assert model.predict(X.to_numpy()) == labels


@pytest.mark.parametrize("options", [{}, {"method": "piecewise(epochs = 3)"}])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_classifier_its_model_and_its_decision_function_agree(options, classes):
    X, y = load_iris(return_X_y=True)
    classifier = qnnc.QNNClassifier(random_state=0, **options).fit(X, y % classes)
    new = np.random.default_rng(0).uniform(0, 8, (200, 4))
    predicted, decision = classifier.predict(new), classifier.decision_function(new)
    assert [int(label) for label in classifier.model_.predict(new)] == predicted.tolist()
    assert (decision > 0 if classes == 2 else decision.argmax(axis=1)).tolist() == predicted.tolist()
    assert classifier.model_.weights_for(classifier.task_) == classifier.model_.weights


def test_an_unmet_goal_warns():
    with pytest.warns(ConvergenceWarning, match="was not met"):
        qnnc.QNNClassifier(hidden=(), goal="rows >= 100%", random_state=0).fit([[0], [1], [2]], [0, 1, 0])


@pytest.mark.parametrize("classes", [2, 3])
def test_counting_right_rows_never_trades_a_heavy_class_for_light_ones(classes):
    X, y = make_blobs(50, centers=classes, cluster_std=20, random_state=0)
    method = "piecewise(epochs = 150, qubits = 9)"
    classifier = qnnc.QNNClassifier(method=method, class_weight={0: 1000}, random_state=0).fit(X, y)
    assert (classifier.predict(X[y == 0]) == 0).all()


def test_class_and_sample_weights_favour_the_rare_class():
    rng = np.random.default_rng(0)
    y = np.where(np.arange(400) % 20 == 0, "rare", "usual")
    X, is_rare = rng.normal(size=(400, 2)) + (y == "rare")[:, np.newaxis], y == "rare"

    def recall(sample_weight=None, **options):
        classifier = qnnc.QNNClassifier(hidden=(), random_state=0, **options).fit(X, y, sample_weight)
        return (classifier.predict(X[is_rare]) == "rare").mean()

    assert recall() < 0.3
    assert recall(class_weight="balanced") > 0.6
    assert recall(class_weight={"rare": 19}) > 0.6
    assert recall(np.where(is_rare, 19 / 7, 1 / 7)) > 0.6
