"""What each item's own answers say."""

from typing import NamedTuple

import numpy as np

from descant.core.arrays import Floats
from descant.core.shard import Shard
from descant.models.crowd.annotators import Annotators, correct
from descant.models.crowd.blocks import Block, Survey
from descant.models.crowd.components import Sums, group_weight


class Evidence(NamedTuple):
    total: Floats  # (labels, items)
    precision: Floats
    sums: tuple[Sums, Sums]  # over the answers, and over the items


def gather(survey: Survey, annotators: Annotators | None, shard: Shard) -> Evidence:
    total, precision = (np.empty((rows, shard.n_items), np.float32) for rows in (len(survey.mean), survey.count_rows))

    def sums(block: Block) -> tuple[Sums, Sums]:
        answers, weight = correct(annotators, block), group_weight(block.counts)
        items = block.by_item(answers.evidence), block.by_item(answers.precision)
        total[:, block.items], precision[:, block.items] = items
        return Sums.of(answers.evidence, answers.precision, block.spread(weight)), Sums.of(*items, weight)

    return Evidence(total, precision, survey.total(sums, shard))


def raw_sums(survey: Survey, shard: Shard) -> tuple[Sums, Sums]:
    return gather(survey, None, shard).sums
