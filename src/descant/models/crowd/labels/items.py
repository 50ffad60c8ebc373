"""What is known of each item when its labels are chosen: the model's posterior, and the votes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from descant.core.arrays import Bools, Floats, Ints, slices
from descant.core.shard import Shard
from descant.core.votes import count_votes
from descant.models.crowd.answer_blocks import BLOCK_CELLS
from descant.models.crowd.constants import COVARIANCE_DOUBT, LEAST_SUPPORT
from descant.models.crowd.item_evidence import Evidence
from descant.models.crowd.outcomes import count_outcomes
from descant.models.crowd.prior import Prior
from descant.models.crowd.shares import ShareModel
from descant.models.ragged import narrow


class Items(NamedTuple):
    shares: Floats  # (labels, items) on the scale from 0 to 1
    variance: Floats  # (labels, items)
    precision: Floats  # (1 or labels, items) the item's answers, weighted
    # Of the people who count.
    votes: Ints  # (labels, items)
    voters: Ints  # (1 or labels, items)
    eligible: Bools  # (labels, items) the labels that an item may get

    def blocks(self) -> Iterator["Items"]:
        """At least one piece, each small enough to stay in the processor's cache."""
        labels, count = self.votes.shape
        for items in slices(count, max(BLOCK_CELLS // labels, 1)):
            yield Items._make(rows[:, items] for rows in self)

    def supported(self) -> Bools:
        """(labels, items) eligible, and with votes enough for the model to give it against the vote."""
        supported: Bools = self.eligible & (self.votes >= self.voters / np.float32(LEAST_SUPPORT))
        return supported

    def guaranteed(self) -> Bools:
        """(labels, items) given by everyone, if they are two or more, or by three or more who are a majority."""
        unanimous = (self.votes == self.voters) & (self.votes >= 2)
        guaranteed: Bools = unanimous | ((self.votes > self.voters // 2) & (self.votes >= 3))
        return guaranteed


def describe_items(
    model: ShareModel, corrections: Floats, everyone: Shard, informative: Shard, prior: Prior, evidence: Evidence
) -> Items:
    """`informative` has the same items as `everyone`, with only the answers of the people who count."""
    votes, voters = (np.ascontiguousarray(narrow(counts).T) for counts in count_votes(informative))
    eligible = votes > 0
    if informative.n_answers < everyone.n_answers:
        # An item that nobody who counts has answered is still held to the labels that somebody gave it.
        eligible |= (voters == 0) & (count_votes(everyone).counts.T > 0)
    eligible[:, everyone.counts == 0] = True
    variance = model.axes.posterior_variance(evidence.precision, model.spread(prior))
    return Items(model.shares(corrections, informative, prior), variance, evidence.precision, votes, voters, eligible)


class ItemSums(NamedTuple):
    """Sums over the items that somebody who counts has answered."""

    answered: int
    compared: int  # items with two answers or more
    noise: Floats  # (labels, 1) the posterior mean of share * (1 - share)
    outcomes: Ints  # as from count_outcomes

    def answer_variance(self) -> Floats:
        """(labels, 1) the variance of one tick about its item's share."""
        return np.maximum(self.noise / max(self.answered, 1), 0).astype(np.float32)

    def concentration(self, items: Items, most: float) -> Floats:
        """(labels, items) how many raw answers each share is as good as: its own, and up to `most` more."""
        labels, precision = len(self.noise), items.precision
        doubt = 1 + COVARIANCE_DOUBT * labels / (self.answered + labels) / (precision + 2)
        worth: Floats = self.answer_variance() / (items.variance * doubt)
        return np.clip(worth, precision + 0.5, precision + max(most, 0.5))


def summarise(items: Items) -> ItemSums:
    answers, shares = items.voters.max(0), items.shares
    noise = (shares * (1 - shares) - items.variance).sum(1, float, keepdims=True, where=answers > 0)
    answered, compared = (int(np.count_nonzero(answers >= least)) for least in (1, 2))
    return ItemSums(answered, compared, noise, count_outcomes(items.votes, items.voters))
