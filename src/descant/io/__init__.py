"""Turns what users have into encoded answers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

import polars as pl

from descant.core.arrays import Bools
from descant.core.dataset import Dataset, Question
from descant.core.errors import InputError
from descant.core.scheme import Scheme
from descant.io.files import Loader
from descant.io.options import ReadOptions, Source, Sources
from descant.io.side_tables import parse_items, parse_keys
from descant.io.stored import ONLY_QUESTION, Stored


def read(
    answers: Sources | Stored | Dataset | Question,
    items: Source | None = None,
    controls: Source | None = None,
    **options: Unpack[ReadOptions],
) -> Dataset:
    """Read and encode a study: files in any supported format, frames, or a study folder.

    Answers that are encoded already pass through. docs/input.md describes the formats and the options.
    """
    from descant.io.reader import Reader  # every layout and platform, which designing and serving do without

    if not isinstance(answers, Dataset | Question):
        return Reader(answers, items, controls, options).read()
    if items is not None or controls is not None:
        raise InputError("These answers are encoded already. Give the items and controls to descant.read with them.")
    return answers if isinstance(answers, Dataset) else Dataset({ONLY_QUESTION: answers})


def read_question(
    answers: Sources | Stored | Dataset | Question,
    items: Source | None = None,
    controls: Source | None = None,
    **options: Unpack[ReadOptions],
) -> Question:
    """As `read`, for work that takes one question."""
    return read(answers, items, controls, **options).only_question()


def read_table(source: Source) -> pl.DataFrame:
    """Any table as text columns under tidy lower-case headers."""
    sheet = Loader().load(source)
    return pl.DataFrame([sheet.text(column) for column in sheet.columns])


def read_items(source: Source) -> pl.DataFrame:
    """The items table in file order: item, any of document, position, speaker, text and media, and ask."""
    return parse_items(Loader().load(source, "items"))


def read_controls(source: Source) -> pl.DataFrame:
    """The controls table in file order: item, labels ('' for none), then the text, kind and such that it has."""
    return parse_keys(Loader().load(source, "controls"))


def read_ticks(cells: pl.Series, labels: Sequence[str], scheme: Scheme | None = None, name: str = "") -> Bools:
    """(rows, labels) ticks of cells such as 'joy|trust'. `name` is the file's, for the message on an unknown label."""
    from descant.io.encode.labels import ticks_of

    scheme = replace(scheme, labels=tuple(labels)) if scheme else Scheme(tuple(labels))
    return ticks_of(cells, scheme, name or "The table", pl.int_range(2, len(cells) + 2, eager=True))
