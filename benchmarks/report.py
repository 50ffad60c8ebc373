"""The time of the demo, and the time and size of a report on a million simulated answers.

python -m benchmarks.report
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import descant


def run(name: str, limit: int, out: Path, *arguments: object) -> None:
    began, before = time.perf_counter(), os.times()
    command = [sys.executable, "-m", "descant", *map(str, arguments), "--out", str(out)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    seconds, after = time.perf_counter() - began, os.times()
    processor = after.children_user + after.children_system - before.children_user - before.children_system
    size = (out / "report.html").stat().st_size / 1e6
    print(f"{name}: {seconds:.1f} s of {limit} allowed ({processor:.1f} s of processor time); {size:.2f} MB of 5")


def million(folder: Path, labels: int, annotators: int) -> None:
    crowd = descant.simulate(200_000, 5, annotators, labels=labels, controls=5)
    crowd.write(folder)
    text = pl.format("This is the simulated line {}, which is about as long as a line of dialogue.", "item")
    crowd.items.with_columns(text=text).write_csv(folder / "items.csv")
    inputs = [folder / "answers.csv", "--items", folder / "items.csv", "--controls", folder / "controls.csv"]
    groups = ["--annotators", folder / "truth_annotators.csv", "--by", "kind"]
    run(f"1M answers, {labels} labels, {annotators:,} annotators", 60, folder / "out", "report", *inputs, *groups)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        run("demo", 15, Path(scratch, "demo"), "demo")
        million(Path(scratch), 10, 2_000)
        million(Path(scratch), 28, 100_000)
