"""What a page is made of. All text here is plain: the template escapes it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import altair as alt

from descant.reporting.tables import ReportTable

Chart: TypeAlias = alt.Chart | alt.LayerChart | alt.FacetChart


@dataclass(frozen=True, eq=False)
class Figure:
    name: str  # the key in `Report.charts`, and the saved file's name
    title: str
    caption: str
    chart: Chart


@dataclass(frozen=True, eq=False)
class Transcript:
    """A story's lines: speaker, text, narration, and each line's labels as (label, share, chosen)."""

    caption: str
    lines: list[dict[str, Any]]


class TextSpan(NamedTuple):
    text: str
    label: str | None = None  # None for what is not shaded
    share: float = 0
    note: str = ""


@dataclass(frozen=True, eq=False)
class ShadedTexts:
    caption: str
    legend: tuple[str, ...]
    texts: list[tuple[str, list[TextSpan]]]  # each with its item


@dataclass(frozen=True, eq=False)
class Fold:
    title: str
    blocks: "list[Block]"
    open: bool = False


@dataclass(frozen=True, eq=False)
class Passage:
    """Text to copy into a paper."""

    paragraphs: list[str]
    references: list[str]


Block: TypeAlias = str | Figure | ReportTable | Transcript | ShadedTexts | Fold | Passage


@dataclass(frozen=True, eq=False)
class ReportSection:
    name: str
    title: str
    blocks: list[Block]


@dataclass(frozen=True)
class Card:
    """One of the answers that the page opens with."""

    heading: str
    answer: str
    details: list[str]
    section: str | None = None


def figures(blocks: Iterable[Block]) -> Iterable[Figure]:
    for block in blocks:
        if isinstance(block, Figure):
            yield block
        elif isinstance(block, Fold):
            yield from figures(block.blocks)
