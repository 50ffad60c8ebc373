"""What a page is made of. All text here is plain: the template escapes it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import altair as alt
import polars as pl

Chart: TypeAlias = alt.Chart | alt.LayerChart | alt.FacetChart

MOST_ROWS = 2000
MOST_CELLS = 30_000
LONGEST_TEXT = 400
# A table's rows stop when their text has this many bytes.
MOST_TEXT = 350_000

# Column formats, beside those of `format`.
LABELS = "labels"  # cells such as 'joy|trust', shown as chips
PROSE = "prose"
COUNT = ",.0f"
SHARE = ".0%"
FIGURE = "z.2f"


@dataclass(frozen=True, eq=False)
class Figure:
    name: str  # the key in `Report.charts`, and the saved file's name
    title: str
    caption: str
    chart: Chart


@dataclass(frozen=True, eq=False)
class Shades:
    """A table's columns of one figure for each label, shaded in the label's colour."""

    labels: Sequence[int]
    values: Any  # (rows, labels)
    strengths: Any  # (rows, labels) from 0 to 1
    form: str


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    caption: str
    frame: pl.DataFrame  # under the headings that readers see
    formats: Mapping[str, str | None] = field(default_factory=dict)
    shades: Shades | None = None


@dataclass(frozen=True, eq=False)
class Script:
    """A story's lines: speaker, text, narration, and each line's labels as (code, share, chosen)."""

    lines: list[dict[str, Any]]


@dataclass(frozen=True, eq=False)
class Fold:
    title: str
    blocks: "list[Block]"
    open: bool = False


@dataclass(frozen=True, eq=False)
class Passage:
    """Text to copy into a paper."""

    text: str
    references: list[str]


Block: TypeAlias = str | Figure | Table | Script | Fold | Passage


@dataclass(frozen=True, eq=False)
class Section:
    name: str
    title: str
    blocks: list[Block]


@dataclass(frozen=True)
class Card:
    """One of the answers that the page opens with."""

    question: str
    answer: str
    details: list[str]
    section: str | None = None


def headed(title: str, caption: str, frame: pl.DataFrame, columns: Mapping[str, tuple[str, str | None]]) -> Table:
    """A table of those `columns`, each a heading and a format, that the frame has."""
    shown = frame.select(pl.col(name).alias(heading) for name, (heading, _) in columns.items() if name in frame)
    return Table(title, caption, fitting(shown), dict(columns.values()))


def figures(blocks: Iterable[Block]) -> Iterable[Figure]:
    for block in blocks:
        if isinstance(block, Figure):
            yield block
        elif isinstance(block, Fold):
            yield from figures(block.blocks)


def count(number: float, noun: str, plural: str | None = None) -> str:
    return f"{number:,.0f} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def shorten(text: pl.Expr, longest: int = LONGEST_TEXT) -> pl.Expr:
    return pl.when(text.str.len_chars() > longest).then(text.str.slice(0, longest - 1) + "…").otherwise(text)


def fitting(frame: pl.DataFrame, more_columns: int = 0) -> pl.DataFrame:
    """The first rows, as many as a page can carry, with long text cut and empty columns dropped."""
    frame = frame.head(min(MOST_ROWS, MOST_CELLS // (frame.width + more_columns)))
    text = pl.col(pl.String)
    frame = frame.with_columns(shorten(text).name.keep())
    frame = frame.filter(pl.sum_horizontal(text.str.len_bytes()).cum_sum() <= MOST_TEXT)
    return frame.select(column for column in frame if column.null_count() < len(frame))
