"""Builds a graph, folding constants and sharing equal nodes as it goes."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from qnnc.ir.graph import (
    FALSE,
    ONE,
    SCORE,
    TRUE,
    Agree,
    All,
    Alternatives,
    Count,
    Graph,
    Node,
    Product,
    Select,
    Threshold,
    Unit,
    cone,
)
from qnnc.ir.inequality import of_threshold


class Builder:
    """Each method returns a literal."""

    def __init__(self, inputs: Sequence[str], nodes: dict[int, Node] | None = None, given: Iterable[int] = ()) -> None:
        """The input literals that are `given` are taken to be true."""
        # Whether a threshold that equals one bit of a weight becomes that bit. While only a unit's own thresholds read
        # its words, a strategy is free to change their qubits.
        self.bare_bits = False
        self._given = {literal ^ flip: TRUE ^ flip for literal in given for flip in (0, 1)}
        self.inputs, self.nodes = tuple(inputs), dict(nodes or {})
        self._next = max(self.nodes, default=len(inputs) - 1) + 1
        self._known: dict[Hashable, int] = {}

    def finish(self, results: Iterable[int]) -> Graph:
        results = tuple(results)
        live = cone(self.nodes, (literal >> 1 for literal in results))
        return Graph(self.inputs, {signal: self.nodes[signal] for signal in live}, results)

    def _add(self, node: Node, key: Hashable = None, negated: int = 0) -> int:
        """`key` names the node's function, or where `negated` its complement."""
        key = key or node
        if key not in self._known:
            self.nodes[self._next] = node
            self._known[key] = 2 * self._next ^ negated
            self._next += 1
        return self._known[key] ^ negated

    def threshold(self, terms: Iterable[Product], constant: int, signed: bool = False, unit: Unit = SCORE) -> int:
        kept = []
        for factor, word, gate in terms:
            if gate == FALSE:
                if not signed:
                    continue
                constant += (factor << len(word.bits)) - factor
                factor, gate = -factor, TRUE
            if gate == TRUE and word == ONE:
                constant += factor
            elif factor:
                kept.append(Product(factor, word, gate))
        node = Threshold(tuple(kept), constant, signed, unit)
        form = of_threshold(node)
        if not form.low < form.bound <= form.high:
            return TRUE if form.bound <= form.low else FALSE
        first, decider = form.bits[0], form.decider()
        if decider and decider.gate == TRUE and (self.bare_bits or decider.literal >> 1 in node.gates):
            return decider.literal ^ decider.negated
        return self._add(node, (form.complement() if first.negated else form).clipped(), first.negated)

    def all_of(self, literals: Iterable[int]) -> int:
        distinct = {self._given.get(literal, literal) for literal in literals} - {TRUE}
        if FALSE in distinct or _clash(distinct):
            return FALSE
        return self._add(All(tuple(sorted(distinct)))) if len(distinct) > 1 else next(iter(distinct), TRUE)

    def agree(self, literals: Iterable[int]) -> int:
        distinct = set(literals)
        if _clash(distinct) or len(distinct) <= 1:
            return FALSE if _clash(distinct) else TRUE
        if min(distinct) < 0:
            flip = int(FALSE in distinct)
            return self.count([((1, literal ^ flip),) for literal in sorted(distinct)], len(distinct))
        return self._add(Agree(tuple(sorted(distinct))))

    def select(self, address: Sequence[int], entries: Sequence[int], unit: Unit = SCORE) -> int:
        for place in range(len(address)):
            low, high = ([entry for i, entry in enumerate(entries) if i >> place & 1 == side] for side in (0, 1))
            if low == high:
                return self.select([*address[:place], *address[place + 1 :]], low, unit)
        if not address:
            return entries[0]
        if len(address) == 1 and max(entries) < 0:
            return address[0] ^ (entries[0] == TRUE)
        return self._add(Select(tuple(address), tuple(entries), unit))

    def count(self, groups: Iterable[Alternatives], at_least: int) -> int:
        kept, constant = _merged(groups)
        slack = sum(max(group)[0] for group in kept) + constant - at_least
        if slack < 0 or constant >= at_least:
            return FALSE if slack < 0 else TRUE
        kept = [_clipped(group, slack + 1) for group in kept]
        at_least = sum(max(group)[0] for group in kept) - slack
        step = math.gcd(*(min(gain, at_least) for group in kept for gain, _ in group))
        kept = [tuple((min(gain, at_least) // step, literal) for gain, literal in group) for group in kept]
        return self._add(Count(tuple(kept), -(-at_least // step)))

    def total(self, groups: Iterable[Alternatives]) -> int:
        """The sum of the gains itself, as a node that stands for all its bits."""
        kept, constant = _merged(groups)
        return self._add(Count((*kept, ((constant, TRUE),)), None))

    def rebuild(self, node: Node, new: Callable[[int], int]) -> int:
        """The node, with `new(literal)` in place of each gate or other operand that is no bit of a word."""
        match node:
            case Threshold():
                terms = (Product(factor, word, new(gate)) for factor, word, gate in node.terms)
                return self.threshold(terms, node.constant, node.signed, node.unit)
            case All():
                return self.all_of(map(new, node.literals))
            case Agree():
                return self.agree(map(new, node.literals))
            case Count():
                groups = [tuple((gain, new(literal)) for gain, literal in group) for group in node.groups]
                return self.total(groups) if node.at_least is None else self.count(groups, node.at_least)
        raise AssertionError("a Select is only ever built last")


def _clash(literals: set[int]) -> bool:
    return any(literal ^ 1 in literals for literal in literals)


def _merged(groups: Iterable[Alternatives]) -> tuple[list[Alternatives], int]:
    """Groups with positive gains and no constants, lone literals of one signal merged; and the constant gain."""
    kept, constant = [], 0
    lone: dict[int, int] = defaultdict(int)
    for group in groups:
        live = tuple(term for term in group if term[0] and term[1] != FALSE)
        if certain := [gain for gain, literal in live if literal == TRUE]:
            constant += certain[0]
        elif len({literal >> 1 for _, literal in live}) > 1:
            kept.append(live)
        else:
            for gain, literal in live:
                constant += gain * (literal & 1)
                lone[literal & ~1] += -gain if literal & 1 else gain
    constant += sum(gain for gain in lone.values() if gain < 0)
    return [((abs(gain), literal ^ (gain < 0)),) for literal, gain in lone.items() if gain] + kept, constant


def _clipped(group: Alternatives, fatal: int) -> Alternatives:
    """The group, where any loss of `fatal` or more against its best gain counts as just `fatal`."""
    excess = max(0, max(group)[0] - fatal)
    return tuple((gain - excess, literal) for gain, literal in group if gain > excess)
