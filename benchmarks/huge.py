"""`descant aggregate` on a Parquet file that is streamed: time and peak memory, at a tenth of the size and in full.

python -m benchmarks.huge [ANSWERS]
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import polars as pl
import psutil

import descant

BLOCK_ANSWERS = 1_000_000
PER_ITEM = 5
ANNOTATORS = 2_000
DISTINCT_BLOCKS = 5


def save(folder, answers):
    """A few simulated crowds of a million answers, repeated under new ids for items, documents and annotators."""
    crowds = [
        descant.simulate(BLOCK_ANSWERS // PER_ITEM, PER_ITEM, ANNOTATORS, seed=seed) for seed in range(DISTINCT_BLOCKS)
    ]
    tables = {
        "answers": [c.answers.select("item", "annotator", "labels").sample(fraction=1, shuffle=True) for c in crowds],
        "items": [c.items.select("item", "document", "position", "speaker") for c in crowds],
    }
    for name, blocks in tables.items():
        ids = pl.col("^(item|document|annotator)$")
        copies = [
            blocks[n % DISTINCT_BLOCKS].lazy().with_columns(ids + f"-{n}") for n in range(answers // BLOCK_ANSWERS)
        ]
        pl.concat(copies).sink_parquet(folder / f"{name}.parquet")


def measure(folder, *options):
    line = [sys.executable, "-m", "descant", "aggregate", "answers.parquet", "--stream", *options]
    began, peak = perf_counter(), 0
    with psutil.Popen(line, cwd=folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            sleep(0.02)
    if process.returncode:
        raise SystemExit("descant aggregate failed")
    return perf_counter() - began, peak / 2**30


def main(answers):
    times = {}
    for size in answers // 10, answers:
        with TemporaryDirectory() as scratch:
            save(Path(scratch), size)
            for name, options in {"answers alone": [], "with items": ["--items", "items.parquet"]}.items():
                seconds, peak = measure(scratch, *options)
                growth = f", {seconds / times[name]:.1f} times the time of a tenth" if name in times else ""
                times[name] = seconds
                print(f"{size:,} simulated answers, {name}: {seconds:.0f} s, {peak:.2f} GiB{growth}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000_000)
