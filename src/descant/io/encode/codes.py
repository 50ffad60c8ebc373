"""Turns a column of names into integer codes. It avoids sorting strings, which is slow."""

import numpy as np
import polars as pl

from descant.core.arrays import Ints
from descant.core.sorting import sorting_order
from descant.io.encode.hashing import factorise, recode
from descant.io.files.cells import as_text

DIGITS = "0123456789"
# Below this, one polars call is quicker than several of numpy's.
FEW = 5_000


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
