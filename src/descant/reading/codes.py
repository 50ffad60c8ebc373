"""Turns a column of names into integer codes. This is most of the cost of reading, so it avoids sorting strings."""

import numpy as np
import polars as pl

from descant.answers import Ints
from descant.reading.cells import as_text

DIGITS = "0123456789"
SLOTS_PER_NAME = 8
# Below this, one polars call is quicker than several of numpy's.
FEW = 5_000


def factorise(column: pl.Series, seed: int = 0) -> tuple[Ints, pl.Series]:
    """Each row's int32 code, and the distinct values in no useful order.

    Every row writes its number into the slot that its hash names, and the last to write owns the slot. The rows that
    differ from their slot's owner go round again with another hash, so the result is exact.
    """
    hashes = column.hash(seed)
    bits = (SLOTS_PER_NAME * int(hashes.approx_n_unique() or 0) + 1).bit_length()  # type: ignore[arg-type]
    slot = (hashes.to_numpy() >> np.uint64(64 - bits)).view(np.int64)
    del hashes
    owner = np.full(1 << bits, -1, np.int32)
    owner[slot] = np.arange(len(column), dtype=np.int32)
    used = np.flatnonzero(owner >= 0)
    values = column.gather(owner[used].view(np.uint32))
    owner[used] = np.arange(len(used), dtype=np.int32)
    codes = owner.take(slot)
    del slot, owner
    evicted = values.gather(codes.view(np.uint32)).ne_missing(column).arg_true()
    if len(evicted):
        later, more = factorise(column.gather(evicted), seed + 1)
        codes[evicted.to_numpy()] = later + len(values)
        values = pl.concat([values, more], rechunk=True)
    return codes, values


def natural_order(names: pl.Series) -> Ints:
    """The indices that sort names by what precedes their last digits, then length, then text: i2 before i10."""
    stems, lengths = names.str.strip_chars_end(DIGITS), names.str.len_bytes()
    if len(names) > FEW:
        # Most ids are a few stems and a number, and these sort as one integer.
        stem, distinct = factorise(stems)
        endings = names.str.strip_prefix(stems)
        digits = endings.str.len_bytes().to_numpy()
        span = 2 * 10 ** int(digits.max())
        if span * len(distinct) < 2**63:
            number = endings.cast(pl.Int64, strict=False).fill_null(0).to_numpy()
            padded = (10 ** np.arange(digits.max() + 1)).take(digits) + number
            return np.argsort(places(distinct.arg_sort().to_numpy()).take(stem) * np.int64(span) + padded)
    keys = pl.DataFrame({"stem": stems, "length": lengths, "name": names})
    return keys.select(pl.arg_sort_by(keys.columns)).to_series().to_numpy()


def places(order: Ints) -> Ints:
    """Where each element stands once sorted in this order."""
    place = np.empty(len(order), np.int32)
    place[order] = np.arange(len(order), dtype=np.int32)
    return place


def encode_text(column: pl.Series) -> tuple[Ints, pl.Series]:
    """Each row's code, and the distinct cells as text. An empty cell is ''."""
    if column.dtype.is_nested():
        column = as_text(column)
    codes, values = factorise(column)
    names = as_text(values).fill_null("")
    if values.has_nulls() or values.dtype.is_float():  # null and '' are now the same
        merged, names = factorise(names)
        codes = merged.take(codes)
    return codes, names


def encode_names(column: pl.Series) -> tuple[Ints, pl.Series]:
    """As `encode_text`, with the names in natural order."""
    codes, names = encode_text(column)
    order = natural_order(names)
    return places(order).take(codes), names.gather(order)


def look_up(wanted: pl.Series, names: pl.Series) -> Ints:
    """The place of each wanted name among distinct `names`, or -1."""
    codes, distinct = factorise(pl.concat([names, wanted]))
    place = np.full(len(distinct), -1, np.int32)
    place[codes[: len(names)]] = np.arange(len(names), dtype=np.int32)
    return place.take(codes[len(names) :])
