"""Scores estimates against gold. Every metric is a ratio of sums over items, so it can be resampled."""

from typing import NamedTuple

import numpy as np
import polars as pl

from descant.core.arrays import Floats, Ints
from descant.core.shard import Shard
from descant.measures.agreement.bootstrap import FEWEST_UNITS, LOTS, RESAMPLES, TAILS
from descant.measures.evaluation.golds import Gold
from descant.measures.tallies import ratio, sum_rows
from descant.models.contract import Estimate

METRICS = ("f1", "smc", "jaccard", "exact", "macro-f1", "rmse")
FEWEST_DOCUMENTS = 30


class Marks(NamedTuple):
    """Sums that add up over groups of answers."""

    top: Floats  # (lots, metrics)
    bottom: Floats
    # (labels,) how often a label was in both the estimate and the gold, in the estimate, and in the gold.
    hits: Floats
    estimated: Floats
    right: Floats
    # (3, lots, labels) the same three, against each item's majority. None for ratings.
    majority: Floats | None


class Lots(NamedTuple):
    """The units that are resampled: whole documents if there are enough, otherwise items. Many are dealt into few."""

    of_item: Ints
    weights: Floats  # (1 + resamples, lots); the first row is the data as it is

    @classmethod
    def deal(cls, shard: Shard, scored: Ints, seed: int) -> "Lots":
        rng = np.random.default_rng(seed)
        documents = shard.document[scored]
        enough = documents.min() >= 0 and len(np.unique(documents)) >= FEWEST_DOCUMENTS
        units, unit = np.unique(documents if enough else scored, return_inverse=True)
        lot, count = np.zeros(shard.n_items, np.intp), min(len(units), LOTS)
        lot[scored] = rng.permutation(len(units))[unit] % count
        resamples = rng.standard_exponential((RESAMPLES if count >= FEWEST_UNITS else 0, count))
        return cls(lot, np.vstack([np.ones(count), resamples]))


def mark(estimate: Estimate, gold: Gold, majority: Gold, lots: Lots) -> Marks:
    weight = 1 / np.bincount(gold.item)[gold.item]
    width = gold.values.shape[1]

    def rows(table: np.ndarray, items: Ints = gold.item) -> np.ndarray:
        return np.pad(table, ((0, 0), (0, width - table.shape[1]))).take(items, axis=0).astype(np.float32)

    def across(table: np.ndarray) -> Floats:
        return np.asarray(table @ np.ones(width, np.float32))

    errors, one = rows(estimate.shares) - gold.values, np.ones(len(weight))
    known = ~np.isnan(errors)
    parts = [(across(np.where(known, errors, 0) ** 2), across(known))]
    by_label, by_majority, count = [np.zeros(width)] * 3, None, lots.weights.shape[1]
    if gold.ticks is not None:
        chosen, right = rows(estimate.chosen), gold.ticks.astype(np.float32)
        hits = chosen * right
        common, sizes = across(hits), across(chosen) + across(right)
        jaccard = np.nan_to_num(ratio(common, sizes - common), nan=1)
        wrong = sizes - 2 * common
        parts = [(2 * common, sizes), (width - wrong, width * one), (jaccard, one), (wrong == 0, one), *parts]
        by_label = [weight @ table for table in (hits, chosen, right)]
        chosen, won, lot = rows(estimate.chosen, majority.item), majority.values, lots.of_item[majority.item]
        by_majority = np.stack([sum_rows(lot, count, table) for table in (chosen * won, chosen, won)])
    lot = lots.of_item[gold.item]
    top, bottom = (sum_rows(lot, count, np.column_stack(side) * weight[:, None]) for side in zip(*parts, strict=True))
    return Marks(top, bottom, by_label[0], by_label[1], by_label[2], by_majority)


def resampled(marks: Marks, lots: Lots) -> Floats:
    """(1 + resamples, metrics) the scores, and then their Bayesian bootstrap. The last metric is a root."""
    scores = ratio(lots.weights @ marks.top, lots.weights @ marks.bottom)
    scores[:, -1] **= 0.5
    if marks.majority is None:
        return scores
    # The mean is over the labels that some majority holds, which are the same for every model.
    hits, estimated, right = marks.majority[:, :, marks.majority[2].any(0)]
    f1 = 2 * (lots.weights @ hits) / (lots.weights @ (estimated + right))
    return np.insert(scores, METRICS.index("macro-f1"), f1.mean(1) if f1.size else np.nan, axis=1)


def with_ends(scores: Floats) -> tuple[Floats, Floats, Floats]:
    """The first row, and the 95% interval of the others."""
    if len(scores) == 1:
        return scores[0], scores[0] * np.nan, scores[0] * np.nan
    low, high = np.quantile(scores[1:], TAILS, axis=0, method="nearest")
    return scores[0], low, high


def label_scores(marks: Marks, labels: tuple[str, ...], groups: int) -> pl.DataFrame:
    """Precision is not measurable for a label that is never estimated, nor recall for one that is never right."""
    columns = {
        "precision": ratio(marks.hits, marks.estimated),
        "recall": ratio(marks.hits, marks.right),
        "f1": ratio(2 * marks.hits, marks.estimated + marks.right),
        "support": marks.right / groups,
    }
    return pl.DataFrame({"label": labels} | columns).fill_nan(None)
