"""Each `*.case` file under this folder is some files, what to run on them, and what that must print.

    --- net.qnn           a file to write; there may be several
    --- python            code to run, for a binary file, a patch (`monkeypatch` is in scope) or the API
    --- run               `qnnc` commands, one a line; all but the last must succeed
    --- output            the exit status and standard error of the last command, or the error that the code raised

Sections run in order, in a scratch folder with a copy of examples/. To write the outputs anew:

    UPDATE_GOLDEN=1 pytest tests/golden -k NAME
"""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from declared import declared

from qnnc.cli.main import main
from qnnc.diagnostics import Code, QnncError
from qnnc.language.modules import STDLIB

HERE = Path(__file__).parent
CASES = sorted(HERE.rglob("*.case"))
OUTPUT = "--- output\n"


def play(script, monkeypatch, capsys):
    status, text = 0, ""
    for name, body in re.findall(r"^--- (.+)\n((?:(?!--- ).*\n)*)", script, re.MULTILINE):
        assert status == 0, text
        if name == "run":
            for command in body.strip().splitlines():
                assert status == 0, text
                status, text = main(shlex.split(command)[1:]), capsys.readouterr().err
        elif name == "python":
            try:
                exec(body, {"monkeypatch": monkeypatch})
            except QnncError as error:
                status, text = error.status, f"{error}\n"
        else:
            Path(name).write_text(body, "utf-8")
    return f"exit {status}\n{text}"


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.stem}")
def test_output_is_as_recorded(case, tmp_path, monkeypatch, capsys):
    script, _, expected = case.read_text("utf-8").partition(OUTPUT)
    shutil.copytree(HERE.parents[1] / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    found = play(script, monkeypatch, capsys).replace(str(STDLIB), "<stdlib>").replace(str(tmp_path), "<folder>")
    if os.environ.get("UPDATE_GOLDEN"):
        case.write_text(script + OUTPUT + found, "utf-8")
    else:
        assert found == expected


def test_every_code_has_a_case():
    outputs = "".join(case.read_text("utf-8").partition(OUTPUT)[2] for case in CASES)
    assert {code.name for code in declared(Code)} - set(re.findall(r"error\[([\w-]+)\]", outputs)) == set()


def test_no_two_codes_share_a_name():
    names = [code.name for code in declared(Code)]
    assert [name for name in names if names.count(name) > 1] == []
