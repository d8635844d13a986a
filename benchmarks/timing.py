"""Time whole processes as an installed copy would run, and print Markdown tables."""

import ast
import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from typing import NamedTuple


class Timing(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # at the peak
    status: int | None  # None: stopped at the cap
    output: str


@cache
def _bytecode():
    return tempfile.TemporaryDirectory(prefix="qnnc-bytecode-")


# A child's peak memory starts at its parent's, so a small process starts and measures it.
_LAUNCHER = """
import resource, subprocess, sys, threading, time
start, cap = time.perf_counter(), float(sys.argv[1]) or None
child = subprocess.Popen(sys.argv[2:], stderr=subprocess.DEVNULL)
(stopper := threading.Timer(cap, child.kill)).start()
status = child.wait()
stopper.cancel()
status = None if cap and time.perf_counter() - start >= cap else status
wall, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
print((wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, status), file=sys.stderr)
"""


def python(*words, cap=None, folder=None, interpreter=sys.executable):
    """One Python process. It keeps its bytecode, as pip does, so the first to import a module is a warm-up."""
    environment = {"PYTHONPYCACHEPREFIX": _bytecode().name, **os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    line = [sys.executable, "-c", _LAUNCHER, str(cap or 0), interpreter, *map(str, words)]
    done = subprocess.run(line, capture_output=True, text=True, env=environment, cwd=folder, check=True)
    return Timing(*ast.literal_eval(done.stderr), done.stdout)


def command(*words):
    """One `qnnc` process, which must succeed."""
    timing = python("-m", "qnnc", *words)
    assert timing.status == 0, words
    return timing


def median_command(*words, times=7):
    command(*words)
    return sorted(command(*words) for _ in range(times))[times // 2]


def call(work, *arguments, **options):
    """Wall seconds, CPU seconds and the result."""
    wall, cpu = time.perf_counter(), time.process_time()
    result = work(*arguments, **options)
    return time.perf_counter() - wall, time.process_time() - cpu, result


def print_table(rows):
    """The first row is the heading. Each row is printed as it comes."""
    for number, row in enumerate(rows):
        print("|", " | ".join(map(str, row)), "|" + ("\n|" + " --- |" * len(row)) * (number == 0), flush=True)
