"""A survey has a row for each person. This finds which of its columns are one question, and which one item."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from textwrap import shorten

import polars as pl

from descant.core.errors import option, warn
from descant.core.scheme import fold
from descant.io.files.sheet import Sheet, listing
from descant.io.files.titles import JUDGED, RATED, words
from descant.io.layouts.columns import Aliases, item_columns, item_key
from descant.io.layouts.fields import Field, Question, closed, group, only, shared_start
from descant.io.layouts.rows import Part
from descant.io.layouts.table import EMOTIONS, constant
from descant.io.layouts.wide import named, shown
from descant.io.options import Request
from descant.io.platforms.common import record_of
from descant.io.platforms.questions import Asked, Holds, answers, each_once, pool

# Qualtrics can write this for a question that was seen and not answered.
UNANSWERED = "-99"
LOOP = re.compile(r"(\d+)_(.+)")
GRID_ROW = re.compile(r"(.+) \[(.+)\]|(.+) [-–—] (.+)")
HOW_MUCH = re.compile(rf"\b(rate|scale|extent|how (?!(do|does|did|would|is|are|was|were|many)\b)\w+)\b|{RATED.pattern}")
LONGEST_NAME = 60


def survey(
    sheet: Sheet,
    request: Request,
    fields: Sequence[Field],
    aliases: Aliases,
    about: Part,
    record: pl.Series,
    are_codes: bool = False,
) -> list[Part]:
    """With an item column, a row is one answer. Numbers `are_codes` if they may stand for any choices."""
    if request.item:
        keys = item_columns(sheet, request)
        others = [field for field in fields if field.columns[0] not in keys and field.name != request.annotator]
        item = item_key(sheet, keys)
        asked, about = each_once(others), about | {"item": item, "record": record_of(record, item)}
    else:
        asked = chosen_items(sheet, fields) if request.answer else found_items(sheet, fields, aliases)
        asked = [replace(once, about=once.about | {"shown": shown(once.field)["shown"]}) for once in asked]
        about = about | {"record": record, "seconds": None}
    asked = [
        replace(once, field=replace(once.field, cells=once.field.cells.replace(UNANSWERED, None))) for once in asked
    ]
    are_codes = are_codes and not request.scales.by_label
    told = {
        name: what_is_held([o for o in asked if o.question == name], are_codes) for name in {o.question for o in asked}
    }
    return answers(sheet, request, [replace(once, holds=told[once.question]) for once in asked], about)


def what_is_held(times: Sequence[Asked], are_codes: bool) -> Holds | None:
    """Only the wording tells a scale from the codes of choices."""
    first, pooled = times[0], pool(times[0].question, times)
    if pooled.numbers < 1:
        return None
    if (HOW_MUCH.search(words(first.field.text)) and pooled.ticks < 1) or pooled.is_scale(alone=True):
        return Holds.RATINGS
    return Holds.CHOICES if are_codes else None


def chosen_items(sheet: Sheet, fields: Sequence[Field]) -> list[Asked]:
    if len(questions := group(closed(fields))) > 1:
        starts = listing((question[0].text or question[0].name for question in questions), 3)
        warn(
            f"{sheet.name}: {option('answer')} chose questions with unlike choices, and they are read as one: {starts}."
        )
    return side_by_side(sheet, [fields])


def found_items(sheet: Sheet, fields: Sequence[Field], aliases: Aliases) -> list[Asked]:
    """Consent, age and the like are asked once. They give way to questions that are clearly asked of many items."""
    candidates = closed(fields) or list(fields[:1])
    asked = looped(sheet, fields) or in_grids(sheet, candidates)
    if not asked:
        questions = group(candidates)
        options = f"{option('item')} and {option('annotator')}"
        advice = f"If each row is one answer to one item, also name its columns with {options}."
        asked = side_by_side(sheet, repeated(questions) or [only(sheet, questions, aliases, advice)])
    taken = {once.field for once in asked}
    if left := [field.text or field.name for field in candidates if field not in taken]:
        warn(
            f"{sheet.name}: questions asked once are not items, and were left out: {listing(left)}. "
            f"{option('answer')} chooses."
        )
    if typed := [field.text or field.name for field in fields if field.sample and field not in (*taken, *candidates)]:
        warn(f"{sheet.name}: free text is not read, and was set aside: {listing(dict.fromkeys(typed))}.")
    return asked


def repeated(questions: Sequence[Question]) -> list[Question]:
    """The questions that are asked of many items, unless columns may only happen to share their choices."""
    many = [question for question in questions if len(question) > 1]
    varied = [question for question in questions if len(question) == 1 and len(question[0].choices) > 1]
    if len(many) == 1:
        wordings = {field.text.partition("[")[0] or field.name for field in many[0]}
        return many if len(many[0]) > len(varied) * (1 if len(wordings) == 1 else 4) else []
    return many if all(map(wording, many)) and sum(map(len, many)) > len(varied) else []


def wording(question: Question) -> str:
    """What most of its columns start with, if that is a good part of them."""
    texts = [field.text for field in question]
    usual, times = Counter(texts).most_common(1)[0]
    start = usual if 2 * times > len(texts) else shared_start(texts).rpartition(" ")[0]
    return start if len(start.split()) > 2 or start == usual else ""


def side_by_side(sheet: Sheet, questions: Sequence[Question]) -> list[Asked]:
    """Each column is an item. Questions that take turns are about the same items, named after the first one's."""
    names = {field: name for name, field in named([field for question in questions for field in question])}
    starts = [field.columns[0].position for field in questions[0]]
    turns = [[bisect_right(starts, field.columns[0].position) - 1 for field in question] for question in questions]
    in_turn = len(questions) > 1 and all(min(own) >= 0 and len(set(own)) == len(own) for own in turns)
    titles = [shorten(wording(question), LONGEST_NAME, placeholder="") for question in questions]
    asked = []
    for question, title, own in zip(questions, titles, turns, strict=True):
        items = [questions[0][turn] for turn in own] if in_turn else question
        texts_differ = len({field.text for field in items}) == len(items)
        name = title if title and titles.count(title) == 1 else names[question[0]] if len(questions) > 1 else "rating"
        for field, item in zip(question, items, strict=True):
            text = constant(sheet, item.text) if texts_differ else None
            asked.append(Asked(name, field, {"item": constant(sheet, names[item]), "text": text}))
    return asked


