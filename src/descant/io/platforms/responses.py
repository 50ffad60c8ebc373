"""Exports in which a row nests what one person, or several, answered."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from descant.core.errors import InputError
from descant.io.files.cells import JOINT, as_numbers
from descant.io.files.records import as_cell, from_records
from descant.io.files.sheet import Column, Sheet
from descant.io.layouts.columns import annotators
from descant.io.layouts.fields import Field
from descant.io.layouts.rows import Part, Rows
from descant.io.options import Request
from descant.io.platforms.common import chosen, item_of
from descant.io.platforms.comparisons import with_comparison
from descant.io.platforms.questions import Asked, Holds, answers, with_the_rest

UNANNOTATED = "unannotated"


@dataclass
class Response:
    """What one person made of one item. An answer is a label or a list of them, a number, or highlights."""

    answers: dict[str, Any]
    annotator: str | None = None
    item: str | None = None
    seconds: object = None
    reason: str | None = None
    holds: dict[str, Holds] = field(default_factory=dict)  # by question, if the platform says


# From the cells of a row, by the titles of their columns. Blank cells are left out.
Parser = Callable[[dict[str, str]], Iterable[Response]]


def read_responses(
    sheet: Sheet,
    request: Request,
    sources: Sequence[Column],
    parse: Parser,
    about: Part,
    platform: str,
    members: Sequence[pl.Series] = (),
    **facts: Any,
) -> Rows:
    """`about` is what the rows themselves say. Each response counts as a row, and so does a row that has none."""
    places, responses = [], []
    table = pl.DataFrame([sheet.text(column) for column in sources] or [sheet.get()])
    for place, row in enumerate(table.iter_rows()):
        try:
            found = list(parse({c.title: cell for c, cell in zip(sources, row, strict=False) if cell and cell.strip()}))
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
            raise InputError(
                f"{sheet.name}, row {sheet.rows[place]}: this is not as {platform} writes it. Export it again."
            ) from None
        responses += found or [Response({}, reason=UNANNOTATED)]
        places += [place] * max(len(found), 1)
    said = from_records(({name: cell_of(answer) for name, answer in r.answers.items()} for r in responses), sheet.name)
    rows = sheet.rows if len(places) == len(sheet) else pl.int_range(1, len(places) + 1, dtype=pl.UInt32, eager=True)
    long = replace(sheet, cells=sheet.cells[places], rows=rows.alias(""))

    def own(values: Iterable[object]) -> pl.Series | None:
        cells = pl.Series(map(as_cell, values), dtype=pl.String)
        return cells if cells.count() else None

    about = about | ({"item": item_of(sheet, request)} if request.item else {})
    about = {name: cells.gather(places) for name, cells in about.items() if cells is not None}
    if not request.item and (item := own(r.item for r in responses)) is not None:
        about["item"] = item
    if request.annotator:
        about["annotator"] = annotators(long, request)
    elif (person := own(r.annotator for r in responses)) is not None:
        about["annotator"] = person
    if (seconds := own(r.seconds for r in responses)) is not None:
        about["seconds"] = as_numbers(seconds)
    reason = pl.Series([r.reason for r in responses], dtype=pl.String)
    about["reason"] = reason = reason if (given := about.get("reason")) is None else given.fill_null(reason)

    holds = {" ".join(name.split()): kind for response in responses for name, kind in response.holds.items()}
    asked = []
    for column in chosen(said, request, dict.fromkeys(said.columns, ())) if said.columns else ():
        cells = Field.plain(said, column).cells.set(reason.is_not_null(), None)
        field = Field(column.title, tuple(sources), cells)
        asked.append(Asked(column.title, field, {"shown": cells.is_not_null()}, holds.get(column.title)))
    asked = with_comparison(long, asked, [member.gather(places) for member in members])
    parts = answers(long, request, asked, about, named=True)
    return Rows.from_parts(long, *with_the_rest(long, parts, about), pattern=JOINT, **facts)


def cell_of(answer: object) -> str | None:
    if isinstance(answer, list) and not any(isinstance(label, list | dict) for label in answer):
        return JOINT.join(str(as_cell(label)) for label in answer if label is not None) + JOINT
    return as_cell(answer)


def form_answers(form: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """A web form's values by their names. An object of booleans is a question's boxes."""
    found: dict[str, Any] = {}
    for name, value in form.items():
        if not isinstance(value, dict):
            found[prefix + name] = value
        elif value and all(isinstance(tick, bool) for tick in value.values()):
            found[prefix + name] = [option for option, tick in value.items() if tick]
        elif len(value) == 1 and value.keys() <= {"label", "labels", "entities"}:
            (found[prefix + name],) = value.values()
        else:
            found |= form_answers(value, f"{prefix}{name} ")
    return found
