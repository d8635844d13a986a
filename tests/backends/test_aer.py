from collections import Counter

import numpy as np
import pytest
from programs import example, lopsided, random_task, ternary_or
from scipy.stats import chi2_contingency

import qnnc
from qnnc.backends.choosing import choose_backend
from qnnc.circuit.schedule import Schedule

SHOTS = 3000


def alike(first, second):
    """Whether two samples could come from one distribution."""
    tallies = Counter(first), Counter(second)
    table = [[tally[outcome] for outcome in tallies[0] | tallies[1]] for tally in tallies]
    return len(table[0]) == 1 or chi2_contingency(table).pvalue > 1e-4


@pytest.mark.parametrize("seed", range(12))
def test_the_exact_backend_has_aers_distribution(seed):
    problem, rng = random_task(seed, max_qubits=5, max_rows=4).problem, np.random.default_rng(seed)
    samplers = [choose_backend(name).open(problem) for name in ("exact", "aer")]
    for schedule in (Schedule(1 + seed % 3), Schedule(2, ((0.9, 2.0), (2.5, 1.2)))):
        exact, aer = (sampler.measure(schedule, rng, SHOTS) for sampler in samplers)
        assert None not in aer and alike(exact, aer)


def test_that_comparison_can_fail():
    sampler, rng = choose_backend("aer").open(ternary_or().problem), np.random.default_rng(0)
    assert not alike(sampler.measure(Schedule(2), rng, SHOTS), sampler.measure(Schedule(3), rng, SHOTS))


def test_quantum_counting_has_the_exact_backends_distribution():
    rng = np.random.default_rng(0)
    assert alike(
        *(choose_backend(name).measure_counting(lopsided().problem, 4, rng, SHOTS) for name in ("exact", "aer"))
    )


@pytest.mark.parametrize(("name", "optimize"), [("aer", None), ("aer", "t"), ("braket", None)])
def test_a_whole_search_on_real_gates(name, optimize):
    result = qnnc.run(
        lopsided(), backend=choose_backend(name, optimize=optimize), method="grover(exact = true)", shots=30
    )
    assert (result.hits, result.backend, result.simulated) == (30, name, True)


def test_a_seed_repeats_the_shots():
    sampler = choose_backend("aer").open(ternary_or().problem)
    first, again, other = (sampler.measure(Schedule(1), np.random.default_rng(seed), 50) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("name", ["aer", "braket"])
def test_too_wide_or_too_long_is_refused(name):
    with pytest.raises(qnnc.QnncError, match=f"needs 68 qubits or more, and {name} holds"):
        choose_backend(name).open(example("hayes_roth").problem)
    with pytest.raises(qnnc.QnncError, match="many hours"):
        qnnc.run(ternary_or(), backend=name, method="grover(iterations = 1000000000000)")


def test_a_failure_that_aer_only_reports_is_raised():
    from qiskit_aer import AerSimulator

    starved = choose_backend(AerSimulator(method="statevector", max_memory_mb=1), optimize="cx", max_qubits=18)
    with pytest.raises(qnnc.QnncError, match=r"job-failed|does-not-fit"):
        qnnc.run(ternary_or(), backend=starved)
