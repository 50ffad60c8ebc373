"""Finds the columns that options name, and those that hold the item, the annotator and the item's text."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import TypeVar

import polars as pl

from descant.core.errors import InputError, option
from descant.core.phrases import quoted
from descant.core.scheme import fold
from descant.io.files.cells import blank
from descant.io.files.sheet import Column, Sheet, named_after
from descant.io.files.titles import MEDIA, TEXT
from descant.io.layouts.evidence import mostly
from descant.io.options import Request

PROSE = r"\pL\S* \S+ \S+ "
MEDIA_LINK = r"(?i)^\S+\.(?:jpe?g|png|gif|webp|wav|mp3|ogg|m4a|flac|mp4|webm)$"

# A stem and its number, as in label2.
NUMBERED = re.compile(r"(.*?)\.?(\d+)")

Titled = TypeVar("Titled")
Aliases = Mapping[Column, Sequence[str]]


def select(sheet: Sheet, patterns: Sequence[str], keyword: str, aliases: Aliases | None = None) -> list[Column]:
    """The columns that an option names, in the order of its patterns. Only answers go by a part of their title."""
    found: dict[Column, None] = {}
    for pattern, columns in zip(patterns, matches(sheet, patterns, aliases, keyword == "answer"), strict=True):
        if not columns:
            titles = quoted((column.title for column in sheet.columns), 60)
            raise InputError(
                f"{sheet.name} has no column that matches {option(keyword, pattern)}. Its columns are {titles}."
            )
        found |= dict.fromkeys(columns)
    return list(found)


def matches(
    sheet: Sheet, patterns: Sequence[str], aliases: Aliases | None = None, partly: bool = True
) -> Iterator[list[Column]]:
    """A pattern is a title, an alias, a position (col5 or col5-col9), a glob or, failing those, part of a title.

    Globs and parts match only the columns that have aliases. If none are given, each column has its `short_name`.
    """
    aliases = aliases or {column: [short_name(column)] for column in sheet.columns}
    named: dict[str, list[Column]] = {}
    for column in sheet.columns:
        for name in {fold(name) for name in (column.title, *aliases.get(column, ()))}:
            named.setdefault(name, []).append(column)

    def like(glob: str) -> list[Column]:
        found = {column for name in named if fnmatchcase(name, glob) for column in named[name]}
        return [column for column in aliases if column in found]

    for wanted in map(fold, patterns):
        glob = wanted.replace("[", "[[]")  # brackets are common in questions
        if wanted not in named and (span := re.fullmatch(r"col(\d{1,6})(?:-col(\d{1,6}))?", wanted)):
            yield [column for column in sheet.columns if int(span[1]) <= column.position <= int(span[2] or span[1])]
        else:
            yield named.get(wanted) or like(glob) or (like(f"*{glob}*") if partly else [])


def short_name(column: Column) -> str:
    """Lets 'text' name Input.text, INPUT:text or data.text."""
    return re.sub(r"(?i)^(input|data|assignment)[.:]", "", column.title)


def item_columns(sheet: Sheet, request: Request, *usual: str) -> list[Column]:
    if request.item:
        return select(sheet, request.item, "item")
    return [column] if (column := sheet.find(*usual)) else []


def item_key(sheet: Sheet, columns: Sequence[Column]) -> pl.Series:
    if not columns:
        raise sheet.missing("item", f"Name the column that tells items apart with {option('item')}.")
    if len(columns) == 1:
        return sheet[columns[0]]
    parts = pl.DataFrame([sheet.text(column).fill_null("") for column in columns])
    key = parts.select(pl.concat_str(pl.all(), separator=" ")).to_series()
    if key.n_unique() < parts.n_unique():  # 'a b' and 'c' must not become the item that 'a' and 'b c' are
        key = parts.select(pl.struct(pl.all()).struct.json_encode()).to_series()
    return named_after(key, columns)


def item_of(sheet: Sheet, request: Request, *usual: str) -> pl.Series:
    return item_key(sheet, item_columns(sheet, request, *usual))


def annotator_column(sheet: Sheet, request: Request, *usual: str) -> Column | None:
    if request.annotator is None:
        return sheet.find(*usual)
    if request.annotator in ("file", "none") and not sheet.has(request.annotator):
        return None
    first, *others = select(sheet, [request.annotator], "annotator")
    if others:
        raise InputError(
            f"{sheet.name}: {option('annotator')} matches several columns. Name one, such as {first.name}."
        )
    return first


def annotators(sheet: Sheet, request: Request, *usual: str) -> pl.Series | None:
    return sheet[column] if (column := annotator_column(sheet, request, *usual)) else None


def item_content(sheet: Sheet, sources: Iterable[Column]) -> dict[str, pl.Series | None]:
    """The item's text and media, from the columns that a platform showed: by their names, or else by their cells."""
    cells = {re.sub(r"[\s_-]+", " ", fold(short_name(column))): sheet.text(column) for column in sources}
    cells = {name: column for name, column in cells.items() if not blank(column.head(1_000)).all()}

    def pick(usual: Sequence[str], look: str) -> pl.Series | None:
        alike = [column for column in cells.values() if mostly(column, look)]
        return next((cells[name] for name in usual if name in cells), alike[0] if len(alike) == 1 else None)

    return {"text": pick(TEXT, PROSE), "media": pick(MEDIA, MEDIA_LINK)}


def by_stem(
    things: Iterable[Titled], title: Callable[[Titled], str], pattern: re.Pattern[str] | str = NUMBERED
) -> dict[str, dict[str, Titled]]:
    """Those whose titles have two parts, as label1 and Ann_joy do: by the first part, and then by the second."""
    found: dict[str, dict[str, Titled]] = {}
    for thing in things:
        if match := re.fullmatch(pattern, title(thing)):
            stem, ending = (part for part in match.groups() if part is not None)
            found.setdefault(stem, {})[ending] = thing
    return found


def without(columns: Iterable[Column], unwanted: Iterable[Column | None]) -> list[Column]:
    """In time that does not grow with the product of their numbers."""
    others = set(unwanted)
    return [column for column in columns if column not in others]
