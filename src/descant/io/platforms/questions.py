"""Turns the questions that a platform's reader found into answers, whichever kind each one is."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from dataclasses import field as default
from enum import StrEnum

import polars as pl

from descant.core.errors import InputError, option, warn
from descant.io.files.cells import JOINT, NO_NUMBER, as_numbers, blank, is_one_of
from descant.io.files.sheet import Sheet, listing, named_after
from descant.io.files.splitting import OFFSETS
from descant.io.files.titles import words
from descant.io.layouts.columns import varies
from descant.io.layouts.fields import SAMPLE, Field, answered, closed
from descant.io.layouts.marks import text_cells
from descant.io.layouts.rows import Part
from descant.io.layouts.table import constant
from descant.io.options import Request

TYPED = re.compile(r"\b(rationale|explanation|justification|comments?|feedback|notes?|remarks?|text ?(box|area))\b")
RECORDED = re.compile(r"\b(time(stamp)?s?|duration|elapsed|ms|secs?|seconds|user ?agent|browser|ip|id|clicks)\b")
SHAPES = r"""^\s*\[?\s*\{.*["'](?:x|x1|left|points)["']\s*:"""
# Their ends are times, or paths into a document.
REGIONS = r"""["'](?:channel|startOffset)["']\s*:|["']end["']\s*:\s*["']?\d+\.\d*[1-9]"""
# With fewer answers than this, repeats cannot show which are choices.
FEW_ANSWERS = 8
SENTENCE_WORDS = 8
# `closed` keeps free text where there is nothing else.
PLAINLY_CLOSED = Field("", (), pl.Series(["0"]))


class Holds(StrEnum):
    CHOICES = "choices"
    RATINGS = "ratings"
    TEXT = "free text"
    HIGHLIGHTS = "highlights"
    COMPARISONS = "comparisons"
    UNLISTED = "comparisons whose items the file does not list in order"
    RANKINGS = "rankings"
    REGIONS = "regions of a recording or a web page"
    DRAWINGS = "drawings"
    FOLLOW_UPS = "questions about each choice"
    HIDDEN = "hidden fields"


@dataclass(frozen=True, eq=False)
class Asked:
    """A question as each row has it once. One that is asked of several items in a row is asked several times."""

    question: str
    field: Field
    about: Part = default(default_factory=dict)  # what differs from one time to the next, such as the item
    holds: Holds | None = None  # if the platform says


def each_once(fields: Sequence[Field]) -> list[Asked]:
    return [Asked(field.name, field) for field in fields]


def answers(
    sheet: Sheet, request: Request, asked: Sequence[Asked], about: Part, none_if: str = "", named: bool = False
) -> list[Part]:
    """The parts of `Rows`. A blank is 'none of these' in a question with a cell that matches `none_if`.

    A lone question has no name, and neither have scales alone, which are the labels of one question. They are `named`
    all the same where a file has only the questions that were answered in it, since the next file may have more.
    """
    questions: dict[str, list[Asked]] = {}
    for once in asked:
        questions.setdefault(once.question, []).append(once)
    pooled = {name: pool(name, times) for name, times in questions.items()}
    told = {name: times[0].holds for name, times in questions.items()}
    hidden = [name for name, times in questions.items() if not told[name] and is_hidden(times[0], about)]
    if not request.answer and any(field.sample for name, field in pooled.items() if name not in hidden):
        told |= dict.fromkeys(hidden, Holds.HIDDEN)
    kinds = readable(sheet, request, pooled, told, named)
    named = named or (len(kinds) > 1 and set(kinds.values()) != {Holds.RATINGS})
    parts = []
    for name, holds in kinds.items():
        has_none = none_if and any(once.field.cells.str.contains(none_if).any() for once in questions[name])
        for once in questions[name]:
            part = about | once.about | {"question": constant(sheet, name) if named else None}
            if holds == Holds.COMPARISONS:  # its columns are complete, and the row's text is no member's
                given, own = about.get("reason"), once.about.get("reason")
                reason = own if given is None else given if own is None else given.fill_null(own)
                parts.append(part | {"labels": sheet.get(), "text": None, "media": None, "reason": reason})
                continue
            said = answered(once.field.cells, part.get("reason"), "^" if has_none else "")
            parts.append(part | said | READERS[holds](sheet, once, part))
    return parts


def with_the_rest(sheet: Sheet, parts: list[Part], about: Part) -> list[Part]:
    """Adds the rows that no part shows, so that they are counted under their reasons."""
    shown = pl.DataFrame({str(n): part["shown"] for n, part in enumerate(parts)})
    reason = answered(sheet.get(), about.get("reason"))["reason"]
    is_rest = ~shown.select(pl.any_horizontal(pl.all())).to_series()
    return [*parts, about | {"question": parts[0]["question"], "shown": is_rest, "reason": reason}]


def as_ratings(sheet: Sheet, once: Asked, part: Part) -> Part:
    value = named_after(as_numbers(once.field.cells), once.field.columns)
    is_word = value.is_null() & ~is_one_of(once.field.cells, NO_NUMBER)
    for row in sheet.rows.filter(is_word).head(1):
        raise InputError(f"{sheet.name}, row {row}: the rating for {once.question!r} is not a number. Fix the cell.")
    reason = answered(value, part.get("reason"))["reason"]
    label = constant(sheet, once.question)
    return {"labels": sheet.get(), "label": label, "value": value, "sitting": sheet.rows, "reason": reason}


def as_highlights(sheet: Sheet, once: Asked, part: Part) -> Part:
    """Work that was handed in without a span marks nothing."""
    cells = once.field.cells
    return {"labels": cells.set(blank(cells) | (cells == JOINT), "[]"), "reason": part.get("reason")}


def as_free_text(sheet: Sheet, once: Asked, part: Part) -> Part:
    """Label Studio wraps what was typed in a list of objects."""
    cells = once.field.cells
    typed = cells.set(~cells.str.contains(r'^\[?\{"text"').fill_null(False), None).str.json_path_match("$..text[0]")
    return {"labels": text_cells(typed.fill_null(cells.str.strip_suffix(JOINT)))}


# What each kind that descant reads adds to a cell's labels.
READERS: dict[Holds, Callable[[Sheet, Asked, Part], Part]] = {
    Holds.CHOICES: lambda *_: {},
    Holds.RATINGS: as_ratings,
    Holds.HIGHLIGHTS: as_highlights,
    Holds.TEXT: as_free_text,
}


def is_hidden(once: Asked, about: Part) -> bool:
    """A form also sends what its page recorded, and the item's own id, which is the same from everyone."""
    item, cells = (about | once.about).get("item"), once.field.cells
    if RECORDED.search(words(once.question)) and len(words(once.question).split()) <= 3:
        return True
    if item is None or not cells.str.contains(r"\d").all(ignore_nulls=False) or once.field.numbers:
        return False
    return 1 < cells.n_unique() == item.n_unique() <= len(cells) - FEW_ANSWERS and not varies(item, cells)


def pool(name: str, times: Sequence[Asked]) -> Field:
    each = max(SAMPLE // len(times), 20)
    return Field(name, (), pl.concat(once.field.cells.drop_nulls().head(each) for once in times))


def readable(
    sheet: Sheet, request: Request, pooled: dict[str, Field], told: dict[str, Holds | None], named: bool
) -> dict[str, Holds]:
    """What each question holds. Those of a kind that is not read are named, and left out."""
    used = {name: field for name, field in pooled.items() if field.sample}
    if not used:
        if pooled and (request.answer or request.among_others):
            return {next(iter(pooled)): Holds.CHOICES}
        raise no_answers(sheet)
    found = {name: told[name] or structure(field) for name, field in used.items()}
    ends = [
        [name for name in used if told[name] != Holds.COMPARISONS and end in words(name).split()]
        for end in ("best", "worst")
    ]
    if all(ends) and not request.answer:
        found |= dict.fromkeys(ends[0] + ends[1], Holds.UNLISTED)
    unknown = [used[name] for name, holds in found.items() if not holds]
    if not request.answer and len(used) > 1:
        are_closed = closed([*unknown, PLAINLY_CLOSED])
        typed = [field.name for field in unknown if field not in are_closed or looks_typed(field)]
        found |= dict.fromkeys(typed if len(typed) < len(used) else (), Holds.TEXT)
    # Free text is mostly an aside, and highlights beside labels often another task, so both wait to be named.
    has_labels = any(holds in (None, Holds.CHOICES, Holds.RATINGS) for holds in found.values())
    wanted = {*READERS, Holds.COMPARISONS} - (
        set() if request.answer else {Holds.TEXT, *[Holds.HIGHLIGHTS] * has_labels}
    )
    alone = sum(holds is None or holds in wanted for holds in found.values()) == 1
    kinds = {name: decided(holds, used[name], request, alone, named) for name, holds in found.items()}
    left = "; ".join(
        f"{holds} ({listing(names)})"
        for holds in Holds
        if holds not in wanted and (names := [name for name in kinds if kinds[name] == holds])
    )
    is_nameable = any(holds in READERS.keys() - wanted for holds in kinds.values())
    advice = f" Highlights and free text are read if {option('answer')} names them." * is_nameable
    kinds = {name: holds for name, holds in kinds.items() if holds in wanted}
    if not kinds:
        raise InputError(f"{sheet.name} holds only {left}, and nothing that descant reads.{advice}")
    if left:
        warn(f"{sheet.name}: these are not read, and were set aside: {left}.{advice}")
    return kinds


def no_answers(sheet: Sheet) -> InputError:
    titles = listing(column.title for column in sheet.columns)
    return InputError(
        f"{sheet.name} holds no answers. Its columns are {titles}. "
        f"Check what was exported, or name the answers with {option('answer')}."
    )


def structure(field: Field) -> Holds | None:
    if field.cells.str.contains(SHAPES).any():
        return Holds.DRAWINGS
    if field.cells.str.contains(OFFSETS).any():
        return Holds.REGIONS if field.cells.str.contains(REGIONS).any() else Holds.HIGHLIGHTS
    lists = field.cells.filter(field.cells.str.contains(f"{JOINT}.+{JOINT}.+{JOINT}"))
    is_reordered = lists.n_unique() > 1 == lists.str.split(JOINT).list.sort().n_unique()
    return Holds.RANKINGS if is_reordered and len(lists) == len(field.cells) > 2 else None


def looks_typed(field: Field) -> bool:
    """What `closed` cannot see: a title that says so, or sentences among a few answers."""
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
