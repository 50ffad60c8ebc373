"""The parts that a general table's columns play: item, annotator, details and answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from descant.io.files.sheet import Column, Sheet, plain
from descant.io.layouts.columns import (
    ANNOTATOR,
    ANSWER,
    ITEM,
    TEXT,
    annotator_column,
    item_columns,
    item_key,
    select,
    varies,
)
from descant.io.layouts.fields import Field, closed
from descant.io.options import Request

# Not answers, unless --answer says so.
ASIDE = re.compile(
    r"|unnamed:0|index|notes?|comments?|remarks?|timestamp|date|gold(label)?|truth|majority|consensus|final(label)?"
)
NUMBERED = re.compile(r"(.*?)\.?(\d+)")


@dataclass(frozen=True, eq=False)
class Table:
    """A sheet, and the parts that its columns play."""

    sheet: Sheet
    request: Request

    @cached_property
    def item(self) -> list[Column]:
        return item_columns(self.sheet, self.request, *ITEM, *TEXT)

    @cached_property
    def annotator(self) -> Column | None:
        return annotator_column(self.sheet, self.request, *ANNOTATOR)

    @cached_property
    def details(self) -> dict[str, Column]:
        names = ("seconds", "order", "media", "document", "position", "speaker")
        found = {name: self.sheet.find(name) for name in names} | {"text": self.sheet.find(*TEXT)}
        return {role: column for role, column in found.items() if column and column not in self.chosen}

    @cached_property
    def chosen(self) -> list[Column]:
        taken = {*self.item, self.annotator}
        free = {column: () for column in self.sheet.columns if column not in taken}
        return select(self.sheet, self.request.answer, "--answer", free)

    @cached_property
    def spare(self) -> list[Column]:
        taken = {*self.item, self.annotator, self.sheet.find(*ANNOTATOR), *self.details.values()}
        return [column for column in self.sheet.columns if column not in taken and not ASIDE.fullmatch(column.plain)]

    @cached_property
    def fields(self) -> list[Field]:
        fields = [Field.plain(self.sheet, column) for column in self.chosen or self.spare]
        return fields if self.chosen else closed(fields)

    @cached_property
    def boxes(self) -> list[Column]:
        """Here and below most cells decide, so that a slip is pointed out and its column is not passed over."""
        return [field.columns[0] for field in self.fields if field.ticks > 0.5]

    @cached_property
    def numeric(self) -> list[Column]:
        return [field.columns[0] for field in self.fields if field.numbers > 0.5]

    @cached_property
    def pairs(self) -> list[tuple[Column, Column]]:
        """Columns such as item1 and label1."""

        def numbered(stems: Sequence[str]) -> dict[str, Column]:
            found: dict[str, dict[str, Column]] = {}
            for column in self.sheet.columns:
                if parts := NUMBERED.fullmatch(column.plain):
                    found.setdefault(parts[1], {})[parts[2]] = column
            return next((found[plain(stem)] for stem in stems if plain(stem) in found), {})

        def stems(patterns: Sequence[str]) -> list[str]:
            return [pattern.rstrip("*?") for pattern in patterns if pattern.endswith(("*", "?"))]

        items = numbered(stems(self.request.item) if self.request.item else (*ITEM, *TEXT))
        answers = numbered(stems(self.request.answer) if self.request.answer else ANSWER)
        return [(items[number], answers[number]) for number in items] if items.keys() == answers.keys() else []

    def who(self) -> dict[str, pl.Series | None]:
        return {"annotator": self.sheet[self.annotator] if self.annotator else None}

    def what(self) -> dict[str, pl.Series | None]:
        """The item, and the details that the sheet has."""
        sheet, item = self.sheet, item_key(self.sheet, self.item)
        found: dict[str, pl.Series | None] = {"item": item}
        for role, column in self.details.items():
            if role in ("seconds", "order"):
                found[role] = numbers = sheet.numbers(column)
                if role == "order":
                    sheet.refuse((numbers % 1 != 0) | (numbers.abs() >= 2**31), column, "is not a question's number.")
            elif role in ("text", "media") or not varies(item, sheet[column]):
                found[role] = sheet.text(column)
        return found
