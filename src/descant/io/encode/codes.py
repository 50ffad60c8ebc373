"""Turns a column of names into integer codes. It avoids sorting strings, which is slow."""

import numpy as np
import polars as pl

from descant.core.arrays import Ints
from descant.core.threads import in_blocks
from descant.io.files.cells import as_text, compact

DIGITS = "0123456789"
# Below this, one polars call is quicker than several of numpy's.
FEW = 5_000


def factorise(column: pl.Series, seed: int = 0) -> tuple[Ints, pl.Series]:
    """Each row's int32 code, and the distinct values in no useful order.

    Rows with one hash get one code, and those that differ from its value go round again. For a million ids, a polars
    Categorical takes three times as long, which makes whole commands a third slower.
    """
    cells, size = (column if seed else compact(column)).to_physical(), 1 << len(column).bit_length()
    small = cells.cast(pl.UInt32, strict=False) if cells.dtype.is_integer() else pl.Series([None], dtype=pl.UInt32)
    are_small = not small.has_nulls() and (small < size).all()  # such numbers need no hash
    codes: Ints = np.empty(len(column), np.int32)
    row = np.full(int(small.to_numpy().max(initial=0)) + 1 if are_small else size, -1, np.int32)

    def note(some: slice) -> None:
        codes[some] = (small[some] if are_small else cells[some].hash(seed) & (size - 1)).to_numpy()
        row[codes[some]] = np.arange(some.start, some.stop, dtype=np.int32)

    in_blocks(note, len(column))
    rows = row.take(used := np.flatnonzero(row >= 0))
    row[used] = np.arange(len(used), dtype=np.int32)
    codes, values = recode(codes, row), column.gather(rows.view(np.uint32)).rechunk()
    if are_small:
        return codes, values
    held = values if cells.dtype == values.dtype else cells.gather(rows)
    differs = pl.concat(
        in_blocks(lambda some: held.gather(codes[some].view(np.uint32)).ne_missing(cells[some]), len(column))
    )
    if not differs.any():
        return codes, values
    later, more = factorise(column.filter(differs), seed + 1)
    codes[differs.to_numpy()] = later + len(values)
    return codes, pl.concat([values, more], rechunk=True)


def recode(codes: Ints, table: Ints) -> Ints:
    """table[codes], written over the codes."""
    in_blocks(lambda some: np.copyto(codes[some], table.take(codes[some])), len(codes))
    return codes


def look_up(wanted: pl.Series, names: pl.Series) -> Ints:
    """The place of each wanted name among distinct `names`, or -1."""
    listed = names.to_frame("name").with_row_index("place")
    found = wanted.to_frame("name").join(listed, on="name", how="left", nulls_equal=True, maintain_order="left")
    return found["place"].cast(pl.Int32).fill_null(-1).to_numpy(writable=True)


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
