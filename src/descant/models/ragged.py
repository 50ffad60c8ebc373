"""Index arithmetic for rows of unequal length."""

import numpy as np

from descant.core.arrays import Ints


def expand_rows(starts: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """Every entry of the given rows: its row's place in `rows`, and its own index. Row r is starts[r]:starts[r + 1]."""
    first = starts.take(rows)
    lengths = starts.take(rows + 1) - first
    owner = np.repeat(np.arange(len(rows)), lengths)
    index = (first - np.cumsum(lengths) + lengths).take(owner)
    index += np.arange(len(owner))
    return owner, index


def narrow(numbers: Ints) -> Ints:
    """Numbers of 0 or more in the least room, for keeping."""
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


def find_keys(known: Ints, keys: Ints) -> tuple[Ints, Ints]:
    """The indices of the keys that are among the sorted `known`, and their places there."""
    place: Ints
    top = int(known[-1]) + 1 if len(known) else 0
    if top <= 16 * len(keys):  # a table is several times quicker, where it is small enough
        table = np.full(top + 1, -1, np.int32)
        table[known] = np.arange(len(known))
        place = table.take(keys, mode="clip")
        found = np.flatnonzero(place >= 0)
    else:
        place = np.searchsorted(known, keys)
        found = np.flatnonzero(known.take(place, mode="clip") == keys)
    return found, place.take(found)
