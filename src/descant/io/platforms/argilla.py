"""Argilla's records, nested or flattened, and those that its first version put on the Hugging Face Hub."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from descant.io.files.cells import JOINT
from descant.io.files.records import loaded
from descant.io.files.sheet import Column, Sheet
from descant.io.layouts.columns import item_content
from descant.io.layouts.fields import Holds
from descant.io.layouts.rows import Rows, row_names
from descant.io.options import Request
from descant.io.platforms.responses import Response, read_responses

RESPONSES = r"""^\s*\[\s*\{(?:.*["']values?["'].*["']user_id["']|.*["']user_id["'].*["']values?["'])"""
FLAT, USERS, STATUS = ".responses", ".responses.users", ".responses.status"
# People's own unfinished work, and records that they declined.
UNUSABLE = ("draft", "discarded")


def recognise(sheet: Sheet) -> bool:
    has_suggestions = any("-suggestion" in key for key in sheet.keyed)
    is_marked = has_suggestions or sheet.starting("responses") or sheet.has("external_id")
    return any(key.endswith(USERS) for key in sheet.keyed) or bool(is_marked and nested(sheet))


def nested(sheet: Sheet) -> list[Column]:
    return [column for column in sheet.columns if sheet.text(column).str.contains(RESPONSES).any()]


def read(sheet: Sheet, request: Request) -> Rows:
    sources = [column for column in sheet.columns if column.key.endswith((FLAT, USERS, STATUS))] or nested(sheet)
    key = next((ids for ids in map(sheet.find, ("id", "external_id")) if ids and not sheet[ids].has_nulls()), None)
    shown = sheet.starting("fields.") or [c for c in sheet.columns if c not in sources and "suggestion" not in c.key]
    about = {"item": sheet[key] if key else row_names(sheet)} | item_content(sheet, shown)
    return read_responses(sheet, request, sources, responses, about, "Argilla", serial_items=not key)


def responses(row: dict[str, str]) -> list[Response]:
    """One for each person, or for each answer that names nobody."""
    found: dict[object, Response] = {}
    for question, place, said in each_answer(row):
        person, status = said.get("user_id"), said.get("status")
        person = None if person == "None" else person
        reason = status if status in UNUSABLE else None
        response = found.setdefault((person or place, status), Response({}, person, reason=reason))
        response.answers[question] = said.get("value")
        if "'rank': " in str(said.get("value")):
            response.holds[question] = Holds.RANKINGS
    return list(found.values())


def each_answer(row: dict[str, str]) -> Iterator[tuple[str, int, dict[str, Any]]]:
    folded = {title.lower(): cell for title, cell in row.items()}
    for title, cell in row.items():
        if title.lower().endswith(FLAT):
            question = title[: -len(FLAT)]
            lists = (loaded(folded.get(question.lower() + ending)) for ending in (FLAT, USERS, STATUS))
            for place, (value, person, status) in enumerate(zip_longest(*lists) if cell != JOINT else ()):
                yield question, place, {"value": value, "user_id": person, "status": status}
        elif not title.lower().endswith((USERS, STATUS)):
            for place, said in enumerate(loaded(cell)):
                values = said.get("values") or {title.removeprefix("responses."): said}
                yield from ((question, place, said | value) for question, value in values.items())
