"""An oracle in short form is counted, written and pickled as its plain gates are."""

import pickle
from dataclasses import replace

import pytest
from oracles import oracle_faults
from programs import example

import qnnc
from qnnc.circuit.circuit import Block, Run, runs
from qnnc.circuit.compact import short_form
from qnnc.emit import spelling
from qnnc.synth import codegen


def plain(part):
    if isinstance(part, Run):
        return replace(part, gates=list(part.gates))
    return Block(part.name, tuple(map(plain, part.parts)))


@pytest.mark.parametrize(("objective", "short_gate"), [("qubits", "call"), ("t", "and")])
def test_the_short_form_stands_for_the_same_oracle(objective, short_gate, monkeypatch):
    monkeypatch.setattr(codegen, "_LARGE_CX", 0)
    monkeypatch.setattr(codegen, "_LARGE_T", 0)
    # Small limits make the writer forget some text and make it again.
    monkeypatch.setattr(spelling, "_MOST_GATES_KEPT", 40)
    monkeypatch.setattr(spelling, "_MOST_CALLS_KEPT", 1)
    task = example("xor")
    compiled = qnnc.compile(task, emit="oracle", optimize=objective)
    body = compiled.circuit.body
    assert short_gate in {gate[0] for run, _ in runs(body) for gate in short_form(run.gates)}
    assert not oracle_faults(task.problem, compiled.computation, most=64)

    expanded = replace(compiled, circuit=replace(compiled.circuit, body=plain(body)))
    assert all(len(run.gates) == sum(1 for _ in run.gates) for run, _ in runs(body))
    assert compiled.cost == expanded.cost
    assert body.touched == expanded.circuit.body.touched
    for format in ("qasm3", "qasm2", "qir"):
        assert "".join(compiled.pieces(format)) == "".join(expanded.pieces(format))
    assert pickle.loads(pickle.dumps(compiled)).qasm() == expanded.qasm()
