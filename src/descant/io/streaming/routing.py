"""Says which partition an item belongs to, in a few bytes for each listed item and with no search."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from descant.core.arrays import Ints

SLOTS_PER_ITEM = 2


def slots(items: pl.Series, seed: int, size: int) -> Ints:
    slot: Ints = (items.hash(seed).to_numpy() % np.uint64(size)).view(np.int64)
    return slot


@dataclass(frozen=True, eq=False)
class Router:
    """An item's hash names a slot, which holds its partition.

    Where the items of a slot disagree it holds `count`, which sends them on to the next table, with another hash.
    An item that is not listed lands anywhere, and is refused there.
    """

    count: int
    tables: list[Ints]

    @classmethod
    def of(cls, count: int, items: pl.DataFrame | None) -> Self:
        if items is None or items.is_empty():
            return cls(count, [np.arange(count)])
        homeless = pl.lit("") if "speaker" in items or "position" in items else pl.col("item")
        home = items.select(pl.coalesce(pl.col("^document$"), homeless, "item").hash() % count).to_series()
        names, partition = items["item"], np.broadcast_to(home.to_numpy().astype(np.min_scalar_type(count)), len(items))
        tables: list[Ints] = []
        while len(names):
            table = np.zeros(SLOTS_PER_ITEM * len(names), partition.dtype)
            slot = slots(names, len(tables), len(table))
            table[slot] = partition
            table[slot[table.take(slot) != partition]] = count
            left = table.take(slot) == count
            names, partition = names.filter(left), partition[left]
            tables.append(table)
        return cls(count, tables)

    def __call__(self, items: pl.Series, level: int = 0) -> Ints:
        table = self.tables[level]
        partition = table.take(slots(items, level, len(table)))
        if (left := partition == self.count).any():
            partition[left] = self(items.filter(left), level + 1)
        return partition
