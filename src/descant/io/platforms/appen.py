"""The full report of Appen, Figure Eight or CrowdFlower: a row for each judgment. Its own columns start with _."""

import polars as pl

from descant.io.files.cells import JOINT, blank, ticked
from descant.io.files.sheet import Sheet
from descant.io.layouts.columns import annotators, item_content, item_of
from descant.io.layouts.evidence import varies
from descant.io.layouts.fields import Field
from descant.io.layouts.rows import ALTERNATIVE, Rows, reasons
from descant.io.options import Request
from descant.io.platforms.common import aggregated, chosen, page_seconds, record_of, unasked, with_gold
from descant.io.platforms.questions import read_fields

LINE_BREAK = r"\r?\n"


def recognise(sheet: Sheet) -> bool:
    return "_unit_id" in sheet.cells


def read(sheet: Sheet, request: Request) -> Rows:
    def own(name: str) -> pl.Series:
        """`Sheet.get` would take the requester's id for _id."""
        return sheet.cells[name].cast(pl.String) if name in sheet.cells else sheet.get()

    if "_worker_id" not in sheet.cells and sheet.cells.select("^(_unit_state|_trusted_judgments|.*:confidence)$").width:
        raise aggregated(sheet, "Download the full report, which has a row for each judgment.")
    others = [c for c in sheet.columns if not c.key.startswith("_") and not c.key.endswith(("_gold", "_gold_reason"))]
    fields = [Field.plain(sheet, column) for column in chosen(sheet, request, dict.fromkeys(others, ()))]
    if not request.answer:
        asked = [f for f in fields if f"{f.column.key}_gold" in sheet.cells or varies(own("_unit_id"), f.cells)]
        fields = asked or fields
    is_test = ticked(own("_golden")) if "_golden" in sheet.cells else pl.repeat(True, len(sheet), eager=True)
    # Appen marks a miss for the whole row, so it tells of a question only if there is no other.
    golds = {field: own(f"{field.column.key}_gold") for field in fields}
    golden = {field: gold.set(~is_test | blank(gold), None) for field, gold in golds.items() if gold.count()}
    missed = ticked(own("_missed")) & (len(golden) == 1)
    keys = {field.name: acceptable(gold, field.cells, missed) for field, gold in golden.items()}
    began, worker = own("_started_at"), sheet.cells.get_column("_worker_id", default=None)
    about = {
        "item": item_of(sheet, request) if request.item else own("_unit_id"),
        "annotator": annotators(sheet, request) if request.annotator else worker,
        "record": record_of(own("_id"), own("_worker_id"), own("_unit_id")),
        "seconds": page_seconds(began, own("_created_at"), "%m/%d/%Y %H:%M:%S", own("_worker_id"), began),
        "reason": reasons(sheet, {"tainted": ticked(own("_tainted"))}),
    }
    about |= item_content(sheet, unasked(others, fields))
    return read_fields(sheet, request, with_gold(fields, keys), about, pattern=LINE_BREAK, serial_items=True)


def acceptable(gold: pl.Series, given: pl.Series, missed: pl.Series) -> pl.Series:
    """Any one line of gold passes, unless `_missed` shows that the job wanted all. What Appen forgave passes too."""
    lines, ticks = (cells.str.replace_all(LINE_BREAK, JOINT).str.split(JOINT) for cells in (gold, given))
    has_one = lines.list.set_intersection(ticks).list.len() > 0
    has_all = lines.list.set_difference(ticks).list.len() == 0
    wants_all = (missed & has_one & ~has_all).any()
    keys = lines.list.join(JOINT if wants_all else JOINT + ALTERNATIVE) + JOINT
    if missed.any():
        is_forgiven = (~missed & ~(has_all if wants_all else has_one)).fill_null(False)
        keys = (keys + ALTERNATIVE + ticks.list.join(JOINT) + JOINT).zip_with(is_forgiven, keys)
    return keys.alias(gold.name)
