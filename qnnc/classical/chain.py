"""One chain of simulated annealing, in compiled loops. It serves every layer and goal.

A move changes one variable, and only the sums that it reaches are worked out again. A unit is one node at one place.
The signals are the inputs, then a row of ones for the thresholds, then the output of each unit.
"""

from __future__ import annotations

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from qnnc.problem.integers import FIRES, Term
from qnnc.problem.network import Variable
from qnnc.problem.problem import Problem
from qnnc.simulate.arrays import Array
from qnnc.simulate.jit import compiled

_EXACT_IN_FLOAT32 = 1 << 22  # Sums below this, and their differences, are exact in 32-bit floats.
_NO_RIVAL = -1
# The columns of `Tables.connections`. The last is where the connection's factors start in `Tables.factors`.
_UNIT, _SOURCE, _VARIABLE, _FIRST_FACTOR = range(4)
# The columns of `Tables.comparisons`. Each applies to the cases from `_START` up to `_STOP`, which share their targets.
_START, _STOP, _OUTPUT, _RIVAL, _NEGATED, _ENDS_CLAUSE, _ENDS_TERM = range(7)


class Tables(NamedTuple):
    """A problem as arrays. A `starts` array marks where each item's entries begin in the array that follows it."""

    sizes: Array  # how many values each variable has. One extra variable, with one value, stands for all constants
    costs: Array  # variables x ranks: the price of a value
    nonzero: Array  # variables x ranks: 1 where the value counts against the limit
    nonzero_limit: int
    factors: Array  # the factors of every weight and threshold of every node, by rank
    connections: Array  # a row for each input of each unit
    variable_starts: Array
    by_variable: Array  # the connections that hold each variable
    signal_starts: Array
    by_signal: Array  # the connections that read each signal
    inputs: Array  # signals x cases, with the cases of one class side by side
    off: Array  # what each hidden unit gives when it does not fire
    units: int  # how many there are, the last layer's included
    points: Array  # of each case
    comparisons: Array  # a row for each comparison of each term of the score
    bounds: Array  # of each comparison


def tabulate(problem: Problem) -> Tables:
    """Sums are kept in floats. Past 53 bits they are rounded, which the evaluator's check of the result makes safe."""
    form = problem.integers
    numbers = {variable: number for number, variable in enumerate(problem.network.variables)}
    connections, factors, off = _connections(problem, numbers)
    hidden_units = len(off) - problem.network.layers[-1].outputs
    order, classes = form.by_class()
    comparisons, bounds = _comparisons(classes, hidden_units, form.largest_excess)

    sizes = np.array([*(len(each.values) for each in numbers), 1])
    costs, nonzero = np.zeros((2, len(sizes), sizes.max()))
    for array, tables in ((costs, form.prices), (nonzero, form.nonzero)):
        for variable, table in tables.items():
            array[numbers[variable], : len(table)] = table
    dtype = np.float32 if form.largest_excess < _EXACT_IN_FLOAT32 else np.float64
    inputs = np.vstack([form.inputs[form.cases.input[order]].T, np.ones(len(order))])
    return Tables(
        sizes,
        costs,
        nonzero,
        form.nonzero_limit,
        np.array(factors, dtype),
        connections,
        *_index(connections[:, _VARIABLE], len(sizes)),
        *_index(connections[:, _SOURCE], len(inputs) + len(off)),
        np.ascontiguousarray(inputs, dtype),
        np.array(off[:hidden_units], dtype),
        len(off),
        form.cases.points[order].astype(np.float64),
        comparisons,
        np.array(bounds, dtype),
    )


