"""Scores estimates against gold. Every metric is a ratio of sums over items, so it can be resampled."""

from typing import NamedTuple

import numpy as np
import polars as pl

from descant.core.arrays import Floats, Ints, sum_rows
from descant.core.shard import Shard
from descant.measures.bootstrap import Resamples
from descant.measures.evaluation.golds import Gold
from descant.measures.tallies import ratio
from descant.models.contract import Estimate

METRICS = ("f1", "smc", "jaccard", "exact", "macro-f1", "rmse")
FEWEST_DOCUMENTS = 30


class ScoreSums(NamedTuple):
    """Sums that add up over groups of answers."""

    top: Floats  # (bins, metrics)
    bottom: Floats
    # (labels,) how often a label was in both the estimate and the gold, in the estimate, and in the gold.
    hits: Floats
    estimated: Floats
    right: Floats
    # (3, bins, labels) the same three, against each item's majority. None for ratings.
    majority: Floats | None


def resample_items(shard: Shard, scored: Ints, seed: int) -> Resamples:
    """By whole documents if there are enough, and otherwise item by item."""
    documents = shard.document[scored]
    enough = documents.min() >= 0 and len(np.unique(documents)) >= FEWEST_DOCUMENTS
    resamples, bins = Resamples.draw(documents if enough else scored, seed), np.zeros(shard.n_items, np.intp)
    bins[scored] = resamples.bin
    return resamples._replace(bin=bins)


def score_sums(estimate: Estimate, gold: Gold, majority: Gold, resamples: Resamples) -> ScoreSums:
    weight = 1 / np.bincount(gold.item)[gold.item]
    width = gold.values.shape[1]

    def rows(table: np.ndarray, items: Ints = gold.item) -> np.ndarray:
        return np.pad(table, ((0, 0), (0, width - table.shape[1]))).take(items, axis=0).astype(np.float32)

    def across(table: np.ndarray) -> Floats:
        return np.asarray(table @ np.ones(width, np.float32))

    errors, one = rows(estimate.shares) - gold.values, np.ones(len(weight))
    known = ~np.isnan(errors)
    parts = [(across(np.where(known, errors, 0) ** 2), across(known))]
    by_label, by_majority, count = [np.zeros(width)] * 3, None, resamples.weights.shape[1]
    if gold.ticks is not None:
        chosen, right = rows(estimate.chosen), gold.ticks.astype(np.float32)
        hits = chosen * right
        common, sizes = across(hits), across(chosen) + across(right)
        jaccard = np.nan_to_num(ratio(common, sizes - common), nan=1)
        wrong = sizes - 2 * common
        parts = [(2 * common, sizes), (width - wrong, width * one), (jaccard, one), (wrong == 0, one), *parts]
        by_label = [weight @ table for table in (hits, chosen, right)]
        chosen, won, bins = rows(estimate.chosen, majority.item), majority.values, resamples.bin[majority.item]
        by_majority = np.stack(np.hsplit(sum_rows(bins, count, np.hstack([chosen * won, chosen, won])), 3))
    bins = resamples.bin[gold.item]
    top, bottom = (sum_rows(bins, count, np.column_stack(side) * weight[:, None]) for side in zip(*parts, strict=True))
    return ScoreSums(top, bottom, by_label[0], by_label[1], by_label[2], by_majority)


def resampled(sums: ScoreSums, resamples: Resamples) -> Floats:
    """(1 + resamples, metrics) the scores, and then their Bayesian bootstrap. The last metric is a root."""
    scores = ratio(resamples.weights @ sums.top, resamples.weights @ sums.bottom)
    scores[:, -1] **= 0.5
    if sums.majority is None:
        return scores
    # The mean is over the labels that some majority holds, which are the same for every model.
    hits, estimated, right = sums.majority[:, :, sums.majority[2].any(0)]
    f1 = 2 * (resamples.weights @ hits) / (resamples.weights @ (estimated + right))
    return np.insert(scores, METRICS.index("macro-f1"), f1.mean(1) if f1.size else np.nan, axis=1)


def label_scores(sums: ScoreSums, labels: tuple[str, ...], groups: int) -> pl.DataFrame:
    """Precision is not measurable for a label that is never estimated, nor recall for one that is never right."""
    columns = {
        "precision": ratio(sums.hits, sums.estimated),
        "recall": ratio(sums.hits, sums.right),
        "f1": ratio(2 * sums.hits, sums.estimated + sums.right),
        "support": sums.right / groups,
    }
    return pl.DataFrame({"label": labels} | columns).fill_nan(None)
