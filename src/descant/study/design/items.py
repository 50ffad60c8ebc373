"""The items of a new study: a table or a plain list, perhaps thinned to the terms whose emotions vary most."""

import re
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike

import numpy as np
import polars as pl

from descant.core.errors import InputError, option, warn
from descant.core.paths import user_path
from descant.core.phrases import quoted
from descant.io.files import Loader
from descant.io.files.cells import blank
from descant.io.files.sheet import Sheet, plain
from descant.io.files.titles import TEXT
from descant.io.files.unpacking import as_utf8
from descant.io.lexicon import Lexicon
from descant.io.options import Source
from descant.io.side_tables import ALIAS, parse_items
from descant.study.design.columns import CODE, ROLES, Roles, describe_roles, find_roles, is_titled, mostly
from descant.study.items import are_terms, is_story, opaque_ids

HEADERS = ("item", "itemid", "id", "media")


def content_ids(shown: pl.Series) -> pl.Series:
    """For rows without ids. A line that is repeated is another item each time."""
    counted = pl.format("{} {}", pl.int_range(pl.len()).over("shown"), pl.col("shown").fill_null(""))
    return opaque_ids(shown.to_frame("shown").select(counted).to_series())


def is_header(title: str) -> bool:
    return plain(title) in HEADERS or is_titled(title, "text")


def open_items(source: Source | Sequence[str], loader: Loader, has_header: bool) -> Sheet | pl.Series:
    """A table, or the lines of a plain list. In a .txt file without tabs, a line is an item, whatever its commas."""
    if isinstance(source, Sequence) and not isinstance(source, str):
        if not all(isinstance(text, str | None) for text in source):
            raise InputError("A list of items must hold their texts, as strings. Give anything else as a data frame.")
        return pl.Series(source, dtype=pl.String)
    if not isinstance(source, str | PathLike):
        return loader.load(source, "items")
    path = user_path(source)
    if path.suffix.lower() == ".txt" and path.is_file() and not has_header:
        text = as_utf8(path.read_bytes(), str(source), loader.encoding).decode("utf-8-sig")
        titles = re.split("[,;]", text.strip().partition("\n")[0])
        if "\t" not in text and not any(is_header(title.strip('"')) for title in titles):
            return pl.Series(text.splitlines(), dtype=pl.String).str.strip_chars()
    sheet = loader.load(source, "items")
    first, *others = sheet.columns
    if others or has_header or is_header(first.title):
        return sheet
    return pl.concat([pl.Series([first.title]), sheet.text(first)])


def without_repeats(sheet: Sheet) -> Sheet:
    """In a list where a term is its own id, a term given twice is one item."""
    if not sheet.has("item") or not sheet.get("item").equals(sheet.get("text").str.strip_chars()):
        return sheet
    first = sheet.get("item").is_first_distinct()
    if repeats := len(first) - first.sum():
        warn(f"{sheet.name} lists some terms more than once. Each is one item; repeats left out: {repeats:,}.")
    return sheet.filter(first)


def with_cells(sheet: Sheet, columns: dict[str, pl.Series]) -> Sheet:
    cells = sheet.cells.with_columns(**columns)
    return replace(Sheet.from_cells(sheet.name, cells.columns, cells, 0), rows=sheet.rows)


def by_role(sheet: Sheet, roles: Roles) -> Sheet:
    """The sheet with one column for each role, under the role's name."""
    cells = {role: sheet.text(columns[0]) for role, columns in roles.items()}
    if "document" in roles:
        parts = pl.DataFrame([filled_down(sheet.text(column)) for column in roles["document"]])
        cells["document"] = parts.select(pl.concat_str(pl.all(), separator=" / ", ignore_nulls=True)).to_series()
    return replace(Sheet.from_cells(sheet.name, list(cells), pl.DataFrame(cells), 0), rows=sheet.rows)


def filled_down(names: pl.Series) -> pl.Series:
    """A name that stands only beside its first line, as in a merged cell, holds for the lines below."""
    names = names.str.strip_chars().str.normalize("NFC").set(blank(names), None)
    return names.forward_fill() if names.drop_nulls().is_unique().all() else names


def without_empty_items(sheet: Sheet) -> Sheet:
    if not sheet.has("text") and not sheet.has("media"):
        if not sheet.has("item"):
            raise InputError(f"{sheet.name} has nothing to show. Fill in a column called text or media.")
        if mostly(sheet.get("item"), CODE):
            warn(f"{sheet.name} has no text or media, so people are shown the ids. Add a column called text.")
        return with_cells(sheet, {"text": sheet.get("item")})
    is_empty = blank(sheet.get("text")) & blank(sheet.get("media"))
    if len(rows := sheet.rows.filter(is_empty)):
        first = ", ".join(map(str, rows.head(5))) + ", ..." * (len(rows) > 5)
        warn(f"{sheet.name}: rows with nothing to show were left out: {len(rows):,} (row {first}).")
    return sheet.filter(~is_empty)


