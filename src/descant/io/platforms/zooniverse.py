"""Zooniverse's classification export: a row for each volunteer and subject, with the tasks as JSON."""

import re
from collections.abc import Iterator
from textwrap import shorten
from typing import Any

from descant.io.files.records import loaded
from descant.io.files.sheet import Sheet
from descant.io.layouts.fields import Holds
from descant.io.layouts.rows import Rows
from descant.io.options import Request
from descant.io.platforms.common import page_seconds, record_of
from descant.io.platforms.responses import Response, read_responses
from descant.io.platforms.survey import LONGEST_NAME

FOLLOW_UPS = " answers"
TIME = r'"%s_at":\s*"([^"]+)Z"'


def recognise(sheet: Sheet) -> bool:
    return sheet.has("classification_id", "annotations", "subject_ids")


def read(sheet: Sheet, request: Request) -> Rows:
    person, subject = sheet.get("user_name", "user_id"), sheet.get("subject_ids")
    record = record_of(sheet.get("classification_id"), person, subject)
    began, ended = (sheet.get("metadata").str.extract(TIME % name) for name in ("started", "finished"))
    seconds = page_seconds(began, ended, "%Y-%m-%dT%H:%M:%S%.f", sheet.rows)
    about = {"item": subject, "annotator": person, "record": record, "seconds": seconds}
    sources = [sheet.require("annotations")]
    if sheet.get("workflow_id").n_unique() > 1:  # each has its own T0
        sources.append(sheet.require("workflow_id"))

    def responses(row: dict[str, str]) -> list[Response]:
        workflow = row.get(sources[-1].title) if len(sources) > 1 else None
        found = dict(tasks(loaded(row.get(sources[0].title)), workflow))
        follow_ups = [name for name in found if re.fullmatch(rf"\w+{FOLLOW_UPS}", name)]
        return [Response(found, holds=dict.fromkeys(follow_ups, Holds.FOLLOW_UPS))]

    return read_responses(sheet, request, sources, responses, about, "Zooniverse")


def tasks(annotations: list[dict[str, Any]], workflow: str | None) -> Iterator[tuple[str, Any]]:
    """A question is named by its key and wording, since a new version of a workflow may use a key for another."""
    for task in annotations:
        value = task.get("value")
        parts = [part for part in value if isinstance(part, dict)] if isinstance(value, list) else []
        if parts and "task" in parts[0]:  # several tasks on one page
            yield from tasks(parts, workflow)
            continue
        if parts and "choice" in parts[0]:  # a survey of species
            value = [part["choice"] for part in parts]
            yield task["task"] + FOLLOW_UPS, [name for part in parts for name in part.get("answers", ())] or None
        elif parts and ("select_label" in parts[0] or "option" in parts[0]):  # dropdowns
            value = "/".join(str(said) for part in parts if (said := part.get("label") or part.get("value"))) or None
        wording = shorten((task.get("task_label") or "").replace("*", ""), LONGEST_NAME, placeholder="")
        yield " ".join(filter(None, [workflow, task["task"], wording])), value
