"""Toloka's assignments: a row for each task, with INPUT:, OUTPUT:, GOLDEN: and ASSIGNMENT: columns."""

from collections.abc import Sequence

import polars as pl

from descant.core.errors import warn
from descant.io.files.cells import JOINT, blank
from descant.io.files.sheet import Column, Sheet
from descant.io.layouts.columns import annotators, item_columns, item_content, item_key, without
from descant.io.layouts.evidence import all_blank
from descant.io.layouts.fields import Field
from descant.io.layouts.rows import Rows
from descant.io.options import Request
from descant.io.platforms.common import (
    aggregated,
    chosen,
    is_checkbox,
    page_seconds,
    record_of,
    status_reasons,
    with_gold,
)
from descant.io.platforms.questions import read_fields

STATUSES = {"rejected": "rejected", "expired": "expired", "skipped": "skipped", "active": "unfinished"}


def recognise(sheet: Sheet) -> bool:
    return bool(sheet.starting("output:")) and bool(sheet.starting("input:") or sheet.starting("assignment:"))


def read(sheet: Sheet, request: Request) -> Rows:
    if sheet.starting("confidence:") and not sheet.has("ASSIGNMENT:worker_id"):
        raise aggregated(sheet, "Download the pool's results without aggregation.")
    inputs = sheet.starting("input:")
    aliases = {column: [short(column)] for column in sheet.starting("output:")}
    fields = fields_of(sheet, chosen(sheet, request, aliases))
    keys = {field.name: key for field in fields if (key := gold(sheet, field)) is not None}
    own_id = item_columns(sheet, request, "ASSIGNMENT:task_id")
    item, page = item_key(sheet, own_id or inputs), sheet.get("ASSIGNMENT:assignment_id")
    times = (sheet.get(f"ASSIGNMENT:{name}").str.strip_suffix("Z") for name in ("started", "submitted"))
    if not sheet.has("ASSIGNMENT:started", "ASSIGNMENT:submitted"):
        warn(f"{sheet.name} has no times, which need both ASSIGNMENT:started and ASSIGNMENT:submitted in the download.")
    # A task with a hint is for training: people were shown its answer.
    status = status_reasons(sheet.get("ASSIGNMENT:status"), STATUSES)
    about = {
        "item": item,
        "annotator": annotators(sheet, request, "ASSIGNMENT:worker_id"),
        "record": record_of(page, sheet.get("ASSIGNMENT:worker_id"), sheet.get("ASSIGNMENT:task_id"), item),
        "seconds": page_seconds(next(times), next(times), "%Y-%m-%dT%H:%M:%S%.f", page),
        "reason": status.set(status.is_null() & ~blank(sheet.get("HINT:text")), "training"),
    }
    about |= item_content(sheet, inputs)
    return read_fields(sheet, request, with_gold(fields, keys), about, pattern=JOINT, serial_items=bool(own_id))


def short(column: Column) -> str:
    return column.title.partition(":")[2]


def fields_of(sheet: Sheet, columns: Sequence[Column]) -> list[Field]:
    """Several boolean outputs are one question's checkboxes."""
    boxes = [column for column in columns if is_checkbox(sheet[column])]
    boxes = boxes if len(boxes) > 1 else []
    fields = [Field.plain(sheet, column, short(column)) for column in without(columns, boxes)]
    return [*fields, Field.checkboxes(sheet, "checkboxes", {c: short(c) for c in boxes})] if boxes else fields


def gold(sheet: Sheet, field: Field) -> pl.Series | None:
    columns = [column for answer in field.columns if (column := sheet.find(f"GOLDEN:{short(answer)}"))]
    if len(columns) < 2:
        return Field.plain(sheet, columns[0]).cells if columns else None
    unset = all_blank(sheet[column] for column in columns)
    return Field.checkboxes(sheet, "gold", {column: short(column) for column in columns}).cells.set(unset, None)
