"""The one check of a reading, whichever reader made it: whether a column that it left tells answers apart.

The labels are checked as they are learnt (`encode.labels`), and the header and the lines as the file is opened.
"""

import re
from dataclasses import replace
from itertools import chain, combinations

import polars as pl

from descant.core.errors import option, warn
from descant.core.phrases import quoted
from descant.io.ambiguity import Ambiguous, Changes
from descant.io.files.cells import as_text
from descant.io.files.sheet import Column, Sheet
from descant.io.files.titles import words
from descant.io.layouts.evidence import MOST_CLASSES, is_crossed, repeats, sampled, tells_apart, varies
from descant.io.layouts.rows import Rows
from descant.io.options import Request

# People seem to answer again and again if they do so for this share of the items. Controls are fewer.
REPEATED_ITEMS = 1 / 3
MOST_SHOWN_VALUES = 4
MOST_COMBINED = 6
# These differ between any two visits.
CIRCUMSTANCE = re.compile(r"\b(ip|created|updated|timestamp|metadata|browser|workflow version)\b")


def divides(cells: pl.Series, keys: pl.DataFrame) -> bool:
    """Without annotators, a column that gives every item equal groups of answers. Groups of one are its annotators."""
    if "annotator" in keys:
        return tells_apart(cells, *keys)
    return not tells_apart(cells, *keys) and is_crossed(cells, keys.hash_rows())


def check_combinations(
    sheet: Sheet, item: list[Column], cells: dict[Column, pl.Series], keys: pl.DataFrame, layout: str
) -> None:
    """Several columns may together tell answers apart, as two systems and a turn do."""
    answer = keys.hash_rows()
    few = [column for column, own in cells.items() if own.n_unique() <= MOST_CLASSES and varies(answer, own)]
    key = [sheet.address(column) for column in item]
    for columns in chain(combinations(few[:MOST_COMBINED], 2), combinations(few[:MOST_COMBINED], 3)):
        if not repeats(answer, *(cells[column] for column in columns)):
            names = [sheet.address(column) for column in columns]
            raise Ambiguous(
                f"{sheet.name}: people answer the same item again and again, and the columns {quoted(names)} "
                "together tell those answers apart. What do they mean?",
                {
                    "they are part of the item": {"item": [*key, *names]},
                    "these are all answers to the one item": {"item": key, "format": layout},
                },
            )


def check_repeats(rows: Rows, sheet: Sheet, request: Request, layout: str, is_general: bool) -> None:
    members = rows.taken.get("shown", ())  # of comparisons
    own = set(sheet.columns)
    item = [column for column in members or rows.taken.get("item", ()) if column in own]
    shown = [column for role in ("text", "media") for column in rows.taken.get(role, ()) if column in own]
    left = [*shown, *(column for column in rows.left(sheet.columns) if not CIRCUMSTANCE.search(words(column.title)))]
    # A reader that makes rows of its own numbers them anew.
    is_anonymous = "annotator" not in rows.table
    if not left or not item or rows.read > len(sheet) or (is_anonymous and not (is_general and rows.one_each)):
        return
    chosen = sampled(rows.table["item"])
    answers = (rows if chosen is None else replace(rows, table=rows.table.filter(chosen))).counted()
    keys = answers.select("^(item|annotator|question|label|member\\d)$")
    repeated = keys.filter(keys.is_duplicated())["item"].n_unique()
    if repeated == 0 or repeated < REPEATED_ITEMS * keys["item"].n_unique():
        return
    at = sheet.rows.search_sorted(answers["row"])
    cells = {column: as_text(sheet[column].gather(at)) for column in left}
    # A time or a serial number tells any rows apart.
    telling = [c for c in left if 2 * cells[c].n_unique() <= len(at) and divides(cells[c], keys)]
    if not telling:
        if is_general and not (is_anonymous or members or request.item):
            check_combinations(sheet, item, cells, keys, layout)
        return
    column = min(telling, key=lambda column: cells[column].n_unique())
    name, values = sheet.address(column), cells[column].fill_null("").unique(maintain_order=True)
    seen = "every item has several sets of answers" if is_anonymous else "people answer the same item again and again"
    cause = (
        f"{sheet.name}: {seen}, and the column {name!r} "
        f"({quoted(values, MOST_SHOWN_VALUES)}) tells those answers apart."
    )
    if request.item and (request.format or not is_general):
        warn(f"{cause} If it is part of the item, add {option('item', name)}.")
        return
    key = [sheet.address(part) for part in item]
    readings: dict[str, Changes] = {"it is part of the item": {"item": [name] if column in shown else [*key, name]}}
    if members:
        readings.clear()
    if is_general and column not in shown:
        readings["it says what was asked"] = {"question": name}
    if len(values) <= MOST_SHOWN_VALUES:
        readings |= {f"only {quoted([value])} counts": {"where": f"{name}={value}"} for value in values}
    readings["they are all answers to the one item"] = {"item": key, "format": layout}
    raise Ambiguous(f"{cause} What does it mean?", readings)
