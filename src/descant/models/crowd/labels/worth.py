"""What one more answer is worth, and whether an item needs any."""

import numpy as np

from descant.core.arrays import Bools, Floats
from descant.models.crowd.blocks import TINY
from descant.models.crowd.constants import CHANCE_OF_CHANGE, MORE_ANSWERS, NOTICEABLE
from descant.models.crowd.labels.items import SharePosterior
from descant.models.crowd.uncertainty import normal_cdf


def step_variance(shares: Floats, answer_variance: Floats, concentration: Floats) -> Floats:
    """How far one more answer may move each share. A share near 0 may yet surprise, so its label's noise is added."""
    variance: Floats = (shares * (1 - shares) + answer_variance) / (concentration + 1) ** 2
    return variance


def worth_of_choice(gap: Floats, variance: Floats) -> Floats:
    """(items,) An answer is worth most where it can move a share far, and the share has a small `gap` to cross."""
    step = np.sqrt(variance) + TINY
    worth: Floats = (step * np.exp(-np.minimum(gap / step, 50))).sum(0)  # smaller floats are slow
    return worth


def nearer_margins(margins: Floats, concentration: Floats) -> Floats:
    """Margins against what an endless crowd would say, made into margins against what MORE_ANSWERS would show."""
    nearer: Floats = margins * np.sqrt(1 + concentration / MORE_ANSWERS)
    return nearer


def worth_of_ratings(posterior: SharePosterior, concentration: Floats) -> tuple[Floats, Bools]:
    """(items,) worth and done, where the values matter more than the labels."""
    variance = posterior.shares * (1 - posterior.shares) / (concentration + 1) + TINY
    answers = posterior.precision + posterior.prior_answers
    steady = 2 * normal_cdf(NOTICEABLE / np.sqrt(variance * MORE_ANSWERS / (answers + MORE_ANSWERS))) - 1
    return np.sqrt((variance / (answers + 1)).mean(0)), steady.prod(0) > 1 - CHANCE_OF_CHANGE
