"""Splits variation into signal and noise.

An observation is `loading * its group's effect + noise`, and a group is an item or an annotator. Its *evidence* is
`loading * observation` and its *precision* is `loading ** 2`; both add up within a group. Two different observations
of one group share only the effect, so their products measure the effects' covariance.
"""

from typing import NamedTuple, Self

import numpy as np

from descant.core.arrays import Floats, Ints
from descant.models.crowd import constants
from descant.models.crowd.answer_blocks import TINY


def group_weight(size: Floats | Ints) -> Floats:
    """The weight of a group's pairs, so that one huge group cannot speak for all."""
    return (1 / ((size + constants.HALF_WEIGHT_ANSWERS) * (1 + size / constants.LARGE_GROUP))).astype(np.float32)


class Sums(NamedTuple):
    """Weighted sums over observations, or over groups' totals."""

    products: Floats  # (labels, labels) evidence by evidence
    precision: Floats  # (1 or labels,)
    squares: Floats  # of precisions
    reweighted: Floats  # the same with squared weights


def weighted_sums(evidence: Floats, precision: Floats, weight: Floats) -> Sums:
    heavy = precision * weight
    sums = (part.sum(1, dtype=np.float64) for part in (heavy, heavy * precision, heavy * heavy))
    return Sums(((evidence * weight) @ evidence.T).astype(np.float64), *sums)


class Covariances(NamedTuple):
    signal: Floats  # (labels, labels)
    total: Floats
    pairs: Floats  # (1 or labels,) how many independent pairs the signal rests on

    def without(self, explained: Floats) -> Self:
        return self._replace(signal=self.signal - explained, total=self.total - explained)


def variance_components(observations: Sums, groups: Sums) -> Covariances:
    """The method of moments: a group's square holds each observation's own square, and every pair twice."""
    weight = groups.squares - observations.squares
    paired = weight > 1e-5 * groups.squares  # less is rounding error
    pairs = paired * weight**2 / np.maximum(2 * (groups.reweighted - observations.reweighted), TINY**3)
    signal = paired * (groups.products - observations.products) / np.maximum(weight, TINY**2)
    noise = (observations.products - signal * observations.squares) / (observations.precision + TINY**2)
    return Covariances(signal, signal + noise, pairs)


class Axes(NamedTuple):
    """Directions among the labels along which effects are independent, and so is noise, with variance 1."""

    into: Floats  # (axes, labels)
    back: Floats  # (labels, axes)
    prior_precision: Floats  # (axes, 1) noise over signal: the number of answers that the prior is worth

    @property
    def typical_prior_precision(self) -> float:
        return float(1 / (1 / self.prior_precision).mean())

    @property
    def label_prior_precision(self) -> Floats:
        """(labels, 1) as if each label stood alone."""
        noise: Floats = (self.back**2).sum(1, keepdims=True)
        return noise / (self.back**2 @ (1 / self.prior_precision))

    def posterior_mean(self, evidence: Floats, precision: Floats, spread: Floats | float = 1) -> Floats:
        """(labels, groups). A group's prior variance is `spread` times the usual."""
        return self.back @ (self.into @ evidence / (self.prior_precision / spread + precision))

    def posterior_variance(self, precision: Floats, spread: Floats | float = 1) -> Floats:
        """(labels, groups)"""
        return self.back**2 @ (1 / (self.prior_precision / spread + precision))


def find_axes(
    covariances: Covariances,
    belief: tuple[float, float] = constants.ITEM_SIGNAL,
    belief_pairs: float = constants.PRIOR_PAIRS,
) -> Axes:
    """`belief` is the share of the variation that is signal: before any data, and at least."""
    (signal, total, pairs), (expected, least) = covariances, belief
    variance = np.maximum(np.diag(total), 0)
    variance = variance + 1e-4 * variance.mean() + 1e-8  # a label that nobody gave must not make it singular
    if len(pairs) > 1:  # with gaps, each label stands alone
        into, share = np.diag(variance**-0.5), np.diag(signal) / variance
    else:
        into, share = diagonalise(signal, total, variance, pairs.item())
    # A share within its sampling error of nothing is more likely small than nil.
    share = (share + np.sqrt(share**2 + 2 * expected / (pairs + 1))) / 2
    share = (pairs * share + belief_pairs * expected) / (pairs + belief_pairs)
    share = np.clip(share, least, constants.MOST_SIGNAL)[:, None]
    into = into / np.sqrt(1 - share)
    return Axes(*(part.astype(np.float32) for part in (into, np.linalg.inv(into), 1 / share - 1)))


def diagonalise(signal: Floats, total: Floats, variance: Floats, pairs: float) -> tuple[Floats, Floats]:
    """The map that makes `total` the identity and `signal` diagonal, and that diagonal."""
    needed = constants.CORRELATION_PAIRS * len(variance)
    doubt = needed / (pairs + needed) + 1e-3  # a single choice's labels add up to 1, so their covariance is singular
    sizes, directions = np.linalg.eigh((1 - doubt) * total + doubt * np.diag(variance))
    whiten = (directions / np.sqrt(np.maximum(sizes, 1e-8))).T
    share, directions = np.linalg.eigh(whiten @ signal @ whiten.T)
    # Sampling noise pushes eigenvalues apart. Pull each towards its neighbours by as much (a rotation-invariant
    # estimator; Bun, Bouchaud and Potters, 2017).
    error, gap = constants.EIGENVALUE_NOISE / (pairs + 1), share[:, None] - share
    return directions.T @ whiten, share - 2 * error * (gap / (gap**2 + 2 * error * np.sqrt(len(share)))).sum(1)
