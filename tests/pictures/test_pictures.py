import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from programs import XOR, task_of

import qnnc
from qnnc.cli.main import main

pytest.importorskip("matplotlib")
EXAMPLES = Path(__file__).parents[2] / "examples"
HOSTILE = "<script>$\\x$&"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.words = [], [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href", "xlink:href")]

    def handle_data(self, data):
        self.words.append(data)


def texts(svg):
    return [each.text for each in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_the_report_is_whole_and_keeps_names_as_text():
    frame = pytest.importorskip("pandas").DataFrame({HOSTILE: [0, 1, 0, 1] * 2, "b\n": [0, 0, 1, 1] * 2})
    task = qnnc.from_data(frame, ["no", "no", "no", "<img src=x>"] * 2, hidden=(), holdout=0.25)
    report = qnnc.report(task)
    page = Page(report.html)
    assert page.tags.count("svg") == 8
    assert not {"script", "img", "link"} & set(page.tags)
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert {HOSTILE, "<img src=x>", "held-out rows", "exact, a classical simulation"} <= set(page.words)
    assert Page(report._repr_html_()).tags == ["iframe"]
    shown = Page(report.result._repr_html_())
    assert HOSTILE in shown.words
    assert set(shown.tags) == {"table", "tr", "th", "td"}


def test_a_goal_with_no_solution_still_gets_a_page():
    report = qnnc.report(task_of(XOR, "layer out = dense(1, weights = int[2])"))
    assert not report.result.found
    assert "piecewise stands in" in report.html
    assert "None of the 64 weight vectors" in report.html


def test_the_report_command_writes_beside_the_user():
    assert main(["report", str(EXAMPLES / "perceptron.qnn"), "--method", "bbht"]) == 0
    assert "1 of 64 meet the goal" in Path("perceptron.html").read_text("utf-8")


def test_a_trained_network_shows_its_weights():
    task = qnnc.load(EXAMPLES / "perceptron.qnn")
    picture = qnnc.draw(qnnc.run(task, seed=0))
    assert sorted(texts(picture.svg())) == sorted(
        ["inputs", "a", "b", "out", "1", "1", "> 1", *task.encoding.output_names]
    )
    assert picture._repr_svg_() == picture.svg()
    assert "out, 6 qubits" in texts(qnnc.draw(task).svg())


@pytest.mark.parametrize(
    ("threshold", "shown"),
    [("999999", "999999"), ("2500000", "≈2.50e+6"), ("-123456", "≈\N{MINUS SIGN}1.23e+5"), ("0.00025", "≈0.00025")],
)
def test_a_long_number_keeps_its_size_in_a_picture(threshold, shown):
    task = task_of(XOR, f"layer out = dense(1, weights = int[2], threshold = {threshold})")
    assert f"> {shown}" in texts(qnnc.draw(task).svg())


def test_a_wide_network_is_a_grid():
    task = qnnc.from_data(np.eye(200), np.arange(200) % 3, hidden=(12,))
    assert len(texts(qnnc.draw(task).svg())) < 200


def test_the_circuits_boxes_add_up_to_one_iteration():
    task = qnnc.load(EXAMPLES / "xor.qnn")
    words = texts(qnnc.draw(task, "circuit").svg())
    assert {"36 iterations", "hidden[1], 6 qubits", "uncompute", "diffuse"} <= set(words)
    costs = [int(found[1].replace(",", "")) for word in words if (found := re.fullmatch(r"(.*) CX", word))]
    assert sum(costs) == qnnc.compile(task, method="grover(iterations = 1)").cost.cx


def test_draw_takes_programs_and_models():
    program = str(EXAMPLES / "perceptron.qnn")
    assert main(["run", program, "--save", "m.json"]) == main(["draw", "m.json", "-o", "m.PNG"]) == 0
    assert Path("m.PNG").read_bytes().startswith(b"\x89PNG")
    assert main(["draw", program, "--circuit"]) == 0
    assert "measure" in texts(Path("perceptron-circuit.svg").read_text("utf-8"))
    assert main(["draw", "m.json", "--circuit"]) == main(["draw", program, "-o", "m.gif"]) == 2


def test_letters_that_a_png_lacks_get_one_note(capsys):
    Path("p.qnn").write_text(
        "use networks\ndataset d { truth 温度 -> 温度 }\nsearch s { train perceptron on d }", "utf-8"
    )
    assert main(["draw", "p.qnn", "-o", "p.png"]) == 0
    assert capsys.readouterr().err.count("not in the PNG's font") == 1


def test_a_nested_report_does_not_pass_the_plain_oracle_off_as_its_own():
    page = Page(qnnc.report(qnnc.load(EXAMPLES / "xor.qnn"), method="grover(nested = true)", optimize="cx").html)
    words = " ".join(page.words)
    assert "For comparison, the plain search's oracle takes" in words
    assert "The gates of the plain search's oracle" in words
    assert "A dot marks" not in words


def test_filters_are_drawn_in_their_own_shape():
    data = qnnc.dataset(np.eye(9, dtype=int), np.arange(9) % 2, shape=(3, 3))
    edge = qnnc.node([11, 12, 13, 14, 15, 16], threshold=7)
    task = qnnc.task([qnnc.conv([edge], kernel=(2, 3)), qnnc.dense(weights="sign")], data)
    drawn = ElementTree.fromstring(qnnc.draw(task).svg()).iter("{http://www.w3.org/2000/svg}text")
    places = {each.text: each for each in drawn}
    assert "threshold 7" in places
    assert places["11"].get("y") == places["13"].get("y") != places["14"].get("y")
    assert places["11"].get("x") == places["14"].get("x")


def test_a_report_of_the_hinge_recipe_explains_its_curve():
    task = qnnc.load(EXAMPLES / "perceptron.qnn", method="piecewise(loss = hinge)")
    report = qnnc.report(task)
    assert report.result.choosing_epochs
    assert "The shaded epochs chose the network" in report.html
    assert f"choosing took {report.result.choosing_epochs:,} epochs" in report.html


def test_a_report_says_how_an_argmax_fires():
    data = qnnc.dataset([[0], [1]], ["a", "b"], targets="onehot")
    task = qnnc.task([qnnc.dense(weights="sign", threshold=0, activation="argmax")], data)
    assert "only the node with the highest sum" in qnnc.report(task).html
