"""Where ratings pile up at one end of the scale, three people giving 30 say more than one giving 90.

Square roots, taken from the crowded end, count a rating's first steps for more than its last. What they add to the
ratings themselves is a further predictor of the crowd's mean, which stays on its own scale.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from descant.core.arrays import Floats
from descant.core.shard import Shard
from descant.engine import Parts
from descant.models.crowd import constants
from descant.models.crowd.answer_blocks import TINY, Block, Marginals


def roots(mean: Floats, block: Block) -> Floats:
    """Nearly a straight line for a label whose mean is in the middle."""
    rating = np.clip(mean + block.values, 0, 1)
    return (1 - mean) * np.sqrt(rating) - mean * np.sqrt(1 - rating)


def line_sums(marginals: Marginals, shard: Shard) -> Floats:
    """(labels, 2, 3) the normal equations of the roots' regression on the ratings."""

    def sums(block: Block) -> Floats:
        each = block.by_answer(1 / (block.counts + constants.HALF_WEIGHT_ANSWERS))
        weight = np.broadcast_to(block.seen * each, block.values.shape)
        terms = np.ones_like(block.values), block.values, roots(marginals.mean, block)
        return np.array([[np.vecdot(row, term) for term in terms] for row in (weight, weight * block.values)], float)

    return marginals.total(sums, shard).transpose(2, 0, 1)


class Skew(NamedTuple):
    """(labels, 1) each label's mean, and the straight line through its roots."""

    mean: Floats
    intercept: Floats
    slope: Floats

    def residuals(self, block: Block) -> Floats:
        """(labels, answers) how far each root lies off that line, in the ratings' units."""
        return block.masked((roots(self.mean, block) - self.intercept) / self.slope - block.values)


def fit_skew(shards: Parts[Shard], marginals: Marginals) -> Skew:
    sums = shards.total(partial(line_sums, marginals))
    line = np.linalg.solve(sums[..., :2] + TINY * np.eye(2), sums[..., 2:]).astype(np.float32)
    return Skew(marginals.mean, line[:, 0], np.maximum(line[:, 1], constants.LEAST_ROOT_SLOPE))
