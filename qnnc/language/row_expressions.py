"""Expressions over rows: truth tables, and the filter `where`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qnnc import limits
from qnnc.data.categories import label_matches
from qnnc.data.column import Column
from qnnc.data.errors import NO_ROWS, UNSEEN_CATEGORY
from qnnc.data.missing import complete_rows
from qnnc.data.table import TEXT, Table
from qnnc.diagnostics import did_you_mean, quoted
from qnnc.language import forms
from qnnc.language.errors import AMBIGUOUS_NAME, BAD_VALUE
from qnnc.language.expressions import CONSTANTS, Scope
from qnnc.language.values import Value, describe, simplest
from qnnc.syntax import tree
from qnnc.syntax.numbers import format_number
from qnnc.syntax.tree import Expression, Statement

_SPELLED = np.frompyfunc(lambda value: value if isinstance(value, str) else format_number(value), 1, 1)


def truth_table(statement: Statement, scope: Scope) -> tuple[Table, list[str]]:
    """The table, with its first bit changing slowest, and the names of its results."""
    groups = [_bits(statement, argument, scope) for argument in statement.arguments]
    names = [name for _, members in groups for name in members]
    limits.TRUTH_BITS.check(len(names), statement.span)
    count = 1 << len(names)
    scope.budget.spend(row_steps=count * (len(names) + len(statement.results)))
    limits.COLUMNS.check(len(names) + len(statement.results))
    columns = {name: (np.arange(count) >> place & 1).astype(object) for place, name in enumerate(reversed(names))}
    lists: dict[str, Value] = {name: tuple(columns[each] for each in members) for name, members in groups if name}
    cells, results = [columns[name] for name in names], []
    for number, result in enumerate(statement.results):
        name, expression = forms.assignment(result) or (None, result)
        value = _over_rows(expression, scope, {**columns, **lists}, count)
        if not isinstance(value, np.ndarray | int | Fraction):
            raise BAD_VALUE.error(f"a truth table's result is a number, not {describe(value)}", span=expression.span)
        cells.append(np.broadcast_to(np.asarray(_SPELLED(value), object), count))
        default_name = "y" if len(statement.results) == 1 else f"y{number}"
        results.append(name.value if name else default_name)
    place, every = statement.span, (*names, *results)
    if repeated := next((name for name, uses in Counter(every).items() if uses > 1), None):
        raise forms.duplicate(f"the name {quoted(repeated)}", place, place)
    matrix = np.stack([each.astype(TEXT) for each in cells]).T
    table = Table(place.file, every, matrix, np.full(count, place.line), line_text=lambda _: place.text, ratios=True)
    return table, results


def _over_rows(expression: Expression, scope: Scope, columns: Mapping[str, Any], rows: int) -> Value:
    """Evaluate an expression on all the rows. One row is tried first, to refuse too much work before it is done."""
    first = {
        name: tuple(c[:1] for c in each) if isinstance(each, tuple) else each[:1] for name, each in columns.items()
    }
    before = scope.budget.row_steps
    scope.with_names(first).evaluate(expression)
    limits.ROW_STEPS.check(before + (scope.budget.row_steps - before) * rows, expression.span)
    return scope.with_names(columns).evaluate(expression)


def _bits(statement: Statement, argument: Expression, scope: Scope) -> tuple[str, list[str]]:
    """The name of a list of bits ("" for a lone bit), and the bits' names. `x[3]` is the list x, of x0, x1 and x2."""
    match argument:
        case tree.Name(_, name):
            return "", [name]
        case tree.Index(_, tree.Name(_, name), (size,)):
            return name, [f"{name}{n}" for n in range(scope.whole(size, "the number of bits", 1, limits.TRUTH_BITS))]
    raise forms.malformed(statement, argument.span)


def filter_rows(
    table: Table, conditions: Sequence[tuple[Expression, Scope]], drop: bool, exact: bool
) -> NDArray[np.bool_]:
    """The rows where every condition holds. Each condition sees only the rows that those before it kept.

    With `drop`, a row that has a missing cell is left out. With `exact`, labels that differ in case or spaces are not
    equal.
    """
    kept = np.ones(len(table), bool)
    for condition, scope in conditions:
        reader = _ConditionReader(table, scope, kept, exact)
        rewritten = reader.rewrite(condition)
        if not reader.columns:
            raise BAD_VALUE.error("this condition names no column", "for example: where age >= 18", condition.span)
        suggestion = "`where` cannot judge such a row: add `drop` to the data set's `missing`"
        complete = complete_rows(reader.columns, (), drop, suggestion)
        kept[kept] = complete
        if complete.any():
            answers = _over_rows(rewritten, scope, dict(reader.values(complete)), int(complete.sum()))
            if not isinstance(answers, np.ndarray) or not set(answers.tolist()) <= {0, 1}:
                raise BAD_VALUE.error("a condition must be true or false", "compare, as in `age >= 18`", condition.span)
            kept[kept] = answers.astype(bool)
        if not kept.any():
            raise NO_ROWS.error("no row meets this condition", span=condition.span)
    return kept


