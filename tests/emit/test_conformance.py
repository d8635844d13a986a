"""The part of the conformance suite that runs everywhere. `python tests/conformance.py` runs the rest."""

import pytest
from conformance import CONSUMERS, PAGE, TEXTS, check

ALWAYS = ("Qiskit with Aer", "Reference parser", "Braket")


@pytest.mark.parametrize(("consumer", "text"), [(name, text) for name in ALWAYS for text in CONSUMERS[name].takes])
def test_the_consumer_gives_the_right_weights(consumer, text):
    assert check(consumer, text) == ("parses" if consumer == "Reference parser" else "right")


def test_the_table_in_the_docs_lists_what_the_suite_runs():
    lines = PAGE.read_text().splitlines()
    for name, consumer in CONSUMERS.items():
        cells = next(line for line in lines if line.startswith(f"| {name} (")).strip("| ").split(" | ")[1:]
        assert [cell in ("right", "parses") for cell in cells] == [text in consumer.takes for text in TEXTS]
