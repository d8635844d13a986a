"""Amazon Braket: its local simulator, and a device by its ARN."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from qnnc.backends.circuits import CircuitBackend, Shape, shots_of
from qnnc.backends.errors import JOB_FAILED
from qnnc.backends.jobs import Jobs, Order
from qnnc.circuit.circuit import Circuit
from qnnc.compiler import devices
from qnnc.compiler.errors import UNKNOWN_DEVICE
from qnnc.extras import require


@dataclass
class BraketSimulator(CircuitBackend):
    shape: Shape = field(default_factory=Shape)
    name: str = "braket"

    def __post_init__(self) -> None:
        self._device = require("braket.devices", "braket").LocalSimulator()

    @property
    def most_qubits(self) -> int:
        return int(self._device.properties.paradigm.qubitCount)

    def sample(self, circuit: Circuit, shots: int, rng: np.random.Generator) -> list[int]:
        self.check_work(circuit, shots)
        with devices.vendor_errors(JOB_FAILED, "Braket's simulator did not run the circuit"):
            results = _results(self._device.run(_program(circuit), shots=shots))
        return shots_of("braket", results, circuit, rng)


class BraketDevice(CircuitBackend):
    paid = True

    def __init__(self, arn: str, shape: Shape, jobs: Jobs) -> None:
        self.name, self.shape, self.jobs = arn, shape, jobs
        self.simulated = "/quantum-simulator/" in arn
        self.noisy = not self.simulated
        self._aws = require("braket.aws", "braket")
        with devices.vendor_errors(UNKNOWN_DEVICE, f"cannot open {arn}", "check the ARN, and your AWS credentials"):
            self._device = self._aws.AwsDevice(arn)

    @property
    def most_qubits(self) -> int | None:
        return getattr(getattr(self._device.properties, "paradigm", None), "qubitCount", None)

    def sample(self, circuit: Circuit, shots: int, rng: np.random.Generator) -> list[int]:
        self.check_width(circuit.qubits)
        devices.refuse(devices.braket_limits_passed(circuit, self.name))

        def send() -> tuple[str, Any]:
            task = self._device.run(_program(circuit), shots=shots)
            return task.id, task

        order = Order(self.name, circuit, shots, circuit.counts.cx)
        results = self.jobs.run(order, send, self._aws.AwsQuantumTask, _results)
        return shots_of("braket", results, circuit, rng)


def _program(circuit: Circuit) -> Any:
    return require("braket.ir.openqasm", "braket").Program(source=devices.braket_text(circuit))


def _results(task: Any) -> dict[str, Any]:
    if (result := task.result()) is None:
        raise RuntimeError(f"the task is {task.state()}")
    return {"measuredQubits": result.measured_qubits, "measurements": result.measurements.tolist()}
