"""The types of arrays, and what every layer does with them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]


def sum_rows(group: Ints, groups: int, rows: Floats, which: Ints | None = None) -> Floats:
    """(groups, columns) the sum of each group's rows. Member n has row `which[n]`, by default row n."""
    from scipy.sparse import csr_array  # slow to import

    which = np.arange(len(group)) if which is None else which
    sums: Floats = csr_array((np.ones(len(group)), (group, which)), (groups, len(rows))) @ rows
    return sums
