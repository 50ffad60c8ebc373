"""How closely each person's choices follow the scores, and the weight that they get for it."""

from typing import NamedTuple

import numpy as np

from descant.core.arrays import Bools, Floats
from descant.models.scaling import constants
from descant.models.scaling.choices import Choices, variance_of
from descant.models.scaling.counting import row_codes
from descant.models.scaling.scores import ScoreFit

NEWTON_STEPS = 3


class People(NamedTuple):
    """(annotators,)"""

    weight: Floats
    discernment: Floats  # 1 is average, and 0 is chance
    error: Floats


def step_chances(choices: Choices, scores: ScoreFit, utility: Floats) -> list[Floats]:
    pulls = scores.pulls.astype(np.float32)
    return [step.chances(utility, pull) for step, pull in zip(choices.steps, pulls, strict=True)]


def residuals(choices: Choices, chances: list[Floats]) -> Floats:
    """How much better each member did than was expected."""
    signed: Floats = np.sum(
        [step.sign * (step.picked - own) for step, own in zip(choices.steps, chances, strict=True)], axis=0
    )
    return signed


def assess(choices: Choices, scores: ScoreFit, annotators: int) -> People:
    """`scores` were fitted with equal weights. Each answer is judged against them with its own effect taken out."""
    utility = scores.mean.astype(np.float32).take(choices.members)
    utility -= scores.variance.take(choices.members) * residuals(choices, step_chances(choices, scores, utility))
    workload = np.bincount(choices.annotator, minlength=annotators)

    def score_test(values: Floats, slope: Floats) -> tuple[Floats, Floats, Floats]:
        """For each person, the gradient and the information on a coefficient of `values`; and the residuals."""
        chances = step_chances(choices, scores, utility * slope.astype(np.float32).take(choices.annotator))
        surprise, spread = residuals(choices, chances), sum(variance_of(values, own) for own in chances)
        gradient, information = (
            np.bincount(choices.annotator, sums, annotators) for sums in ((surprise * values).sum(0), spread)
        )
        return gradient.astype(float), information + 1e-9, surprise

    slope = np.ones(annotators)
    for _ in range(NEWTON_STEPS):
        gradient, information, surprise = score_test(utility, slope)
        own = slope + gradient / information
        usual, variance = population(own, information)
        slope = np.clip((own * information + usual / variance) / (information + 1 / variance), 0, slope + 1)

    average = max(float(np.average(slope, weights=workload)), 1e-9)
    weight = np.clip(slope / average / constants.FULL_WEIGHT_FROM, constants.LEAST_WEIGHT, 1)
    doubted = (weight < 1).take(choices.annotator)
    agreement, spread, _ = score_test(fellow_departures(choices, surprise, doubted), slope)
    weight[agreement > constants.DISSENT_Z * np.sqrt(spread)] = 1
    return People(weight, slope / average, (information + 1 / variance) ** -0.5 / average)


def population(slopes: Floats, information: Floats) -> tuple[float, float]:
    """The mean and variance of people's true slopes, from noisy ones."""
    trust = information / (information + 1 / constants.DISCERNMENT_VARIANCE)
    mean = float(np.average(slopes, weights=trust))
    excess = trust**2 @ ((slopes - mean) ** 2 - 1 / information)
    prior = constants.PRIOR_ANNOTATORS
    return mean, float(max(excess, 0) + prior * constants.DISCERNMENT_VARIANCE) / float(trust @ trust + prior)


def fellow_departures(choices: Choices, surprise: Floats, doubted: Bools) -> Floats:
    """For each member of a doubted answer, how much better it did than expected in doubted answers to other tuples.

    The same tuple is left out, since people who always pick one position would agree on it.
    """
    members, surprise = choices.members[:, doubted], surprise[:, doubted]
    by_item, same = np.bincount(members.ravel(), surprise.ravel(), choices.n_items), row_codes(members.T)
    departures = np.zeros(choices.members.shape, np.float32)
    departures[:, doubted] = by_item.take(members) - [np.bincount(same, row).take(same) for row in surprise]
    return departures
