"""Each share's posterior, taken to be the beta distribution with the model's mean and variance."""

import math
from typing import NamedTuple

import numpy as np

from descant.core.arrays import Bools, Floats

Z90 = 1.645


def normal_odds(z: Floats) -> Floats:
    """The odds that a standard normal exceeds z (Bowling and others, 2009; the chance is right to 0.0002)."""
    z = np.clip(z, -6, 6)
    odds: Floats = np.exp(z * (-1.5976 - 0.07056 * z * z))
    return odds


class Beta(NamedTuple):
    """A beta is `yes / (yes + no)` for two gammas, whose cube roots are nearly normal (Wilson and Hilferty, 1931)."""

    yes: Floats  # the means of the cube roots
    no: Floats
    yes_variance: Floats
    no_variance: Floats

    @classmethod
    def of(cls, share: Floats, concentration: Floats, doubt: float) -> "Beta":
        """`doubt` is added to both shapes, so that what a small study never saw is not ruled out."""

        def root(shape: Floats) -> tuple[Floats, Floats]:
            spread, root = 1 / (9 * shape + 0.6), np.exp(np.log(shape) / 3)  # faster than cbrt
            return root * (1 - spread), root * root * spread

        (yes, yes_variance), (no, no_variance) = (root(part * concentration + doubt) for part in (share, 1 - share))
        return cls(yes, no, yes_variance, no_variance)

    def interval(self) -> tuple[Floats, Floats]:
        """The central 90%."""
        yes_pull, no_pull = self.yes_variance * self.no, self.no_variance * self.yes
        reach = Z90 / np.sqrt(yes_pull * self.no + no_pull * self.yes)

        def end(z: Floats) -> Floats:
            yes, no = np.maximum(self.yes + z * yes_pull, 0), np.maximum(self.no - z * no_pull, 0)
            yes, no = yes * yes * yes, no * no * no
            share: Floats = yes / (yes + no)
            return share

        return end(-reach), end(reach)

    def margin_over(self, cut: float) -> Floats:
        """How many standard deviations the share lies above `cut`."""
        yes, no = math.cbrt(1 - cut), math.cbrt(cut)
        error: Floats = np.sqrt(yes**2 * self.yes_variance + no**2 * self.no_variance)
        return (self.yes * yes - self.no * no) / error

    def lead(self, winner: Bools) -> Floats:
        """How many standard deviations each item's `winner`, one-hot, lies above each label."""
        best, variance = ((rows * winner).sum(0) for rows in (self.yes, self.yes_variance))
        lead: Floats = (best - self.yes) / np.sqrt(variance + self.yes_variance)
        return lead
