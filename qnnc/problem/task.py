"""What a program asks for, once checked."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from qnnc.data.encoding import Encoding
from qnnc.problem.method import Method
from qnnc.problem.problem import Problem, Rows


@dataclass(frozen=True, eq=False)
class Task:
    """One search of a program: the problem, how to solve it, and how its data was encoded."""

    name: str
    problem: Problem
    method: Method
    encoding: Encoding
    held_out: Rows | None = None
    sources: tuple[Path, ...] = ()  # every file that was read, the program first; no output may replace one
    notes: tuple[str, ...] = ()  # what was done to the data, for summaries
