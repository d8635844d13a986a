from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qnnc import QnncError
from qnnc.syntax import tree, words
from qnnc.syntax.numbers import format_number, parse_number
from qnnc.syntax.parsing import parse, parse_expression, parser


def shape(node):
    """The tree without its places."""
    if hasattr(node, "span"):
        return (type(node).__name__, *map(shape, node[1:]))
    return tuple(map(shape, node)) if isinstance(node, tuple) else node


def bracketed(node):
    match node:
        case tree.Binary(_, operator, left, right):
            return f"({bracketed(left)} {operator} {bracketed(right)})"
        case tree.Unary(_, operator, operand):
            return f"({operator} {bracketed(operand)})"
    return str(node.value)


PLAIN = "dataset d {\ninputs a, unit(b, bits = 2)\nrows {\n0, -1 -> x\n1, 1 -> y\n}\n}\n"


@pytest.mark.parametrize(
    "text",
    [
        "dataset d { inputs a, unit(b, bits = 2); rows { 0, -1 -> x; 1, 1 -> y } }",
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "  # a comment, with { and (\n\n"),
        PLAIN.replace(", ", ",  # goes on\n\t"),
        PLAIN.replace(" {", "\n{"),
        PLAIN.replace(" {", " # a comment\n# with { in it\n{"),
        PLAIN.replace("(b", "(\nb").replace("2)", "2,\n)"),
        PLAIN.replace(" -> x", '->"x"').replace("\n", ";\n"),
    ],
)
def test_layout_does_not_change_the_tree(text):
    assert shape(parse(text, "p")) == shape(parse(PLAIN, "p"))


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("a or b xor c and not d", "(a or (b xor (c and (not d))))"),
        ("not a + b * c > d", "(not ((a + (b * c)) > d))"),
        ("-2 ** -a ** 2", "(- (2 ** (- (a ** 2))))"),
        ("a - b - c mod 2", "((a - b) - (c mod 2))"),
        ("and and or or not", "((and and or) or not)"),
        ("android or order", "(android or order)"),
    ],
)
def test_precedence(text, meaning):
    assert bracketed(parse_expression(text, "p")) == meaning


def test_spans_count_characters_from_one():
    (statement,) = parse("\n  inputs größe, b + 12", "p.qnn")
    span = statement.arguments[1].span
    assert (span.file, span.line, span.column, span.length) == ("p.qnn", 2, 17, 6)


@pytest.mark.parametrize("name", ["温度", "नाम", "สี", "e\u0301te\u0301"])
def test_a_name_may_hold_marks(name):
    assert parse_expression(name, "p").value == name


def test_a_backslash_escapes_only_quotes_and_itself():
    assert parse_expression(r'"data\new \"x\" \\"', "p").value == 'data\\new "x" \\'


def test_several_syntax_errors_come_at_once():
    with pytest.raises(QnncError) as caught:
        parse("const a = = 1\nconst b = 2\nconst c = 3 4\n", "p")
    assert [each.span.line for each in caught.value.diagnostics] == [1, 3]


@pytest.mark.parametrize("name", ["NAME", "NUMBER"])
def test_the_editors_tokens_are_the_grammars(name):
    pattern = getattr(words, name).replace("(?:", "(").encode().decode("raw_unicode_escape")
    assert pattern == parser().get_terminal(name).pattern.value


@settings(derandomize=True, max_examples=200)
@given(st.one_of(st.fractions(), st.decimals(-(10**9), 10**9, places=7).map(Fraction)))
def test_numbers_survive_text(number):
    assert parse_number(format_number(number)) == number


@pytest.mark.parametrize("text", ["", ".", "-", "1e", "1_000", "0x10", "inf", "1/0", "1.2.3", "--1", "1 2"])
def test_what_is_no_number(text):
    assert parse_number(text) is None
