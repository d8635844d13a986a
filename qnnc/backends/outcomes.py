"""Reads measurements from every vendor, live or saved. An outcome is a number whose lowest bit is result bit 0."""

from __future__ import annotations

import base64
import io
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, TypeAlias

import numpy as np

from qnnc.backends.errors import BAD_RESULTS
from qnnc.circuit.circuit import Circuit
from qnnc.diagnostics import QnncError, counted, did_you_mean, printable, quoted
from qnnc.emit.spelling import RESULT
from qnnc.errors import BAD_OPTION
from qnnc.limits import Limit

UNPACKED_BYTES = Limit(1 << 28, "bytes of measurements, once unpacked", "save the counts instead")

Vendor: TypeAlias = Literal["qiskit", "braket", "qdk", "cirq", "pennylane", "pytket", "qir"]

# Each vendor's reader gives pairs of a bit string, which starts with bit 0, and the number of shots that gave it.
_BitCounts: TypeAlias = Iterable[tuple[str, int]]


@dataclass(frozen=True)
class Readout:
    """What a circuit measures."""

    measured: tuple[int, ...]
    qubits: int
    erases: bool  # whether it erases by measurement, and so has a second register of one bit

    @classmethod
    def of(cls, circuit: Circuit) -> Readout:
        return cls(circuit.measured, circuit.qubits, circuit.counts.erasures > 0)

    @property
    def bits(self) -> int:
        """The classical bits in all its registers."""
        return len(self.measured) + 1 if self.erases else len(self.measured)


def read_outcomes(vendor: str, results: Any, readout: Readout) -> Counter[int]:
    """How often each outcome came, from what the vendor's SDK gives or from that saved as JSON."""
    if vendor not in VENDORS:
        raise BAD_OPTION.error(f"there is no vendor {quoted(vendor)}", did_you_mean(vendor, VENDORS))
    reader, forms = VENDORS[vendor]
    reads = f"--from {vendor} reads {forms}"
    outcomes: Counter[int] = Counter()
    try:
        for bits, times in reader(results, readout):
            if bits.strip("01"):
                raise BAD_RESULTS.error(f"an outcome holds {quoted(bits.strip('01'))}, which is not bits", reads)
            outcomes[_outcome(bits, readout)] += times
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, EOFError, zlib.error) as fault:
        raise BAD_RESULTS.error(f"these are not results from {vendor}", reads) from fault
    if not outcomes.total():
        raise BAD_RESULTS.error("the results hold no shots")
    return +outcomes  # The plus drops the outcomes whose count is 0.


def _outcome(bits: str, readout: Readout) -> int:
    width = len(readout.measured)
    if len(bits) not in (width, readout.bits):
        raise _other_circuit(len(bits), readout)
    return int(bits[:width][::-1], 2)


def _other_circuit(bits: int, readout: Readout) -> QnncError:
    return BAD_RESULTS.error(
        f"a result has {counted(bits, 'bit')}, and the circuit measures {len(readout.measured)}",
        "give the report of the circuit that ran, add no measurement to it, and save outcomes as bit strings",
    )


def _counted_texts(results: Any) -> Iterator[tuple[str, int]]:
    """The text of each outcome and its number of shots, given counts by outcome or a list of shots."""
    if isinstance(results, str):
        raise TypeError(results)
    counts = results if isinstance(results, Mapping) else Counter(map(_text, results))
    for outcome, times in counts.items():
        if isinstance(times, Mapping | list):
            raise TypeError(times)
        if isinstance(times, bool) or not isinstance(times, Real) or not 0 <= float(times) < 1 << 53:
            raise BAD_RESULTS.error(f"the count of {quoted(outcome)} is {quoted(repr(times))}, not a number of shots")
        # A lone 1.0 is a share too: it says that every shot gave this outcome.
        if not isinstance(times, Integral) and (times % 1 or (times == 1 and sum(counts.values()) == 1)):
            raise BAD_RESULTS.error(
                f"{quoted(outcome)} has {times} shots", "save counts: shares do not tell how many shots there were"
            )
        yield _text(outcome), int(float(times))


def _text(shot: Any) -> str:
    if isinstance(shot, Integral | float | Mapping):
        raise TypeError(shot)
    return str(shot.tolist() if isinstance(shot, np.ndarray) else shot)


def _listed_bits(text: str) -> str:
    """The bits in the text of a list, whether it spells them 1, One or True."""
    digits = re.sub("One|True|true", "1", re.sub("Zero|False|false", "0", text))
    return re.sub(r"""[][(), '"]""", "", digits)


def _in_order(results: Any, readout: Readout) -> _BitCounts:
    """Read counts or shots whose bits already start with bit 0."""
    return ((_listed_bits(text), times) for text, times in _counted_texts(results))


