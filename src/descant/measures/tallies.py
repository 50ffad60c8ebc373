"""Plain sums of answers, for ticks and ratings alike."""

import numpy as np
from scipy.sparse import csr_array

from descant.core.arrays import Floats, Ints
from descant.core.shard import Shard


def add_up(group: Ints, values: Floats, groups: int = 0) -> Floats:
    """(groups,) the sum of each group's values."""
    return np.bincount(group, values, groups).astype(float, copy=False)


def sum_rows(group: Ints, groups: int, rows: Floats, which: Ints | None = None) -> Floats:
    """(groups, columns) the sum of each group's rows. Member n has row `which[n]`, by default row n."""
    which = np.arange(len(group)) if which is None else which
    sums: Floats = csr_array((np.ones(len(group)), (group, which)), (groups, len(rows))) @ rows
    return sums


def answer_sums(shard: Shard, group: Ints, groups: int) -> tuple[Floats, Floats]:
    """(groups, labels) the total of each group's ticks or ratings, and how many there could be or are."""
    if shard.values is None:
        totals = sum_rows(group, groups, shard.task.sets.astype(float), shard.choice)
        return totals, np.broadcast_to(np.bincount(group, minlength=groups)[:, None].astype(float), totals.shape)
    rated = (~np.isnan(shard.values)).astype(np.float32)
    return sum_rows(group, groups, np.nan_to_num(shard.values)), sum_rows(group, groups, rated)


def item_sums(shard: Shard) -> tuple[Floats, Floats]:
    return answer_sums(shard, shard.item, shard.n_items)


def ratio(top: Floats, bottom: Floats) -> Floats:
    """NaN where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.nan)


def prevalence(shard: Shard) -> tuple[Floats, Floats]:
    """(labels,) the share of answers that tick each label, or its mean rating, and the standard error over items."""
    totals, counts = item_sums(shard)
    mean, items = ratio(totals.sum(axis=0), counts.sum(axis=0)), (counts > 0).sum(axis=0)
    variance = ratio(((totals - mean * counts) ** 2).sum(axis=0) * items, items - 1.0)
    return mean, ratio(np.sqrt(variance), counts.sum(axis=0))
