"""Turns the questions that a platform's reader found into answers, whichever kind each one is."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from descant.core.errors import InputError, option, warn
from descant.core.phrases import quoted
from descant.io.files.cells import JOINT, NO_NUMBER, as_numbers, blank, is_one_of
from descant.io.files.sheet import Sheet, named_after
from descant.io.files.splitting import OFFSETS
from descant.io.files.titles import words
from descant.io.layouts.evidence import all_blank, varies
from descant.io.layouts.fields import FEW_ANSWERS, SAMPLE, Field, Holds, answered, free_text, rated
from descant.io.layouts.marks import text_cells
from descant.io.layouts.rows import Part, Rows, constant
from descant.io.options import Request

TYPED = re.compile(r"\b(rationale|explanation|justification|comments?|feedback|notes?|remarks?|text ?(box|area))\b")
RECORDED = re.compile(r"\b(time(stamp)?s?|duration|elapsed|ms|secs?|seconds|user ?agent|browser|ip|id|clicks)\b")
SHAPES = r"""^\s*\[?\s*\{.*["'](?:x|x1|left|points)["']\s*:"""
# Their ends are times, or paths into a document.
REGIONS = r"""["'](?:channel|startOffset)["']\s*:|["']end["']\s*:\s*["']?\d+\.\d*[1-9]"""
SENTENCE_WORDS = 8


def read_fields(
    sheet: Sheet,
    request: Request,
    fields: Sequence[Field],
    about: Part,
    none_if: str = "",
    named: bool = False,
    unanswered: pl.Series | None = None,
    serial_items: bool = False,
    **facts: Any,
) -> Rows:
    """The fields of one name are one question, and `about` is what a row says of all its answers.

    A blank is 'none of these' in a question with a cell that matches `none_if`. A row with no answer at all is
    counted under its reason in `unanswered`, if it has one.

    A lone question has no name, and neither have scales alone, which are the labels of one question. They are `named`
    all the same where a file has only the questions that were answered in it, since the next file may have more.
    """
    questions = by_name(fields)
    kinds = readable(sheet, request, questions, about, named)
    named = named or (len(kinds) > 1 and set(kinds.values()) != {Holds.RATINGS})
    parts = []
    for name, holds in kinds.items():
        asked = about | {"question": constant(sheet, name) if named else None}
        has_none = none_if and any(field.cells.str.contains(none_if).any() for field in questions[name])
        for field in questions[name]:
            said = {"labels": field.cells} if has_none and holds == Holds.CHOICES else READERS[holds](sheet, field)
            parts.append(asked | field.about | said)
    if unanswered is not None:
        is_rest = all_blank(field.cells for name in kinds for field in questions[name]) & unanswered.is_not_null()
        parts.append(about | {"question": parts[0]["question"], "shown": is_rest, "reason": unanswered})
    if (status := about.get("reason")) is not None:
        for part in parts:  # what holds for the whole row comes first
            part["reason"] = status if part["reason"] is None else status.fill_null(part["reason"])
    return Rows.from_parts(sheet, *parts, serial_items=serial_items and not request.item, **facts)


def by_name(fields: Iterable[Field]) -> dict[str, list[Field]]:
    questions: dict[str, list[Field]] = {}
    for field in fields:
        questions.setdefault(field.name, []).append(field)
    return questions


def as_ratings(sheet: Sheet, field: Field) -> Part:
    value = named_after(as_numbers(field.cells), field.columns)
    for row in sheet.rows.filter(value.is_null() & ~is_one_of(field.cells, NO_NUMBER)).head(1):
        raise InputError(f"{sheet.name}, row {row}: the rating for {field.name!r} is not a number. Fix the cell.")
    return rated(constant(sheet, field.name), value) | {"labels": sheet.get(), "sitting": sheet.rows}


def as_highlights(sheet: Sheet, field: Field) -> Part:
    """Work that was handed in without a span marks nothing."""
    return {"labels": field.cells.set(blank(field.cells) | (field.cells == JOINT), "[]")}


def as_free_text(sheet: Sheet, field: Field) -> Part:
    """Label Studio wraps what was typed in a list of objects."""
    cells = field.cells
    typed = cells.set(~cells.str.contains(r'^\[?\{"text"').fill_null(False), None).str.json_path_match("$..text[0]")
    return answered(cells) | {"labels": text_cells(typed.fill_null(cells.str.strip_suffix(JOINT)))}


# The columns of `Rows` for each kind that descant reads.
READERS: dict[Holds, Callable[[Sheet, Field], Part]] = {
    Holds.CHOICES: lambda _, field: answered(field.cells),
    Holds.RATINGS: as_ratings,
    Holds.HIGHLIGHTS: as_highlights,
    Holds.TEXT: as_free_text,
    # The field brings its own columns, and the row's text is no member's.
    Holds.COMPARISONS: lambda sheet, _: {"labels": sheet.get(), "text": None, "media": None},
}


def pool(times: Sequence[Field]) -> Field:
    """Some answers from each time that a question was asked."""
    each = max(SAMPLE // len(times), 20)
    return replace(times[0], cells=pl.concat(field.cells.drop_nulls().head(each) for field in times))


def readable(
    sheet: Sheet, request: Request, questions: Mapping[str, Sequence[Field]], about: Part, named: bool
) -> dict[str, Holds]:
    """What each question holds. Those of a kind that is not read are named, and left out."""
    used = {name: field for name, times in questions.items() if (field := pool(times)).sample}
    if not used:
        if questions and (request.answer or request.among_others):
            return {next(iter(questions)): Holds.CHOICES}
        raise InputError(
            f"{sheet.name} holds no answers. Its columns are {quoted(column.title for column in sheet.columns)}. "
            f"Check what was exported, or name the answers with {option('answer')}."
        )
    found = {name: field.holds or structure(field) for name, field in used.items()}
    wanted = set(READERS)
    if not request.answer:
        hidden = [name for name in used if is_hidden(questions[name][0], about)]
        found |= dict.fromkeys(hidden if len(hidden) < len(used) else (), Holds.HIDDEN)
        best, worst = best_and_worst(field for field in used.values() if field.holds != Holds.COMPARISONS)
        found |= {field.name: Holds.UNLISTED for field in best + worst if best and worst}
        unknown = [used[name] for name, holds in found.items() if not holds]
        typed = free_text(unknown) | set(filter(looks_typed, unknown))
        found |= {field.name: Holds.TEXT for field in typed if len(typed) < len(used)}
        # Free text is mostly an aside, and highlights beside labels often another task, so both wait to be named.
        has_labels = any(holds in (None, Holds.CHOICES, Holds.RATINGS) for holds in found.values())
        wanted -= {Holds.TEXT, Holds.HIGHLIGHTS} if has_labels else {Holds.TEXT}
    left = {name: holds for name, holds in found.items() if holds and holds not in wanted}
    kept = {name: holds for name, holds in found.items() if name not in left}
    names = {kind: [name for name, holds in left.items() if holds == kind] for kind in Holds}
    listed = "; ".join(f"{kind} ({quoted(own)})" for kind, own in names.items() if own)
    is_nameable = any(holds in READERS for holds in left.values())
    advice = f" Highlights and free text are read if {option('answer')} names them." * is_nameable
    if not kept:
        raise InputError(f"{sheet.name} holds only {listed}, and nothing that descant reads.{advice}")
    if left:
        warn(f"{sheet.name}: these are not read, and were set aside: {listed}.{advice}")
    return {name: decided(holds, used[name], request, len(kept) == 1, named) for name, holds in kept.items()}


def best_and_worst(fields: Iterable[Field]) -> tuple[list[Field], list[Field]]:
    titles = {field: words(field.name).split() for field in fields}
    return [field for field in titles if "best" in titles[field]], [f for f in titles if "worst" in titles[f]]


def is_hidden(field: Field, about: Part) -> bool:
    """A form also sends what its page recorded, and the item's own id, which is the same from everyone."""
    item, cells, title = (about | field.about).get("item"), field.cells, words(field.name)
    if field.holds:
        return False
    if RECORDED.search(title) and len(title.split()) <= 3:
        return True
    if item is None or not cells.str.contains(r"\d").all(ignore_nulls=False) or field.numbers:
        return False
    return 1 < cells.n_unique() == item.n_unique() <= len(cells) - FEW_ANSWERS and not varies(item, cells)


def structure(field: Field) -> Holds | None:
    if field.cells.str.contains(SHAPES).any():
        return Holds.DRAWINGS
    if field.cells.str.contains(OFFSETS).any():
        return Holds.REGIONS if field.cells.str.contains(REGIONS).any() else Holds.HIGHLIGHTS
    lists = field.cells.filter(field.cells.str.contains(f"{JOINT}.+{JOINT}.+{JOINT}"))
    is_reordered = lists.n_unique() > 1 == lists.str.split(JOINT).list.sort().n_unique()
    return Holds.RANKINGS if is_reordered and len(lists) == len(field.cells) > 2 else None


def looks_typed(field: Field) -> bool:
    """What `free_text` cannot see: a title that says so, or sentences among a few answers."""
    total, is_titled = field.sample.total(), bool(TYPED.search(words(field.name)))
    if field.numbers > 0.5 or total >= FEW_ANSWERS:
        return is_titled and field.numbers <= 0.5 and 3 * len(field.sample) > total
    is_sentence = max(len(part.split()) for cell in field.sample for part in cell.split("|")) > SENTENCE_WORDS
    return is_titled or (is_sentence and len(field.sample) == total)


def decided(holds: Holds | None, field: Field, request: Request, alone: bool, named: bool) -> Holds:
    """Labels that the user named for a lone question are choices, even if they are numbers."""
    if holds and holds != Holds.RATINGS:
        return holds
    is_given = bool(request.scales.by_label) and (alone or len(field.sample) > 2)
    is_scale = field.numbers == 1 and (holds or is_given or field.is_scale(alone and not named))
    return Holds.RATINGS if is_scale and not (alone and request.scheme) else Holds.CHOICES
