"""How many items are clear cases, where a label is plainly there or plainly not and the odd vote is a slip.

A beta distribution with the right mean and variance puts many of a rare label's items near one half, even where
none lies there. So the shares of a label are taken to be a mixture of that beta and of two points, fitted to how
often k of n people gave the label. With two answers to an item both fit equally well, and the prior decides.
"""

from typing import NamedTuple

import numpy as np

from descant.core.arrays import Floats, Ints
from descant.models.crowd.answer_blocks import TINY
from descant.models.crowd.constants import (
    CLEAR_CASES,
    CLEAR_SHARE,
    CLEAR_SHARE_ANSWERS,
    LEAST_CLEAR_SHARE,
    NOTABLE_CHANCE,
)
from descant.models.crowd.outcomes import MOST_VOTERS, VOTERS, VOTES, outcome_index
from descant.models.crowd.uncertainty import beta_with, normal_cdf
from descant.models.intervals import Z90

NO_ANSWERS = 0  # an outcome that is never taken for a clear case
EM_STEPS = 30
# Added to counts, so that no chance is exactly 0 or 1.
PSEUDOCOUNT = 0.05


class BetaPrior(NamedTuple):
    """(labels, 1) the beta distribution of a label's shares."""

    mean: Floats
    concentration: Floats

    def posterior(self, votes: Ints, voters: Ints) -> tuple[Floats, Floats]:
        """A share's mean and concentration after these votes."""
        concentration = (self.concentration + voters).astype(np.float32)
        return (self.mean * self.concentration + votes).astype(np.float32) / concentration, concentration

    def likelihood(self) -> Floats:
        """(labels, outcomes) the chance of one sequence of votes with each outcome."""

        def rising(first: Floats) -> Floats:
            """The products first (first + 1) ... of 0, 1, 2 and more factors."""
            return np.cumprod(np.hstack([np.ones_like(first), first + np.arange(MOST_VOTERS)]), axis=1)

        yes, no = (rising(part * self.concentration) for part in (self.mean, 1 - self.mean))
        return yes[:, VOTES] * no[:, VOTERS - VOTES] / rising(self.concentration)[:, VOTERS]


def fit_beta_prior(outcomes: Ints) -> BetaPrior:
    """By moments. One imagined item, on which votes are half signal, steadies a small study."""
    answered, compared = outcomes * (VOTERS > 0), outcomes * (VOTERS > 1)
    votes = answered @ (VOTES / np.maximum(VOTERS, 1))
    mean = (votes + PSEUDOCOUNT) / (answered.sum(1) + 2 * PSEUDOCOUNT)
    split_pairs = compared @ (VOTES * (VOTERS - VOTES) / np.maximum(VOTERS * (VOTERS - 1), 1))
    noise = (split_pairs / (mean * (1 - mean)) + 0.5) / (compared.sum(1) + 1)
    noise = np.clip(noise, 0.001, 0.999)  # the part of a vote's variance that is not its item's
    return BetaPrior(mean[:, None], (noise / (1 - noise))[:, None])


class TwoPoints(NamedTuple):
    """(labels, 1) how often a label is there, and the share who give it when it is and when it is not."""

    prevalence: Floats
    present: Floats
    absent: Floats

    def likelihoods(self, votes: Ints, voters: Ints) -> tuple[Floats, Floats]:
        """(labels, outcomes) the chance of one such sequence of votes, with the label there and with it not."""
        there, not_there = (share**votes * (1 - share) ** (voters - votes) for share in (self.present, self.absent))
        return self.prevalence * there, (1 - self.prevalence) * not_there


