"""How closely each person's picks follow the scores, and the weight that they get for it."""

from typing import NamedTuple

import numpy as np

from descant.core.arrays import Bools, Floats
from descant.models.intervals import interval_columns
from descant.models.scaling import constants
from descant.models.scaling.counting import row_codes
from descant.models.scaling.picks import Picks
from descant.models.scaling.scores import ScoreFit

NEWTON_STEPS = 3


class Discernment(NamedTuple):
    """(annotators,)"""

    weight: Floats
    slope: Floats  # 1 is average, and 0 is chance
    error: Floats

    def columns(self, answered: Bools) -> dict[str, Floats]:
        figures = {"weight": self.weight} | interval_columns("discernment", self.slope, self.error)
        return {name: np.where(answered, figure, np.nan) for name, figure in figures.items()}


def fit_discernment(picks: Picks, scores: ScoreFit, annotators: int) -> Discernment:
    """`scores` were fitted with equal weights. Each answer is judged against them with its own effect taken out."""
    utility, surprise = scores.mean.astype(np.float32).take(picks.members), np.empty_like(picks.picked[0])
    for answers, block in picks.blocks():
        residuals = block.residuals(block.chances(utility[:, answers], scores.pulls))
        utility[:, answers] -= scores.variance.take(block.members) * residuals

    def score_test(values: Floats, slope: Floats) -> tuple[Floats, Floats]:
        """For each person, the gradient and the information on a coefficient of `values`. Renews `surprise`."""
        gradient, information, slope = np.zeros(annotators), np.full(annotators, 1e-9), slope.astype(np.float32)
        for answers, block in picks.blocks():
            chances = block.chances(utility[:, answers] * slope.take(block.annotator), scores.pulls)
            surprise[:, answers], own = block.residuals(chances), values[:, answers]
            np.add.at(gradient, block.annotator, (surprise[:, answers] * own).sum(0).astype(float))
            np.add.at(information, block.annotator, variance_of(own, chances).astype(float))
        return gradient, information

    slope = np.ones(annotators)
    for _ in range(NEWTON_STEPS):
        gradient, information = score_test(utility, slope)
        own = slope + gradient / information
        usual, variance = population(own, information)
        slope = np.clip((own * information + usual / variance) / (information + 1 / variance), 0, slope + 1)

    average = max(float(slope.take(picks.annotator).mean()), 1e-9)
    weight = np.clip(slope / average / constants.FULL_WEIGHT_FROM, constants.LEAST_WEIGHT, 1)
    doubted = (weight < 1).take(picks.annotator)
    agreement, spread = score_test(fellow_departures(picks, surprise, doubted), slope)
    weight[agreement > constants.DISSENT_Z * np.sqrt(spread)] = 1
    return Discernment(weight, slope / average, (information + 1 / variance) ** -0.5 / average)


def variance_of(values: Floats, chances: Floats) -> Floats:
    """(answers,) the variance of the value at the position that is picked, added up over the steps."""
    weighted = chances * values
    variance: Floats = ((weighted * values).sum(1) - weighted.sum(1) ** 2).sum(0)
    return variance


def population(slopes: Floats, information: Floats) -> tuple[float, float]:
    """The mean and variance of people's true slopes, from noisy ones."""
    trust = information / (information + 1 / constants.DISCERNMENT_VARIANCE)
    mean = float(np.average(slopes, weights=trust))
    excess = trust**2 @ ((slopes - mean) ** 2 - 1 / information)
    prior = constants.PRIOR_ANNOTATORS
    return mean, float(max(excess, 0) + prior * constants.DISCERNMENT_VARIANCE) / float(trust @ trust + prior)


def fellow_departures(picks: Picks, surprise: Floats, doubted: Bools) -> Floats:
    """For each member of a doubted answer, how much better it did than expected in doubted answers to other tuples.

    The same tuple is left out, since people who always pick one position would agree on it.
    """
    members, surprise = picks.members[:, doubted], surprise[:, doubted]
    by_item, same = np.bincount(members.ravel(), surprise.ravel()), row_codes(members.T)
    departures = np.zeros(picks.members.shape, np.float32)
    departures[:, doubted] = by_item.take(members) - [np.bincount(same, row).take(same) for row in surprise]
    return departures
