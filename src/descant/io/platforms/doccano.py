"""doccano's export: a file for each member, named after them, or all.jsonl where annotations are shared."""

from dataclasses import replace

from descant.io.files.cells import JOINT
from descant.io.files.sheet import Column, Sheet
from descant.io.files.splitting import OFFSETS
from descant.io.files.titles import ANNOTATOR
from descant.io.layouts.columns import annotators, item_of
from descant.io.layouts.evidence import all_blank
from descant.io.layouts.fields import Field, Holds
from descant.io.layouts.rows import UNANNOTATED, Rows, constant, reasons
from descant.io.options import Request
from descant.io.platforms.common import chosen, where_saved
from descant.io.platforms.questions import read_fields

ANSWERS = ("label", "cats", "entities")
# Projects with relations call a span's ends start_offset and end_offset.
ENDS = r"""\b(start|end)_offset(["']\s*:)"""
NOTHING = ("[]", JOINT)


def recognise(sheet: Sheet) -> bool:
    if not sheet.has("id") or not sheet.find(*ANSWERS) or sheet.find(*ANNOTATOR):
        return False
    has_comments = any(column.title == "Comments" for column in sheet.columns)
    are_spans = sheet.get(*ANSWERS).head(100).str.contains(OFFSETS).any()
    return sheet.has("data") or (sheet.has("text") and (has_comments or are_spans))


def read(sheet: Sheet, request: Request) -> Rows:
    aliases = {column: () for column in sheet.columns if column.key in ANSWERS}
    fields = [field_of(sheet, column) for column in chosen(sheet, request, aliases) or [sheet.require("label")]]
    name = member(sheet, request)
    about = {
        "item": item_of(sheet, request, "id"),
        "annotator": annotators(sheet, request) if request.annotator or not name else constant(sheet, name),
        "text": sheet.get("text", "data"),
        "reason": reasons(sheet, {UNANNOTATED: all_blank(field.cells for field in fields)}),
    }
    is_listed = any(field.cells.str.contains(rf"^\[|{JOINT}").any() for field in fields)
    return read_fields(sheet, request, fields, about, pattern=JOINT if is_listed else None, serial_items=True)


def field_of(sheet: Sheet, column: Column) -> Field:
    """Every member's file lists every example, also those that they never saw."""
    field = Field.plain(sheet, column, holds=Holds.HIGHLIGHTS if column.title == "entities" else None)
    return replace(field, cells=field.cells.replace(NOTHING, None).str.replace_all(ENDS, "$1$2"))


def member(sheet: Sheet, request: Request) -> str | None:
    """Where everyone ran their own doccano they are all admin, and their folders have to tell them apart."""
    path = where_saved(sheet)
    return None if not path or path.stem in ("all", *["admin"] * request.among_others) else path.stem
