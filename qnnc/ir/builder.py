"""Builds a graph, folding constants and sharing equal nodes as it goes."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import groupby

from qnnc.ir.graph import (
    ONE,
    SCORE,
    Agree,
    All,
    Alternatives,
    Count,
    Graph,
    Node,
    Origin,
    Product,
    Select,
    Threshold,
    Word,
    cone,
)
from qnnc.ir.inequality import of_threshold
from qnnc.ir.literals import (
    FALSE,
    TRUE,
    Lit,
    is_constant,
    is_negated,
    literal_of,
    negate,
    negate_if,
    positive,
    signal_of,
)


class Builder:
    """Each method that makes a node returns its literal, which may be a constant or an older node's."""

    def __init__(self, inputs: Sequence[str], nodes: dict[int, Node] | None = None, bare_bits: bool = False) -> None:
        """Start a graph on these inputs. New nodes may read the older `nodes`.

        With `bare_bits`, a threshold that equals one bit of a word becomes that bit. That is off by default, since a
        strategy may overwrite a word's qubits only while nothing but thresholds reads them.
        """
        self.inputs, self.nodes = tuple(inputs), dict(nodes or {})
        self._bare_bits = bare_bits
        self._next = max(self.nodes, default=len(inputs) - 1) + 1
        self._known: dict[Hashable, Lit] = {}

    def finish(self, results: Iterable[Lit]) -> Graph:
        """The graph of these results, without the nodes that they do not need."""
        results = tuple(results)
        live = cone(self.nodes, map(signal_of, results))
        return Graph(self.inputs, {signal: self.nodes[signal] for signal in live}, results)

    def finish_goal(self, conditions: Iterable[Lit]) -> Graph:
        """The graph that marks the AND of the conditions. The counts that allow no miss are joined into one."""
        counts, others = [], []
        required: list[Alternatives] = []
        for literal in dict.fromkeys(conditions):
            node = self.nodes.get(signal_of(literal))
            if isinstance(node, Count) and node.needs_all:
                required += [((1, term),) for _, term in node.terms]
            elif node is None:
                others.append(literal)
            else:
                counts.append(literal)
        results = [literal for literal in (*counts, self.count(required, len(required)), *others) if literal != TRUE]
        return self.finish([FALSE] if FALSE in results or _has_opposites(set(results)) else results)

    def _add(self, node: Node, key: Hashable = None, negated: int = 0) -> Lit:
        """Hash-cons a node. `key` identifies its function or, if `negated`, the complement of its function."""
        key = key or node
        if key not in self._known:
            self.nodes[self._next] = node
            self._known[key] = literal_of(self._next, negated)
            self._next += 1
        return negate_if(self._known[key], negated)

    def threshold(self, terms: Iterable[Product], constant: int, signed: bool = False, origin: Origin = SCORE) -> Lit:
        """Whether the constant and the terms sum to 0 or more. See `Threshold`."""
        kept = []
        for term in terms:
            if term.control == FALSE:
                if not signed:
                    continue
                # Each bit counts where it is 0, so the term is the word's complement.
                constant += (term.factor << len(term.word.bits)) - term.factor
                term = Product(-term.factor, term.word)
            if term.control == TRUE and term.word == ONE:
                constant += term.factor
            elif term.factor:
                kept.append(term)
        node = Threshold(tuple(kept), constant, signed, origin)
        form = of_threshold(node)
        if not form.low < form.bound <= form.high:
            return TRUE if form.bound <= form.low else FALSE
        first, decider = form.bits[0], form.decider()
        if decider and decider.control == TRUE and (self._bare_bits or signal_of(decider.literal) in node.controls):
            return negate_if(decider.literal, decider.negated)
        # A function and its complement share one key: that of the form whose first bit is not negated.
        return self._add(node, (form.complement() if first.negated else form).clipped(), first.negated)

    def all_of(self, literals: Iterable[Lit], origin: Origin = SCORE) -> Lit:
        distinct = set(literals) - {TRUE}
        if FALSE in distinct or _has_opposites(distinct):
            return FALSE
        if len(distinct) <= 1:
            return next(iter(distinct), TRUE)
        return self._add(All(tuple(sorted(distinct)), origin))

    def any_of(self, literals: Iterable[Lit], origin: Origin = SCORE) -> Lit:
        return negate(self.all_of(map(negate, literals), origin))

    def agree(self, literals: Iterable[Lit]) -> Lit:
        distinct = set(literals)
        if _has_opposites(distinct):
            return FALSE
        if len(distinct) <= 1:
            return TRUE
        if any(map(is_constant, distinct)):
            # All the literals must equal the constant among them.
            flip = FALSE in distinct
            return self.count([((1, negate_if(literal, flip)),) for literal in sorted(distinct)], len(distinct))
        return self._add(Agree(tuple(sorted(distinct))))

    def select(self, address: Sequence[Lit], entries: Sequence[Lit], origin: Origin = SCORE) -> Lit:
        """The entry at the address. An address bit that is constant, or makes no difference, is dropped."""
        for place, bit in enumerate(address):
            low, high = ([entry for i, entry in enumerate(entries) if i >> place & 1 == side] for side in (0, 1))
            if low == high or is_constant(bit):
                return self.select([*address[:place], *address[place + 1 :]], high if bit == TRUE else low, origin)
        if not address:
            return entries[0]
        if len(address) == 1 and all(map(is_constant, entries)):
            return negate_if(address[0], entries[0] == TRUE)
        return self._add(Select(tuple(address), tuple(entries), origin))

    def count(self, groups: Iterable[Alternatives], at_least: int) -> Lit:
        """Whether the gains of the true literals reach `at_least`.

        The gains are made as small as they can be with the same answer: capped at what decides the count alone, and
        divided by their common factor.
        """
        kept, constant = _merged(groups)
        slack = sum(max(group)[0] for group in kept) + constant - at_least
        if slack < 0:
            return FALSE
        if constant >= at_least:
            return TRUE
        kept = [_clipped(group, slack + 1) for group in kept]
        at_least = sum(max(group)[0] for group in kept) - slack
        step = math.gcd(*(min(gain, at_least) for group in kept for gain, _ in group))
        kept = [tuple((min(gain, at_least) // step, literal) for gain, literal in group) for group in kept]
        return self._add(Count(tuple(kept), -(-at_least // step)))

    def total(self, groups: Iterable[Alternatives]) -> Lit:
        """The sum of the gains itself, as a node that stands for all its bits."""
        kept, constant = _merged(groups)
        return self._add(Count((*kept, ((constant, TRUE),)), None))

    def rebuild(self, node: Node, new: Callable[[Lit], Lit]) -> Lit:
        """A copy of any node, with `new(literal)` in place of each literal that it reads."""
        match node:
            case Threshold():
                terms = [each for term in node.terms for each in _rebuilt_term(term, new, node.signed)]
                return self.threshold(terms, node.constant, node.signed, node.origin)
            case All():
                return self.all_of(map(new, node.literals), node.origin)
            case Agree():
                return self.agree(map(new, node.literals))
            case Select():
                return self.select(list(map(new, node.address)), list(map(new, node.entries)), node.origin)
            case Count():
                groups = [tuple((gain, new(literal)) for gain, literal in group) for group in node.groups]
                return self.total(groups) if node.at_least is None else self.count(groups, node.at_least)


def _rebuilt_term(term: Product, new: Callable[[Lit], Lit], signed: bool) -> list[Product]:
    """A word holds only plain bits, so it is split where a bit has become a constant or a negation."""
    factor, word, control = term.factor, term.word, new(term.control)
    bits = tuple(map(new, word.bits))
    if bits == word.bits:
        return [Product(factor, word, control)]
    # A negated bit b is 1 - b, and TRUE is the negation of FALSE. `ones` gathers the 1s.
    ones = sum(is_negated(bit) << place for place, bit in enumerate(bits))
    terms: list[Product] = []
    for (fixed, negated), run in groupby(enumerate(bits), lambda pair: (is_constant(pair[1]), is_negated(pair[1]))):
        if not fixed:
            places, literals = zip(*run, strict=True)
            step = -(1 << places[0]) if negated else 1 << places[0]
            offset = 0.0 if terms else (word.offset + ones) / step
            terms.append(Product(factor * step, Word(tuple(map(positive, literals)), offset), control))
    if not signed:
        return [*terms, Product(factor * ones, ONE, control)]
    # A signed term compares each bit with the control: a negated bit gives 1 - (b == control), and a constant gives
    # the control or its negation.
    fixed_ones = sum(1 << place for place, bit in enumerate(bits) if bit == TRUE)
    fixed_zeros = sum(1 << place for place, bit in enumerate(bits) if bit == FALSE)
    with_control, alone = fixed_ones - fixed_zeros, ones - fixed_ones + fixed_zeros
    return [*terms, Product(factor * with_control, ONE, control), Product(factor * alone, ONE)]


def _has_opposites(literals: set[Lit]) -> bool:
    """Whether some literal is there together with its negation."""
    return any(negate(literal) in literals for literal in literals)


def _merged(groups: Iterable[Alternatives]) -> tuple[list[Alternatives], int]:
    """The groups in normal form, and the gain that is certain.

    In normal form all gains are positive, no literal is a constant, and the groups that read just one signal are
    merged into one for each signal.
    """
    kept, constant = [], 0
    single_gains: dict[Lit, int] = defaultdict(int)
    for group in groups:
        live = tuple(term for term in group if term[0] and term[1] != FALSE)
        if certain := [gain for gain, literal in live if literal == TRUE]:
            constant += certain[0]
        elif len({signal_of(literal) for _, literal in live}) > 1:
            kept.append(live)
        else:
            for gain, literal in live:
                if is_negated(literal):
                    constant += gain
                    single_gains[positive(literal)] -= gain
                else:
                    single_gains[literal] += gain
    constant += sum(gain for gain in single_gains.values() if gain < 0)
    singles: list[Alternatives] = [
        ((abs(gain), negate_if(literal, gain < 0)),) for literal, gain in single_gains.items() if gain
    ]
    return singles + kept, constant


def _clipped(group: Alternatives, fatal: int) -> Alternatives:
    """Cap what the group can lose at `fatal`. Such a loss fails the goal alone, so its size does not matter."""
    excess = max(0, max(group)[0] - fatal)
    return tuple((gain - excess, literal) for gain, literal in group if gain > excess)