def _only(items: Any) -> Any:
    if len(items) != 1:
        raise BAD_RESULTS.error(f"the results are of {len(items)} circuits", "save those of the search alone")
    return items[0]


def _qiskit(results: Any, readout: Readout) -> _BitCounts:
    """Read Qiskit's results, in which bit 0 is rightmost."""
    width = readout.bits
    results = _from_qiskit_object(results)
    if isinstance(results, list) and results and isinstance(results[0], Mapping):
        results = _only(results)
    if isinstance(results, Mapping) and results.get("__type__") == "Result":
        results = results["__value__"]
    if isinstance(results, Mapping) and "__type__" in results:
        results = _bit_array(results)
    elif isinstance(results, Mapping) and "results" in results:
        experiment = _only(results["results"])
        if (slots := (experiment.get("header") or {}).get("memory_slots", width)) != width:
            raise _other_circuit(slots, readout)
        results = experiment["data"]["counts"]
    for text, times in _counted_texts(results):
        bits = f"{int(text, 16):0{width}b}" if text.startswith("0x") else text.replace(" ", "")
        if not bits.strip("01"):  # Any other text is about to be refused, and is quoted as it was given.
            bits = bits[::-1]
        yield bits, times


def _from_qiskit_object(results: Any) -> Any:
    """Plain data from any level of a result. Objects are known by their attributes, so that no SDK is imported."""
    if hasattr(results, "success"):  # a backend's Result
        if not results.success:
            raise BAD_RESULTS.error(f"the job failed: {printable(str(results.status))}")
        return results.to_dict()
    if hasattr(results, "metadata") and not hasattr(results, "data"):  # PrimitiveResult
        results = _only(results)
    if hasattr(results, "metadata"):  # PubResult
        results = results.data
    if hasattr(results, RESULT):  # DataBin
        results = getattr(results, RESULT)
    if hasattr(results, "num_bits"):  # BitArray
        return results.get_counts()
    return results


def _bit_array(saved: Any) -> Counter[str]:
    """Read `RuntimeEncoder`'s JSON. IBM's decoder is not used, since it imports whatever the file names."""
    while saved["__type__"] != "BitArray":
        kind, value = saved["__type__"], saved["__value__"]
        if kind == "PrimitiveResult":
            saved = _only(value["pub_results"])
        else:
            saved = value["fields"][RESULT] if kind == "DataBin" else value["data"]
    value = saved["__value__"]
    raw = zlib.decompressobj().decompress(base64.b64decode(value["array"]["__value__"]), UNPACKED_BYTES.most + 1)
    UNPACKED_BYTES.check(len(raw))
    stream = io.BytesIO(raw)
    np.lib.format.read_magic(stream)
    shape, by_columns, kind = np.lib.format.read_array_header_1_0(stream)
    packed = np.frombuffer(stream.read(), kind).reshape(shape, order="F" if by_columns else "C")
    return _count_rows(np.unpackbits(packed.reshape(-1, shape[-1]), axis=1)[:, -value["num_bits"] :])


def _count_rows(bits: Any) -> Counter[str]:
    """Count the distinct rows of a shots x bits array."""
    rows, times = np.unique(np.asarray(bits), axis=0, return_counts=True)
    return Counter({_listed_bits(str(row)): count for row, count in zip(rows.tolist(), times.tolist(), strict=True)})


def _braket(results: Any, readout: Readout) -> _BitCounts:
    """Read Braket's results. Bit 0 is leftmost, and some devices give every qubit, whatever is measured."""
    order = None
    if hasattr(results, "measured_qubits"):  # GateModelQuantumTaskResult
        results = {"measuredQubits": results.measured_qubits, "measurements": results.measurements.tolist()}
    if isinstance(results, Mapping) and "measuredQubits" in results:
        order = list(results["measuredQubits"])
        if results.get("measurements"):
            results = _count_rows(results["measurements"])
        else:
            shots = results["taskMetadata"]["shots"]
            results = {bits: round(share * shots) for bits, share in results["measurementProbabilities"].items()}
    for bits, times in _in_order(results, readout):
        qubits = order or (range(readout.qubits) if len(bits) == readout.qubits else readout.measured)
        by_qubit = dict(zip(qubits, bits, strict=False))
        if len(bits) != len(qubits) or not set(readout.measured) <= by_qubit.keys() or max(qubits) >= readout.qubits:
            raise _other_circuit(len(bits), readout)
        yield "".join(by_qubit[qubit] for qubit in readout.measured), times


