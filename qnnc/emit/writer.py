"""A circuit as OpenQASM text, in pieces, so that little of it is in memory at once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat

from qnnc.circuit.circuit import Block, Circuit, Part, Repeat, Run
from qnnc.emit.formats import FORMATS, Format
from qnnc.emit.spelling import ERASED, RESULT, Speller
from qnnc.errors import LIMIT
from qnnc.limits import Limit

STATEMENTS = Limit(20_000_000, "statements in a circuit's text, or gates in a Qiskit circuit")
# A repeat is written as at most this many calls. A longer one gets definitions for 2, 4, 8, ... repetitions.
MOST_CALLS = 64
# A repeat that measures cannot be a definition. Past this many statements it is a loop, where the format has them.
LOOP_FROM = 1_000_000
_MOST_GATES_HELD = 100_000  # the text of a longer block is made anew for each pass
_INDENT = "  "


def write(circuit: Circuit, form: Format, flat: bool = False, header: Sequence[str] = ()) -> Iterator[str]:
    """Return the text in pieces. A text that would be too long is refused at once, before any piece is made."""
    if circuit.measured and form.when_measured:
        form = form.when_measured
    writer = _Writer(circuit, form, flat)
    if (size := writer.size(circuit.body, set())) > STATEMENTS.most:
        advice = "write one iteration with --emit step, or fewer with --method 'grover(iterations = k)'"
        if _Writer(circuit, FORMATS["qasm3"], flat=False).size(circuit.body, set()) <= STATEMENTS.most:
            advice = f"--format qasm3 without --flat keeps it short; or {advice}"
        raise LIMIT.error(f"the text would have {size:,} statements, past the limit of {STATEMENTS.most:,}", advice)
    return chain(writer.heading(header), writer.definitions(circuit.body), writer.main())


def bit_registers(circuit: Circuit) -> dict[str, int]:
    """The size of each classical register that the circuit needs. All erasures measure into one bit."""
    sizes = {}
    if circuit.measured:
        sizes[RESULT] = len(circuit.measured)
    if circuit.counts.erasures:
        sizes[ERASED] = 1
    return sizes


def comment(text: str) -> str:
    """Make any text into a comment of one ASCII line.

    Semicolons and braces are escaped too, because some readers split statements before they drop comments.
    """
    plain = text.encode("unicode_escape").decode().replace("\\\\", "\\")
    for mark in ";{}":
        plain = plain.replace(mark, f"\\x{ord(mark):x}")
    return f"// {plain.replace('/*', '/ *').replace('*/', '* /')}".rstrip("\\ ") + "\n"


class _Writer:
    """Writes one circuit. `outside` spells the gates of the main body, and `inside` those of a definition."""

    def __init__(self, circuit: Circuit, form: Format, flat: bool) -> None:
        self.circuit, self.form = circuit, form
        self.defines, self.loops = form.definitions and not flat, form.loops and not flat
        places = [(each.name, index) for each in circuit.registers for index in range(len(each.qubits))]
        if form.one_register:
            places = [("all", qubit) for qubit in range(circuit.qubits)]
        self.outside = Speller(form, [f"q_{name}[{index}]" for name, index in places], "")
        self.inside = Speller(form, [f"a_{name}_{index}" for name, index in places], _INDENT)
        self.defined: set[str] = set()

    def size(self, part: Part, defined: set[str]) -> int:
        """Estimate how many statements a part takes, with the definitions that are not yet in `defined`.

        A call of a defined gate counts once for each operand, since its line is that much longer.
        """
        if isinstance(part, Run):
            return part.counts.gates
        if isinstance(part, Repeat):
            first = self.size(part.block, defined)
            if self._is_doubled(part):
                # Each doubling lists the operands in its heading, in its two calls, and perhaps in the main body.
                return first + 4 * part.times.bit_length() * len(part.touched)
            if self._is_loop(part):
                return first
            return first + (part.times - 1) * self.size(part.block, defined)
        call = len(part.touched) if self._is_gate(part) else 0
        if call and part.name in defined:
            return call
        defined.add(part.name)
        return call + sum(self.size(inner, defined) for inner in part.parts)

    def _is_gate(self, block: Block) -> bool:
        return self.defines and block.can_be_gate

    def _is_doubled(self, part: Repeat) -> bool:
        return self._is_gate(part.block) and not part.variant and part.times > MOST_CALLS

    def _is_loop(self, part: Repeat) -> bool:
        return self.loops and not self._is_gate(part.block) and not part.variant and part.counts.gates > LOOP_FROM

    def heading(self, header: Sequence[str]) -> Iterator[str]:
        circuit, form = self.circuit, self.form
        yield f"OPENQASM {form.version};\n"
        if form.include:
            yield f'include "{form.include}";\n'
        yield from map(comment, header)
        for register in circuit.registers:
            first, last = register.qubits[0], register.qubits[-1]
            where = f"q_all[{first}] to q_all[{last}]" if form.one_register else f"q_{register.name}"
            yield comment(f"{where}: {register.meaning[0]}")
            yield from (comment(f"    {line}") for line in register.meaning[1:])
        sizes = {f"q_{register.name}": len(register.qubits) for register in circuit.registers}
        bits = bit_registers(circuit)
        if form.one_register:
            sizes, bits = {"q_all": circuit.qubits}, {RESULT: max(bits.values(), default=0)}
        yield "\n"
        for template, registers in ((form.qubits, sizes), (form.bits, bits)):
            yield from (template.format(name=name, size=size) + "\n" for name, size in registers.items() if size)

    def definitions(self, part: Part) -> Iterator[str]:
        if isinstance(part, Repeat):
            yield from self.definitions(part.block)
            if self._is_doubled(part):
                for power in range(1, part.times.bit_length()):
                    half = self._call(part.block, self.inside, 1 << (power - 1))
                    yield from self._definition(part.block, 1 << power, (half, half))
        elif isinstance(part, Block) and self.defines and part.name not in self.defined:
            for inner in part.parts:
                yield from self.definitions(inner)
            if self._is_gate(part):
                self.defined.add(part.name)
                yield from self._definition(part, 1, self._in_order(part.parts, self.inside))

    def _definition(self, block: Block, times: int, body: Iterable[str]) -> Iterator[str]:
        yield f"\ngate {_signature(block, self.inside, times)} {{\n"
        yield from body
        yield "}\n"

    def main(self) -> Iterator[str]:
        yield "\n"
        yield from self._statements(self.circuit.body, self.outside)
        for index, qubit in enumerate(self.circuit.measured):
            yield self.form.measure.format(bit=f"{RESULT}[{index}]", qubit=self.outside.names[qubit]) + "\n"

    def _in_order(self, parts: Iterable[Part], speller: Speller) -> Iterator[str]:
        """The parts' statements, with a comment wherever a run's title differs from the last."""
        title = None
        for part in parts:
            if isinstance(part, Run) and part.gates and title != part.title:
                title = part.title
                yield speller.indent + comment(title)
            yield from self._statements(part, speller)

    def _statements(self, part: Part, speller: Speller) -> Iterator[str]:
        if isinstance(part, Run):
            yield from speller.pieces(part.gates)
        elif isinstance(part, Block):
            if self._is_gate(part):
                yield self._call(part, speller)
            else:
                yield from self._in_order(part.parts, speller)
        elif self._is_doubled(part):
            powers = (1 << power for power in reversed(range(part.times.bit_length())))
            yield from (self._call(part.block, speller, power) for power in powers if part.times & power)
        elif self._is_loop(part):
            # A loop inside another needs a counter of its own, since not every reader allows shadowing.
            depth = len(speller.indent) // len(_INDENT)
            yield f"{speller.indent}for int qn_pass{depth or ''} in [1:{part.times}] {{\n"
            yield from self._statements(part.block, Speller(self.form, speller.names, speller.indent + _INDENT))
            yield f"{speller.indent}}}\n"
        elif part.variant or part.block.counts.gates > _MOST_GATES_HELD:
            for block in part.passes():
                yield from self._statements(block, speller)
        else:
            yield from repeat("".join(self._statements(part.block, speller)), part.times)

    def _call(self, block: Block, speller: Speller, times: int = 1) -> str:
        return f"{speller.indent}{_signature(block, speller, times)};\n"


def _signature(block: Block, speller: Speller, times: int) -> str:
    name = block.name if times == 1 else f"{block.name}_x{times}"
    return f"qn_{name} {', '.join(speller.names[qubit] for qubit in sorted(block.touched))}"
