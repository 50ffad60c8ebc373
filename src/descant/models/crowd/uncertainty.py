"""Each share's posterior, taken to be the beta distribution with the model's mean and variance."""

from typing import NamedTuple

import numpy as np

from descant.core.arrays import Bools, Floats
from descant.models.crowd.constants import RIVALS_OVERLAP
from descant.models.intervals import Z90


def normal_odds(z: Floats) -> Floats:
    """The odds that a standard normal exceeds z (Bowling and others, 2009; the chance is right to 0.0002)."""
    z = np.clip(z, -6, 6)
    odds: Floats = np.exp(z * (-1.5976 - 0.07056 * z * z))
    return odds


def normal_cdf(z: Floats) -> Floats:
    return 1 / (1 + normal_odds(z))


def chance_of_leading(leads: Floats, leader: Bools) -> Floats:
    """(items,) the chance that no rival overtakes the one-hot `leader`, from its leads in standard deviations."""
    odds = ((normal_odds(leads) * ~leader) ** RIVALS_OVERLAP).sum(0) ** (1 / RIVALS_OVERLAP)
    chance: Floats = 1 / (1 + odds)
    return chance


class Beta(NamedTuple):
    """A beta is `yes / (yes + no)` for two gammas, whose cube roots are nearly normal (Wilson and Hilferty, 1931)."""

    yes: Floats  # the means of the cube roots
    no: Floats
    yes_variance: Floats
    no_variance: Floats

    def interval(self) -> tuple[Floats, Floats]:
        """The central 90%."""
        yes_pull, no_pull = self.yes_variance * self.no, self.no_variance * self.yes
        reach = Z90 / np.sqrt(yes_pull * self.no + no_pull * self.yes)

        def end(z: Floats) -> Floats:
            yes, no = np.maximum(self.yes + z * yes_pull, 0), np.maximum(self.no - z * no_pull, 0)
            yes, no = yes * yes * yes, no * no * no
            share: Floats = yes / np.maximum(yes + no, 1e-30)
            return share

        return end(-reach), end(reach)

    def margin_over(self, cut: float | Floats) -> Floats:
        """How many standard deviations the share lies above `cut`."""
        yes, no = (np.cbrt(part, dtype=np.float32) for part in (1 - cut, cut))
        error: Floats = np.sqrt(yes**2 * self.yes_variance + no**2 * self.no_variance)
        return (self.yes * yes - self.no * no) / error

    def lead(self, winner: Bools) -> Floats:
        """How many standard deviations each item's `winner`, one-hot, lies above each label."""
        best, variance = ((rows * winner).sum(0) for rows in (self.yes, self.yes_variance))
        lead: Floats = (best - self.yes) / np.sqrt(variance + self.yes_variance)
        return lead


def beta_with(mean: Floats, concentration: Floats, pseudocount: float) -> Beta:
    """`pseudocount` is added to both shapes. The gammas are scaled to their means, so that labels can be compared."""

    def cube_root(part: Floats) -> tuple[Floats, Floats]:
        shape = part * concentration + pseudocount
        spread, root = 1 / (9 * shape + 0.6), np.exp(np.log(shape / concentration) / 3)  # faster than cbrt
        return root * (1 - spread), root * root * spread

    (yes, yes_variance), (no, no_variance) = cube_root(mean), cube_root(1 - mean)
    return Beta(yes, no, yes_variance, no_variance)


def on_own_scales(start: Floats, span: Floats, shares: Floats, low: Floats, high: Floats) -> list[Floats]:
    """(items, labels) the values and an interval that holds them, from (labels, items) on the scale from 0 to 1."""
    return [(start + span * rows).T for rows in (shares, np.minimum(low, shares), np.maximum(high, shares))]
