"""The rules that need no model: a vote on each label, the mean rating, and a cut through any model's shares."""

import numpy as np

from descant.core.arrays import Bools, Floats
from descant.core.shard import Shard, Task
from descant.engine import Parts
from descant.models.contract import Estimate, Fit, Options
from descant.models.votes import Votes, count_votes

# Shares have the precision of float32, in which three votes of five fall short of 0.6.
ROUNDING = 1e-6


def leader(scores: Floats, task: Task) -> tuple[Bools, Bools]:
    """(items, labels) each item's highest score, the first by name among equals, and whether it had equals."""
    leading = scores >= scores.max(1, keepdims=True) - ROUNDING
    rank = task.rank.astype(np.int32)
    return np.where(leading, rank, task.n_labels).min(1, keepdims=True) == rank, leading.sum(1) > 1


def plain_vote(votes: Votes, task: Task) -> tuple[Bools, Bools]:
    """The plurality of a single choice, the ticks of at least half, or the ratings of most; and which items tie."""
    counts, voters = votes
    if task.kind.name == "single":
        chosen, tied = leader(counts.astype(np.float32), task)
        return chosen & (voters > 0), tied
    even = (2 * counts == voters) & (voters > 0)
    return (2 * counts > voters) | (even & (task.kind.name == "multi")), even.any(1)


def differs_from_vote(chosen: Bools, votes: Votes, task: Task) -> Bools:
    """(items,) Any of a single choice's tied leaders is the vote's label, since only their names part them."""
    if task.kind.name == "single":
        return np.asarray((chosen.sum(1) != 1) | ((votes.counts * chosen).sum(1) < votes.counts.max(1)))
    return np.asarray((chosen != plain_vote(votes, task)[0]).any(1))


def plain_estimate(shard: Shard) -> Estimate:
    """The raw shares or mean ratings, beside the plain vote. A label that nobody rated has no mean."""
    votes = count_votes(shard)
    if shard.values is None:
        means = votes.counts / np.maximum(votes.voters, 1)
    else:
        totals = [np.bincount(shard.item, np.nan_to_num(values), shard.n_items) for values in shard.values.T]
        means = np.column_stack(totals) / np.where(votes.voters > 0, votes.voters, np.nan)
    return Estimate(means.astype(np.float32), *plain_vote(votes, shard.task))


def fit(shards: Parts[Shard], task: Task, options: Options) -> Fit:
    return Fit(shards.map(plain_estimate))


def cut_at(share: float, task: Task, estimate: Estimate) -> Estimate:
    """The labels that reach `share` of the scale. The model's confidence spoke of other labels, so it goes."""
    low, high = task.scale
    chosen = (estimate.shares >= low + (share - ROUNDING) * (high - low)) & (not task.bipolar)
    return estimate._replace(chosen=chosen, tied=np.zeros_like(estimate.tied), confidence=None)
