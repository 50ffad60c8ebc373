"""Turns what users have into encoded answers."""

from typing import Unpack

import polars as pl

from descant.answers import Account, Answers
from descant.reading.encoding import encode
from descant.reading.options import ReadOptions, Source, Sources
from descant.scheme import choose_scheme


def read_table(source: Source) -> pl.DataFrame:
    """Any table as text columns under tidy lower-case headers."""
    return source if isinstance(source, pl.DataFrame) else pl.read_csv(str(source), infer_schema=False)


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
