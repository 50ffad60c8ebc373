"""Tells a file's questions apart, and asks which one is meant."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from dataclasses import field as default
from enum import StrEnum
from functools import cached_property
from itertools import islice, takewhile
from operator import attrgetter
from typing import Self

import numpy as np
import polars as pl

from descant.core.errors import InputError, option
from descant.core.phrases import quoted
from descant.core.scheme import fold
from descant.io.ambiguity import Ambiguous
from descant.io.files.cells import BIT, FALSE, JOINT, NO_NUMBER, TRUE, as_numbers, as_text, blank, ticked
from descant.io.files.sheet import Column, Sheet, named_after
from descant.io.files.titles import RATED, words
from descant.io.layouts.columns import Aliases, matches
from descant.io.layouts.evidence import MOST_CLASSES, all_blank
from descant.io.layouts.rows import SKIPPED, Part

MOST_LISTED = 20
# A column is judged by this many of its cells.
SAMPLE = 2_000
# With fewer answers than this, repeats cannot show which are choices.
FEW_ANSWERS = 8
NOTHING = pl.Series([None], dtype=pl.String)
REMARKS = re.compile(r"(?i)(?:(?:any|other|optional|worker)[ _]?)?(?:comments?|feedback|notes?|remarks?)\??")
CLASSES = re.compile(r"\b(labels?|class|category|code|emotions?|topic)\b")
QUALITY = re.compile(r"\w{3}(ness|ity|[ae]nc[ey]|acy)$")  # offensiveness, toxicity, fluency
NUMBER = re.compile(r"[-+−]?[\d.,]*\d\.?(?:e[-+]?\d+)?")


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
class Field:
    """A question as it was asked once: one column, or one for each checkbox. A null cell is no answer."""

    name: str
    columns: tuple[Column, ...]
    cells: pl.Series
    text: str = ""
    holds: Holds | None = None  # if the platform says
    # What differs from one time to the next where a row has the question several times, such as the item.
    about: Part = default(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "cells", named_after(self.cells, self.columns))

    @classmethod
    def plain(cls, sheet: Sheet, column: Column, name: str = "", text: str = "", holds: Holds | None = None) -> Self:
        cells = sheet.text(column)
        return cls(name or column.title or column.key, (column,), cells.zip_with(~blank(cells), NOTHING), text, holds)

    @classmethod
    def checkboxes(cls, sheet: Sheet, name: str, options: dict[Column, str]) -> Self:
        """A row in which no box says either yes or no was not asked, unless that is how the file says no."""
        boxes, ticks = [sheet[column] for column in options], [ticked(sheet[column]) for column in options]
        says_no = any((~tick & ~blank(box)).any() for box, tick in zip(boxes, ticks, strict=True))
        return cls(name, tuple(options), join_ticks(ticks, options.values()).set(all_blank(boxes) & says_no, None))

    @property
    def column(self) -> Column:
        return self.columns[0]

    @cached_property
    def sample(self) -> Counter[str]:
        """Some of the answers, folded. Python judges a short column much sooner than polars can."""
        folded: Counter[str] = Counter()
        for cell, n in Counter(self.cells.drop_nulls().head(SAMPLE).to_list()).items():
            folded[fold(re.sub(f"[\n{JOINT}]", "|", cell))] += n
        return folded

    @cached_property
    def choices(self) -> Counter[str]:
        """What lies between any separators, since the field's own is not known yet."""
        parts: Counter[str] = Counter()
        for cell, n in self.sample.items():
            parts.update(dict.fromkeys({part.strip() for part in re.split("[|;,]", cell)} - {"", "-"}, n))
        return parts

    @property
    def ticks(self) -> float:
        """The share of its answers that say ticked or unticked."""
        said = (n for cell, n in self.sample.items() if cell in TRUE or cell in FALSE or re.match(BIT, cell))
        return sum(said) / max(self.sample.total(), 1)

    @property
    def numbers(self) -> float:
        """The share of its answers that are numbers."""
        said = {cell: n for cell, n in self.sample.items() if cell not in NO_NUMBER}
        return sum(n for cell, n in said.items() if NUMBER.fullmatch(cell)) / max(sum(said.values()), 1)

    @property
    def has_sentences(self) -> bool:
        return 2 * sum(n for cell, n in self.sample.items() if cell.count(" ") >= 3) > self.sample.total()

    @property
    def is_prose(self) -> bool:
        """Sentences that seldom repeat."""
        return self.has_sentences and 2 * len(self.sample) > self.sample.total()

    def is_scale(self, alone: bool = False) -> bool:
        """Whether it holds ratings. A file's only column of a few numbers holds classes, unless its title says so."""
        points = [cell for cell in self.sample if NUMBER.fullmatch(cell)]
        if self.numbers <= 0.9 or any(re.fullmatch(r"\d+(,\d+){2,}|0\d+", cell) for cell in points):
            return False
        title = words(self.name)
        if RATED.search(title) or (QUALITY.search(title) and len(points) > 2):
            return not set(points) <= {"0", "1"}
        if len(points) > 3 and len([cell for cell in points if cell.startswith("-")]) > 1:  # -1 alone may be a code
            return True
        if CLASSES.search(title):
            return len(points) > MOST_CLASSES and any("." in cell for cell in points)
        return len(points) > (MOST_CLASSES if alone else 2)

    def shares_labels(self, other: "Field") -> bool:
        shared = len(self.choices.keys() & other.choices.keys())
        return 2 * shared >= max(len(self.choices), len(other.choices)) > 0

    def is_like(self, other: "Field") -> bool:
        """Whether the two could be answers of one kind: with the same labels, or numbers of the same size."""
        if min(self.numbers, other.numbers) <= 0.9 or self.shares_labels(other):
            return self.shares_labels(other)
        low, high = sorted(np.abs(as_numbers(f.cells).drop_nulls().to_numpy()).max(initial=0) for f in (self, other))
        return bool(high <= 2 * low)


