"""Jobs that cost money, against stand-ins for the vendors."""

import io
import json
from pathlib import Path

import pytest
from programs import LOPSIDED, and_gate, lopsided
from vendors import IONQ, Cloud, RemoteDevice, stub_braket, stub_ibm

import qnnc
from qnnc.backends.choosing import choose_backend
from qnnc.cli.main import main

RECORD = Path("qnnc-jobs.jsonl")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("net.qnn").write_text(LOPSIDED)


@pytest.fixture(params=["ibm_test", IONQ], ids=["ibm", "braket"])
def vendor(request, monkeypatch):
    cloud = (stub_ibm if request.param == "ibm_test" else stub_braket)(monkeypatch)
    return cloud, ["run", "net.qnn", "--backend", request.param, "--shots", "50", "--seed", "1", "--json"]


def test_nothing_is_sent_unasked(vendor, capsys):
    cloud, command = vendor
    assert main(command) == 2
    assert "1 job of 50 shots" in capsys.readouterr().err and not cloud.jobs and not RECORD.exists()


def test_an_interrupted_run_collects_its_job_and_pays_once(vendor, capsys):
    cloud, command = vendor
    cloud.fault = KeyboardInterrupt()
    assert main([*command, "--max-jobs", "1"]) == 130
    assert "sending 1 job of 50 shots" in capsys.readouterr().err
    assert json.loads(RECORD.read_text())["id"] == "job-1"

    assert main(command) == 0
    printed = capsys.readouterr()
    result = json.loads(printed.out)
    assert "collecting job job-1" in printed.err and list(cloud.jobs) == ["job-1"]
    assert (result["weights"], result["simulated"]) == ({"out": [[1, 0]]}, False)


@pytest.mark.parametrize(("answer", "status", "jobs"), [("y\n", 0, 1), ("\n", 2, 0), ("", 2, 0), ("no\n", 2, 0)])
def test_a_terminal_is_asked(answer, status, jobs, monkeypatch, capsys):
    cloud, terminal = stub_ibm(monkeypatch), io.StringIO(answer)
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)
    assert (main(["run", "net.qnn", "--backend", "ibm_test"]), len(cloud.jobs)) == (status, jobs)
    assert "Send 1 job of 1,000 shots on ibm_test" in capsys.readouterr().err


def test_a_loop_stops_at_the_approved_number_and_goes_on_from_its_record():
    cloud = Cloud()

    def train(most):
        backend = choose_backend(RemoteDevice(cloud, qubits=12), max_jobs=most)
        return qnnc.run(and_gate(), backend=backend, method="bbht", seed=3, shots=1)

    with pytest.raises(qnnc.QnncError, match="the next step needs 1 job"):
        train(2)
    assert len(cloud.jobs) == 2
    result = train(100)
    assert result.found and len(cloud.jobs) == result.searches == len(RECORD.read_text().splitlines())


def test_another_circuit_or_number_of_shots_is_another_job():
    cloud = Cloud()
    for shots, iterations in [(5, 1), (6, 1), (5, 2), (5, 1)]:
        backend = choose_backend(RemoteDevice(cloud), max_jobs=1)
        qnnc.run(lopsided(), backend=backend, shots=shots, method=f"grover(iterations = {iterations})")
    assert len(cloud.jobs) == 3


def test_a_backend_of_unknown_kind_counts_as_paid():
    with pytest.raises(qnnc.QnncError, match="not-approved"):
        qnnc.run(lopsided(), backend=RemoteDevice(Cloud()))


def test_ibms_own_class_is_paid_and_a_local_simulators_subclass_is_not(monkeypatch):
    from qiskit.primitives import StatevectorSampler
    from qiskit_ibm_runtime import IBMBackend

    cloud = stub_ibm(monkeypatch)
    device = type("IBMBackend", (RemoteDevice,), {"__module__": IBMBackend.__module__, "run": None})(cloud)
    device._target = choose_backend("ibm_test").device.target
    assert qnnc.run(lopsided(), backend=choose_backend(device, max_jobs=1), shots=50).found and len(cloud.jobs) == 1
    assert not choose_backend(type("Mine", (StatevectorSampler,), {})()).paid


def test_no_job_is_sent_that_could_not_be_recorded(vendor):
    cloud, command = vendor
    assert main([*command, "--max-jobs", "1", "--jobs-file", "missing/jobs"]) == 2
    assert main([*command, "--max-jobs", "1", "--jobs-file", "net.qnn"]) == 2
    assert not cloud.jobs and Path("net.qnn").read_text() == LOPSIDED


def test_a_job_past_the_vendors_limit_is_not_sent(monkeypatch):
    cloud = stub_braket(monkeypatch)
    with pytest.raises(qnnc.QnncError, match="2,000 a circuit for IonQ"):
        qnnc.run(and_gate(), backend=choose_backend(IONQ, max_jobs=1), method="grover(iterations = 50)")
    assert not cloud.jobs


def test_a_record_edited_by_hand_is_still_added_to(monkeypatch):
    stub_ibm(monkeypatch)
    RECORD.write_bytes(b'\xef\xbb\xbf\r\n{"id": "old", "circuit": "another"}')
    qnnc.run(lopsided(), backend=choose_backend("ibm_test", max_jobs=1), shots=5)
    assert [json.loads(line)["id"] for line in RECORD.read_text().splitlines()[1:]] == ["old", "job-1"]
