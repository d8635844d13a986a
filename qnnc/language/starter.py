"""`qnnc init`: a commented program for a data file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from qnnc import limits
from qnnc.data.categories import merge_similar
from qnnc.data.column import Column
from qnnc.data.encoders import Encoder, Plain, Unit, suggest_encoder
from qnnc.data.missing import Statistic, fill_for
from qnnc.data.reading import read_file
from qnnc.data.surveying import crowded_quartiles, named_table, why_useless
from qnnc.data.table import Table
from qnnc.diagnostics import Span, counted, listed, printable, quoted
from qnnc.errors import CANNOT_WRITE
from qnnc.files import PathLike, check_outputs, write_file
from qnnc.language.datasets import check_dataset
from qnnc.language.errors import NOTHING_TO_LEARN
from qnnc.language.loading import Program
from qnnc.problem import bounds
from qnnc.problem.problem import Rows
from qnnc.syntax.numbers import format_number
from qnnc.syntax.words import spell_name, spell_string

ROWS_FOR_HOLDOUT = 40
ENOUGH_TRAINING_ROWS = 5000  # every step and every circuit grows with the rows
MOST_NUMBERED_CLASSES = 12  # a target of more different numbers is a measurement
NAMES_BEFORE_STAR = 6
WEIGHT_BITS, INPUT_BITS = 3, 4


@dataclass(frozen=True)
class Starter:
    """A program that `init` wrote."""

    path: Path | None
    text: str
    choices: tuple[str, ...]  # what was decided about the data, as the program's comments say


def init(
    data: PathLike,
    target: str | None = None,
    output: PathLike | None = None,
    *,
    sheet: str | None = None,
    decimal: str = "",
    overwrite: bool = False,
) -> Starter:
    """Write a program that trains on a data file as it stands.

    `target` is a column's name, or its number from 1; the default is the last. `output` defaults to the file's name
    with `.qnn`, in the current folder; with "-" nothing is written. `sheet` and `decimal` are as in a data set.
    """
    path = None if output == "-" else Path(output or f"{Path(data).stem}.qnn")
    folder = path.parent if path else Path()
    if path and not overwrite and os.path.isfile(path):  # noqa: PTH113 (false, not an error, for too long a name)
        raise CANNOT_WRITE.error(f"{path} already exists", "choose another name with -o, or replace it with --force")
    check_outputs([path], [data])
    grid = replace(read_file(data, [target] if target else [], sheet), decimal=decimal)
    table, has_header = named_table(grid, target)
    settings = [("file", spell_string(_relative(Path(data), folder)), "")]
    settings += [(word, spell_string(value), "") for word, value in (("sheet", sheet), ("decimal", decimal)) if value]
    if not has_header:
        settings.append(("columns", _wrapped(table.names), "The file has no header, so its columns are numbered."))
    settings += _table_settings(table, _target_position(table, target))
    text = _dataset_block(Path(data).name, settings)

    module = Program.from_text(text, str(path), folder).main
    dataset = check_dataset(module.declared("dataset")["data"], module.scope)
    text += _search_blocks(dataset.prepared.rows)
    if path:
        write_file(path, text, [data])
    return Starter(path, text, tuple(comment for _, _, comment in settings if comment))


def _target_position(table: Table, target: str | None) -> int:
    if target is None:
        return max(position for position, name in enumerate(table.names) if name)
    if not table.matches(target) and re.fullmatch("[0-9]{1,9}", target) and 1 <= int(target) <= table.width:
        return int(target) - 1
    return table.index(target)


def _table_settings(table: Table, target_position: int) -> Iterator[tuple[str, str, str]]:
    """Each statement's word, its arguments, and its comment."""
    groups, used = dict[type[Encoder], list[str]](), list[Column]()
    target = Column.of(table, target_position)
    target_setting = _target(target)
    for position, name in enumerate(table.names):
        if name and position != target_position:
            column = Column.of(table, table.index(name)).take(~target.missing)
            if reason := why_useless(column):
                yield "ignore", spell_name(name), f"{quoted(name)} is left out: it {reason}."
                continue
            known = column.take(~column.missing)
            kind = suggest_encoder(known if known.is_measurement else merge_similar(known), is_target=False)
            if kind is Unit and (cuts := crowded_quartiles(known)):
                splits = (f"above({spell_name(name)}, {format_number(cut)})" for cut in cuts)
                comment = f"Most values of {quoted(name)} crowd together, so its quartiles are inputs too."
                yield "inputs", ", ".join([_encoded(Unit, spell_name(name)), *splits]), comment
            else:
                groups.setdefault(kind, []).append(name)
            used.append(column)
        elif position != target_position and (table.cells[:, position] != "").any():
            yield "", "", f"Column {position + 1} is left out: it has no name, like a column of row names or ids."
    if not used:
        raise NOTHING_TO_LEARN.error(
            f"{table.source} has no column to learn {quoted(target.name)} from", span=Span(table.source)
        )
    largest = max(groups.values(), key=len, default=[])
    for kind, names in groups.items():
        columns = "*" if names is largest and len(names) > NAMES_BEFORE_STAR else _wrapped(names)
        yield "inputs", _encoded(kind, columns), f"`*` is every other column: {listed(names, 3)}." * (columns == "*")
    yield "targets", *target_setting
    yield from _cleaning(used, target)
    if len(table) >= ROWS_FOR_HOLDOUT:
        share = min(max(25, 100 - 100 * ENOUGH_TRAINING_ROWS // len(table)), 99)
        comment = "These rows are kept from training, to show how the network does on new ones."
        yield "holdout", f"{share}%, seed = 0", comment + " The rest are plenty." * (share > 25)


def _encoded(kind: type[Encoder], columns: str) -> str:
    return {Plain: columns, Unit: f"unit({columns}, bits = input_bits)"}.get(kind, f"{kind.kind}({columns})")


def _target(column: Column) -> tuple[str, str]:
    known, name = merge_similar(column.take(~column.missing)), spell_name(column.name)
    labels = known.labels[0]
    if reason := why_useless(known):
        message = f"the target {quoted(column.name)} {reason}"
        raise NOTHING_TO_LEARN.error(message, "choose another column with --target", Span(column.table.source))
    if len(labels) > MOST_NUMBERED_CLASSES and known.is_measurement:
        middle = known.number_in(fill_for(known, Statistic.MEDIAN, labels=False)) or 0
        low, high = known.numbers.extremes
        value = format_number(middle if middle < high else (low + high) / 2)
        return (
            f"above({name}, {value})",
            f"The target {quoted(column.name)} is a measurement, so it is split at {value}.",
        )
    kind = suggest_encoder(known, is_target=True)
    comment = f"The target is {quoted(column.name)}: {listed(sorted(labels), 4)}."
    return _encoded(kind, name), comment


def _cleaning(inputs: Sequence[Column], target: Column) -> Iterator[tuple[str, str, str]]:
    if gaps := sum(int(column.missing.sum()) for column in inputs):
        comment = f"{counted(gaps, 'missing input')}: each takes its column's median, or its commonest label."
        yield "missing", "fill(median)", comment
    if gaps := int(target.missing.sum()):
        yield "missing", "drop", f"{counted(gaps, 'row')} with no target: left out."
    for column in (each.take(~each.missing) for each in (*inputs, target)):
        if not column.is_numeric and (changed := merge_similar(column).cells != column.cells).any():
            spellings = f"{quoted(column.cells[changed][0])} and {quoted(merge_similar(column).cells[changed][0])}"
            yield (
                "labels",
                "merge",
                f"Labels that differ only in case or spaces, such as {spellings}, are taken as one.",
            )
            return


def _dataset_block(file: str, settings: Sequence[tuple[str, str, str]]) -> str:
    lines = [f"# A network for {printable(file)}. Train it with `qnnc run`; try other sizes with `--set hidden=5`.", ""]
    if any("input_bits" in arguments for word, arguments, _ in settings if word == "inputs"):
        lines += [f"const input_bits = {INPUT_BITS}    # a number is scaled to 0..1, and rounded to this many bits", ""]
    lines.append("dataset data {")
    for word, arguments, comment in settings:
        lines += [f"    # {printable(comment)}"] * bool(comment) + [f"    {word:<7} {arguments}"] * bool(word)
    return "\n".join([*lines, "}", ""])


def _search_blocks(rows: Rows) -> str:
    (count, inputs), outputs = rows.inputs.shape, rows.targets.shape[1]
    hidden = max(
        1, min(max(3, outputs + 1), (limits.WEIGHT_QUBITS.most // WEIGHT_BITS - outputs) // (inputs + outputs + 1))
    )
    limits.WEIGHT_QUBITS.check(WEIGHT_BITS * (hidden * (inputs + 1) + outputs * (hidden + 1)))
    baseline, ceiling = bounds.baseline(rows), bounds.ceiling(rows)
    share = 100 * baseline // count + 1
    goal = f"{share}%" if share * count <= 100 * ceiling else min(baseline + 1, ceiling)
    return f"""
const hidden = {hidden}        # nodes in the hidden layer
const bits   = {WEIGHT_BITS}        # qubits for each weight

network net {{
    layer hidden = dense(hidden, weights = int[bits])
    layer out    = dense(outputs, weights = int[bits])
}}

search fit {{
    train  net on data
    # Always giving the commonest answer gets {baseline / count:.1%} of the training rows right.
    goal   rows >= {goal}
    # Each epoch is a Grover search over part of one node. `improve` goes on past the goal, and keeps the best.
    method piecewise(epochs = 4000, qubits = 10, improve = true)
}}
"""


def _relative(data: Path, folder: Path) -> str:
    real, base = data.parent.resolve() / data.name, folder.resolve()
    is_far = data.is_absolute() and not real.is_relative_to(base)
    return (real if is_far else Path(os.path.relpath(real, base))).as_posix()


def _wrapped(names: Sequence[str]) -> str:
    lines = [", ".join(map(spell_name, names[first : first + 10])) for first in range(0, len(names), 10)]
    return ",\n            ".join(lines)
