"""Reads lexicons: a table of emotion vectors, or the NRC word-level format."""

from dataclasses import dataclass, replace
from os import PathLike

import numpy as np
import polars as pl

from descant.core.arrays import Floats
from descant.core.errors import InputError, warn
from descant.core.phrases import quoted
from descant.core.scheme import SCHEMES, Scheme, fold
from descant.io.files import Loader
from descant.io.files.cells import as_numbers, blank
from descant.io.files.sheet import Column, Sheet
from descant.io.options import Source

TERM = ("term", "word", "english word", "item", "text", "stem")
LABEL = ("label", "emotion", "affect category", "category")
VALUE = ("value", "association", "association flag", "score", "emotion intensity score", "intensity")


@dataclass(frozen=True, eq=False)
class Lexicon:
    name: str
    terms: pl.Series  # folded, and distinct
    labels: tuple[str, ...]
    vectors: Floats  # (terms, labels) shares that add up to 1, or all 0

    def rows_of(self, terms: pl.Series) -> pl.Series:
        """Each term's row, or null."""
        return folded(terms).replace_strict(self.terms, np.arange(len(self.terms)), default=None)


def folded(cells: pl.Series) -> pl.Series:
    distinct = cells.unique().drop_nulls()
    return cells.replace_strict(distinct, pl.Series(map(fold, distinct), dtype=pl.String), default=None)


def read_lexicon(source: Source, scheme: Scheme, loader: Loader | None = None) -> Lexicon:
    """The scheme's labels that the lexicon has. Values may be flags, counts or shares; a term's rows add up."""
    sheet = with_header((loader or Loader()).load(source, "lexicon"))
    entries = long_entries(sheet, scheme) if sheet.find(*LABEL) and sheet.find(*VALUE) else wide_entries(sheet, scheme)
    entries = entries.filter(pl.col("label").is_in(scheme.labels)).drop_nulls("term")
    labels = tuple(label for label in scheme.labels if (entries["label"] == label).any())
    if len(labels) < 2:
        raise InputError(
            f"{sheet.name} has fewer than two of the labels {quoted(scheme.labels)}. Give a term and a column for "
            "each label, or lines of term, label and value, with the labels spelt as in the task."
        )
    if missing := [label for label in scheme.labels if label not in labels]:
        warn(f"{sheet.name} lacks the labels {quoted(missing)}, so it is used on the others alone.")
    table = entries.with_columns(folded(entries["term"])).pivot("label", index="term", aggregate_function="sum")
    table = table.fill_null(0).sort("term")
    values = table.select(labels).to_numpy()
    totals = values.sum(axis=1, keepdims=True)
    name = str(source) if isinstance(source, str | PathLike) else "reference"
    return Lexicon(name, table["term"], labels, values / np.where(totals > 0, totals, 1))


def with_header(sheet: Sheet) -> Sheet:
    """A word-level file has three columns, words in the second, and no header: what seemed one is its first entry."""
    first = [column.title for column in sheet.columns]
    if len(first) != 3 or sheet.find(*LABEL) or as_numbers(sheet[sheet.columns[1]]).count():
        return sheet
    cells = pl.concat([pl.DataFrame([first], sheet.cells.columns, orient="row"), sheet.cells], how="vertical_relaxed")
    named = Sheet.from_cells(sheet.name, ("term", "label", "value"), cells, 1)
    rows = pl.concat([sheet.rows.head(1) - 1, sheet.rows]) if len(sheet) else named.rows
    return replace(named, rows=rows)


def meaning(title: str, scheme: Scheme) -> str | None:
    """The scheme's label for a lexicon's, by way of any built-in scheme's other spellings."""
    name = fold(title).removeprefix("p_").removeprefix("value_")
    synonyms = [pair for known in SCHEMES.values() for pair in known.aliases.items() if name in pair]
    spellings = [fold(title), name, *(spelling for pair in synonyms for spelling in pair)]
    return next((scheme.meanings[spelling] for spelling in spellings if spelling in scheme.meanings), None)


def amounts(sheet: Sheet, column: Column) -> pl.Series:
    values = sheet.numbers(column).fill_null(0)
    sheet.refuse((values < 0) | ~values.is_finite(), column, "is not a flag, a count or a share. Give 0 or more.")
    return values


def terms_of(sheet: Sheet, column: Column) -> pl.Series:
    """Null where a row has none. Published lexicons have such rows, where pandas took 'null' or 'nan' for missing."""
    if len(empty := sheet.rows.filter(blank(sheet[column]))):
        warn(f"{sheet.name}: rows without a term are left out ({len(empty):,}, the first is row {empty[0]}).")
    return sheet.text(column).set(blank(sheet[column]), None)


def long_entries(sheet: Sheet, scheme: Scheme) -> pl.DataFrame:
    titles = sheet.text(sheet.require(*LABEL)).fill_null("")
    labels = titles.replace_strict({title: meaning(title, scheme) for title in titles.unique()}, return_dtype=pl.String)
    terms, values = terms_of(sheet, sheet.require(*TERM)), amounts(sheet, sheet.require(*VALUE))
    return pl.DataFrame({"term": terms, "label": labels, "value": values})


def wide_entries(sheet: Sheet, scheme: Scheme) -> pl.DataFrame:
    """A lexicon of stems lists each one's words in a column `terms`; the stem itself need not be a word."""
    words = sheet.find("terms") if sheet.has("stem") else None
    column = words or sheet.find(*TERM, "terms") or sheet.columns[0]
    if meaning(column.title, scheme):
        raise sheet.missing("term", "Add one.")
    terms = terms_of(sheet, column)
    tables = [
        pl.DataFrame({"term": terms, "label": label, "value": amounts(sheet, column)})
        for column in sheet.columns
        if (label := meaning(column.title, scheme))
    ]
    entries = pl.concat([pl.DataFrame(schema={"term": pl.String, "label": pl.String, "value": pl.Float64}), *tables])
    return entries.with_columns(pl.col("term").str.extract_all(r"\S+")).explode("term") if words else entries
