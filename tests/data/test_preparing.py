from fractions import Fraction as F

import pytest
from tables import inputs_of, load_dataset, load_table, meaning, refusal

GAPS = "a,b,unused,y\n1,x,,0\n?,x,,1\n2,NA,,0\n7.5,y,,1\n2,y,,\n"
PEOPLE = "age,home town,kind,y\n10,Oslo,test,0\n20,Rome,real,1\n30,Oslo,real,0\n40,Bern,real,1\n"
HUNDRED = "n,y\n" + "".join(f"{n},{'a' if n < 80 else 'b'}\n" for n in range(100))


def test_drop_looks_only_at_used_columns_and_says_how_many(tmp_path):
    task = load_table(tmp_path, GAPS, "inputs a, binary(b); targets y; missing drop")
    assert meaning(task.problem.rows) == ([[1, 0], [F(15, 2), 1]], [[0], [1]])
    assert task.notes == ("dropped 3 of 5 rows for a missing cell",)


@pytest.mark.parametrize(
    ("rule", "number"), [("median", 2), ("mean", F(7, 2)), ("mode", 1), ("mode), fill(-1/4, a", F(-1, 4))]
)
def test_fills(tmp_path, rule, number):
    task = load_table(tmp_path, GAPS, f"inputs a, binary(b); targets y; missing fill({rule}), drop")
    assert inputs_of(task.problem.rows) == [[1, 0], [number, 0], [2, 0], [F(15, 2), 1]]
    assert task.notes == ("dropped 1 of 5 rows for a missing cell", "filled 2 missing cells in 2 rows")
    assert inputs_of(task.encoding.encode([[None, "y"]]).rows) == [[number, 1]]


def test_a_target_is_filled_only_by_name(tmp_path):
    use = "inputs a; targets y; missing fill(0)"
    assert refusal(load_table, tmp_path, GAPS, use).code.name == "missing-cell"
    assert len(load_table(tmp_path, GAPS, use + ", fill(1, y)").problem.rows) == 5


def test_star_is_every_column_not_named(tmp_path):
    task = load_table(tmp_path, ",id,a,b,c,y\n0,7,1,2,3,0\n", "inputs c, unit(*); ignore id; targets y")
    assert task.encoding.input_names == ("c", "a", "b")


@pytest.mark.parametrize(
    ("condition", "ages"),
    [
        ("age >= 20 and age mod 20 == 0", [20, 40]),
        ('kind != "test"', [20, 30, 40]),
        ('"home town" == "oslo" or age / 3 > 13.3', [10, 30, 40]),
        ('not "real" == kind', [10]),
        ("age == 20.0", [20]),
        ("y", [20, 40]),
        ("age > 15, abs(age - 30) < 5", [30]),
    ],
)
def test_where(tmp_path, condition, ages):
    task = load_table(tmp_path, PEOPLE, f"inputs age; targets y; where {condition}")
    assert inputs_of(task.problem.rows) == [[age] for age in ages]
    assert task.notes == (f"`where` kept {len(ages)} of 4 rows",)


@pytest.mark.parametrize(
    ("condition", "code"),
    [
        ('kind != "tset"', "unseen-category"),
        ("kind == real", "unknown-name"),
        ("aeg > 1", "unknown-column"),
        ("kind > 1", "not-a-number"),
        ("age = 10", "bad-value"),
        ("age + 1", "bad-value"),
        ("1 < 2", "bad-value"),
        ("age > 99", "no-rows"),
    ],
)
def test_a_filter_that_cannot_be_meant(tmp_path, condition, code):
    assert refusal(load_table, tmp_path, PEOPLE, f"inputs age; targets y; where {condition}").code.name == code


def test_the_hold_out_is_stratified_shuffled_and_seeded(tmp_path):
    def split(seed):
        task = load_table(tmp_path, HUNDRED, f"inputs n; targets binary(y); holdout 25%, seed = {seed}")
        assert (len(task.held_out), task.held_out.targets.sum()) == (25, 5)
        held = task.held_out.inputs[:, 0].tolist()
        assert sorted(held + task.problem.rows.inputs[:, 0].tolist()) == list(range(100))
        return held

    assert split(1) == split(1) != split(2)
    assert split(1)[:4] == [2, 10, 17, 19]  # a seed means the same split in every release


def test_encoders_and_fills_see_only_the_training_rows(tmp_path):
    use = "inputs n, unit(n); targets binary(y); holdout 90%; missing fill(median)"
    task = load_table(tmp_path, HUNDRED, use)
    training = sorted(task.problem.rows.inputs[:, 0].tolist())
    unit = task.encoding.inputs[1]
    assert (unit.low, unit.high) == (training[0], training[-1]) != (0, 99)
    assert task.encoding.fills == {"n": str(training[4])}
    assert all(scaled == (n - unit.low) / (unit.high - unit.low) for n, scaled in inputs_of(task.held_out))


@pytest.mark.parametrize("seed", range(5))
def test_a_rare_category_stays_for_training(seed):
    rows = "rare -> 0; " + "p -> 0; q -> 1; " * 5
    task = load_dataset(f"inputs onehot(a); targets y; holdout 70%, seed = {seed}; rows {{ {rows} }}")
    assert "a=rare" in task.encoding.input_names
