"""The ways to name input, and to say how it is to be read."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, Protocol, Self, TypedDict

import polars as pl

from descant.core.scale import ScaleOption, Scales, given_scales
from descant.core.scheme import Scheme, choose_scheme


class Frame(Protocol):
    """A pandas frame, named without importing pandas."""

    @property
    def columns(self) -> Any: ...


class ArrowTable(Protocol):
    """Also a Hugging Face data set."""

    @property
    def column_names(self) -> Any: ...


Source = str | PathLike[str] | pl.DataFrame | pl.LazyFrame | Frame | ArrowTable
Sources = Source | Sequence[Source]
Where = str | Sequence[str] | Mapping[str, object]


class ReadOptions(TypedDict, total=False):
    """None and () mean that an option is not given."""

    item: str | Sequence[str]
    # A column, 'file' for one file each, or 'none'.
    annotator: str | None
    answer: str | Sequence[str]
    # The column that says which question, or which label, a row answers.
    question: str | None
    # Only the rows with these cells: 'Zone Type=response', or {'Zone Type': 'response'}.
    where: Where | None
    labels: Sequence[str]
    scheme: str | Scheme | None
    # The ends of the rating scale: '0:100', (0, 100), '1:9:bipolar', or {'valence': (-3, 3)}.
    scale: ScaleOption | None
    format: str | None
    separator: str | None
    encoding: str | None
    # item,labels: the right answers of some real items.
    known: Source | None
    # The recruiting panel's own export.
    participants: Source | None


@dataclass(frozen=True)
class Request:
    """What the options say about the columns of an answers file."""

    item: tuple[str, ...] = ()
    annotator: str | None = None
    answer: tuple[str, ...] = ()
    scheme: Scheme | None = None
    panel: bool = False  # annotators are to be found in the recruiting panel's export
    pattern: str | None = None  # what joins labels, if the user said
    scales: Scales = field(default_factory=Scales)
    format: str | None = None
    question: str | None = None
    where: tuple[str, ...] = ()
    # One of several files, whose rows may stand for the same items.
    among_others: bool = False

    @classmethod
    def from_options(cls, options: ReadOptions) -> Self:
        return cls(
            several(options.get("item")),
            options.get("annotator") or None,
            several(options.get("answer")),
            choose_scheme(options.get("scheme"), several(options.get("labels"))),
            options.get("participants") is not None,
            re.escape(separator.replace("\\n", "\n")) if (separator := options.get("separator")) else None,
            given_scales(options.get("scale")),
            options.get("format") or None,
            options.get("question") or None,
            conditions(options.get("where")),
        )


def conditions(where: Where | None) -> tuple[str, ...]:
    if not isinstance(where, Mapping):
        return several(where)
    return tuple(f"{column}={value}" for column, values in where.items() for value in as_list(values))


def as_list(sources: object) -> list[Any]:
    """One source, or several."""
    return list(sources) if isinstance(sources, list | tuple) else [sources]


def several(names: str | Iterable[str] | None) -> tuple[str, ...]:
    return () if names is None else (names,) if isinstance(names, str) else tuple(map(str, names))
