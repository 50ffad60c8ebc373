"""Mechanical Turk's batch results: a row for each assignment, with Input.* and Answer.* columns."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest

import polars as pl

from descant.core.scheme import fold
from descant.io.files.cells import JOINT, blank
from descant.io.files.records import Record, as_cell, loaded, parsed, unnested
from descant.io.files.sheet import Column, Sheet, plain
from descant.io.files.splitting import BAR
from descant.io.layouts.columns import NUMBERED, annotators, by_stem, item_columns, item_content, item_key
from descant.io.layouts.evidence import side_by_side, varies
from descant.io.layouts.fields import Field
from descant.io.layouts.rows import ONLY_QUESTION, Part, Rows
from descant.io.options import Request
from descant.io.platforms.common import chosen, is_checkbox, name_left_out, record_of, status_reasons, whole_seconds
from descant.io.platforms.comparisons import members, with_comparison
from descant.io.platforms.questions import read_fields

ID = re.compile(r"(?i)input\.(?:item|(?:item|text|tweet|sentence|image|example)?_?id(?:_str)?)")


def recognise(sheet: Sheet) -> bool:
    return (sheet.has("HITId") or sheet.has("WorkerId")) and bool(sheet.starting("answer."))


def read(sheet: Sheet, request: Request) -> Rows:
    sheet = with_listed_inputs(with_task_answers(sheet))
    inputs = sheet.starting("input.")
    aliases = {column: names(column) for column in sheet.starting("answer.")}
    fields = every = fields_of(sheet, list(aliases), inputs)
    if request.answer:
        fields = fields_of(sheet, chosen(sheet, request, aliases), inputs)
    partners = pair(sheet, every + fields, item_columns(sheet, request) or inputs)
    reason = status_reasons(sheet.get("AssignmentStatus"), {"rejected": "rejected"})
    seconds = whole_seconds(sheet.get("WorkTimeInSeconds"))
    about: Part = {
        "annotator": annotators(sheet, request, "WorkerId"),
        "record": record_of(*map(sheet.get, ("AssignmentId", "WorkerId", "HITId"))),
        "reason": reason.set(~blank(sheet.get("Reject")), "rejected"),  # marked in the file, to be uploaded
    }
    if paired := [field for field in fields if field.name in partners]:
        if once := [field.name for field in fields if field.name not in partners and field.sample]:
            name_left_out(sheet, "questions about a whole HIT, and not one of its items,", once)
        items = shown_items(sheet, {partners[field.name][1] for field in paired}, inputs)
        about["seconds"] = seconds / pl.DataFrame([~blank(sheet[item]) for item in items]).sum_horizontal()
        fields = [replace(f, name=partners[f.name][0], about=items[partners[f.name][1]]) for f in paired]
        return read_fields(sheet, request, fields, about, none_if=BAR, pattern=BAR)
    key = item_columns(sheet, request) if request.item else own_id(sheet, inputs)
    about |= {"item": item_key(sheet, key or item_columns(sheet, request, "HITId")), "seconds": seconds}
    fields = with_comparison(sheet, fields, members(sheet, inputs))
    about |= item_content(sheet, inputs)
    return read_fields(sheet, request, fields, about, none_if=BAR, pattern=BAR, serial_items=not key)


def names(column: Column) -> list[str]:
    """Answer.emotion.joy also goes by emotion.joy, emotion and Answer.emotion."""
    name = column.title[len("answer.") :]
    return [name, name.partition(".")[0], "Answer." + name.partition(".")[0]]


def input_name(column: Column) -> str:
    return plain(column.title[len("input.") :])


def shown_items(sheet: Sheet, items: Iterable[Column], inputs: Sequence[Column]) -> dict[Column, Part]:
    """An item's text and media are among the other inputs with its number, as Input.text3 is for Input.id3."""
    series = by_stem(inputs, input_name).values()
    found = {}
    for item in items:
        number = numbered[2] if (numbered := NUMBERED.fullmatch(input_name(item))) else ""
        beside = [own[number] for own in series if own.get(number, item) != item]
        found[item] = {"item": sheet[item], "shown": ~blank(sheet[item])} | item_content(sheet, beside)
    return found


def own_id(sheet: Sheet, inputs: Sequence[Column]) -> list[Column]:
    """The requester's id for the item, if one tells the inputs apart. Unlike HITId, it holds across batches."""
    for column in inputs:
        cells = sheet[column]
        if ID.fullmatch(column.title) and not blank(cells).any() and not any(varies(cells, sheet[c]) for c in inputs):
            return [column]
    return []


