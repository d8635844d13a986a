"""Checks the text of a task's circuit against the evaluator."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, replace

import numpy as np

from qnnc.circuit.circuit import Circuit
from qnnc.circuit.gates import Gate
from qnnc.circuit.schedule import Schedule
from qnnc.circuit.toffolis import GateLevel
from qnnc.compiler.assembling import Assembler, check_searched
from qnnc.compiler.compiling import assemble, check_options, method_of, nest_if_asked
from qnnc.compiler.iterations import plan_search
from qnnc.compiler.searches import SearchAssembler
from qnnc.diagnostics import Span, counted
from qnnc.emit.formats import FORMATS
from qnnc.emit.reader import CIRCUIT_BYTES, Reading, Text
from qnnc.emit.statements import BAD_CIRCUIT
from qnnc.emit.writer import write
from qnnc.errors import BAD_OPTION
from qnnc.files import PathLike, read_text
from qnnc.ir.layout import Layout
from qnnc.problem.method import Method
from qnnc.problem.problem import Problem
from qnnc.problem.task import Task
from qnnc.progress import Progress, silent
from qnnc.simulate.verify.boundary_vectors import boundary_vectors
from qnnc.simulate.verify.checking import Check, Predicate, check_instructions
from qnnc.simulate.verify.equivalence import check_equivalence
from qnnc.simulate.verify.instructions import check_lowering
from qnnc.simulate.verify.reflection import check_diffuser, check_preparation
from qnnc.simulate.work import COMPILING_SECONDS, VERIFYING_SECONDS, Effort, check_work_limit
from qnnc.synth.computation import Objective, SynthesisOptions
from qnnc.tables import Displayed, ResultTable

TEST_VECTORS = 4096  # the boundary vectors that an oracle is tried on, where it cannot be tried on every vector
ORACLE, SEARCH = "oracle text", "search text"  # the subjects of two checks
# The search is read back with 0 to this many iterations, or with 0 and 1 where its oracle has `MOST_GATES_READ` gates.
ITERATIONS_READ = 2
MOST_GATES_READ = 200_000


@dataclass(frozen=True, repr=False)
class Verification(Displayed):
    space: int
    optimize: str | None  # None for a circuit from a file
    qubits: int
    gates: int
    checks: tuple[Check, ...]
    circuit: str | None = None  # the file
    level: GateLevel | None = None  # None for a circuit from a file

    @property
    def passed(self) -> bool:
        return not any(check.fault for check in self.checks)

    @property
    def proved(self) -> bool:
        """Whether every check passed on every input, and none on a sample only."""
        return self.passed and all(check.exhaustive for check in self.checks)

    def to_json(self) -> dict[str, object]:
        return {"passed": self.passed, "proved": self.proved, **asdict(self)}

    def tables(self) -> list[ResultTable]:
        source = self.circuit or f"--optimize {self.optimize}"
        if self.level == "toffoli":
            source += " --level toffoli"
        rows = [("oracle", f"{self.qubits:,} qubits, {self.gates:,} gates ({source})")]
        for check in self.checks:
            if check.fault:
                rows += [(check.subject, "FAILED"), ("", check.fault)]
                continue
            share = "all" if check.exhaustive else f"{check.vectors:,} of"
            tried = check.extent or f"{share} {self.space:,} weight vectors, with {counted(check.marked, 'solution')}"
            rows.append((check.subject, f"passed ({'exhaustive' if check.exhaustive else 'sampled'}, {tried})"))
            if check.note:
                rows.append(("", check.note))
            if not (check.exhaustive or check.marked or check.extent):
                rows.append(("", "no solution was found to try, so this does not show that solutions are marked"))
        if self.passed:
            sampled = ", ".join(check.subject for check in self.checks if not check.exhaustive)
            rows.append(("result", f"no fault found, but no proof: only sampled {sampled}" if sampled else "proved"))
        return [ResultTable(rows, header=False)]


def verify(
    task: Task,
    *,
    optimize: Objective = "balanced",
    max_qubits: int | None = None,
    level: GateLevel = "native",
    method: Method | str | None = None,
    circuit: PathLike | None = None,
    work_limit: float = VERIFYING_SECONDS,
    executor: Executor | None = None,
    progress: Progress = silent,
) -> Verification:
    """Read the emitted text back, and check the oracle, the preparation, the diffuser and the search around them.

    Under a nested method, the test of every level is checked too, and the writing of the outputs.

    With `circuit`, check the oracle in that OpenQASM file instead, up to a global phase. Its first qubits are the
    weights. An oracle runs on every weight vector if that takes no more than `work_limit` seconds of one core, and
    else on a sample at the goal's edge. The result's `proved` says which.
    """
    check_work_limit(work_limit)
    objective, effort = check_options(optimize, max_qubits), Effort(work_limit, executor, progress)
    problem = task.problem
    if circuit is not None:
        if optimize != "balanced" or max_qubits is not None or level != "native":
            raise BAD_OPTION.error("--circuit compiles nothing, so it takes no --optimize, --max-qubits or --level")
        return _verify_file(problem, circuit, effort)
    assembler = assemble(problem, SynthesisOptions(objective, max_qubits), level=level, progress=progress)
    progress("reading the text back", 0, 1)
    text = read_back(assembler.oracle())
    oracle = text.main()
    progress("finding test vectors", 0, 1)
    predicate = goal_predicate(problem)
    checks = [check_oracle(ORACLE, oracle, predicate, effort)]
    if not (checks[0].exhaustive or checks[0].fault):
        # The instructions make a smaller netlist than the text, so they may still be within the limit.
        progress("checking the reversible steps", 0, 1)
        checks.append(check_instructions(problem, assembler.computation, predicate.test_vectors, effort))
        if level == "native":
            progress("checking the lowered steps", 0, 1)
            checks.append(check_lowering(assembler.computation))
    progress("checking the search", 0, 1)
    schedule = _nested_schedule(method_of(task, method), assembler, effort)
    if schedule and schedule.nesting:
        from qnnc.compiler.nested_checks import check_nested

        checks += check_nested(assembler.nested, schedule.nesting, schedule.iterations, predicate, oracle, effort)
    else:
        checks += _check_search(assembler, oracle, predicate)
    gates = assembler.oracle().counts.gates
    return Verification(problem.network.space, optimize, text.qubits, gates, tuple(checks), level=level)


def _nested_schedule(method: Method, assembler: SearchAssembler, effort: Effort) -> Schedule | None:
    """The schedule that `compile` writes for a nested method, or None for any other method."""
    if not method.nested:
        return None
    plan = plan_search(
        assembler.problem, method, effort=replace(effort, seconds=max(effort.seconds, COMPILING_SECONDS))
    )
    return nest_if_asked(plan, method, assembler).schedule


def read_back(circuit: Circuit) -> Text:
    return Text("".join(write(circuit, FORMATS["qasm3"])), "the emitted text")


def goal_predicate(problem: Problem) -> Predicate:
    return Predicate.of(problem, boundary_vectors(problem, TEST_VECTORS, np.random.default_rng(0)))


def check_oracle(
    subject: str, oracle: Reading, predicate: Predicate, effort: Effort, up_to_phase: bool = False
) -> Check:
    """Check a text's `main()`, or one `gate(name)` of it, against a predicate."""
    if fault := oracle.fault or _measured_fault(oracle):
        return Check(subject, 0, False, 0, fault)
    return check_equivalence(subject, oracle.gates, predicate, up_to_phase=up_to_phase, effort=effort)


