"""Majority vote over whole sets: each item gets the answer that it was given most often."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from descant.core.arrays import Bools, Floats, Ints, changes, sum_rows
from descant.core.shard import Shard, Task
from descant.core.votes import count_votes
from descant.engine import Parts
from descant.models.contract import Estimate, Fitted
from descant.models.plain import vote_shares
from descant.models.ragged import narrow

# Scores within this fraction of the best are tied with it.
TIE = 1e-6


@dataclass(frozen=True, eq=False)
class Candidates:
    """The distinct sets that each item was given, ordered by item and set. `choice` and `votes` may have 8 bits."""

    item: Ints
    choice: Ints
    votes: Ints
    n_items: int
    set_sizes: Ints

    def total(self, values: Floats | Ints) -> Floats:
        """(candidates,) the sum of `values` over each candidate's item."""
        return np.bincount(self.item, values, self.n_items).astype(float, copy=False).take(self.item)

    def by_label(self, weights: Floats, sets: Bools) -> Floats:
        """(items, labels) the weight of each item's candidates that hold each label."""
        return sum_rows(self.item, self.n_items, sets, self.choice, weights)

    def highest(self, values: Floats | Ints) -> Floats:
        """(candidates,) the largest of `values` among each candidate's item."""
        top = np.full(self.n_items, -np.inf)
        np.maximum.at(top, self.item, values.astype(float, copy=False))
        return top.take(self.item)

    @cached_property
    def starts(self) -> Ints:
        """(items + 1,) item i has the candidates starts[i]:starts[i + 1]."""
        return np.concatenate([[0], np.cumsum(np.bincount(self.item, minlength=self.n_items))]).astype(np.int32)

    @cached_property
    def answers(self) -> Ints:
        """(items,)"""
        return np.bincount(self.item, self.votes, self.n_items).astype(np.int32)

    @cached_property
    def ticks(self) -> Ints:
        """(items,) how many labels the answers tick in all."""
        return np.bincount(self.item, self.votes * self.set_sizes.take(self.choice), self.n_items).astype(np.int64)

    def preference(self, item: Ints, choice: Ints) -> Ints:
        """Lower for a set nearer in size to its item's mean answer, and then for an earlier set.

        Taking simply the first of tied sets would take the smallest, which is often the empty one.
        """
        choice = choice.astype(np.int64)
        if self.set_sizes.min() == self.set_sizes.max():
            return choice
        answers, ticks = self.answers.take(item), self.ticks.take(item)
        preference: Ints = np.abs(self.set_sizes.take(choice) * answers - ticks) * len(self.set_sizes) + choice
        return preference

    def best(self, scores: Floats | Ints) -> tuple[Ints, Bools]:
        """(items,) each item's best set, or -1, and whether another ties with it."""
        top = np.flatnonzero(scores >= self.highest(scores) * (1 - TIE))
        item = self.item.take(top)
        preferred = np.full(self.n_items, np.iinfo(np.int64).max)
        np.minimum.at(preferred, item, self.preference(item, self.choice.take(top)))
        rivals = np.bincount(item, minlength=self.n_items)
        return np.where(rivals > 0, preferred % len(self.set_sizes), -1).astype(np.int32), rivals > 1


def candidates(shard: Shard) -> Candidates:
    n_sets = len(shard.task.sets)
    keys = shard.item.astype(np.min_scalar_type(-max(shard.n_items * n_sets, 2**31))) * n_sets + shard.choice
    keys.sort()
    first = np.flatnonzero(changes(keys))
    item, votes = shard.item.take(first), narrow(np.diff(first, append=len(keys)))
    choice = narrow(keys.take(first) - item.astype(keys.dtype) * n_sets)
    return Candidates(item, choice, votes, shard.n_items, shard.task.sets.sum(1))


def set_estimate(shard: Shard, choice: Ints, tied: Bools) -> Estimate:
    """The chosen sets beside the raw shares of votes. These models have no honest confidence."""
    chosen = shard.task.sets.take(choice, axis=0)
    chosen[choice < 0] = False
    return Estimate(vote_shares(count_votes(shard)), chosen, tied)


def vote(shard: Shard) -> Estimate:
    given = candidates(shard)
    return set_estimate(shard, *given.best(given.votes))


def fit(shards: Parts[Shard], task: Task) -> Fitted:
    return Fitted(shards.map(vote))
