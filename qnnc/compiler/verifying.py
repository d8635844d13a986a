"""Hold a task's compiled oracle against the evaluator."""

from __future__ import annotations

from concurrent.futures import Executor
from dataclasses import asdict, dataclass

import numpy as np

from qnnc.circuit.circuit import runs
from qnnc.compiler.compiling import assemble, check_options
from qnnc.diagnostics import counted
from qnnc.problem.task import Task
from qnnc.progress import Progress, silent
from qnnc.simulate.checking import Check, check_gates, check_steps
from qnnc.simulate.probes import probes
from qnnc.simulate.work import VERIFYING_SECONDS, check_work_limit
from qnnc.tables import Displayed, Table

FEWEST_PROBES, MOST_PROBES = 256, 4096
GATES_TIMES_PROBES = 1 << 28


@dataclass(frozen=True, repr=False)
class Verification(Displayed):
    space: int
    optimize: str
    qubits: int
    gates: int
    checks: tuple[Check, ...]

    @property
    def passed(self) -> bool:
        return not any(check.fault for check in self.checks)

    def to_json(self) -> dict[str, object]:
        return {"passed": self.passed, **asdict(self)}

    def tables(self) -> list[Table]:
        rows = [("oracle", f"{self.qubits:,} qubits, {self.gates:,} gates (--optimize {self.optimize})")]
        for check in self.checks:
            extent = "exhaustive, all" if check.exhaustive else f"sampled, {check.vectors:,} of"
            tried = f"{extent} {self.space:,} weight vectors, with {counted(check.marked, 'solution')}"
            rows.append((check.subject, f"{'FAILED' if check.fault else 'passed'} ({tried})"))
            if check.fault:
                rows.append(("", check.fault))
            elif not (check.exhaustive or check.marked):
                rows.append(("", "no solution was found to try, so this does not show that solutions are marked"))
        return [Table(rows, header=False)]


def verify(
    task: Task,
    *,
    optimize: str = "balanced",
    max_qubits: int | None = None,
    work_limit: float = VERIFYING_SECONDS,
    executor: Executor | None = None,
    progress: Progress = silent,
) -> Verification:
    """Check the oracle's marks, signs and clean ancillas.

    The reversible steps run on every weight vector if that takes no more than `work_limit` seconds of one core, and
    else on a sample. The lowered gates run on every vector of a small search, and else on probes at the goal's edge.
    """
    check_work_limit(work_limit)
    problem = task.problem
    assembler = assemble(problem, check_options(optimize, max_qubits), max_qubits)
    oracle = assembler.oracle()
    gates = [gate for run, _ in runs(oracle.body) for gate in run.gates]
    most = min(max(GATES_TIMES_PROBES // max(1, len(gates)), FEWEST_PROBES), MOST_PROBES)
    tried = probes(problem, most, np.random.default_rng(0))
    checks = (
        check_steps(problem, assembler.computation, tried, executor, progress, work_limit),
        check_gates(problem, gates, oracle.qubits, tried, progress),
    )
    return Verification(problem.network.space, optimize, oracle.qubits, len(gates), checks)
