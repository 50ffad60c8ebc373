"""Label Studio's JSON, JSON-MIN and CSV. The full JSON is first made a row for each annotation, as the others are."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from descant.core.errors import InputError, option, warn
from descant.io.ambiguity import Ambiguous, Changes
from descant.io.files.cells import JOINT, as_numbers, blank, ticked
from descant.io.files.records import from_records
from descant.io.files.sheet import Column, Sheet, listing, plain
from descant.io.files.titles import JUDGED, MEDIA, TEXT, words
from descant.io.layouts.columns import MEDIA_LINK, PROSE, annotators, item_content, varies
from descant.io.layouts.evidence import REPEATS_TO_BE_SURE
from descant.io.layouts.fields import Field
from descant.io.layouts.rows import Rows, reasons
from descant.io.options import Request
from descant.io.platforms.common import chosen, item_of, record_of
from descant.io.platforms.comparisons import members, with_comparison
from descant.io.platforms.questions import Asked, Holds, answers, no_answers

OWN = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement", "was_cancelled")
CONTROLS = ("choices", "taxonomy", "rating", "number", "text", "selected", "ranker")
CONTROL = r"""^\[?\{\s*["'](%s)["']"""
HOLDS = {"rating|number": Holds.RATINGS, "text": Holds.TEXT, "selected": Holds.UNLISTED, "ranker": Holds.RANKINGS}
REGION = r'^\[\{.*"(?:start|x|points)"'


def recognise(sheet: Sheet) -> bool:
    return is_full(sheet) or (sheet.has("annotation_id", "annotator", "id") and not sheet.has("item"))


def is_full(sheet: Sheet) -> bool:
    if sheet.has("result", "task.id", "task.data"):
        return True
    if not (sheet.has("annotations") or sheet.has("completions")):
        return False
    return bool(sheet.starting("data.")) or sheet.get("annotations", "completions").str.contains('"result"').any()


def read(sheet: Sheet, request: Request) -> Rows:
    full, nested = is_full(sheet), sheet.find("annotations", "completions", "result")
    if full:
        sheet = from_records(stored(sheet) if sheet.has("task.data") else annotations(sheet), sheet.name)
    item = item_of(sheet, request, "id")
    others = [column for column in sheet.columns if column.key not in OWN]
    data = sheet.starting("data.") if full else []
    aliases = {column: [column.title.removeprefix("result.")] for column in others if column not in data}
    fields = [Field.plain(sheet, c, c.title.removeprefix("result.")) for c in chosen(sheet, request, aliases)]
    if not full and not request.answer:
        fields = controls(sheet, fields, sheet.get("id"))
    about = {
        "item": item,
        "annotator": annotators(sheet, request, "annotator"),
        "seconds": as_numbers(sheet.get("lead_time")),
        "record": record_of(*map(sheet.get, ("annotation_id", "created_at", "id"))),
        "updated": sheet.get("updated_at"),
    }
    unannotated = blank(sheet.get("annotation_id")) & blank(sheet.get("annotator"))
    for field in fields:
        unannotated &= field.cells.is_null()
    about["reason"] = reasons(sheet, {"cancelled": ticked(sheet.get("was_cancelled")), "unannotated": unannotated})
    shown: list[Column] = data or [column for column in others if all(column not in f.columns for f in fields)]
    questions = with_comparison(sheet, list(map(asked, fields)), members(sheet, shown))
    parts = answers(sheet, request, questions, about | item_content(sheet, shown), named=full)
    rows = Rows.from_parts(sheet, *parts, pattern=JOINT, serial_items=not request.item)
    if full and nested:
        inside = tuple(replace(nested, title=column.title) for column in rows.taken["answer"])
        rows = replace(rows, taken={**rows.taken, "answer": inside})
    return rows


def asked(field: Field) -> Asked:
    holds = next((holds for keys, holds in HOLDS.items() if field.cells.str.contains(CONTROL % keys).any()), None)
    if field.cells.str.contains(REGION).any():
        holds = None
    elif holds == Holds.RATINGS:
        field = replace(field, cells=field.cells.str.extract(r"""[:]\s*["']?(-?[\d.]+)""").fill_null(field.cells))
    elif field.cells.str.contains(CONTROL % "choices|taxonomy").any():
        holds = Holds.CHOICES
    return Asked(field.name, field, holds=holds)


def controls(sheet: Sheet, fields: list[Field], task: pl.Series) -> list[Field]:
    """The flat exports do not say which columns are answers and which the task's data."""
    fields = [field for field in fields if not field.name.startswith("_data_")]
    marked = f"{CONTROL % '|'.join(CONTROLS)}|{REGION}"
    certain = [field for field in fields if field.cells.str.contains(marked).any() or varies(task, field.cells)]
    # Where a task has one annotation, or all agree, an answer is known only by its few short values.
    repeats = len(sheet) - task.n_unique()
    fields = [f for f in fields if f not in certain and plain(f.name) not in map(plain, (*TEXT, *MEDIA))]
    fields = [field for field in fields if not is_shown(field)]
    if certain and repeats >= REPEATS_TO_BE_SURE:
        return certain
    repeated = [f for f in fields if 1 < len(f.sample) <= max(f.sample.total() / 2, 7)]
    worded = [field for field in repeated if field.numbers < 1 and 2 * field.cells.count() > len(sheet)]
    titled = [field for field in worded or fields if JUDGED.search(words(field.name))]
    likely = titled if certain else worded or titled or repeated or fields
    if not certain and len(likely) > 1:
        names = [sheet.address(field.columns[0]) for field in likely]
        readings: dict[str, Changes] = {repr(name): {"answer": name} for name in names}
        cause = f"{sheet.name} does not say which columns are answers, and which the tasks' own data. The answers are:"
        raise Ambiguous(cause, readings | {"all of these": {"answer": names}})
    if not certain and not likely:
        raise no_answers(sheet)
    if likely and (others := [field.name for field in repeated if field not in likely]):
        taken = listing(field.name for field in likely)
        warn(f"{sheet.name}: {taken} was taken for an answer, and not {listing(others)}. {option('answer')} chooses.")
    return sorted(certain + likely, key=lambda field: field.columns[0].position)


def is_shown(field: Field) -> bool:
    """Sentences or files, under a title such as text_2 or with hardly any repeats."""
    is_content = 2 * field.cells.str.contains(f"{PROSE}|{MEDIA_LINK}").sum() > field.cells.count()
    is_titled = any(word in (*TEXT, *MEDIA) for word in words(field.name).split())
    return is_content and (is_titled or 2 * len(field.sample) > field.sample.total() > 7)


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
        name = f"result.{result.get('from_name', 'choice')}"
        # A choice that has a start or a place is about a region, not the item.
        if value.keys() & {"start", "x", "points"}:
            results.setdefault(name, []).append(value)
        elif picks := {key: value[key] for key in CONTROLS if key in value}:
            results.setdefault(name, []).append(picks)
    yield from results.items()