class _ConditionReader:
    """Replaces each use of a column in a condition by a placeholder name, such as `#0`, and gives its values."""

    def __init__(self, table: Table, scope: Scope, kept: NDArray[np.bool_], exact: bool) -> None:
        self.table, self.scope, self.kept, self.exact = table, scope, kept, exact
        self.columns: dict[str, Column] = {}
        self._uses: dict[str, tuple[str, str | None]] = {}  # a column, and the label that it is compared with

    def rewrite(self, expression: Expression) -> Expression:
        match expression:
            case tree.Binary(span, "=", _, _):
                raise BAD_VALUE.error("`=` gives a name, and does not compare", "write `==`", span)
            case tree.Binary(span, operator, left, right):
                if operator in ("==", "!=") and (test := self._label_test(left, right)):
                    return test if operator == "==" else tree.Unary(span, "not", test)
                return tree.Binary(span, operator, self.rewrite(left), self.rewrite(right))
            case tree.Unary(span, operator, operand):
                return tree.Unary(span, operator, self.rewrite(operand))
            case tree.Call(span, name, arguments):
                return tree.Call(span, name, tuple(map(self.rewrite, arguments)))
        column = self._column(expression)
        return self._use(expression, column, None) if column else expression

    def values(self, complete: NDArray[np.bool_]) -> Iterator[tuple[str, Value]]:
        for use, (name, label) in self._uses.items():
            column = self.columns[name].take(complete)
            texts, codes = column.labels
            meanings: list[Any]
            if label is not None:
                meanings = [
                    text == label if self.exact and not column.is_numeric else label_matches(text, label)
                    for text in texts
                ]
            else:
                numbers, first_rows = column.numbers, np.unique(codes, return_index=True)[1]
                meanings = [simplest(Fraction(each, numbers.scale)) for each in numbers.numerators[first_rows].tolist()]
            yield use, np.array(meanings, object)[codes]

    def _label_test(self, left: Expression, right: Expression) -> Expression | None:
        """A placeholder for `column == "label"`, written either way round, or None for any other test.

        A string may be a column's name or a label. It is a label if the other side is the bare name of a column.
        """
        if isinstance(left, tree.Text) and isinstance(right, tree.Name) and self.table.matches(right.value):
            left, right = right, left
        if not (column := self._column(left)):
            return None
        if isinstance(right, tree.Name) and right.value not in self.scope.names and self.table.matches(right.value):
            return None
        if not isinstance(right, tree.Text | tree.Name | tree.Number):
            return None
        label = self.scope.label(right)
        texts = Column.of(self.table, column.position).labels[0]
        if not any(label_matches(text, label) for text in texts) and column.number_in(label) is None:
            message = f"no row has {quoted(label)} in column {quoted(column.name)}"
            raise UNSEEN_CATEGORY.error(message, did_you_mean(label, texts[: limits.CATEGORIES.most]), right.span)
        return self._use(left, column, label)

    def _column(self, expression: Expression) -> Column | None:
        if not isinstance(expression, tree.Name | tree.Text):
            return None
        name = expression.value
        if isinstance(expression, tree.Name) and (name in self.scope.names or name in CONSTANTS):
            if name not in self.table.names:
                return None
            if name in self.scope.names:
                suggestion = f'write "{name}" for the column, or rename the constant'
                raise AMBIGUOUS_NAME.error(f"{quoted(name)} is a column and a constant", suggestion, expression.span)
        position = self.table.index(name, expression.span)
        if (name := self.table.names[position]) not in self.columns:
            self.columns[name] = Column.of(self.table, position).take(self.kept)
        return self.columns[name]

    def _use(self, expression: Expression, column: Column, label: str | None) -> tree.Name:
        self.scope.budget.spend(row_steps=len(column.rows))
        placeholder = f"#{len(self._uses)}"
        self._uses[placeholder] = column.name, label
        return tree.Name(expression.span, placeholder)
