"""Potato: the first version's annotated_instances, the second's user_state.json, and the tables that both export."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import zip_longest
from typing import Any

import polars as pl

from descant.core.errors import warn
from descant.core.scheme import fold
from descant.io.files.cells import JOINT
from descant.io.files.records import MISSHAPEN, as_cell, loaded, parsed
from descant.io.files.sheet import Column, Sheet, plain
from descant.io.layouts.evidence import joint
from descant.io.layouts.fields import NUMBER, Holds
from descant.io.layouts.rows import Part, Rows, constant, reasons
from descant.io.options import Request
from descant.io.platforms.common import where_saved
from descant.io.platforms.responses import Response, filled_cells, read_responses

STATE, STATE_SPANS = "instance_id_to_label_to_value.", "instance_id_to_span_to_value."
OWN = {"instanceid", "userid", "", "labels", "spans", "links", "bwsitems"}
NESTED = re.compile(r"(?:label_annotations|labels)\.(.+)")
SPANS = re.compile(r"span_annotations?(?::::.+)?|spans\.(.+)|(.+)\._spans")
COLUMN = re.compile(r"(.+?)(?::::|\.)(.+)")
POINT = re.compile(r"scale_(\d+)")
TIME = r"(?<days>\d+)d (?<hours>\d+)h (?<minutes>\d+)m (?<seconds>\d+)s"
# What Potato calls the one input of a question that has no options.
INPUTS = {"slider": Holds.RATINGS, "number": Holds.RATINGS, "text_box": None, "select-one": Holds.CHOICES}

# For each schema, the value of each input.
Inputs = dict[str, dict[str, Any]]


def recognise(sheet: Sheet) -> bool:
    if sheet.starting(STATE) or sheet.has("displayed_text"):
        return bool(sources(sheet))
    undotted = {column.plain for column in sheet.columns if "." not in column.title}
    schemas = {plain(column.title.partition(".")[0]) for column in sheet.columns if "." in column.title}
    return sheet.has("instance_id", "user_id") and bool(schemas) and undotted <= schemas | OWN


def sources(sheet: Sheet) -> list[Column]:
    if state := sheet.starting(STATE) + sheet.starting(STATE_SPANS):
        return state
    nested = [column for column in sheet.columns if NESTED.fullmatch(column.title)]
    dotted = [column for column in sheet.columns if COLUMN.fullmatch(column.title)]
    flat = [column for column in dotted if not column.key.startswith(("behavioral_data", "links."))]
    answers = set(nested or flat)
    return [column for column in sheet.columns if column in answers or SPANS.fullmatch(column.title)]


def read(sheet: Sheet, request: Request) -> Rows:
    path, item = where_saved(sheet), sheet.get("instance_id", "id")
    person = sheet.find("user_id", "user")
    # A person's own file lies in a folder of their name.
    folder = constant(sheet, path.parent.name) if path and path.stem == "annotated_instances" else None
    parts = sheet.get("behavioral_data.time_string").str.extract_groups(TIME).struct.unnest().cast(pl.Float64)
    seconds = ((parts["days"] * 24 + parts["hours"]) * 60 + parts["minutes"]) * 60 + parts["seconds"]
    about: Part = {
        "item": item,
        "annotator": sheet[person] if person else folder,
        "text": sheet.get("displayed_text") if sheet.has("displayed_text") else None,
        "seconds": seconds.alias("behavioral_data.time_string") if seconds.count() else None,
        # Consent and questionnaires are pages among the items.
        "reason": reasons(sheet, {"survey": item.str.ends_with(".html")}),
    }
    columns = sources(sheet)
    parse = partial(responses, styles(sheet, columns))
    rows = read_responses(sheet, request, columns, parse, about, "Potato", tuples(sheet))
    if sheet.starting(STATE) and "labels" in rows.table and rows.table["labels"].str.contains(f"{JOINT}.").any():
        warn(
            f"{sheet.name} has several labels in one answer. If they are radio buttons, run potato repair-annotations "
            "first: up to 2.7.1, Potato kept every option that was clicked."
        )
    return rows


def tuples(sheet: Sheet) -> list[pl.Series]:
    """The members of each row's best-worst tuple. Potato keeps them with the item, so only a joined file has them."""
    listed = (parsed(cell) or [] for cell in sheet.get("_bws_items")) if sheet.has("_bws_items") else ()
    own = ([member for member in members if isinstance(member, dict)] for members in listed)
    ids = ([m.get("source_id") for m in sorted(members, key=lambda m: str(m.get("position")))] for members in own)
    return [pl.Series("_bws_items", map(as_cell, place), pl.String) for place in zip_longest(*ids)]