def fit_two_points(outcomes: Ints, mean: Floats) -> TwoPoints:
    """By expectation maximisation, from a start at which a quarter of the votes are slips."""
    seen = np.flatnonzero(outcomes.any(0) & (VOTERS > 0))
    outcomes, votes, voters = outcomes[:, seen], VOTES[seen, None], VOTERS[seen, None]
    present, absent = np.maximum(CLEAR_SHARE, (1 + mean) / 2), mean / 4
    points = TwoPoints((mean - absent) / (present - absent), present, absent)
    for _ in range(EM_STEPS):
        there, not_there = points.likelihoods(votes.T, voters.T)
        with_label = outcomes * there / (there + not_there)
        without = outcomes - with_label
        prevalence = (with_label.sum(1) + PSEUDOCOUNT) / (outcomes.sum(1) + 2 * PSEUDOCOUNT)
        present = (with_label @ votes + CLEAR_SHARE * CLEAR_SHARE_ANSWERS) / (with_label @ voters + CLEAR_SHARE_ANSWERS)
        absent = (without @ votes + PSEUDOCOUNT) / (without @ voters + 1)
        points = TwoPoints(
            prevalence[:, None], np.maximum(present, LEAST_CLEAR_SHARE), np.minimum(absent, 1 - LEAST_CLEAR_SHARE)
        )
    return points


def mixing_weight(outcomes: Ints, clear: Floats, graded: Floats) -> float:
    """The posterior mean of the part of all cases that are clear, from the two likelihoods of each outcome."""
    weights, seen = np.linspace(0.02, 0.98, 25), outcomes > 0
    log_prior = (1 / CLEAR_CASES - 2) * np.log(1 - weights)  # a beta distribution with the mean CLEAR_CASES
    # The two points have one more parameter than the beta. It gains them 1/2 by chance for each label that can use it.
    log_prior -= weights * outcomes[:, (VOTERS > 2) & (VOTES > 1)].any(1).sum() / 2
    log_posterior = (
        log_prior + np.log(np.outer(weights, clear[seen]) + np.outer(1 - weights, graded[seen])) @ outcomes[seen]
    )
    return float(np.average(weights, weights=np.exp(log_posterior - log_posterior.max())))


class ClearCases(NamedTuple):
    """(labels, outcomes), or (labels, items) once looked up."""

    chance: Floats  # that the case is clear
    present: Floats  # the chance, if it is clear, that the share reaches the threshold
    # The shares that an interval must reach, whatever the model says. They are 1 and 0 where there are none.
    low: Floats
    high: Floats

    def look_up(self, votes: Ints, voters: Ints) -> "ClearCases":
        index = outcome_index(votes, voters)
        if voters.max(initial=0) > MOST_VOTERS:  # so many mixed votes show the share, which a scaled outcome would blur
            index[(voters > MOST_VOTERS) & (votes > 0) & (votes < voters)] = NO_ANSWERS
        return ClearCases._make(table.take(index) for table in self)

    def mixed_with(self, graded: Floats) -> Floats:
        """The chance that the share reaches the threshold, given that chance in a case that is not clear."""
        mixed: Floats = graded + self.chance * (self.present - graded)
        return mixed


def fit_clear_cases(outcomes: Ints, threshold: float) -> ClearCases:
    prior = fit_beta_prior(outcomes)
    points = fit_two_points(outcomes, prior.mean)
    there, not_there = points.likelihoods(VOTES, VOTERS)
    clear, graded = there + not_there, prior.likelihood()
    weight = mixing_weight(outcomes, clear, graded)
    chance = weight * clear / (weight * clear + (1 - weight) * graded)
    chance[:, NO_ANSWERS] = 0

    # However many people agree, they do not prove a share of 0 or 1.
    low, high = beta_with(*prior.posterior(VOTES, np.maximum(VOTERS, 1)), TINY).interval()
    low, high = np.where((VOTES == VOTERS) & (VOTERS > 0), low, 1), np.where((VOTES == 0) & (VOTERS > 0), high, 0)
    present = np.zeros_like(chance)
    for share, likelihood in (points.present, there), (points.absent, not_there):
        given = likelihood / clear
        error = np.sqrt(share * (1 - share) / ((outcomes * given) @ VOTERS[:, None] + 1))
        present += given * normal_cdf((share - threshold) / error)
        notable = chance * given > NOTABLE_CHANCE
        low = np.where(notable, np.clip(share - Z90 * error, 0, low), low)
        high = np.where(notable, np.clip(share + Z90 * error, high, 1), high)
    return ClearCases._make(table.astype(np.float32) for table in (chance, present, low, high))
