"""Physical qubits and time on a surface code, from the QDK's resource estimator."""

from __future__ import annotations

import io
from contextlib import redirect_stdout
from dataclasses import asdict, dataclass
from typing import Any

from qnnc.circuit.cost import Counts
from qnnc.errors import BAD_OPTION
from qnnc.extras import require_qdk
from qnnc.tables import ResultTable, duration, magnitude

FAULT_BUDGET = 0.01  # the chance of a logical fault in one circuit
WORST_ERROR_RATE = 1e-3  # the highest for which Litinski's magic-state factories are tabulated
_BEST_ERROR_RATE = 1e-9
_LONGEST_GATE = 10**9  # nanoseconds
# The estimator chooses among these code distances, and these lengths of a synthesised rotation.
_DISTANCES = list(range(3, 100, 2))
_T_PER_ROTATION = list(range(5, 60, 3))
T_PER_TOFFOLI = 4
# The estimator holds nanoseconds in 64 bits, and wraps silently. It is given no more operations than this, on gates
# of this many nanoseconds, and its time is scaled up afterwards.
_MOST_OPERATIONS, _REFERENCE_GATE = 10**10, 50
_LEAST_BUDGET = 1e-18  # No factory meets a smaller fault budget than this for one slice of a circuit.
_MOST_SLICES = 10**250  # With more, the time would not fit in a float.


@dataclass(frozen=True)
class SurfaceCode:
    """Its physical gates have this error rate and take `gate_time` nanoseconds. A measurement takes twice that."""

    error_rate: float = WORST_ERROR_RATE
    gate_time: float = _REFERENCE_GATE

    def __post_init__(self) -> None:
        if not _is_between(self.error_rate, _BEST_ERROR_RATE, WORST_ERROR_RATE):
            raise BAD_OPTION.error(
                f"the error rate must be from {_BEST_ERROR_RATE:g} to {WORST_ERROR_RATE:g}, not {self.error_rate!r}",
                "the estimator has no magic-state factories for noisier gates",
            )
        if not _is_between(self.gate_time, 1, _LONGEST_GATE):
            raise BAD_OPTION.error(
                f"the gate time must be from 1 to {_LONGEST_GATE:,} nanoseconds, not {self.gate_time!r}"
            )

    def describe(self) -> str:
        return f"a surface code on gates of {self.gate_time:,.10g} ns with an error rate of {self.error_rate:g}"


def _is_between(value: object, least: float, most: float) -> bool:
    return isinstance(value, int | float) and least <= value <= most


@dataclass(frozen=True)
class PhysicalCost:
    machine: SurfaceCode
    qubits: int  # physical ones, the factories' included
    seconds: float
    logical_qubits: int  # of the circuit, before the room for routing
    distance: int
    factories: int
    lower_bound: bool  # no known factory is clean enough for so long a circuit, so it would need more than this
    options: str = ""  # the command-line options that compile this circuit

    @property
    def qubit_seconds(self) -> float:
        return self.qubits * self.seconds

    def to_json(self) -> dict[str, Any]:
        figures = asdict(self)
        return {**figures.pop("machine"), **figures, "qubit_seconds": self.qubit_seconds, "fault_budget": FAULT_BUDGET}

    def table(self) -> ResultTable:
        bound = "at least " if self.lower_bound else ""
        lines = [
            ("machine", f"{self.machine.describe()}, for a {FAULT_BUDGET:.0%} chance of a fault in a circuit"),
            ("physical qubits", f"{bound}{self.qubits:,}"),
            ("time", f"{bound}{duration(self.seconds)}"),
            ("qubit-seconds", f"{bound}{magnitude(self.qubit_seconds)}"),
            ("layout", f"distance {self.distance}, logical qubits {self.logical_qubits:,}, factories {self.factories}"),
            ("options", self.options),
        ]
        if self.lower_bound:
            lines.append(("bound", "no tabulated factory makes magic states clean enough for so long a circuit"))
        return ResultTable(lines, header=False)


def physical_cost(
    machine: SurfaceCode, qubits: int, counts: Counts, measured: int, circuits: float = 1
) -> PhysicalCost:
    """The layout of fewest qubit-seconds. `counts` is the total of so many circuits, which run one after another.

    Each circuit is taken to be the mean one, and to measure `measured` qubits at its end.
    """
    toffolis = min(counts.toffolis, counts.t // T_PER_TOFFOLI)
    totals = {
        "cczCount": toffolis,
        "tCount": counts.t - T_PER_TOFFOLI * toffolis,
        "rotationCount": counts.rotations,
        "measurementCount": counts.erasures + round(circuits * max(measured, 1)),
    }
    # Time and the chance of a fault both grow in proportion to a circuit's length, so a slice stands for the whole.
    slices = max(round(circuits), 1, -(-sum(totals.values()) // _MOST_OPERATIONS))
    sliced = {name: -(-total // slices) for name, total in totals.items()}
    slices = min(slices, _MOST_SLICES)
    budget = FAULT_BUDGET * min(1, circuits / slices)
    # Where no layout meets the budget, it is loosened until one does. The result is then only a lower bound.
    budget, lower_bound = max(budget, _LEAST_BUDGET), budget < _LEAST_BUDGET
    while not (layouts := _layouts(machine.error_rate, max(qubits, 3), sliced, budget)):
        budget, lower_bound = budget * 10, True
    best = min(layouts, key=lambda layout: layout.qubits * layout.runtime)
    surgery = best.source[require_qdk("qdk.qre.instruction_ids").LATTICE_SURGERY]
    return PhysicalCost(
        machine,
        best.qubits,
        best.runtime / 1e9 * slices * machine.gate_time / _REFERENCE_GATE,
        qubits,
        surgery.transform.distance,
        sum(factory.copies for factory in best.factories.values()),
        lower_bound,
    )


def _layouts(error_rate: float, qubits: int, counts: dict[str, int], budget: float) -> list[Any]:
    qre, models = require_qdk("qdk.qre"), require_qdk("qdk.qre.models")
    logical = require_qdk("qdk.estimator").LogicalCounts(
        {"numQubits": qubits, "rotationDepth": counts["rotationCount"], **counts}
    )
    t_per_rotation = _T_PER_ROTATION if counts["rotationCount"] else _T_PER_ROTATION[:1]
    with redirect_stdout(io.StringIO()):  # where no layout meets the budget, the estimator prints its advice
        table = qre.estimate(
            require_qdk("qdk.qre.application").QSharpApplication(logical),
            models.GateBased(error_rate=error_rate, gate_time=_REFERENCE_GATE, measurement_time=2 * _REFERENCE_GATE),
            models.SurfaceCode.q(distance=_DISTANCES) * models.Litinski19Factory.q(),
            qre.PSSPC.q(num_ts_per_rotation=t_per_rotation) * qre.LatticeSurgery.q(),
            max_error=budget,
        )
    return list(table)
