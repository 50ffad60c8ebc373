"""The general layouts of a table of answers."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from descant.core.errors import InputError
from descant.io.files.cells import FALSE, JOINT, TRUE, blank, is_one_of
from descant.io.files.sheet import Column, Sheet, plain
from descant.io.files.splitting import BAR
from descant.io.layouts.columns import ANNOTATOR, ANSWER, item_key, varies
from descant.io.layouts.fields import Field, answered, only
from descant.io.layouts.rows import Blank, Rows
from descant.io.layouts.table import ASIDE, Table
from descant.io.limits import MAX_COUNTED_ANSWERS

VALUE = ("value", "rating", "intensity")
TOTAL = ("total", "n", "answers", "votes", "sum")
DASHES = "-–—"


def long(table: Table) -> Rows:
    sheet, about = table.sheet, table.what() | table.who()
    column = None if table.chosen else sheet.find(*ANSWER)
    column = column or only(sheet, [[field] for field in answering(table)])[0].columns[0]
    blank_is = Blank.NONE_OF_THESE if column.plain == "labels" else Blank.SKIP_UNLESS_SETS
    return Rows.from_parts(sheet, about | {"labels": sheet[column]}, blank=blank_is)


def answering(table: Table) -> list[Field]:
    """The fields that differ between an item's rows, if there are such and --answer chose none."""
    item = item_key(table.sheet, table.item)
    return [field for field in table.fields if table.chosen or varies(item, field.cells)] or table.fields


def ratings(table: Table) -> Rows:
    label = table.sheet.find("label", "emotion")
    table = table if label or table.annotator else with_items(table)
    sheet, about = table.sheet, table.what() | table.who()

    def rated(label: pl.Series, column: Column) -> dict[str, pl.Series | None]:
        value = sheet.numbers(column)
        sheet.refuse(value.abs() > 1e30, column, "is too large for a rating. Fix the cell.")
        skips = answered(value)["reason"] if value.has_nulls() else None
        return about | {"label": label, "value": value, "reason": skips}

    value = table.chosen[0] if len(table.chosen) == 1 else sheet.find(*VALUE, "score")
    if label and value:
        return Rows.from_parts(sheet, rated(sheet[label], value))
    columns = table.chosen or table.numeric
    if not columns:
        raise sheet.missing("value", "Ratings are item,annotator,label,value, or a column of numbers for each label.")
    return Rows.from_parts(sheet, *(rated(constant(sheet, c.title), c) | {"sitting": sheet.rows} for c in columns))


def column_per_label(table: Table) -> Rows:
    sheet, columns = table.sheet, table.chosen or table.boxes
    if not columns:
        raise sheet.missing("0/1", "Name the labels' columns with --answer.")
    for column in columns:
        faulty = ~is_one_of(sheet[column], (*TRUE, *FALSE, ""))
        sheet.refuse(faulty, column, "is neither ticked nor unticked. Write 1 or 0, or give --format ratings.")
    field = Field.checkboxes(sheet, "labels", {column: column.title for column in columns})
    return Rows.from_parts(sheet, table.what() | table.who() | answered(field.cells), pattern=JOINT)


def with_items(table: Table) -> Table:
    """A wide table with no item column: its first column names the items if it can, or else its rows do."""
    if table.item:
        return table
    sheet, first = table.sheet, Field.plain(table.sheet, table.sheet.columns[0])
    others = (field.choices.keys() for field in table.fields if field.columns != first.columns)
    is_apart = not first.numbers and all(choices.isdisjoint(first.choices) for choices in others)
    is_key = not first.cells.has_nulls() and first.cells.is_unique().all() and first.columns[0] not in table.chosen
    if is_key and (is_apart or ASIDE.fullmatch(first.columns[0].plain)):
        return Table(sheet, replace(table.request, item=(f"col{first.columns[0].position}",)))
    columns = (*sheet.columns, Column("item", "item", 0))
    return Table(replace(sheet, columns=columns, cells=sheet.cells.with_columns(item=row_names(sheet))), table.request)


def column_per_annotator(table: Table) -> Rows:
    table = with_items(table)
    sheet, about = table.sheet, table.what()
    fields = raters(table) or table.fields
    parts = (about | {"annotator": constant(sheet, name)} | shown(field) for name, field in named(fields))
    return Rows.from_parts(sheet, *parts) if fields else long(table)


