import shutil
from fractions import Fraction as F
from pathlib import Path

import pytest
from tables import load_dataset, meaning, refusal

import qnnc
from qnnc.language.builtins import BUILTINS
from qnnc.language.loading import Program, parse_method
from qnnc.language.modules import STDLIB
from qnnc.language.summary import check_program
from qnnc.problem.method import Bbht, Grover, Piecewise
from qnnc.problem.problem import Goal

ROOT = Path(__file__).parents[2]


def search(statements="", network="mlp", data="xor", **options):
    text = f"use logic, networks, values, datasets\nconst n = 2\nsearch s {{ train {network} on {data}\n{statements} }}"
    return qnnc.loads(text, **options)


def node(task, layer=0, number=0):
    return task.problem.network.layers[layer].nodes[number]


@pytest.mark.parametrize(
    ("name", "rows", "qubits", "goal"),
    [
        ("xor", 4, 18, 4),
        ("perceptron", 4, 6, 4),
        ("lenses", 24, 40, 24),
        ("iris", 150, 30, 147),
        ("hayes_roth", 132, 68, 110),
    ],
)
def test_the_examples_check_when_copied_elsewhere(tmp_path, name, rows, qubits, goal):
    summary = qnnc.check(shutil.copy(ROOT / "examples" / f"{name}.qnn", tmp_path))
    assert (summary.rows, summary.weight_qubits, summary.goal) == (rows, qubits, goal)


@pytest.mark.parametrize("path", [*STDLIB.glob("*.qnn"), *ROOT.glob("benchmarks/programs/*.qnn")], ids=lambda p: p.name)
def test_the_shipped_programs_check(path):
    assert len(check_program(Program.from_file(path), module=True)) == (path.parent != STDLIB)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("int[1]", [-1, 0]),
        ("int[n + 1]", range(-4, 4)),
        ("uint[2]", range(4)),
        ("sign", [-1, 1]),
        ("levels(0.5, -1, 1/3)", [-1, F(1, 3), F(1, 2)]),
        ("0.1 + 0.2", [F(3, 10)]),
        ("odd", [-3, -1, 1, 3]),
        ("values.ternary / -2", [F(-1, 2), 0, F(1, 2)]),
        ("2 ** uint[2]", [1, 2, 4, 8]),
        ("max(floor(-1.5), [-7, -3][1])", [-2]),
    ],
)
def test_value_sets(text, values):
    assert node(search(network=f"mlp(weights = {text})")).values == (tuple(values),) * 3


@pytest.mark.parametrize("word", sorted({name for place in BUILTINS.values() for name in place} | {"class", "größe"}))
def test_no_word_is_reserved(word):
    task = qnnc.loads(
        f"dataset {word} {{ inputs {word}, unit({word}); targets t; rows {{ 1 -> 1 }} }}\n"
        f"network {word} {{ layer {word} = dense(1, weights = sign) }}\n"
        f"search {word} {{ train {word} on {word}; prune {word}[0][0] }}"
    )
    assert (task.name, task.encoding.input_names) == (word, (word, word))


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        ("", Goal("rows", 150)),
        ("goal rows >= 97.79%", Goal("rows", 147)),
        ("goal rows >= 98%", Goal("rows", 147)),
        ("goal outputs >= 98%", Goal("outputs", 441)),
        ("goal rows >= 150 - n", Goal("rows", 148)),
        ("goal margin >= 0.5, rows >= (100 - n)%; goal nonzero <= 3", Goal("rows", 147, F(1, 2), 3)),
    ],
)
def test_goals(text, goal):
    assert search(text, data="iris").problem.goal == goal


@pytest.mark.parametrize(("bound", "share"), [("0.98", "98%"), ("1.0", "100%"), ("97.5", "97.5%")])
def test_a_share_without_its_sign(bound, share):
    assert f"`{share}`" in refusal(search, f"goal rows >= {bound}", data="iris").suggestion


