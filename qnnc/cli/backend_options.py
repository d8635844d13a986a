"""The arguments that choose where circuits run."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from qnnc.backends.choosing import choose_backend
from qnnc.backends.protocol import Backend
from qnnc.cli.circuit_options import add_shape_arguments
from qnnc.cli.progress_display import bars_hidden
from qnnc.progress import Progress, silent

if TYPE_CHECKING:
    from concurrent.futures import Executor


def add_backend_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--backend",
        default="exact",
        metavar="NAME",
        help="exact (default), aer, braket, a fake device such as fake_fez, an IBM device, or a Braket device's ARN",
    )
    add_shape_arguments(parser, default=None)
    parser.add_argument("--max-jobs", type=int, default=0, metavar="N", help="send up to N paid jobs without asking")
    parser.add_argument("--jobs-file", metavar="FILE", help="where paid jobs are recorded (default: qnnc-jobs.jsonl)")


def backend_outputs(arguments: Namespace) -> list[str]:
    """The files that the backend may write."""
    return [arguments.jobs_file] if arguments.jobs_file else []


def backend_of(arguments: Namespace, executor: Executor | None = None, progress: Progress = silent) -> Backend:
    return choose_backend(
        arguments.backend,
        optimize=arguments.optimize,
        max_qubits=arguments.max_qubits,
        max_jobs=arguments.max_jobs,
        jobs_file=arguments.jobs_file,
        confirm=_ask if sys.stdin and sys.stdin.isatty() else None,
        tell=lambda text: print(text, file=sys.stderr),
        executor=executor,
        progress=progress,
    )


def _ask(order: str) -> bool:
    with bars_hidden():
        print(f"Send {order}? It may cost money. [y/N] ", end="", file=sys.stderr, flush=True)
        return sys.stdin.readline().strip().lower() in ("y", "yes")
