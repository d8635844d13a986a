"""The training methods and their options. The language's table of built-ins is derived from these classes."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, TypeAlias


def option(default: object, meaning: str, *, least: int | None = None, choices: tuple[str, ...] = ()) -> Any:
    """A whole number from `least` up, one of `choices`, or else true or false."""
    return field(default=default, metadata={"meaning": meaning, "least": least, "choices": choices})


@dataclass(frozen=True)
class Grover:
    """One fixed circuit."""

    iterations: int | None = option(None, "run this many iterations", least=0)
    solutions: int | None = option(None, "take this for the number of solutions, and do not count", least=1)
    exact: bool = option(False, "match the phases, so that success is certain")
    at_least: int | None = option(None, "fixed-point search, for this many solutions or more", least=1)


@dataclass(frozen=True)
class Bbht:
    """Search for an unknown number of solutions."""


@dataclass(frozen=True)
class Piecewise:
    """Search one node at a time."""

    epochs: int = option(100_000, "give up after this many node searches", least=1)


@dataclass(frozen=True)
class Best:
    """Find the highest score, by a rising goal."""


Method: TypeAlias = Grover | Bbht | Piecewise | Best
METHODS: dict[str, type[Method]] = {"grover": Grover, "bbht": Bbht, "piecewise": Piecewise, "best": Best}
