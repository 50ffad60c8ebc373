"""Index arithmetic for rows of unequal length."""

import numpy as np

from descant.answers import Bools, Ints


def spread(starts: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """Every entry of the given rows: its row's place in `rows`, and its own index. Row r is starts[r]:starts[r + 1]."""
    first = starts.take(rows)
    lengths = starts.take(rows + 1) - first
    owner = np.repeat(np.arange(len(rows)), lengths)
    return owner, np.arange(len(owner)) + (first - np.cumsum(lengths) + lengths).take(owner)


def find(known: Ints, keys: Ints) -> tuple[Bools, Ints]:
    """Which keys are among the sorted `known`, and the places of those that are."""
    place = np.searchsorted(known, keys)
    found = np.append(known, -1).take(place) == keys
    return found, place[found]


def changes(*columns: Ints) -> Bools:
    """Where a run of equal rows begins."""
    begins = np.ones(len(columns[0]), bool)
    begins[1:] = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
    return begins
