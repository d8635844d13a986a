import os

import pytest
from tables import refusal

from qnnc.diagnostics import Span
from qnnc.errors import LIMIT
from qnnc.files import write_file, write_files


def test_a_failure_part_way_leaves_every_file_as_it_was(tmp_path):
    def pieces():
        yield "half"
        raise LIMIT.error("too much")

    (first := tmp_path / "first").write_text("old")
    refusal(write_files, [(first, "new"), (tmp_path / "second", pieces())])
    assert (list(tmp_path.iterdir()), first.read_text()) == ([first], "old")


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_safe_under_another_name(tmp_path, link):
    (data := tmp_path / "data").write_text("rows")
    link(data, tmp_path / "alias")
    assert refusal(write_file, tmp_path / "alias", "new", [data]).code.name == "overwrites-input"
    assert data.read_text() == "rows"


def test_two_outputs_cannot_share_a_file(tmp_path):
    assert refusal(write_files, [(tmp_path / "a", "1"), (tmp_path / "." / "a", "2")]).code.name == "overwrites-input"


def test_a_replaced_file_keeps_its_mode_and_its_links(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    write_file(link, "größe")
    assert (link.is_symlink(), real.read_text("utf-8"), real.stat().st_mode & 0o777) == (True, "größe", 0o600)


def test_a_diagnostic_sends_no_control_characters_and_clips_a_long_line():
    text = LIMIT.at(Span("f", 1, 5001, 3, "x" * 5000 + "bad\x1b[2J"), "in `a\nb`").render()
    excerpt, caret = text.splitlines()[2:]
    assert "\x1b" not in text and len(excerpt) < 130
    assert excerpt[caret.index("^") : len(caret)] == "bad"


def test_a_dash_never_becomes_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert refusal(write_file, "-", "text").code.name == "cannot-write"
