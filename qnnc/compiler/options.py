"""All that a compilation is asked for, as one checked value."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias

from qnnc.circuit.toffolis import GateLevel
from qnnc.diagnostics import did_you_mean, quoted
from qnnc.errors import BAD_OPTION
from qnnc.problem.method import Method
from qnnc.problem.network import Weights
from qnnc.problem.task import Task
from qnnc.progress import Progress, silent
from qnnc.simulate.work import COMPILING_SECONDS, check_work_limit
from qnnc.synth.computation import Objective

if TYPE_CHECKING:
    from concurrent.futures import Executor

# The parts that can be compiled. `EMITS` describes each.
Emit: TypeAlias = Literal["search", "oracle", "prepare", "diffuser", "step", "flag", "score", "network", "counting"]
EMITS = {
    "search": "the whole search, measured",
    "oracle": "the phase oracle: -1 on the weights that meet the goal, +1 on the rest",
    "prepare": "the preparation: from zeros to an even superposition of the weight vectors",
    "diffuser": "the diffuser: the reflection 2|s><s| - 1 about the prepared state",
    "step": "one iteration: the oracle, then the diffuser",
    "flag": "the oracle as a bit flip: it flips a qubit where the weights meet the goal",
    "score": "the score of the weights, XORed into a register",
    "network": "the network on one row, with its inputs and targets in registers",
    "counting": "quantum counting: phase estimation of the iteration, measured",
}


class Trained(Protocol):
    """What compiling needs of a `Model`."""

    def weights_for(self, task: Task) -> Weights: ...


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keyword arguments of `qnnc.compile`, which describes each of them."""

    emit: Emit = "search"
    optimize: Objective = "balanced"
    max_qubits: int | None = None
    level: GateLevel = "native"
    method: Method | str | None = None
    controlled: bool = False
    precision: int | None = None
    start: Trained | None = None
    device: Any = None
    work_limit: float = COMPILING_SECONDS
    executor: Executor | None = None
    progress: Progress = silent

    def __post_init__(self) -> None:
        check_work_limit(self.work_limit)
        emit = self.emit
        if emit not in EMITS:
            raise BAD_OPTION.error(f"there is no part {quoted(emit)} to emit", did_you_mean(emit, EMITS))
        if self.controlled and emit in ("search", "counting"):
            raise BAD_OPTION.error(
                f"--emit {emit} ends in a measurement, so it cannot be controlled", "--emit step is one iteration"
            )
        if self.precision is not None and (emit != "counting" or self.precision < 1):
            raise BAD_OPTION.error("--precision is the number of counting qubits: 1 or more, with --emit counting")
        if self.start is not None and emit != "network":
            raise BAD_OPTION.error(
                "--start alone gives the weights of --emit network", "to search near a model, add --radius"
            )