def _cirq(results: Any, readout: Readout) -> _BitCounts:
    """Read Cirq's results, in which each bit has a measurement key of its own."""
    if isinstance(results, list) and results and (isinstance(results[0], Mapping) or hasattr(results[0], "records")):
        results = _only(results)
    if hasattr(results, "records"):  # cirq.Result, whose `measurements` raises if an erasure has reused a key
        results = results.records
    if isinstance(results, Mapping):
        results = results.get("records", results.get("measurements", results))
    if not isinstance(results, Mapping) or f"{RESULT}_0" not in results:
        return _in_order(results, readout)
    width = sum(key.startswith(RESULT) for key in results)
    if width != len(readout.measured):
        raise _other_circuit(width, readout)
    return _count_rows(np.stack([_cirq_record(results[f"{RESULT}_{bit}"]) for bit in range(width)], axis=1)).items()


def _cirq_record(record: Any) -> Any:
    if not isinstance(record, Mapping):
        return np.ravel(record)
    bits, shots = np.unpackbits(np.frombuffer(bytes.fromhex(record["packed_digits"]), np.uint8)), record["shape"][0]
    if not record["binary"] or not 0 <= len(bits) - shots < 8:
        raise ValueError(record["shape"])
    return bits[:shots]


def _pytket(results: Any, readout: Readout) -> _BitCounts:
    """Read pytket's results. Counts are keyed by tuples from bit 0 on, and a whole result names each column."""
    if hasattr(results, "get_bitlist"):  # BackendResult
        results = results.get_counts(sorted(bit for bit in results.get_bitlist() if bit.reg_name == RESULT))
    if not isinstance(results, Mapping) or "bits" not in results:
        return _in_order(results, readout)
    columns = {index[0]: column for column, (register, index) in enumerate(results["bits"]) if register == RESULT}
    if len(columns) != len(readout.measured):
        raise _other_circuit(len(columns), readout)
    order = [columns[bit] for bit in range(len(columns))]

    def unpacked(outcomes: Any) -> Any:
        return np.unpackbits(np.array(outcomes["array"], np.uint8), axis=1)[:, order]

    if "shots" in results:
        return _count_rows(unpacked(results["shots"])).items()
    counts: Counter[str] = Counter()
    for entry in results["counts"]:
        counts[_text(unpacked(entry["outcome"])[0])] += entry["count"]
    return _in_order(counts, readout)


def _qir(results: Any, readout: Readout) -> _BitCounts:
    """Read the results of a QIR run, in which bit 0 is recorded first."""
    if isinstance(results, str):
        results = _qir_shots(results)
    elif isinstance(results, Mapping) and "Results" in results:  # Azure's microsoft.quantum-results.v2
        results = {entry["Display"]: entry["Count"] for entry in _only(results["Results"])["Histogram"]}
    elif isinstance(results, Mapping) and all(isinstance(entry, Mapping) for entry in results.values()):
        results = {display: entry["count"] for display, entry in results.items()}  # Azure's get_results_histogram()
    return _in_order(results, readout)


def _qir_shots(log: str) -> list[str]:
    """Read a log in QIR's output schemas. Labelled records may come in any order, so they are sorted."""
    shots: list[str] = []
    bits: list[tuple[int, str]] | None = None
    for kind, *fields in filter(None, map(str.split, log.splitlines())):
        if kind == "START" and bits is None:
            bits = []
        elif kind == "OUTPUT" and bits is not None:
            if fields[0] == "RESULT":
                place = int(fields[2].partition("_")[0]) if len(fields) > 2 else len(bits)
                bits.append((place, fields[1]))
        elif kind == "END" and bits is not None:
            if fields != ["0"]:
                raise BAD_RESULTS.error(f"shot {len(shots) + 1:,} failed, with exit code {quoted(' '.join(fields))}")
            shots.append("".join(bit for _, bit in sorted(bits)))
            bits = None
        elif kind not in ("HEADER", "METADATA"):
            raise ValueError(kind)
    if bits is not None:
        raise BAD_RESULTS.error(f"the log stops in the middle of shot {len(shots) + 1:,}")
    return shots


# Each vendor's reader, and the forms that it accepts, in words for an error message.
VENDORS: dict[str, tuple[Callable[[Any, Readout], _BitCounts], str]] = {
    "qiskit": (_qiskit, "counts, bit strings, `Result.to_dict()`, or a sampler's `result[0]` by `RuntimeEncoder`"),
    "braket": (_braket, "`measurement_counts`, `measurements` as lists, or the task's results.json"),
    "qdk": (_in_order, "the list of shots that `qdk.openqasm.run` returns, or counts of them"),
    "cirq": (_cirq, "a result saved by `cirq.to_json`, or its `records` as lists"),
    "pennylane": (_in_order, "what `qml.counts` or `qml.sample` gives on the measured wires, in their order"),
    "pytket": (_pytket, "a `BackendResult`, its `to_dict()`, its `get_counts()`, or its `get_shots()` as lists"),
    "qir": (_qir, "a list of shots, Azure's results or histogram, or a log of START, OUTPUT and END records"),
}