def raters(table: Table) -> list[Field]:
    """Columns such as 'rater 1' and 'Coder B'."""
    title = re.compile(f"(?:{'|'.join(map(plain, ANNOTATOR))})(?:\\d+|[a-z])")
    columns = [] if table.chosen else [column for column in table.spare if title.fullmatch(column.plain)]
    return [Field.plain(table.sheet, column) for column in columns] if len(columns) > 1 else []


def column_per_item(table: Table) -> Rows:
    sheet = table.sheet
    person = table.annotator or (None if table.request.annotator else sheet.find("id", "name", "subject"))
    fields = [field for field in table.fields if field.columns[0] != person]
    if not fields:
        raise sheet.missing("answer", "Name the items' columns with --answer.")
    unnamed = person is None and table.request.annotator is None
    who = {"annotator": sheet[person] if person else row_names(sheet) if unnamed else None}
    parts = (who | {"item": constant(sheet, name)} | shown(field) for name, field in named(fields))
    return Rows.from_parts(sheet, *parts, serial_annotators=unnamed)


def items_per_row(table: Table) -> Rows:
    sheet = table.sheet
    if not table.pairs:
        raise sheet.missing("item1", "Number the columns alike, as in item1,label1,item2,label2.")
    who = table.who()
    return Rows.from_parts(
        sheet,
        *(
            who | {"item": sheet.text(item), "shown": ~(blank(sheet[item]) & blank(sheet[answer]))}
            | answered(sheet.text(answer), none_if=BAR)
            for item, answer in table.pairs
        ),
    )  # fmt: skip


def counts(table: Table) -> Rows:
    """Each vote becomes an answer of one label from no one in particular."""
    table = with_items(table)
    sheet, total = table.sheet, table.sheet.find(*TOTAL)
    columns = table.chosen or [column for column in table.numeric if column != total]
    if not columns:
        raise sheet.missing("count", "Give a column of whole numbers for each label.")
    votes = [sheet.numbers(column).fill_null(0) for column in columns]
    for column, cells in zip(columns, votes, strict=True):
        sheet.refuse((cells < 0) | (cells % 1 != 0), column, "is not a count. For ratings, give --format ratings.")
    sums = pl.DataFrame(votes).sum_horizontal()
    if total and not table.chosen:
        fault = "is not the sum of the counts. If people ticked several labels, their own answers are needed."
        sheet.refuse(sheet.numbers(total) != sums, total, fault)
    if sums.sum() > MAX_COUNTED_ANSWERS:
        raise InputError(f"{sheet.name} counts more than the limit of {MAX_COUNTED_ANSWERS:,} votes. Are these counts?")
    about = table.what()
    rows = Rows.from_parts(
        sheet,
        *(about | {"labels": constant(sheet, column.title).alias(column.key)} for column in columns),
        pattern=JOINT,
    )
    return rows.take(np.repeat(np.arange(len(rows.table)), pl.concat(votes).to_numpy().astype(np.int64)))


def constant(sheet: Sheet, text: str) -> pl.Series:
    return pl.repeat(text, len(sheet), eager=True).alias("")


def row_names(sheet: Sheet) -> pl.Series:
    return "row" + pl.int_range(1, len(sheet) + 1, eager=True).cast(pl.String)


def named(fields: Sequence[Field]) -> list[tuple[str, Field]]:
    """A title that repeats names nothing, so the column's position does."""
    repeats = pl.Series([field.name for field in fields], dtype=pl.String).is_duplicated()
    return [(f"col{f.columns[0].position}" if twice else f.name, f) for f, twice in zip(fields, repeats, strict=True)]


def shown(field: Field) -> dict[str, pl.Series | None]:
    """In a wide table a blank was not shown. People also type a dash for that, unless the labels are + and -."""
    cells = field.cells
    if "+" not in field.sample and field.sample.keys() & set(DASHES):
        cells = cells.replace(list(DASHES), None)
    return {"labels": cells, "shown": cells.is_not_null()}


LAYOUTS: dict[str, Callable[[Table], Rows]] = {
    "long": long,
    "ratings": ratings,
    "column-per-label": column_per_label,
    "column-per-item": column_per_item,
    "column-per-annotator": column_per_annotator,
    "items-per-row": items_per_row,
    "counts": counts,
}
