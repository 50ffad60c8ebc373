"""Prodigy's JSON Lines: choices, highlights, typed text, or one label that was accepted or rejected."""

from dataclasses import replace

import polars as pl

from descant.io.files.cells import JOINT, blank, words
from descant.io.files.records import parsed
from descant.io.files.sheet import Sheet
from descant.io.layouts.columns import annotators, item_content, item_of, select
from descant.io.layouts.fields import Field, Holds
from descant.io.layouts.rows import SKIPPED, Rows
from descant.io.options import Request
from descant.io.platforms.common import made_up_record, status_reasons
from descant.io.platforms.questions import read_fields

# A session that nobody named is called after the time at which Prodigy was started.
UNNAMED_SESSION = r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d$"
HOLDS = {"accept": Holds.CHOICES, "answer": Holds.CHOICES, "spans": Holds.HIGHLIGHTS, "userinput": Holds.TEXT}


def recognise(sheet: Sheet) -> bool:
    return "_input_hash" in sheet.cells and sheet.has("answer")


def read(sheet: Sheet, request: Request) -> Rows:
    # In the other views, spans are what was shown.
    is_marked = sheet.get("_view_id").str.contains("manual|blocks").any()
    given = [found for name in ("accept", *["spans"] * is_marked, "user_input") if (found := sheet.find(name))]
    columns = select(sheet, request.answer, "answer") or given or [sheet.require("answer")]
    is_verdict = columns[0].plain == "answer"
    reasons = {"ignore": SKIPPED} | ({} if is_verdict else {"reject": "rejected"})
    content = map(sheet.get, ("_input_hash", "_task_hash", "_timestamp", "_session_id", "accept", "answer"))
    about = {
        "item": item_of(sheet, request, "_task_hash" if is_verdict else "_input_hash"),
        "annotator": annotators(sheet, request) if request.annotator else people(sheet),
        "record": made_up_record(*content),
        "reason": status_reasons(words(sheet.get("answer")), reasons),
    }
    shown = [found for name in ("text", "image", "audio", "video") if (found := sheet.find(name))]
    fields = [by_text(sheet, Field.plain(sheet, column, holds=HOLDS.get(column.plain))) for column in columns]
    return read_fields(sheet, request, fields, about | item_content(sheet, shown), pattern=JOINT)


def people(sheet: Sheet) -> pl.Series | None:
    person = sheet.get("_annotator_id", "_session_id").fill_null(sheet.get("_session_id"))
    person = person.set(person.str.contains(UNNAMED_SESSION).fill_null(False), None)
    # Work done outside any named session is that of whoever ran Prodigy.
    return None if blank(person).all() else person.fill_null("default")


def by_text(sheet: Sheet, field: Field) -> Field:
    """An option whose id is a number goes by its text."""
    if field.column.plain != "accept" or not sheet.has("options"):
        return field

    def labels(accepted: str | None, options: str | None) -> str | None:
        ids, listed = parsed(accepted), parsed(options)
        if not isinstance(ids, list) or not isinstance(listed, list):
            return accepted
        texts = {str(option.get("id")): option.get("text") for option in listed if isinstance(option, dict)}
        return "".join(f"{(id.isdigit() and texts.get(id)) or id}{JOINT}" for id in map(str, ids)) or JOINT

    return replace(field, cells=pl.Series(map(labels, field.cells, sheet.get("options")), dtype=pl.String))
