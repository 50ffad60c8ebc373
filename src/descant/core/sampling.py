"""A fixed random order of items, which needs no record: `next` buys answers along it, and prevalence finds them."""

from zlib import crc32

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Floats, Ints

# Answered items are a drawn sample if they head the order in a run that luck gives less often than this.
LUCK, FEWEST_DRAWN = 1e-4, 10


def random_order(ids: pl.Series) -> Ints:
    """The places of the ids, in an order that depends on nothing but their text."""
    keys = np.fromiter((crc32(name.encode()) for name in ids.cast(pl.String)), np.uint64, len(ids))
    # A checksum keeps patterns of the text, which the finaliser of SplitMix64 removes.
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        keys = (keys ^ keys >> np.uint64(shift)) * np.uint64(factor)
    return np.argsort(keys, kind="stable")


def drawn_chances(ids: pl.Series, answered: Bools) -> Floats | None:
    """Each item's chance of being in the run of answered items that heads the order; NaN for those outside it."""
    order = random_order(ids)
    drawn = int(answered[order].argmin())
    if drawn < FEWEST_DRAWN or answered.mean() ** drawn > LUCK:
        return None
    chances = np.full(len(ids), np.nan)
    chances[order[:drawn]] = drawn / len(ids)
    return chances