def inputs(row: Mapping[str, str]) -> Iterator[tuple[str | None, Inputs]]:
    """Of each item in the row. A person's state is one row that has all their items."""
    items: dict[str | None, Inputs] = {}
    for title, cell in row.items():
        if title.startswith(STATE):
            own = items.setdefault(title.removeprefix(STATE), {})
            for label, value in loaded(cell):
                own.setdefault(label["schema"], {})[label["name"]] = value
        elif title.startswith(STATE_SPANS):
            for span, _ in loaded(cell):
                own = items.setdefault(title.removeprefix(STATE_SPANS), {})
                own.setdefault(span["schema"], {}).setdefault("_spans", []).append(span)
        elif found := SPANS.fullmatch(title):
            marks = items.setdefault(None, {}).setdefault(found[1] or found[2] or "spans", {})
            marks.setdefault("_spans", []).extend(loaded(cell))
        elif found := NESTED.fullmatch(title):
            items.setdefault(None, {})[found[1]] = dict(loaded(cell))
        elif found := COLUMN.fullmatch(title):
            items.setdefault(None, {}).setdefault(found[1], {})[found[2]] = cell
    for item, own in items.items():
        yield item, {schema: {n: v for n, v in values.items() if is_given(v)} for schema, values in own.items()}


def is_given(value: object) -> bool:
    return str(value).lower() not in ("", "false", "none")


def styles(sheet: Sheet, columns: list[Column]) -> dict[str, str]:
    """Whether each schema's inputs are `boxes`, `buttons`, or hold `values`.

    A ticked option holds its name, true, or its keyboard shortcut, which is the same every time.
    """
    seen: dict[str, dict[str, set[str]]] = {}
    several = set()
    is_new = joint(*map(sheet.text, columns), sheet.get()).is_first_distinct()
    for row in filled_cells(sheet.filter(is_new), columns):
        with suppress(*MISSHAPEN):  # reading it will name the row
            for _, own in inputs(row):
                for schema, values in own.items():
                    several |= {schema} if len(values.keys() - {"free_response"}) > 1 else set()
                    for name, value in values.items():
                        seen.setdefault(schema, {}).setdefault(name, set()).add(str(value))

    def is_option(schema: str, name: str, values: set[str]) -> bool:
        values = {fold(value).removesuffix(".0") for value in values}
        is_shortcut = len(values) == 1 and len(min(values)) == 1 and name not in INPUTS
        is_tick = values <= {"true", "on", fold(name), fold(f"{schema}:::{name}")}
        return is_tick or is_shortcut or name == "free_response" or bool(POINT.fullmatch(name))

    of_options = {schema for schema, names in seen.items() if all(is_option(schema, *each) for each in names.items())}
    return {s: "values" if s not in of_options else "boxes" if s in several else "buttons" for s in seen}


def responses(styles: Mapping[str, str], row: dict[str, str]) -> Iterator[Response]:
    for item, own in inputs(row):
        response = Response({}, item=item)
        for schema, values in own.items():
            for question, answer, holds in schema_answers(schema, values, styles.get(schema, "buttons")):
                response.answers[question] = answer
                response.holds |= {question: holds} if holds else {}
        if any(response.answers.values()):  # boxes that nobody ticked leave no trace
            response.answers |= {s: [] for s, style in styles.items() if style == "boxes" and s not in response.answers}
        yield response


def schema_answers(schema: str, values: dict[str, Any], style: str) -> Iterator[tuple[str, Any, Holds | None]]:
    if "free_response" in values:
        yield f"{schema} free_response", values.pop("free_response"), Holds.TEXT
    if "_spans" in values:
        yield schema, values["_spans"] or None, Holds.HIGHLIGHTS
    elif {"best", "worst"} <= values.keys():
        yield from ((f"{schema} {end}", values[end], Holds.UNLISTED) for end in ("best", "worst"))
    elif style == "values":
        for name, value in values.items():
            is_typed = (name == "text_box" or "text" in schema.lower()) and not NUMBER.fullmatch(str(value))
            yield schema if name in INPUTS else f"{schema} {name}", value, Holds.TEXT if is_typed else INPUTS.get(name)
    elif points := [found[1] for name in values if (found := POINT.fullmatch(name))]:
        yield schema, points[-1], Holds.RATINGS
    elif values.keys() - {"bad_text"}:
        yield schema, [*values] if len(values) > 1 else next(iter(values)), None
