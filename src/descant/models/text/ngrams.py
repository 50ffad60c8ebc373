"""Likeness of texts by their n-grams: of characters, which suit any language, and of words."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from descant.core.arrays import Floats, Ints
from descant.core.words import single_spaced

BUCKET_BITS = 20
MAX_CHARACTERS = 2000
# An n-gram in more than this share of the anchors is quicker to multiply as a dense column.
COMMON = 0.06


def folded(texts: pl.Series) -> pl.Series:
    return texts.str.head(MAX_CHARACTERS).str.normalize("NFKC").str.to_lowercase()


def count_runs(symbols: NDArray[Any], lengths: Ints, longest: int) -> csr_array:
    """(texts, buckets) counts of hashed runs of up to `longest` symbols. The texts' symbols lie end to end."""
    owner = np.arange(len(lengths), dtype=np.int32).repeat(lengths)
    hashes, counts = np.zeros(len(symbols), np.uint64), csr_array((len(lengths), 2**BUCKET_BITS), dtype=np.float32)
    for last in range(longest):
        following = symbols[last:]
        hashes = (hashes[: len(following)] + following + 1) * np.uint64(0x9E3779B97F4A7C15)
        whole = owner[last:] == owner[: len(following)]
        places = owner[last:][whole], (hashes[whole] >> (64 - BUCKET_BITS)).astype(np.int32)
        counts = counts + csr_array((np.ones(len(places[0]), np.float32), places), counts.shape)
    return counts


def count_characters(texts: pl.Series) -> csr_array:
    """1- to 4-grams, whatever the case, spacing or Unicode form."""
    spaced = single_spaced(" " + folded(texts) + " ")
    characters = np.frombuffer("".join(spaced).encode("utf-32-le"), np.uint32)
    return count_runs(characters, spaced.str.len_chars().to_numpy(), longest=4)


def count_words(texts: pl.Series) -> csr_array:
    """Words and pairs of words. A punctuation mark or an emoji is a word."""
    words = folded(texts).str.extract_all(r"\w+|\S")
    return count_runs(words.explode().drop_nulls().hash().to_numpy(), words.list.len().to_numpy(), longest=2)


class Spelling:
    """Cosine likeness of n-gram counts to a fixed set of anchor texts. `idf` makes rare n-grams count more."""

    def __init__(self, count: Callable[[pl.Series], csr_array], anchors: pl.Series, idf: bool) -> None:
        self.count = count
        frequency = np.bincount(count(anchors).indices, minlength=2**BUCKET_BITS)
        # An n-gram of one text links it to no other.
        self.known = np.flatnonzero(frequency > 1)
        frequency = frequency[self.known]
        self.rarity = (1 + idf * np.log((1 + len(anchors)) / (1 + frequency))).astype(np.float32)
        self.common = frequency > COMMON * len(anchors)
        self.anchors = self.features(anchors)

    def features(self, texts: pl.Series) -> Any:
        """A sparse unit vector for each text."""
        vectors: Any = self.count(texts)[:, self.known]
        vectors.data = (1 + np.log(vectors.data)) * self.rarity[vectors.indices]
        vectors.data /= np.sqrt(vectors.power(2).sum(1)).repeat(np.diff(vectors.indptr))
        return vectors

    def to_anchors(self, features: Any) -> Floats:
        """(texts, anchors)"""
        common, rare = self.common, ~self.common
        likeness: Floats = features[:, common].toarray() @ self.anchors[:, common].toarray().T
        likeness += (features[:, rare] @ self.anchors[:, rare].T).toarray()
        return likeness
