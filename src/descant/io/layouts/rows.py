"""Answers as a long table that remembers where each came from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from descant.core.arrays import Bools, Ints
from descant.core.dataset import Account
from descant.core.errors import warn
from descant.io.files.sheet import Sheet

# Why a row was set aside, where the reason is not the platform's own word.
BLANK, SKIPPED, DUPLICATE = "blank", "skipped", "duplicate"
# Stands between the acceptable answers in a cell of gold.
ALTERNATIVE = "\x1e"


@dataclass(frozen=True, eq=False)
class Rows:
    """`table` has file, row, item, and labels or label and value. A file's row may give several answers, or none.

    It may also have annotator, seconds, order and even_round; the item's text, media, document, position and speaker;
    gold, the platform's right answer; record, which is equal for copies of one platform record; updated, which is
    larger in the later copy; sitting, which is equal for ratings given together; and reason, to set an answer aside.
    """

    table: pl.DataFrame
    names: tuple[str, ...]  # of the files
    read: int
    one_each: bool  # every row is one answer
    pattern: str | None = None  # what joins labels, if that is known
    serial_items: bool = False  # the platform made up the item ids, so they mean nothing in another export
    serial_annotators: bool = False  # so did descant the annotators'

    @classmethod
    def from_parts(cls, sheet: Sheet, *parts: Mapping[str, pl.Series | None], **facts: str | bool | None) -> Self:
        """Each part holds one answer for each of the sheet's rows. Those that are not `shown` are no answers at all."""
        tables = []
        for part in parts:
            columns = {name: cells for name, cells in part.items() if cells is not None}
            table = pl.DataFrame({"row": sheet.rows} | columns)
            tables.append(table.filter("shown").drop("shown") if "shown" in table else table)
        table = pl.concat(tables, how="diagonal_relaxed").with_columns(file=pl.lit(0, pl.UInt32))
        return cls(table, (sheet.name,), len(sheet), len(parts) == 1 and len(table) == len(sheet), **facts)  # type: ignore[arg-type]

    @property
    def name(self) -> str:
        return self.names[0] if len(self.names) == 1 else f"{self.names[0]} and {len(self.names) - 1} more"

    def where(self, chosen: Bools) -> str:
        """The file and row of the first chosen answer."""
        file, row = self.table.filter(chosen).select("file", "row").sort("file", "row").row(0)
        return f"{self.names[file]}, row {row}"

    def filter(self, chosen: Bools | pl.Expr) -> Self:
        return replace(self, table=self.table.filter(chosen))

    def take(self, answers: Ints) -> Self:
        return replace(self, table=self.table[answers], one_each=False)

    def set_aside(self, reason: pl.Expr) -> Self:
        """An answer keeps the first reason that it was given."""
        return replace(self, table=self.table.with_columns(reason=pl.coalesce(pl.col("^reason$"), reason)))

    def settle(self) -> tuple[Self, Account]:
        """The answers that count, and what became of each row. A row is kept if any of its answers is."""
        table = self.table
        if "reason" not in table:
            if self.one_each:
                return self, Account(self.read, self.read)
            table = table.with_columns(reason=pl.lit(None, pl.String))
        counts, reason = pl.col("reason").is_null(), pl.col("reason")
        fates = table.group_by("file", "row").agg(kept=counts.any(), reason=reason.min(), answers=(~counts).sum())
        lost = fates.filter(~pl.col("kept"))
        reasons = dict(lost["reason"].value_counts().iter_rows()) | {BLANK: self.read - len(fates)}
        if gaps := fates.filter("kept")["answers"].sum():
            warn(f"{self.name}: {gaps:,} skipped questions in rows that were kept count as no answer.")
        account = Account(self.read, len(fates) - len(lost), {why: n for why, n in sorted(reasons.items()) if n})
        return replace(self, table=table.filter(counts).drop("reason")), account


def reasons(sheet: Sheet, found: Mapping[str, pl.Series]) -> pl.Series:
    """For each row the first reason that holds, or null."""
    reason = pl.repeat(None, len(sheet), dtype=pl.String, eager=True)
    for why, holds in reversed(list(found.items())):
        reason = reason.set(holds.fill_null(False), why)
    return reason
