"""Split OpenQASM text into statements and blocks, and work out its angles."""

from __future__ import annotations

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from qnnc.diagnostics import Code, QnncError, Span, quoted

BAD_CIRCUIT = Code("bad-circuit", "The circuit file is not OpenQASM that `verify` can read as an oracle.")

_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|(\Z))", re.DOTALL)
_PIECE = re.compile(r"\s*+([^;{}]*+)([;{}]|\Z)")
_DYNAMIC = re.compile(r"\b(measure|reset|if)\b")
_CONSTANTS = {"pi": math.pi, "π": math.pi, "tau": math.tau, "τ": math.tau}
_FUNCTIONS = {"sin": math.sin, "cos": math.cos, "tan": math.tan, "exp": math.exp, "ln": math.log, "sqrt": math.sqrt}
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


@dataclass(frozen=True, eq=False, repr=False)
class Source:
    name: str
    text: str


@dataclass(eq=False, slots=True)
class Statement:
    text: str  # without its `;`, or up to its `{`
    source: Source
    offset: int
    body: list[Statement] | None = None

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.offset) + 1

    def error(self, message: str, suggestion: str = "") -> QnncError:
        return BAD_CIRCUIT.error(message, suggestion, Span(self.source.name, self.line, text=self.text))


def split(text: str, name: str) -> list[Statement]:
    """The text's statements. Equal gate statements in one block share an object, so each is parsed only once."""
    source = Source(name, _COMMENT.sub(_blank, text.replace("\r\n", "\n").replace("\r", "\n")))
    statements: list[Statement] = []
    seen: dict[str, Statement] = {}
    outer: list[tuple[Statement, list[Statement], dict[str, Statement]]] = []
    for piece in _PIECE.finditer(source.text):
        if known := seen.get(piece[0]):
            statements.append(known)
            continue
        words, end = piece.groups()
        statement = Statement(" ".join(words.split()), source, piece.start(1))
        if end == "{":
            statements.append(statement)
            outer.append((statement, statements, seen))
            statements, seen = [], {}
            statement.body = statements
        elif words and end != ";":
            raise statement.error("this statement does not end with `;`")
        elif words:
            statements.append(statement)
            if not _DYNAMIC.search(words):
                seen[piece[0]] = statement
        elif end == "}":
            if not outer:
                raise statement.error("this `}` closes nothing")
            _, statements, seen = outer.pop()
    if outer:
        raise outer[-1][0].error("this `{` is never closed")
    return statements


def _blank(comment: re.Match[str]) -> str:
    """Keep a comment's line breaks, for the line numbers. An unclosed comment is left in, so that it is refused."""
    return "/*" if comment[1] is not None else " " + "\n" * comment[0].count("\n")


def angles(text: str, parameters: Mapping[str, float], statement: Statement) -> tuple[float, ...]:
    """The values of expressions between commas."""
    names = {**_CONSTANTS, **parameters}

    def value(node: ast.expr) -> float:
        match node:
            case ast.Constant(value=int() | float() as number):
                return float(number)
            case ast.Name(id=name):
                return names[name[1:]]
            case ast.UnaryOp(op=sign, operand=operand):
                return _OPERATORS[type(sign)](value(operand))
            case ast.BinOp(left=left, op=sign, right=right):
                return _OPERATORS[type(sign)](value(left), value(right))
            case ast.Call(func=ast.Name(id=name), args=[argument]):
                return _FUNCTIONS[name[1:]](value(argument))
        raise ValueError

    # The prefix lets a parameter be called `lambda`.
    python = re.sub(r"(?<![\w.])(?=[^\W\d])", "_", text.replace("^", "**"))
    try:
        parsed = ast.parse(f"[{python}]", mode="eval").body
        if isinstance(parsed, ast.List):
            values = tuple(map(value, parsed.elts))
            if all(map(math.isfinite, values)):
                return values
    except (SyntaxError, ValueError, KeyError, ArithmeticError, RecursionError, MemoryError):
        pass
    raise statement.error(f"cannot work out the angle {quoted(text)}", "write it with numbers, pi and + - * /")
