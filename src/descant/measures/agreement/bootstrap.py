"""95% intervals for alpha by the Bayesian bootstrap (Rubin 1981), whose resamples are never empty."""

from functools import cache

import numpy as np
from scipy.sparse import csr_array

from descant.core.arrays import Floats, Ints
from descant.measures.tallies import sum_rows

TAILS = (0.025, 0.975)
FEWEST_UNITS = 10
# More units than this are dealt at random into this many lots, and the lots are resampled.
LOTS = 1000
RESAMPLES = 1000
# Tables of more groups than GROUPS_AT_ONCE make do with fewer resamples.
QUICK_RESAMPLES = 200
GROUPS_AT_ONCE = 5000


@cache
def _weights() -> Floats:
    return np.random.default_rng(0).standard_exponential((LOTS, RESAMPLES), np.float32)


def intervals(group: Ints, unit: Ints, observed: Floats, expected: Floats, groups: int) -> Floats:
    """(2, groups) the ends of each group's interval when its units are resampled; NaN with too few units."""
    ends = np.full((2, groups), np.nan)
    if not len(unit):
        return ends
    lot = np.random.default_rng(0).permutation(int(unit.max()) + 1)[unit] % LOTS
    # One matrix holds both sums, since building it is most of the work.
    sums = csr_array(((observed + 1j * expected).astype(np.complex64), (group, lot)), (groups, LOTS))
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
    lot = np.random.default_rng(0).permutation(units) % LOTS
    observed, expected = sum_rows(lot, LOTS, observed), sum_rows(lot, LOTS, expected)
    lots, column = np.nonzero((observed != 0) | (expected != 0))
    return intervals(column, lots, observed[lots, column], expected[lots, column], columns)
