"""The OpenQASM statements of a line of gates."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from qnnc.circuit.compact import and_gates, short_form
from qnnc.circuit.gates import ROTATIONS, Call, Gate
from qnnc.emit.formats import Format

# The classical registers. pytket orders registers by name, and the result must stay first.
RESULT, ERASED = "c_result", "c_scratch"
_ONE_QUBIT = frozenset({"x", "z", "h", "s", "sdg", "t", "tdg"})
# These bound the memory. The text of a call is long, and is seldom needed after its own row.
_GATES_AT_ONCE, _MOST_GATES_KEPT, _MOST_CALLS_KEPT = 2000, 8000, 50


class Speller(dict[Gate, str]):
    """Spells gates in one format, on qubits with these names. It keeps their text, since most come many times."""

    def __init__(self, form: Format, names: list[str], indent: str) -> None:
        self.form, self.names, self.indent = form, names, indent
        self._calls: deque[Gate] = deque()  # those whose text is kept, oldest first
        self._starts = {name: f"{indent}{form.spelling.get(name, name)}" for name in (*_ONE_QUBIT, "cx", *ROTATIONS)}
        # The other gates, as templates in which {0}, {1} and {2} are the qubits.
        self._templates = {
            "cz": self._joined(self._cz()),
            "ccx": self._joined([form.spelling.get("ccx", "ccx") + " {0}, {1}, {2};"]),
            "erase": self._erasure(),
            "and": self._text(and_gates(0, 1, 2), ["{0}", "{1}", "{2}"]),
        }

    def pieces(self, gates: Sequence[Gate]) -> Iterator[str]:
        short = short_form(gates)
        for start in range(0, len(short), _GATES_AT_ONCE):
            while len(self._calls) > _MOST_CALLS_KEPT:
                del self[self._calls.popleft()]
            if len(self) > _MOST_GATES_KEPT:
                self.clear()
                self._calls.clear()
            yield self._text(short[start : start + _GATES_AT_ONCE], self.names)

    def _text(self, short: Sequence[Gate], names: list[str]) -> str:
        # The simplest gates are not looked up, since in a wide circuit few of them come twice.
        starts, lines = self._starts, []
        for gate in short:
            name, qubits, _ = gate
            if name == "cx":
                lines.append(f"{starts[name]} {names[qubits[0]]}, {names[qubits[1]]};\n")
            elif name in _ONE_QUBIT:
                lines.append(f"{starts[name]} {names[qubits[0]]};\n")
            else:
                lines.append(self[gate])
        return "".join(lines)

    def __missing__(self, gate: Gate) -> str:
        name, qubits, angle = gate
        if isinstance(gate, Call):
            text = "".join(map(self.__getitem__, gate.body()))
            self._calls.append(gate)
        elif name in ROTATIONS:
            text = f"{self._starts[name]}({_number(angle)}) {self.names[qubits[0]]};\n"
        elif name in self._templates:
            text = self._templates[name].format(*map(self.names.__getitem__, qubits))
        else:
            text = self._text([gate], self.names)
        self[gate] = text
        return text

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


def _number(angle: float) -> str:
    """The shortest digits that give the same float. OpenQASM 2 wants a point before an exponent."""
    text = repr(float(angle))
    return text if "." in text else text.replace("e", ".0e")
