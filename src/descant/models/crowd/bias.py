"""Each annotator's bias: how much more they give a label than others do on the same items."""

from functools import partial
from typing import NamedTuple, Self

import numpy as np

from descant.core.arrays import Floats
from descant.core.shard import Shard
from descant.engine import Parts
from descant.models.contract import Table
from descant.models.crowd.blocks import TINY, Block, Survey
from descant.models.crowd.components import Axes, Covariances, Sums, group_weight
from descant.models.crowd.ledger import Ledger
from descant.models.crowd.uncertainty import Z90


def contrasts(block: Block) -> tuple[Floats, Floats]:
    """Each answer's distance from its item's mean, and its precision. A lone answer says nothing of bias."""
    each = 1 / np.maximum(block.by_item(block.seen), 1)
    distance = block.values - block.spread(block.by_item(block.values) * each)
    return block.masked(distance), block.seen * block.spread(1 - each)


def contrast_sums(survey: Survey, shard: Shard) -> tuple[Floats, Floats, Sums]:
    evidence, precision = (Ledger(rows, len(survey.workload)) for rows in (len(survey.mean), survey.count_rows))

    def tally(block: Block) -> Sums:
        distance, information = contrasts(block)
        evidence.add(block.annotator, distance)
        precision.add(block.annotator, information)
        return Sums.of(distance, information, group_weight(survey.workload[block.annotator]))

    observations = survey.total(tally, shard)
    return evidence.sums(), precision.sums(), observations


class Biases(NamedTuple):
    axes: Axes
    evidence: Floats  # (labels, annotators) with each annotator's figures side by side in memory
    precision: Floats
    # (annotators,) A distance from the others overstates a distance from the crowd, which includes the annotator.
    rest: Floats
    centre: Floats  # (labels, 1) the mean bias, which belongs to the overall mean

    @classmethod
    def of(cls, shards: Parts[Shard], survey: Survey) -> Self:
        evidence, precision, observations = shards.total(partial(contrast_sums, survey))
        groups = Sums.of(evidence, precision, group_weight(survey.workload))
        axes = Axes.of(Covariances.of(observations, groups), expected=0.05, least=0.001)
        share = survey.workload / np.float32(survey.workload.sum(dtype=np.float64) + TINY)
        evidence, precision = evidence.astype(np.float32, order="F"), precision.astype(np.float32, order="F")
        centre = axes.effect(evidence, precision) @ (share * (1 - share))
        return cls(axes, evidence, precision, 1 - share, centre[:, None])

    def behind(self, block: Block) -> Floats:
        """(labels, answers) the bias of each answer's author, judged from their other answers."""
        distance, information = contrasts(block)
        who = block.annotator
        evidence, precision = (table.T.take(who, 0).T for table in (self.evidence, self.precision))
        bias = self.axes.effect(np.subtract(evidence, distance, out=distance), precision - information)
        return block.masked(bias * self.rest[who] - self.centre)

    def means(self) -> Floats:
        """(labels, annotators)"""
        return self.axes.effect(self.evidence, self.precision) * self.rest - self.centre

    def table(self, survey: Survey) -> Table:
        active = np.flatnonzero(survey.workload)
        bias = (self.means() * survey.span).T[active]
        margin = (Z90 * np.sqrt(self.axes.variance(self.precision)) * self.rest * survey.span).T[active]
        annotator, label = np.indices(bias.shape).reshape(2, -1)
        figures = {"bias": bias, "low": bias - margin, "high": bias + margin}
        return {"annotator": active[annotator], "label": label} | {name: f.ravel() for name, f in figures.items()}