def test_methods():
    assert search().method == Grover()
    assert search("method bbht(schedule = uniform)").method == Bbht(schedule="uniform")
    assert search("method bbht", method="grover(iterations = n)").method == Grover(iterations=2)
    assert parse_method("piecewise(epochs = 5e6, improve = true)") == Piecewise(epochs=5_000_000, improve=True)
    assert refusal(parse_method, "grover(iterations = -1)").span.file == "--method"


def test_fixing_a_node_and_single_weights():
    task = search("fix out[0] = [1, -0.5] > 0; fix hidden[0][threshold] = sign, hidden[0, 0] = 3; prune hidden[1][b]")
    free = (-2, -1, 0, 1)
    assert (node(task, 1).values, node(task, 1).fixed) == (((1,), (F(-1, 2),), (0,)), True)
    assert (node(task).values, node(task).fixed) == (((3,), free, (-1, 1)), False)
    assert node(task, 0, 1).values == (free, (0,), free)
    assert refusal(search, "fix out[0] = [1, 1] > 0; prune out[0][1]").code.name == "duplicate"


def test_sign_activation_through_a_parameter():
    text = """use logic
    network n(a) { layer h = dense(inputs, weights = 1, activation = a); layer o = dense(1, weights = 1) }"""
    for word, signed in (("sign", True), ("step", False)):
        layer = qnnc.loads(f"{text}\nsearch s {{ train n({word}) on or(3) }}").problem.network.layers[0]
        assert (len(layer.nodes), layer.signed) == (3, signed)


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("parity(6)", lambda bits: [sum(bits) % 2]),
        ("majority(n = 4)", lambda bits: [sum(bits) > 2]),
        ("nand(3)", lambda bits: [not all(bits)]),
        ("multiplexer", lambda bits: [bits[1 + int(bits[0])]]),
        ("full_adder", lambda bits: [sum(bits) % 2, sum(bits) // 2]),
    ],
)
def test_truth_tables(name, function):
    inputs, targets = meaning(search(data=name).problem.rows)
    assert inputs == sorted(inputs) and len(set(map(tuple, inputs))) == 2 ** len(inputs[0])
    assert targets == list(map(function, inputs))


def test_a_truth_table_takes_encoders_and_a_filter():
    task = load_dataset("truth x[2], c -> total = sum(x) + c; targets binary(total); where c == 1 or x0")
    assert meaning(task.problem.rows)[1] == [[0, 0], [1, 0], [0, 0], [1, 0], [1, 0], [0, 1]]


def test_listed_rows_keep_their_columns_when_another_data_set_reorders_the_inputs():
    text = "use networks\ndataset p { inputs a, b; targets y; rows { 1, 2 -> 0 } }\ndataset q { from p; inputs b, a }\n"
    assert meaning(qnnc.loads(text + "search s { train mlp on q }").problem.rows)[0] == [[2, 1]]


def test_a_module_reads_files_beside_itself_and_its_constants_can_be_set(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/d.csv").write_text("a,y\n1,0\n")
    (tmp_path / "lib/e.csv").write_text("a,y\n1,0\n2,1\n")
    (tmp_path / "lib/m.qnn").write_text('const name = "d.csv"\ndataset d { file name; inputs a; targets y }')
    (tmp_path / "p.qnn").write_text(
        'use networks, "lib/m.qnn"\nconst bits = 2, wide = 2 * bits\nsearch s { train perceptron(int[wide]) on m.d }'
    )
    task = qnnc.load(tmp_path / "p.qnn", constants={"bits": 3, "name": "e.csv"})
    assert (task.problem.network.weight_qubits, len(task.problem.rows)) == (12, 2)
    assert [path.name for path in task.sources] == ["p.qnn", "networks.qnn", "m.qnn", "e.csv"]


def test_a_programs_own_name_hides_a_modules():
    text = "use logic, networks\ndataset xor { from logic.xor; where a }\nsearch s { train mlp on xor }"
    assert len(qnnc.loads(text).problem.rows) == 2


def test_only_check_refuses_a_goal_above_the_ceiling():
    task = search(data="hayes_roth")
    assert refusal(qnnc.check, task).code.name == "above-ceiling"
    summary = qnnc.check(search("goal rows >= 117", data="hayes_roth"))
    assert (summary.ceiling, summary.baseline) == (117, 51)
