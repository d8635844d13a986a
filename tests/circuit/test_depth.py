import random

import pytest
from dense import unrolled

from qnnc.circuit.circuit import Block, Circuit, Register, Repeat, Run
from qnnc.circuit.cost import Cost, cost_of
from qnnc.circuit.depth import circuit_cost

QUBITS = 7
REGISTERS = (Register("anc", range(QUBITS), "ancillas", ("",)),)


def random_run(rng, length):
    kinds = rng.choices([("h", 1), ("t", 1), ("cx", 2), ("erase", 3)], (3, 3, 3, rng.randint(0, 1)), k=length)
    return Run("stage", [(name, tuple(rng.sample(range(QUBITS), arity)), 0.0) for name, arity in kinds])


def test_an_erasure_is_four_statements_and_one_conditional_cz():
    gates = [("t", (2,), 0.0), ("erase", (0, 1, 2), 0.0), ("t", (0,), 0.0), ("p", (3,), 0.1)]
    assert cost_of(gates) == Cost(gates=7, cx=1, t=2, rotations=1, erasures=1, toffolis=0, depth=5, t_depth=2)


@pytest.mark.parametrize("seed", range(150))
def test_repeats_cost_what_their_unrolling_does(seed):
    rng = random.Random(seed)
    inner = Repeat(Block("inner", (random_run(rng, rng.randint(0, 14)),)), rng.randint(1, 60))
    body = Block("", (random_run(rng, 25), Repeat(Block("outer", (inner, random_run(rng, 3))), rng.randint(1, 9))))
    assert circuit_cost(Circuit(REGISTERS, body)) == cost_of(unrolled(body))


def test_a_vast_repeat_is_not_unrolled():
    step = Block("step", (Run("stage", [("t", (0,), 0.0), ("cx", (0, 1), 0.0), ("h", (5,), 0.0)]),))
    cost = circuit_cost(Circuit(REGISTERS, Block("", (Repeat(step, 10**30),)), measured=(1,)))
    assert (cost.depth, cost.t_depth, cost.cx) == (2 * 10**30 + 1, 10**30, 10**30)


@pytest.mark.parametrize("seed", range(30))
def test_a_shared_block_costs_what_its_gates_do_in_every_circuit(seed):
    rng = random.Random(seed)
    shared = Block("shared", (random_run(rng, 120),))
    for extra in (0, 0, 3, 1, 0):
        registers = (Register("anc", range(QUBITS + extra), "ancillas", ("",)),)
        last_qubit = Run("stage", [("cx", (0, QUBITS + extra - 1), 0.0)] * rng.randrange(2))
        body = Block("", (random_run(rng, rng.choice((0, 4))), shared, last_qubit, shared, shared, Repeat(shared, 5)))
        assert circuit_cost(Circuit(registers, body)) == cost_of(unrolled(body))
