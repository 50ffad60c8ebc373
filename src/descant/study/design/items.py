"""The items of a new study: a table or a plain list, perhaps thinned to the terms whose emotions vary most."""

import re
from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b
from os import PathLike
from pathlib import Path

import numpy as np
import polars as pl

from descant.core.errors import InputError, warn
from descant.io.files import Loader, as_utf8
from descant.io.files.sheet import Sheet, listing, plain
from descant.io.layouts.columns import ITEM, TEXT, item_content
from descant.io.lexicon import Lexicon
from descant.io.options import Source
from descant.io.side_tables import ALIAS, ITEM_DETAILS, parse_items

WORDING = ("text", "term", "terms", "word", "words", *TEXT)
HEADERS = ("item", "item id", "id", "media", *WORDING)
OPAQUE = re.compile("q[0-9a-f]{16}")
LONGEST_TERM = 3  # words


def opaque_ids(names: pl.Series, role: str = "item") -> pl.Series:
    """Ids that tell nothing. Each depends on its name alone, so designing again never gives it to another item."""

    def opaque(name: str) -> str:
        return name if OPAQUE.fullmatch(name) else "q" + blake2b(f"{role} {name}".encode(), digest_size=8).hexdigest()

    return pl.Series(map(opaque, names), dtype=pl.String)


def content_ids(shown: pl.Series) -> pl.Series:
    """For rows without ids. A line that is repeated is another item each time."""
    counted = pl.format("{} {}", pl.int_range(pl.len()).over("shown"), pl.col("shown").fill_null(""))
    return opaque_ids(shown.to_frame("shown").select(counted).to_series())


def are_terms(texts: pl.Series) -> bool:
    """Whether most texts are a word or two. Japanese has no spaces, so its sentences are known by their length."""
    short = (texts.str.count_matches(r"\S+") <= LONGEST_TERM) & ~texts.str.contains(
        r"[\p{Han}\p{Hiragana}]{7}|[。、!?.]"
    )
    return 2 * short.sum() >= texts.count()


def is_header(line: str) -> bool:
    return any(plain(cell.strip('"')) in map(plain, HEADERS) for cell in re.split("[,;]", line))


def open_items(source: Source | Sequence[str], loader: Loader) -> Sheet:
    """A plain list has no header. In a .txt file without tabs, each line is an item, whatever its commas."""
    if isinstance(source, Sequence) and not isinstance(source, str):
        return loader.load(pl.DataFrame({"text": source}, {"text": pl.String}), "items")
    if not isinstance(source, str | PathLike):
        return loader.load(source, "items")
    name, path = str(source), Path(source).expanduser()
    if path.suffix.lower() == ".txt" and path.is_file():
        text = as_utf8(path.read_bytes(), name, None).decode("utf-8-sig")
        if "\t" not in text and not is_header(text.strip().partition("\n")[0]):
            lines = pl.Series(text.splitlines(), dtype=pl.String).str.strip_chars()
            return Sheet.from_cells(name, ["text"], lines.to_frame(), 1).filter(lines != "")
    sheet = loader.load(source, "items")
    if len(sheet.columns) > 1 or sheet.find(*HEADERS):
        return sheet
    cells = pl.concat([pl.Series([sheet.columns[0].title]), sheet.text(sheet.columns[0])])
    return Sheet.from_cells(name, ["text"], cells.to_frame(), 1)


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


def with_ids(sheet: Sheet) -> Sheet:
    """Rows without ids get them: a term is its own id, and any other is opaque."""
    text, item = sheet.find(*WORDING), sheet.find(*ITEM)
    cells = {"text": sheet.text(text)} if text else {}
    if not text and not sheet.has("media"):
        others = [c for c in sheet.columns if c != item and c.key not in (*ITEM_DETAILS, "ask", ALIAS)]
        cells = {name: found for name, found in item_content(sheet, others).items() if found is not None}
        if item and others and not cells:
            titles = listing(column.title for column in others)
            warn(
                f"{sheet.name} has no text column, so people are shown the ids. To show one of {titles}, call it text."
            )
    if not item:
        shown = next(iter(cells.values()), None)
        if shown is None:
            shown = sheet.text(sheet.require("text", "media", remedy="Give it a column called item, text or media."))
        is_list = "text" in cells and not sheet.find("document", "position", "speaker") and are_terms(shown)
        cells["item"] = shown.str.strip_chars() if is_list else content_ids(sheet.get("media").fill_null(shown))
    return with_cells(sheet, cells)


def load_items(source: Source | Sequence[str], loader: Loader) -> pl.DataFrame:
    """In reading order. Lines that have a document or a speaker, but no position, keep the order of the file."""
    sheet = without_repeats(with_ids(open_items(source, loader)))
    items = parse_items(sheet).drop(ALIAS, strict=False)
    if not items["ask"].any():
        raise InputError(f"{sheet.name} has no item to ask. List some, with `ask` true or empty.")
    if "text" not in items and "media" not in items:
        items = items.with_columns(text="item")
    has_lines = "text" in items and any(name in items and items[name].count() for name in ("document", "speaker"))
    document = pl.col("document") if "document" in items else pl.lit(0)
    if "position" not in items and (has_lines or not items["ask"].all()):
        items = items.with_columns(position=pl.int_range(1, pl.len() + 1).over(document))
    if "position" in items:
        opening = pl.col("row").min().over(document)
        items = items.with_row_index("row").sort(opening, "position", "row", nulls_last=True).drop("row")
        whole = items["position"].cast(pl.Int64, strict=False)
        items = items.with_columns(whole) if whole.cast(pl.Float64).equals(items["position"]) else items
    return items


def is_story(items: pl.DataFrame) -> bool:
    return "position" in items and items["position"].count() > 0


def most_varied(items: pl.DataFrame, lexicons: Sequence[Lexicon], count: int) -> pl.DataFrame:
    """Of the terms that every lexicon has, those whose emotions have the highest mean entropy."""
    if is_story(items) or "text" not in items:
        raise InputError("--select chooses among terms, and these items are not a list of terms. Leave it out.")
    entropies = []
    for lexicon in lexicons:
        shares = lexicon.vectors
        entropy = pl.Series(-(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=1))
        entropies.append(entropy.gather(lexicon.rows_of(items["text"])))
    ranked = items.with_columns(entropy=sum(entropies[1:], entropies[0]).round(9)).drop_nulls("entropy")
    if len(ranked) < count:
        raise InputError(
            f"Only {len(ranked):,} of the items are in every lexicon, and --select asks for {count:,}. Ask for fewer."
        )
    return ranked.sort("entropy", "item", descending=[True, False]).head(count).drop("entropy")
