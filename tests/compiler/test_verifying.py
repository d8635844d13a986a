"""`qnnc verify`, and the function behind it."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import qnnc
from qnnc.cli.main import main
from qnnc.compiler import compiling

XOR = Path(__file__).parents[2] / "examples" / "xor.qnn"


@pytest.mark.parametrize("objective", compiling.OBJECTIVES)
def test_every_objective_passes(objective, capsys):
    assert main(["verify", str(XOR), "--optimize", objective, "--json"]) == 0
    steps, gates = json.loads(capsys.readouterr().out)["checks"]
    assert (steps["exhaustive"], steps["vectors"], steps["marked"]) == (True, 262144, 124)
    assert (gates["exhaustive"], gates["marked"]) == (False, 124)


def test_a_sample_says_so():
    result = qnnc.verify(qnnc.load(XOR), max_qubits=30, work_limit=1e-9)
    assert result.passed
    assert result.qubits <= 30
    assert "reversible steps  passed (sampled" in str(result)


def test_a_lost_gate_fails_with_status_1(monkeypatch, capsys):
    def careless(*arguments, **options):
        computation = synthesize(*arguments, **options)
        *before, last = computation.uncompute
        return replace(computation, uncompute=[*before, replace(last, gates=last.gates[:-1])])

    synthesize = compiling.synthesize
    monkeypatch.setattr(compiling, "synthesize", careless)
    assert main(["verify", str(XOR)]) == 1
    assert "lowered gates     FAILED" in capsys.readouterr().out
