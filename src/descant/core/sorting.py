"""Runs and ranks of integer keys."""

import numpy as np

from descant.core.arrays import Bools, Ints


def changes(*columns: Ints) -> Bools:
    """Where a run of equal rows begins."""
    begins = np.ones(len(columns[0]), bool)
    begins[1:] = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
    return begins


def number(keys: Ints) -> tuple[Ints, Ints]:
    """Each key's int32 place among the distinct keys, and those in ascending order. `np.unique` takes more memory."""
    order, place = np.argsort(keys), np.empty(len(keys), np.int32)
    ascending = keys.take(order)
    begins = changes(ascending)
    place[order] = np.cumsum(begins, dtype=np.int32) - 1
    return place, ascending.compress(begins)
