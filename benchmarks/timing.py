"""Time whole processes as an installed copy would run, and print Markdown tables."""

import os
import sys
import tempfile
import threading
import time
from functools import cache
from subprocess import DEVNULL, PIPE, Popen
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


def python(*words, cap=None, folder=None):
    """One Python process. It keeps its bytecode, as pip does, so the first to import a module is a warm-up."""
    environment = {"PYTHONPYCACHEPREFIX": _bytecode().name, **os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    line, start = [sys.executable, *map(str, words)], time.perf_counter()
    with Popen(line, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL, text=True, env=environment, cwd=folder) as process:
        stopper = threading.Timer(cap, process.kill)
        stopper.start()
        try:
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        finally:
            stopper.cancel()
    wall = time.perf_counter() - start
    status = None if cap and wall >= cap else os.waitstatus_to_exitcode(status)
    return Timing(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, status, output)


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