def fields_of(sheet: Sheet, columns: Sequence[Column], inputs: Sequence[Column]) -> list[Field]:
    input_names = set(map(input_name, inputs))
    fields: list[Field] = []
    boxes: dict[str, dict[Column, str]] = {}
    for column in columns:
        name = re.sub(r"(?i)^answer\.|\.(on|labels?)$", "", column.title)
        if is_checkbox(sheet[column]) and plain(name) not in input_names:
            group, _, option = name.partition(".")
            is_bare = fold(option) in ("", fold(group))  # Answer.joy, or Answer.joy.joy
            boxes.setdefault("Answer" if is_bare else group, {})[column] = group if is_bare else option
        else:
            field = Field.plain(sheet, column, name)
            fields.append(replace(field, cells=field.cells.replace("{}", None)))
    for group in [group for group, options in boxes.items() if len(options) == 1]:
        fields += [Field.plain(sheet, column, group) for column in boxes.pop(group)]
    numbered = {column: re.fullmatch(r"(.+?)[_-]?(\d+)", name) for column, name in boxes.get("Answer", {}).items()}
    parts = {column: found.groups() for column, found in numbered.items() if found}
    if parts and len(parts) == len(numbered) and all(len(set(side)) > 1 for side in zip(*parts.values(), strict=True)):
        del boxes["Answer"]  # joy1, fear1, joy2 and fear2 are one question asked twice
        for column, (option, number) in parts.items():
            boxes.setdefault(f"Answer{number}", {})[column] = option
    for group, options in boxes.items():
        field = Field.checkboxes(sheet, group, options)
        fields.append(replace(field, cells=radio_gaps(field.cells)))
    return fields


def radio_gaps(cells: pl.Series) -> pl.Series:
    """Where no one ever ticked two boxes they are radio buttons, and none ticked is a skip."""
    is_radio = not cells.str.contains(f"{JOINT}.").any()
    return cells.set(cells == JOINT, None) if is_radio else cells


def pair(sheet: Sheet, fields: Sequence[Field], inputs: Sequence[Column]) -> dict[str, tuple[str, Column]]:
    """Where a HIT holds several items: each field's question, and the input that it is about.

    Answer.image1 is about Input.image1, and Answer.topic_1 about Input.word_1.
    """
    titled = {input_name(column): column for column in inputs}
    partners = {f.name: (ONLY_QUESTION, titled[plain(f.name)]) for f in fields if plain(f.name) in titled}
    partners = partners if len(partners) > 1 else {}
    series = by_stem(inputs, input_name)
    asked = by_stem((field.name for field in fields if field.name not in partners), plain)

    def merit(stem: str) -> tuple[int, bool]:
        return pl.concat(sheet.text(column) for column in series[stem].values()).n_unique(), stem.endswith("id")

    for stem, numbers in asked.items():
        fitting = [other for other, columns in series.items() if len(numbers) > 1 and numbers.keys() <= columns.keys()]
        if best := max(fitting, key=merit, default=None):
            for number, name in numbers.items():
                partners[name] = re.sub(r"[\W_]*\d+$", "", name) or stem, series[best][number]
    return partners


def with_task_answers(sheet: Sheet) -> Sheet:
    """Spreads Answer.taskAnswers, a JSON list of one object, into the columns that other batches have."""
    column = sheet.find("Answer.taskAnswers")
    if column is None:
        return sheet

    def answers_in(cell: str | None) -> list[Record]:
        return [{f"Answer.{key}": value for part in loaded(cell) for key, value in part.items()}]

    fault = "Answer.taskAnswers is damaged. Download the file again."
    spread, _ = unnested(sheet, map(answers_in, sheet.text(column)), fault)
    return with_columns(sheet, column, {other.title: spread[other] for other in spread.columns})


def with_listed_inputs(sheet: Sheet) -> Sheet:
    """Spreads an input that lists a HIT's items, if there is a numbered answer for each place in the list."""
    found = (NUMBERED.fullmatch(plain(names(column)[1])) for column in sheet.starting("answer."))
    numbers = sorted({parts[2] for parts in found if parts}, key=int)
    for column in sheet.starting("input.") if len(numbers) > 1 else ():
        if sheet.text(column).str.contains(r"^\s*\[").all():
            lists = [parsed(cell) or [] for cell in sheet.text(column)]
            if max(map(len, lists), default=0) == len(numbers):
                places = zip(numbers, zip_longest(*lists), strict=True)
                cells = {f"{column.title}_{n}": pl.Series(map(as_cell, shown), dtype=pl.String) for n, shown in places}
                sheet = with_columns(sheet, column, cells)
    return sheet


def with_columns(sheet: Sheet, old: Column, new: dict[str, pl.Series]) -> Sheet:
    kept = [column for column in sheet.columns if column != old]
    cells = side_by_side(*(sheet[column] for column in kept), *new.values())
    return replace(Sheet.from_cells(sheet.name, [*(c.title for c in kept), *new], cells, 0), rows=sheet.rows)
