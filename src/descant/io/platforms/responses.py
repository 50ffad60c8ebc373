"""Exports in which a row nests what one person, or several, answered."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import polars as pl

from descant.io.files.cells import JOINT
from descant.io.files.records import Record, as_cell, unnested
from descant.io.files.sheet import Column, Sheet
from descant.io.layouts.columns import annotators, item_of
from descant.io.layouts.evidence import side_by_side
from descant.io.layouts.fields import Field, Holds
from descant.io.layouts.rows import SKIPPED, UNANNOTATED, Part, Rows, constant
from descant.io.options import Request
from descant.io.platforms.common import chosen
from descant.io.platforms.comparisons import with_comparison
from descant.io.platforms.questions import read_fields


@dataclass
class Response:
    """What one person made of one item. An answer is a label or a list of them, a number, or highlights."""

    answers: dict[str, Any]
    annotator: str | None = None
    item: str | None = None
    reason: str | None = None
    holds: dict[str, Holds] = field(default_factory=dict)  # by question, if the platform says


# From a row's `filled_cells`.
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
    responses: list[tuple[object, object, str | None]] = []
    holds: dict[str, Holds] = {}

    def answers_in(row: dict[str, str]) -> Iterator[Record]:
        found = iter(parse(row))
        for response in chain([next(found, None) or Response({}, reason=UNANNOTATED)], found):
            responses.append((as_cell(response.item), as_cell(response.annotator), response.reason))
            holds.update(response.holds)
            yield {name: cell_of(answer) for name, answer in response.answers.items()}

    fault = f"this is not as {platform} writes it. Export it again."
    said, places = unnested(sheet, map(answers_in, filled_cells(sheet, sources)), fault)
    rows = sheet.rows if len(places) == len(sheet) else pl.int_range(1, len(places) + 1, dtype=pl.UInt32, eager=True)
    # Without the cells, since one that holds many responses would be copied for each of them.
    long = replace(sheet, cells=places.to_frame(), rows=rows.alias(""))

    own = pl.DataFrame(responses, dict.fromkeys(("item", "annotator", "reason"), pl.String), orient="row")
    named: Part = {"item": item_of(sheet, request)} if request.item else {}
    named |= {"annotator": annotators(sheet, request)} if request.annotator else {}
    about = {name: None if cells is None else cells.gather(places) for name, cells in (about | named).items()}
    reason = own["reason"].alias("") if (given := about.get("reason")) is None else given.fill_null(own["reason"])
    about |= {cells.name: cells.alias("") for cells in own if cells.count() and cells.name not in named}
    about["reason"] = reason

    holds = {" ".join(name.split()): kind for name, kind in holds.items()}
    fields = []
    for column in chosen(said, request, dict.fromkeys(said.columns, ())) if said.columns else ():
        cells = Field.plain(said, column).cells.set(reason.is_not_null(), None)
        shown: Part = {"shown": cells.is_not_null()}
        fields.append(Field(column.title, tuple(sources), cells, holds=holds.get(column.title), about=shown))
    fields = with_comparison(long, fields, [member.gather(places) for member in members])
    skipped = constant(long, SKIPPED)
    return read_fields(long, request, fields, about, named=True, unanswered=skipped, pattern=JOINT, **facts)


def filled_cells(sheet: Sheet, columns: Sequence[Column]) -> Iterator[dict[str, str]]:
    """Each row's, by the titles of their columns."""
    titles = [column.title for column in columns]
    for row in side_by_side(*map(sheet.text, columns), sheet.get()).iter_rows():
        yield {title: cell for title, cell in zip(titles, row, strict=False) if cell and cell.strip()}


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
