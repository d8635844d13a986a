import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openqasm3
import pytest
from programs import EXAMPLES, LOPSIDED, OR, and_gate, example, lopsided, task_of, ternary_or

import qnnc
from qnnc.cli.main import main
from qnnc.compiler.options import EMITS

XOR = str(EXAMPLES / "xor.qnn")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("net.qnn").write_text(LOPSIDED)


def test_xor_by_default(capsys):
    assert main(["compile", XOR, "--report", "report.json"]) == 0
    report, printed = json.loads(Path("report.json").read_text()), capsys.readouterr()
    assert report["qubits"] <= 24 and (report["iterations"], report["iterations_from"]) == (36, "counted")
    assert not printed.out and "classical count" in printed.err
    assert Path("xor.qasm").read_text() == qnnc.compile(example("xor")).qasm()


def test_the_report_lists_every_weight_outside_a_fixed_node():
    layers = (
        "layer hidden = dense(2, weights = levels(-1, 0, 0.5), threshold = 0); layer out = dense(1, weights = sign)"
    )
    report = qnnc.compile(task_of(OR, layers, "fix hidden[0] = [1, 1] > 0"), emit="oracle").report()
    assert report["weights"][:4] == [
        {"layer": "hidden", "node": 1, "index": 0, "qubits": [0, 1], "values": [-1, 0, 0.5, None]},
        {"layer": "hidden", "node": 1, "index": 1, "qubits": [2, 3], "values": [-1, 0, 0.5, None]},
        {"layer": "hidden", "node": 1, "index": 2, "qubits": [], "values": [0]},
        {"layer": "out", "node": 0, "index": 0, "qubits": [4], "values": [-1, 1]},
    ]
    assert len(report["weights"]) == 6 and report["iterations"] is None


@pytest.mark.parametrize("emit", EMITS)
@pytest.mark.parametrize("optimize", ["cx", "t"])
def test_max_qubits_bounds_the_whole_circuit_and_the_error_names_the_least(emit, optimize):
    options = {"emit": emit, "optimize": optimize, "controlled": emit not in ("search", "counting")}
    with pytest.raises(qnnc.QnncError) as refused:
        qnnc.compile(lopsided(), max_qubits=2, **options)
    least = int(re.search(r"needs (?:at least )?(\d+) qubits", str(refused.value))[1])
    assert all(qnnc.compile(lopsided(), max_qubits=most, **options).qubits <= most for most in range(least, least + 3))
    with pytest.raises(qnnc.QnncError, match=str(least)):
        qnnc.compile(lopsided(), max_qubits=least - 1, **options)


@pytest.mark.parametrize("emit", [*EMITS, "ir"])
def test_every_part_goes_to_standard_output(emit, capsys):
    assert main(["compile", "net.qnn", "--emit", emit, "-o", "-"]) == 0
    assert capsys.readouterr().out == (
        f"{qnnc.compile(lopsided()).ir}\n" if emit == "ir" else qnnc.compile(qnnc.load("net.qnn"), emit=emit).qasm()
    )
    assert [path.name for path in Path().iterdir()] == ["net.qnn"]


def test_a_trained_network_and_a_search_near_it(capsys):
    assert main(["run", XOR, "--seed", "1", "--save", "model.json"]) == 0
    assert main(["compile", XOR, "--emit", "network", "--start", "model.json", "--report", "part.json"]) == 0
    assert json.loads(Path("part.json").read_text())["weights"] == []
    assert main(["compile", XOR, "--start", "model.json", "--radius", "1", "--report", "near.json"]) == 0
    assert json.loads(Path("near.json").read_text())["space"] <= 3**9


def test_a_refusal_leaves_existing_files_alone():
    Path("net.qasm").write_text("kept")
    assert main(["compile", "net.qnn", "--flat", "--method", "grover(iterations = 1000000000)", "--report", "r"]) == 2
    assert main(["compile", "net.qnn", "-o", "net.qnn"]) == main(["compile", "net.qnn", "--report", "net.qasm"]) == 2
    assert (Path("net.qasm").read_text(), Path("net.qnn").read_text(), Path("r").exists()) == ("kept", LOPSIDED, False)


def test_the_same_bytes_in_another_process_which_loads_nothing_heavy():
    code = f"""
import sys
from qnnc.cli.main import main
main(["compile", {XOR!r}, "-o", "-"])
assert not {{"qiskit", "numba", "networkx", "rich", "pandas", "scipy"}} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == qnnc.compile(example("xor")).qasm()


def test_compiling_is_silent_and_safe_in_threads(capfd):
    jobs = [(task, optimize) for task in (and_gate(), ternary_or(), lopsided()) for optimize in ("cx", "t")] * 2

    def text(job):
        return qnnc.compile(job[0], optimize=job[1]).qasm()

    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(text, jobs)) == list(map(text, jobs))
    assert capfd.readouterr() == ("", "")


def test_the_other_forms():
    compiled = qnnc.compile(lopsided(), emit="oracle")
    assert isinstance(compiled.to_openqasm(), openqasm3.ast.Program)
    assert compiled.to_networkx().number_of_nodes() > compiled.layout.qubits
    assert compiled.ancillas == list(range(3, compiled.to_qiskit().num_qubits))


@pytest.mark.parametrize(("optimize", "has_tables"), [("cx", True), ("qubits", False)])
def test_the_printed_graph_is_the_one_that_is_compiled(optimize, has_tables, capsys):
    program = Path(__file__).parents[2] / "examples/lenses.qnn"
    compiled = qnnc.compile(qnnc.load(program), emit="oracle", optimize=optimize)
    assert main(["compile", str(program), "--emit", "ir", "--optimize", optimize]) == 0
    printed = capsys.readouterr().out
    assert printed == f"{compiled.ir}\n"
    assert ("select" in printed) == ("tables" in compiled.computation.strategy) == has_tables
