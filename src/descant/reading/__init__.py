"""Turns what users have into encoded answers."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
import polars as pl

from descant.answers import Account, Answers, Bools
from descant.reading.encoding import encode
from descant.reading.options import ReadOptions, Source, Sources
from descant.scheme import Scheme, choose_scheme, fold


def read_table(source: Source) -> pl.DataFrame:
    """Any table as text columns under tidy lower-case headers."""
    return source if isinstance(source, pl.DataFrame) else pl.read_csv(str(source), infer_schema=False)


def read_items(source: Source) -> pl.DataFrame:
    """The items table in file order: item, ask, and any of document, position, speaker, text and media."""
    items = read_table(source).with_columns(pl.col("^position$").cast(pl.Float64))
    ask = pl.col("ask").cast(pl.String).str.to_lowercase() != "false" if "ask" in items else pl.lit(True)
    return items.with_columns(ask=ask.fill_null(True))


def read_controls(source: Source) -> pl.DataFrame:
    """The controls table in file order: item, labels ('' for none), then its other columns as text."""
    return read_table(source).with_columns(pl.col("labels").fill_null(""))


def read_ticks(cells: pl.Series, labels: Sequence[str], scheme: Scheme | None = None, name: str = "") -> Bools:
    """(rows, labels) ticks of cells such as 'joy|trust'. `name` is the file's, for the message on an unknown label."""
    sets = [{fold(label) for label in (cell or "").split("|")} for cell in cells]
    return np.array([[fold(label) in ticked for label in labels] for ticked in sets], bool)


def read(
    answers: Sources | Answers,
    items: Source | None = None,
    controls: Source | None = None,
    **options: Unpack[ReadOptions],
) -> Answers:
    """Read and encode a study. Answers that are encoded already pass through."""
    if isinstance(answers, Answers):
        return answers
    table = pl.concat(map(read_table, answers if isinstance(answers, list | tuple) else [answers]))
    return encode(
        table,
        None if items is None else read_table(items),
        None if controls is None else read_table(controls),
        choose_scheme(options.get("scheme"), options.get("labels", ())),
        Account(len(table), len(table)),
    )
