"""Quantum counting, built in Qiskit around qnnc's controlled iteration. `--emit counting` writes such a circuit too."""

import math

from qiskit import QuantumCircuit, transpile
from qiskit.circuit.library import QFTGate
from qiskit_aer import AerSimulator

import qnnc

PRECISION = 5

task = qnnc.from_data([[1, 0], [0, 1]], [1, 0], hidden=[], weights="sign", threshold=[-1, 0, 1])
prepare = qnnc.compile(task, emit="prepare").to_qiskit()
step = qnnc.compile(task, emit="step", controlled=True, max_qubits=9).to_qiskit()

# The weights come first, then the ancillas, and the control is last.
work = list(range(step.num_qubits - 1))
register = list(range(len(work), len(work) + PRECISION))
circuit = QuantumCircuit(len(work) + PRECISION, PRECISION)
circuit.compose(prepare, inplace=True)
circuit.h(register)
for power, control in enumerate(register):
    for _ in range(2**power):
        circuit.compose(step, [*work, control], inplace=True)
circuit.append(QFTGate(PRECISION).inverse(), register)
circuit.measure(register, circuit.clbits)

aer = AerSimulator(seed_simulator=1)
counts = aer.run(transpile(circuit, aer, optimization_level=0), shots=200).result().get_counts()
space = task.problem.network.space
solutions = round(space * math.sin(math.pi * int(counts.most_frequent(), 2) / 2**PRECISION) ** 2)
print(f"{solutions} of {space} weight vectors meet the goal; the classical count is {qnnc.count(task).solutions}")
