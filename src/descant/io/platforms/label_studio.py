"""Label Studio's JSON, JSON-MIN and CSV. The full JSON is first made a row for each annotation, as the others are."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from descant.core.errors import InputError, warn
from descant.io.files.cells import JOINT, as_numbers, blank, ticked
from descant.io.files.records import from_records
from descant.io.files.sheet import Column, Sheet, listing, plain
from descant.io.files.titles import MEDIA, TEXT
from descant.io.layouts.columns import annotators, item_content, varies
from descant.io.layouts.fields import Field, answered
from descant.io.layouts.rows import Rows, reasons
from descant.io.options import Request
from descant.io.platforms.common import chosen, item_of, one_field, record_of

OWN = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement", "was_cancelled")
CONTROLS = ("choices", "taxonomy", "rating")
CHOICE = r"""^\[?\{\s*["'](?:choices|taxonomy|rating)["']"""


def recognise(sheet: Sheet) -> bool:
    return is_full(sheet) or (sheet.has("annotation_id", "annotator", "id") and not sheet.has("item"))


def is_full(sheet: Sheet) -> bool:
    if sheet.has("result", "task.id", "task.data"):
        return True
    if not (sheet.has("annotations") or sheet.has("completions")):
        return False
    return bool(sheet.starting("data.")) or sheet.get("annotations", "completions").str.contains('"result"').any()


def read(sheet: Sheet, request: Request) -> Rows:
    full = is_full(sheet)
    if full:
        sheet = from_records(stored(sheet) if sheet.has("task.data") else annotations(sheet), sheet.name)
    item = item_of(sheet, request, "id")
    others = [column for column in sheet.columns if column.key not in OWN]
    data = sheet.starting("data.") if full else []
    aliases = {column: [column.title.removeprefix("result.")] for column in others if column not in data}
    fields = [Field.plain(sheet, c, c.title.removeprefix("result.")) for c in chosen(sheet, request, aliases)]
    if not full and not request.answer:
        fields = controls(sheet, fields, sheet.get("id"))
    if full and not fields:
        raise InputError(f"{sheet.name} has no Choices, Taxonomy or Rating results, and descant reads no others.")
    field = one_field(sheet, request, fields, aliases)
    about = {
        "item": item,
        "annotator": annotators(sheet, request, "annotator"),
        "seconds": as_numbers(sheet.get("lead_time")),
        "record": record_of(*map(sheet.get, ("annotation_id", "created_at", "id"))),
        "updated": sheet.get("updated_at"),
    }
    unannotated = blank(sheet.get("annotation_id")) & blank(sheet.get("annotator")) & field.cells.is_null()
    reason = reasons(sheet, {"cancelled": ticked(sheet.get("was_cancelled")), "unannotated": unannotated})
    shown: list[Column] = data or [column for column in others if column not in field.columns]
    about |= item_content(sheet, shown) | answered(field.cells, reason)
    return Rows.from_parts(sheet, about, pattern=JOINT, serial_items=not request.item)


def controls(sheet: Sheet, fields: list[Field], task: pl.Series) -> list[Field]:
    """The flat exports do not say which columns are answers and which the task's data."""
    fields = [field for field in fields if not field.name.startswith("_data_")]
    fields = [field for field in fields if not field.cells.str.contains(r'^\[\{.*"(?:start|x)"').any()]  # spans, boxes
    if certain := [f for f in fields if f.cells.str.contains(CHOICE).any() or varies(task, f.cells)]:
        return certain
    fields = [field for field in fields if plain(field.name) not in map(plain, (*TEXT, *MEDIA))] or fields
    repeated = [f for f in fields if 1 < len(f.sample) <= max(f.sample.total() / 2, 7)]
    worded = [field for field in repeated if field.numbers < 1 and 2 * field.cells.count() > len(sheet)]
    if len(worded) == 1 and (others := [field.name for field in repeated if field not in worded]):
        warn(f"{sheet.name}: {worded[0].name!r} was taken for the answer, and not {listing(others)}. --answer chooses.")
    return worded or repeated or fields


def annotations(tasks: Sheet) -> Iterator[dict[str, Any]]:
    """Drafts and predictions are not answers. A task with no annotation keeps a row, so that it is counted."""
    titles = {column.key: column.title for column in tasks.starting("data.")}
    shown = tasks.cells.select(*titles, id=tasks.get("id")).rename(titles).iter_rows(named=True)
    for row, about, cell in zip(tasks.rows, shown, tasks.get("annotations", "completions"), strict=True):
        try:
            yield from [about | dict(flatten(annotation)) for annotation in json.loads(cell or "[]")] or [about]
        except (ValueError, TypeError, AttributeError, LookupError):
            raise InputError(f"{tasks.name}, row {row}: these are not Label Studio's annotations.") from None


def stored(sheet: Sheet) -> Iterator[dict[str, Any]]:
    """Cloud storage holds one annotation to a record, with its task inside."""
    for row, record in zip(sheet.rows, sheet.cells.iter_rows(named=True), strict=True):
        try:
            person = record.get("completed_by.email") or record.get("completed_by.id") or record.get("completed_by")
            annotation = record | {"completed_by": person, "result": json.loads(record["result"])}
            data = {f"data.{key}": value for key, value in json.loads(record["task.data"]).items()}
            yield data | {"id": record["task.id"]} | dict(flatten(annotation))
        except (ValueError, TypeError, AttributeError, LookupError):
            raise InputError(f"{sheet.name}, row {row}: this is not an annotation of Label Studio's.") from None


def flatten(annotation: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    person = annotation.get("completed_by")
    yield "annotator", (person.get("email") or person.get("id")) if isinstance(person, dict) else person
    yield "annotation_id", annotation.get("id")
    yield "was_cancelled", annotation.get("was_cancelled") or annotation.get("skipped")
    yield from ((key, annotation.get(key)) for key in ("created_at", "updated_at", "lead_time"))
    results: dict[str, list[Any]] = {}
    for result in annotation.get("result") or ():
        value = result.get("value") or {}
        # A choice that has a start or a place is about a region, not the item.
        if not value.keys() & {"start", "x"} and (picks := {key: value[key] for key in CONTROLS if key in value}):
            results.setdefault(f"result.{result.get('from_name', 'choice')}", []).append(picks)
    yield from results.items()
