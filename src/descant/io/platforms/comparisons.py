"""Joins a platform's answers about the best and the worst, or a pair's winner, to the items that were shown."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from descant.io.files.cells import JOINT
from descant.io.files.sheet import Column, Sheet
from descant.io.files.titles import words
from descant.io.layouts.comparisons import compared
from descant.io.layouts.fields import Field, Holds
from descant.io.platforms.common import name_left_out
from descant.io.platforms.questions import best_and_worst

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


def with_comparison(sheet: Sheet, fields: Sequence[Field], shown: Sequence[pl.Series]) -> list[Field]:
    """The comparison alone, if it is clear which questions make it up. Otherwise the questions as they are."""
    best, worst = best_and_worst(fields)
    pairs = [field for field in fields if len(shown) == 2 and field.cells.str.contains(SELECTED).any()]
    if len(best) == len(worst) == 1 < len(shown) and best != worst:
        name, own = "best-worst", best + worst
        about = compared(sheet, shown, *(field.cells.str.strip_suffix(JOINT) for field in own))
    elif len(pairs) == 1:
        name, own = pairs[0].name, pairs
        about = compared(sheet, shown, pairs[0].cells.str.extract(SELECTED).replace("none", None), None)
    else:
        return list(fields)
    if left := [field.name for field in fields if field not in own and field.sample]:
        name_left_out(sheet, "questions about a whole comparison, and not its items,", left)
    return [replace(own[0], name=name, about=own[0].about | about, holds=Holds.COMPARISONS)]
