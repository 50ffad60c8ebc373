"""Answers as a long table that remembers where each came from."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, Self

import polars as pl

from descant.core.arrays import Bools, Ints
from descant.core.dataset import Account
from descant.core.errors import warn
from descant.io.files.cells import as_text
from descant.io.files.sheet import Column, Sheet
from descant.io.options import Request
from descant.kinds.comparison import MEMBERS

# Why a row was set aside, where the reason is not the platform's own word.
BLANK, SKIPPED, UNANNOTATED, DUPLICATE, STRAY = "blank", "skipped", "unannotated", "duplicate", "stray"
# The name of a question that needs none.
ONLY_QUESTION = "answer"
# Stands between the acceptable answers in a cell of gold.
ALTERNATIVE = "\x1e"
# What the account calls the columns that fill those of `Rows.table`.
ROLES = {"item": "item", "annotator": "annotator", "question": "question", "label": "question"}
ROLES |= {"labels": "answer", "value": "answer", "reason": "status"}
ROLES |= {"best": "answer", "worst": "answer", "even_round": "round"} | dict.fromkeys(MEMBERS, "shown")
ROLES |= {name: name for name in ("seconds", "order", "text", "media", "document", "position", "speaker", "gold")}

Part = dict[str, pl.Series | None]


class Blank(Enum):
    """What a blank cell of labels means, where that depends on the other cells."""

    NONE_OF_THESE = auto()
    NONE_UNLESS_RARE = auto()
    SKIP_UNLESS_SETS = auto()


@dataclass(frozen=True, eq=False)
class Rows:
    """`table` has file, row, item, and labels or label and value. A file's row may give several answers, or none.

    It may also have question, annotator, seconds, order and even_round; the item's text, media, document, position and
    speaker; gold, the platform's right answer; record, which is equal for copies of one platform record; updated, which
    is larger in the later copy; sitting, which is equal for ratings given together; and reason, to set an answer aside.
    """

    table: pl.DataFrame
    names: tuple[str, ...]  # of the files
    read: int
    one_each: bool  # every row is one answer
    pattern: str | None = None  # what joins labels, if that is known
    serial_items: bool = False  # the platform made up the item ids, so they mean nothing in another export
    serial_annotators: bool = False  # so did descant the annotators'
    blank: Blank = Blank.NONE_OF_THESE
    questions: tuple[str, ...] = ()  # in the file's order
    # The columns of the sheet that each role took.
    taken: Mapping[str, tuple[Column, ...]] = field(default_factory=dict)
    # Reads further batches of the file in the same way. None if it has to be seen whole.
    repeatable: Request | None = None
    merged: int = 0  # rows besides those read, which are part of another row's answer
    are_spans: bool = False  # the cells are highlights, even if every one is empty
    # These are for the account and the codebook.
    left_out: Mapping[str, int] = field(default_factory=dict)  # rows besides those read, by reason
    columns: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)
    id_types: Mapping[str, pl.DataType] = field(default_factory=dict)

    @classmethod
    def from_parts(cls, sheet: Sheet, *parts: Mapping[str, pl.Series | None], **facts: Any) -> Self:
        """Each part holds one answer for each of the sheet's rows. Those that are not `shown` are no answers at all.

        A series that is named after columns of the sheet (see `Sheet.sources`) accounts for them.
        """
        tables, taken = [], {role: dict[Column, None]() for role in ROLES.values()}
        for part in parts:
            columns = {name: cells for name, cells in part.items() if cells is not None}
            for name in filter(ROLES.__contains__, columns):
                taken[ROLES[name]] |= dict.fromkeys(sheet.sources(columns[name]))
            table = pl.DataFrame({"row": sheet.rows} | columns)
            tables.append(table.filter("shown").drop("shown") if "shown" in table else table)
        table = pl.concat(tables, how="diagonal_relaxed").with_columns(file=pl.lit(0, pl.UInt32))
        if table.is_empty():  # it shows no questions, and must not make the other files' rows need one
            table = table.drop("^question$")
        if "question" in table:
            facts["questions"] = tuple(as_text(table["question"].unique(maintain_order=True)).drop_nulls())
        facts["taken"] = {role: tuple(columns) for role, columns in taken.items() if columns}
        return cls(table, (sheet.name,), len(sheet), len(parts) == 1 and len(table) == len(sheet), **facts)

    @property
    def name(self) -> str:
        return self.names[0] if len(self.names) == 1 else f"{self.names[0]} and {len(self.names) - 1} more"

    def left(self, columns: Iterable[Column]) -> list[Column]:
        """Those that no role took."""
        used = {column.key for own in self.taken.values() for column in own}
        return [column for column in columns if column.key not in used]

    def where(self, chosen: Bools) -> str:
        """The file and row of the first chosen answer."""
        file, row = self.table.filter(chosen).select("file", "row").sort("file", "row").row(0)
        return f"{self.names[file]}, row {row}"

    @property
    def has_answers(self) -> bool:
        return (self.table["reason"].null_count() if "reason" in self.table else len(self.table)) > 0

    def counted(self) -> pl.DataFrame:
        """The answers that have not been set aside."""
        return self.table.filter(pl.col("reason").is_null()) if "reason" in self.table else self.table

    def take(self, answers: Ints) -> Self:
        return replace(self, table=self.table[answers], one_each=False)

    def holding(self, table: pl.DataFrame) -> Self:
        """Other rows of the same files, each with all its answers."""
        read = len(table) if self.one_each else table.n_unique(["file", "row"])
        return replace(self, table=table, read=read, left_out={})

    def unlisted(self) -> Account:
        """The account of the rows that `table` has no trace of."""
        lost = Counter(self.left_out) + Counter({BLANK: self.read - self.holding(self.table).read})
        return Account(lost.total(), 0, dict(lost), columns=self.columns)

    def set_aside(self, reason: pl.Expr) -> Self:
        """An answer keeps the first reason that it was given."""
        return replace(self, table=self.table.with_columns(reason=pl.coalesce(pl.col("^reason$"), reason)))

    def settle(self) -> tuple[Self, Account]:
        """The answers that count, and what became of each row. A row is kept if any of its answers is."""
        kept = self.holding(self.counted().drop("^reason$"))
        lost, strays = {}, 0
        if len(kept.table) < len(self.table):
            unusable = self.table.select("file", "row", "reason").drop_nulls("reason")
            strays = len(unusable.filter(reason=STRAY))
            if not self.one_each:
                in_kept = unusable.join(kept.table, on=["file", "row"], how="semi")
                if gaps := (in_kept["reason"] != STRAY).sum():
                    warn(f"{self.name}: {gaps:,} skipped questions in rows that were kept count as no answer.")
                unusable = unusable.join(in_kept, on=["file", "row"], how="anti").group_by("file", "row").min()
            lost = dict(unusable["reason"].value_counts().iter_rows())
        blanks = self.read - kept.read - sum(lost.values())
        aside = Counter(lost) + Counter(self.left_out) + Counter({BLANK: blanks})
        counts = kept.read + self.merged + aside.total(), kept.read + self.merged, dict(sorted(aside.items()))
        return kept, Account(*counts, self.digests, strays, self.columns)


def reasons(sheet: Sheet, found: Mapping[str, pl.Series]) -> pl.Series:
    """For each row the first reason that holds, or null."""
    reason = constant(sheet, None)
    for why, holds in reversed(list(found.items())):
        reason = reason.set(holds.fill_null(False), why)
    return reason


def constant(sheet: Sheet, text: str | None) -> pl.Series:
    return pl.repeat(text, len(sheet), dtype=pl.String, eager=True).alias("")


def row_names(sheet: Sheet) -> pl.Series:
    return ("row" + pl.int_range(1, len(sheet) + 1, eager=True).cast(pl.String)).alias("")
