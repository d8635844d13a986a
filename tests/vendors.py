"""Stand-ins for the vendors' clouds. They run jobs on local simulators, and no socket can connect meanwhile."""

import socket
from types import SimpleNamespace

from qiskit.providers import BackendV2, Options
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit_aer import AerSimulator
from qiskit_aer.primitives import SamplerV2

IONQ = "arn:aws:braket:us-east-1::device/qpu/ionq/Forte-1"


def forbid_sockets(monkeypatch):
    def refuse(*arguments, **options):
        raise AssertionError("a test tried to reach the network")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)


class Cloud:
    """Keeps the jobs that were sent. `fault` is raised once, in place of a result."""

    def __init__(self):
        self.jobs, self.fault = {}, None

    def accept(self, outcome):
        def result():
            fault, self.fault = self.fault, None
            if fault:
                raise fault
            return outcome

        name = f"job-{len(self.jobs) + 1}"
        self.jobs[name] = SimpleNamespace(id=name, job_id=lambda: name, result=result, state=lambda: "FAILED")
        return self.jobs[name]


class RemoteDevice(BackendV2):
    """Some provider's device: a line of qubits with gates of its own."""

    max_circuits = 1

    def __init__(self, cloud, name="acme_one", qubits=9):
        super().__init__(name=name)
        line = [pair for qubit in range(qubits - 1) for pair in ([qubit, qubit + 1], [qubit + 1, qubit])]
        self._target = GenericBackendV2(qubits, ["cz", "rz", "sx", "x"], coupling_map=line, seed=1).target
        self.cloud, self.retrieve_job = cloud, cloud.jobs.__getitem__

    @property
    def target(self):
        return self._target

    @classmethod
    def _default_options(cls):
        return Options(shots=1)

    def run(self, circuit, shots):
        return self.cloud.accept(AerSimulator(seed_simulator=len(self.cloud.jobs)).run(circuit, shots=shots).result())


def stub_ibm(monkeypatch):
    """`ibm_test` is the one device of the account."""
    import qiskit_ibm_runtime

    forbid_sockets(monkeypatch)
    cloud = Cloud()
    device = RemoteDevice(cloud, "ibm_test")
    device.run = None  # IBM's devices take jobs through a sampler alone

    def backend(name):
        if name != device.name:
            raise LookupError("No backend matches the criteria.")
        return device

    def run(circuits, shots):
        for step in circuits[0].data:
            qubits = tuple(circuits[0].find_bit(qubit).index for qubit in step.qubits)
            assert device.target.instruction_supported(step.name, qubits)
        return cloud.accept(SamplerV2(seed=len(cloud.jobs)).run(circuits, shots=shots).result())

    device.service = SimpleNamespace(backend=backend, job=cloud.jobs.__getitem__)
    monkeypatch.setattr(qiskit_ibm_runtime, "QiskitRuntimeService", lambda: device.service)
    monkeypatch.setattr(qiskit_ibm_runtime, "SamplerV2", lambda mode: SimpleNamespace(run=run))
    return cloud


def stub_braket(monkeypatch):
    import braket.aws
    from braket.devices import LocalSimulator

    forbid_sockets(monkeypatch)
    cloud = Cloud()
    device = SimpleNamespace(
        properties=SimpleNamespace(paradigm=SimpleNamespace(qubitCount=36)),
        run=lambda program, shots: cloud.accept(LocalSimulator().run(program, shots=shots).result()),
    )
    monkeypatch.setattr(braket.aws, "AwsDevice", lambda arn: device)
    monkeypatch.setattr(braket.aws, "AwsQuantumTask", cloud.jobs.__getitem__)
    return cloud
