import json
import re

import pytest
from programs import EXAMPLES, and_gate, example, random_general_task

import qnnc
from qnnc.circuit.schedule import Schedule
from qnnc.cli.main import main
from qnnc.ir import lowering
from qnnc.limits import Limit
from qnnc.search import circuit_dump, round_sample, run_gates


@pytest.fixture
def full_sum(monkeypatch, tmp_path):
    """Runs a task, and gives its result and the counts of every circuit that `keep_circuits` is given."""

    def run(task, **options):
        circuits = []

        def keep(dump, name, problem, schedule, is_step, caption):
            assembler = run_gates.assemble_round(problem, is_step, "balanced", None)
            circuits.append(assembler.search(schedule))

        monkeypatch.setattr(circuit_dump.CircuitDump, "_add", keep)
        return qnnc.run(task, gates=True, keep_circuits=tmp_path, **options), circuits

    return run


@pytest.mark.parametrize("method", ["grover", "bbht", "best", "piecewise", "piecewise(loss = hinge, epochs = 6)"])
def test_a_short_run_is_counted_exactly(method, full_sum):
    result, circuits = full_sum(and_gate(), method=method, seed=3, shots=2)
    gates = result.gates
    assert not gates.sampled and (gates.circuits, gates.oracle_calls) == (len(circuits), result.oracle_calls)
    assert gates.total.cx == 2 * sum(circuit.counts.cx for circuit in circuits) > 0
    assert gates.total.t == 2 * sum(circuit.counts.t for circuit in circuits)


def test_a_sample_is_labelled_and_near_the_full_sum(full_sum, monkeypatch):
    monkeypatch.setattr(round_sample, "MOST_KEPT", 16)
    result, circuits = full_sum(example("xor"), method="piecewise", seed=0)
    assert result.gates.sampled and result.gates.compiled < 48 and "seeded sample" in str(result)
    assert result.gates.total.cx == pytest.approx(sum(circuit.counts.cx for circuit in circuits), rel=0.15)


def test_the_sample_weighs_long_rounds_fairly():
    problem, small = example("xor").problem, and_gate().problem
    sample = round_sample.RoundSample(0)
    for number in range(20_000):
        sample.add_search(*((small, Schedule(1)) if number % 10 else (problem, Schedule(27))))
    share = sum(weight for each, weight in sample.weighted_rounds() if each.problem is problem) / sample.calls
    assert share == pytest.approx(0.75, abs=0.08)


def test_counting_gates_does_not_change_the_run_and_estimate_prices_the_same_one():
    task, options = and_gate(), {"method": "piecewise(qubits = 4)", "seed": 5}
    plain, counted = qnnc.run(task, **options), qnnc.run(task, gates=True, **options)
    assert plain.gates is None and {**counted.to_json(), "gates": None} == plain.to_json()
    found = qnnc.estimate(task, **options)
    assert found.run.gates == counted.gates and found.search.cx == counted.gates.total.cx
    assert found.oracle.qubits <= found.search.qubits < qnnc.estimate(task).search.qubits


def test_bbht_is_the_mean_of_its_seeds(capsys):
    assert main(["estimate", str(EXAMPLES / "perceptron.qnn"), "--method", "bbht", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    runs = [qnnc.run(example("perceptron"), method="bbht", seed=seed) for seed in found["run"]["seeds"]]
    assert len(runs) > 1 and found["oracle_calls"] == round(sum(run.oracle_calls for run in runs) / len(runs))
    assert (found["success"], found["solutions"]) == (1, qnnc.count(example("perceptron")).solutions)


@pytest.mark.parametrize("seed", range(8))
def test_every_layer_and_goal_is_priced(seed):
    task = random_general_task(seed)
    method = "piecewise(epochs = 3, improve = true)" if seed % 2 else "best"
    found = qnnc.estimate(task, method=method, physical=True, seed=seed)
    assert found.physical.seconds > 0 and json.dumps(found.to_json()) and "physical qubits" in str(found)


def test_a_device_is_forecast_on_a_step():
    found = qnnc.estimate(example("xor"), method="piecewise(epochs = 3)", device=qnnc.AllToAll(56, 0.001), seed=0)
    assert found.device.two_qubit_gates == found.circuit.cx and not found.device.limits_passed


def test_a_method_that_cannot_be_simulated_falls_back_on_one_search():
    found = qnnc.estimate(example("xor"), method="bbht", work_limit=1e-9)
    assert found.run is None and "could not be simulated" in found.notes[0]


@pytest.mark.parametrize("method", ["piecewise", "bbht"])
def test_a_program_that_trains_is_reported_though_no_oracle_compiles(method, monkeypatch):
    monkeypatch.setattr(lowering, "ORACLE_SIZE", Limit(1, "terms in an oracle"))
    page = qnnc.report(and_gate(), method=method, seed=2)
    assert page.result.found and "the gates were not counted: too many terms" in page.html


def test_a_piecewise_report_shows_a_step():
    html = qnnc.report(and_gate(), method="piecewise(qubits = 4)", seed=5).html
    assert re.search(r"typical step of the run, which searches [24] weight qubits", html)
    assert "all weights at once" not in html


def test_the_hit_rate_has_wilsons_interval():
    from scipy.stats import binomtest

    for shots in (1, 10, 1000):
        result = qnnc.run(and_gate(), method="grover(iterations = 2)", shots=shots, seed=0)
        expected = binomtest(result.hits, result.searches).proportion_ci(method="wilson")
        assert result.to_json()["hit_interval"] == pytest.approx(list(expected), abs=1e-6)
