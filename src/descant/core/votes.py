"""Counts the votes that each item's answers give each label."""

from typing import NamedTuple

import numpy as np

from descant.core.arrays import Bools, Ints
from descant.core.shard import Shard


class Votes(NamedTuple):
    counts: Ints  # (items, labels)
    voters: Ints  # (items, 1); for ratings (items, labels), since an answer may leave a label unrated


def count_votes(shard: Shard, informative: Bools | None = None) -> Votes:
    """The votes of all annotators, or of those marked in `informative` (annotators,)."""
    counted = shard if informative is None or informative.all() else shard.keep(informative.take(shard.annotator))
    return shard.task.kind.votes(counted)


def count_ticks(shard: Shard, ticks: Bools, which: Ints | None = None) -> Ints:
    """(items, labels) from (labels, rows) ticks. Answer n has row `which[n]`, by default row n.

    Several labels are added at once, as the digits of one word. This spares small commands the import of scipy.
    """
    digit = np.min_scalar_type(shard.counts.max(initial=0))
    per_word = 8 // digit.itemsize
    digits = np.zeros((ticks.shape[1], -(-len(ticks) // per_word) * per_word), digit)
    digits[:, : len(ticks)] = ticks.T
    words, answered = digits.view(np.uint64), np.flatnonzero(shard.counts)
    sums, starts = np.zeros((shard.n_items, words.shape[1]), np.uint64), shard.starts.take(answered)
    for n, word in enumerate(words.T):
        sums[answered, n] = np.add.reduceat(word if which is None else word.take(which), starts)
    return sums.view(digit)[:, : len(ticks)].astype(np.int32)
