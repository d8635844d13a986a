"""Runs the whole emitted XOR search on Aer, which takes about twenty minutes: python benchmarks/xor_on_aer.py"""

import time

from problems import task
from qiskit import qasm2, transpile
from qiskit_aer import AerSimulator

import qnnc

compiled = qnnc.compile(task("xor"), max_qubits=23)
print(compiled.summary, flush=True)
aer = AerSimulator(method="statevector", precision="single", max_parallel_threads=1, seed_simulator=1)
circuit = transpile(qasm2.loads(compiled.qasm("qasm2")), aer, optimization_level=0)
start = time.process_time()
counts = aer.run(circuit, shots=2000).result().get_counts()
print(f"{time.process_time() - start:.0f} s on one core, {len(counts)} distinct results", flush=True)
print(qnnc.decode(compiled, counts, "qiskit"))
