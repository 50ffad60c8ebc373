"""Highlights on a million words, against a million choices: `python -m benchmarks.highlights`. All is simulated."""

import argparse
import time

import numpy as np
import polars as pl

import descant

WORDS_PER_TEXT = 20


def simulated_highlights(texts, people, seed=0):
    """Answers, items, and the share of the crowd that marks each word. A text has two phrases that may be marked."""
    rng = np.random.default_rng(seed)
    sizes = rng.integers(2, 9, (texts, WORDS_PER_TEXT))
    ends = (sizes + 1).cumsum(axis=1) - 1
    items = pl.DataFrame({"item": range(texts), "text": [" ".join("w" * size for size in row) for row in sizes]})
    first = rng.integers(0, 7, (texts, 2)) + np.array([0, 10])
    last, appeal = first + rng.integers(0, 3, (texts, 2)), rng.beta(0.8, 1.2, (texts, 2))
    place = np.arange(WORDS_PER_TEXT)[:, None]
    truth = (((first[:, None] <= place) & (place <= last[:, None])) * appeal[:, None]).sum(axis=2).ravel()
    item, seat, phrase = np.indices((texts, people, 2)).reshape(3, -1)
    marks = rng.random(len(item)) < appeal[item, phrase]
    start, end = (ends - sizes)[item, first[item, phrase]], ends[item, last[item, phrase]]
    answers = pl.DataFrame({"item": item, "annotator": (item // 20 * 7 + seat) % 1000, "start": start, "end": end})
    return answers.with_columns(pl.when(pl.Series(marks)).then(pl.col("start", "end"))), items, truth


def seconds(job):
    """The least wall and CPU time of three runs."""
    times = []
    for _ in range(3):
        began = time.perf_counter(), time.process_time()
        job()
        times.append((time.perf_counter() - began[0], time.process_time() - began[1]))
    return np.min(times, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--people", type=int, default=3, help="answers to each text")
    options, rng = parser.parse_args(), np.random.default_rng(0)
    answers, items, _ = simulated_highlights(options.size // WORDS_PER_TEXT, options.people)
    item = np.arange(options.size) // 5
    label = np.where(rng.random(options.size) < 0.6, item, rng.integers(0, 6, options.size)) % 6
    choices = pl.DataFrame({"item": item, "annotator": rng.integers(0, 1000, options.size), "labels": label})
    choices = choices.with_columns(pl.format("label{}", "labels").alias("labels"))
    ours = seconds(lambda: descant.aggregate(answers, items).spans)
    theirs = seconds(lambda: descant.aggregate(choices).labels)
    print(f"{options.size:,} words, each seen by {options.people} people, against {options.size:,} choices")
    for clock, one, other in zip(("wall", "CPU"), ours, theirs, strict=True):
        print(f"{clock}: {one:.2f} s against {other:.2f} s, {one / other:.1f} times as long")


if __name__ == "__main__":
    main()
