"""Jobs that may cost money: each is shown and approved before it is sent, and recorded as soon as it has an id."""

from __future__ import annotations

import hashlib
import json
import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from qnnc.backends.errors import BAD_JOBS_FILE, JOB_FAILED, NOT_APPROVED
from qnnc.circuit.circuit import Circuit
from qnnc.compiler.devices import vendor_errors
from qnnc.diagnostics import Span, counted
from qnnc.emit.formats import FORMATS
from qnnc.emit.writer import write
from qnnc.errors import CANNOT_WRITE
from qnnc.files import check_outputs, read_text
from qnnc.limits import Limit

Result = TypeVar("Result")

JOBS_FILE = "qnnc-jobs.jsonl"
JOBS_BYTES = Limit(1 << 26, "bytes in a file of jobs", "start another with --jobs-file")


@dataclass(frozen=True)
class Order:
    """One job, as the user sees it before it is sent."""

    device: str
    circuit: Circuit
    shots: int
    two_qubit_gates: int  # as it would be sent
    noise: bool = False  # whether its result would be noise

    def __str__(self) -> str:
        size = f"{counted(self.circuit.qubits, 'qubit')}, {counted(self.two_qubit_gates, 'two-qubit gate')}"
        warning = "; the result would be noise" * self.noise
        return f"1 job of {counted(self.shots, 'shot')} on {self.device} ({size}{warning})"

    @property
    def key(self) -> str:
        digest = hashlib.sha256(f"{self.device}\n{self.shots}\n".encode())
        for piece in write(self.circuit, FORMATS["qasm3"]):
            digest.update(piece.encode())
        return digest.hexdigest()


@dataclass
class Jobs:
    """`most` jobs are approved in advance; `confirm` is asked about each after those. `tell` hears of every one."""

    path: Path = Path(JOBS_FILE)
    most: int = 0
    confirm: Callable[[str], bool] | None = None
    tell: Callable[[str], None] | None = None
    sent: int = 0
    _asked: Counter[str] = field(default_factory=Counter)

    def run(
        self,
        order: Order,
        send: Callable[[], tuple[str, Any]],
        find: Callable[[str], Any],
        collect: Callable[[Any], Result],
    ) -> Result:
        """The result of the order: from a job on record that this run has not used yet, or else from a new one."""
        key = order.key
        recorded = self._recorded(key)[self._asked[key] :]
        self._asked[key] += 1
        if recorded:
            identity, job = recorded[0], None
            self.say(f"collecting job {identity}, on record in {self.path}: {order}; nothing is sent")
        else:
            identity, job = self._send(order, key, send)
        again = f"the same command collects it again; to send a new job, remove its line from {self.path}"
        with vendor_errors(JOB_FAILED, f"no result from job {identity}", again):
            return collect(find(identity) if job is None else job)

    def _send(self, order: Order, key: str, send: Callable[[], tuple[str, Any]]) -> tuple[str, Any]:
        check_outputs([self.path])
        if self.sent < self.most:
            self.say(f"sending {order}; that makes {self.sent + 1} of at most {self.most}")
        elif not (self.confirm and self.confirm(str(order))):
            raise NOT_APPROVED.error(
                f"{'the next step' if self.sent else 'this'} needs {order}, which may cost money; it was not sent",
                "approve up to N jobs with --max-jobs N: `grover` needs 1, and the other methods 1 for each round",
            )
        with vendor_errors(JOB_FAILED, f"{order.device} did not take the job"):
            identity, job = send()
        self.sent += 1
        when = datetime.now(UTC).isoformat(timespec="seconds")
        self._record({"id": identity, "device": order.device, "shots": order.shots, "sent": when, "circuit": key})
        self.say(f"job {identity} is on record in {self.path}; if this run stops, the same command collects it")
        return identity, job

    def _record(self, entry: dict[str, Any]) -> None:
        try:
            with self.path.open("a+b") as file:
                file.seek(max(file.tell() - 1, 0))
                opening = b"" if file.read(1) in (b"", b"\n") else b"\n"
                file.write(opening + json.dumps(entry).encode() + b"\n")
                file.flush()
                os.fsync(file.fileno())
        except OSError as fault:
            raise CANNOT_WRITE.error(f"job {entry['id']} was sent, but {self.path} cannot be written") from fault

    def _recorded(self, key: str) -> list[str]:
        found = []
        for number, line in enumerate(read_text(self.path, JOBS_BYTES).splitlines() if self.path.exists() else (), 1):
            try:
                if line.strip() and (entry := json.loads(line))["circuit"] == key:
                    found.append(str(entry["id"]))
            except (ValueError, LookupError, TypeError, RecursionError) as fault:
                raise BAD_JOBS_FILE.error(
                    "this line is not the record of a job",
                    "mend it, or name another file with --jobs-file",
                    Span(str(self.path), number),
                ) from fault
        return found

    def say(self, text: str) -> None:
        if self.tell:
            self.tell(text)
