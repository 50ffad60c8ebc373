"""Finds annotators who are exact copies of each other, as when one machine's answers were entered under many names."""

import numpy as np

from descant.core.arrays import Floats, GroupSums, Ints
from descant.core.shard import Shard
from descant.engine import Parts
from descant.models.crowd.peers import PeerFigures

# Honest people can agree on many clear items. It takes so many answers, and so many of them on disputed items.
LEAST_ANSWERS, LEAST_DISPUTED = 20, 10
# Marks are whole numbers below this, so that their sums are exact in any order.
MARKS = 2**26


def fingerprint_sums(shard: Shard) -> Floats:
    """(3, annotators) the sum of a random mark for each item and answer; the answers; and those on disputed items."""
    rng, said = np.random.default_rng(shard.n_answers), shard.choice.astype(np.int64)
    if shard.values is not None:
        bits = np.nan_to_num(shard.values, nan=np.inf).astype(np.float32).view(np.int32)
        said = (bits @ rng.integers(2**20, size=bits.shape[1])) % (MARKS - 5)
    first, second = rng.integers(1, MARKS, size=(2, shard.n_items)).take(shard.item, 1)
    disputed = np.zeros(shard.n_items, bool)
    disputed[shard.item[1:][(said[1:] != said[:-1]) & (shard.item[1:] == shard.item[:-1])]] = True
    sums = GroupSums(3, shard.task.n_annotators)
    sums.add(
        shard.annotator, np.array([(first * said + second) % (MARKS - 5), np.ones_like(said), disputed[shard.item]])
    )
    return sums.sums()


def find_copies(shards: Parts[Shard], people: PeerFigures) -> list[Ints]:
    """Groups of annotators who gave the same answers to the same items."""
    busy = people.xm[people.answers >= LEAST_ANSWERS].astype(np.float32)
    if len(np.unique(busy)) == len(busy):  # copies agree equally with their peers
        return []
    sums = shards.total(fingerprint_sums)
    judged = np.flatnonzero((sums[1] >= LEAST_ANSWERS) & (sums[2] >= LEAST_DISPUTED))
    _, group, sizes = np.unique(sums[:, judged], axis=1, return_inverse=True, return_counts=True)
    return sorted((judged[group == n] for n in np.flatnonzero(sizes > 1)), key=min)
