"""Label Studio's JSON, JSON-MIN and CSV. The full JSON is first made a row for each annotation, as the others are."""

from dataclasses import replace
from typing import Any

import orjson
import polars as pl

from descant.core.errors import option, warn
from descant.core.phrases import quoted
from descant.io.ambiguity import Ambiguous, Changes
from descant.io.files.cells import JOINT, as_numbers, ticked
from descant.io.files.records import Record, unnested
from descant.io.files.sheet import Sheet, plain
from descant.io.files.titles import JUDGED, MEDIA, TEXT, words
from descant.io.layouts.columns import MEDIA_LINK, PROSE, annotators, item_content, item_of, without
from descant.io.layouts.evidence import REPEATS_TO_BE_SURE, all_blank, mostly, repeats, varies
from descant.io.layouts.fields import Field, Holds
from descant.io.layouts.rows import UNANNOTATED, Rows, reasons
from descant.io.options import Request
from descant.io.platforms.common import chosen, record_of, unasked
from descant.io.platforms.comparisons import members, with_comparison
from descant.io.platforms.questions import read_fields

OWN = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement", "was_cancelled")
CONTROLS = ("choices", "taxonomy", "rating", "number", "text", "selected", "ranker")
CONTROL = r"""^\[?\{\s*["'](%s)["']"""
HOLDS = {"rating|number": Holds.RATINGS, "text": Holds.TEXT, "selected": Holds.UNLISTED, "ranker": Holds.RANKINGS}
PLACES = {"start", "x", "points"}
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
        sheet = annotations(sheet)
    item = item_of(sheet, request, "id")
    others = [column for column in sheet.columns if column.key not in OWN]
    data = sheet.starting("data.") if full else []
    aliases = {column: [column.title.removeprefix("result.")] for column in without(others, data)}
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
    unannotated = all_blank([sheet.get("annotation_id"), sheet.get("annotator"), *(field.cells for field in fields)])
    about["reason"] = reasons(sheet, {"cancelled": ticked(sheet.get("was_cancelled")), UNANNOTATED: unannotated})
    shown = data or unasked(others, fields)
    fields = with_comparison(sheet, list(map(with_kind, fields)), members(sheet, shown))
    about |= item_content(sheet, shown)
    rows = read_fields(sheet, request, fields, about, named=full, pattern=JOINT, serial_items=True)
    if full and nested:
        inside = tuple(replace(nested, title=column.title) for column in rows.taken["answer"])
        rows = replace(rows, taken={**rows.taken, "answer": inside})
    return rows


def with_kind(field: Field) -> Field:
    holds = next((holds for keys, holds in HOLDS.items() if field.cells.str.contains(CONTROL % keys).any()), None)
    if field.cells.str.contains(REGION).any():
        holds = None
    elif holds == Holds.RATINGS:
        field = replace(field, cells=field.cells.str.extract(r"""[:]\s*["']?(-?[\d.]+)""").fill_null(field.cells))
    elif field.cells.str.contains(CONTROL % "choices|taxonomy").any():
        holds = Holds.CHOICES
    return replace(field, holds=holds)


def controls(sheet: Sheet, fields: list[Field], task: pl.Series) -> list[Field]:
    """The flat exports do not say which columns are answers and which the task's data."""
    fields = [field for field in fields if not field.name.startswith("_data_")]
    marked = f"{CONTROL % '|'.join(CONTROLS)}|{REGION}"
    certain = [field for field in fields if field.cells.str.contains(marked).any() or varies(task, field.cells)]
    # Where a task has one annotation, or all agree, an answer is known only by its few short values.
    fields = [f for f in fields if f not in certain and plain(f.name) not in map(plain, (*TEXT, *MEDIA))]
    fields = [field for field in fields if not is_shown(field)]
    if certain and repeats(task) >= REPEATS_TO_BE_SURE:
        return certain
    repeated = [f for f in fields if 1 < len(f.sample) <= max(f.sample.total() / 2, 7)]
    worded = [field for field in repeated if field.numbers < 1 and 2 * field.cells.count() > len(sheet)]
    titled = [field for field in worded or fields if JUDGED.search(words(field.name))]
    likely = titled if certain else worded or titled or repeated or fields
    if not certain and len(likely) > 1:
        names = [sheet.address(field.column) for field in likely]
        readings: dict[str, Changes] = {repr(name): {"answer": name} for name in names}
        cause = f"{sheet.name} does not say which columns are answers, and which the tasks' own data. The answers are:"
        raise Ambiguous(cause, readings | {"all of these": {"answer": names}})
    if likely and (others := [field.name for field in repeated if field not in likely]):
        taken = quoted(field.name for field in likely)
        warn(f"{sheet.name}: {taken} was taken for an answer, and not {quoted(others)}. {option('answer')} chooses.")
    return sorted(certain + likely, key=lambda field: field.column.position)


def is_shown(field: Field) -> bool:
    """Sentences or files, under a title such as text_2 or with hardly any repeats."""
    is_content = mostly(field.cells.drop_nulls(), f"{PROSE}|{MEDIA_LINK}")
    is_titled = any(word in (*TEXT, *MEDIA) for word in words(field.name).split())
    return is_content and (is_titled or 2 * len(field.sample) > field.sample.total() > 7)


def annotations(sheet: Sheet) -> Sheet:
    """A row for each annotation. A task without any keeps one, so that it is counted. Drafts and predictions go."""
    fault = "this is not as Label Studio writes it. Export it again."
    if sheet.has("task.data"):
        return unnested(sheet, map(stored, sheet.cells.iter_rows(named=True)), fault)[0]
    inner, places = unnested(sheet, map(of_task, sheet.get("annotations", "completions")), fault)
    data = sheet.starting("data.")
    tasks = pl.DataFrame([*map(sheet.text, data), sheet.get("id").alias("id")])[places]
    titles = [*(column.title for column in data), "id", *(column.title for column in inner.columns)]
    return Sheet.from_cells(sheet.name, titles, tasks.hstack(inner.cells), 1)


def of_task(cell: str | None) -> list[Record]:
    return [flat_annotation(annotation) for annotation in orjson.loads(cell or "[]") or [{}]]


def stored(row: dict[str, Any]) -> list[Record]:
    """Cloud storage holds one annotation to a record, with its task inside."""
    person = row.get("completed_by.email") or row.get("completed_by.id") or row.get("completed_by")
    annotation = row | {"completed_by": person, "result": orjson.loads(row["result"])}
    return [{"data": orjson.loads(row["task.data"]), "id": row["task.id"], **flat_annotation(annotation)}]


def flat_annotation(annotation: dict[str, Any]) -> Record:
    person = annotation.get("completed_by")
    flat: dict[str, Any] = {
        "annotator": (person.get("email") or person.get("id")) if isinstance(person, dict) else person,
        "annotation_id": annotation.get("id"),
        "was_cancelled": annotation.get("was_cancelled") or annotation.get("skipped") or None,
        "created_at": annotation.get("created_at"),
        "updated_at": annotation.get("updated_at"),
        "lead_time": annotation.get("lead_time"),
    }
    for result in annotation.get("result") or ():
        value = result.get("value") or {}
        # A choice that has a start or a place is about a region, not the item.
        if not PLACES.isdisjoint(value) or (value := {key: value[key] for key in value if key in CONTROLS}):
            flat.setdefault(f"result.{result.get('from_name', 'choice')}", []).append(value)
    return flat
