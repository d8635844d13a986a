"""Reversible steps: each permutes basis states, and its lowering may add a phase that its inverse takes away.

A literal is `2 * qubit`, plus 1 for its negation.
"""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

# A coefficient times the AND of some literals.
Term: TypeAlias = tuple[int, tuple[int, ...]]


class Xor(NamedTuple):
    """target ^= literal. With no literal, target ^= 1."""

    target: int
    literal: int | None = None


class And(NamedTuple):
    """target ^= XOR(left) & XOR(right)."""

    target: int
    left: tuple[int, ...]
    right: tuple[int, ...]
    fresh: int = 0  # 1: the target is 0 before; -1: it is 0 after; 0: no promise


class Add(NamedTuple):
    """register += constant + sum(terms), modulo its size, in the phase basis. The lowest bit comes first."""

    register: tuple[int, ...]
    terms: tuple[Term, ...]
    constant: int
    fresh: int = 0  # as for And
    enters: bool = True  # False: the register is still in the phase basis from the Add before
    leaves: bool = True  # False: it stays there for the next, and no step between may read it


class TopBit(NamedTuple):
    """target ^= bit `position` of (constant + sum(terms)), in two's complement, on no other qubit."""

    target: int
    terms: tuple[Term, ...]
    constant: int
    position: int
    scratch: tuple[int, ...] = ()  # qubits that are 0 before and after, and make it cheaper


Step: TypeAlias = Xor | And | Add | TopBit
