"""`qnnc count`, and the function behind it."""

import json
from pathlib import Path

import pytest

import qnnc
from qnnc.cli.main import main

EXAMPLES = Path(__file__).parents[2] / "examples"
XOR = EXAMPLES / "xor.qnn"
ONE_NODE = """
dataset data { inputs a, b; targets y; rows { 0, 0 -> 0; 0, 1 -> 1; 1, 0 -> 1; 1, 1 -> %d } }
network net { layer out = dense(1, weights = levels(-1, 0, 1)) }
search solve { train net on data }
"""


def test_the_json_of_the_command(capsys):
    assert main(["count", str(XOR), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["space"], found["solutions"], found["iterations"], found["exact"]) == (262144, 124, 36, True)
    assert found["success"] == pytest.approx(0.9997, abs=1e-4)


def test_no_solution_has_null_iterations_and_a_best_score():
    found = qnnc.count(qnnc.loads(ONE_NODE % 0), best=True)
    assert (found.solutions, found.to_json()["iterations"], found.success) == (0, None, 0)
    assert "3 of 4 rows (proven)" in str(found)


@pytest.mark.parametrize("seed", range(3))
def test_quantum_counting_brackets_the_count(seed):
    found = qnnc.count(qnnc.load(XOR), method="quantum", seed=seed)
    assert 110 < found.quantum.least <= 124 <= found.quantum.most < 140
    assert not found.to_json()["exact"]
    assert "a simulation" in str(found)


def test_quantum_counting_on_real_gates_gives_t_not_n_minus_t():
    assert qnnc.count(qnnc.loads(ONE_NODE % 1), method="quantum", backend="aer", precision=4, seed=0).solutions == 1


@pytest.mark.parametrize(
    "options",
    [
        {"method": "quantun"},
        {"precision": 5},
        {"method": "quantum", "precision": 0},
        {"method": "quantum", "seed": -1},
        {"work_limit": float("nan")},
    ],
)
def test_bad_options(options):
    with pytest.raises(qnnc.QnncError, match="bad-option"):
        qnnc.count(qnnc.load(XOR), **options)
