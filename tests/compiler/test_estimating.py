import json

import pytest
from programs import EXAMPLES, XOR, and_gate, example, lopsided, task_of, ternary_or
from qiskit import qasm2

import qnnc
from qnnc.cli.main import main


def t_depth(circuit):
    return circuit.depth(lambda step: step.name in ("t", "tdg"))


def counted_from(text):
    """By Qiskit, from flat text."""
    circuit = qasm2.loads(text)
    seen = circuit.count_ops()
    return {
        "qubits": circuit.num_qubits,
        "gates": sum(seen.values()),
        "cx": seen.get("cx", 0) + seen.get("cz", 0) + seen.get("if_else", 0),
        "t": seen.get("t", 0) + seen.get("tdg", 0),
        "rotations": seen.get("u1", 0) + seen.get("ry", 0),
        "erasures": seen.get("reset", 0),
        "depth": circuit.depth(),
        "t_depth": t_depth(circuit),
    }


@pytest.mark.parametrize("optimize", ["balanced", "cx", "t", "qubits", "depth"])
@pytest.mark.parametrize("method", ["grover", "grover(exact = true)", "grover(at_least = 2)", "grover(iterations = 9)"])
def test_figures_equal_a_count_of_the_text(optimize, method):
    task = ternary_or() if optimize != "qubits" else lopsided()
    found = qnnc.estimate(task, optimize=optimize, method=method).to_json()
    for key, emit in {"oracle": "oracle", "iteration": "step", "search": "search"}.items():
        compiled = qnnc.compile(task, emit=emit, optimize=optimize, method=method)
        counted = counted_from(compiled.qasm("qasm2", flat=True))
        assert counted.items() <= found[key].items()
        assert all(compiled.report()[name] == counted[name] for name in ("qubits", "cx", "t", "rotations"))


def test_stages_add_up_and_nodes_lie_within_them():
    found = qnnc.estimate(example("xor"))
    for circuit in ("oracle", "search"):
        for key in ("cx", "toffolis"):
            shares = [getattr(getattr(stage, circuit), key) for stage in found.stages]
            assert sum(shares) == getattr(getattr(found, circuit), key) > 0
    hidden = next(stage for stage in found.stages if stage.stage == "hidden")
    nodes = [node for node in found.nodes if node.stage == "hidden"]
    assert [node.node for node in nodes] == [0, 1] and sum(node.oracle.cx for node in nodes) <= hidden.oracle.cx
    assert found.classical_evaluations == round(262_144 / 124)


def test_a_toffoli_is_four_t_gates_where_qubits_are_free():
    found = qnnc.estimate(and_gate(), optimize="t")
    for figures in (found.oracle, found.iteration, found.search):
        assert 0 < 4 * figures.toffolis <= figures.t <= 4 * figures.toffolis + 3 * 2 * 6


def test_the_preparation_adds_no_toffolis_to_the_diffuser():
    def diffuser(values):
        found = qnnc.estimate(
            task_of("1 -> 1", f"layer out = dense(1, weights = {values})"), method="grover(iterations = 1)"
        )
        return next(stage.search for stage in found.stages if stage.stage == "(diffuse)")

    seven, eight = diffuser("levels(0, 1, 2, 3, 4, 5, 6)"), diffuser("uint[3]")
    assert seven.t > eight.t and seven.toffolis == eight.toffolis


def test_a_long_search_is_not_unrolled():
    found = qnnc.estimate(example("lenses"), method="grover(iterations = 1000000000000)")
    assert found.search.cx == found.iteration.cx * 10**12
    assert 0.5 < found.search.depth / 10**12 / found.iteration.depth <= 1.001


def test_without_a_solution_the_oracle_is_still_priced():
    found = qnnc.estimate(task_of(XOR, "layer out = dense(1, weights = int[2])"))
    assert found.search is None and found.oracle.cx and "no weights meet the goal" in str(found)


def test_a_long_count_is_not_waited_for():
    task = example("lenses")
    found = qnnc.estimate(task, work_limit=1e-6)
    assert found.search is None and found.oracle.cx and "--work-limit" in str(found)
    with pytest.raises(qnnc.QnncError, match="past the limit of 1e-06 seconds"):
        qnnc.compile(task, work_limit=1e-6)


def test_the_command(capsys):
    assert main(["estimate", str(EXAMPLES / "xor.qnn"), "--frontier", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    for point in found["frontier"][:: len(found["frontier"]) - 1]:
        compiled = qnnc.compile(example("xor"), emit="oracle", optimize="cx", max_qubits=point["qubits"])
        assert (compiled.qubits, compiled.cost.cx) == (point["qubits"], point["cost"])
    assert main(["estimate", str(EXAMPLES / "xor.qnn"), "--frontier"]) == 0
    assert {"Toffolis", "T-depth", "hidden[1]", "2,114", "frontier"} <= set(capsys.readouterr().out.split())
