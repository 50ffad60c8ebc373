"""The time of the demo, and the report and the release against `aggregate` on a million simulated answers.

python -m benchmarks.report
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import descant


def processor_seconds(out: Path, *arguments: object) -> float:
    before = os.times()
    command = [sys.executable, "-m", "descant", *map(str, arguments), "--out", str(out)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def page_size(out: Path) -> str:
    return f"a page of {(out / 'report.html').stat().st_size / 1e6:.2f} MB"


def million(folder: Path, labels: int, annotators: int) -> None:
    crowd = descant.simulate(200_000, 5, annotators, labels=labels, controls=5)
    crowd.write(folder)
    text = pl.format("This is the simulated line {}, which is about as long as a line of dialogue.", "item")
    crowd.items.with_columns(text=text).write_csv(folder / "items.csv")
    inputs = [folder / "answers.csv", "--items", folder / "items.csv", "--controls", folder / "controls.csv"]
    with TemporaryDirectory() as out:
        seconds = {
            name: processor_seconds(Path(out, name), name, *inputs) for name in ("aggregate", "report", "release")
        }
        ratios = ", ".join(
            f"{name} {seconds[name] / seconds['aggregate']:.1f} times that" for name in ("report", "release")
        )
        print(
            f"1M answers, {labels} labels, {annotators:,} annotators: aggregate {seconds['aggregate']:.1f} s of "
            f"processor time, {ratios}; {page_size(Path(out, 'report'))}"
        )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        demo = Path(scratch, "demo")
        print(f"demo: {processor_seconds(demo, 'demo'):.1f} s of processor time; {page_size(demo)}")
        million(Path(scratch, "few"), 10, 2_000)
        million(Path(scratch, "many"), 28, 100_000)
