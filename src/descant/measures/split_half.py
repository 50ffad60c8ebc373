"""The reliability of counting scores, as best-worst studies report it (Kiritchenko and Mohammad, 2017)."""

from math import ceil

import numpy as np
import polars as pl

from descant.core.arrays import Floats, Ints
from descant.core.progress import track
from descant.core.shard import Shard
from descant.models.scaling.counting import counting_scores, row_codes

SPLITS = 100
CORRELATIONS = ("pearson", "spearman")
# The parts of the tuples at which reliability is measured for a plan, and how often at each.
PARTS, DRAWS, SPLITS_PER_DRAW = (0.25, 0.5, 0.75, 1.0), 5, 4
# A forecast goes no further than so many times the pilot's tuples.
FARTHEST = 4


def tuple_codes(shard: Shard) -> Ints:
    """(answers,) equal for answers that showed the same items, in whatever order."""
    shown, _ = shard.comparisons
    return row_codes(np.sort(shown, axis=1))


def split_halves(shard: Shard, rng: np.random.Generator, splits: int = SPLITS) -> Floats:
    """(splits, 2) both correlations between the scores from two random halves of each tuple's answers.

    An odd answer goes to either half. Items that one half lacks are left out. There is no Spearman-Brown correction.
    """
    tuples, correlations = tuple_codes(shard), []
    for _ in track(range(splits), "Splitting the answers"):
        shuffled = np.argsort(tuples + rng.random(len(tuples)))
        first = np.empty(len(tuples), bool)
        first[shuffled] = (np.arange(len(tuples)) + rng.integers(2, size=len(tuples))[tuples[shuffled]]) % 2
        halves = pl.DataFrame({"a": counting_scores(shard.keep(first)), "b": counting_scores(shard.keep(~first))})
        both = halves.drop_nans().select(pl.corr("a", "b"), spearman=pl.corr("a", "b", method="spearman"))
        correlations.append(both.row(0))
    return np.array(correlations, float)


def reliability_by_tuples(shard: Shard, rng: np.random.Generator) -> pl.DataFrame:
    """tuples, answers and both correlations, for random parts of the tuples."""
    tuples, rows = tuple_codes(shard), []
    count = int(tuples.max()) + 1
    for size in sorted({max(round(part * count), 1) for part in PARTS}):
        parts = [shard.keep(rng.permutation(count)[tuples] < size) for _ in range(DRAWS)]
        measured = np.mean([split_halves(part, rng, SPLITS_PER_DRAW) for part in parts], axis=(0, 1))
        rows.append((size, round(size * len(tuples) / count), *measured))
    return pl.DataFrame(rows, ["tuples", "answers", *CORRELATIONS], orient="row").fill_nan(None)


def tuples_needed(tuples: int, reliability: float | None, target: float) -> int | None:
    """By the Spearman-Brown formula, from the reliability of so many tuples. None if that is too far to forecast."""
    if reliability is None or reliability <= 0:
        return None
    times = target / (1 - target) * (1 - reliability) / reliability
    return None if times > FARTHEST else max(ceil(times * tuples), 1)
