"""qnnc's oracle inside Qiskit's own Grover operator. The network is built from arrays, with no program."""

from qiskit import ClassicalRegister, QuantumCircuit, transpile
from qiskit.circuit.library import grover_operator
from qiskit_aer import AerSimulator

import qnnc

task = qnnc.from_data([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1], hidden=[], weights="int[2]")
oracle = qnnc.compile(task, emit="oracle", max_qubits=11)
weights = list(range(oracle.layout.qubits))

# Every code of an int[2] is in use, so Qiskit's usual Hadamards prepare the right state.
step = grover_operator(oracle.to_qiskit(), reflection_qubits=weights)
search = QuantumCircuit(*step.qregs, ClassicalRegister(len(weights)))
search.h(weights)
for _ in range(qnnc.count(task).iterations):
    search.compose(step, inplace=True)
search.measure(weights, search.clbits)

aer = AerSimulator(seed_simulator=1)
counts = aer.run(transpile(search, aer), shots=1000).result().get_counts()
result = qnnc.decode(qnnc.compile(task), counts, "qiskit")
print(result)