def join_ticks(ticks: Iterable[pl.Series], labels: Iterable[str | pl.Series]) -> pl.Series:
    named = [pl.when(tick).then(pl.lit(label)) for tick, label in zip(ticks, labels, strict=True)]
    return pl.select(pl.concat_str(named, separator=JOINT, ignore_nulls=True) + JOINT).to_series()


def answered(cells: pl.Series, reason: pl.Series | None = None, none_if: str = "") -> Part:
    """Labels and reason for a question that was shown. A blank is a skip, or 'none of these' if any cell matches."""
    gaps = blank(cells)
    if none_if and as_text(cells).str.contains(none_if).any():
        gaps = gaps & False
    skips = pl.repeat(None, len(cells), dtype=pl.String, eager=True).set(gaps, SKIPPED)
    return {"labels": cells, "reason": skips.alias("") if reason is None else reason.fill_null(skips)}


def rated(label: pl.Series, value: pl.Series) -> Part:
    return {"label": label, "value": value, "reason": answered(value)["reason"] if value.has_nulls() else None}


def free_text(fields: Sequence[Field]) -> set[Field]:
    """The fields of remarks, and those whose answers seldom come again, in them or in any other."""
    pooled: Counter[str] = Counter()
    for field in fields:
        pooled.update(field.choices)

    def is_free(field: Field) -> bool:
        lonely = [part for part in field.choices if pooled[part] == 1 and not NUMBER.fullmatch(part)]
        # A stock remark may fill most cells.
        typed = sum(part.count(" ") >= 3 for part in lonely)
        is_typed = typed >= FEW_ANSWERS and len(field.choices) < 2 * typed
        return FEW_ANSWERS <= field.choices.total() < 2 * len(lonely) or is_typed or bool(REMARKS.fullmatch(field.name))

    return set(filter(is_free, fields))


def closed(fields: Iterable[Field]) -> list[Field]:
    """Without the fields that no one answered and those of free text, unless there are no others."""
    used = [field for field in fields if field.sample]
    free = free_text(used)
    return [field for field in used if field not in free] or used


def group(fields: Sequence[Field], overlap: float = 0.5) -> list[list[Field]]:
    """Fields are one question if they have one wording, or this share of their choices and no wording against it."""
    worded: dict[str, list[Field]] = {}
    for field in fields:
        worded.setdefault(re.sub(r"\s*\[.*\]$", "", fold(field.text or field.name)), []).append(field)
    choices = {wording: set().union(*(field.choices for field in same)) for wording, same in worded.items()}

    def is_like(one: str, other: str) -> bool:
        shared = len(choices[one] & choices[other])
        if not shared or shared < overlap * min(len(choices[one]), len(choices[other])):
            return False
        is_repeated = max(len(worded[one]), len(worded[other])) > 1
        return not is_repeated or 2 * len(shared_start([one, other])) > min(len(one), len(other))

    questions: dict[str, list[Field]] = {}
    for wording in sorted(worded, key=lambda wording: -len(choices[wording])):
        first = next((first for first in islice(questions, MOST_LISTED) if is_like(wording, first)), wording)
        choices[first] |= choices[wording]
        questions.setdefault(first, []).extend(worded[wording])
    position = attrgetter("column.position")
    return sorted((sorted(members, key=position) for members in questions.values()), key=lambda q: position(q[0]))


def shared_start(texts: Sequence[str]) -> str:
    pairs = zip(min(texts), max(texts), strict=False)
    return "".join(letter for letter, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def only(
    sheet: Sheet, questions: Sequence[list[Field]], aliases: Aliases | None = None, advice: str = ""
) -> list[Field]:
    if not questions:
        titles = quoted(column.title for column in sheet.columns)
        raise InputError(
            f"{sheet.name} has no labels column, or no answers in it. Its columns are {titles}. "
            f"Name it with {option('answer')}."
        )
    if len(questions) == 1:
        return questions[0]
    readings = {}
    for question in sorted(questions, key=len, reverse=True)[:MOST_LISTED]:
        first, times = question[0], f" and {len(question) - 1:,} more like it" if len(question) > 1 else ""
        choices = sum((field.choices for field in question[:MOST_LISTED]), Counter[str]()).most_common()
        meaning = f"{quoted([first.text or first.name])}{times}, answered {quoted(dict(choices), 4)}"
        readings[meaning] = {"answer": patterns_for(sheet, question, aliases)}
    raise Ambiguous(f"{sheet.name} holds {len(questions):,} questions. Choose one:", readings, advice)


def patterns_for(sheet: Sheet, question: Sequence[Field], aliases: Aliases | None) -> list[str]:
    """The shortest way to name just this question."""
    columns = sorted((column for field in question for column in field.columns), key=lambda column: column.position)
    texts, names = [field.text for field in question], [field.name for field in question]
    for pattern in (names[0], shared_start(texts)[:40].rpartition(" ")[0] + "*", shared_start(names) + "*", texts[0]):
        if pattern.strip("*") and next(matches(sheet, [pattern], aliases)) == columns:
            return [pattern]
    positions = np.array([column.position for column in columns])
    spans = np.split(positions, np.flatnonzero(np.diff(positions) != 1) + 1)
    return [f"col{span[0]}-col{span[-1]}" if len(span) > 1 else f"col{span[0]}" for span in spans]
