"""Takes frames: polars, pandas, Arrow and Hugging Face."""

from typing import Any

import polars as pl

from descant.core.errors import InputError
from descant.core.threads import in_blocks
from descant.io.files.records import as_cell
from descant.io.files.sheet import FRAME, Sheet, plain
from descant.io.files.titles import ANNOTATOR

# Such columns take a quarter of the memory as categories.
FEW_VALUED = frozenset(map(plain, (*ANNOTATOR, "labels", "label")))
PACKED_TEXT = "descant"  # the namespace of those categories


def read_frame(source: Any, role: str) -> Sheet:
    name = FRAME.format(role)
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return from_pandas(source, name)
    if isinstance(source, pl.LazyFrame):
        frame = source.collect()
    elif hasattr(source, "features") and hasattr(source, "to_polars"):
        frame = from_hugging_face(source)
    elif hasattr(source, "__arrow_c_stream__") and hasattr(source, "schema"):
        frame = source if isinstance(source, pl.DataFrame) else pl.DataFrame(source)
    else:
        splits = " Choose one of its splits." if type(source).__name__ == "DatasetDict" else ""
        raise InputError(
            f"The {role} must be a path, a pandas or polars frame, an Arrow table or a Hugging Face data set, "
            f"not {type(source).__name__}.{splits}"
        )
    objects = (cells for cells in frame if cells.dtype == pl.Object)  # such as UUIDs
    frame = frame.with_columns(pl.Series(cells.name, map(as_cell, cells), pl.String) for cells in objects)
    return Sheet.from_cells(name, frame.columns, frame, 0)


def from_hugging_face(source: Any) -> pl.DataFrame:
    """A ClassLabel is stored as a number, and -1 for none. Its names are the labels."""
    frame: pl.DataFrame = source.to_polars()
    for title, feature in source.features.items():
        if names := getattr(getattr(feature, "feature", feature), "names", None):
            is_list = frame[title].dtype.is_nested()
            named = (pl.element() if is_list else pl.col(title)).replace_strict(dict(enumerate(names)), default=None)
            frame = frame.with_columns(pl.col(title).list.eval(named) if is_list else named)
    return frame


def from_pandas(frame: Any, name: str) -> Sheet:
    is_named = any(level is not None and level not in frame.columns for level in frame.index.names)
    if is_named or (frame.index.names == [None] and frame.index.inferred_type == "string"):
        frame = frame.reset_index(allow_duplicates=True)
    titles = list(map(str, frame.columns))
    cells = {str(n): from_pandas_column(frame.iloc[:, n].rename(""), title) for n, title in enumerate(titles)}
    return Sheet.from_cells(name, titles, pl.DataFrame(cells), 0)


def from_pandas_column(column: Any, title: str) -> pl.Series:
    try:
        if str(column.dtype) not in ("str", "string"):
            return pl.Series(column)
        dtype = pl.Categorical(pl.Categories.random(namespace=PACKED_TEXT)) if plain(title) in FEW_VALUED else pl.String
        # Converted at once, a long column would be copied twice.
        return pl.concat(in_blocks(lambda rows: pl.Series(column.iloc[rows]).cast(dtype), len(column)))
    except (TypeError, ValueError, OverflowError, ImportError, pl.exceptions.PolarsError):  # mixed types, or sets
        cells = [None if absent else as_cell(cell) for cell, absent in zip(column, column.isna(), strict=True)]
        return pl.Series(cells, dtype=pl.String)


def is_packed_text(dtype: pl.DataType) -> bool:
    return isinstance(dtype, pl.Categorical) and dtype.categories.namespace() == PACKED_TEXT
