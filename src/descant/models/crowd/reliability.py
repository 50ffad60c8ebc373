"""How strongly each annotator answers, and how closely their answers follow the items."""

from functools import partial
from typing import NamedTuple, Self

import numpy as np

from descant.core.arrays import Floats, Ints
from descant.core.shard import Shard
from descant.engine import Parts
from descant.models.crowd.bias import Biases
from descant.models.crowd.blocks import TINY, Survey, dot
from descant.models.crowd.components import Axes, Covariances
from descant.models.crowd.ledger import Ledger

# Before any data, annotators' ratios differ with this variance; the belief counts as so many annotators.
PRIOR_VARIANCE, PRIOR_ANNOTATORS = 0.2, 5
# The mean ratio starts from this much data that fits the usual value.
PRIOR_EXPECTED = 3.0
SCALES = (0.5, 3.0)


class Ratio(NamedTuple):
    """Sums for a ratio of each annotator's own, `found / expected`, of which every answer gives a noisy sample."""

    sums: Floats  # (2, annotators) found and expected
    products: Floats  # (2, 2) of the two, over all answers

    def shrunk(self, workload: Floats, usual: float) -> tuple[Floats, Floats, float]:
        """Each ratio, pulled towards the mean by as much as the differences look like noise; its error; the mean."""
        found, expected = self.sums
        mean = (found.sum() + PRIOR_EXPECTED * usual) / (expected.sum() + PRIOR_EXPECTED)
        residual = np.array([1, -mean])
        noise = (residual @ self.products @ residual + PRIOR_EXPECTED) / (expected.sum() + PRIOR_EXPECTED)
        # One answer cannot show a habit, and would only be judged on whether it dissents.
        repeated = 1 - 1 / np.maximum(workload, 1)
        excess, weight = found - mean * expected, repeated / (expected + noise / PRIOR_VARIANCE) ** 2
        variance = (weight @ (excess**2 - noise * expected) + PRIOR_ANNOTATORS * PRIOR_VARIANCE) / (
            weight @ (repeated * expected**2) + PRIOR_ANNOTATORS
        )
        precision = repeated * expected / noise + 1 / max(variance, PRIOR_VARIANCE / 20)
        return mean + repeated * excess / noise / precision, precision**-0.5, mean


class Samples:
    """Collects a `Ratio`."""

    def __init__(self, annotators: int) -> None:
        self.ledger, self.products = Ledger(2, annotators), np.zeros((2, 2))

    def record(self, who: Ints, found: Floats, expected: Floats) -> None:
        pair = np.array([found, expected], np.float64)
        self.ledger.add(who, pair)
        self.products += pair @ pair.T

    def ratio(self) -> Ratio:
        return Ratio(self.ledger.sums(), self.products)


def compare(survey: Survey, biases: Biases, axes: Axes, variance: Floats, shard: Shard) -> tuple[Ratio, Ratio]:
    """Each answer's slope on what the item's other answers predict, and its size against theirs."""
    slope, size = Samples(len(survey.workload)), Samples(len(survey.workload))
    for block in survey.blocks(shard):
        values = block.values - biases.behind(block)
        own, firmness = axes.into @ values, axes.stiffness + block.others(block.seen)
        others = block.others(own)
        weighted = block.masked(others / (firmness + 1))
        slope.record(block.annotator, dot(own, weighted), dot(others / firmness, weighted))
        # Someone who was given the intense items is not louder for that.
        found, usual = dot(values, values)[None], (variance * block.seen).sum(0, keepdims=True)
        start = variance.sum() * axes.typical_stiffness / 2
        expected = usual * (block.others(found) + start) / (block.others(usual) + start)
        size.record(block.annotator, found[0] / variance.sum(), expected[0] / variance.sum())
    return slope.ratio(), size.ratio()


class Reliabilities(NamedTuple):
    """(annotators,) each 1 for the average annotator."""

    scale: Floats  # how far their answers swing
    reliability: Floats  # their slope on the others' reading, at that scale
    error: Floats

    @classmethod
    def of(cls, shards: Parts[Shard], survey: Survey, biases: Biases, raw: Covariances) -> Self:
        variance = np.maximum(np.diag(raw.total), TINY).astype(np.float32)[:, None]
        slope, size = shards.total(partial(compare, survey, biases, Axes.of(raw), variance))
        sizes, _, mean_size = size.shrunk(survey.workload, usual=1)
        scale = np.clip(np.sqrt(sizes / mean_size), *SCALES)
        slopes, error, mean = slope.shrunk(survey.workload, usual=1)
        # Where answers barely predict each other there is no average slope to fall short of.
        typical = max(mean, 0.5)
        return cls(scale, (slopes + typical - mean) / typical / scale, error / typical / scale)
