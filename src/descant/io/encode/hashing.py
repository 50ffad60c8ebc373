"""Finds equal cells by hashing. This is most of the cost of reading, so it runs on all cores."""

from typing import cast

import numpy as np
import polars as pl

from descant.core.arrays import Ints
from descant.core.threads import BLOCK, in_blocks

SLOTS_PER_VALUE = 3
# Where values repeat, a sample with this many rows for each meets nearly all of them.
ROWS_PER_VALUE = 16
SAMPLE_ROWS = 10_000


class Slots:
    """A hash table that holds one value in each slot. Whatever it fails to hold goes round again with another seed."""

    def __init__(self, n_values: int, n_rows: int, seed: int) -> None:
        self.bits, self.seed = (SLOTS_PER_VALUE * n_values + min(n_rows, BLOCK)).bit_length() or 1, seed
        self.owner = np.full(1 << self.bits, -1, np.int32)

    def of(self, cells: pl.Series) -> Ints:
        slot: Ints = (cells.hash(self.seed).to_numpy() >> np.uint64(64 - self.bits)).view(np.int64)
        return slot

    def claim(self, column: pl.Series) -> None:
        """Each slot that these rows name comes to hold the number of one of them."""

        def block(rows: slice) -> None:
            self.owner[self.of(column[rows])] = np.arange(rows.start, rows.stop, dtype=np.int32)

        in_blocks(block, len(column))

    def owners(self) -> Ints:
        return np.sort(self.owner.compress(self.owner >= 0))

    def find(self, column: pl.Series, values: pl.Series) -> tuple[Ints, Ints, pl.Series]:
        """Each row's place among the `values` that claimed last; and the rows for which that is wrong, with cells."""
        codes = np.empty(len(column), np.int32)

        def block(rows: slice) -> tuple[Ints, pl.Series]:
            cells = column[rows]
            np.maximum(self.owner.take(self.of(cells)), 0, out=codes[rows])
            differs = values.gather(pl.Series(codes[rows].view(np.uint32))).ne_missing(cells)
            return differs.arg_true().to_numpy() + rows.start, cells.filter(differs)

        missed, cells = zip(*in_blocks(block, len(column)), strict=True)
        return codes, np.concatenate(missed), pl.concat(cells, rechunk=True)


def factorise(column: pl.Series, seed: int = 0) -> tuple[Ints, pl.Series]:
    """Each row's int32 code, and the distinct values in no useful order."""
    if len(column) > BLOCK and is_compact(numbers := column.to_physical()):
        codes, rows = renumber(numbers)
        return codes, column.gather(rows)
    expected = expected_values(column)
    step = 0 if seed else len(column) // (ROWS_PER_VALUE * max(expected, SAMPLE_ROWS // 2))
    slots, claimants = Slots(expected, len(column), seed), column.gather_every(step) if step > 1 else column
    slots.claim(claimants)
    firsts = slots.owners()

    def owners(rows: slice) -> pl.Series:
        first, last = np.searchsorted(firsts, np.array([rows.start, rows.stop], np.int32))
        return claimants[rows].gather(firsts[first:last] - rows.start)

    values = pl.concat(in_blocks(owners, len(claimants)), rechunk=True)
    slots.claim(values)
    codes, missed, cells = slots.find(column, values)
    if not len(missed):
        return codes, values
    later, more = factorise(cells, seed + 1)
    codes[missed] = later + len(values)
    return codes, pl.concat([values, more], rechunk=True)


def is_compact(numbers: pl.Series) -> bool:
    if not numbers.dtype.is_integer() or numbers.has_nulls():
        return False
    return cast(int, numbers.min()) >= 0 and cast(int, numbers.max()) < len(numbers)


def renumber(numbers: pl.Series) -> tuple[Ints, Ints]:
    """Small numbers are their own slots. Gives each row's code, and a row for each code."""
    owner, codes = np.full(cast(int, numbers.max()) + 1, -1, np.int32), np.empty(len(numbers), np.int32)

    def claim(rows: slice) -> None:
        codes[rows] = numbers[rows].cast(pl.Int32).to_numpy()
        free = np.flatnonzero(owner.take(codes[rows]) < 0)  # cores that write to the same slots wait for each other
        owner[codes[rows].take(free)] = free + rows.start

    in_blocks(claim, len(numbers))
    return recode(codes, np.cumsum(owner >= 0, dtype=np.int32) - 1), owner.compress(owner >= 0)


def recode(codes: Ints, table: Ints) -> Ints:
    """table[codes], written over the codes."""
    in_blocks(lambda rows: np.copyto(codes[rows], table.take(codes[rows])), len(codes))
    return codes


def look_up(wanted: pl.Series, names: pl.Series, seed: int = 0) -> Ints:
    """The place of each wanted name among distinct `names`, or -1."""
    if names.is_empty() or wanted.is_empty():
        return np.full(len(wanted), -1, np.int32)
    slots, names = Slots(len(names), len(wanted), seed), names.rechunk()
    slots.claim(names)
    place, missed, cells = slots.find(wanted, names)
    if len(missed):
        is_held = np.zeros(len(names) + 1, bool)
        is_held[slots.owner] = True
        others = np.flatnonzero(~is_held[:-1])
        place[missed] = np.append(others, -1).take(look_up(cells, names.gather(others), seed + 1))
    return place


def expected_values(column: pl.Series) -> int:
    """Roughly how many distinct values there are, from the repeats in a sample. A poor guess only costs time."""
    if len(column) <= BLOCK:
        return len(column)
    sample = pl.concat(column[start : start + SAMPLE_ROWS // 8] for start in range(0, len(column), len(column) // 8))
    runs = sample.rle_id().n_unique()  # an item's rows often stand together
    return min(len(column) * runs // len(sample), runs**2 // (2 * (runs - sample.n_unique()) + 1))
