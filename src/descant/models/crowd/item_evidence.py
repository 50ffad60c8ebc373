"""What each item's own answers say, once their authors' bias and weight are allowed for."""

from typing import NamedTuple

import numpy as np

from descant.core.arrays import Floats
from descant.core.shard import Shard
from descant.models.crowd.annotators import AnnotatorFit
from descant.models.crowd.answer_blocks import Block, Marginals
from descant.models.crowd.components import Sums, group_weight, weighted_sums


class Evidence(NamedTuple):
    total: Floats  # (labels, items)
    precision: Floats
    sums: tuple[Sums, Sums]  # over the answers, and over the items


def pair_sums(block: Block, evidence: Floats, precision: Floats) -> tuple[Floats, Floats, tuple[Sums, Sums]]:
    """Each item's evidence and precision, and the sums from which the covariances follow."""
    weight, items = group_weight(block.counts), (block.by_item(evidence), block.by_item(precision))
    return *items, (weighted_sums(evidence, precision, block.by_answer(weight)), weighted_sums(*items, weight))


def gather_evidence(marginals: Marginals, annotators: AnnotatorFit, shard: Shard) -> Evidence:
    total = np.empty((len(marginals.mean), shard.n_items), np.float32)
    precision = np.empty((marginals.count_rows, shard.n_items), np.float32)

    def sums(block: Block) -> tuple[Sums, Sums]:
        answers = annotators.correct(block)
        total[:, block.items], precision[:, block.items], found = pair_sums(block, answers.evidence, answers.precision)
        return found

    return Evidence(total, precision, marginals.total(sums, shard))
