import openqasm3
import pytest
from programs import lopsided

import qnnc
from qnnc.emit import writer


@pytest.mark.parametrize(
    ("options", "flat"),
    [
        ({"method": "grover(exact = true)"}, True),
        ({"method": "grover(iterations = 100)"}, False),
        ({"method": "grover(iterations = 2)", "optimize": "t"}, False),
        ({"emit": "network"}, False),
    ],
)
def test_the_tree_is_the_reference_parsers(options, flat, monkeypatch):
    monkeypatch.setattr(writer, "LOOP_FROM", 1)
    compiled = qnnc.compile(lopsided(), **options)
    text = compiled.qasm(flat=flat)
    assert compiled.to_openqasm(flat) == openqasm3.parse(text)
    assert ("optimize" in options) == ("for int" in text) == ("reset" in text)
