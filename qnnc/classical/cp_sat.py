"""A problem as an integer program, for OR-Tools' CP-SAT solver."""

from __future__ import annotations

import math
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import Any

from qnnc.classical.attempts import Attempt, SolverTime, time_solver
from qnnc.extras import require
from qnnc.limits import Limit
from qnnc.problem.integers import FIRES, Comparison, ScaledNode, Term
from qnnc.problem.network import Variable
from qnnc.problem.problem import Problem

MODEL_SIZE = Limit(5_000_000, "products of a weight and an input in a model for CP-SAT", "use fewer rows")
MODEL_BITS = Limit(60, "bits in a sum for CP-SAT", "round the inputs with `bits`")
MOST_RUNS = 9
_POLLING_SECONDS = 0.02
# The solver's settings. Clause learning alone is several times quicker than the defaults on small networks.
LEAN = {"num_workers": 1, "linearization_level": 0, "cp_model_presolve": False, "cp_model_probing_level": 0}
# Local search alone suits many rows of numbers.
LOCAL_SEARCH = {"num_workers": 1, "use_ls_only": True}
# The fewest workers with which the solver runs its whole portfolio, local search included.
PORTFOLIO = {"num_workers": 8}


def time_cp_sat(problem: Problem, seconds: float) -> SolverTime:
    """The quickest of three settings, which each get up to `seconds`. Building the model is not charged."""
    model = _Model(problem)
    timings = []
    for settings in (LEAN, LOCAL_SEARCH, PORTFOLIO):
        timings.append(time_solver(problem, partial(model.solve, settings), range(MOST_RUNS), seconds))
        if timings[-1].proved_none:
            return timings[-1]
        if timings[-1].solved:
            seconds = timings[-1].spent  # settings that need longer cannot be quicker
    # A setting that was cut short may have had one lucky run, so the number of solutions comes first.
    return max(timings, key=lambda timing: (timing.solved, -timing.spent))


