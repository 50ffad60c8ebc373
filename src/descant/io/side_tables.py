"""The tables beside the answers: items, and the item,labels tables of controls and known answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from descant.core.errors import InputError
from descant.core.scale import Scale
from descant.core.scheme import Scheme
from descant.io.files.cells import FALSE, TRUE, as_text, blank, is_one_of
from descant.io.files.sheet import Column, Sheet
from descant.io.files.titles import ANSWER, ITEM, TEXT
from descant.io.layouts.rows import Rows
from descant.kinds.base import Kind

ITEM_DETAILS = ("document", "position", "speaker", "text", "media")
CONTROL_DETAILS = ("text", "kind", "options", "speaker", "media")
# The id under which a designed study's sequence.csv asks an item.
ALIAS = "sequence_item"


@dataclass(frozen=True)
class Declared:
    """What a study says of one of its questions, so that nothing need be learnt from the answers."""

    kind: Kind
    scheme: Scheme
    scale: Scale | None = None
    follow_up: bool = False  # it offers only the labels chosen in an earlier question


@dataclass(frozen=True, eq=False)
class Setting:
    """What is known about a study apart from its answers."""

    items: pl.DataFrame | None = None
    controls: pl.DataFrame | None = None  # one row each, with a list of acceptable answers
    known: Sheet | None = None
    declared: Mapping[str, Declared] = field(default_factory=dict)  # by question
    items_name: str = "the items table"
    controls_name: str | None = None  # only of controls that the user gave, which may not fit the answers


def item_column(sheet: Sheet) -> Column:
    column = sheet.require(*ITEM)
    sheet.refuse(blank(sheet[column]), column, "is empty. Give every row an item.")
    return column


def parse_items(sheet: Sheet) -> pl.DataFrame:
    """item, then any of document, position, speaker, text, media and sequence_item, then ask."""
    column = item_column(sheet)
    items = pl.DataFrame({"item": sheet.text(column)})
    if may_repeat(items.select("item")):
        sheet.refuse(~items["item"].is_first_distinct(), column, "is listed twice. Give each item one row.")
    for name in (*ITEM_DETAILS, ALIAS):
        if found := sheet.find(*TEXT) if name == "text" else sheet.find(name):
            cells = sheet.numbers(found) if name == "position" else without_blanks(sheet.text(found))
            items = items.with_columns(cells.alias(name))
    if alias := sheet.find(ALIAS):
        is_taken = ~items[ALIAS].is_first_distinct() & items[ALIAS].is_not_null()
        sheet.refuse(is_taken, alias, "is listed twice. Leave it empty for an item that sequence.csv does not ask.")
    if "position" in items:
        check_positions(items, sheet)
    ask = sheet.find("ask")
    if ask is None:
        return items.with_columns(ask=True)
    narration = is_one_of(sheet[ask], FALSE)
    sheet.refuse(~narration & ~is_one_of(sheet[ask], (*TRUE, "")), ask, "is neither true nor false. Fix the cell.")
    return items.with_columns(ask=~narration)


def without_blanks(cells: pl.Series) -> pl.Series:
    is_blank = blank(cells)
    return cells.set(is_blank, None) if is_blank.sum() > cells.null_count() else cells


def may_repeat(table: pl.DataFrame) -> bool:
    """Sorting hashes takes a tenth of the memory that counting distinct rows does."""
    hashes = np.sort(table.hash_rows().to_numpy())
    return bool((hashes[1:] == hashes[:-1]).any())


def check_positions(items: pl.DataFrame, sheet: Sheet) -> None:
    key = [name for name in ("document", "position") if name in items]
    places = items.select("item", *key, row=sheet.rows).drop_nulls("position")
    if may_repeat(places.select(key)) and len(clashes := places.filter(pl.struct(key).is_duplicated())):
        clashes = clashes.sort(*key, "row")
        first, second = clashes.head(2).iter_rows(named=True)
        of = f" of document {first['document']!r}" if first.get("document") else ""
        raise InputError(
            f"{sheet.name}, row {second['row']}: the items {first['item']!r} and {second['item']!r} are both at "
            f"position {first['position']:.15g}{of}. Give each line its own position, or its own document."
        )


def parse_keys(sheet: Sheet) -> pl.DataFrame:
    """item and labels ('' for none), then any of text, kind, options, speaker and media."""
    item, labels = item_column(sheet), sheet.require(*ANSWER[:3], "correct answer", "gold", "key", "truth", *ANSWER[3:])
    named = {"item": sheet.text(item), "labels": sheet.text(labels).fill_null("")}
    return pl.DataFrame(named | {name: sheet.get(name) for name in CONTROL_DETAILS if sheet.has(name)})


def is_real(table: pl.DataFrame, controls: pl.DataFrame | None) -> pl.Series:
    """Which rows answer no control."""
    if controls is None:
        return pl.repeat(True, len(table), eager=True)
    return ~as_text(table["item"]).is_in(controls["item"].implode()).fill_null(False)


def under_own_ids(rows: Rows, items: pl.DataFrame | None) -> Rows:
    """Answers that were collected under sequence.csv's ids become answers to the items' own."""
    if items is None or ALIAS not in items:
        return rows
    aliased = items.drop_nulls(ALIAS)
    item = as_text(rows.table["item"]).replace(aliased[ALIAS], aliased["item"])
    return replace(rows, table=rows.table.with_columns(item))
