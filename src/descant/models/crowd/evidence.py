"""What each item's own answers say, once their authors' bias and weight are allowed for."""

from typing import NamedTuple

import numpy as np

from descant.core.arrays import Floats
from descant.core.shard import Shard
from descant.models.crowd.annotators import Annotators
from descant.models.crowd.blocks import Block, Marginals
from descant.models.crowd.components import Sums, group_weight, weighted_sums


class Corrected(NamedTuple):
    """A block's answers as evidence on their items: `evidence = (values - bias) * gain`."""

    evidence: Floats
    precision: Floats
    bias: Floats
    gain: Floats


def correct(annotators: Annotators | None, block: Block) -> Corrected:
    """With nothing known of the annotators, everyone counts the same."""
    if annotators is None:
        return Corrected(block.values, block.seen, 0 * block.seen, np.ones_like(block.seen[0]))
    bias, gain = annotators.biases.left_out(block), annotators.gain[block.annotator]
    return Corrected((block.values - bias) * gain, block.seen * annotators.precision[block.annotator], bias, gain)


class Evidence(NamedTuple):
    total: Floats  # (labels, items)
    precision: Floats
    sums: tuple[Sums, Sums]  # over the answers, and over the items


def gather_evidence(marginals: Marginals, annotators: Annotators | None, shard: Shard) -> Evidence:
    total = np.empty((len(marginals.mean), shard.n_items), np.float32)
    precision = np.empty((marginals.count_rows, shard.n_items), np.float32)

    def sums(block: Block) -> tuple[Sums, Sums]:
        answers, weight = correct(annotators, block), group_weight(block.counts)
        items = block.by_item(answers.evidence), block.by_item(answers.precision)
        total[:, block.items], precision[:, block.items] = items
        own = weighted_sums(answers.evidence, answers.precision, block.by_answer(weight))
        return own, weighted_sums(*items, weight)

    return Evidence(total, precision, marginals.total(sums, shard))