def _connections(problem: Problem, numbers: dict[Variable, int]) -> tuple[Array, list[int], list[int]]:
    """The connections, their factors, and what each unit gives when it does not fire."""
    ones = problem.integers.inputs.shape[1]  # the signal that the thresholds read
    factors: list[int] = []
    off: list[int] = []
    connections, first_signal = [], 0
    for layer, nodes in zip(problem.network.layers, problem.integers.layers, strict=True):
        first_unit = len(off)
        for number, node in enumerate(nodes):
            starts = list(accumulate(map(len, node.factors), initial=len(factors)))[:-1]
            factors += [factor for each in node.factors for factor in each]
            # The constants of a pooling layer are not among the network's variables, so they get the extra one.
            variables = [numbers.get(each, len(numbers)) for each in node.node.variables]
            for place, window in enumerate(layer.windows):
                unit = first_unit + place * len(nodes) + number
                sources = [*(first_signal + at for at in window), ones]
                connections += [(unit, *rest) for rest in zip(sources, variables, starts, strict=True)]
        off += [-1 if layer.signed else 0] * layer.outputs
        first_signal = ones + 1 + first_unit
    return np.array(connections), factors, off


def _comparisons(
    classes: list[tuple[slice, list[Term]]], first_output: int, largest_excess: int
) -> tuple[Array, list[int]]:
    """The comparisons and their bounds. `first_output` is the number of the last layer's first unit."""
    widest = 2 * largest_excess + 1  # A bound beyond every difference of two sums need not be any wider.
    comparisons, bounds = [], []
    for cases, terms in classes:
        for term in terms:
            for clause_number, clause in enumerate(term.clauses, 1):
                for number, (output, rival, bound, negated) in enumerate(clause, 1):
                    ends_clause = number == len(clause)
                    ends_term = ends_clause and clause_number == len(term.clauses)
                    rival_unit = _NO_RIVAL if rival is None else first_output + rival
                    comparisons.append(
                        (cases.start, cases.stop, first_output + output, rival_unit, negated, ends_clause, ends_term)
                    )
                    bounds.append(max(-widest, min(bound, widest)))
    return np.array(comparisons, np.int64), bounds


def _index(keys: Array, size: int) -> tuple[Array, Array]:
    """Where each key's entries start, and the positions of the entries, sorted by key."""
    order = keys.argsort(kind="stable")
    return keys[order].searchsorted(np.arange(size + 1)), order


@compiled
def _move(tables: Tables, ranks: Array, variable: int, rank: int, signals: Array, sums: Array, stale: Array) -> bool:
    """Give the variable a new rank, and carry the change forward. Returns whether it reached the last layer."""
    links, factors, cases = tables.connections, tables.factors, sums.shape[1]
    for at in range(tables.variable_starts[variable], tables.variable_starts[variable + 1]):
        link = tables.by_variable[at]
        unit, source, start = links[link, _UNIT], links[link, _SOURCE], links[link, _FIRST_FACTOR]
        change = factors[start + rank] - factors[start + ranks[variable]]
        for case in range(cases):
            sums[unit, case] += change * signals[source, case]
        stale[unit] = True
    ranks[variable] = rank

    changes = len(signals) - 1  # the last row is scratch space
    for unit in range(len(tables.off)):
        if not stale[unit]:
            continue
        stale[unit] = False
        own, off, flipped = len(tables.inputs) + unit, tables.off[unit], False
        for case in range(cases):
            signal = np.float32(1) if sums[unit, case] >= np.float32(FIRES) else off
            signals[changes, case] = signal - signals[own, case]
            flipped |= signal != signals[own, case]
            signals[own, case] = signal
        if not flipped:
            continue
        for at in range(tables.signal_starts[own], tables.signal_starts[own + 1]):
            link = tables.by_signal[at]
            reader, weight = links[link, _UNIT], factors[links[link, _FIRST_FACTOR] + ranks[links[link, _VARIABLE]]]
            for case in range(cases):
                sums[reader, case] += weight * signals[changes, case]
            stale[reader] = True
    reached = False
    for unit in range(len(tables.off), tables.units):
        reached |= stale[unit]
        stale[unit] = False
    return reached


