"""Tables of highlights, with a row for each span, and of free text."""

from dataclasses import replace

import polars as pl

from descant.core.errors import option
from descant.io.files.cells import JOINT, blank
from descant.io.layouts.evidence import joint, repeats, varies
from descant.io.layouts.fields import answered
from descant.io.layouts.rows import Rows, constant
from descant.io.layouts.table import Table
from descant.kinds.marks import as_cells

OFFSET_TITLES = (("start", "end"), ("start offset", "end offset"), ("start char", "end char"), ("begin", "end"))
LABEL_TITLES = ("label", "labels", "emotion", "tag", "category")
WHOLE_OR_BLANK = r"^\s*(-?\d{1,6}(\.0*)?|NA)?\s*$"


def has_offsets(table: Table) -> bool:
    """Columns called start and end may also be times, or the bounds of a clip, which are the same for everyone."""
    titles = next((pair for pair in OFFSET_TITLES if table.sheet.has(*pair)), None)
    if titles is None or table.chosen or not table.item:
        return False
    sheet = table.sample
    item, offsets = sheet[table.item[-1]], [*map(sheet.get, titles)]
    others = [column for column in table.spare if column not in map(sheet.find, (*titles, "question"))]
    # Most cells decide, so that a slip is pointed out and does not make it another layout.
    cells = pl.concat(offsets).drop_nulls()
    are_whole = 2 * cells.str.contains(WHOLE_OR_BLANK).sum() >= len(cells)
    if not others or not are_whole:
        return not others
    are_labels = all(column.plain in LABEL_TITLES for column in others) and "media" not in table.details
    return varies(item, joint(*offsets)) or (are_labels and not repeats(item))


def spans(table: Table) -> Rows:
    """A person's rows for an item are one answer. A row without offsets marks nothing."""
    sheet = table.sheet
    titles = next((pair for pair in OFFSET_TITLES if sheet.has(*pair)), OFFSET_TITLES[0])
    columns = [sheet.require(title) for title in titles]
    start, end = map(sheet.numbers, columns)
    for column, offset, other in zip(columns, (start, end), (end, start), strict=True):
        sheet.refuse((offset % 1 != 0) | (offset.abs() >= 2**31), column, "is no character's number. Fix the cell.")
        sheet.refuse(offset.is_null() & other.is_not_null(), column, "is empty. Give both offsets, or neither.")
    label = table.chosen[0] if table.chosen else sheet.find(*LABEL_TITLES)
    asked = sheet.find("question")
    part = table.what() | table.who() | {"question": sheet.text(asked) if asked and asked not in table.item else None}
    part |= {"start": start.cast(pl.Int64), "end": end.cast(pl.Int64)}
    part |= {"labels": sheet.text(label) if label else constant(sheet, "")}
    rows = Rows.from_parts(sheet, part, pattern=JOINT, are_spans=True)

    span = pl.struct("start", "end", label="labels").filter(pl.col("start").is_not_null())
    keys = [name for name in ("item", "annotator", "question") if name in rows.table]
    answers = rows.table.sort("start", "end", "labels").group_by(keys)
    grouped = answers.agg(pl.min("row"), pl.exclude("row", "start", "end", "labels").min(), labels=span).sort("row")
    taken = {**rows.taken, "answer": (*columns, *rows.taken.get("answer", ()))}
    merged = len(sheet) - len(grouped)
    grouped = grouped.with_columns(as_cells(pl.col("labels")))
    return replace(rows, table=grouped, read=len(grouped), merged=merged, taken=taken)


def texts(table: Table) -> Rows:
    """Each chosen column is a question."""
    sheet, about = table.sheet, table.what() | table.who()
    columns = table.chosen or ([table.named_answer] if table.named_answer else table.spare)
    if not columns:
        raise sheet.missing("answer", f"Name the column of free text with {option('answer')}.")
    parts = []
    for column in columns:
        asked = constant(sheet, column.title) if len(columns) > 1 and not table.question else table.question_names()
        parts.append(about | {"question": asked} | answered(text_cells(sheet.text(column))))
    return Rows.from_parts(sheet, *parts, pattern=JOINT)


def text_cells(text: pl.Series) -> pl.Series:
    """What people typed, as the cells that `encode.marks` knows for free text."""
    cells = text.to_frame("text").select(as_cells(pl.concat_list(pl.struct("text")))).to_series()
    return cells.set(blank(text), None).alias(text.name)
