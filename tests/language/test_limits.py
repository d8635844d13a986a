import pytest
from tables import load_dataset, load_table, refusal

import qnnc
from qnnc import limits

SEARCH = "use logic, networks\nsearch s {{ train {} }}"
PAST = {
    "source": (limits.SOURCE_BYTES, "#" * (limits.SOURCE_BYTES.most + 1)),
    "brackets": (limits.NESTING, "const a = " + "(" * 100_000),
    "blocks": (limits.NESTING, "a {" * 100_000),
    "operators": (limits.NESTING, "const a = " + "1 + " * 100_000),
    "chains of chains": (limits.NESTING, "const a = " + "(" * 50 + "1" + (" + 1" * 50 + ")") * 50),
    "exponent": (limits.DIGITS, "const a = 1e-999999999"),
    "digits": (limits.DIGITS, "const a = " + "9" * 5000),
    "power": (limits.DIGITS, "const a = 9 ** 9 ** 9"),
    "squares": (limits.DIGITS, "const a0 = 9\n" + "".join(f"const a{n + 1} = a{n} * a{n}\n" for n in range(99))),
    "value sets": (limits.STEPS, "const a = int[16]" + " + 1" * 20),
    "bits": (limits.WEIGHT_BITS, SEARCH.format("mlp(weights = int[999999]) on xor")),
    "nodes": (limits.NODES, SEARCH.format("mlp(1e9) on xor")),
    "weights": (limits.WEIGHTS, SEARCH.format("deep(2000, 2000) on xor")),
    "qubits": (limits.WEIGHT_QUBITS, SEARCH.format("mlp(2000) on xor")),
    "generated rows": (limits.TRUTH_BITS, SEARCH.format("mlp on parity(64)")),
    "truth steps": (
        limits.ROW_STEPS,
        f"dataset d {{ truth x[16] -> max({'sum(x), ' * 99}) }}\n" + SEARCH.format("mlp on d"),
    ),
    "from itself": (limits.IMPORT_DEPTH, "dataset d { from d }\n" + SEARCH.format("mlp on d")),
}


@pytest.mark.parametrize("name", PAST)
def test_past_a_limit(name):
    limit, text = PAST[name]
    fault = refusal(qnnc.loads, text)
    assert limit.what in fault.message and fault.span.file == "<program>"


@pytest.mark.parametrize("form", ["abs({})", "-{}", "({})", "[{}][0]", "1 * ({})"])
def test_the_deepest_expression_allowed_can_be_evaluated(form):
    text = "1"
    for _ in range(limits.NESTING.most // 2 - 2):
        text = form.format(text)
    assert load_dataset(f"truth a -> abs({text})").problem.rows.targets.all()


def test_a_long_run_of_comments_inside_brackets():
    assert load_dataset("truth a -> (a" + " # note\n" * 20_000 + ")").problem.rows.targets.sum() == 1


def test_too_deep_a_chain_of_modules(tmp_path):
    for number in range(40):
        (tmp_path / f"m{number}.qnn").write_text(f'use "m{number + 1}.qnn"')
    assert limits.IMPORT_DEPTH.what in refusal(qnnc.load, tmp_path / "m0.qnn").message


@pytest.mark.parametrize(
    ("limit", "text"),
    [
        (limits.ROWS, "a,y\n" + "1,0\n" * limits.ROWS.most),
        (limits.COLUMNS, "a,y" + ",z" * limits.COLUMNS.most),
        (limits.CATEGORIES, "a,y\n" + "".join(f"{number},0\n" for number in range(5000))),
    ],
    ids=["rows", "columns", "categories"],
)
def test_too_large_a_table(tmp_path, limit, text):
    assert limit.what in refusal(load_table, tmp_path, text, "inputs onehot(a); targets y").message