@compiled
def _earned(tables: Tables, sums: Array, clause: Array, term: Array) -> float:
    """The points that the rows earn. `clause` and `term` are scratch arrays, left all false and all true."""
    total, table = 0.0, tables.comparisons
    for at in range(len(table)):
        start, stop, rival, negated = table[at, _START], table[at, _STOP], table[at, _RIVAL], table[at, _NEGATED] == 1
        own, bound = sums[table[at, _OUTPUT], start:stop], tables.bounds[at]
        if rival == _NO_RIVAL:
            for case in range(len(own)):
                clause[case] |= (own[case] >= bound) != negated
        else:
            other = sums[rival, start:stop]
            for case in range(len(own)):
                clause[case] |= (own[case] - other[case] >= bound) != negated
        if table[at, _ENDS_CLAUSE]:
            for case in range(len(own)):
                term[case] &= clause[case]
                clause[case] = False
        if table[at, _ENDS_TERM]:
            points = tables.points[start:stop]
            for case in range(len(own)):
                total += points[case] * term[case]
                term[case] = True
    return total


@compiled
def cool(tables: Tables, seed: int, moves: int, hot: float, cold: float, goal: float) -> tuple[Array, float, int]:
    """Run one chain from random weights, with the temperature falling geometrically. It stops at the goal.

    Returns the best ranks seen, their score, and the number of moves made.
    """
    np.random.seed(seed)
    sizes, links, inputs = tables.sizes, tables.connections, tables.inputs
    cases, free = inputs.shape[1], np.flatnonzero(sizes > 1)
    ranks = np.array([np.random.randint(size) for size in sizes])
    signals = np.zeros((len(inputs) + len(tables.off) + 1, cases), inputs.dtype)
    signals[: len(inputs)] = inputs
    sums = np.zeros((tables.units, cases), inputs.dtype)
    for unit, source, variable, start in links:
        sums[unit] += tables.factors[start + ranks[variable]] * signals[source]
    # The hidden signals are still 0. With every unit stale, a move that changes nothing works them out.
    stale, clause, term = np.ones(tables.units, np.bool_), np.zeros(cases, np.bool_), np.ones(cases, np.bool_)
    _move(tables, ranks, 0, ranks[0], signals, sums, stale)
    earned, paid, nonzero = _earned(tables, sums, clause, term), 0.0, 0.0
    for variable, rank in enumerate(ranks):
        paid += tables.costs[variable, rank]
        nonzero += tables.nonzero[variable, rank]

    best, best_score, temperature, cooling = ranks.copy(), -np.inf, hot, (cold / hot) ** (1 / moves)
    for move in range(moves):
        if nonzero <= tables.nonzero_limit and earned - paid > best_score:
            best[:], best_score = ranks, earned - paid
        if best_score >= goal or not len(free):
            return best, best_score, move + 1
        temperature *= cooling
        variable = free[np.random.randint(len(free))]
        size, old = sizes[variable], ranks[variable]
        # Half the moves go to a neighbouring value, and half to any other.
        kind = np.random.randint(4)
        if kind == 0:
            new = (old - 1) % size
        elif kind == 1:
            new = (old + 1) % size
        else:
            new = (old + 1 + np.random.randint(size - 1)) % size
        more_nonzero = tables.nonzero[variable, new] - tables.nonzero[variable, old]
        if more_nonzero > 0 and nonzero >= tables.nonzero_limit:
            continue
        extra_cost, new_earned = tables.costs[variable, new] - tables.costs[variable, old], earned
        if _move(tables, ranks, variable, new, signals, sums, stale):
            new_earned = _earned(tables, sums, clause, term)
        # A random start may have too many non-zero weights, and a move that removes one is then always taken.
        is_repair = more_nonzero < 0 and nonzero > tables.nonzero_limit
        gain = new_earned - earned - extra_cost
        if is_repair or gain >= 0 or np.random.random() < np.exp(gain / temperature):
            earned, paid, nonzero = new_earned, paid + extra_cost, nonzero + more_nonzero
        else:
            _move(tables, ranks, variable, old, signals, sums, stale)
    return best, best_score, moves
