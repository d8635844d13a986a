"""`goal` and `method`: what a search must achieve, and how it goes about it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import fields, replace
from fractions import Fraction
from typing import Any, NamedTuple, cast

from numpy.typing import NDArray

from qnnc import limits
from qnnc.data.rows import Rows
from qnnc.diagnostics import Collector, Span, counted, did_you_mean, quoted
from qnnc.language import forms
from qnnc.language.builtins import BUILTINS
from qnnc.language.errors import BAD_ARGUMENTS, BAD_GOAL
from qnnc.language.expressions import Scope
from qnnc.language.scoring import Loss
from qnnc.language.values import Share, describe
from qnnc.problem.method import METHODS, Method
from qnnc.problem.network import Network
from qnnc.problem.problem import METRICS, Goal, Metric, Problem
from qnnc.syntax import tree
from qnnc.syntax.numbers import format_number
from qnnc.syntax.tree import Expression


class StatedGoal(NamedTuple):
    """A goal as a program gives it. Its score is a share, since the points depend on the rows and the network."""

    goal: Goal
    share: Fraction
    price: Fraction
    span: Span | None  # where the score is stated
    margin_span: Span | None

    def problem(self, network: Network, rows: Rows, row_weights: NDArray[Any] | None = None) -> Problem:
        if any(self.goal.margins) and not network.layers[-1].nodes:
            message = "the last layer is a pool, which has no sum to keep a margin"
            raise BAD_GOAL.error(message, "end the network with a dense layer", self.margin_span)
        problem = Problem(network, rows, self.goal, row_weights)
        if self.price:
            problem = problem.priced(self.price)
        return problem.asking(math.ceil(self.share * problem.perfect_score))


def check_goal(clauses: Sequence[Expression], scope: Scope, loss: Loss, rows: Rows | None) -> StatedGoal:
    """Read a goal's clauses. `rows` is None after an error in the data, and then only their form is checked."""
    goal, faults, places = Goal("rows", 0, hinge=loss.hinge), Collector(), dict[str, Span]()
    share = Fraction(1)
    for clause in clauses:
        with faults.step():
            name, bound = _sides(clause)
            key = "a score" if name in METRICS else quoted(name)
            if key in places:
                raise forms.duplicate(key, clause.span, places[key])
            places[key] = clause.span
            if name == "nonzero":
                goal = replace(goal, max_nonzero=scope.whole(bound, "the number of non-zero weights"))
            elif name == "margin":
                if (margin := scope.number(bound)) < 0:
                    raise BAD_GOAL.error("a margin cannot be negative", span=bound.span)
                if loss.hinge:
                    raise BAD_GOAL.error("a hinge loss has its own margins", "keep one of the two", clause.span)
                goal = replace(goal, margin=margin)
            else:
                goal = replace(goal, metric=cast(Metric, name))
                share = _share(name, bound, scope, rows)
    faults.finish()
    return StatedGoal(goal, share, loss.price, places.get("a score"), loss.hinge_span or places.get("`margin`"))


def _sides(clause: Expression) -> tuple[str, Expression]:
    if not isinstance(clause, tree.Binary) or not isinstance(clause.left, tree.Name):
        raise BAD_GOAL.error("a goal is a name, a comparison and a bound", "for example: rows >= 98%", clause.span)
    name = clause.left.value
    if name not in BUILTINS["goal"]:
        raise BAD_GOAL.error(
            f"there is no goal on {quoted(name)}", did_you_mean(name, BUILTINS["goal"]), clause.left.span
        )
    operator = "<=" if name == "nonzero" else ">="
    if clause.operator != operator:
        suggestion = f"for example: {BUILTINS['goal'][name].form}"
        raise BAD_GOAL.error(f"a goal on {quoted(name)} is written with `{operator}`", suggestion, clause.span)
    return name, clause.right


def _share(metric: str, bound: Expression, scope: Scope, rows: Rows | None) -> Fraction:
    """How much of a perfect score the goal asks for."""
    value = scope.evaluate(bound)
    if isinstance(value, Share):
        if not 0 <= value.value <= 1:
            raise BAD_GOAL.error("a share lies between 0% and 100%", span=bound.span)
        return value.value
    if metric == "balanced":
        raise BAD_GOAL.error("a balanced goal is a share", "for example: balanced >= 90%", bound.span)
    if not isinstance(value, int | Fraction) or value < 0:
        raise BAD_GOAL.error(f"a goal is a count or a share, not {describe(value)}", span=bound.span)
    # 1.0 is a whole number, but whoever writes it means all the rows, not one.
    if value.denominator != 1 or (value == 1 and isinstance(bound, tree.Number) and "." in bound.spelling):
        share = format_number(value * 100 if value <= 1 else value)
        suggestion = f"for a share, write `{share}%`" if value <= 100 else ""
        raise BAD_GOAL.error(f"a count of {metric} is a whole number", suggestion, bound.span)
    if not rows:
        return Fraction(1)
    suggestion = f"for a share, write `{value}%`" if value <= 100 else "write `100%` for all of them"
    return count_as_share(int(value), metric, rows, suggestion, bound.span)


def count_as_share(count: int, metric: str, rows: Rows, suggestion: str, span: Span | None = None) -> Fraction:
    """A count of right rows or outputs, as a share of them all. `suggestion` is shown if the count is too high."""
    most = len(rows) if metric == "rows" else rows.targets.size
    if count > most:
        raise BAD_GOAL.error(f"the training data has only {counted(most, metric.removesuffix('s'))}", suggestion, span)
    return Fraction(count, most)


def check_method(expression: Expression, scope: Scope) -> Method:
    builtin, positional, named = forms.builtin_call(expression, "method")
    if positional:
        suggestion = f"for example: {builtin.name}({next(iter(builtin.options))} = ...)"
        raise BAD_ARGUMENTS.error("a method's options are given by name", suggestion, positional[0].span)
    options: dict[str, Any] = {}
    for option in fields(METHODS[builtin.name]):
        if value := named.get(option.name):
            what, least, choices = quoted(option.name), option.metadata["least"], option.metadata["choices"]
            if choices:
                options[option.name] = scope.choice(value, what, choices)
            elif least is None:
                options[option.name] = scope.flag(value, what)
            else:
                options[option.name] = scope.whole(value, what, least, limits.METHOD_OPTION)
    method = METHODS[builtin.name](**options)
    if conflict := method.conflict():
        raise BAD_ARGUMENTS.error(conflict, "keep one", expression.span)
    return method
