"""Prodigy's JSON Lines from the choice interface, or from accepting and rejecting one label."""

from descant.io.files.cells import JOINT, blank, words
from descant.io.files.sheet import Sheet
from descant.io.layouts.columns import annotators, item_content, select
from descant.io.layouts.fields import answered
from descant.io.layouts.rows import SKIPPED, Rows
from descant.io.options import Request
from descant.io.platforms.common import item_of, made_up_record, status_reasons


def recognise(sheet: Sheet) -> bool:
    return "_input_hash" in sheet.cells and sheet.has("answer")


def read(sheet: Sheet, request: Request) -> Rows:
    column, *_ = select(sheet, request.answer, "answer") or [sheet.require("accept", "answer")]
    is_choice = column.plain != "answer"
    verdict = words(sheet.get("answer"))
    reason = status_reasons(verdict, {"ignore": SKIPPED} | ({"reject": "rejected"} if is_choice else {}))
    person = annotators(sheet, request, "_annotator_id", "_session_id")
    if person is not None and not request.annotator:
        person = person.fill_null(sheet.get("_session_id"))
        # Work done outside any named session is that of whoever ran Prodigy.
        person = None if blank(person).all() else person.fill_null("default")
    item = item_of(sheet, request, "_input_hash" if is_choice else "_task_hash")
    content = map(sheet.get, ("_input_hash", "_task_hash", "_timestamp", "_session_id", "accept", "answer"))
    about = {"item": item, "annotator": person, "record": made_up_record(*content)}
    shown = [found for name in ("text", "image", "audio", "video") if (found := sheet.find(name))]
    about |= item_content(sheet, shown) | answered(sheet.text(column), reason)
    return Rows.from_parts(sheet, about, pattern=JOINT)