class _Model:
    """An integer for each variable, and a Boolean for each hidden node on each row and for each term of the score."""

    def __init__(self, problem: Problem) -> None:
        self._cp = require("ortools.sat.python.cp_model", "ortools")
        _check_size(problem)
        self._problem, self._form, self._model = problem, problem.integers, self._cp.CpModel()
        self._integers: dict[Variable, tuple[Any, list[int], int]] = {}
        score = self._sum(self._points()) - self._sum(self._looked_up(self._form.prices))
        if self._form.nonzero:
            self._model.add(self._sum(self._looked_up(self._form.nonzero)) <= self._form.nonzero_limit)
        self._model.add(score >= problem.goal.at_least)

    def solve(self, settings: Mapping[str, object], seed: int, seconds: float) -> Attempt:
        solver = self._cp.CpSolver()
        for name, value in {**settings, "random_seed": seed, "catch_sigint_signal": False}.items():
            setattr(solver.parameters, name, value)
        status, spent = _solve_within(solver, self._model, seconds)
        if status not in (self._cp.OPTIMAL, self._cp.FEASIBLE):
            return Attempt(None, spent, proved_none=status == self._cp.INFEASIBLE)
        values = []
        for variable in self._problem.network.variables:
            integer, domain, _ = self._integer(variable)
            values.append(variable.values[domain.index(solver.value(integer))])
        return Attempt(self._problem.network.nest(values), spent)

    def _integer(self, variable: Variable) -> tuple[Any, list[int], int]:
        """The solver's integer for a variable, its domain, and the denominator that makes the values whole."""
        if variable not in self._integers:
            denominator = math.lcm(*(value.denominator for value in variable.values))
            domain = [int(value * denominator) for value in variable.values]
            integer = self._model.new_int_var_from_domain(self._cp.Domain.from_values(domain), "")
            self._integers[variable] = integer, domain, denominator
        return self._integers[variable]

    def _points(self) -> list[Any]:
        """Add the network on each distinct input, and return the points that each term earns."""
        layers, points = self._problem.network.layers, []
        for inputs, cases in self._form.by_input():
            signals: list[Any] = inputs
            off = 0
            for layer, nodes in zip(layers, self._form.layers, strict=True):
                patches = [[signals[at] for at in window] for window in layer.windows]
                excesses = [self._excess(node, patch, off) for patch in patches for node in nodes]
                if layer is not layers[-1]:
                    signals, off = list(map(self._fires, excesses)), -1 if layer.signed else 0
            points += [gain * self._earned(term, excesses) for terms, gain in cases for term in terms]
        return points

    def _excess(self, node: ScaledNode, patch: list[Any], off: int) -> Any:
        """The node's sum less its threshold, as a linear expression.

        An input is a number in the first layer. Later it is a Boolean, which stands for `off` where it is false.
        """
        factors, parts = [], []
        for variable, multiplier, signal in zip(node.node.variables, node.multipliers, [*patch, 1], strict=True):
            integer, domain, denominator = self._integer(variable)
            if isinstance(signal, int):
                factors.append(multiplier // denominator * signal)
                parts.append(integer)
            else:
                reach = max(-domain[0], domain[-1])
                product = self._model.new_int_var(-reach, reach, "")
                self._model.add(product == integer).only_enforce_if(signal)
                self._model.add(product == off * integer).only_enforce_if(~signal)
                factors.append(multiplier // denominator)
                parts.append(product)
        return self._cp.LinearExpr.weighted_sum(parts, factors)

    def _fires(self, excess: Any) -> Any:
        fires = self._model.new_bool_var("")
        self._model.add(excess >= FIRES).only_enforce_if(fires)
        self._model.add(excess < FIRES).only_enforce_if(~fires)
        return fires

    def _earned(self, term: Term, excesses: list[Any]) -> Any:
        """A Boolean that implies the term. Points are only ever wanted, so the converse is not needed."""
        earned = self._model.new_bool_var("")
        for clause in term.clauses:
            if len(clause) == 1:
                self._require(clause[0], excesses, earned)
                continue
            choices = [self._model.new_bool_var("") for _ in clause]
            for comparison, choice in zip(clause, choices, strict=True):
                self._require(comparison, excesses, choice)
            self._model.add_bool_or(choices).only_enforce_if(earned)
        return earned

    def _require(self, comparison: Comparison, excesses: list[Any], condition: Any) -> None:
        """Make the comparison hold wherever the condition does."""
        output, rival, bound, negated = comparison
        lead = excesses[output] if rival is None else excesses[output] - excesses[rival]
        widest = 2 << MODEL_BITS.most  # a margin may be far wider than any sum
        bound = max(-widest, min(bound, widest))
        self._model.add(lead < bound if negated else lead >= bound).only_enforce_if(condition)

    def _looked_up(self, tables: dict[Variable, list[int]]) -> list[Any]:
        """For each variable, the entry of its table that its value has."""
        entries = []
        for variable, table in tables.items():
            integer, domain, _ = self._integer(variable)
            entries.append(self._model.new_int_var(min(table), max(table), ""))
            self._model.add_allowed_assignments([integer, entries[-1]], list(zip(domain, table, strict=True)))
        return entries

    def _sum(self, parts: list[Any]) -> Any:
        return self._cp.LinearExpr.sum(parts)


def _solve_within(solver: Any, model: Any, seconds: float) -> tuple[Any, float]:
    """The status, and the processor time.

    The solver's own limit is on the clock, which would give it less than annealing gets on a busy machine. So it runs
    in a thread, and this one stops it, at the limit or after Ctrl-C.
    """

    def timed() -> tuple[Any, float]:
        started = time.process_time()
        return solver.solve(model), time.process_time() - started

    deadline = time.process_time() + seconds
    with ThreadPoolExecutor(1) as pool:
        solving = pool.submit(timed)
        try:
            while wait([solving], _POLLING_SECONDS).not_done and time.process_time() < deadline:
                pass
        finally:
            while not solving.done():  # a request to stop is lost if the search has not yet begun
                solver.stop_search()
                wait([solving], _POLLING_SECONDS)
    return solving.result()


def _check_size(problem: Problem) -> None:
    form, layers = problem.integers, problem.network.layers
    products = sum(len(layer.windows) * len(node.variables) for layer in layers for node in layer.operators)
    MODEL_SIZE.check(products * form.distinct_inputs)
    MODEL_BITS.check(max(form.largest_excess, problem.perfect_score - problem.lowest_score).bit_length())
