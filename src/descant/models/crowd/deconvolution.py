"""Each label's distribution of shares over the items, fitted to the counts of votes (empirical Bayes deconvolution).

A rare label is absent from most items and strong on a few. A normal prior cannot say so, and the linear estimate
shrinks the strong items too hard. This module finds by how much, for each count of votes and voters.
"""

from functools import cache

import numpy as np

from descant.core.arrays import Floats, Ints
from descant.core.shard import Shard
from descant.core.votes import count_votes
from descant.engine import Parts
from descant.models.crowd import constants
from descant.models.crowd.outcomes import MOST_VOTERS, VOTERS, VOTES, count_outcomes, outcome_index

LOGITS = np.linspace(-8, 8, 49)
SHARES = 1 / (1 + np.exp(-LOGITS))


@cache
def binomial_likelihood() -> Floats:
    """(shares, outcomes), up to a factor for each outcome."""
    likelihood: Floats = SHARES[:, None] ** VOTES * (1 - SHARES[:, None]) ** (VOTERS - VOTES)
    return likelihood


@cache
def logit_normals() -> Floats:
    """(candidates, shares) distributions with every mean, from narrow to wide."""
    centre, width = (grid.reshape(-1, 1) for grid in np.meshgrid(np.linspace(-16, 16, 129), np.geomspace(0.4, 12, 20)))
    exponent = -(((LOGITS - centre) / width) ** 2) / 2
    density: Floats = np.exp(exponent - exponent.max(1, keepdims=True)) + 1e-12
    density /= density.sum(1, keepdims=True)
    return density


def vote_histogram(shard: Shard) -> Ints:
    """(labels, outcomes) the items with each outcome."""
    votes, voters = count_votes(shard)
    return count_outcomes(votes.T, voters.T)


def share_distributions(histogram: Ints) -> Floats:
    """(labels, shares) the likeliest logit-normal, refined by EM as far as the items bear it out."""
    used = histogram.any(0) & (VOTERS > 0)
    items, likelihood = histogram[:, used], binomial_likelihood()[:, used]
    start: Floats = logit_normals()[(items @ np.log(logit_normals() @ likelihood).T).argmax(1)]
    chances = start
    for _ in range(constants.DECONVOLUTION_STEPS):
        chances = chances * (items / (chances @ likelihood) @ likelihood.T) + constants.PARAMETRIC_ITEMS * start
        chances /= chances.sum(1, keepdims=True)
    return chances


def fit_nonlinearity(shards: Parts[Shard]) -> Floats:
    """(labels, outcomes) the posterior mean of a share, less the best linear estimate under the same distribution."""
    chances, likelihood = share_distributions(shards.total(vote_histogram)), binomial_likelihood()
    mean, square = (chances @ SHARES[:, None] ** power for power in (1, 2))
    prior_answers = (mean - square) / (square - mean**2)
    linear = (VOTES + prior_answers * mean) / (VOTERS + prior_answers)
    excess: Floats = (chances * SHARES) @ likelihood / (chances @ likelihood) - linear
    return excess.astype(np.float32)


def nonlinear_part(nonlinearity: Floats, votes: Floats, voters: Floats) -> Floats:
    """(labels, items). Beyond the largest crowd it fades as shrinkage itself does."""
    return nonlinearity.take(outcome_index(votes, voters)) * (MOST_VOTERS / np.maximum(voters, MOST_VOTERS))
