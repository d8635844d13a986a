"""Which points of an oracle's frontier promise the fewest qubit-seconds on a surface code."""

from __future__ import annotations

import shlex

from qnnc.circuit.cost import Counts
from qnnc.compiler.options import Options
from qnnc.costing.surface_code import T_PER_TOFFOLI, SurfaceCode, physical_cost
from qnnc.problem.method import describe
from qnnc.problem.task import Task
from qnnc.synth.computation import Objective
from qnnc.synth.objectives import Point, frontier_with
from qnnc.synth.planning import Planner

_CX_PER_TOFFOLI = 3  # with a relative phase
# The factories add qubits to every width alike, which favours the wider points. Even so, a point whose product of
# qubits and Toffolis is more than this many times the least is not priced.
_CONTENDING = 4


def chooses_width(options: Options) -> bool:
    """Whether the width is left to the surface code's cost. The objectives `qubits` and `depth` choose their own."""
    return options.max_qubits is None and options.optimize in ("t", "cx")


def compile_options(task: Task, objective: Objective, max_qubits: int | None) -> str:
    """The command-line options with which `compile` and `run` build the circuit that was priced."""
    words = ["--method", describe(task.method), "--optimize", objective]
    if max_qubits is not None:
        words += ["--max-qubits", str(max_qubits)]
    return shlex.join(words)


def promising_widths(machine: SurfaceCode, planner: Planner, objective: Objective, calls: int) -> list[int]:
    """Widths for a search of so many oracle calls, the best first. Nothing is compiled, so the ranking is rough."""
    weights, points = len(planner.graph.inputs), frontier_with(planner, objective)
    per_toffoli = T_PER_TOFFOLI if objective == "t" else _CX_PER_TOFFOLI

    def toffolis(point: Point) -> int:
        """The Toffolis of one iteration. A diffuser with too few ancillas for a tree of ANDs takes twice as many."""
        diffuser = weights if point.qubits >= 2 * weights - 2 else 2 * weights
        return point.cost // per_toffoli + diffuser

    def qubit_seconds(point: Point) -> float:
        total = max(calls, 1) * toffolis(point)
        counts = Counts(t=T_PER_TOFFOLI * total, toffolis=total, erasures=total if objective == "t" else 0)
        return physical_cost(machine, point.qubits, counts, weights).qubit_seconds

    least = min(point.qubits * toffolis(point) for point in points)
    contenders = [point for point in points if point.qubits * toffolis(point) <= _CONTENDING * least]
    return [point.qubits for point in sorted(contenders, key=qubit_seconds)]
