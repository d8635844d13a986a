"""Gate statements of OpenQASM text, and their expansion into qnnc's own gates."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from typing import NamedTuple

from qnnc.circuit.gates import Gate
from qnnc.diagnostics import counted, quoted
from qnnc.emit.standard_gates import DERIVED, NATIVE
from qnnc.emit.statements import Statement, angles, split
from qnnc.limits import Limit

GATES_READ = Limit(20_000_000, "gates in a circuit to verify, once its definitions are expanded")
_CALL = re.compile(r"(\w+)\s*(?:\((.*)\))?\s*([^()]*)")
_NO_EFFECT = ("barrier", "gphase")


class Call(NamedTuple):
    name: str
    angles: tuple[float, ...]
    qubits: tuple[int, ...]


@dataclass(eq=False)
class Definition:
    statement: Statement
    parameters: list[str]
    qubits: list[str]
    scope: Scope  # the gates that were defined before it
    expansions: dict[tuple[float, ...], list[Gate]] = field(default_factory=dict)
    sizes: dict[tuple[float, ...], int] = field(default_factory=dict)
    parsed: dict[tuple[float, ...], dict[Statement, list[Call]]] = field(default_factory=dict)

    def calls(self, values: tuple[float, ...]) -> dict[Statement, list[Call]]:
        """The calls of each distinct statement in the body, on the definition's own qubits, numbered from 0."""
        if values not in self.parsed:
            operands = {name: [number] for number, name in enumerate(self.qubits)}
            parameters = dict(zip(self.parameters, values, strict=True))
            distinct = dict.fromkeys(self.statement.body or ())
            self.parsed[values] = {each: self.scope.calls(each, operands, parameters) for each in distinct}
        return self.parsed[values]

    def size(self, values: tuple[float, ...]) -> int:
        """How many gates it expands to."""
        if values not in self.sizes:
            parts = {each: self.scope.size(calls) for each, calls in self.calls(values).items()}
            self.sizes[values] = sum(map(parts.__getitem__, self.statement.body or ()))
        return self.sizes[values]

    def gates(self, values: tuple[float, ...]) -> list[Gate]:
        if values not in self.expansions:
            parts = {each: self.scope.expand(calls) for each, calls in self.calls(values).items()}
            self.expansions[values] = list(chain.from_iterable(map(parts.__getitem__, self.statement.body or ())))
        return self.expansions[values]


@dataclass(frozen=True)
class Scope:
    definitions: Mapping[str, Definition]

    def defining(self, statement: Statement) -> Scope:
        """This scope, with the gate that a `gate` statement defines."""
        match = _CALL.fullmatch(statement.text.removeprefix("gate").strip())
        if not match or statement.body is None:
            raise statement.error("cannot read this definition", "write `gate name(angles) qubits { ... }`")
        parameters, qubits = _listed(match[2] or ""), _listed(match[3])
        if len({*parameters, *qubits}) < len(parameters) + len(qubits):
            raise statement.error("this definition has two arguments of one name")
        return Scope({**self.definitions, match[1]: Definition(statement, parameters, qubits, self)})

    def calls(
        self, statement: Statement, operands: Mapping[str, list[int]], parameters: Mapping[str, float]
    ) -> list[Call]:
        """One call, or one for each qubit of the registers that the statement names whole."""
        match = _CALL.fullmatch(statement.text)
        if "@" in statement.text:
            raise statement.error("gate modifiers such as `ctrl @` are not read", "lower the circuit to basic gates")
        if not match or statement.body is not None:
            raise statement.error("cannot read this statement", "an oracle is gates, and measurements that erase")
        name = match[1]
        if name in _NO_EFFECT:
            return []
        if name in self.definitions:
            wanted = len(self.definitions[name].parameters), len(self.definitions[name].qubits)
        elif name in NATIVE:
            wanted = NATIVE[name][1:]
        else:
            raise statement.error(f"{quoted(name)} is not a gate that is defined before here, nor a standard one")
        values = angles(match[2], parameters, statement) if match[2] else ()
        groups = [resolve(word, operands, statement) for word in _listed(match[3])]
        if (len(values), len(groups)) != wanted:
            raise statement.error(f"`{name}` takes {counted(wanted[0], 'angle')} and {counted(wanted[1], 'qubit')}")
        sizes = {len(group) for group in groups} - {1}
        if len(sizes) > 1:
            raise statement.error("these registers differ in size")
        rows = [tuple(group[index % len(group)] for group in groups) for index in range(max(sizes, default=1))]
        if any(len(set(row)) < len(row) for row in rows):
            raise statement.error(f"`{name}` is given one qubit twice")
        return [Call(name, values, row) for row in rows]

    def size(self, calls: list[Call]) -> int:
        return sum(self.definitions[name].size(values) if name in self.definitions else 1 for name, values, _ in calls)

    def expand(self, calls: list[Call]) -> list[Gate]:
        GATES_READ.check(self.size(calls))
        gates: list[Gate] = []
        for name, values, qubits in calls:
            if name in self.definitions:
                gates += _placed(self.definitions[name].gates(values), qubits)
            else:
                gates.append((NATIVE[name][0], qubits, values[0] if values else 0.0))
        return gates


def _placed(gates: list[Gate], qubits: tuple[int, ...]) -> Iterable[Gate]:
    """A definition's gates, moved from its own qubits to those of a call."""
    if qubits == tuple(range(len(qubits))):
        return gates
    placed = {gate: (gate[0], tuple(map(qubits.__getitem__, gate[1])), gate[2]) for gate in set(gates)}
    return map(placed.__getitem__, gates)


def resolve(word: str, operands: Mapping[str, list[int]], statement: Statement) -> list[int]:
    """The numbers of the qubits or bits that `name` or `name[index]` refers to."""
    name, bracket, index = word.replace(" ", "").partition("[")
    if name.startswith("$"):
        raise statement.error(
            "physical qubits are not read, since they do not say where the weights are",
            "optimise the oracle without a device's layout and routing",
        )
    if name not in operands:
        raise statement.error(f"{quoted(word)} is not declared here", "is a `;` or `,` missing?" if " " in word else "")
    if not bracket:
        return operands[name]
    if not re.fullmatch(r"[0-9]{1,9}]", index) or int(index[:-1]) >= len(operands[name]):
        raise statement.error(f"cannot read {quoted(word)}: `{name}` has indices 0 to {len(operands[name]) - 1}")
    return [operands[name][int(index[:-1])]]


@cache
def _standard_statements() -> list[Statement]:
    return split(DERIVED, "the standard gates")


def standard_scope() -> Scope:
    scope = Scope({})
    for statement in _standard_statements():
        scope = scope.defining(statement)
    return scope


def _listed(text: str) -> list[str]:
    return [word.strip() for word in text.split(",")] if text.strip() else []
