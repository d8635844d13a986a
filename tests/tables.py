"""Small programs around one data set, and their rows as exact values."""

from fractions import Fraction

import pytest

import qnnc


def load_dataset(statements, folder="."):
    return qnnc.loads(f"use networks\ndataset d {{\n{statements}\n}}\nsearch s {{ train mlp on d }}", folder=folder)


def load_table(folder, content, statements, name="d.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return load_dataset(f'file "{name}"\n{statements}', folder)


def inputs_of(rows):
    return [
        [Fraction(value, scale) for value, scale in zip(row, rows.scales, strict=True)] for row in rows.inputs.tolist()
    ]


def meaning(rows):
    return inputs_of(rows), rows.targets.astype(int).tolist()


def refusal(function, *arguments, **options):
    """The first diagnostic of a call that must fail."""
    with pytest.raises(qnnc.QnncError) as caught:
        function(*arguments, **options)
    return caught.value.diagnostics[0]
