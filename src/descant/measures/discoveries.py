"""Which of many tests to believe, at a given false discovery rate. scipy.stats has these, but is slow to import."""

import numpy as np

from descant.core.arrays import Bools, Floats


def benjamini_hochberg(p: Floats, rate: float) -> Bools:
    ordered = np.sort(p)
    passing = ordered[ordered * len(p) <= rate * np.arange(1, len(p) + 1)]
    return np.asarray(p <= passing.max(initial=-1))


def benjamini_yekutieli(p: Floats, rate: float) -> Bools:
    """Holds however the tests depend on each other."""
    return benjamini_hochberg(p, rate / max(np.sum(1 / np.arange(1, len(p) + 1)), 1))
