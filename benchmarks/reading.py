"""Times `qnnc check` on generated files, whole process: python benchmarks/reading.py [--rows N ...]"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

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


def measure(program):
    """Wall seconds, CPU seconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "qnnc", "check", program], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    row = "| {} | {:,} | {:.2f} | {:.2f} | {:.0f} |".format
    print("| Input | Rows | Wall s | CPU s | Peak MB |\n| --- | --- | --- | --- | --- |")
    for name, rows in (("xor", 4), ("iris", 150)):
        program = Path(__file__).parents[1] / "examples" / f"{name}.qnn"
        print(row(f"{name}.qnn, best of 5", rows, *min(measure(program) for _ in range(5))))
    with tempfile.TemporaryDirectory() as folder:
        (program := Path(folder, "data.qnn")).write_text(PROGRAM)
        for style, (spell, separator) in STYLES.items():
            for rows in parser.parse_args().rows:
                write_data(Path(folder, "data.csv"), rows, spell, separator)
                print(row(f"CSV of 10 columns, {style}", rows, *measure(program)), flush=True)


if __name__ == "__main__":
    main()
