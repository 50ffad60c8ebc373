"""95% intervals for ratios of sums by the Bayesian bootstrap (Rubin 1981), whose resamples are never empty."""

from functools import cache
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from descant.core.arrays import Floats, Ints, sum_rows

TAILS = (0.025, 0.975)
FEWEST_UNITS = 10
# More units than this are put at random into this many bins, and the bins are resampled.
BINS = 1000
RESAMPLES = 1000
# Tables of more groups than GROUPS_AT_ONCE make do with fewer resamples.
QUICK_RESAMPLES = 200
GROUPS_AT_ONCE = 5000


def random_bins(units: int, rng: np.random.Generator) -> Ints:
    return rng.permutation(units) % BINS


class Resamples(NamedTuple):
    """One set of resamples for several figures, so that their differences have intervals too."""

    bin: Ints  # of each member
    weights: Floats  # (1 + resamples, bins); the first row is the data as it is

    @classmethod
    def draw(cls, unit: Ints, seed: int) -> Self:
        """Members that have the same `unit` are resampled together."""
        rng = np.random.default_rng(seed)
        units, unit = np.unique(unit, return_inverse=True)
        bins, count = random_bins(len(units), rng), min(len(units), BINS)
        weights = rng.standard_exponential((RESAMPLES if count >= FEWEST_UNITS else 0, count))
        return cls(bins[unit], np.vstack([np.ones(count), weights]))


def with_ends(figures: Floats) -> tuple[Floats, Floats, Floats]:
    """The first row, and the interval of the others, which are its resamples."""
    if len(figures) == 1:
        return figures[0], figures[0] * np.nan, figures[0] * np.nan
    low, high = np.quantile(figures[1:], TAILS, axis=0, method="nearest")
    return figures[0], low, high


@cache
def _weights() -> Floats:
    return np.random.default_rng(0).standard_exponential((BINS, RESAMPLES), np.float32)


def intervals(group: Ints, unit: Ints, observed: Floats, expected: Floats, groups: int) -> Floats:
    """(2, groups) each group's interval for 1 - observed / expected when its units are resampled; NaN with too few."""
    ends = np.full((2, groups), np.nan)
    if not len(unit):
        return ends
    bins = random_bins(int(unit.max()) + 1, np.random.default_rng(0))[unit]
    # One matrix holds both sums, since building it is most of the work.
    sums = csr_array(((observed + 1j * expected).astype(np.complex64), (group, bins)), (groups, BINS))
    able = np.flatnonzero((np.diff(sums.indptr) >= FEWEST_UNITS) & (np.bincount(group, expected, groups) > 0))
    weights = _weights() if len(able) <= GROUPS_AT_ONCE else _weights()[:, :QUICK_RESAMPLES].copy()
    places = [round(tail * (weights.shape[1] + 1)) - 1 for tail in TAILS]
    for rows in np.split(able, range(GROUPS_AT_ONCE, len(able), GROUPS_AT_ONCE)):
        part = sums[rows]
        ratios = np.sort((part.real @ weights) / np.maximum(part.imag @ weights, 1e-30), axis=1)
        ends[:, rows] = 1 - ratios[:, places[::-1]].T
    return ends


def column_intervals(observed: Floats, expected: Floats) -> Floats:
    """(2, columns) from (units, columns) sums."""
    units, columns = observed.shape
    bins = random_bins(units, np.random.default_rng(0))
    observed, expected = sum_rows(bins, BINS, observed), sum_rows(bins, BINS, expected)
    filled, column = np.nonzero((observed != 0) | (expected != 0))
    return intervals(column, filled, observed[filled, column], expected[filled, column], columns)
