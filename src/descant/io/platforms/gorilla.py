"""Gorilla's task data, from either Task Builder: a row for each event, of which some are responses."""

import re

import polars as pl

from descant.io.files.cells import JOINT, as_numbers, blank, ticked, words
from descant.io.files.sheet import Sheet
from descant.io.layouts.columns import annotators, select
from descant.io.layouts.evidence import joint
from descant.io.layouts.fields import Field, Holds
from descant.io.layouts.rows import SKIPPED, Rows, constant, reasons
from descant.io.options import Request
from descant.io.platforms.questions import read_fields
from descant.io.platforms.trials import EVENT, stimulus

OWN = re.compile(
    r"event(index)?|(utc|local|participant|experiment|tree|task|screen|zone|object|component|reaction|response|store:"
    r"|randomise|checkpoint|branch|order|counterbalance|quota|switch|absolute|onset|clock|manipulation).*|repeatkey"
    r"|scheduleid|trialnumber|attempt|(in)?correct|dishonest|[xy]coordinate|timedout|(current)?spreadsheet(name|row)?"
    r"|display|tag|room.*|(spreadsheet:)?(answer|display|randomise.*)"
)
# By a part of the name of the zone's type, or of the component.
HOLDS = {"slider|rating|likert": Holds.RATINGS, "text.?(entry|area)": Holds.TEXT}


def recognise(sheet: Sheet) -> bool:
    is_task = sheet.has("Zone Type") or sheet.has("Response Type", "Trial Number")
    return is_task and sheet.has("Response") and bool(sheet.starting("participant p"))


def read(sheet: Sheet, request: Request) -> Rows:
    ids = ["Participant Public ID"] * request.panel + ["Participant Private ID", "Participant Public ID"]
    person, zone = annotators(sheet, request, *ids), words(sheet.get("Zone Type", "Component Name"))
    is_answer = words(sheet.get("Zone Type", "Response Type")).str.starts_with("response")
    is_answer &= ~blank(sheet.get("Response")) | ticked(sheet.get("Timed Out"))
    own = [column for column in sheet.columns if not OWN.fullmatch(column.plain)]
    item, about = stimulus(sheet, request, own, is_answer, sheet.get(*ids))
    is_answer &= ~blank(item)
    question = questions(sheet, zone, is_answer)
    trial = [*map(sheet.get, (ids[-2], "Tree Node Key", "Trial Number")), item, question, is_answer]
    is_last = joint(*trial).is_last_distinct()
    found = {
        EVENT: ~is_answer,
        "rejected": words(sheet.get("Participant Status")) == "rejected",
        "revised": ~is_last,
        "expired": ticked(sheet.get("Timed Out")) & blank(sheet.get("Response")),
    }
    seconds = as_numbers(sheet.get("Reaction Time")) / 1000
    about |= {"item": item, "annotator": person, "reason": reasons(sheet, found), "seconds": seconds}
    column, *_ = select(sheet, request.answer, "answer") or [sheet.require("Response")]
    response, fields = Field.plain(sheet, column), []
    for name in question.filter(is_answer).unique(maintain_order=True):
        is_own = is_answer & (question == name)
        holds = next((holds for types, holds in HOLDS.items() if zone.filter(is_own).str.contains(types).any()), None)
        fields.append(Field(name, (column,), response.cells.set(~is_own, None), holds=holds, about={"shown": is_own}))
    return read_fields(sheet, request, fields, about, unanswered=constant(sheet, SKIPPED), pattern=JOINT)


def questions(sheet: Sheet, zone: pl.Series, is_answer: pl.Series) -> pl.Series:
    """A question is named by whichever of display, screen and zone differ. A screen's buttons are one question."""
    is_button = zone.str.contains("button|keyboard|click")
    part = sheet.get("Zone Name", "Object Name").set(is_button, None)
    places = [sheet.get("Display"), sheet.get("Screen Name", "Screen"), part]
    telling = [place for place in places if place.filter(is_answer).n_unique() > 1]
    name = pl.select(pl.concat_str(telling, separator=" ", ignore_nulls=True)).to_series() if telling else sheet.get()
    return name.set(blank(name), "response").alias("")
