"""The edge of the Python API: the kinds of arguments, and the wording of errors."""

import pickle
import re
from typing import get_args

import numpy as np
import pytest

import qnnc
from qnnc.backends.outcomes import VENDORS
from qnnc.cli.main import main
from qnnc.compiler.options import EMITS
from qnnc.emit.formats import FORMATS
from qnnc.flags import as_arguments
from qnnc.tables import aligned

PROGRAM = "use logic, networks; search s { train perceptron on xor; goal rows >= 3 }"


@pytest.fixture(scope="module")
def task():
    return qnnc.loads(PROGRAM)


@pytest.mark.parametrize(
    ("written", "python"),
    [
        ("--max-qubits must be 1 or more, not 0", "`max_qubits` must be 1 or more, not 0"),
        ("add --radius 1, or use --method piecewise", 'add `radius=1`, or use `method="piecewise"`'),
        ("fewer with --method 'grover(iterations = k)'", 'fewer with `method="grover(iterations = k)"`'),
        ("--shots and --backend are for counting", "`shots` and `backend` are for counting"),
        ("--format qasm3 without --flat keeps it short", '`format="qasm3"` without `flat=True` keeps it short'),
        ("choose -o, or add --force", "choose `output`, or add `overwrite=True`"),
        ("approve N jobs with --max-jobs N: now", "approve N jobs with `choose_backend(max_jobs=N)`: now"),
        ("`qnnc count --best` works longer", "`qnnc.count(best=True)` works longer"),
        ("`qnnc estimate --device` shows", "`qnnc.estimate(device=...)` shows"),
        ("`qnnc run --save model.json` writes one", "`Model.save` writes one"),
        ("is --from cirq right?", 'is `vendor="cirq"` right?'),
        ("add `--target NAME` or `--header true`", "add `target=NAME` or `header=True`"),
        ("give --some-later-flag 3", "give `some_later_flag=3`"),
        ("no column `--seed` in a--b.csv or --old.csv", "no column `--seed` in a--b.csv or --old.csv"),
    ],
)  # fmt: skip
def test_flags_become_arguments(written, python):
    assert as_arguments(written) == python


def test_python_names_arguments_and_a_command_names_flags(task, tmp_path, capsys):
    with pytest.raises(qnnc.QnncError) as caught:
        qnnc.compile(task, emit="oracle", precision=3)
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert "--" not in str(error)
        assert re.match(r'`precision` .* `emit="counting"`', error.diagnostics[0].message)
    (tmp_path / "a.qnn").write_text(PROGRAM)
    assert main(["compile", str(tmp_path / "a.qnn"), "--emit", "oracle", "--precision", "3"]) == 2
    assert "--precision is the number of counting qubits" in capsys.readouterr().err


def test_text_in_an_argument_is_placed_by_the_arguments_name(task):
    with pytest.raises(qnnc.QnncError, match="--> method:1:1"):
        qnnc.run(task, method="grovr")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda task: qnnc.run("xor.qnn"), "`task` must be a Task, not 'xor.qnn'\n  help: `qnnc.load"),
        (lambda task: qnnc.lower(task), "`problem` must be a Problem, not a Task"),
        (lambda task: qnnc.run(task, shots=1.5), "`shots` must be a whole number or None, not 1.5"),
        (lambda task: qnnc.run(task, seed=True), "`seed` must be a whole number or None, not True"),
        (lambda task: qnnc.compile(task, emit="orcale"), "did you mean `oracle`?"),
        (lambda task: qnnc.run_many(task, 2, shots="many"), "`shots` must be a whole number or None, not 'many'"),
        (lambda task: qnnc.run_many(task, 2, shot=1), "`run` has no argument `shot`"),
        (lambda task: qnnc.Grover(iterations=-1), "`iterations` must be a whole number from 0 up, not -1"),
        (lambda task: qnnc.Bbht(schedule="even"), "`schedule` must be one of `textbook`, `uniform`"),
        (lambda task: qnnc.load(None), "`path` must be text or a path, not None"),
    ],
)
def test_the_wrong_kind_of_argument_is_named(task, call, message):
    with pytest.raises(qnnc.QnncError, match=re.escape(message)):
        call(task)


def test_numpy_scalars_serve_as_numbers_and_flags(task):
    assert type(qnnc.run(task, seed=np.int64(1), shots=np.int32(2)).seed) is int
    assert qnnc.count(task, best=np.True_, work_limit=np.float32(5)).best is not None


def test_the_types_of_choices_agree_with_their_tables():
    for kind, table in ((qnnc.Emit, EMITS), (qnnc.FormatName, [*FORMATS, "qir"]), (qnnc.Vendor, VENDORS)):
        assert set(get_args(kind)) == set(table)


def test_a_task_prints_readably(task):
    assert repr(task).splitlines() == [
        "Task s",
        "  data     4 rows",
        "  inputs   a, b",
        "  targets  y",
        "  network  out (1 output); 6 weight qubits",
        "  goal     rows >= 3",
        "  method   grover",
    ]


def test_wide_characters_keep_a_table_aligned():
    assert aligned([["猫", 1], ["cat", 22]]) == "猫    1\ncat  22"
