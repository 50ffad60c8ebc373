"""The field's plain score: times best minus times worst, over times shown."""

import numpy as np
import polars as pl

from descant.core.arrays import Floats, Ints
from descant.core.shard import Shard


def row_codes(rows: Ints) -> Ints:
    """A number from 0 for each distinct row."""
    table = pl.DataFrame(rows, orient="row")
    return table.select(pl.struct(pl.all()).rank("dense") - 1).to_series().to_numpy().astype(np.intp)


def picked_items(shard: Shard) -> Ints:
    """(answers, 2) the best and the worst item, or -1."""
    shown, picks = shard.comparisons
    return np.where(picks < 0, -1, np.take_along_axis(shown, picks, 1))


def counting_scores(shard: Shard) -> Floats:
    """(items,) from -1 to 1; NaN for an item that was never shown."""
    best, worst = (np.bincount(items + 1, minlength=shard.n_items + 1)[1:] for items in picked_items(shard).T)
    shown = shard.times_shown
    scores: Floats = (best - worst) / np.where(shown, shown, np.nan)
    return scores


def linked_groups(shard: Shard) -> Ints:
    """(items,) a number from 0 for each set of items that a chain of comparisons links."""
    from scipy.sparse import csr_array  # slow to import
    from scipy.sparse.csgraph import connected_components

    shown, _ = shard.comparisons
    # Answers are ordered by their first item, whose row so lists all the others that it met.
    others = np.where(shown < 0, shown[:, :1], shown)[:, 1:]
    links = np.ones(others.size), others.ravel(), shard.starts * others.shape[1]
    groups: Ints = connected_components(csr_array(links, (shard.n_items, shard.n_items)), directed=False)[1]
    return groups
