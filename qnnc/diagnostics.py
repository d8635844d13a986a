"""Errors as data. Each package declares its codes in its own `errors.py`."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Span:
    """A place in a file. Lines and columns count from 1; 0 means unknown."""

    file: str
    line: int = 0
    column: int = 0
    length: int = 1
    text: str = ""  # the whole line, for the caret


@dataclass(frozen=True)
class Code:
    """A kind of error. Its name is stable, and its meaning is a line of the reference."""

    name: str
    meaning: str
    status: int = 2  # the command's exit status

    def at(self, span: Span | None, message: str, suggestion: str = "") -> Diagnostic:
        return Diagnostic(self, message, span, suggestion)

    def error(self, message: str, suggestion: str = "", span: Span | None = None) -> QnncError:
        return QnncError(self.at(span, message, suggestion))


@dataclass(frozen=True)
class Diagnostic:
    code: Code
    message: str
    span: Span | None = None
    suggestion: str = ""

    def to_json(self) -> dict[str, object]:
        place = {"file": self.span.file, "line": self.span.line, "column": self.span.column} if self.span else {}
        return {"code": self.code.name, "message": self.message, **place, "suggestion": self.suggestion}

    def render(self) -> str:
        lines = [f"error[{self.code.name}]: {self.message}"]
        if span := self.span:
            lines.append("  --> " + ":".join(str(part) for part in (span.file, span.line, span.column) if part))
            if span.text:
                lines += [f"   | {span.text}", f"   | {' ' * (span.column - 1)}{'^' * span.length}"]
        if self.suggestion:
            lines.append(f"  help: {self.suggestion}")
        return "\n".join(lines)


class QnncError(Exception):
    """Everything that a user can get wrong is raised as this, with one diagnostic or several."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    @property
    def status(self) -> int:
        return max(diagnostic.code.status for diagnostic in self.diagnostics)

    def __str__(self) -> str:
        return "\n\n".join(diagnostic.render() for diagnostic in self.diagnostics)
