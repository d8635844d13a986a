"""A chosen plan to steps and gates."""

from __future__ import annotations

from itertools import chain, groupby

from qnnc.circuit.gates import Gate
from qnnc.reversible.lowering import Lowerer
from qnnc.reversible.steps import And, Step
from qnnc.reversible.tape import Tape
from qnnc.synth.computation import Computation, Section
from qnnc.synth.planning import Plan


def finish(plan: Plan, clifford_t: bool) -> Computation:
    qubits, inputs, strategy = plan.qubits, plan.schedule.inputs, plan.strategy
    tape = Tape(inputs, clifford_t, first_virtual=qubits)
    results = plan.schedule.record(plan.choice.decisions(), tape)
    assert tape.peak <= qubits, "the plan was priced at another width than it was built"
    lowerer = Lowerer(qubits, clifford_t)
    known: dict[Step, tuple[list[Gate], list[Gate]]] = {}
    compute, uncompute = [], []
    for (stage, node), members in groupby(zip(tape.units, tape.steps, strict=True), key=lambda pair: pair[0]):
        steps, halves = [step for _, step in members], []
        for step in steps:
            if lowerer.depends_on_history(step) or step not in known:
                gates = lowerer.gates(step)
                known[step] = gates, lowerer.mirror_image(step, gates)
            halves.append(known[step])
        ands = [step.fresh * clifford_t for step in steps if isinstance(step, And)]
        forward = list(chain.from_iterable(gates for gates, _ in halves))
        backward = list(chain.from_iterable(gates for _, gates in reversed(halves)))
        compute.append(Section(stage, node, forward, len(ands) - ands.count(-1)))
        uncompute.append(Section(stage, node, backward, len(ands) - ands.count(1)))
    spare = tuple(range(tape.top, qubits))
    return Computation(qubits, inputs, tape.steps, compute, uncompute[::-1], results, spare, strategy, clifford_t)