def with_ids(sheet: Sheet) -> Sheet:
    """Rows without ids get them: a term is its own id, and any other is opaque."""
    if sheet.has("item"):
        return sheet
    text = sheet.get("text")
    is_list = not sheet.find("document", "position", "speaker") and not blank(text).any() and are_terms(text)
    ids = text.str.strip_chars() if is_list else content_ids(sheet.get("media").fill_null(text))
    return with_cells(sheet, {"item": ids})


def in_reading_order(items: pl.DataFrame, name: str) -> pl.DataFrame:
    """Lines without positions keep the order of the file."""
    document = pl.col("document") if "document" in items else pl.lit(0)
    if not is_story(items) and not ("text" in items and "document" in items and items["document"].count()):
        return items.drop("position", strict=False)
    if "position" not in items or items["position"].has_nulls():
        goes_back = (pl.col("position").forward_fill().diff() < 0).over(document).any()
        if "position" in items and items.select(goes_back).item():
            raise InputError(f"{name}: some lines have no position, and the others are out of order. Number them all.")
        items = items.with_columns(position=pl.int_range(1, pl.len() + 1).over(document))
    items = items.with_row_index("row").sort(pl.col("row").min().over(document), "position").drop("row")
    whole = items["position"].cast(pl.Int64, strict=False)
    return items.with_columns(whole) if whole.cast(pl.Float64).equals(items["position"]) else items


def other_columns(sheet: Sheet, roles: Roles) -> dict[str, pl.Series]:
    """The filled columns without a role. One whose title would give it a role in items.csv is renamed."""
    used, reserved = [column for columns in roles.values() for column in columns], {*map(plain, (*ROLES, *TEXT))}
    return {
        f"source_{column.key}" if column.plain in reserved else column.key: sheet.text(column)
        for column in sheet.columns
        if column not in used and column.key != ALIAS and not blank(sheet[column]).all()
    }


def with_other_columns(items: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    return items.join(others.drop(items.drop("item").columns, strict=False), "item", "left", maintain_order="left")


def load_items(
    source: Source | Sequence[str], columns: Sequence[str], loader: Loader
) -> tuple[pl.DataFrame, pl.DataFrame, str]:
    """The items in reading order, their other columns, and a sentence that says how they were read."""
    opened = open_items(source, loader, has_header=bool(columns))
    if isinstance(opened, Sheet):
        roles = find_roles(opened, columns)
        sheet, reading, others = by_role(opened, roles), describe_roles(opened, roles), other_columns(opened, roles)
    else:
        name = str(source) if isinstance(source, str | PathLike) else "The list"
        sheet, others = Sheet.from_cells(name, ["text"], opened.to_frame(), 1).filter(~blank(opened)), {}
        reading = f"Read as a list with no header, starting with {quoted(sheet.get('text').head(1))}."
    kept = without_repeats(with_ids(without_empty_items(sheet)))
    items, is_kept = parse_items(kept), sheet.rows.is_in(kept.rows.implode())
    if not items["ask"].any():
        raise InputError(f"{sheet.name} has no item to ask. List some, with `ask` true or empty.")
    beside = items.select("item", **{title: cells.filter(is_kept) for title, cells in others.items()})
    return in_reading_order(items, sheet.name), beside, reading


def most_varied(items: pl.DataFrame, lexicons: Sequence[Lexicon], count: int) -> pl.DataFrame:
    """Of the terms that every lexicon has, those whose emotions have the highest mean entropy."""
    if is_story(items) or "text" not in items:
        raise InputError(f"{option('select')} chooses among terms, and these items are not terms. Leave it out.")
    entropies = []
    for lexicon in lexicons:
        shares = lexicon.vectors
        entropy = pl.Series(-(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=1))
        entropies.append(entropy.gather(lexicon.rows_of(items["text"])))
    ranked = items.with_columns(entropy=sum(entropies[1:], entropies[0]).round(9)).drop_nulls("entropy")
    if len(ranked) < count:
        raise InputError(
            f"Only {len(ranked):,} of the items are in every lexicon. Ask for fewer than {option('select', count)}."
        )
    return ranked.sort("entropy", "item", descending=[True, False]).head(count).drop("entropy")
