"""A table as someone saved it, whose columns can be found by name and whose rows can be named in a message."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import polars as pl

from descant.core.errors import InputError
from descant.core.phrases import quoted
from descant.core.scheme import fold
from descant.io.files.cells import JOINT, NO_NUMBER, as_numbers, as_text, without_grouping, words

# What a sheet with no file is called.
FRAME = "The {} frame"
# Nothing, or what polars would take for a pattern of names.
NO_COLUMN_NAME = re.compile(r"|\*|\^.*\$")


@dataclass(frozen=True)
class Column:
    key: str  # its name in `Sheet.cells`: the folded title, made unique
    title: str
    position: int  # from 1

    @cached_property
    def plain(self) -> str:
        return plain(self.title)

    @property
    def name(self) -> str:
        """Names it in an option, whatever its title."""
        return f"col{self.position}"


def plain(title: str) -> str:
    """The form in which 'Worker ID', 'worker_id' and 'WorkerId' are equal."""
    return re.sub(r"[\s_-]+", "", fold(title))


def columns_for(titles: Iterable[str | None]) -> tuple[Column, ...]:
    """Columns for a header, whose titles may repeat or be missing."""
    columns: dict[str, Column] = {}
    for position, typed in enumerate(titles, 1):
        title = " ".join((typed or "").split())
        key = f"col{position}" if NO_COLUMN_NAME.fullmatch(fold(title)) else fold(title)
        while key in columns:
            key += f" #{position}"
        columns[key] = Column(key, title, position)
    return tuple(columns.values())


def named_after(cells: pl.Series, columns: Iterable[Column]) -> pl.Series:
    return cells.alias(JOINT.join(column.key for column in columns))


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    columns: tuple[Column, ...]
    cells: pl.DataFrame  # text if it came from a text file; a frame keeps its types
    rows: pl.Series  # as a spreadsheet, or the frame, numbers them
    left_out: Mapping[str, int] = field(default_factory=dict)  # rows of the file that are no data, by reason
    first_row: int = 1
    null_is_missing: bool = False  # R writes NA for no answer, and "" for an empty one

    @classmethod
    def from_cells(cls, name: str, titles: Sequence[str | None], cells: pl.DataFrame, first_row: int) -> Self:
        columns = columns_for(titles)
        cells = cells.clone()
        cells.columns = [column.key for column in columns]
        rows = pl.int_range(first_row, first_row + len(cells), dtype=pl.UInt32, eager=True)
        return cls(name, columns, cells, rows.alias(""), first_row=first_row)

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, column: Column) -> pl.Series:
        return self.cells[column.key]

    def text(self, column: Column) -> pl.Series:
        return as_text(self[column])

    @cached_property
    def keyed(self) -> dict[str, Column]:
        return {column.key: column for column in self.columns}

    def sources(self, cells: pl.Series) -> list[Column]:
        """The columns that a series was made from. It has the name of one, or is `named_after` several."""
        return [self.keyed[key] for key in cells.name.split(JOINT) if key in self.keyed]

    @property
    def is_frame(self) -> bool:
        return bool(re.fullmatch(FRAME.format(r"\w+"), self.name))

    @property
    def has_header(self) -> bool:
        return any(column.title for column in self.columns)

    def without(self, unwanted: pl.Series, reason: str) -> Self:
        """The other rows. These are counted under the reason."""
        if not (count := int(unwanted.sum())):
            return self
        return replace(self.filter(~unwanted), left_out=Counter(self.left_out) + Counter({reason: count}))

    def head(self, rows: int) -> Self:
        return replace(self, cells=self.cells.head(rows), rows=self.rows.head(rows))

    def address(self, column: Column) -> str:
        """The plainest way to name just this column in an option."""
        return column.title if column.title and len(self.titled[column.plain]) == 1 else column.name

    def filter(self, chosen: pl.Series) -> Self:
        return replace(self, cells=self.cells.filter(chosen), rows=self.rows.filter(chosen))

    @cached_property
    def titled(self) -> dict[str, list[Column]]:
        titled: dict[str, list[Column]] = {}
        for column in self.columns:
            titled.setdefault(column.plain, []).append(column)
        return titled

    def find(self, *names: str) -> Column | None:
        """The column with the first of these names that the sheet has."""
        for name in names:
            if found := self.titled.get(plain(name)):
                if len(found) > 1:
                    numbers = " and ".join(str(column.position) for column in found[:2])
                    raise InputError(f"{self.name}: columns {numbers} are both called {name!r}. Rename one of them.")
                return found[0]
        return None

    def has(self, *names: str) -> bool:
        return all(plain(name) in self.titled for name in names)

    def starting(self, prefix: str) -> list[Column]:
        return [column for column in self.columns if column.key.startswith(prefix)]

    def get(self, *names: str) -> pl.Series:
        """That column's text, or nulls."""
        column = self.find(*names)
        return self.text(column) if column else pl.repeat(None, len(self), dtype=pl.String, eager=True)

    def require(self, *names: str, remedy: str = "") -> Column:
        if column := self.find(*names):
            return column
        raise self.missing(names[0], remedy or f"Give it a header row with a column called {names[0]}.")

    def missing(self, name: str, remedy: str) -> InputError:
        titles = quoted(column.title for column in self.columns)
        return InputError(f"{self.name} has no {name} column. Its columns are {titles}. {remedy}")

    def refuse(self, faulty: pl.Series, column: Column, fault: str) -> None:
        """Stops at the first faulty row, if there is one."""
        if faulty.any():
            at = faulty.arg_true()[0]
            cell = self.text(column)[at]
            found = f"{column.title or column.key} {quoted([cell])}" if cell else column.title or column.key
            raise InputError(f"{self.name}, row {self.rows[at]}: the {found} {fault}")

    def numbers(self, column: Column) -> pl.Series:
        """Float64, null where the cell is empty."""
        if self[column].dtype.is_numeric():
            return as_numbers(self[column])
        cells = self.text(column)
        numbers = cells.cast(pl.Float64, strict=False)
        if numbers.null_count() == cells.null_count() and numbers.is_finite().all():
            return numbers
        cells = without_grouping(cells)
        numbers = as_numbers(cells)
        self.refuse(numbers.is_null() & ~words(cells).is_in(NO_NUMBER), column, "is not a number. Fix the cell.")
        if (commas := cells.str.contains(",", literal=True)).any():
            thousands = r"^\s*[+-]?[1-9]\d{0,2}%s\d{3}\s*$"
            grouped, dotted = (cells.str.contains(thousands % mark) for mark in (",", r"\."))
            if (grouped == commas).all():
                self.refuse(grouped, column, "could hold a decimal comma or thousands. Write it without the comma.")
            self.refuse(dotted, column, "could hold a decimal point or thousands. Use one decimal mark throughout.")
        return numbers
