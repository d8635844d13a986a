"""A compiled circuit, and its conversions to text, to other frameworks and to a report."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from qnnc import __version__
from qnnc.arguments import checked
from qnnc.circuit.circuit import Circuit, Register
from qnnc.circuit.cost import Cost
from qnnc.circuit.depth import circuit_cost
from qnnc.circuit.toffolis import GateLevel
from qnnc.compiler.iterations import SearchPlan
from qnnc.compiler.options import EMITS
from qnnc.compiler.report_file import REPORT_VERSION, task_to_json, weights_to_json
from qnnc.diagnostics import counted
from qnnc.emit.formats import FormatName, format_named
from qnnc.emit.spelling import RESULT
from qnnc.emit.to_openqasm import to_openqasm
from qnnc.emit.to_pennylane import to_pennylane
from qnnc.emit.to_qir import to_qir
from qnnc.emit.to_qiskit import to_qiskit
from qnnc.emit.writer import write
from qnnc.ir.graph import Graph
from qnnc.ir.layout import Layout
from qnnc.problem.task import Task
from qnnc.synth.computation import Computation, Objective
from qnnc.synth.objectives import synthesize
from qnnc.tables import percent

if TYPE_CHECKING:
    from qnnc.compiler.forecasting import Forecast


@dataclass(frozen=True, eq=False)
class Compiled:
    """What `qnnc.compile` returns."""

    task: Task
    emit: str
    optimize: Objective
    circuit: Circuit
    layout: Layout  # which qubits hold each weight
    computation: Computation | None = None  # None where the circuit evaluates nothing
    plan: SearchPlan | None = None  # of a search
    forecast: Forecast | None = None  # on the device that was named

    def __repr__(self) -> str:
        return f"<qnnc {self.emit} of {self.task.name}: {self.summary}>"

    @property
    def level(self) -> GateLevel:
        return self.computation.level if self.computation else "native"

    @property
    def qubits(self) -> int:
        return self.circuit.qubits

    @property
    def registers(self) -> tuple[Register, ...]:
        return self.circuit.registers

    @property
    def ancillas(self) -> list[int]:
        """The qubits that must start at 0, and end there."""
        return self.circuit.qubits_of("ancillas")

    @cached_property
    def cost(self) -> Cost:
        return circuit_cost(self.circuit)

    @cached_property
    def ir(self) -> Graph:
        """The graph that the circuit computes, after every pass; for a part that computes none, the oracle's."""
        computation = self.computation or synthesize(self.task.problem, self.optimize)
        assert computation.graph is not None
        return computation.graph

    @property
    def notes(self) -> tuple[str, ...]:
        return self.plan.notes if self.plan else ()

    @property
    def summary(self) -> str:
        counts = self.circuit.counts
        sizes = [counted(self.qubits, "qubit"), f"{counts.cx:,} CX", f"{counts.t:,} T"]
        if self.level == "toffoli":
            sizes[1:] = [f"{counted(counts.toffolis, 'Toffoli')} (once lowered, {' and '.join(sizes[1:])} in all)"]
        if counts.rotations:
            sizes.append(counted(counts.rotations, "rotation"))
        if counts.erasures:
            sizes.append(counted(counts.erasures, "measured erasure"))
        if self.plan and self.plan.levels:
            sizes.append(counted(len(self.plan.levels.levels), "nested level"))
        elif self.plan:
            sizes.append(counted(self.plan.schedule.iterations, "iteration"))
        if self.plan and self.plan.success is not None:
            sizes.append(f"{percent(self.plan.success)} success without noise")
        return ", ".join(sizes)

    @checked
    def qasm(self, format: FormatName = "qasm3", flat: bool = False) -> str:
        """OpenQASM text, as `qasm3`, `qasm2` or `braket`. Flat text has no definitions and no loops."""
        return "".join(self.pieces(format, flat))

    @checked
    def pieces(self, format: FormatName = "qasm3", flat: bool = False) -> Iterator[str]:
        """The text of any format in pieces, for a file too large to hold."""
        if format == "qir":
            return to_qir(self.circuit, self._header())
        return write(self.circuit, format_named(format), flat, self._header())

    def qir(self) -> str:
        """QIR as LLVM text: the base profile, or the adaptive profile where the circuit erases by measurement."""
        return "".join(self.pieces("qir"))

    def to_qiskit(self, blocks: bool | None = None) -> Any:
        """A `QuantumCircuit`, built without text. It is flat, unless `blocks` keeps each named block as a gate.

        By default, blocks are kept at the Toffoli level only.
        """
        return to_qiskit(self.circuit, f"qn_{self.emit}", self.level == "toffoli" if blocks is None else blocks)

    @checked
    def to_openqasm(self, flat: bool = False) -> Any:
        """The `openqasm3.ast.Program` of the `qasm3` text."""
        return to_openqasm(self.pieces("qasm3", flat))

    @checked
    def to_pennylane(self, measure: bool = True) -> Callable[..., Any]:
        """A PennyLane quantum function, with an optional argument `wires`.

        For a measured circuit it returns `qml.counts` of the result, unless `measure` is false.
        """
        return to_pennylane(self.circuit, measure)

    def to_networkx(self) -> Any:
        """The IR as a `networkx.DiGraph`."""
        return self.ir.to_networkx()

    def report(self) -> dict[str, Any]:
        """Costs and layout, ready for `json.dump`. A search's report also holds all that `decode` needs."""
        plan = self.plan
        report: dict[str, Any] = {
            "qnnc_report": REPORT_VERSION,
            "emit": self.emit,
            "optimize": self.optimize,
            "level": self.level,
            "strategy": self.computation.strategy if self.computation else None,
            "qubits": self.qubits,
            **self.circuit.counts._asdict(),
            "iterations": plan.schedule.iterations if plan else None,
            "iterations_from": plan.source if plan else None,
            "space": self.task.problem.network.space,
            "solutions": plan.solutions if plan else None,
            "success": plan.success if plan else None,
        }
        if plan and plan.levels:
            report |= {"oracle_calls": plan.schedule.calls, **plan.levels.to_json()}
        report |= {
            "weights": weights_to_json(self.layout),
            "registers": [
                {"name": f"q_{each.name}", "role": each.role, "qubits": list(each.qubits), "meaning": each.meaning[0]}
                for each in self.registers
            ],
            "measured": list(self.circuit.measured),
        }
        if self.forecast:
            report["device"] = self.forecast.to_json()
        if plan:
            report["task"] = task_to_json(self.task)
        return report

    def report_text(self) -> str:
        """The report as JSON, with a line for each key and for each weight."""

        def shown(value: Any) -> str:
            if isinstance(value, list) and value and isinstance(value[0], dict):
                return "[\n    " + ",\n    ".join(map(json.dumps, value)) + "\n  ]"
            return json.dumps(value)

        return "{\n" + ",\n".join(f'  "{key}": {shown(value)}' for key, value in self.report().items()) + "\n}\n"

    def _header(self) -> list[str]:
        problem, what = self.task.problem, EMITS[self.emit]
        if self.circuit.qubits_of("control"):
            what = f"controlled, {what}"
        lines = [f"qnnc {__version__}, search `{self.task.name}`: {what}"]
        if self.emit not in ("prepare", "diffuser", "score", "network"):
            lines.append(f"goal: {problem.describe_goal()}, on {counted(len(problem.rows), 'row')}")
        levels = self.plan.levels.lines() if self.plan and self.plan.levels else []
        lines += [self.summary, *levels, *self.notes, ""]
        if self.circuit.measured:
            source = "weight" if self.plan else "counting"
            lines.append(f"{RESULT}[i] is {source} qubit i, in the order below.")
        return [*lines, "Numbers and codes have their lowest bit first."]
