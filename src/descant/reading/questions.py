"""Tells a file's questions apart, and asks which one is meant."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile
from shlex import quote

import polars as pl

from descant.errors import InputError
from descant.reading.cells import JOINT, as_text, blank, parts, ticked
from descant.reading.columns import Aliases, matches
from descant.reading.rows import SKIPPED
from descant.reading.sheet import Column, Sheet, listing
from descant.scheme import fold

MOST_LISTED = 20
# A column is judged by this many of its cells.
SAMPLE = 2_000


@dataclass(frozen=True, eq=False)
class Field:
    """A question as it was asked once: one column, or one for each checkbox. A null cell is no answer."""

    name: str
    columns: tuple[Column, ...]
    cells: pl.Series
    text: str = ""

    @classmethod
    def plain(cls, sheet: Sheet, column: Column, name: str = "", text: str = "") -> "Field":
        cells = sheet.text(column)
        return cls(name or column.title or column.key, (column,), cells.set(blank(cells), None), text)

    @classmethod
    def checkboxes(cls, sheet: Sheet, name: str, options: dict[Column, str]) -> "Field":
        """A row in which no box says either yes or no was not asked, unless that is how the file says no."""
        boxes = pl.DataFrame([ticked(sheet[column]) for column in options])
        empty = pl.DataFrame([blank(sheet[column]) for column in options])
        says_no = any((~box & ~gap).any() for box, gap in zip(boxes, empty, strict=True))
        unasked = empty.select(pl.all_horizontal(pl.all()) & says_no).to_series()
        return cls(name, tuple(options), join_ticks(boxes, options.values()).set(unasked, None))

    def choices(self) -> set[str]:
        return {fold(part) for part in parts(self.cells.unique().sort().head(SAMPLE)).unique()} - {"-"}


Question = Sequence[Field]


def join_ticks(boxes: pl.DataFrame, labels: Iterable[str | pl.Series]) -> pl.Series:
    named = [pl.when(pl.nth(n)).then(pl.lit(label)) for n, label in enumerate(labels)]
    return boxes.select(pl.concat_str(named, separator=JOINT, ignore_nulls=True) + JOINT).to_series()


def answered(cells: pl.Series, reason: pl.Series | None = None, none_if: str = "") -> dict[str, pl.Series]:
    """Labels and reason for a question that was shown. A blank is a skip, or 'none of these' if any cell matches."""
    gaps = blank(cells)
    if none_if and as_text(cells).str.contains(none_if).any():
        gaps = gaps & False
    skips = pl.repeat(None, len(cells), dtype=pl.String, eager=True).set(gaps, SKIPPED)
    return {"labels": cells, "reason": skips if reason is None else reason.fill_null(skips)}


def radio_gaps(cells: pl.Series) -> pl.Series:
    """Where no one ever ticked two boxes they are radio buttons, and none ticked is a skip."""
    is_radio = not cells.str.contains(f"{JOINT}.").any()
    return cells.set(cells == JOINT, None) if is_radio else cells


def closed(fields: Iterable[Field]) -> list[Field]:
    """Without the fields that no one answered and those of free text, unless there are no others."""
    used = [field for field in fields if field.cells.null_count() < len(field.cells)]
    if len(used) < 2:
        return used
    written = [parts(field.cells.drop_nulls().head(SAMPLE)) for field in used]
    pooled = pl.concat(written)
    unlike_any = pooled.is_unique() & pooled.str.contains(r"\pL")
    ends = accumulate(map(len, written))
    lonely = [unlike_any[end - len(own) : end].sum() for own, end in zip(written, ends, strict=True)]
    return [
        field for field, own, n in zip(used, written, lonely, strict=True) if len(own) < 8 or 2 * n <= len(own)
    ] or used


def group(fields: Sequence[Field]) -> list[Question]:
    """Fields are one question if they have one wording, or like choices and nothing in their wording against it."""
    worded: dict[str, list[Field]] = {}
    for field in fields:
        worded.setdefault(re.sub(r"\s*\[.*\]$", "", fold(field.text or field.name)), []).append(field)
    questions: list[tuple[str, bool, set[str], list[Field]]] = []
    for wording, same in worded.items():
        choices, repeated = set().union(*(field.choices() for field in same)), len(same) > 1
        for other, other_repeated, known, members in questions[:MOST_LISTED]:
            alike = 2 * len(shared_start([wording, other])) > min(len(wording), len(other))
            if 2 * len(choices & known) >= min(len(choices), len(known)) and (
                alike or not (repeated or other_repeated)
            ):
                known |= choices
                members += same
                break
        else:
            questions.append((wording, repeated, choices, same))
    return [members for *_, members in questions]


def shared_start(texts: Sequence[str]) -> str:
    pairs = zip(min(texts), max(texts), strict=False)
    return "".join(letter for letter, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def only(sheet: Sheet, questions: Sequence[Question], aliases: Aliases | None = None, advice: str = "") -> Question:
    if not questions:
        titles = listing(column.title for column in sheet.columns)
        raise InputError(
            f"{sheet.name} has no labels column, or no answers in it. Its columns are {titles}. Name it with --answer."
        )
    if len(questions) == 1:
        return questions[0]
    lines = [f"{sheet.name} holds {len(questions):,} questions. Choose one with --answer, in any command:"]
    for question in sorted(questions, key=len, reverse=True)[:MOST_LISTED]:
        first, times = question[0], f" and {len(question) - 1:,} more like it" if len(question) > 1 else ""
        options = " ".join(f"--answer {quote(pattern)}" for pattern in patterns_for(sheet, question, aliases))
        lines.append(f"  {listing([first.text or first.name])}{times}, answered {listing(sorted(first.choices()), 4)}")
        lines.append(f"    descant convert {quote(sheet.name)} {options}")
    raise InputError("\n".join([*lines, advice]).rstrip())


def patterns_for(sheet: Sheet, question: Question, aliases: Aliases | None) -> list[str]:
    """The shortest way to name just this question."""
    columns = sorted((column for field in question for column in field.columns), key=lambda column: column.position)
    texts, names = [field.text for field in question], [field.name for field in question]
    for pattern in (names[0], shared_start(texts)[:40].rstrip() + "*", shared_start(names) + "*", texts[0]):
        if pattern.strip("*") and matches(sheet, pattern, aliases) == columns:
            return [pattern]
    spans: list[list[int]] = []
    for column in columns:
        if spans and spans[-1][1] == column.position - 1:
            spans[-1][1] += 1
        else:
            spans.append([column.position] * 2)
    return [f"col{first}" if first == last else f"col{first}-col{last}" for first, last in spans]
