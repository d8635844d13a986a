"""The netlist's arithmetic, both ways of running it, and counting by the compiled steps."""

import random

import numpy as np
import pytest
from strategies import dense, random_problem, rows

from qnnc.diagnostics import QnncError
from qnnc.problem.problem import Goal, Problem
from qnnc.simulate.arrays import unpack
from qnnc.simulate.bitsliced import sweeping
from qnnc.simulate.bitsliced.annealing import anneal
from qnnc.simulate.bitsliced.counting import cheapest_in_lanes, plan_lanes
from qnnc.simulate.bitsliced.netlist import Netlist
from qnnc.simulate.bitsliced.running import all_cases, as_planes, run
from qnnc.simulate.solutions import find_solutions
from qnnc.simulate.vectors import meeting, numbered, radices
from qnnc.simulate.work import COUNTING, Effort, Meter

BITS = numbered([2] * 12, np.arange(4096)).T.astype(bool)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_random_circuits(seed, compiled):
    rng, netlist = random.Random(seed), Netlist(12)
    known = [(0, np.zeros(4096, bool)), *zip(netlist.inputs, BITS, strict=True)]
    for _ in range(300):
        picked = [(rng.choice(rng.choice((known, known[-3:]))), rng.getrandbits(1)) for _ in range(3)]
        signals = [signal ^ negate for (signal, _), negate in picked]
        a, b, c = (value ^ bool(negate) for (_, value), negate in picked)
        known += zip(netlist.add(*signals), (a ^ b ^ c, a & b | b & c | a & c), strict=True)
        known += [(netlist.toffoli(*signals), a & b ^ c), (netlist.xor(*signals[:2]), a ^ b)]
    signals, values = zip(*rng.sample(known, 40), strict=True)
    found = run(netlist.program(signals), as_planes(BITS[:11, :2048]), np.array([[0], [1]], bool), compiled)
    assert (np.hstack(list(unpack(found, 2048))) == values).all()


@pytest.mark.parametrize("reach", [3, 1000, 10**30])
def test_sums_lose_no_carry(reach):
    rng, netlist = random.Random(reach), Netlist(12)
    coefficients, least = [rng.randint(-reach, reach) for _ in range(12)], rng.randint(-reach, reach)
    terms, width = list(zip(coefficients, netlist.inputs, strict=True)), reach.bit_length()
    program = netlist.program([netlist.reaches(terms, least), *netlist.total(terms, least, width)])
    reached, *bits = unpack(run(program, as_planes(BITS), compiled=True)[0], 4096)
    sums = np.array(coefficients, object) @ BITS
    assert (reached == (sums >= least)).all()
    assert (sum(bit.astype(object) << place for place, bit in enumerate(bits)) == (sums + least) % 2**width).all()


@pytest.mark.parametrize("seed", range(25))
def test_counting_by_either_circuit(seed, monkeypatch):
    monkeypatch.setattr(sweeping, "LANES_PER_SWEEP", 64)
    problem = random_problem(seed, max_qubits=10)
    met = meeting(problem, numbered(radices(problem.network), np.arange(problem.network.space)))
    for wanted in (True, False):
        for plan in (plan_lanes(problem, wanted), cheapest_in_lanes(problem, wanted, 0)):
            count = plan.run(Meter(), COUNTING)
            assert count.total == (met == wanted).sum()
            if count.total:
                assert (meeting(problem, count.draw(np.random.default_rng(0), 20)) == wanted).all()


def test_a_refusal_waits_for_no_synthesis(monkeypatch):
    monkeypatch.delattr("qnnc.synth.objectives.synthesize")
    rng = np.random.default_rng(0)
    data = rows(rng.integers(16, size=(100, 7)).tolist(), rng.integers(2, size=100).tolist())
    with pytest.raises(QnncError, match="work-limit"):
        find_solutions(Problem(dense(7, (1,), range(-8, 8)), data, Goal("rows", 80)), Effort(40))


def test_a_node_too_wide_for_a_table_is_counted_in_lanes():
    # Of 23 signs, those with more plus than minus.
    solutions = find_solutions(Problem(dense(23, (1,), (-1, 1), (0,)), rows([[1] * 23], [1]), Goal("rows", 1)))
    assert (solutions.count, solutions.hits.counted_by) == (2**22, "the network's netlist on every code")
    assert all(sum(weights[0][0]) > 0 for weights in solutions.draw(np.random.default_rng(0), 10))


@pytest.mark.parametrize("inputs", [0, 3, 12])
def test_all_cases_holds_each_setting_of_the_inputs(inputs):
    assert (unpack(all_cases(inputs), 1 << inputs) == BITS[:inputs, : 1 << inputs]).all()


@pytest.mark.parametrize("blocks", [1, 8, 9, 19])
def test_the_compiled_loop_agrees_with_numpy_on_any_number_of_blocks(blocks):
    netlist = Netlist(5)
    program = netlist.program(netlist.total(zip((3, -5, 7, 1, 2), netlist.inputs, strict=True), 6, 5))
    planes = as_planes(np.random.default_rng(blocks).random((4, 2048 * blocks)) < 0.5)
    constants = np.array([[0], [1]], bool)
    assert (run(program, planes, constants, compiled=True) == run(program, planes, constants, compiled=False)).all()


def test_annealing_finds_a_rare_solution():
    inputs = numbered([2] * 3, np.arange(8))
    problem = Problem(dense(3, (3, 1), (-2, -1, 0, 1)), rows(inputs.tolist(), inputs.sum(axis=1) % 2), Goal("rows", 8))
    assert meeting(problem, anneal(problem, np.random.default_rng(0))[:1]).all()
    assert meeting(problem, anneal(problem, np.random.default_rng(0), enough=5)[:5]).all()


@pytest.mark.parametrize("seed", range(10))
def test_fusing_xors_keeps_the_outputs_and_saves_gates(seed):
    rng, netlist = random.Random(seed), Netlist(6)
    signals = list(netlist.inputs)
    for _ in range(200):
        a, b, c = (rng.choice(pool) ^ rng.randrange(2) for pool in (signals[-2:], signals, signals))
        signals.append(rng.choice([netlist.xor(a, b), netlist.xor(a, c), netlist.toffoli(a, b), *netlist.add(a, b, c)]))
    plain, fused = (netlist.program(signals[::25], fuse_xors) for fuse_xors in (False, True))
    planes = as_planes(numbered([2] * 6, np.arange(64)).T.astype(bool))
    assert (run(plain, planes) == run(fused, planes)).all()
    assert len(fused.gates) < len(plain.gates)
