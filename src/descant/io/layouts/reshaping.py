"""Makes a long table of one whose rows each hold several people's answers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from descant.io.files.sheet import Column, Sheet, plain
from descant.io.layouts.evidence import all_blank
from descant.io.layouts.long import LONG_LAYOUTS, long_layout
from descant.io.layouts.rows import Rows
from descant.io.layouts.table import Table


def read_as_long(
    table: Table,
    source: pl.Series,
    inner: Mapping[str, pl.Series],
    origins: Mapping[str, Sequence[Column]],
    answer: tuple[str, ...] = (),
    annotator: str | None = None,
) -> Rows:
    """`inner` has a column for each title and a row for each answer, which comes from the table's row in `source`.

    `origins` are the columns that the account names for each title. `answer` and `annotator` name inner columns.
    """
    sheet, request, titles = table.sheet, table.request, set(map(plain, inner))
    shared = dict.fromkeys([*table.item, *table.details.values(), table.question, table.annotator])
    outer = [column for column in shared if column and column.plain not in titles]
    first = max(column.position for column in sheet.columns) + 1
    made = {Column(f"inner {n}", title, first + n): title for n, title in enumerate(inner)}
    cells = [sheet[column].gather(source) for column in outer] + [inner[made[c]].alias(c.key) for c in made]
    long = Sheet(sheet.name, (*outer, *made), pl.DataFrame(cells), sheet.rows.gather(source))
    item = () if "item" in titles else tuple(column.name for column in table.item)
    question = table.question.name if table.question in outer and table.question else None
    annotator = annotator or request.annotator
    request = replace(request, item=item, question=question, format=None, answer=answer, annotator=annotator)
    long_table = Table(long, request)
    rows = LONG_LAYOUTS[long_layout(long_table)](long_table)
    taken = {
        role: tuple(dict.fromkeys(origin for c in columns for origin in (origins[made[c]] if c in made else [c])))
        for role, columns in rows.taken.items()
    }
    # Keys inside cells are not among the sheet's own columns, which are accounted for later.
    taken["left"] = tuple(o for c in rows.left(made) for o in origins[made[c]] if o not in sheet.columns)
    # Rows that were merged are of the long table, so they are counted again by their numbers.
    merged = long.rows.n_unique() - rows.table["row"].n_unique() if rows.merged else 0
    return replace(rows, read=len(sheet) - merged, merged=merged, one_each=False, taken=taken)


def read_stacked(
    table: Table, role: str | None, groups: Mapping[str, Mapping[str, Column]], answer: tuple[str, ...] = ()
) -> Rows:
    """The groups of columns have the same titles. Each belongs to the annotator or item that is its name."""
    sheet, titles = table.sheet, next(iter(groups.values()))
    origins = {title: [own[title] for own in groups.values()] for title in titles}
    cells = {title: pl.concat(map(sheet.text, columns)) for title, columns in origins.items()}
    used = (~all_blank(cells.values())).arg_true()
    inner = {title: own.gather(used) for title, own in cells.items()}
    if role:
        inner[role], origins[role] = pl.Series(list(groups)).gather(used // len(sheet)), []
    return read_as_long(table, used % len(sheet), inner, origins, answer)
