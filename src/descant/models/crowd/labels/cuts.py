"""Where to cut each label's ranking of the items, from histograms that add up over shards."""

from typing import NamedTuple

import numpy as np

from descant.core.arrays import Bools, Floats, Ints
from descant.models.crowd.constants import LEAST_F1_PART

BINS = 1000


class ChanceBins(NamedTuple):
    """(labels, BINS + 1) items by their chance of a label. The last bin has those that are guaranteed it."""

    items: Ints
    chances: Floats  # their sum
    expected: Floats  # (labels,) the sum of all items' chances, eligible or not
    quota: Floats  # (labels,)


def rank(chance: Floats, open_cases: Bools, guaranteed: Bools, quota: Floats) -> ChanceBins:
    """All but `quota` are (labels, items). `open_cases` are those that the model decides."""
    labels = len(chance)
    cells = np.flatnonzero(open_cases | guaranteed)
    chances = chance.take(cells)
    bins = np.where(guaranteed.take(cells), BINS, np.minimum(np.rint(chances * BINS).astype(np.intp), BINS - 1))
    bins += cells // max(chance.shape[1], 1) * (BINS + 1)
    counts, sums = (np.bincount(bins, weights, labels * (BINS + 1)).reshape(labels, -1) for weights in (None, chances))
    return ChanceBins(counts, sums.astype(float), chance.sum(1, float), quota)


def least_chances(ranking: ChanceBins) -> Floats:
    """(labels, 1) A label goes down its ranking until it reaches its quota, or is past its best expected F1.

    One more item raises F1 as long as its chance is over half of the best F1 (Lipton, Elkan and Naryanaswamy, 2014).
    """
    given, hits = (bins[:, ::-1].cumsum(1)[:, ::-1] for bins in (ranking.items, ranking.chances))
    best_f1 = (2 * hits / np.maximum(given + ranking.expected[:, None], 1)).max(1)
    at_quota = (np.abs(given - ranking.quota[:, None]).argmin(1) - 0.5) / BINS  # the bin's lower edge
    least: Floats = np.maximum(LEAST_F1_PART * best_f1, at_quota).clip(1 / BINS).astype(np.float32)
    return least[:, None]
