import sys

import pytest
from programs import LOPSIDED_WEIGHTS, OR, and_gate, example, lopsided, task_of
from qiskit.primitives import BackendSamplerV2, StatevectorSampler
from qiskit.providers.basic_provider import BasicSimulator
from qiskit_aer import AerSimulator
from qiskit_aer.primitives import SamplerV2
from qiskit_ibm_runtime.fake_provider import FakeManilaV2
from vendors import forbid_sockets

import qnnc
from qnnc.backends.choosing import choose_backend
from qnnc.backends.circuits import Shape
from qnnc.backends.jobs import Jobs
from qnnc.backends.qiskit_devices import QiskitBackend

CERTAIN = "grover(exact = true)"


def three_qubits():
    """One solution of 8, found 95 times in 100 without noise."""
    return task_of(OR, "layer out = dense(1, weights = sign, threshold = int[1])")


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    forbid_sockets(monkeypatch)


@pytest.mark.parametrize(
    "make",
    [AerSimulator, BasicSimulator, StatevectorSampler, SamplerV2, lambda: BackendSamplerV2(backend=AerSimulator())],
)
def test_any_qiskit_backend_or_sampler(make):
    result = qnnc.run(lopsided(), backend=make(), method=CERTAIN, shots=20)
    assert (result.hits, result.simulated, result.model.weights) == (20, True, LOPSIDED_WEIGHTS)


@pytest.mark.filterwarnings("ignore")
def test_ibms_own_sampler_in_its_local_mode():
    from qiskit_ibm_runtime import SamplerV2

    result = qnnc.run(three_qubits(), backend=SamplerV2(mode=FakeManilaV2()), shots=200)
    assert result.found and (result.backend, result.simulated) == ("fake_manila", True)


def test_a_fake_device_has_the_noise_of_its_own_run():
    ours, theirs = (
        qnnc.run(three_qubits(), backend=backend, shots=20_000, seed=1).hit_rate
        for backend in ("fake_manila", QiskitBackend(FakeManilaV2(), Shape(), Jobs()))
    )
    assert ours == pytest.approx(theirs, abs=0.015) and 0.3 < ours < 0.8


def test_the_forecast_is_near_the_noisy_run():
    backend = choose_backend("fake_fez")
    forecast = qnnc.estimate(lopsided(), device=backend.device).device
    result = qnnc.run(lopsided(), backend=backend, seed=1)
    assert result.searches == 1000 and result.hit_rate == pytest.approx(forecast.success, abs=0.08)


def test_what_a_device_cannot_do_is_refused():
    with pytest.raises(qnnc.QnncError, match="fake_manila holds 5"):
        qnnc.run(and_gate(), backend="fake_manila")
    with pytest.raises(qnnc.QnncError, match="many hours"):
        qnnc.run(example("xor"), backend="fake_fez")


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [
        ("aer", "qiskit_aer", "qiskit"),
        ("fake_fez", "qiskit_ibm_runtime.fake_provider", "ibm"),
        ("ibm_fez", "qiskit_ibm_runtime", "ibm"),
        ("braket", "braket.devices", "braket"),
        ("arn:aws:braket:::device/quantum-simulator/amazon/sv1", "braket.aws", "braket"),
    ],
)
def test_a_missing_sdk_is_named_with_its_install_line(name, module, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(qnnc.QnncError, match=rf"pip install .*\[{extra}\]"):
        choose_backend(name)


@pytest.mark.parametrize(("choice", "help"), [("Aer", "`aer`"), ("fake_fezz", "`fake_fez`"), (3, "not a Qiskit")])
def test_an_unknown_backend(choice, help):
    with pytest.raises(qnnc.QnncError, match=help):
        choose_backend(choice)


def test_a_simulation_that_would_be_noise_says_so_before_the_wait():
    told = []
    backend = choose_backend("fake_manila", tell=told.append)
    qnnc.run(three_qubits(), backend=backend, shots=1)
    assert not told
    qnnc.run(three_qubits(), backend=backend, method="grover(iterations = 40)", shots=1)
    assert "the result would be noise" in told[0]
