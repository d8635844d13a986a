"""The evaluator of expressions: constants, value sets, and the rows of a filter or a truth table."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from qnnc import limits
from qnnc.diagnostics import QnncError, Span, did_you_mean, listed, quoted
from qnnc.language import values
from qnnc.language.builtins import BUILTINS
from qnnc.language.errors import BAD_VALUE, DUPLICATE, UNKNOWN_NAME
from qnnc.language.forms import builtin_call, wrong_arguments
from qnnc.language.values import SIGN, Exact, Share, Value, ValueSet, describe, on_numbers, simplest
from qnnc.problem.network import Values
from qnnc.syntax import tree
from qnnc.syntax.numbers import format_number
from qnnc.syntax.tree import Expression

CONSTANTS: dict[str, Value] = {"sign": SIGN, "true": True, "false": False, "step": "step", "argmax": "argmax"}
# A value set is sorted and checked after each operation, so a member counts as several steps. The figure is nominal.
_STEPS_A_MEMBER = 8
_REDUCTIONS = {"sum": values.BINARY["+"], "min": on_numbers(min), "max": on_numbers(max)}
_UNARY_FUNCTIONS = {"abs": on_numbers(abs), "floor": on_numbers(math.floor), "ceil": on_numbers(math.ceil)}


class StepBudget:
    """Counts the arithmetic that one program has asked for, and raises when that passes a limit."""

    def __init__(self) -> None:
        self.steps = 0
        self.row_steps = 0

    def spend(self, steps: int = 0, row_steps: int = 0) -> None:
        self.steps += steps
        self.row_steps += row_steps
        limits.STEPS.check(self.steps)
        limits.ROW_STEPS.check(self.row_steps)


class Scope(NamedTuple):
    """The names that an expression can see. A name that holds an error raises it when it is used."""

    names: Mapping[str, Value | QnncError]
    budget: StepBudget
    folder: Path = Path()  # the paths in `file` statements are relative to this

    @classmethod
    def empty(cls) -> Scope:
        """The scope of an expression that stands outside any program, such as an option's value."""
        return cls({}, StepBudget())

    def with_names(self, more: Mapping[str, Value]) -> Scope:
        return self._replace(names={**self.names, **more})

    def evaluate(self, expression: Expression) -> Value:
        try:
            match expression:
                case tree.Number(_, number, _):
                    return simplest(number)
                case tree.Text(_, text):
                    return text
                case tree.Name(span, name):
                    return self._look_up(name, span)
                case tree.Vector(_, items):
                    members = tuple(map(self.evaluate, items))
                    if any(isinstance(member, tuple) for member in members):
                        raise BAD_VALUE.error("a list cannot hold another list")
                    return members
                case tree.Unary(_, "%", operand):
                    return Share(self.number(operand) / 100)
                case tree.Unary(_, operator, operand):
                    return self._apply(values.UNARY[operator], self.evaluate(operand))
                case tree.Binary(_, operator, left, right) if operator in values.BINARY:
                    return self._apply(values.BINARY[operator], self.evaluate(left), self.evaluate(right))
                case tree.Call():
                    return self._call(expression)
                case tree.Index():
                    return self._index(expression)
                case tree.Range():
                    raise BAD_VALUE.error("a range belongs in `fix`, `prune` or `tie`", "an option is `name = value`")
                case tree.Binary():
                    raise BAD_VALUE.error("a value belongs here", "to compare, write `==`")
            raise BAD_VALUE.error("a value belongs here")
        except QnncError as error:
            raise error.at(expression.span) from None

    def number(self, expression: Expression) -> Fraction:
        value = self.evaluate(expression)
        if not isinstance(value, int | Fraction):
            raise BAD_VALUE.error(f"a number belongs here, not {describe(value)}", span=expression.span)
        return Fraction(value)

    def whole(self, expression: Expression, what: str, least: int = 0, limit: limits.Limit | None = None) -> int:
        value = self.evaluate(expression)
        if not isinstance(value, int) or value < least:
            message = f"{what} must be a whole number from {least} up, not {describe(value)}"
            raise BAD_VALUE.error(message, span=expression.span)
        if limit:
            limit.check(value, expression.span)
        return int(value)

    def flag(self, expression: Expression, what: str) -> bool:
        value = self.evaluate(expression)
        if not isinstance(value, int) or value not in (0, 1):
            raise BAD_VALUE.error(f"{what} must be `true` or `false`, not {describe(value)}", span=expression.span)
        return bool(value)

    def text(self, expression: Expression, what: str) -> str:
        if isinstance(expression, tree.Name) and expression.value not in self.names:
            suggestion = f'put it in quotes: "{expression.value}"'
            raise UNKNOWN_NAME.error(f"{what} must be a string or a constant", suggestion, expression.span)
        value = self.evaluate(expression)
        if not isinstance(value, str):
            raise BAD_VALUE.error(f"{what} must be a string, not {describe(value)}", span=expression.span)
        return value

    def label(self, expression: Expression) -> str:
        """A cell's text: a string, or a number."""
        if isinstance(expression, tree.Name) and expression.value not in self.names:
            return self.text(expression, "a label")
        value = self.evaluate(expression)
        return value.strip() if isinstance(value, str) else format_number(self.number(expression))

    def choice(self, expression: Expression, what: str, choices: Sequence[str]) -> str:
        """One of `choices`, written as a bare word, as a string or as a constant that holds one."""
        value: Value
        if isinstance(expression, tree.Name) and (expression.value in choices or expression.value not in self.names):
            value = expression.value
        else:
            value = self.evaluate(expression)
        if isinstance(value, ValueSet) and value == SIGN:
            value = "sign"
        if not isinstance(value, str) or value not in choices:
            suggestion = did_you_mean(value, choices) if isinstance(value, str) else ""
            raise BAD_VALUE.error(f"{what} must be one of {listed(choices)}", suggestion, expression.span)
        return value

    def value_set(self, expression: Expression) -> Values:
        value = self.evaluate(expression)
        if isinstance(value, int | Fraction):
            return (Fraction(value),)
        if not isinstance(value, ValueSet):
            suggestion = "write int[n], uint[n], sign, levels(...) or one number"
            raise BAD_VALUE.error(f"a value set belongs here, not {describe(value)}", suggestion, expression.span)
        return value.values

    def _look_up(self, name: str, span: Span) -> Value:
        value = self.names.get(name, CONSTANTS.get(name))
        if isinstance(value, QnncError):
            raise value.at(span)
        if value is not None:
            return value
        if name in BUILTINS["values"]:
            raise wrong_arguments(BUILTINS["values"][name], "a size or its values", span)
        known = [*self.names, *CONSTANTS, *BUILTINS["values"]]
        raise UNKNOWN_NAME.error(f"{quoted(name)} is not declared", did_you_mean(name, known), span)

    def _apply(self, function: Callable[..., Exact], *operands: Any) -> Value:
        """Apply a function to numbers, to every row of some columns, or to every member of one value set."""
        if all(isinstance(each, np.ndarray | int | Fraction | str) for each in operands):
            rows = max((len(each) for each in operands if isinstance(each, np.ndarray)), default=0)
            if rows:
                self.budget.spend(row_steps=rows)
                boxed = (np.asarray(each, object) for each in operands)
                return np.asarray(np.frompyfunc(function, len(operands), 1)(*boxed), object)
        sets = [each for each in operands if isinstance(each, ValueSet)]
        if len(sets) != 1:
            return function(*operands)
        (only,) = sets
        self.budget.spend(_STEPS_A_MEMBER * len(only.values))
        return levels([function(*(member if each is only else each for each in operands)) for member in only.values])

    def _call(self, call: tree.Call) -> Value:
        if call.name in ("int", "uint"):
            raise wrong_arguments(BUILTINS["values"][call.name], "its bits in square brackets", call.span)
        if call.name not in BUILTINS["function"] and call.name != "levels":
            suggestion = did_you_mean(call.name, ["levels", *BUILTINS["function"]])
            raise UNKNOWN_NAME.error(f"there is no function called {quoted(call.name)}", suggestion, call.span)
        builtin, positional, _ = builtin_call(call, "values" if call.name == "levels" else "function")
        operands: list[Value] = []
        for argument in positional:
            value = self.evaluate(argument)
            operands += value if isinstance(value, tuple) else [value]
            self.budget.spend(len(value) if isinstance(value, tuple) else 1)
        if call.name in _UNARY_FUNCTIONS:
            if len(operands) != 1:
                raise wrong_arguments(builtin, "one number", call.span)
            return self._apply(_UNARY_FUNCTIONS[call.name], *operands)
        if not operands:
            raise wrong_arguments(builtin, "one number or more", call.span)
        if call.name == "levels":
            return levels(list(map(values.UNARY["+"], operands)))
        first = self._apply(values.UNARY["+"], operands[0])
        return functools.reduce(functools.partial(self._apply, _REDUCTIONS[call.name]), operands[1:], first)

    def _index(self, index: tree.Index) -> Value:
        if len(index.indices) != 1:
            raise BAD_VALUE.error("square brackets take one number here")
        if isinstance(base := index.base, tree.Name) and base.value in ("int", "uint") and base.value not in self.names:
            size = 1 << self.whole(index.indices[0], "the number of bits", 1, limits.WEIGHT_BITS)
            self.budget.spend(size)
            return _whole_numbers(-size // 2 if base.value == "int" else 0, size)
        items = self.evaluate(base)
        if not isinstance(items, tuple):
            raise BAD_VALUE.error(f"only a list has items, and this is {describe(items)}")
        position = self.whole(index.indices[0], "an index")
        if position >= len(items):
            raise BAD_VALUE.error(f"the list has {len(items)} items, numbered from 0", span=index.indices[0].span)
        return items[position]


def _whole_numbers(first: int, count: int) -> ValueSet:
    return ValueSet(tuple(map(Fraction, range(first, first + count))))


def levels(members: Sequence[Exact]) -> ValueSet:
    """The value set of these numbers, which must all differ."""
    limits.WEIGHT_BITS.check((len(members) - 1).bit_length())
    ordered = sorted(members)
    for low, high in itertools.pairwise(ordered):
        if low == high:
            message = f"the value {quoted(format_number(low))} comes twice in a value set"
            raise DUPLICATE.error(message, "list each value once: all are equally likely")
    return ValueSet(tuple(map(Fraction, ordered)))
