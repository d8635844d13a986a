"""Shards give one result on any executor: threads, processes, and a Dask cluster on loopback that loses a worker."""

import importlib
import logging
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import qnnc
from qnnc.cli.main import main
from qnnc.simulate import shards, work
from qnnc.simulate.shards import map_shards, open_executor

distributed = pytest.importorskip("distributed")

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def cluster():
    # Each node runs an HTTP server, dashboard or not, and by default on every interface.
    loopback = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    worker = {"cls": distributed.Nanny, "options": {**loopback, "nthreads": 1}}
    scheduler = {"cls": distributed.Scheduler, "options": {**loopback, "port": 0}}
    with distributed.SpecCluster({0: worker, 1: worker}, scheduler, silence_logs=logging.CRITICAL) as running:
        yield running


@pytest.fixture
def many_shards(monkeypatch):
    monkeypatch.setattr(work, "SHARD_WORK", 1)
    monkeypatch.setattr(work, "MOST_SHARDS", 24)


def test_results_keep_their_order_past_the_window(monkeypatch):
    monkeypatch.setattr(shards, "IN_FLIGHT", 3)
    reports = []
    assert list(map_shards(abs, range(0, -20, -1), None, lambda *report: reports.append(report))) == list(range(20))
    assert reports[-1] == ("working", 20, 20)


def test_a_failure_is_raised():
    with pytest.raises(ZeroDivisionError):
        list(map_shards(lambda shard: 1 / shard, [1, 0, 2]))


@pytest.mark.usefixtures("many_shards")
def test_any_executor_and_any_number_of_workers(cluster):
    lenses, xor = (qnnc.load(EXAMPLES / name) for name in ("lenses.qnn", "xor.qnn"))
    expected = qnnc.count(lenses), qnnc.verify(xor)
    spawned = multiprocessing.get_context("spawn")
    for opened in (
        ThreadPoolExecutor(1),
        ThreadPoolExecutor(5),
        ProcessPoolExecutor(2, spawned),
        open_executor(cluster.scheduler_address),
    ):
        with opened as executor:
            assert (qnnc.count(lenses, executor=executor), qnnc.verify(xor, executor=executor)) == expected


def test_the_scheduler_option(cluster, capsys):
    with distributed.Client(cluster, set_as_default=False) as client, distributed.get_task_stream(client) as stream:
        assert main(["count", str(EXAMPLES / "xor.qnn"), "--scheduler", cluster.scheduler_address]) == 0
    assert "124" in capsys.readouterr().out
    assert stream.data


@pytest.mark.usefixtures("many_shards")
def test_a_worker_killed_mid_run(cluster, monkeypatch):
    # A narrow window, so that most shards are yet to run when the worker dies.
    monkeypatch.setattr(shards, "IN_FLIGHT", 6)
    task = qnnc.load(EXAMPLES / "lenses.qnn")
    victim, killed_at = next(iter(cluster.workers.values())).pid, []

    def kill(label, done, total):
        if done == 3:
            os.kill(victim, signal.SIGKILL)
            killed_at.append(done / total)

    with open_executor(cluster.scheduler_address) as executor:
        assert qnnc.count(task, executor=executor, progress=kill) == qnnc.count(task)
    assert killed_at[0] < 0.5


def test_workers_without_the_code_are_an_error_not_a_traceback(cluster):
    with pytest.raises(qnnc.QnncError, match="could not finish"), open_executor(cluster.scheduler_address) as executor:
        list(map_shards(importlib.import_module, ["a_module_that_no_worker_has"], executor))


def test_no_scheduler_at_the_address(monkeypatch):
    monkeypatch.setattr(shards, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(qnnc.QnncError, match="no Dask scheduler"), open_executor(address):
            pass


def test_a_small_count_loads_neither_numba_nor_dask():
    code = "import sys, qnnc; qnnc.count(qnnc.load(sys.argv[1])); assert not {'numba', 'dask'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code, EXAMPLES / "lenses.qnn"], check=True)


def test_overlapping_callers_leave_the_blas_threads_as_they_were():
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        first, second = (map_shards(abs, [1, 2]) for _ in range(2))
        assert (next(first), next(second), *first, *second) == (1, 1, 2, 2)
        assert threadpool_info() == before
