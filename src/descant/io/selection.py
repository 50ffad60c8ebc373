"""Keeps the rows that `where` asks for."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from descant.core.errors import InputError, option
from descant.core.phrases import quoted
from descant.core.scheme import fold
from descant.io.files.cells import as_text
from descant.io.files.sheet import Sheet
from descant.io.layouts.columns import select
from descant.io.layouts.rows import Rows

UNSELECTED = "unselected"
CONDITION = re.compile(r"(.+?)(!?=)(.*)", re.DOTALL)

Conditions = dict[tuple[str, str], list[str]]


def parse(where: Sequence[str]) -> Conditions:
    """The values for each column and comparison. A row needs one of a column's values, in every column."""
    found: Conditions = {}
    for condition in where:
        if not (parts := CONDITION.fullmatch(condition)):
            raise InputError(f"{condition!r} is not a condition. Give {option('where', 'COLUMN=VALUE')}.")
        found.setdefault((fold(parts[1]), parts[2]), []).append(parts[3])
    return found


def passing(cells: pl.Series, comparison: str, values: list[str]) -> pl.Series:
    text, wanted = as_text(cells).fill_null(""), set(map(fold, values))
    return text.is_in([cell for cell in text.unique() if fold(cell) in wanted]) ^ (comparison == "!=")


def is_about_questions(sheet: Sheet, name: str) -> bool:
    """`question` may also name what a reader finds, such as one of a platform's questions."""
    return name == "question" and not sheet.has(name)


def selected(sheet: Sheet, where: Sequence[str], header_rows: int, may_be_empty: bool) -> Sheet:
    for (name, comparison), values in parse(where).items():
        if is_about_questions(sheet, name):
            continue
        column = select(sheet, [name], "where")[0]
        chosen = passing(sheet[column], comparison, values)
        if not chosen.any() and not may_be_empty:
            held = quoted(sheet.text(column).fill_null("").unique(maintain_order=True).head(100))
            raise InputError(f"{sheet.name}: no row has {column.title} {comparison} {quoted(values)}. It holds {held}.")
        sheet = sheet.without(~chosen & (pl.int_range(len(sheet), eager=True) >= header_rows), UNSELECTED)
    return sheet


def selected_questions(rows: Rows, sheet: Sheet, where: Sequence[str]) -> Rows:
    for (name, comparison), values in parse(where).items():
        if is_about_questions(sheet, name):
            if not passing(pl.Series(rows.questions, dtype=pl.String), comparison, values).any():
                raise InputError(f"{sheet.name} has no such question. It has {quoted(rows.questions) or 'only one'}.")
            kept = rows.holding(rows.table.filter(passing(rows.table["question"], comparison, values)))
            lost = rows.holding(rows.table).read - kept.read
            left_out = {**rows.left_out, UNSELECTED: rows.left_out.get(UNSELECTED, 0) + lost}
            rows = replace(kept, read=rows.read - lost, left_out=left_out)
    return rows
