"""Finds annotators who are exact copies of each other, as when one machine's answers were entered under many names."""

import numpy as np
import polars as pl

from descant.core.arrays import Floats, Ints
from descant.core.shard import Shard
from descant.engine import Parts
from descant.models.crowd.peers import PeerFigures

# Honest people can agree on many clear items. It takes so many answers, and so many of them on disputed items.
LEAST_ANSWERS, LEAST_DISPUTED = 20, 10
# Marks are whole numbers below this: so many that no two people's sums meet by chance, in however large a crowd.
MARKS = 2**44


def fingerprint_sums(shard: Shard) -> Floats:
    """(3, annotators) the sum of a random mark for each item and answer; the answers; and those on disputed items."""
    answers = pl.DataFrame(shard.task.kind.given(shard), orient="row").with_columns(item=shard.item)
    mark = (answers.hash_rows(seed=shard.n_answers) % MARKS).to_numpy()
    disputed = np.zeros(shard.n_items, bool)
    disputed[shard.item[1:][(mark[1:] != mark[:-1]) & (shard.item[1:] == shard.item[:-1])]] = True
    rows = mark, np.ones_like(mark), disputed[shard.item]
    return np.array([np.bincount(shard.annotator, row, shard.task.n_annotators) for row in rows], float)


def find_copies(shards: Parts[Shard], people: PeerFigures) -> list[Ints]:
    """Groups of annotators who gave the same answers to the same items."""
    busy = people.xm[people.answers >= LEAST_ANSWERS].astype(np.float32)
    if len(np.unique(busy)) == len(busy):  # copies agree equally with their peers
        return []
    sums = shards.total(fingerprint_sums)
    judged = np.flatnonzero((sums[1] >= LEAST_ANSWERS) & (sums[2] >= LEAST_DISPUTED))
    _, group, sizes = np.unique(sums[:, judged], axis=1, return_inverse=True, return_counts=True)
    return sorted((judged[group == n] for n in np.flatnonzero(sizes > 1)), key=min)
