"""A survey has a row for each person. This finds which of its columns are one question, and which one item."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from textwrap import shorten

import polars as pl

from descant.core.errors import option, warn
from descant.core.phrases import quoted
from descant.core.scheme import fold
from descant.io.files.sheet import Sheet
from descant.io.files.titles import JUDGED, RATED, words
from descant.io.layouts.columns import Aliases, item_columns, item_key
from descant.io.layouts.fields import Field, Holds, closed, group, only, shared_start
from descant.io.layouts.rows import Part, constant
from descant.io.layouts.table import EMOTIONS
from descant.io.layouts.wide import named, shown
from descant.io.options import Request
from descant.io.platforms.common import name_left_out, record_of
from descant.io.platforms.questions import by_name, pool

# Qualtrics can write this for a question that was seen and not answered.
UNANSWERED = "-99"
LOOP = re.compile(r"(\d+)_(.+)")
GRID_ROW = re.compile(r"(.+) \[(.+)\]|(.+) [-–—] (.+)")
HOW_MUCH = re.compile(rf"\b(rate|scale|extent|how (?!(do|does|did|would|is|are|was|were|many)\b)\w+)\b|{RATED.pattern}")
LONGEST_NAME = 60


def survey_fields(
    sheet: Sheet, request: Request, fields: Sequence[Field], aliases: Aliases, record: pl.Series, are_codes: bool
) -> list[Field]:
    """With an item column, a row is one answer. Numbers `are_codes` if they may stand for any choices."""
    about: Part = {"record": record}
    if keys := item_columns(sheet, request):
        fields = [field for field in fields if field.column not in keys and field.name != request.annotator]
        item = item_key(sheet, keys)
        about = {"item": item, "record": record_of(record, item)}
    else:
        fields = chosen_items(sheet, fields) if request.answer else found_items(sheet, fields, aliases)
    fields = [replace(f, cells=f.cells.replace(UNANSWERED, None), about=f.about | about) for f in fields]
    are_codes = are_codes and not request.scales.by_label
    told = {name: what_is_held(pool(times), are_codes) for name, times in by_name(fields).items()}
    return [replace(field, holds=told[field.name]) for field in fields]


def asked(sheet: Sheet, field: Field, question: str, item: str, text: str | None = None) -> Field:
    """The field as that question about that item."""
    about = {"item": constant(sheet, item), "text": None if text is None else constant(sheet, text)}
    return replace(field, name=question, about=about | {"shown": shown(field)["shown"]})


def what_is_held(field: Field, are_codes: bool) -> Holds | None:
    """Only the wording tells a scale from the codes of choices."""
    if field.numbers < 1:
        return None
    if (HOW_MUCH.search(words(field.text)) and field.ticks < 1) or field.is_scale(alone=True):
        return Holds.RATINGS
    return Holds.CHOICES if are_codes else None


def chosen_items(sheet: Sheet, fields: Sequence[Field]) -> list[Field]:
    if len(questions := group(closed(fields))) > 1:
        starts = quoted((question[0].text or question[0].name for question in questions), 3)
        warn(
            f"{sheet.name}: {option('answer')} chose questions with unlike choices, and they are read as one: {starts}."
        )
    return column_per_item(sheet, [fields])


def found_items(sheet: Sheet, fields: Sequence[Field], aliases: Aliases) -> list[Field]:
    """Consent, age and the like are asked once. They give way to questions that are clearly asked of many items."""
    candidates = closed(fields) or list(fields[:1])
    found = looped(sheet, fields) or in_grids(sheet, candidates)
    if not found:
        questions = group(candidates)
        options = f"{option('item')} and {option('annotator')}"
        advice = f"If each row is one answer to one item, also name its columns with {options}."
        found = column_per_item(sheet, repeated(questions) or [only(sheet, questions, aliases, advice)])
    taken = {field.column for field in found}
    if left := [field.text or field.name for field in candidates if field.column not in taken]:
        name_left_out(sheet, "questions asked once are not items, and", left)
    taken |= {field.column for field in candidates}
    if typed := [field.text or field.name for field in fields if field.sample and field.column not in taken]:
        warn(f"{sheet.name}: free text is not read, and was set aside: {quoted(dict.fromkeys(typed))}.")
    return found


def repeated(questions: Sequence[Sequence[Field]]) -> list[Sequence[Field]]:
    """The questions that are asked of many items, unless columns may only happen to share their choices."""
    many = [question for question in questions if len(question) > 1]
    varied = [question for question in questions if len(question) == 1 and len(question[0].choices) > 1]
    if len(many) == 1:
        wordings = {field.text.partition("[")[0] or field.name for field in many[0]}
        return many if len(many[0]) > len(varied) * (1 if len(wordings) == 1 else 4) else []
    return many if all(map(wording, many)) and sum(map(len, many)) > len(varied) else []


def wording(question: Sequence[Field]) -> str:
    """What most of its columns start with, if that is a good part of them."""
    texts = [field.text for field in question]
    usual, times = Counter(texts).most_common(1)[0]
    start = usual if 2 * times > len(texts) else shared_start(texts).rpartition(" ")[0]
    return start if len(start.split()) > 2 or start == usual else ""


def column_per_item(sheet: Sheet, questions: Sequence[Sequence[Field]]) -> list[Field]:
    """Each column is an item. Questions that take turns are about the same items, named after the first one's."""
    names = {field: name for name, field in named([field for question in questions for field in question])}
    starts = [field.column.position for field in questions[0]]
    turns = [[bisect_right(starts, field.column.position) - 1 for field in question] for question in questions]
    in_turn = len(questions) > 1 and all(min(own) >= 0 and len(set(own)) == len(own) for own in turns)
    titles = [shorten(wording(question), LONGEST_NAME, placeholder="") for question in questions]
    found = []
    for question, title, own in zip(questions, titles, turns, strict=True):
        items = [questions[0][turn] for turn in own] if in_turn else question
        texts_differ = len({field.text for field in items}) == len(items)
        name = title if title and titles.count(title) == 1 else names[question[0]] if len(questions) > 1 else "rating"
        for field, item in zip(question, items, strict=True):
            found.append(asked(sheet, field, name, names[item], item.text if texts_differ else None))
    return found


