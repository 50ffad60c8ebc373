"""MASI alpha against nltk's on simulated crowds, and how its time and memory grow.

python -m benchmarks.agreement
"""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import polars as pl
from nltk.metrics import AnnotationTask, masi_distance

import descant

ANSWERS_PER_ITEM = 5


def crowd(answers: int) -> pl.DataFrame:
    """28 labels. nltk cannot compare two empty sets, so those become a label."""
    table = descant.simulate(answers // ANSWERS_PER_ITEM, ANSWERS_PER_ITEM, 200, labels=28).answers
    return table.select("item", "annotator", pl.col("labels").fill_null("").replace("", "label1"))


def timed(work: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """The least processor time, over all threads."""
    times = []
    for _ in range(repeats):
        began = time.process_time()
        result = work()
        times.append(time.process_time() - began)
    return min(times), result


def alpha(answers: Any) -> float:
    return descant.agreement(answers, distance="masi").alpha


def tables(answers: pl.DataFrame) -> Any:
    return descant.agreement(answers, distance="masi").files()


def against_nltk(table: pl.DataFrame) -> None:
    # nltk refuses more than 10,000 distinct sets, so here an answer keeps at most three labels.
    table = table.with_columns(pl.col("labels").str.split("|").list.head(3).list.join("|"))
    task = AnnotationTask([(who, item, frozenset(cell.split("|"))) for item, who, cell in table.rows()], masi_distance)
    slow, theirs = timed(task.alpha, repeats=1)
    print(f"{len(table):,} answers, {len(task.K):,} distinct sets; nltk's alpha alone takes {slow:.1f} s")
    fast, ours = timed(partial(alpha, table))
    print(f"  alpha from a frame: {fast:.3f} s, {slow / fast:,.0f}x (floor 20x, target 100x)")
    print(f"  the two differ by {abs(ours - theirs):.0e}")
    whole, _ = timed(partial(tables, table))
    print(f"  with every table, interval and the labels' reliability: {whole:.2f} s, {slow / whole:,.0f}x")


def growth(table: pl.DataFrame) -> None:
    encoded = descant.read(table)
    seconds, _ = timed(partial(alpha, encoded))
    tracemalloc.start()
    alpha(encoded)
    peak, sets = tracemalloc.get_traced_memory()[1], len(encoded.task.sets)
    tracemalloc.stop()
    print(
        f"{len(table):>9,} answers, {sets:>7,} distinct sets: {seconds:.3f} s, {peak / 1e6:.0f} MB at the peak "
        f"(a table of all pairs: {8 * sets**2 / 1e6:,.0f} MB)"
    )


if __name__ == "__main__":
    for size in (10_000, 100_000, 1_000_000):
        growth(crowd(size))
    against_nltk(crowd(100_000))
