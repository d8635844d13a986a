"""Times `qnnc check` on generated files, whole process: python benchmarks/reading.py [--rows N ...]"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from problems import program
from timing import command, median_command, print_table

PROGRAM = """
use networks
dataset data {
    file "data.csv"
    inputs unit(*, bits = 6), onehot(colour)
    targets binary(class)
    holdout 20%
}
search s { train mlp on data; goal rows >= 30% }
"""
# How the eight columns of numbers are written, and what parts the cells.
STYLES = {
    "three decimals": ("{:.3f}".format, ","),
    "17 digits": (repr, ","),
    "decimal commas": (lambda value: f"{value:.2f}".replace(".", ","), ";"),
}


def write_data(path, rows, spell, separator):
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        print(*"abcdefgh", "colour", "class", sep=separator, file=file)
        for _ in range(rows // 1000):
            labels = rng.choice(["red", "green", "blue"], 1000), rng.choice(["yes", "no"], 1000)
            for numbers, *texts in zip(rng.normal(50, 20, (1000, 8)).tolist(), *labels, strict=True):
                file.write(separator.join([*map(spell, numbers), *texts]) + "\n")


def table(sizes):
    def cells(timing):
        return f"{timing.wall:.2f}", f"{timing.cpu:.2f}", f"{timing.megabytes:.0f}"

    yield "Input", "Rows", "Wall s", "CPU s", "Peak MB"
    for name, rows in (("xor", 4), ("iris", 150)):
        yield f"{name}.qnn, the median of 7", rows, *cells(median_command("check", program(name)))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "data.qnn")).write_text(PROGRAM)
        for style, (spell, separator) in STYLES.items():
            for rows in sizes:
                write_data(Path(folder, "data.csv"), rows, spell, separator)
                yield f"CSV of 10 columns, {style}", f"{rows:,}", *cells(command("check", path))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    print_table(table(parser.parse_args().rows))


if __name__ == "__main__":
    main()
