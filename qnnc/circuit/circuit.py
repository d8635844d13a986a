"""A whole circuit: registers, and gates in nested blocks, so that its size does not grow with its repeats."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import Literal, TypeAlias

from qnnc.circuit.compact import short_form
from qnnc.circuit.cost import Counts, counts_of
from qnnc.circuit.gates import Gate

Role: TypeAlias = Literal["weights", "ancillas", "control", "flag", "score", "counting", "inputs", "targets", "outputs"]


@dataclass(frozen=True)
class Register:
    name: str  # lower-case ASCII; the text puts a prefix before it
    qubits: range
    role: Role
    meaning: tuple[str, ...]  # lines for the header


@dataclass(frozen=True, eq=False)
class Run:
    """A straight line of gates with one origin: a stage, such as a layer's name, and perhaps a node of it."""

    stage: str
    gates: Sequence[Gate]  # a list or, in a large oracle, `CompactGates`
    node: int | None = None
    toffolis: int = 0  # how many ANDs the gates stood for before they were lowered

    @property
    def title(self) -> str:
        return self.stage if self.node is None else f"{self.stage}[{self.node}]"

    @cached_property
    def counts(self) -> Counts:
        return counts_of(self.gates)._replace(toffolis=self.toffolis)

    @property
    def touched(self) -> frozenset[int]:
        return frozenset(chain.from_iterable(map(itemgetter(1), short_form(self.gates))))


@dataclass(frozen=True, eq=False)
class Block:
    """A sequence of parts. Unless the text is flat, it defines a named block as a gate."""

    name: str
    parts: tuple[Part, ...]

    @cached_property
    def counts(self) -> Counts:
        return Counts(*map(sum, zip(*(part.counts for part in self.parts), strict=True)))

    @cached_property
    def touched(self) -> frozenset[int]:
        return frozenset(chain.from_iterable(part.touched for part in self.parts))

    @property
    def can_be_gate(self) -> bool:
        """A gate definition needs a name and a body, and may not measure."""
        return bool(self.name) and self.counts.gates > 0 and not self.counts.erasures


@dataclass(frozen=True, eq=False)
class Repeat:
    """A block that runs `times` times.

    With `variant`, repetition i runs `variant(i)` instead, which differs from the block only in its angles.
    """

    block: Block
    times: int
    variant: Callable[[int], Block] | None = None

    @property
    def counts(self) -> Counts:
        return Counts().plus(self.block.counts, self.times)

    @property
    def touched(self) -> frozenset[int]:
        return self.block.touched

    def passes(self) -> Iterator[Block]:
        return (self.variant(number) if self.variant else self.block for number in range(self.times))


Part: TypeAlias = Run | Block | Repeat


@dataclass(frozen=True, eq=False)
class Circuit:
    registers: tuple[Register, ...]
    body: Block
    measured: tuple[int, ...] = ()  # the qubit behind each bit of the result, lowest first

    @property
    def qubits(self) -> int:
        return sum(len(register.qubits) for register in self.registers)

    @property
    def counts(self) -> Counts:
        return self.body.counts.plus(Counts(gates=len(self.measured)))

    def qubits_of(self, role: Role) -> list[int]:
        return [qubit for register in self.registers if register.role == role for qubit in register.qubits]


def runs(part: Part, times: int = 1) -> Iterator[tuple[Run, int]]:
    """Each run in a part, with how often it runs there. Repeats are not unrolled."""
    if isinstance(part, Run):
        yield part, times
    elif isinstance(part, Repeat):
        yield from runs(part.block, times * part.times)
    else:
        for inner in part.parts:
            yield from runs(inner, times)


def with_replacements(line: Sequence[Run], replacements: Mapping[int, Sequence[Gate]]) -> list[Run]:
    """The runs with some gates replaced. A gate's position counts through all the runs."""
    positions = sorted(replacements, reverse=True)
    rewritten, start = [], 0
    for run in line:
        gates: list[Gate] = []
        copied_to, stop = 0, start + len(run.gates)
        while positions and positions[-1] < stop:
            position = positions.pop()
            gates += run.gates[copied_to : position - start]
            gates += replacements[position]
            copied_to = position - start + 1
        rewritten.append(Run(run.stage, [*gates, *run.gates[copied_to:]], run.node, run.toffolis) if copied_to else run)
        start = stop
    return rewritten
