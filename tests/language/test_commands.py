import csv
import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

import qnnc
from qnnc.cli.main import main

TWO = "use logic, networks\nconst h = 2\nsearch a { train mlp(h) on xor }\nsearch b { train perceptron on and }\n"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def as_json(capsys, *words):
    status = main([*words, "--json"])
    return status, json.loads(capsys.readouterr().out)


def write_survey(path, header=True):
    """Ids, a name, a number, a label in two spellings, gaps, a constant, and a class that follows a rule."""
    rng, rows = random.Random(0), [["Patient ID", "name", "age (years)", 'the "ward"', "site", "class"]] * header
    for number in rng.sample(range(1000, 9999), 120):
        age, ward = rng.randrange(20, 90), rng.choice(["north", "south", "=east"])
        cells = ["?" if number % 17 == 0 else age, ward.upper() if number % 29 == 0 else ward]
        rows.append([number, f"n{number}", *cells, "A", "" if number % 41 == 0 else "ill" if age > 55 else "well"])
    with Path(path).open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def test_check_describes_every_search_or_one(capsys):
    Path("p.qnn").write_text(TWO)
    assert [each["weight_qubits"] for each in as_json(capsys, "check", "p.qnn")[1]["searches"]] == [18, 6]
    status, found = as_json(capsys, "check", "p.qnn", "--search", "a", "--set", "h=3")
    assert (status, found["weight_qubits"], found["ceiling"], found["baseline"]) == (0, 26, 4, 2)


def test_check_gives_errors_to_tools_and_looks_at_what_no_search_uses(capsys):
    Path("p.qnn").write_text(TWO + "network spare { layer l = dense(1, weights = sing) }")
    status, found = as_json(capsys, "check", "p.qnn")
    (error,) = found["errors"]
    assert (status, error["code"], error["line"], error["column"]) == (2, "unknown-name", 5, 46)
    assert error["suggestion"] == "did you mean `sign`?"


def test_check_loads_no_heavy_library():
    Path("p.qnn").write_text(TWO)
    code = "import sys; from qnnc.cli.main import main; main(['check', 'p.qnn']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numba", "networkx", "rich", "pandas", "qiskit"} & set(loaded)


def test_init_writes_a_program_that_beats_the_baseline_as_it_stands(capsys):
    write_survey("survey.csv")
    assert main(["init", "survey.csv"]) == 0
    text, task = Path("survey.qnn").read_text(), qnnc.load("survey.qnn")
    assert "`Patient ID` is left out: it looks like row names or ids" in text
    assert [each.column for each in task.encoding.inputs] == ["age (years)", 'the "ward"']
    assert main(["run", "survey.qnn", "--seed", "0", "--save", "model.json"]) == 0
    right = qnnc.Model.load("model.json").predict([[25, "north"], [85, "south"]])
    assert right == ["well", "ill"]


def test_init_numbers_the_columns_of_a_file_with_no_header():
    Path("d.data").write_text("a 1.5 2\nb 2.5 1\na 0.5 7\n")
    assert qnnc.check(qnnc.init("d.data", target="1").path).rows == 3
    assert qnnc.load("d.qnn").encoding.output_names == ("c1",)


def test_init_splits_a_measurement_and_finds_the_data_from_another_folder():
    Path("out").mkdir()
    Path("d.csv").write_text("price,size\n" + "".join(f"{n * n}.5,{n % 7}\n" for n in range(21)))
    assert qnnc.load(qnnc.init("d.csv", "Price", "out/p.qnn").path).encoding.output_names == ("price>100.5",)


def test_init_adds_quartiles_where_an_outlier_would_round_the_rest_to_zero():
    Path("d.csv").write_text("pay,y\n1e9,1\n" + "".join(f"{n}.5,{int(n > 9)}\n" for n in range(20)))
    assert qnnc.check(qnnc.init("d.csv").path).ceiling == 20


def test_init_does_not_take_a_narrow_header_for_a_title(capsys):
    Path("d.csv").write_text("size,y\n1,5,0\n2,5,1\n3,25,1\n")
    assert main(["init", "d.csv"]) == 2
    assert "ragged-row" in capsys.readouterr().err


def test_init_keeps_a_program_that_exists():
    write_survey("d.csv")
    Path("d.qnn").write_text("mine")
    assert (main(["init", "d.csv"]), Path("d.qnn").read_text()) == (2, "mine")
    assert main(["init", "d.csv", "--force"]) == 0


def test_a_data_file_given_as_a_program_points_to_init(capsys):
    Path("d.csv").write_text("a,y\n1,0\n")
    status, found = as_json(capsys, "check", "d.csv")
    assert (status, found["errors"][0]["suggestion"]) == (2, "`qnnc init d.csv` writes one for it")
