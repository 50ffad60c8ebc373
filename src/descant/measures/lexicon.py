"""The measures by which Haralabopoulos et al. (2020) compare a crowd's lexicon with a reference."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import stdtrit

from descant.core.arrays import Floats, Ints
from descant.core.words import single_spaced
from descant.measures.tallies import ratio


def terms_of(items: pl.DataFrame) -> pl.Series:
    """Each item's text on one line or, without one, its id."""
    terms = items["text"].fill_null(items["item"]) if "text" in items else items["item"]
    return single_spaced(terms).str.strip_chars().alias("term")


def centred_ranks(vectors: Floats) -> Floats:
    """(terms, labels) twice each value's average rank within its row, less the mean rank."""
    values = vectors.round(9)
    return sum((np.sign(values - column[:, None]) for column in values.T), np.zeros(values.shape))


def spearman(ours: Floats, reference: Floats) -> Floats:
    """(terms,) Spearman's rho of each pair of rows, with average ranks for ties. A constant vector gives NaN."""
    x, y = centred_ranks(ours), centred_ranks(reference)
    return ratio((x * y).sum(axis=1), np.sqrt((x * x).sum(axis=1) * (y * y).sum(axis=1)))


def adjusted_score(rho: float, terms_left: int, terms: int) -> float:
    """Rho, marked down for the terms that a filter left without answers."""
    return rho * terms_left / terms


def diversity(vectors: Floats) -> Ints:
    """(terms,) distinct emotions."""
    counts: Ints = (vectors > 0).sum(axis=1)
    return counts


class Regression(NamedTuple):
    slope: float
    intercept: float
    # At each distinct x: the line and its 95% band.
    x: Ints
    fitted: Floats
    low: Floats
    high: Floats


def regress(x: Ints, y: Ints) -> Regression | None:
    """The least-squares line, or None where the points do not define one with a band."""
    at = np.unique(x)
    if len(x) < 3 or len(at) < 2:
        return None
    centred = x - x.mean()
    spread = centred @ centred
    slope = centred @ y / spread
    intercept = y.mean() - slope * x.mean()
    variance = ((y - intercept - slope * x) ** 2).sum() / (len(x) - 2)
    half = stdtrit(len(x) - 2, 0.975) * np.sqrt(variance * (1 / len(x) + (at - x.mean()) ** 2 / spread))
    fitted = intercept + slope * at
    return Regression(float(slope), float(intercept), at, fitted, fitted - half, fitted + half)
