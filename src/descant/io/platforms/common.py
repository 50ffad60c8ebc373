"""What several platforms do alike."""

from collections.abc import Mapping, Sequence

import polars as pl

from descant.core.errors import InputError, warn
from descant.io.files.cells import as_numbers, as_text, blank, words
from descant.io.files.sheet import Column, Sheet, listing
from descant.io.layouts.columns import Aliases, item_columns, item_key, select
from descant.io.layouts.fields import Field, answered, closed, group, only
from descant.io.layouts.rows import Part
from descant.io.layouts.table import constant
from descant.io.layouts.wide import named, shown
from descant.io.options import Request


def chosen(sheet: Sheet, request: Request, aliases: Aliases) -> list[Column]:
    """The columns that --answer names, or else all that may hold answers."""
    return select(sheet, request.answer, "answer", aliases) if request.answer else list(aliases)


def one_field(sheet: Sheet, request: Request, fields: Sequence[Field], aliases: Aliases) -> Field:
    candidates = fields if request.answer else closed(fields) or fields[:1]
    return only(sheet, [[field] for field in candidates], aliases)[0]


def item_of(sheet: Sheet, request: Request, *usual: str) -> pl.Series:
    return item_key(sheet, item_columns(sheet, request, *usual))


def status_reasons(status: pl.Series, unusable: Mapping[str, str]) -> pl.Series:
    return words(status).replace_strict(unusable, default=None, return_dtype=pl.String)


def whole_seconds(cells: pl.Series) -> pl.Series:
    """The platform counts whole seconds, so a mark before three digits is a spreadsheet's, for thousands."""
    return as_numbers(cells.str.replace_all(r"[,.'\s]([0-9]{3})\b", "$1"))


def page_seconds(began: pl.Series, ended: pl.Series, format: str, *page: pl.Series) -> pl.Series | None:
    """The time spent on a page of tasks, shared evenly among them."""
    start, end = (times.str.to_datetime(format, strict=False) for times in (began, ended))
    keys = {f"page{n}": key for n, key in enumerate(page)}
    times = pl.DataFrame({"seconds": (end - start).dt.total_milliseconds() / 1000} | keys)
    seconds = times.select(pl.col("seconds") / pl.len().over(list(keys))).to_series()
    return seconds if seconds.count() else None


def record_of(own_id: pl.Series, *context: pl.Series) -> pl.Series:
    """A record's id with who and what it is about, since people round, redact and copy ids when they edit a file."""
    parts = [own_id.set(blank(own_id), None), *(as_text(cells).fill_null("") for cells in context)]
    return pl.select(pl.concat_str(parts, separator=" ")).to_series()


def made_up_record(*content: pl.Series) -> pl.Series:
    """Where there is no id, a record is known in another download by its content. Equal rows in one file all count."""
    digest = pl.DataFrame({str(n): cells for n, cells in enumerate(content)}).hash_rows().to_frame("digest")
    return digest.select(pl.format("{} {}", "digest", pl.int_range(pl.len()).over("digest"))).to_series()


def aggregated(sheet: Sheet, remedy: str) -> InputError:
    return InputError(f"{sheet.name} is an aggregated report, with no individual answers. {remedy}")


def survey(
    sheet: Sheet, request: Request, fields: Sequence[Field], aliases: Aliases, about: Part, record: pl.Series
) -> list[Part]:
    """A survey's row is one person, and each field an item. With --item, a row is one answer."""
    reason = about.get("reason")
    if request.item:
        keys = item_columns(sheet, request)
        others = [field for field in fields if field.columns[0] not in keys and field.name != request.annotator]
        field = one_field(sheet, request, others, aliases)
        item = item_key(sheet, keys)
        return [
            about
            | {"item": item, "record": record_of(record, item)}
            | answered(field.cells.replace(UNANSWERED, None), reason)
        ]
    if not request.answer:
        fields = the_question(sheet, fields, aliases)
    elif len(questions := group(closed(fields))) > 1:
        starts = listing((question[0].text or question[0].name for question in questions), 3)
        warn(f"{sheet.name}: --answer chose questions with unlike choices, and they are read as one: {starts}.")
    parts: list[Part] = []
    texts_differ = len({field.text for field in fields}) == len(fields)
    for name, field in named(fields):
        asked = {"item": constant(sheet, name), "text": constant(sheet, field.text) if texts_differ else None}
        why = answered(field.cells.replace(UNANSWERED, None), reason)["reason"] if UNANSWERED in field.cells else reason
        parts.append(about | asked | shown(field) | {"record": record, "reason": why, "seconds": None})
    return parts


# Qualtrics can write this for a question that was seen and not answered.
UNANSWERED = "-99"


def the_question(sheet: Sheet, fields: Sequence[Field], aliases: Aliases) -> Sequence[Field]:
    """Consent, age and the like are asked once. They give way to a question that is clearly asked of many items."""
    questions = group(closed(fields) or fields[:1])
    repeated = [question for question in questions if len(question) > 1]
    if len(repeated) == 1 and len(questions) > 1:
        once = [question[0] for question in questions if len(question) == 1]
        varied = [field for field in once if len(field.choices) > 1]
        wordings = {field.text.partition("[")[0] or field.name for field in repeated[0]}
        if not varied or len(repeated[0]) > len(varied) * (1 if len(wordings) == 1 else 4):
            left = listing(field.text or field.name for field in once)
            warn(f"{sheet.name}: questions asked once are not items, and were left out: {left}. --answer chooses.")
            return repeated[0]
    advice = "If each row is one answer to one item, also name its columns with --item and --annotator."
    return only(sheet, questions, aliases, advice)