def _measured_fault(part: Reading) -> str | None:
    return f"qubit {min(part.measured.values())} is measured, and is not reset" if part.measured else None


def _verify_file(problem: Problem, path: PathLike, effort: Effort) -> Verification:
    layout, place = Layout.of(problem.network), Span(str(path))
    check_searched(layout)
    effort.progress("reading the circuit", 0, 1)
    text = Text(read_text(path, CIRCUIT_BYTES), str(path))
    if text.qubits < layout.qubits:
        message = f"the circuit has {counted(text.qubits, 'qubit')}, and the weights alone take {layout.qubits}"
        raise BAD_CIRCUIT.error(message, "is it the oracle of this program?", place)
    oracle = text.main()
    if set(range(layout.qubits)) <= set(oracle.measured.values()):
        message = "the circuit measures the weights, so it is not an oracle"
        raise BAD_CIRCUIT.error(message, "start from `qnnc compile --emit oracle`", place)
    check = check_oracle(ORACLE, oracle, goal_predicate(problem), effort, up_to_phase=True)
    return Verification(problem.network.space, None, text.qubits, len(oracle.gates), (check,), str(path))


def search_fault(search: Reading, expected: list[Gate], weight_qubits: int, order: str) -> str | None:
    """What is wrong with a search's text, if anything. `order` names the parts that should follow the preparation."""
    if search.fault:
        return search.fault
    if search.gates != expected:
        return f"its gates are not the preparation, and then {order} in turn"
    if search.measured != {qubit: qubit for qubit in range(weight_qubits)}:
        return "the bits of its result are not the weight qubits, in order"
    return None


def _check_search(assembler: Assembler, oracle: Reading, predicate: Predicate) -> Sequence[Check]:
    """Check the preparation, the diffuser, and that a search is just those and the oracle.

    The preparation is read from a search of no iterations, and the diffuser from what follows the oracle in a search of
    one.
    """
    most = ITERATIONS_READ if len(oracle.gates) < MOST_GATES_READ else 1
    searches = [read_back(assembler.search(Schedule(iterations))).main() for iterations in range(most + 1)]
    preparation = searches[0].gates
    diffuser = searches[1].gates[len(preparation) + len(oracle.gates) :]
    order = "the oracle and the diffuser"
    faults = (
        search_fault(search, preparation + (oracle.gates + diffuser) * iterations, predicate.qubits, order)
        for iterations, search in enumerate(searches)
    )
    fault = next(filter(None, faults), None)
    extent = f"0 to {most} iterations: just these parts in order, then the weights measured"
    return (
        check_preparation(preparation, predicate.sizes),
        check_diffuser(diffuser, preparation, predicate.qubits),
        Check(SEARCH, predicate.space, True, 0, fault, extent),
    )
