"""How near a run's sampled gates are to the sum over all its circuits.

python benchmarks/run_gates.py [NAME ...] [--seeds N]
"""

import argparse
import statistics
import tempfile
from unittest import mock

from problems import labelled, task
from timing import call, print_table

import qnnc
from qnnc.search.circuit_dump import CircuitDump
from qnnc.search.run_gates import assemble_round

HINGE = "piecewise(loss = hinge, folds = 0, epochs = 16)"
RUNS = {
    "xor": lambda: (task("xor"), "piecewise"),
    "lenses": lambda: (task("lenses"), "piecewise(epochs = 25)"),
    "iris": lambda: (task("iris"), "piecewise(epochs = 12)"),
    "best": lambda: (task("xor"), "best"),
    "hinge": lambda: (qnnc.from_data(*labelled(5, 60, 6, 8), hidden=[], weights="int[6]"), HINGE),
}


def full_sum(search, method, seed):
    """The CX gates of every circuit that `keep_circuits` would write."""
    counts = []

    def count(_, name, problem, schedule, is_step, caption):
        if schedule.iterations:
            assembler = assemble_round(problem, is_step, "balanced", None)
            counts.append(assembler.search(schedule).counts.cx)

    with mock.patch.object(CircuitDump, "_write", count), tempfile.TemporaryDirectory() as folder:
        qnnc.run(search, method=method, seed=seed, keep_circuits=folder)
    return sum(counts)


def rows(names, seeds):
    yield "run", "circuits", "compiled", "mean error", "worst error", "CPU seconds"
    for name in names:
        search, method = RUNS[name]()
        timed = [call(qnnc.run, search, method=method, seed=seed, gates=True) for seed in range(seeds)]
        gates = [result.gates for _, _, result in timed]
        errors = [each.total.cx / full_sum(search, method, seed) - 1 for seed, each in enumerate(gates)]
        circuits, compiled = (statistics.mean(getattr(each, key) for each in gates) for key in ("circuits", "compiled"))
        seconds = statistics.mean(cpu for _, cpu, _ in timed)
        errors = f"{statistics.mean(map(abs, errors)):.1%}", f"{max(errors, key=abs):+.1%}"
        yield f"{name}, `{method}`", round(circuits), round(compiled), *errors, f"{seconds:.1f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(RUNS))
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    print_table(rows(arguments.names, arguments.seeds))
