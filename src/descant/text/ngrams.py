"""Likeness of texts by their character n-grams, which needs no word boundaries and so suits any language."""

from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from descant.answers import Floats

LONGEST = 4
BUCKET_BITS = 20
MAX_CHARACTERS = 2000
# An n-gram in more than this share of the anchors is quicker to multiply as a dense column.
COMMON = 0.06


def count_ngrams(texts: pl.Series) -> csr_array:
    """(texts, buckets) counts of hashed 1- to 4-grams, whatever the case, spacing or Unicode form."""
    tidy = texts.str.head(MAX_CHARACTERS).str.normalize("NFKC").str.to_lowercase()
    tidy = (" " + tidy + " ").str.replace_all(r"\s+", " ")
    characters = np.frombuffer("".join(tidy).encode("utf-32-le"), np.uint32)
    owner = np.arange(len(tidy), dtype=np.int32).repeat(tidy.str.len_chars().to_numpy())
    hashes, counts = np.zeros(len(characters), np.uint64), csr_array((len(tidy), 2**BUCKET_BITS), dtype=np.float32)
    for last in range(LONGEST):
        following = characters[last:]
        hashes = (hashes[: len(following)] + following + 1) * np.uint64(0x9E3779B97F4A7C15)
        whole = owner[last:] == owner[: len(following)]
        places = owner[last:][whole], (hashes[whole] >> (64 - BUCKET_BITS)).astype(np.int32)
        counts = counts + csr_array((np.ones(len(places[0]), np.float32), places), counts.shape)
    return counts


class Spelling:
    """Cosine likeness of TF-IDF vectors to a fixed set of anchor texts."""

    def __init__(self, anchors: pl.Series) -> None:
        frequency = np.bincount(count_ngrams(anchors).indices, minlength=2**BUCKET_BITS)
        # An n-gram of one text links it to no other.
        self.known = np.flatnonzero(frequency > 1)
        frequency = frequency[self.known]
        self.rarity = (1 + np.log((1 + len(anchors)) / (1 + frequency))).astype(np.float32)
        self.common = frequency > COMMON * len(anchors)
        self.anchors = self.features(anchors)

    def features(self, texts: pl.Series) -> Any:
        """A sparse unit vector for each text."""
        vectors: Any = count_ngrams(texts)[:, self.known]
        vectors.data = (1 + np.log(vectors.data)) * self.rarity[vectors.indices]
        vectors.data /= np.sqrt(vectors.power(2).sum(1)).repeat(np.diff(vectors.indptr))
        return vectors

    def to_anchors(self, features: Any) -> Floats:
        """(texts, anchors)"""
        common, rare = self.common, ~self.common
        likeness: Floats = features[:, common].toarray() @ self.anchors[:, common].toarray().T
        likeness += (features[:, rare] @ self.anchors[:, rare].T).toarray()
        return likeness

    def among_anchors(self) -> Floats:
        return self.to_anchors(self.anchors)