def looped(sheet: Sheet, fields: Sequence[Field]) -> list[Asked]:
    """Qualtrics' Loop & Merge calls the question Q5 about the second item 2_Q5."""
    parts = {field: found.groups() for field in fields if (found := LOOP.fullmatch(field.name))}
    if not parts or min(len(set(side)) for side in zip(*parts.values(), strict=True)) < 2:
        return []
    return [Asked(question, field, {"item": constant(sheet, item)}) for field, (item, question) in parts.items()]


def in_grids(sheet: Sheet, fields: Sequence[Field]) -> list[Asked]:
    """Several grids with the same rows: a grid for each item, or else one for each question."""
    grids: dict[tuple[str, str], dict[str, Field]] = {}
    for field in fields:
        if found := GRID_ROW.fullmatch(field.text):
            stem, row = filter(None, found.groups())
            name = stem if field.name == field.text else field.name.rpartition("_")[0] or stem
            grids.setdefault((name, stem), {})[row] = field
    rows, count = max(
        Counter(map(tuple, grids.values())).items(), key=lambda pair: len(pair[0]) * pair[1], default=((), 0)
    )
    if min(len(rows), count) < 2 or 2 * len(rows) * count <= len(fields):
        return []
    grids = {key: grid for key, grid in grids.items() if tuple(grid) == rows}
    stems = {stem for _, stem in grids}
    are_labels = 2 * sum(fold(row) in EMOTIONS or bool(JUDGED.fullmatch(words(row))) for row in rows) > len(rows)
    are_short = max(len(row.split()) for row in rows) < min(len(stem.split()) for stem in stems)
    is_item_each = len(stems) == 1 or are_labels or (are_short and count >= len(rows))
    if len(stems) > 1 and not are_labels:
        warn(
            f"{sheet.name}: the grids' rows, such as {listing(rows, 2)}, were taken for "
            f"{'questions' if is_item_each else 'items'}. If they are not, choose one question with {option('answer')}."
        )
    asked = []
    for (name, stem), grid in grids.items():
        for row, field in grid.items():
            if is_item_each:
                text = constant(sheet, stem) if len(stems) == count else None
                asked.append(Asked(row, field, {"item": constant(sheet, name), "text": text}))
            else:
                asked.append(Asked(name, field, {"item": constant(sheet, row), "text": constant(sheet, row)}))
    return asked
