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


class KeyIndex:
    """Finds keys among some sorted ones. `searches` is about how many will be looked for."""

    def __init__(self, known: Ints, searches: int) -> None:
        self.known, self.table, top = known, None, int(known[-1]) + 1 if len(known) else 0
        if top <= 16 * searches:  # a table is several times quicker, where it is small enough
            self.table = np.full(top + 1, -1, np.int32)
            self.table[known] = np.arange(len(known))

    def find(self, keys: Ints) -> tuple[Ints, Ints]:
        """The indices of the keys that are known, and their places among the known."""
        place: Ints
        if self.table is None:
            place = np.searchsorted(self.known, keys)
            found = np.flatnonzero(self.known.take(place, mode="clip") == keys)
        else:
            place = self.table.take(keys, mode="clip")
            found = np.flatnonzero(place >= 0)
        return found, place.take(found)
