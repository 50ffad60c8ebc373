"""What several platforms do alike."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from descant.core.errors import InputError, option, warn
from descant.core.paths import user_path
from descant.core.phrases import quoted
from descant.io.files.cells import as_numbers, as_text, blank, is_one_of, words
from descant.io.files.sheet import Column, Sheet
from descant.io.layouts.columns import Aliases, select, without
from descant.io.layouts.evidence import joint
from descant.io.layouts.fields import Field
from descant.io.options import Request


def chosen(sheet: Sheet, request: Request, aliases: Aliases) -> list[Column]:
    """The columns that `answer` names, or else all that may hold answers."""
    return select(sheet, request.answer, "answer", aliases) if request.answer else list(aliases)


def unasked(columns: Iterable[Column], fields: Iterable[Field]) -> list[Column]:
    return without(columns, (column for field in fields for column in field.columns))


def is_checkbox(cells: pl.Series) -> bool:
    return is_one_of(cells, ("true", "false", "on", "")).all() and not blank(cells).all()


def status_reasons(status: pl.Series, unusable: Mapping[str, str]) -> pl.Series:
    return words(status).replace_strict(unusable, default=None, return_dtype=pl.String)


def whole_seconds(cells: pl.Series) -> pl.Series:
    """The platform counts whole seconds, so a mark before three digits is a spreadsheet's, for thousands."""
    return as_numbers(cells.str.replace_all(r"[,.'\s]([0-9]{3})\b", "$1"))


def page_seconds(began: pl.Series, ended: pl.Series, format: str, *page: pl.Series) -> pl.Series | None:
    """The time spent on a page of tasks, shared evenly among them."""
    start, end = (times.str.to_datetime(format, strict=False) for times in (began, ended))
    tasks = joint(*page).to_frame("page").select(pl.len().over("page")).to_series()
    seconds = ((end - start).dt.total_milliseconds() / 1000 / tasks).alias("seconds")
    return seconds if seconds.count() else None


def record_of(own_id: pl.Series, *context: pl.Series) -> pl.Series:
    """A record's id with who and what it is about, since people round, redact and copy ids when they edit a file."""
    parts = [own_id.set(blank(own_id), None), *(as_text(cells).fill_null("") for cells in context)]
    return pl.select(pl.concat_str(parts, separator=" ")).to_series()


def made_up_record(*content: pl.Series) -> pl.Series:
    """Where there is no id, a record is known in another download by its content. Equal rows in one file all count."""
    digest = joint(*content).to_frame("digest")
    return digest.select(pl.format("{} {}", "digest", pl.int_range(pl.len()).over("digest"))).to_series()


def name_left_out(sheet: Sheet, what: str, names: Iterable[str]) -> None:
    warn(f"{sheet.name}: {what} were left out: {quoted(names)}. {option('answer')} chooses.")


def aggregated(sheet: Sheet, remedy: str) -> InputError:
    return InputError(f"{sheet.name} is an aggregated report, with no individual answers. {remedy}")


def where_saved(sheet: Sheet) -> Path | None:
    """The file's path, or that of its member of a zip. Some platforms name a person or an item only there."""
    if sheet.is_frame:
        return None
    path = user_path(sheet.name)
    return (path if path.exists() else Path(sheet.name.replace("#", "/"))).absolute()


def with_gold(fields: Sequence[Field], keys: Mapping[str, pl.Series]) -> list[Field]:
    """A control has one key, so only its first question that has gold is read. `keys` are by question."""
    if not keys:
        return list(fields)
    first = pl.select(pl.coalesce(pl.when(gold.is_not_null()).then(pl.lit(name)) for name, gold in keys.items()))
    return [
        replace(field, about={"gold": keys.get(field.name), "shown": (first.to_series() == field.name).fill_null(True)})
        for field in fields
    ]
