"""Counts the votes that each item's answers give each label."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from descant.core.arrays import Bools, Ints
from descant.core.shard import Shard


class Votes(NamedTuple):
    counts: Ints  # (items, labels)
    voters: Ints  # (items, 1); for ratings (items, labels), since an answer may leave a label unrated


def count_votes(shard: Shard, informative: Bools | None = None) -> Votes:
    """The votes of all annotators, or of those marked in `informative` (annotators,)."""
    counted = np.ones(shard.n_answers, np.int32) if informative is None else informative.take(shard.annotator)

    def by_item(table: Bools, row: Ints) -> Ints:
        """Adds up the row of `table` that each counted answer points to."""
        answers = csr_array((counted.astype(np.int32, copy=False), row, shard.starts), (shard.n_items, len(table)))
        return np.asarray(answers @ table.astype(np.int32))

    if shard.values is None:
        sets = shard.task.sets
        return Votes(by_item(sets, shard.choice), by_item(np.ones((len(sets), 1), bool), shard.choice))
    own_row = np.arange(shard.n_answers, dtype=np.int32)
    return Votes(by_item(shard.values >= shard.task.thresholds, own_row), by_item(~np.isnan(shard.values), own_row))
