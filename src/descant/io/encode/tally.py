"""How often each distinct answer was given. Tallies of batches add up, and are all that labels are learnt from."""

from collections.abc import Iterable, Sequence

import polars as pl

from descant.io.files.cells import as_text
from descant.io.layouts.rows import ONLY_QUESTION, Rows
from descant.io.side_tables import is_real

KEYS = ("question", "labels", "label", "value", "size")
# A continuous slider is tallied to this many decimals.
DECIMALS = 2
FILE_STEP = 2**32


def tally_rows(rows: Rows, controls: pl.DataFrame | None) -> pl.DataFrame:
    """question, labels or label and value, count, and the place of the first, for the real answers that count."""
    table = rows.counted()
    table = table if controls is None else table.filter(is_real(table, controls))
    table = table.with_columns(as_text(table[name]) for name in KEYS if name in table and table[name].dtype.is_nested())
    keys = [name for name in KEYS if name in table]
    found = (
        table.lazy()
        .with_columns(pl.col("^value$").round(DECIMALS))
        .group_by("file", *keys)
        .agg(count=pl.len().cast(pl.Int64), row=pl.min("row"))
        .collect()
    )
    found = found.with_columns(as_text(found[name]).fill_null("") for name in keys if name not in ("value", "size"))
    question = pl.col("question") if "question" in found else pl.lit(ONLY_QUESTION)
    place = pl.col("file").cast(pl.Int64) * FILE_STEP + pl.col("row")
    return found.with_columns(question=question, place=place).drop("file", "row")


def merge_tallies(tallies: Iterable[pl.DataFrame], *keys: str) -> pl.DataFrame:
    """One row for each distinct value of the keys, in their order."""
    whole = pl.concat(tallies, how="diagonal_relaxed")
    kept = [name for name in keys or KEYS if name in whole]
    return whole.group_by(kept).agg(pl.sum("count"), pl.min("place")).sort(kept)


def first_place(tally: pl.DataFrame, files: Sequence[str]) -> str:
    file, row = divmod(tally["place"].sort()[0], FILE_STEP)
    return f"{files[file]}, row {row}"
