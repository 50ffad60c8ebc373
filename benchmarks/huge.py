"""`descant aggregate` on a Parquet file that is streamed: time and peak memory, at a tenth of the size and in full."""

import argparse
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
SINGLE = ("mv", "dawid-skene", "truth")


def save(folder, answers, model, same_annotators):
    """A few simulated crowds of a million answers, repeated under new ids for items, documents and annotators."""
    task = {"kind": "single", "labels": 5} if model in SINGLE else {}
    crowds = [
        descant.simulate(BLOCK_ANSWERS // PER_ITEM, PER_ITEM, ANNOTATORS, seed=seed, **task)
        for seed in range(DISTINCT_BLOCKS)
    ]
    tables = {
        "answers": [c.answers.select("item", "annotator", "labels").sample(fraction=1, shuffle=True) for c in crowds],
        "items": [c.items.select("item", "document", "position", "speaker") for c in crowds],
    }
    for name, blocks in tables.items():
        copies = [
            blocks[n % DISTINCT_BLOCKS]
            .lazy()
            .with_columns(
                pl.col("^(item|document)$") + f"-{n}",
                pl.col("^annotator$") + f"-{n % (2 * DISTINCT_BLOCKS) if same_annotators else n}",
            )
            for n in range(answers // BLOCK_ANSWERS)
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


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.huge", description=__doc__)
    parser.add_argument("--answers", type=int, default=100_000_000)
    parser.add_argument("--model", choices=("crowd", *SINGLE), default="crowd")
    parser.add_argument("--iterations", type=int)
    parser.add_argument("--same-annotators", action="store_true", help="20,000 at both sizes, not one for 500 answers")
    options, times = parser.parse_args(), {}
    fitting = ["--model", options.model, *(["--iterations", str(options.iterations)] if options.iterations else [])]
    runs = {"answers alone": []} | ({} if options.model in SINGLE else {"with items": ["--items", "items.parquet"]})
    for size in options.answers // 10, options.answers:
        with TemporaryDirectory() as scratch:
            save(Path(scratch), size, options.model, options.same_annotators)
            for name, words in runs.items():
                seconds, peak = measure(scratch, *fitting, *words)
                growth = f", {seconds / times[name]:.1f} times the time of a tenth" if name in times else ""
                times[name] = seconds
                print(f"{size:,} simulated answers, {name}: {seconds:.0f} s, {peak:.2f} GiB{growth}", flush=True)


if __name__ == "__main__":
    main()