def looped(sheet: Sheet, fields: Sequence[Field]) -> list[Field]:
    """Qualtrics' Loop & Merge calls the question Q5 about the second item 2_Q5."""
    parts = {field: found.groups() for field in fields if (found := LOOP.fullmatch(field.name))}
    if not parts or min(len(set(side)) for side in zip(*parts.values(), strict=True)) < 2:
        return []
    return [asked(sheet, field, question, item) for field, (item, question) in parts.items()]


def in_grids(sheet: Sheet, fields: Sequence[Field]) -> list[Field]:
    """Several grids with the same rows: a grid for each item, or else one for each question."""
    grids: dict[tuple[str, str], dict[str, Field]] = {}
    for field in fields:
        if found := GRID_ROW.fullmatch(field.text):
            stem, row = filter(None, found.groups())
            name = stem if field.name == field.text else field.name.rpartition("_")[0] or stem
            grids.setdefault((name, stem), {})[row] = field
    alike = Counter(map(tuple, grids.values()))
    rows, count = max(alike.items(), key=lambda pair: len(pair[0]) * pair[1], default=((), 0))
    if min(len(rows), count) < 2 or 2 * len(rows) * count <= len(fields):
        return []
    grids = {key: grid for key, grid in grids.items() if tuple(grid) == rows}
    stems = {stem for _, stem in grids}
    are_labels = 2 * sum(fold(row) in EMOTIONS or bool(JUDGED.fullmatch(words(row))) for row in rows) > len(rows)
    are_short = max(len(row.split()) for row in rows) < min(len(stem.split()) for stem in stems)
    is_item_each = len(stems) == 1 or are_labels or (are_short and count >= len(rows))
    if len(stems) > 1 and not are_labels:
        warn(
            f"{sheet.name}: the grids' rows, such as {quoted(rows, 2)}, were taken for "
            f"{'questions' if is_item_each else 'items'}. If they are not, choose one question with {option('answer')}."
        )
    cells = [(field, name, stem, row) for (name, stem), grid in grids.items() for row, field in grid.items()]
    if is_item_each:
        return [
            asked(sheet, field, row, name, stem if len(stems) == count else None) for field, name, stem, row in cells
        ]
    return [asked(sheet, field, name, row, text=row) for field, name, _, row in cells]
