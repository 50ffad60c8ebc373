"""What an item's text predicts of it: kernel ridge regression on all the other items.

The regression is exact while every distinct text is an anchor. Beyond that every item still teaches it, but through
its likeness to the anchors (the Nyström method), so that time stays linear and the sums add up across shards.
"""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy.linalg import cho_solve, cholesky, solve_triangular

from descant.core.arrays import Floats
from descant.core.shard import Shard
from descant.engine import Parts, add
from descant.models.crowd import constants
from descant.models.crowd.blocks import TINY, dot
from descant.models.crowd.components import Axes
from descant.models.crowd.context import weighted_means
from descant.models.crowd.evidence import Evidence
from descant.models.text.embeddings import Meaning
from descant.models.text.ngrams import Spelling, count_characters, count_words

ANCHORS = 4096
WORD_ANCHORS = 1024  # enough to span the common words
BATCH = 2048


def sample(texts: list[str]) -> list[str]:
    """Up to `ANCHORS` distinct texts, chosen by content alone."""
    return sorted(set(filter(None, texts)), key=lambda text: blake2b(text.encode()).digest())[:ANCHORS]


def texts_of(shard: Shard) -> pl.Series:
    assert shard.text is not None
    return shard.text.fill_null("")


def candidates(shard: Shard) -> list[str]:
    return sample(texts_of(shard).filter(shard.counts > 0).to_list())


class Kernel(NamedTuple):
    """Likeness to the anchors, centred and scaled to unit variance."""

    likeness: Spelling | Meaning
    means: Floats
    variance: float

    def centre(self, rows: Floats) -> Floats:
        rows = rows - self.means
        rows -= rows.mean(1, keepdims=True)
        return rows / self.variance

    def batches(self, shard: Shard, features: Any) -> Iterator[tuple[slice, Floats]]:
        """(anchors, items), zero for an item with no text."""
        written = (texts_of(shard) != "").to_numpy()
        for first in range(0, max(shard.n_items, 1), BATCH):
            items = slice(first, first + BATCH)
            yield items, self.centre(self.likeness.to_anchors(features[items])).T * written[items]


def targets(axes: Axes, evidence: Evidence) -> tuple[Floats, Floats]:
    """Each item's mean along the axes, and one weight for it."""
    rows, labels = weighted_means(axes, evidence), len(axes.into)
    return rows[:labels] / (rows[labels:] + TINY), rows[labels:].mean(0)


def normal_equations(
    kernel: Kernel, axes: Axes, shard: Shard, evidence: Evidence, features: Any
) -> tuple[Floats, Floats, float, int]:
    means, weight = targets(axes, evidence)

    def sums(items: slice, likeness: Floats) -> tuple[Floats, Floats]:
        root = np.sqrt(weight[items], dtype=float)
        weighted = likeness * root
        return weighted @ weighted.T, weighted @ (means[:, items] * root).T

    gram, fit = reduce(add, (sums(*batch) for batch in kernel.batches(shard, features)))
    return gram, fit, float(weight.sum(dtype=float)), int(np.count_nonzero(weight))


def leave_out(
    kernel: Kernel, factor: Floats, solution: Floats, axes: Axes, shard: Shard, evidence: Evidence, features: Any
) -> Floats:
    """(axes, items) each item's prediction by a regression that never saw its answers."""
    means, weight = targets(axes, evidence)
    for items, likeness in kernel.batches(shard, features):
        solved = solve_triangular(factor, likeness, lower=True, check_finite=False)
        leverage = weight[items] * dot(solved, solved)
        means[:, items] = (solution.T @ likeness - leverage * means[:, items]) / (1 - leverage)
    return means


def describe(likeness: Spelling | Meaning, shard: Shard) -> Any:
    return likeness.features(texts_of(shard))


def regress(shards: Parts[Shard], axes: Axes, evidence: Parts[Evidence], likeness: Spelling | Meaning) -> Parts[Floats]:
    among = likeness.among_anchors().astype(float)
    kernel = Kernel(likeness, among.mean(0), max(np.diag(among).mean() - among.mean(), 1e-3))
    features = shards.map(partial(describe, likeness))
    gram, fit, weight, items = shards.total(partial(normal_equations, kernel, axes), evidence, features)
    gram += constants.TEXT_RIDGE * weight / items * (kernel.centre(among) + 0.01 * np.eye(len(among)))
    factor = cholesky(gram, lower=True, overwrite_a=True)
    return shards.map(partial(leave_out, kernel, factor, cho_solve((factor, True), fit), axes), evidence, features)


def predict(shards: Parts[Shard], axes: Axes, evidence: Parts[Evidence], model: str | None) -> dict[str, Parts[Floats]]:
    """Sources of context, by name."""
    anchors = pl.Series(reduce(lambda some, more: sample(some + more), shards.each(candidates)), dtype=pl.String)
    kinds: dict[str, Callable[[pl.Series], Spelling | Meaning]] = {
        # Rare spellings find texts on one topic. Common words, such as "not", carry the tone.
        "character n-grams": partial(Spelling, count_characters, idf=True),
        "words": lambda texts: Spelling(count_words, texts.head(WORD_ANCHORS), idf=False),
    }
    if model:
        kinds["sentence embeddings"] = partial(Meaning, model)
    return {name: regress(shards, axes, evidence, kind(anchors)) for name, kind in kinds.items() if len(anchors)}
