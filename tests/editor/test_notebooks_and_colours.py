from pathlib import Path

import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from pygments.token import Comment, Error, Keyword, Name, Number, Operator, String

from qnnc.editor.lexer import QnnLexer

CELL = "use logic, networks\nconst n = 2\nsearch s { train perceptron on and(n) }\n"


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = InteractiveShell.instance()
    shell.run_line_magic("load_ext", "qnnc")
    yield shell
    InteractiveShell.clear_instance()


def test_the_magic_checks_keeps_and_trains(shell):
    assert shell.run_cell_magic("qnn", "wide --set n=3", CELL).rows == len(shell.user_ns["wide"].problem.rows) == 8
    assert shell.run_cell_magic("qnn", "--run --seed 1", CELL).found
    with pytest.raises(UsageError, match="<cell>:4:18"):
        shell.run_cell_magic("qnn", "", CELL.replace("perceptron", "percept"))


def test_a_word_is_coloured_by_where_it_stands():
    text = 'dataset d { inputs rows, unit("a # b", bits = 4); where file and x > 9% } # end'
    kinds = {word.strip(): kind for kind, word in QnnLexer().get_tokens(text)}
    assert [kinds[word] for word in ("dataset", "inputs", "where")] == [Keyword] * 3
    assert [kinds[word] for word in ("rows", "file", "unit", "bits")] == [Name, Name, Name.Builtin, Name.Attribute]
    assert [kinds[word] for word in ('"a # b"', "and", "9%", "# end")] == [
        String,
        Operator.Word,
        Number,
        Comment.Single,
    ]


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[2].glob("[es]*/*.qnn")), ids=lambda path: path.name)
def test_the_lexer_takes_the_shipped_programs_whole(path):
    tokens = list(QnnLexer().get_tokens(path.read_text()))
    assert "".join(word for _, word in tokens) == path.read_text()
    assert Error not in {kind for kind, _ in tokens}
