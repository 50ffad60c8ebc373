"""The full report of Appen, Figure Eight or CrowdFlower: a row for each judgment. Its own columns start with _."""

import polars as pl

from descant.io.files.cells import JOINT, blank, ticked
from descant.io.files.sheet import Sheet
from descant.io.layouts.columns import annotators, item_content, varies
from descant.io.layouts.fields import Field, answered
from descant.io.layouts.rows import ALTERNATIVE, Rows, reasons
from descant.io.options import Request
from descant.io.platforms.common import aggregated, chosen, item_of, one_field, page_seconds, record_of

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
    aliases = dict.fromkeys(others, ())
    fields = [Field.plain(sheet, column) for column in chosen(sheet, request, aliases)]
    if not request.answer:
        asked = [f for f in fields if f"{f.columns[0].key}_gold" in sheet.cells or varies(own("_unit_id"), f.cells)]
        fields = asked or fields
    field = one_field(sheet, request, fields, aliases)
    # Several lines of gold are the boxes to tick, or the acceptable radio buttons.
    joint = JOINT if field.cells.str.contains("\n").any() else JOINT + ALTERNATIVE
    gold = own(f"{field.columns[0].key}_gold")
    is_test = ticked(own("_golden")) if "_golden" in sheet.cells else ~blank(gold)
    began = own("_started_at")
    about = {
        "item": item_of(sheet, request) if request.item else own("_unit_id"),
        "annotator": annotators(sheet, request)
        if request.annotator
        else sheet.cells.get_column("_worker_id", default=None),
        "record": record_of(own("_id"), own("_worker_id"), own("_unit_id")),
        "seconds": page_seconds(began, own("_created_at"), "%m/%d/%Y %H:%M:%S", own("_worker_id"), began),
        "gold": (gold.str.replace_all(LINE_BREAK, joint) + JOINT).set(~is_test | blank(gold), None),
    }
    about |= item_content(sheet, [column for column in others if column not in field.columns])
    about |= answered(field.cells, reasons(sheet, {"tainted": ticked(own("_tainted"))}))
    return Rows.from_parts(sheet, about, pattern=LINE_BREAK, serial_items=not request.item)
