"""Joins a platform's answers about the best and the worst, or a pair's winner, to the items that were shown."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from descant.core.errors import option, warn
from descant.io.files.cells import JOINT
from descant.io.files.sheet import Column, Sheet, listing
from descant.io.files.titles import words
from descant.io.layouts.comparisons import compared
from descant.io.platforms.questions import Asked, Holds

PLACE = re.compile(r"(?:(.*) )?(\d+|[a-h]|left|right)|(left|right) (.+)")
SELECTED = r"""["']selected["']\s*:\s*["'](\w+)"""


def members(sheet: Sheet, shown: Sequence[Column]) -> list[pl.Series]:
    """Columns whose titles give their order, such as text_a and text_b. Ids are preferred to texts."""
    series: dict[str, dict[str, Column]] = {}
    for column in shown:
        if found := PLACE.fullmatch(words(column.title.rpartition(".")[2])):
            series.setdefault(found[1] or found[4] or "", {})[found[2] or found[3]] = column
    stem = max(series, key=lambda stem: (len(series[stem]), stem.endswith("id")), default=None)
    places = {} if stem is None else series[stem]
    return [sheet.text(places[place]) for place in sorted(places, key=lambda place: (len(place), place))]


def with_comparison(sheet: Sheet, asked: Sequence[Asked], shown: Sequence[pl.Series]) -> list[Asked]:
    """The comparison alone, if it is clear which questions make it up. Otherwise the questions as they are."""
    best, worst = ([once for once in asked if end in words(once.question).split()] for end in ("best", "worst"))
    pairs = [once for once in asked if once.field.cells.str.contains(SELECTED).any()]
    if len(best) == len(worst) == 1 < len(shown) and best != worst:
        name, own = "best-worst", best + worst
        picks = [once.field.cells.str.strip_suffix(JOINT) for once in own]
    elif len(pairs) == 1 and len(shown) == 2:
        name, own = pairs[0].question, pairs
        picks = [pairs[0].field.cells.str.extract(SELECTED).replace("none", None)]
    else:
        return list(asked)
    about = own[0].about | compared(sheet, shown, picks[0], picks[1] if picks[1:] else None)
    if left := [once.question for once in asked if once not in own and once.field.sample]:
        warn(
            f"{sheet.name}: questions about a whole comparison, and not its items, were left out: {listing(left)}. "
            f"{option('answer')} chooses."
        )
    return [replace(own[0], question=name, about=about, holds=Holds.COMPARISONS)]
