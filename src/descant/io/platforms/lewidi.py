"""The data of the Learning With Disagreements shared tasks: a record for each item, keyed by its id."""

from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from descant.io.files.records import loaded
from descant.io.files.sheet import Sheet, named_after
from descant.io.layouts.rows import Part, Rows, row_names
from descant.io.options import Request
from descant.io.platforms.responses import Response, read_responses

OWN, OTHERS = ("annotation task", "annotators", "annotations"), "other_info.other annotations"


def recognise(sheet: Sheet) -> bool:
    return sheet.has(*OWN)


def read(sheet: Sheet, request: Request) -> Rows:
    others = sheet.find(OTHERS)
    sources = [*map(sheet.require, OWN), *filter(None, [others])]
    shown = [column for column in sheet.columns if column.key.partition(".")[0] == "text"]
    about: Part = {"item": sheet.get("id") if sheet.has("id") else row_names(sheet)}
    if shown:
        text = pl.select(pl.concat_str(map(sheet.text, shown), separator="\n", ignore_nulls=True)).to_series()
        about["text"] = named_after(text, shown)
    # Each split numbers its items from 1.
    return read_responses(sheet, request, sources, responses, about, "LeWiDi", serial_items=True)


def responses(row: dict[str, str]) -> Iterable[Response]:
    """Since 2025 the answers are keyed by annotator. Before, they were joined in the order of the annotators."""
    row = {title.lower(): cell for title, cell in row.items()}
    task, given = row.get("annotation task", "answer"), row.get("annotations", "{}")
    if given.startswith("{"):
        return (Response({task: said.split(",") if "," in said else said}, who) for who, said in loaded(given).items())
    others = next((cell for title, cell in row.items() if title not in OWN), None)
    people = row["annotators"].split(",")
    joined = {task: given, **dict(joined_lists(loaded(others), len(people)))}
    each = zip(people, *(answers.split(",") for answers in joined.values()), strict=True)
    return (Response(dict(zip(joined, map(str.strip, said), strict=True)), who.strip()) for who, *said in each)


def joined_lists(others: dict[str, Any], people: int) -> Iterator[tuple[str, str]]:
    for name, value in others.items():
        if isinstance(value, dict):
            yield from ((f"{name} {inner}", joined) for inner, joined in joined_lists(value, people))
        elif isinstance(value, str) and value.count(",") == people - 1:
            yield name, value
