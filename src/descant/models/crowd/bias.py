"""Each annotator's bias: how much more they give a label than others do on the same items."""

from functools import partial
from typing import NamedTuple

import numpy as np

from descant.core.arrays import Floats, GroupSums
from descant.core.shard import Shard
from descant.engine import Parts
from descant.models.contract import Table
from descant.models.crowd import constants
from descant.models.crowd.answer_blocks import TINY, Block, Marginals
from descant.models.crowd.components import Axes, Sums, find_axes, group_weight, variance_components, weighted_sums
from descant.models.intervals import Z90


def contrasts(block: Block) -> tuple[Floats, Floats]:
    """Each answer's distance from its item's mean, and its precision. A lone answer says nothing of bias."""
    each = 1 / np.maximum(block.by_item(block.seen), 1)
    distance = block.values - block.by_answer(block.by_item(block.values) * each)
    return block.masked(distance), block.seen * block.by_answer(1 - each)


def contrast_sums(marginals: Marginals, shard: Shard) -> tuple[Floats, Floats, Sums]:
    evidence, precision = (
        GroupSums(rows, len(marginals.workload)) for rows in (len(marginals.mean), marginals.count_rows)
    )

    def tally(block: Block) -> Sums:
        distance, information = contrasts(block)
        evidence.add(block.annotator, distance)
        precision.add(block.annotator, information)
        return weighted_sums(distance, information, group_weight(marginals.workload[block.annotator]))

    observations = marginals.total(tally, shard)
    return evidence.sums(), precision.sums(), observations


class Biases(NamedTuple):
    axes: Axes
    evidence: Floats  # (labels, annotators) with each annotator's figures side by side in memory
    precision: Floats
    # (annotators,) A distance from the others overstates a distance from the crowd, which includes the annotator.
    rest: Floats
    centre: Floats  # (labels, 1) the mean bias, which belongs to the overall mean

    def left_out(self, block: Block) -> Floats:
        """(labels, answers) the bias of each answer's author, judged from their other answers."""
        distance, information = contrasts(block)
        who = block.annotator
        evidence, precision = (table.T.take(who, 0).T for table in (self.evidence, self.precision))
        bias = self.axes.posterior_mean(np.subtract(evidence, distance, out=distance), precision - information)
        return block.masked(bias * self.rest[who] - self.centre)

    def means(self) -> Floats:
        """(labels, annotators)"""
        return self.axes.posterior_mean(self.evidence, self.precision) * self.rest - self.centre

    def table(self, marginals: Marginals) -> Table:
        active = np.flatnonzero(marginals.workload)
        bias = (self.means() * marginals.span).T[active]
        margin = (Z90 * np.sqrt(self.axes.posterior_variance(self.precision)) * self.rest * marginals.span).T[active]
        annotator, label = np.indices(bias.shape).reshape(2, -1)
        figures = {"bias": bias, "low": bias - margin, "high": bias + margin}
        return {"annotator": active[annotator], "label": label} | {name: f.ravel() for name, f in figures.items()}


def fit_biases(shards: Parts[Shard], marginals: Marginals) -> Biases:
    evidence, precision, observations = shards.total(partial(contrast_sums, marginals))
    groups = weighted_sums(evidence, precision, group_weight(marginals.workload))
    axes = find_axes(variance_components(observations, groups), constants.BIAS_SIGNAL)
    share = marginals.workload / np.float32(marginals.workload.sum(dtype=np.float64) + TINY)
    evidence, precision = evidence.astype(np.float32, order="F"), precision.astype(np.float32, order="F")
    centre = axes.posterior_mean(evidence, precision) @ (share * (1 - share))
    return Biases(axes, evidence, precision, 1 - share, centre[:, None])
