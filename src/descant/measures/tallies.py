"""Plain sums of answers, for ticks and ratings alike."""

import numpy as np

from descant.core.arrays import Floats, Ints
from descant.core.shard import Shard


def add_up(group: Ints, values: Floats, groups: int = 0) -> Floats:
    """(groups,) the sum of each group's values."""
    return np.bincount(group, values, groups).astype(float, copy=False)


def item_sums(shard: Shard) -> tuple[Floats, Floats]:
    """(items, labels) the total of each item's ticks or ratings, and how many answers each total is over."""
    return shard.task.kind.sums(shard)


def shuffled_places(shard: Shard, rng: "np.random.Generator") -> Ints:
    """(answers,) each answer's place, from 0, in a random order of its item's answers."""
    return np.asarray(np.argsort(shard.item + rng.random(shard.n_answers)) - shard.starts[shard.item])


def ratio(top: Floats, bottom: Floats) -> Floats:
    """NaN where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.nan)


def column_means(values: Floats) -> Floats:
    """Of the values that are known. Unlike `np.nanmean`, it does not warn of a column that has none."""
    return ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0))


def mean_answers(shard: Shard) -> tuple[Floats, Floats]:
    """(labels,) the share of answers that tick each label, or its mean rating, and the standard error over items."""
    totals, counts = item_sums(shard)
    mean, items = ratio(totals.sum(axis=0), counts.sum(axis=0)), (counts > 0).sum(axis=0)
    variance = ratio(((totals - mean * counts) ** 2).sum(axis=0) * items, items - 1.0)
    return mean, ratio(np.sqrt(variance), counts.sum(axis=0))
