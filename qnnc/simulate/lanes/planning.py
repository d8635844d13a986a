"""Count by running the compiled oracle's steps on every weight vector."""

from __future__ import annotations

import math
from concurrent.futures import Executor
from functools import partial

from qnnc.data.rows import group_rows
from qnnc.diagnostics import QnncError
from qnnc.problem.problem import Problem
from qnnc.progress import Progress
from qnnc.simulate.lanes.netlist import Netlist
from qnnc.simulate.lanes.running import GATE_LANES_PER_NANOSECOND
from qnnc.simulate.lanes.sweeping import Sweeps
from qnnc.simulate.lanes.tracing import trace
from qnnc.simulate.vectors import radices
from qnnc.simulate.work import SECOND, Count, Meter, Plan

SYNTHESIS_WORK = 50_000  # for each gate


def least_lanes_work(problem: Problem) -> float:
    """A low guess, with no synthesis: one gate for every second weight qubit on each row."""
    network, distinct_rows = problem.network, int(group_rows(problem.rows.inputs).max()) + 1
    if network.space.bit_length() > 256:
        return math.inf
    gates = distinct_rows * (1 + network.weight_qubits / 2)
    return SECOND / 2 + gates * (SYNTHESIS_WORK + network.space / GATE_LANES_PER_NANOSECOND)


def plan_lanes(problem: Problem, meeting: bool = True) -> Plan:
    from qnnc.synth.choosing import synthesize

    try:
        computation = synthesize(problem, "t")
    except QnncError:  # too large to compile, which need not stop a count by behaviours
        return Plan(math.inf, None)
    netlist = Netlist(problem.network.weight_qubits)
    marks = trace(netlist, computation).marks
    sweeps = Sweeps(netlist.program([marks ^ (not meeting)]), radices(problem.network))

    def count(meter: Meter, executor: Executor | None, progress: Progress) -> Count:
        tally = sweeps.tally(executor, progress, "counting")
        return Count(int(tally.sum()), "the compiled oracle on every code", partial(sweeps.draw, tally, 0))

    return Plan(sweeps.work, count)
