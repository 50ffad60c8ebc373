"""The rules that need no model: a vote on each label, the mean rating, and a cut through any model's shares."""

import numpy as np

from descant.core.arrays import Bools, Floats
from descant.core.shard import Shard, Task
from descant.core.votes import Votes, count_votes
from descant.engine import Parts
from descant.kinds.choice import TIE
from descant.models.contract import Estimate, Fitted


def vote_shares(votes: Votes) -> Floats:
    return np.divide(votes.counts, np.maximum(votes.voters, 1), dtype=np.float32)


def differs_from_vote(chosen: Bools, votes: Votes, task: Task) -> Bools:
    """(items,) A tied vote decides nothing, so it is first settled in favour of the chosen labels."""
    nudged = vote_shares(votes) + np.where(chosen, np.float32(2 * TIE), np.float32(-2 * TIE))
    return np.asarray((chosen != task.kind.plain_labels(nudged, task)[0]).any(1))


def plain_estimate(shard: Shard) -> Estimate:
    """The raw shares or mean ratings, beside the plain vote. A label that nobody rated has no mean."""
    task = shard.task
    totals, counts = task.kind.sums(shard)
    means = np.divide(totals, np.where(counts > 0, counts, np.nan), dtype=np.float32)
    return Estimate(means, *task.kind.plain_labels(vote_shares(count_votes(shard)), task))


def fit(shards: Parts[Shard], task: Task) -> Fitted:
    return Fitted(shards.map(plain_estimate))


def least_values(share: float, task: Task) -> Floats:
    """(labels,) the share or rating that lies `share` of the way up each label's scale; infinite if none does."""
    least = [low + (share - TIE) * (high - low) for low, high, _ in task.label_scales]
    return np.where(np.isinf(task.thresholds), np.inf, least)


def cut_at(share: float, task: Task, estimate: Estimate) -> Estimate:
    """The labels that reach `share` of the scale. Where they are not the model's own, its confidence goes."""
    chosen, confidence = estimate.shares >= least_values(share, task), estimate.confidence
    if confidence is not None:
        confidence = np.where((chosen == estimate.chosen).all(1), confidence, np.float32("nan"))
    return estimate._replace(chosen=chosen, tied=np.zeros_like(estimate.tied), confidence=confidence)
