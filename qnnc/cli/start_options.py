"""The arguments that start a search from a trained network."""

from __future__ import annotations

from argparse import ArgumentParser


def add_start_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--start", metavar="MODEL.json", help="begin from this model's weights")
    parser.add_argument("--radius", type=int, metavar="R", help="keep each weight within R values of the start's")
