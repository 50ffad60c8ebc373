"""Turns a column of names into integer codes. It avoids sorting strings, which is slow."""

from functools import partial

import numpy as np
import polars as pl

from descant.core.arrays import Ints
from descant.core.threads import in_blocks
from descant.io.files.cells import as_text

DIGITS = "0123456789"
# Below this, one polars call is quicker than several of numpy's.
FEW = 5_000
SAMPLE_ROWS = 2**16


def factorise(column: pl.Series, seed: int = 0) -> tuple[Ints, pl.Series]:
    """Each row's int32 code, and the distinct values in no useful order.

    Rows with one hash get one code, and those that differ from its value go round again. For a million ids, polars'
    Categorical, Enum and join each take four times as long or more.
    """
    sample = column.gather_every(len(column) // SAMPLE_ROWS + 1)
    # Where values are few, a sample holds nearly all of them.
    candidates = sample if len(sample) < len(column) and 2 * sample.n_unique() < len(sample) else column
    size = 1 << max(len(candidates), SAMPLE_ROWS).bit_length()

    def slot(cells: pl.Series) -> Ints:
        return cells.hash(seed).to_numpy().view(np.int64) & (size - 1)

    def claim(cells: pl.Series, some: slice) -> None:
        owner[slot(cells[some])] = np.arange(some.start, some.stop, dtype=np.int32)

    def compare(some: slice) -> tuple[Ints, pl.Series]:
        np.maximum(owner.take(slot(column[some])), 0, out=codes[some])
        differs = values.gather(codes[some].view(np.uint32)).ne_missing(column[some])
        return some.start + differs.arg_true().to_numpy(), column[some].filter(differs)

    codes, owner = np.empty(len(column), np.int32), np.full(size, -1, np.int32)
    in_blocks(partial(claim, candidates), len(candidates))
    values = candidates.gather(np.sort(owner.compress(owner >= 0)).view(np.uint32)).rechunk()
    in_blocks(partial(claim, values), len(values))
    missed, others = zip(*in_blocks(compare, len(column)), strict=True)
    if not any(map(len, missed)):
        return codes, values
    later, more = factorise(pl.concat(others), seed + 1)
    codes[np.concatenate(missed)] = later + len(values)
    return codes, pl.concat([values, more], rechunk=True)


def recode(codes: Ints, table: Ints) -> Ints:
    """table[codes], written over the codes."""
    in_blocks(lambda some: np.copyto(codes[some], table.take(codes[some])), len(codes))
    return codes


def look_up(wanted: pl.Series, names: pl.Series) -> Ints:
    """The place of each wanted name among distinct `names`, or -1."""
    if 0 < len(names) < FEW:
        found = wanted.replace_strict(names, range(len(names)), default=-1, return_dtype=pl.Int32)
        return found.to_numpy(writable=True)
    codes, values = factorise(pl.concat([names, wanted]))
    place = np.full(len(values), -1, np.int32)
    place[codes[: len(names)]] = np.arange(len(names))
    return place.take(codes[len(names) :])


def natural_order(names: pl.Series) -> Ints:
    """The indices that sort names by what precedes their last digits, then length, then text: i2 before i10."""
    if len(names) > FEW and (keys := integer_keys(names)) is not None:
        return np.argsort(keys)
    columns = {"stem": names.str.strip_chars_end(DIGITS), "length": names.str.len_bytes(), "name": names}
    return pl.DataFrame(columns).select(pl.arg_sort_by(list(columns))).to_series().to_numpy()


def integer_keys(names: pl.Series) -> Ints | None:
    """Most ids are a stem and a number, which sort as one integer, and most studies have only one stem."""
    stem, first = np.zeros(1, np.int64), names[0].rstrip(DIGITS)
    endings = names.str.strip_prefix(first)
    ending = endings.cast(pl.UInt64, strict=False)
    if ending.has_nulls() or not names.str.starts_with(first).all() or endings.str.starts_with("+").any():
        stems = names.str.strip_chars_end(DIGITS)
        codes, distinct = factorise(stems)
        stem = places(distinct.arg_sort().to_numpy()).take(codes).astype(np.int64)
        endings = names.str.strip_prefix(stems)
        ending = endings.cast(pl.UInt64, strict=False).fill_null(0)
    digits = endings.str.len_bytes().to_numpy()
    span = 2 * 10 ** int(digits.max())
    if span * (int(stem.max()) + 1) >= 2**63:
        return None
    keys: Ints = stem * span + (10 ** np.arange(digits.max() + 1)).take(digits) + ending.to_numpy().view(np.int64)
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
