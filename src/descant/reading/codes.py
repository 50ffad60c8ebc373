"""Turns a column of names into integer codes. This is most of the cost of reading, so it avoids sorting strings."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import polars as pl

from descant.answers import Ints
from descant.reading.cells import as_text
from descant.sorting import sorting_order

T = TypeVar("T")

DIGITS = "0123456789"
SLOTS_PER_VALUE = 3
BLOCK = 2**18
# Below this, one polars call is quicker than several of numpy's.
FEW = 5_000


def in_blocks(work: Callable[[slice], T], n_rows: int) -> list[T]:
    """On all cores, and in pieces whose temporary arrays stay in the processor's cache."""
    blocks = [slice(start, min(start + BLOCK, n_rows)) for start in range(0, max(n_rows, 1), BLOCK)]
    if len(blocks) == 1:
        return [work(blocks[0])]
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        return list(pool.map(work, blocks))


def recode(codes: Ints, table: Ints) -> Ints:
    """table[codes], written over the codes."""
    in_blocks(lambda rows: np.copyto(codes[rows], table.take(codes[rows])), len(codes))
    return codes


def factorise(column: pl.Series, seed: int = 0) -> tuple[Ints, pl.Series]:
    """Each row's int32 code, and the distinct values in no useful order.

    Each row's hash names a slot, which one such row comes to own. The rows that differ from their slot's owner go
    round again with another hash, so the result is exact.
    """
    bits = (SLOTS_PER_VALUE * expected_values(column) + min(len(column), BLOCK)).bit_length() or 1
    owner, codes = np.full(1 << bits, -1, np.int32), np.empty(len(column), np.int32)

    def claim(rows: slice) -> None:
        slot = (column[rows].hash(seed).to_numpy() >> np.uint64(64 - bits)).view(np.int64)
        codes[rows] = slot
        free = np.flatnonzero(owner.take(slot) < 0)  # cores that write to the same slots wait for each other
        owner[slot.take(free)] = free + rows.start

    def settle(rows: slice) -> tuple[Ints, pl.Series]:
        codes[rows] = owner.take(codes[rows])
        differs = values.gather(pl.Series(codes[rows].view(np.uint32))).ne_missing(column[rows])
        return differs.arg_true().to_numpy() + rows.start, column[rows].filter(differs)

    in_blocks(claim, len(column))
    firsts = np.sort(owner.take(np.flatnonzero(owner >= 0)))

    def owners(rows: slice) -> pl.Series:
        first, last = np.searchsorted(firsts, np.array([rows.start, rows.stop], np.int32))
        return column[rows].gather(firsts[first:last] - rows.start)

    values = pl.concat(in_blocks(owners, len(column)), rechunk=True)
    owner[codes.take(firsts)] = np.arange(len(values), dtype=np.int32)
    at, cells = zip(*in_blocks(settle, len(column)), strict=True)
    evicted = np.concatenate(at)
    if not len(evicted):
        return codes, values
    later, more = factorise(pl.concat(cells, rechunk=True), seed + 1)
    codes[evicted] = later + len(values)
    return codes, pl.concat([values, more], rechunk=True)


def expected_values(column: pl.Series) -> int:
    """Roughly how many distinct values there are, from the repeats in a sample. A poor guess only costs time."""
    if len(column) <= BLOCK:
        return len(column)
    sample = pl.concat(column[start : start + FEW // 4] for start in range(0, len(column), len(column) // 8))
    runs = sample.rle_id().n_unique()  # an item's rows often stand together
    return min(len(column) * runs // len(sample), runs**2 // (2 * (runs - sample.n_unique()) + 1))


def natural_order(names: pl.Series) -> Ints:
    """The indices that sort names by what precedes their last digits, then length, then text: i2 before i10."""
    if len(names) > FEW and (keys := integer_keys(names)) is not None:
        return sorting_order(keys)
    columns = {"stem": names.str.strip_chars_end(DIGITS), "length": names.str.len_bytes(), "name": names}
    return pl.DataFrame(columns).select(pl.arg_sort_by(list(columns))).to_series().to_numpy()


def integer_keys(names: pl.Series) -> Ints | None:
    """Most ids are a stem and a number, which sort as one integer, and most studies have only one stem."""
    stem, first = np.zeros(1, np.int64), names[0].rstrip(DIGITS)
    endings = names.str.strip_prefix(first)
    number = endings.cast(pl.UInt64, strict=False)
    if number.has_nulls() or not names.str.starts_with(first).all() or endings.str.starts_with("+").any():
        stems = names.str.strip_chars_end(DIGITS)
        codes, distinct = factorise(stems)
        stem = places(distinct.arg_sort().to_numpy()).take(codes).astype(np.int64)
        endings = names.str.strip_prefix(stems)
        number = endings.cast(pl.UInt64, strict=False).fill_null(0)
    digits = endings.str.len_bytes().to_numpy()
    span = 2 * 10 ** int(digits.max())
    if span * (int(stem.max()) + 1) >= 2**63:
        return None
    keys: Ints = stem * span + (10 ** np.arange(digits.max() + 1)).take(digits) + number.to_numpy().view(np.int64)
    return keys


def places(order: Ints) -> Ints:
    """Where each element stands once sorted in this order."""
    place = np.empty(len(order), np.int32)
    place[order] = np.arange(len(order), dtype=np.int32)
    return place


def encode_text(column: pl.Series) -> tuple[Ints, pl.Series]:
    """Each row's code, and the distinct cells as text. An empty cell is ''."""
    if column.dtype.is_nested() or column.dtype == pl.Binary:
        column = as_text(column)
    codes, values = factorise(column)
    names = as_text(values).fill_null("")
    if values.has_nulls() or values.dtype.is_float():  # null and '' are now the same
        merged, names = factorise(names)
        codes = recode(codes, merged)
    return codes, names


def encode_names(column: pl.Series) -> tuple[Ints, pl.Series]:
    """As `encode_text`, with the names in natural order."""
    codes, names = encode_text(column)
    order = natural_order(names)
    return recode(codes, places(order)), names.gather(order)


def look_up(wanted: pl.Series, names: pl.Series) -> Ints:
    """The place of each wanted name among distinct `names`, or -1."""
    codes, distinct = factorise(pl.concat([names, wanted]))
    place = np.full(len(distinct), -1, np.int32)
    place[codes[: len(names)]] = np.arange(len(names), dtype=np.int32)
    return place.take(codes[len(names) :])
