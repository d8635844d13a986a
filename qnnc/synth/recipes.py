"""A recipe picks one strategy for each part of a graph. Here are the ones worth trying."""

from __future__ import annotations

from itertools import product
from typing import Literal, NamedTuple, TypeAlias

from qnnc.synth.computation import Objective
from qnnc.synth.outline import Outline

Lookup: TypeAlias = Literal["multiplexers", "polynomials", "polynomials in place"]
_MOST_WALKERS_AMONG_OTHERS = 3
_DENSE = 0.8
_COPIES = (4, 16, 64, 256, 1024)


class Recipe(NamedTuple):
    sums: Literal["direct", "chained", "shared"] = "direct"  # of the first-layer nodes that do not walk
    walkers: int = 0
    trimmed: bool = False  # the rows with the widest sums are done before the walk
    lookup: Lookup | None = None  # of tables
    counter: bool = True  # else every row's flag is kept to the end
    unstored: bool = False  # where room is short, a row's last nodes get no qubits
    copies: int = 1  # of the weights, so that rows run side by side

    @property
    def is_wide(self) -> bool:
        """Whether it holds about a qubit for each row, or more."""
        return self.sums == "shared" or not self.counter

    @property
    def side_by_side(self) -> bool:
        """Whether, given room, no row waits for more than to read what all rows share."""
        return not (self.counter or self.walkers or self.sums == "chained" or self.lookup not in (None, "multiplexers"))

    def __str__(self) -> str:
        parts = [f"{self.sums} sums"] + [f"{self.walkers} walking"] * (self.walkers > 0)
        parts += ["the widest rows apart"] * self.trimmed + ["nodes unstored where needed"] * self.unstored
        parts += [f"{self.copies} copies of the weights"] * (self.copies > 1)
        parts += ["a counter" if self.counter else "a flag for each row"]
        return ", ".join(parts + [f"tables as {self.lookup}"] * bool(self.lookup))


def likely_recipe(outline: Outline) -> Recipe:
    """The one that most often holds the knee of a large unitary frontier."""
    # A chain passes through every word, needed or not.
    used = [factor != 0 for family in outline.families for row in family.rows.values() for factor in row.factors]
    sums: Literal["direct", "chained"] = "chained" if sum(used) >= _DENSE * len(used) else "direct"
    return Recipe(sums, len(outline.walkable), lookup="polynomials in place" if outline.has_tables else None)


def all_recipes(outline: Outline, objective: Objective) -> list[Recipe]:
    unitary, walkable = objective != "t", len(outline.walkable)
    rest = Recipe("chained" if unitary and outline.self_contained else "direct")
    plain = [Recipe(), rest, Recipe(walkers=walkable)]
    firsts = plain + [rest._replace(walkers=n) for n in range(1, min(walkable, _MOST_WALKERS_AMONG_OTHERS + 1))]
    if objective != "balanced":
        firsts += [Recipe("shared"), Recipe("shared", walkable if outline.tables else 0)]
    firsts += [first._replace(trimmed=True) for first in firsts if first.walkers and outline.trimmed[1]]

    flags = outline.is_oracle and not outline.nested
    lookups: list[Lookup | None] = ["multiplexers", "polynomials in place"] if outline.has_tables else [None]
    if unitary and outline.has_tables:
        lookups.append("polynomials")
    recipes = [
        first._replace(counter=counter, lookup=lookup)
        for first, counter, lookup in product(firsts, (True, False) if flags else (True,), lookups)
    ]
    if unitary and not outline.has_tables:
        recipes += [first._replace(unstored=True) for first in plain]
        if objective == "depth" and flags:
            recipes += [Recipe(counter=False, copies=min(len(outline.rows), copies) or 1) for copies in _COPIES]
    return list(dict.fromkeys(recipes))
