"""Train a node for AND on a simulation of IBM's Fez, with the noise of its calibration snapshot."""

from qiskit_ibm_runtime.fake_provider import FakeFez

import qnnc

task = qnnc.from_data([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1], hidden=[], weights="sign", threshold="int[2]")
device = FakeFez()

forecast = qnnc.estimate(task, device=device).device
print(forecast, end="\n\n")

result = qnnc.run(task, backend=device, method=f"grover(iterations = {forecast.best_iterations})", seed=1)
print(result)
