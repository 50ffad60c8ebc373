"""Tables of any length. A page shows the first rows, and carries the rest compressed for its filter and its sorting."""

import gzip
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

ROWS_SHOWN = 200
LONGEST_TEXT = 400
NO_LABEL = "(no label)"

# A column's format is one of these four, or one for numbers as in `format`.
NAME = "name"  # never shortened
LABELS = "chips"  # cells such as 'joy|trust'
VOTES = "votes"  # cells such as 'joy:3|trust:1'
PROSE = "prose"
COUNT = ",.0f"
SHARE = ".0%"
FINE_SHARE = "z.1%"
DECIMAL = "z.2f"


@dataclass(frozen=True)
class Shade:
    """Cells take the label's colour above `zero`, and grey below it, in full at `reach` from it, in the units shown."""

    label: str
    zero: float
    reach: float


@dataclass(frozen=True, eq=False)
class ReportColumn:
    heading: str
    values: Any  # whatever a polars Series is made of
    form: str = NAME
    shade: Shade | None = None

    @property
    def numeric(self) -> bool:
        return self.form not in (NAME, LABELS, VOTES, PROSE)

    def cells(self) -> pl.Series:
        """The values as readers see them; empty where there is none."""
        values = pl.Series(self.values)
        if not self.numeric:
            text = pl.lit(values.cast(pl.String))
            votes = text.str.replace_all(r":(\d+)(\||$)", "\N{NO-BREAK SPACE}${1}, ").str.strip_suffix(", ")
            shown = {NAME: text, LABELS: text.replace("", NO_LABEL), VOTES: votes, PROSE: shorten(text)}
            return pl.select(shown[self.form].fill_null("")).to_series()
        # Rounded first, so that a long column has few distinct numbers to format.
        digits = int(self.form[-2]) + 2 * self.form.endswith("%")
        values = values.cast(pl.Float64).fill_nan(None).round(digits)
        distinct = values.drop_nulls().unique()
        texts = [format(value, self.form).rstrip("%" if self.shade else "") for value in distinct]
        return values.replace_strict(distinct, pl.Series(texts, dtype=pl.String), default="")


@dataclass(frozen=True, eq=False)
class ReportTable:
    title: str
    caption: str
    columns: Sequence[ReportColumn]

    def filled(self) -> tuple[list[ReportColumn], pl.DataFrame]:
        """The columns that hold anything, and their cells."""
        cells = {column: texts for column in self.columns if ((texts := column.cells()) != "").any()}
        return list(cells), pl.DataFrame({str(number): texts for number, texts in enumerate(cells.values())})


def columns_from(frame: pl.DataFrame, layout: Mapping[str, tuple[str, str]]) -> list[ReportColumn]:
    """`layout` gives a heading and a format for each name. Those that the frame lacks are passed over."""
    return [ReportColumn(heading, frame[name], form) for name, (heading, form) in layout.items() if name in frame]


def columns_of(rows: Iterable[Sequence[Any]], forms: Mapping[str, str]) -> list[ReportColumn]:
    """`forms` gives each column's format, by its heading."""
    return [ReportColumn(heading, values, forms[heading]) for heading, *values in zip(forms, *rows, strict=True)]


def interval(level: str, form: str, prefix: str = "") -> dict[str, tuple[str, str]]:
    return {f"{prefix}low": (f"{level} from", form), f"{prefix}high": ("to", form)}


def pack(cells: pl.DataFrame) -> str:
    """A JSON object of columns, in gzip and Base64."""
    text = cells.select(pl.all().implode()).write_ndjson()
    return b64encode(gzip.compress(text.encode(), 5, mtime=0)).decode()


def shorten(text: pl.Expr) -> pl.Expr:
    return pl.when(text.str.len_chars() > LONGEST_TEXT).then(text.str.slice(0, LONGEST_TEXT - 1) + "…").otherwise(text)
