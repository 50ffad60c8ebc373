"""Finds the table in a grid of cells: its header, and the rows around it that are not data."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest
from math import isclose

import polars as pl

from descant.core.errors import InputError, warn
from descant.io.files.cells import as_numbers, blank
from descant.io.files.sheet import Sheet, plain
from descant.io.files.titles import KNOWN

KNOWN_TITLES = {
    "item", "annotator", "labels", "label", "text", "document", "position", "task", "worker", "term", "word",
}  # fmt: skip
OPENING_ROWS = 50
TOTAL = re.compile(r"(?:grand)?totals?:?|summe|sum|gesamt|合計|計")
# Markdown's line under a header, and its fences.
RULE = re.compile(r"\s*(?::?-{3,}:?)?\s*")
FENCE = "```"
NUMBER = re.compile(r"[+-]?\d+(?:\.\d+)?")
MOST_JOINED = 100_000
Record = Sequence[str | None]


def filled(record: Record) -> list[int]:
    return [n for n, cell in enumerate(record, 1) if cell and cell.strip()]


def known_titles(record: Record) -> int:
    known = KNOWN_TITLES | KNOWN if len(filled(record)) > 2 else KNOWN_TITLES
    return sum(plain(cell) in known for cell in record if cell and len(cell) < 20)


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


def find_header(records: Sequence[Record], may_lack: bool = False) -> tuple[list[str], int]:
    """The columns' titles, which are all empty if there is no header, and the first record under them."""
    at = header_index(records)
    titles = [cell or "" for cell in records[at]] if records else []
    if may_lack and lacks_header(records, at):
        return [""] * max(map(len, records)), 0
    for upper in (at - 1, at):
        if 0 <= upper < len(records) - 2 and (merged := merged_titles(records[upper:])):
            return merged, upper + 2
    return titles, at + 1


def column_of(records: Sequence[Record], n: int) -> list[str]:
    return [cell.strip() for record in records if len(record) > n and (cell := record[n]) and cell.strip()]


def lacks_header(records: Sequence[Record], at: int) -> bool:
    """Whether the supposed titles look like the cells under them."""
    titles = {n: cell.strip() for n, cell in enumerate(records[at] if records else ()) if cell and cell.strip()}
    numbers = [float(title) for title in titles.values() if NUMBER.fullmatch(title)]
    counts_up = len(numbers) > 1 and numbers[0] in (0, 1) and all(b - a == 1 for a, b in pairwise(numbers))
    is_numbered = counts_up and len(numbers) >= len(records[at]) - 1  # as pandas names columns
    if is_numbered or any(plain(title) in KNOWN or plain(title) in KNOWN_TITLES for title in titles.values()):
        return False
    alike = unlike = 0
    for n, title in titles.items():
        if not (below := column_of(records[at + 1 :], n)):
            continue
        if all(map(NUMBER.fullmatch, below)):
            if not NUMBER.fullmatch(title):
                return False
            is_near = abs(float(title)) <= 2 * max(abs(float(cell)) for cell in below) + 1
            alike, unlike = alike + is_near, unlike + (not is_near)
        elif title in column_of(records[at + 2 :], n):  # some exports repeat their titles once
            alike += 1
        else:
            unlike += 2 * len(set(below)) <= len(below) or any(cell.startswith("{") for cell in below)
    return alike > unlike


def merged_titles(records: Sequence[Record]) -> list[str] | None:
    """The titles of a header of two rows, in which an upper cell spans several lower ones."""
    upper, lower, *body = records
    cells = [((above or "").strip(), (below or "").strip()) for above, below in zip_longest(upper, lower)]
    spans, spanned = [""] * len(cells), set()
    for n, (above, below) in enumerate(cells):
        repeats = n > 0 and above == spans[n - 1] and not cells[0][0]  # as pandas writes it
        if n > 0 and below and cells[n - 1][1] and spans[n - 1] and (not above or repeats):
            spans[n] = spans[n - 1]
            spanned.add(spans[n])
        else:
            spans[n] = above
    under = {n: below for n, (_, below) in enumerate(cells) if spans[n] in spanned}
    repeat = len(set(under.values())) < len(under)
    are_data = any(NUMBER.fullmatch(below) or below in column_of(body, n) for n, below in under.items())
    if not spanned or are_data or not ((repeat and len(spanned) > 1) or not cells[0][1]):
        return None
    return [
        f"{spans[n]}_{below}" if n in under and repeat else below or above for n, (above, below) in enumerate(cells)
    ]


def without_empty_rows(sheet: Sheet) -> Sheet:
    """Also drops copies of the header, and untitled columns that hold nothing."""
    others = sheet.columns[1:]
    empty = pl.all_horizontal(pl.lit(True), *(pl.nth(n).fill_null("") == "" for n in range(1, len(sheet.columns))))
    # The second column is seldom empty, which spares the full test.
    if not others or sheet[others[0]].has_nulls() or (sheet[others[0]] == "").any():
        is_empty = sheet.cells.select(empty & pl.first().str.strip_chars().fill_null("").is_in(["", FENCE])).to_series()
        sheet = sheet.filter(~is_empty)
    sheet = without_header_copies(sheet)
    top = [cell or "" for row in sheet.cells.head(1).iter_rows() for cell in row]
    if others and all(map(RULE.fullmatch, top)) and any(top):
        sheet = sheet.filter(sheet.rows != sheet.rows[0])
    used = tuple(column for column in sheet.columns if column.title or (sheet[column] != "").any())
    return replace(sheet, columns=used, cells=pl.DataFrame([sheet[column] for column in used]))


def without_header_copies(sheet: Sheet) -> Sheet:
    """Joining files leaves them, perhaps after a byte order mark."""
    titled = [column for column in sheet.columns if column.title]
    if len(titled) < 2:
        return sheet
    typed = [form for column in titled for form in (column.title, column.key, column.title.title())]
    first = pl.nth(sheet.columns.index(titled[0]))
    at = sheet.cells.lazy().select(pl.arg_where(first.is_in(typed) | first.str.starts_with("\ufeff"))).collect()
    copies, titles = [], [column.plain for column in titled]
    for n in at.to_series().head(MOST_JOINED):
        cells = [plain((sheet[column][n] or "").strip('\ufeff"')) for column in titled]
        if cells == titles:
            copies.append(n)
        elif set(cells) == set(titles) or sum(cell in KNOWN for cell in set(cells)) > 2:
            raise InputError(
                f"{sheet.name}, row {sheet.rows[n]}: this is the header of another table, with other columns. "
                "Save the tables as separate files, and name them all."
            )
    return sheet.without(sheet.rows.is_in(sheet.rows.gather(copies).implode()), "header") if copies else sheet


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
    return sheet.without(sheet.rows == sheet.rows[-1], "totals")
