"""The reliability of counting scores, as best-worst studies report it (Kiritchenko and Mohammad, 2017)."""

from math import ceil

import numpy as np
import polars as pl

from descant.core.arrays import Floats, Ints
from descant.core.progress import track
from descant.core.shard import Shard
from descant.models.scaling.counting import counting_scores, row_codes

# The more answers there are, the less one split differs from another, so large studies need fewer.
MOST_SPLITS, FEWEST_SPLITS, ANSWERS_TO_SPLIT = 100, 10, 3_000_000
CORRELATIONS = ("pearson", "spearman")
# The parts of the tuples at which reliability is measured for a plan. The splits are shared out among them.
PARTS = (0.25, 0.5, 0.75, 1.0)
# A forecast goes no further than so many times the pilot's tuples.
FARTHEST = 4


def tuple_codes(shard: Shard) -> Ints:
    """(answers,) equal for answers that showed the same items, in whatever order."""
    shown, _ = shard.comparisons
    return row_codes(np.sort(shown, axis=1))


def number_of_splits(shard: Shard) -> int:
    return int(np.clip(ANSWERS_TO_SPLIT // shard.n_answers, FEWEST_SPLITS, MOST_SPLITS))


def correlate_halves(shard: Shard, tuples: Ints, rng: np.random.Generator) -> Floats:
    """Both correlations between the scores from two random halves of each tuple's answers.

    An odd answer goes to either half. Items that one half lacks are left out. There is no Spearman-Brown correction.
    """
    shuffled = np.argsort(tuples + rng.random(len(tuples)))
    first = np.empty(len(tuples), bool)
    first[shuffled] = (np.arange(len(tuples)) + rng.integers(2, size=tuples.max() + 1)[tuples[shuffled]]) % 2
    halves = pl.DataFrame({"a": counting_scores(shard.keep(first)), "b": counting_scores(shard.keep(~first))})
    both = halves.drop_nans().select(pl.corr("a", "b"), spearman=pl.corr("a", "b", method="spearman"))
    return np.array(both.row(0), float)


def reliability_by_tuples(shard: Shard, tuples: Ints, rng: np.random.Generator) -> pl.DataFrame:
    """tuples, answers and both correlations, for random parts of the tuples."""
    count, draws, rows = int(tuples.max()) + 1, number_of_splits(shard) // len(PARTS), []
    for size in track(sorted({max(round(part * count), 1) for part in PARTS}), "Splitting the answers"):
        parts = (rng.permutation(count)[tuples] < size for _ in range(draws))
        measured = np.mean([correlate_halves(shard.keep(part), tuples[part], rng) for part in parts], axis=0)
        rows.append((size, round(size * len(tuples) / count), *measured))
    return pl.DataFrame(rows, ["tuples", "answers", *CORRELATIONS], orient="row").fill_nan(None)


def tuples_needed(tuples: int, reliability: float | None, target: float) -> int | None:
    """By the Spearman-Brown formula, from the reliability of so many tuples. None if that is too far to forecast."""
    if reliability is None or reliability <= 0:
        return None
    times = target / (1 - target) * (1 - reliability) / reliability
    return None if times > FARTHEST else max(ceil(times * tuples), 1)
