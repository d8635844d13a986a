"""The arguments that say where sharded work runs, and how much of it may be done."""

from __future__ import annotations

from argparse import ArgumentParser


def add_scheduler_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run the shards on this Dask cluster, not on this machine's cores"
    )


def add_work_limit_argument(parser: ArgumentParser, default: float, past_it: str) -> None:
    parser.add_argument(
        "--work-limit",
        type=float,
        default=default,
        metavar="SECONDS",
        help=f"the most estimated work, in seconds of one core; past it, {past_it} (default: {default})",
    )
