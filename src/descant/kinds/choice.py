"""What single and multiple choices share: an answer is a row of `task.sets`."""

import numpy as np

from descant.core.arrays import Bools, Floats, Ints, sum_rows
from descant.core.shard import Shard, Task
from descant.kinds.base import Kind

# Shares that differ by less than this are equal.
TIE = 1e-5


class Choice(Kind):
    prefix = "p"
    plain_model = "vote"
    metrics = ("f1", "smc", "jaccard", "exact", "macro-f1", "rmse")
    rules = ("evidence", "f1", "majority", "threshold")

    def sums(self, shard: Shard, group: Ints, groups: int) -> tuple[Floats, Floats]:
        totals = sum_rows(group, groups, shard.task.sets.astype(float), shard.choice)
        return totals, np.broadcast_to(np.bincount(group, minlength=groups)[:, None].astype(float), totals.shape)


def leader(shares: Floats, task: Task) -> tuple[Bools, Bools]:
    """Of (items, labels) shares, each item's greatest, the first by name among equals; and whether it had equals."""
    leaders, rank = shares >= shares.max(1, keepdims=True) - TIE, task.rank.astype(np.int32)
    return np.where(leaders, rank, task.n_labels).min(1, keepdims=True) == rank, leaders.sum(1) > 1
