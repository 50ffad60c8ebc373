"""What each item's own answers say."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from descant.answers import Floats, Shard
from descant.engine import add
from descant.models.crowd.annotators import Annotators, correct
from descant.models.crowd.blocks import Block, Survey
from descant.models.crowd.components import Sums, group_weight


class Evidence(NamedTuple):
    total: Floats  # (labels, items)
    precision: Floats
    sums: tuple[Sums, Sums]  # over the answers, and over the items


def gather(survey: Survey, annotators: Annotators | None, shard: Shard) -> Evidence:
    def of(block: Block) -> Evidence:
        answers, weight = correct(annotators, block), group_weight(block.counts)
        total, precision = block.by_item(answers.evidence), block.by_item(answers.precision)
        sums = Sums.of(answers.evidence, answers.precision, block.spread(weight)), Sums.of(total, precision, weight)
        return Evidence(total, precision, sums)

    totals, precisions, sums = zip(*map(of, survey.blocks(shard)), strict=True)
    return Evidence(np.hstack(totals), np.hstack(precisions), reduce(add, sums))


def raw_sums(survey: Survey, shard: Shard) -> tuple[Sums, Sums]:
    return gather(survey, None, shard).sums
