"""Each node of a graph as an item of work, straight from its operands."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Container, Iterator, Sequence
from functools import partial

from qnnc.ir.graph import All, Graph, Product, Select, Threshold
from qnnc.ir.inequality import Bit, Inequality, of_threshold
from qnnc.ir.shrinking import shrink
from qnnc.reversible.steps import TopBit
from qnnc.reversible.tape import Tape
from qnnc.synth.thresholds import threshold_ways, top_bit_step
from qnnc.synth.ways import Catalog, Item, Way, bound_to, numbered

_MOST_IN_ONE_PRODUCT = 4  # a walk through a product's parities doubles with each factor
_LARGEST_HANDY_WEIGHT = 127  # up to here a threshold's own weights may have fewer digits than shrunken ones


class Nodes:
    """Items for the nodes of graphs that share their signals' meaning only through `graph`."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._forms: dict[Threshold, tuple[Inequality, ...]] = {}
        self._shrunk: dict[tuple[tuple[int, ...], tuple[int, ...], int], tuple[tuple[int, ...], int]] = {}
        self._items: dict[Threshold, Item] = {}

    def item(self, graph: Graph, signal: int, changeable: Container[int] = ()) -> Item:
        """A Select may work in place on those of its entries that are `changeable`."""
        node = graph.nodes[signal]
        if isinstance(node, Threshold):
            if node not in self._items:
                forms = self.forms(node)
                operands = tuple(dict.fromkeys(signal for form in forms for signal in form.signals))
                shapes = tuple(form.on(operands) for form in forms)
                self._items[node] = Item(threshold_ways(self.catalog, shapes, len(operands)), operands)
            return Item(*self._items[node][:2], (signal,), node.unit)
        if isinstance(node, Select):
            literals, operands = numbered(node.address + node.entries)
            address, entries = literals[: len(node.address)], literals[len(node.address) :]
            uses = Counter(entry >> 1 for entry in entries)
            spent = frozenset(n for n, name in enumerate(operands) if name in changeable and uses[n] == 1)
            build = partial(_select, address, entries, spent)
            shape = (address, entries, spent)
            if spent:
                ways = self.catalog.only(shape, build, len(operands))
            else:
                ways = self.catalog.ways(shape, lambda: self.catalog.kept_and_cleaned(build, len(operands)))
            return Item(ways, operands, (signal,), node.unit)
        assert isinstance(node, All)
        return conjunction(self.catalog, node.literals, signal)

    def forms(self, node: Threshold) -> tuple[Inequality, ...]:
        """Inequalities that all mean the node. None is best for every way of building it."""
        if node not in self._forms:
            forms = [of_threshold(node)]
            if not node.gates:
                key = (
                    tuple(term.factor for term in node.terms),
                    tuple(len(term.word.bits) for term in node.terms),
                    node.constant,
                )
                factors, constant = self._shrunk.get(key) or self._shrunk.setdefault(key, shrink(*key))
                terms = tuple(Product(factor, term.word) for factor, term in zip(factors, node.terms, strict=True))
                forms = [
                    of_threshold(Threshold(terms, constant)),
                    *forms * (max(forms[0].weights) <= _LARGEST_HANDY_WEIGHT),
                ]
            self._forms[node] = tuple(dict.fromkeys([*forms, forms[0].clipped()]))
        return self._forms[node]


def conjunction(catalog: Catalog, literals: Sequence[int], result: int) -> Item:
    local, operands = numbered(literals)

    def make() -> Iterator[Way]:
        yield from catalog.kept_and_cleaned(partial(_and_tree, local), len(operands))
        if not catalog.clifford_t:
            yield catalog.priced(partial(_and_by_turns, local), len(operands))

    return Item(catalog.ways(("all", local), make), operands, (result,))


def conjunction_step(literals: Sequence[int], target: int) -> TopBit:
    """The AND of the literals, on no qubit but the target."""
    count = len(literals)
    if count <= _MOST_IN_ONE_PRODUCT:
        return TopBit(target, ((1, tuple(literals)),), 0, 0, fresh=1)
    bits = tuple(Bit(2 * number) for number in range(count))
    return top_bit_step(Inequality((1,) * count, bits, count, 0, count), literals, target)


def _and_by_turns(local: Sequence[int], tape: Tape, operands: Sequence[int]) -> list[int]:
    tape.add(step := conjunction_step([bound_to(literal, operands) for literal in local], tape.take()))
    return [2 * step.target]


def _and_tree(local: Sequence[int], tape: Tape, operands: Sequence[int]) -> list[int]:
    out, waiting = tape.take(), deque(bound_to(literal, operands) for literal in local)
    if len(waiting) == 1:
        tape.xor(out, waiting[0])
    while len(waiting) > 1:
        target = tape.take() if len(waiting) > 2 else out
        tape.product(target, [waiting.popleft()], [waiting.popleft()])
        waiting.append(2 * target)
    return [2 * out]


def _select(
    address: Sequence[int], entries: Sequence[int], spent: frozenset[int], tape: Tape, operands: Sequence[int]
) -> list[int]:
    """A tree of multiplexers. One between two spent qubits works in place; with none spent, the last writes first."""
    out = None if spent else tape.take()
    level = [(bound_to(entry, operands), entry >> 1 in spent) for entry in entries]
    for depth, local in enumerate(address):
        bit = bound_to(local, operands)
        made: dict[tuple[int, int], int] = {}
        pairs, level = list(zip(level[::2], level[1::2], strict=True)), []
        uses = Counter((low, high) for (low, _), (high, _) in pairs)
        for (low, low_spent), (high, high_spent) in pairs:
            if low == high:
                level.append((low, False))
                continue
            if low_spent and high_spent:
                tape.xor(high >> 1, low & ~1)
                tape.product(low >> 1, [bit], [high ^ low & 1], fresh=0)
                made[low, high] = low
            elif (low, high) not in made:
                target = out if out is not None and depth == len(address) - 1 else tape.take()
                tape.product(target, [bit], [low, high], [low])
                made[low, high] = 2 * target
            level.append((made[low, high], bool(spent) and uses[low, high] == 1))
    return [level[0][0]]
