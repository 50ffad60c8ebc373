"""Five questions against one: processor seconds from a file of simulated answers to written tables.

python -m benchmarks.questions
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import descant

QUESTIONS, REPEATS = 5, 3


def processor_time() -> float:
    children = os.times()
    return time.process_time() + children.children_user + children.children_system


def command(answers: Path, out: Path) -> None:
    subprocess.run(
        [sys.executable, "-m", "descant", "aggregate", answers, "--out", out], check=True, capture_output=True
    )


def library(function):
    return lambda answers, out: function(answers).write(out)


JOBS = {"command": command} | {
    f.__name__: library(f) for f in (descant.aggregate, descant.next_items, descant.agreement)
}


def seconds(function, answers: Path) -> float:
    def once() -> float:
        with TemporaryDirectory() as out:
            began = processor_time()
            function(answers, Path(out))
            return processor_time() - began

    return min(once() for _ in range(REPEATS))


if __name__ == "__main__":
    for items in (400, 40_000):
        with TemporaryDirectory() as scratch:
            one, five = Path(scratch, "one.csv"), Path(scratch, "five.csv")
            table = descant.simulate(items, 5, annotators=max(20, items // 100)).answers
            table.write_csv(one)
            pl.concat(table.with_columns(question=pl.lit(f"q{n}")) for n in range(QUESTIONS)).write_csv(five)
            for name, function in JOBS.items():
                alone, together = seconds(function, one), seconds(function, five)
                print(f"{name:12}{len(table):>8,} each: one {alone:.3f} s, five {together / alone:.1f}x")
