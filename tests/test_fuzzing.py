import itertools

import pytest
from fuzzing import TARGETS, fuzz


@pytest.mark.parametrize("target", TARGETS)
def test_a_seeded_slice_ends_in_results_or_diagnostics(target, tmp_path):
    cases = list(itertools.islice(fuzz(target, 0, tmp_path), 400))
    assert [report for _, report in cases if report] == []
    outcomes = {outcome for outcome, _ in cases}
    assert "accepted" in outcomes and len(outcomes) > 3
