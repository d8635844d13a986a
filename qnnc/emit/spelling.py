"""The OpenQASM statements of a line of gates."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from qnnc.circuit.compact import and_gates, short_form
from qnnc.circuit.gates import ROTATIONS, Call, Gate
from qnnc.emit.formats import Format

# The classical registers. pytket orders registers by name, and the result must stay first.
RESULT, ERASED = "c_result", "c_scratch"
_GATES_AT_ONCE = 2000


class Speller:
    """Spells gates in one format, on qubits with these names."""

    def __init__(self, form: Format, names: list[str], indent: str) -> None:
        self.form, self.names, self.indent = form, names, indent
        plain = ("x", "z", "h", "s", "sdg", "t", "tdg", "cx", "ccx")
        self._starts = {name: f"{indent}{form.spelling.get(name, name)} " for name in plain}
        self._rotations = {name: f"{indent}{form.spelling.get(name, name)}(" for name in ROTATIONS}
        # The gates that take several statements, as templates in which {0}, {1} and {2} are the qubits.
        self._templates = {"cz": self._joined(self._cz()), "erase": self._erasure()}
        self._templates["and"] = self._text(and_gates(0, 1, 2), ["{0}", "{1}", "{2}"], {})

    def pieces(self, gates: Sequence[Gate]) -> Iterator[str]:
        short = short_form(gates)
        for start in range(0, len(short), _GATES_AT_ONCE):
            yield self._text(short[start : start + _GATES_AT_ONCE], self.names, {})

    def _text(self, short: Sequence[Gate], names: list[str], calls: dict[Gate, str]) -> str:
        """`calls` keeps the text of each subcircuit, since most are called many times."""
        starts, lines = self._starts, []
        for gate in short:
            name, qubits, angle = gate
            if name == "cx":
                lines.append(f"{starts[name]}{names[qubits[0]]}, {names[qubits[1]]};\n")
            elif name == "ccx":
                lines.append(f"{starts[name]}{names[qubits[0]]}, {names[qubits[1]]}, {names[qubits[2]]};\n")
            elif name in starts:
                lines.append(f"{starts[name]}{names[qubits[0]]};\n")
            elif name in ROTATIONS:
                lines.append(f"{self._rotations[name]}{_number(angle)}) {names[qubits[0]]};\n")
            elif isinstance(gate, Call):
                if gate not in calls:
                    calls[gate] = self._text(gate.body(), names, calls)
                lines.append(calls[gate])
            else:
                lines.append(self._templates[name].format(*[names[qubit] for qubit in qubits]))
        return "".join(lines)

    def _erasure(self) -> str:
        register = RESULT if self.form.one_register else ERASED
        bit = f"{register}[0]"
        statements = (
            "h {2};",
            self.form.measure.format(bit=bit, qubit="{2}"),
            *self._cz(condition=self.form.if_set.format(name=register, bit=bit) + " "),
            "reset {2};",
        )
        return self._joined(statements)

    def _cz(self, condition: str = "") -> list[str]:
        if self.form.has_cz:
            return [condition + "cz {0}, {1};"]
        return ["h {1};", condition + self.form.spelling.get("cx", "cx") + " {0}, {1};", "h {1};"]

    def _joined(self, statements: Iterable[str]) -> str:
        return "".join(f"{self.indent}{statement}\n" for statement in statements)


@lru_cache(1 << 12)
def _number(angle: float) -> str:
    """The shortest digits that give the same float. OpenQASM 2 wants a point before an exponent."""
    text = repr(float(angle))
    return text if "." in text else text.replace("e", ".0e")
