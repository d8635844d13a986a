"""Turns the writer's `qasm3` text into the AST of the reference `openqasm3` package.

The reference parser takes milliseconds a statement, so it is given only the declarations and the headings of blocks.
The other statements are built directly, which relies on how the writer lays them out.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from qnnc.extras import require
from qnnc.synth.garbage import collector_paused

_DECLARATIONS = ("OPENQASM ", "include ", "qubit[", "bit[")


@collector_paused()  # The tree has several objects for each statement, and no cycles.
def to_openqasm(pieces: Iterable[str]) -> Any:
    openqasm3 = require("openqasm3", "openqasm")
    program = openqasm3.ast.Program([], "3.0")
    bodies = [program.statements]  # the statements of each block that is still open, outermost first
    for line in (line.strip() for piece in pieces for line in piece.splitlines()):
        if line.startswith(_DECLARATIONS):
            bodies[-1] += openqasm3.parse(line).statements
        elif line == "}":
            bodies.pop()
        elif line.endswith("{"):
            (opened,) = openqasm3.parse(line + "}").statements
            bodies[-1].append(opened)
            bodies.append(opened.body if line.startswith("gate ") else opened.block)
        elif line.endswith(";"):  # The writer escapes every semicolon in a comment.
            bodies[-1].append(_statement(openqasm3.ast, line[:-1]))
    return program


def _statement(ast: Any, text: str) -> Any:
    head, _, rest = text.partition(" ")
    if head == "if":
        register, _, value, repair = rest.split(" ", 3)
        sides = ast.Identifier(register[1:]), ast.IntegerLiteral(int(value[:-1]))
        condition = ast.BinaryExpression(ast.BinaryOperator["=="], *sides)
        return ast.BranchingStatement(condition, [_statement(ast, repair)], [])
    if head == "reset":
        return ast.QuantumReset(_operand(ast, rest))
    if rest.startswith("= measure "):
        measurement = ast.QuantumMeasurement(_operand(ast, rest.split()[-1]))
        return ast.QuantumMeasurementStatement(measurement, _operand(ast, head))
    name, _, angle = head.partition("(")
    angles = [_number(ast, angle[:-1])] if angle else []
    return ast.QuantumGate([], ast.Identifier(name), angles, [_operand(ast, each) for each in rest.split(", ")])


def _operand(ast: Any, text: str) -> Any:
    name, _, index = text.partition("[")
    whole = ast.Identifier(name)
    return ast.IndexedIdentifier(whole, [[ast.IntegerLiteral(int(index[:-1]))]]) if index else whole


def _number(ast: Any, text: str) -> Any:
    size = ast.FloatLiteral(abs(float(text)))
    return ast.UnaryExpression(ast.UnaryOperator["-"], size) if text.startswith("-") else size
