"""Parts that give bits rather than a phase: compute, XOR the results into registers of their own, uncompute."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from qnnc.circuit.circuit import Circuit, Register, Role
from qnnc.compiler.assembling import COPY, Halves, check_searched, control_register, controls
from qnnc.compiler.compiled import Compiled
from qnnc.compiler.registers import ancilla_register, weight_registers
from qnnc.ir.layout import Layout
from qnnc.ir.ports import InputPort
from qnnc.problem.network import Weights
from qnnc.problem.task import Task
from qnnc.synth.computation import Computation, Objective
from qnnc.synth.parts import synthesize_network, synthesize_score


def score(task: Task, objective: Objective, max_qubits: int | None, controlled: bool) -> Compiled:
    layout = Layout.of(task.problem.network)
    check_searched(layout)
    computation = synthesize_score(task.problem, objective, max_qubits, int(controlled))
    meaning = f"XORed with the number of {task.problem.goal.metric} that are right"
    output = ("score", len(computation.results or ()), meaning)
    circuit = _wrapped("score", computation, weight_registers(layout, task.encoding.input_names), [output], controlled)
    return Compiled(task, "score", objective, circuit, layout, computation)


def network(
    task: Task, objective: Objective, max_qubits: int | None, controlled: bool, weights: Weights | None
) -> Compiled:
    computation, ports = synthesize_network(task.problem, objective, weights, max_qubits, int(controlled))
    names, count = task.encoding.input_names, len(ports.targets)
    given = [
        *weight_registers(ports.layout, names),
        *(_input(number, port, names[number]) for number, port in enumerate(ports.inputs)),
        Register("target", ports.targets, "targets", (f"the row's targets: {', '.join(task.encoding.output_names)}",)),
    ]
    outputs = [
        ("fired", count, "bit i is flipped where output node i fires"),
        ("right", count, "bit i is flipped where output i equals its target"),
        ("score", count.bit_length(), "XORed with the number of outputs that are right"),
    ]
    circuit = _wrapped("network", computation, given, outputs, controlled)
    compiled_task = replace(task, problem=replace(task.problem, network=ports.layout.network))
    return Compiled(compiled_task, "network", objective, circuit, ports.layout, computation)


def _input(number: int, port: InputPort, name: str) -> Register:
    scaled = name if port.scale == 1 else f"{name} times {port.scale}"
    meaning = f"""{scaled}, {"in two's complement" if port.signed else "unsigned"}"""
    return Register(f"input{number}", port.qubits, "inputs", (meaning,))


def _wrapped(
    name: str,
    computation: Computation,
    given: Sequence[Register],
    outputs: Sequence[tuple[str, int, str]],
    controlled: bool,
) -> Circuit:
    """`outputs` share out the results in order, each as a name, a width and a meaning."""
    registers, first = [*given, *ancilla_register(range(computation.inputs, computation.qubits))], computation.qubits
    for output, width, meaning in outputs:
        role: Role = "score" if output == "score" else "outputs"
        registers += [Register(output, range(first, first + width), role, (meaning,))] * (width > 0)
        first += width
    halves, control = Halves(computation), first if controlled else None
    copies = enumerate(computation.results or (), computation.qubits)
    gates = [gate for target, result in copies for gate in halves.flip([result, *controls(control)], target)]
    return Circuit((*registers, *control_register(control)), halves.around(name, COPY, gates))
