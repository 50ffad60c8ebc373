"""What an item's text predicts of it: kernel ridge regression on all the other items.

The regression is exact while every distinct text is an anchor. Beyond that every item still teaches it, but through
its likeness to the anchors (the Nyström method), so that time stays linear and the sums add up across shards.
"""

from collections.abc import Iterator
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
from descant.models.crowd.blocks import dot
from descant.models.crowd.components import Axes
from descant.models.crowd.context import item_means
from descant.models.crowd.item_evidence import Evidence
from descant.models.text.embeddings import Meaning
from descant.models.text.ngrams import Spelling, count_characters, count_words

ANCHORS = 4096
WORD_ANCHORS = 1024  # enough to span the common words
BATCH = 2048
CHARACTERS, WORDS, EMBEDDINGS = "character n-grams", "words", "sentence embeddings"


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

    def batches(self, texts: pl.Series, features: Any) -> Iterator[tuple[slice, Floats]]:
        """(anchors, items), zero for an item with no text."""
        written = (texts != "").to_numpy()
        for first in range(0, max(len(texts), 1), BATCH):
            items = slice(first, first + BATCH)
            yield items, self.centre(self.likeness.to_anchors(features[items])).T * written[items]


def normal_equations(
    kernel: Kernel, axes: Axes, shard: Shard, evidence: Evidence, features: Any
) -> tuple[Floats, Floats, float, int]:
    means, weight = item_means(axes, evidence)

    def sums(items: slice, likeness: Floats) -> tuple[Floats, Floats]:
        root = np.sqrt(weight[items], dtype=float)
        weighted = likeness * root
        return weighted @ weighted.T, weighted @ (means[:, items] * root).T

    gram, fit = reduce(add, (sums(*batch) for batch in kernel.batches(texts_of(shard), features)))
    return gram, fit, float(weight.sum(dtype=float)), int(np.count_nonzero(weight))


def leave_out(
    kernel: Kernel, factor: Floats, solution: Floats, axes: Axes, shard: Shard, evidence: Evidence, features: Any
) -> Floats:
    """(axes, items) each item's prediction by a regression that never saw its answers."""
    means, weight = item_means(axes, evidence)
    for items, likeness in kernel.batches(texts_of(shard), features):
        solved = solve_triangular(factor, likeness, lower=True, check_finite=False)
        leverage = weight[items] * dot(solved, solved)
        means[:, items] = (solution.T @ likeness - leverage * means[:, items]) / (1 - leverage)
    return means


def describe(likeness: Spelling | Meaning, shard: Shard) -> Any:
    return likeness.features(texts_of(shard))


def likeness_to(name: str, anchors: pl.Series, model: str | None) -> Spelling | Meaning:
    """Rare spellings find texts on one topic. Common words, such as "not", carry the tone."""
    if name == EMBEDDINGS and model:
        return Meaning(model, anchors)
    return Spelling(count_words, anchors, idf=False) if name == WORDS else Spelling(count_characters, anchors, idf=True)


class TextMap(NamedTuple):
    """From texts to items' effects."""

    name: str
    model: str | None  # of the embeddings
    anchors: list[str]
    means: Floats
    variance: float
    solution: Floats  # (anchors, axes)

    def predict(self, texts: pl.Series) -> Floats:
        """(axes, items) for new items."""
        likeness = likeness_to(self.name, pl.Series(self.anchors), self.model)
        batches = Kernel(likeness, self.means, self.variance).batches(texts, likeness.features(texts))
        return np.hstack([self.solution.T @ rows for _, rows in batches])


def regress(
    shards: Parts[Shard], axes: Axes, evidence: Parts[Evidence], name: str, anchors: list[str], model: str | None = None
) -> tuple[TextMap, Parts[Floats]]:
    likeness = likeness_to(name, pl.Series(anchors), model)
    among = likeness.among_anchors().astype(float)
    kernel = Kernel(likeness, among.mean(0), float(max(np.diag(among).mean() - among.mean(), 1e-3)))
    features = shards.map(partial(describe, likeness))
    gram, fit, weight, items = shards.total(partial(normal_equations, kernel, axes), evidence, features)
    gram += constants.TEXT_RIDGE * weight / items * (kernel.centre(among) + 0.01 * np.eye(len(among)))
    factor = cholesky(gram, lower=True, overwrite_a=True)
    solution = cho_solve((factor, True), fit)
    left_out = shards.map(partial(leave_out, kernel, factor, solution, axes), evidence, features)
    return TextMap(name, model, anchors, kernel.means, kernel.variance, solution), left_out


def fit_texts(
    shards: Parts[Shard], axes: Axes, evidence: Parts[Evidence], model: str | None
) -> dict[str, tuple[TextMap, Parts[Floats]]]:
    """For each source, its map and its (axes, items) predictions."""
    anchors = reduce(lambda some, more: sample(some + more), shards.each(candidates))
    sources = {CHARACTERS: (anchors, None), WORDS: (anchors[:WORD_ANCHORS], None), EMBEDDINGS: (anchors, model)}
    names = [CHARACTERS, WORDS, *[EMBEDDINGS] * bool(model)] if anchors else []
    return {name: regress(shards, axes, evidence, name, *sources[name]) for name in names}


def predict(shards: Parts[Shard], axes: Axes, evidence: Parts[Evidence], model: str | None) -> dict[str, Parts[Floats]]:
    """Sources of context, by name."""
    return {name: predictions for name, (_, predictions) in fit_texts(shards, axes, evidence, model).items()}
