"""The ways to name input, and to say how it is to be read."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Protocol, TypedDict

import polars as pl

from descant.scheme import Scheme


class Frame(Protocol):
    """A pandas frame, named without importing pandas."""

    @property
    def columns(self) -> Any: ...


Source = str | PathLike[str] | pl.DataFrame | Frame
Sources = Source | Sequence[Source]


class ReadOptions(TypedDict, total=False):
    item: str | Sequence[str]
    annotator: str | None
    answer: str | Sequence[str]
    labels: Sequence[str]
    scheme: str | Scheme | None
    format: str | None
    separator: str | None
    encoding: str | None
    # item,labels: the right answers of some real items.
    known: Source | None
    # The recruiting panel's own export.
    participants: Source | None
