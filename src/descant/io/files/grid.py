"""Finds the table in a grid of cells: its header, and the rows around it that are not data."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import isclose

import polars as pl

from descant.core.errors import warn
from descant.io.files.cells import as_numbers, blank
from descant.io.files.sheet import Sheet, plain

KNOWN_TITLES = {
    "item", "annotator", "labels", "label", "text", "document", "position", "task", "worker", "term", "word",
}  # fmt: skip
OPENING_ROWS = 50
TOTAL = re.compile(r"(?:grand)?totals?:?|summe|sum|gesamt|合計|計")
# Markdown's line under a header, and its fences.
RULE = re.compile(r"\s*(?::?-{3,}:?)?\s*")
FENCE = "```"
Record = Sequence[str | None]


def filled(record: Record) -> list[int]:
    return [n for n, cell in enumerate(record, 1) if cell and cell.strip()]


def known_titles(record: Record) -> int:
    return sum(plain(cell) in KNOWN_TITLES for cell in record if cell and len(cell) < 20)


def header_index(records: Sequence[Record]) -> int:
    """Which of a table's first records is its header. A title above it is narrower, or names no known column."""
    spans = {n: used for n, record in enumerate(records) if (used := filled(record))}
    if not spans:
        return 0
    widths = sorted(used[-1] for used in list(spans.values())[len(spans) // 2 :])
    usual = widths[len(widths) // 2]
    tabular = [n for n, used in spans.items() if len(used) >= min(2, usual)] or list(spans)
    wide = next((n for n in tabular if spans[n][-1] >= usual), tabular[0])
    if known_titles(records[wide]):
        return wide
    if usual == 1:  # in a plain list 'task' is a word like any other, unless a gap or a comment sets it off
        tabular = [n for n in tabular if n - 1 not in spans or (records[n - 1][0] or "").startswith(("#", FENCE))]
    return next((n for n in tabular if known_titles(records[n]) >= min(2, len(spans[n]) - 1 or 1)), wide)


def without_empty_rows(sheet: Sheet) -> Sheet:
    """Also drops the copies of the header that joining files leaves, and untitled columns that hold nothing."""
    first, *others = sheet.columns
    empty = pl.all_horizontal(pl.lit(True), *(pl.nth(n).fill_null("") == "" for n in range(1, len(sheet.columns))))
    # The second column is seldom empty, which spares the full test.
    if not others or sheet[others[0]].has_nulls() or (sheet[others[0]] == "").any():
        is_empty = sheet.cells.select(empty & pl.first().str.strip_chars().fill_null("").is_in(["", FENCE])).to_series()
        sheet = sheet.filter(~is_empty)
    if others and (sheet[first] == first.title).any():
        copies = pl.all_horizontal(pl.nth(n).fill_null("") == column.title for n, column in enumerate(sheet.columns))
        sheet = sheet.filter(~sheet.cells.select(copies).to_series())
    top = [cell or "" for row in sheet.cells.head(1).iter_rows() for cell in row]
    if others and all(map(RULE.fullmatch, top)) and any(top):
        sheet = sheet.filter(sheet.rows != sheet.rows[0])
    used = tuple(column for column in sheet.columns if column.title or (sheet[column] != "").any())
    return replace(sheet, columns=used, cells=pl.DataFrame([sheet[column] for column in used]))


def may_end_in_total(sheet: Sheet) -> bool:
    last = sheet.cells[-1, 0] if len(sheet) and len(sheet.columns) > 1 else None
    return isinstance(last, str) and bool(TOTAL.fullmatch(plain(last)))


def without_total(sheet: Sheet) -> Sheet:
    """A last row called 'Total' is no item or term if its other cells each add up, or count, the column above."""
    if len(sheet) < 3 or not may_end_in_total(sheet):
        return sheet
    _, *others = sheet.cells

    def adds_up(cells: pl.Series) -> bool:
        total, above = as_numbers(cells.tail(1))[0], cells.head(-1)
        is_sum = total is not None and isclose(total, as_numbers(above).sum(), rel_tol=1e-3)
        return is_sum or total == (~blank(above)).sum()

    figures = [cells for cells in others if not blank(cells.tail(1))[0]]
    if not figures or not all(map(adds_up, figures)) or not any(as_numbers(cells.tail(1))[0] for cells in figures):
        return sheet
    warn(f"{sheet.name}, row {sheet.rows[-1]}: this row holds the totals of the others, and was left out.")
    return replace(sheet.filter(sheet.rows != sheet.rows[-1]), left_out={**sheet.left_out, "totals": 1})
