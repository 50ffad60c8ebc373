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

from descant.core.arrays import Floats, slices
from descant.core.shard import Shard
from descant.engine import Parts, add
from descant.models.targets import Targets
from descant.models.text.embeddings import Meaning
from descant.models.text.ngrams import Spelling, count_characters, count_words

ANCHORS = 4096
WORD_ANCHORS = 1024  # enough to span the common words
BATCH = 2048
# Against a kernel whose texts have unit variance, and items of average weight.
RIDGE = 4.0
CHARACTERS, WORDS, EMBEDDINGS = "character n-grams", "words", "sentence embeddings"


def pick_anchors(texts: list[str]) -> list[str]:
    """Up to `ANCHORS` distinct texts, chosen by content alone."""
    return sorted(set(filter(None, texts)), key=lambda text: blake2b(text.encode()).digest())[:ANCHORS]


def answered_sample(texts: pl.Series, targets: Targets) -> list[str]:
    return pick_anchors(texts.filter(targets.weight > 0).to_list())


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
        for items in slices(len(texts), BATCH):
            yield items, self.centre(self.likeness.to_anchors(features[items])).T * written[items]

    def normal_equations(self, texts: pl.Series, features: Any, targets: Targets) -> tuple[Floats, Floats, float, int]:
        means, weight = targets

        def sums(items: slice, likeness: Floats) -> tuple[Floats, Floats]:
            root = np.sqrt(weight[items], dtype=float)
            weighted = likeness * root
            return weighted @ weighted.T, weighted @ (means[:, items] * root).T

        gram, fit = reduce(add, (sums(*batch) for batch in self.batches(texts, features)))
        return gram, fit, float(weight.sum(dtype=float)), int(np.count_nonzero(weight))

    def leave_out(self, factor: Floats, solution: Floats, texts: pl.Series, features: Any, targets: Targets) -> Floats:
        """(axes, items) each item's prediction by a regression that never saw its answers."""
        predicted = np.empty_like(targets.means)
        for items, likeness in self.batches(texts, features):
            solved = solve_triangular(factor, likeness, lower=True, check_finite=False)
            predicted[:, items] = targets.leave_out(solution.T @ likeness, np.vecdot(solved.T, solved.T), items)
        return predicted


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


def fit_text_map(
    texts: Parts[pl.Series], targets: Parts[Targets], name: str, anchors: list[str], model: str | None = None
) -> tuple[TextMap, Parts[Floats]]:
    """The map, and its (axes, items) predictions of the items that it learnt from."""
    likeness = likeness_to(name, pl.Series(anchors), model)
    among = likeness.to_anchors(likeness.anchors).astype(float)
    kernel = Kernel(likeness, among.mean(0), float(max(np.diag(among).mean() - among.mean(), 1e-3)))
    features = texts.map(likeness.features)
    gram, fit, weight, items = texts.total(kernel.normal_equations, features, targets)
    gram += RIDGE * weight / items * (kernel.centre(among) + 0.01 * np.eye(len(among)))
    factor = cholesky(gram, lower=True, overwrite_a=True)
    solution = cho_solve((factor, True), fit)
    left_out = texts.map(partial(kernel.leave_out, factor, solution), features, targets)
    return TextMap(name, model, anchors, kernel.means, kernel.variance, solution), left_out


def texts_of(shard: Shard) -> pl.Series:
    assert shard.text is not None
    return shard.text.fill_null("")


def fit_texts(shards: Parts[Shard], targets: Parts[Targets], model: str | None) -> list[tuple[TextMap, Parts[Floats]]]:
    """A regression for each kind of likeness; none if no answered item has a text."""
    texts = shards.map(texts_of)
    if not (anchors := reduce(lambda some, more: pick_anchors(some + more), texts.each(answered_sample, targets))):
        return []
    sources = {CHARACTERS: (anchors, None), WORDS: (anchors[:WORD_ANCHORS], None)}
    embeddings = {EMBEDDINGS: (anchors, model)} if model else {}
    return [fit_text_map(texts, targets, name, *source) for name, source in (sources | embeddings).items()]
