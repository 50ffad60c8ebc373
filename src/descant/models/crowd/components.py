"""Splits variation into signal and noise.

An observation is `loading * its group's effect + noise`, and a group is an item or an annotator. Its *evidence* is
`loading * observation` and its *precision* is `loading ** 2`; both add up within a group. Two different observations
of one group share only the effect, so their products measure the effects' covariance.
"""

from typing import NamedTuple, Self

import numpy as np

from descant.core.arrays import Floats, Ints
from descant.models.crowd.blocks import TINY

# Before any data, half of all variation is signal; this belief counts as so many pairs.
PRIOR_PAIRS = 3.0
# Correlations among labels are believed by half once there are so many pairs for each label.
TOTAL_PAIRS, SIGNAL_PAIRS = 6.0, 2.0
MOST_SIGNAL = 0.995


def group_weight(size: Floats | Ints) -> Floats:
    """The weight of a group's pairs, so that one huge group cannot speak for all."""
    return (1 / ((size + 2.0) * (1 + size / 20))).astype(np.float32)


class Sums(NamedTuple):
    """Weighted sums over observations, or over groups' totals."""

    products: Floats  # (labels, labels) evidence by evidence
    precision: Floats  # (1 or labels,)
    squares: Floats  # of precisions
    reweighted: Floats  # the same with squared weights

    @classmethod
    def of(cls, evidence: Floats, precision: Floats, weight: Floats) -> Self:
        heavy = precision * weight
        sums = (part.sum(1, dtype=np.float64) for part in (heavy, heavy * precision, heavy * heavy))
        return cls(((evidence * weight) @ evidence.T).astype(np.float64), *sums)


class Covariances(NamedTuple):
    signal: Floats  # (labels, labels)
    total: Floats
    pairs: Floats  # (1 or labels,) how many independent pairs the signal rests on

    @classmethod
    def of(cls, observations: Sums, groups: Sums) -> Self:
        weight = groups.squares - observations.squares
        paired = weight > 1e-5 * groups.squares  # less is rounding error
        pairs = paired * weight**2 / np.maximum(2 * (groups.reweighted - observations.reweighted), TINY**3)
        signal = paired * (groups.products - observations.products) / np.maximum(weight, TINY**2)
        noise = (observations.products - signal * observations.squares) / (observations.precision + TINY**2)
        return cls(signal, signal + noise, pairs)

    def without(self, explained: Floats) -> Self:
        return self._replace(signal=self.signal - explained, total=self.total - explained)


class Axes(NamedTuple):
    """Directions among the labels along which effects are independent, and so is noise, with variance 1."""

    into: Floats  # (axes, labels)
    back: Floats  # (labels, axes)
    stiffness: Floats  # (axes, 1) noise over signal: the number of answers that the prior is worth

    @classmethod
    def of(cls, covariances: Covariances, expected: float = 0.5, least: float = 0.01) -> Self:
        """`expected` and `least` are shares of the variation that is signal."""
        signal, total, pairs = covariances
        variance = np.maximum(np.diag(total), 0)
        variance = variance + 1e-4 * variance.mean() + 1e-8
        if len(pairs) > 1:  # with gaps, each label stands alone
            into, share = np.diag(variance**-0.5), np.diag(signal) / variance
        else:
            into, share = diagonalise(signal, total, variance, pairs.item())
        # A share within its sampling error of nothing is more likely small than nil.
        share = (share + np.sqrt(share**2 + 2 * expected / (pairs + 1))) / 2
        share = np.clip((pairs * share + PRIOR_PAIRS * expected) / (pairs + PRIOR_PAIRS), least, MOST_SIGNAL)[:, None]
        into = into / np.sqrt(1 - share)
        return cls(*(part.astype(np.float32) for part in (into, np.linalg.inv(into), 1 / share - 1)))

    @property
    def typical_stiffness(self) -> float:
        return float(1 / (1 / self.stiffness).mean())

    @property
    def label_stiffness(self) -> Floats:
        noise: Floats = (self.back**2).sum(1, keepdims=True)
        return noise / (self.back**2 @ (1 / self.stiffness))

    def effect(self, evidence: Floats, precision: Floats) -> Floats:
        """The posterior mean, by label."""
        return self.back @ (self.into @ evidence / (self.stiffness + precision))

    def variance(self, precision: Floats) -> Floats:
        """The posterior variance, by label."""
        return self.back**2 @ (1 / (self.stiffness + precision))


def diagonalise(signal: Floats, total: Floats, variance: Floats, pairs: float) -> tuple[Floats, Floats]:
    """The map that makes `total` the identity and `signal` diagonal, and that diagonal."""
    labels = len(variance)

    def towards(matrix: Floats, diagonal: Floats, needed: float) -> Floats:
        doubt = needed * labels / (pairs + needed * labels + TINY) + 1e-3
        return (1 - doubt) * matrix + doubt * np.diag(diagonal)

    sizes, directions = np.linalg.eigh(towards(total, variance, TOTAL_PAIRS))
    whiten = (directions / np.sqrt(np.maximum(sizes, 1e-8))).T
    signal = towards(signal, variance * np.trace(signal) / variance.sum(), SIGNAL_PAIRS)
    share, directions = np.linalg.eigh(whiten @ signal @ whiten.T)
    # Sampling noise pushes eigenvalues apart. Pull each towards its neighbours by as much (a rotation-invariant
    # estimator; Bun, Bouchaud and Potters, 2017).
    error, gap = 0.75 / (pairs + 1), share[:, None] - share
    return directions.T @ whiten, share - 2 * error * (gap / (gap**2 + 2 * error * np.sqrt(labels))).sum(1)
