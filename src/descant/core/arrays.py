"""The types of arrays, and what every layer does with them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]


def slices(count: int, size: int) -> list[slice]:
    """Consecutive runs of up to `size` among so many rows. Where there are no rows, one run is empty."""
    return [slice(first, min(first + size, count)) for first in range(0, max(count, 1), size)]


def changes(*columns: Ints) -> Bools:
    """Where a run of equal rows begins."""
    begins = np.ones(len(columns[0]), bool)
    begins[1:] = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
    return begins


def sum_rows(
    group: Ints, groups: int, rows: Floats | Bools, which: Ints | None = None, weights: Floats | None = None
) -> Floats:
    """(groups, columns) the weighted sum of each group's rows. Member n has row `which[n]`, by default row n."""
    from scipy.sparse import coo_array  # slow to import

    which = np.arange(len(group)) if which is None else which
    members = coo_array((np.ones(len(group)) if weights is None else weights, (group, which)), (groups, len(rows)))
    return np.reshape(members @ rows, (groups, *rows.shape[1:]))  # scipy drops the axis of a lone group


class GroupSums:
    """Collects (rows, groups) sums from many small blocks, at a cost that does not grow with the groups."""

    # Blocks wait until they have so many members for each group. One row of sums then stays in the cache for all.
    MEMBERS_PER_PASS = 4

    def __init__(self, rows: int, groups: int) -> None:
        self.totals = np.zeros((rows, groups))
        self.waiting: list[tuple[Ints, Floats]] = []

    def add(self, group: Ints, rows: Floats) -> None:
        """`rows` has a column for each member."""
        self.waiting.append((group, rows))
        if sum(len(group) for group, _ in self.waiting) >= self.MEMBERS_PER_PASS * self.totals.shape[1]:
            self.sums()

    def sums(self) -> Floats:
        for n, total in enumerate(self.totals):
            for group, rows in self.waiting:
                np.add.at(total, group, rows[n].astype(float))  # its fast path needs equal types
        self.waiting = []
        return self.totals
