"""Balanced tuples for best-worst scaling and pairs.

The design is cyclic. The items stand round a circle in random order, and a pattern of K places is turned to each of
the N positions. So every item is in every position of the tuple equally often. How often two items meet depends only
on the distance between them, and the patterns are chosen to use all distances evenly.
"""

import math

import numpy as np
import polars as pl

from descant.core.arrays import Ints
from descant.core.errors import InputError, option
from descant.study.items import opaque_ids

# The field's 2N tuples of four show each item this often.
APPEARANCES = 8
MAX_TUPLES = 5_000_000
# The search tries fewer patterns for more items, where almost any is good.
SEARCH_WORK, FEWEST_TRIES, MOST_TRIES = 1_000_000, 20, 1_000


def shortcomings(patterns: Ints, items: int) -> tuple[bool, int, float]:
    """Whether some items are never linked, how unevenly pairs meet, and the mean variance of a difference of scores."""
    distances = (patterns[:, :, None] - patterns[:, None, :]).ravel() % items
    meetings = np.bincount(distances[distances > 0], minlength=items)
    if math.gcd(items, *distances.tolist()) > 1:
        return True, 0, 0
    # The graph of meetings is circulant, so the eigenvalues of its Laplacian are a Fourier transform away.
    eigenvalues = meetings.sum() - np.fft.rfft(meetings).real[1:]
    return False, int((meetings**2).sum()), float((1 / eigenvalues).mean())


def best_patterns(items: int, size: int, count: int, random: np.random.Generator) -> Ints:
    """(count, size) places on the circle, found by moving one at a time."""
    best = np.array([random.choice(items, size, replace=False) for _ in range(count)])
    best[0] = random.permutation(size) if shortcomings(best, items)[0] else best[0]  # neighbours link everything
    least = shortcomings(best, items)
    for _ in range(np.clip(SEARCH_WORK // items, FEWEST_TRIES, MOST_TRIES)):
        trial, row, place = best.copy(), random.integers(count), random.integers(items)
        if place not in trial[row]:
            trial[row, random.integers(size)] = place
            if (found := shortcomings(trial, items)) <= least:
                best, least = trial, found
    return best


def balanced_members(items: int, size: int, per_item: int | None, seed: int) -> Ints:
    """(tuples, size) item numbers: `per_item` times as many tuples as items, less any that repeat another."""
    count = per_item or max(math.ceil(APPEARANCES / size), 2)
    if items < size:
        raise InputError(f"A tuple shows {size} items, and there are only {items}. Lower {option('tuple_size')}.")
    if items * count > MAX_TUPLES or count > items * APPEARANCES:
        most = min(MAX_TUPLES // items, items * APPEARANCES)
        raise InputError(f"{items:,} items can have at most {most:,} tuples each. Lower {option('tuples_per_item')}.")
    random = np.random.default_rng(seed)
    places = (best_patterns(items, size, count, random)[:, None] + np.arange(items)[:, None]).reshape(-1, size) % items
    sets = pl.DataFrame(np.sort(places, axis=1), orient="row")
    distinct = sets.with_row_index().unique(sets.columns, keep="first").sort(sets.columns)["index"].to_numpy()
    return np.asarray(random.permutation(items)[places[random.permutation(distinct)]])


def balanced_tuples(ids: pl.Series, size: int, per_item: int | None, seed: int) -> pl.DataFrame:
    """The table of tuples.csv: item, then item1 to itemK."""
    members = balanced_members(len(ids), size, per_item, seed)
    table = pl.DataFrame({f"item{n + 1}": ids.gather(members[:, n]) for n in range(size)})
    names = table.select(pl.concat_str(pl.all(), separator="|")).to_series()
    return table.insert_column(0, opaque_ids(names, "tuple").alias("item"))
