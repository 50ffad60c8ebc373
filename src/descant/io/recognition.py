"""Decides how a sheet is laid out, and asks where more than one reading is possible."""

from dataclasses import replace
from shlex import quote

import polars as pl

from descant.core.errors import InputError, warn
from descant.core.scheme import fold
from descant.io.files.sheet import Sheet, listing, plain
from descant.io.layouts.columns import ANSWER, varies
from descant.io.layouts.fields import group, only
from descant.io.layouts.rows import Rows
from descant.io.layouts.table import Table
from descant.io.layouts.tables import LAYOUTS, VALUE, answering, raters
from descant.io.options import Request
from descant.io.platforms import platforms

IDS = ("item", "annotator", "document", "speaker")
OTHER_NAMES = {"crowdkit": "long", "onehot": "columnperlabel", "crowdflower": "appen", "figureeight": "appen"}
MEANINGS = {
    "counts": "how many people chose the column's label",
    "ratings": "a rating of the column's label",
    "column-per-label": "whether the column's label was ticked",
    "column-per-annotator": "the answer of the column's annotator",
    "column-per-item": "the answer to the column's item",
}


def read_rows(sheet: Sheet, request: Request) -> Rows:
    if sheet.has("item", "labels", "answers", "confidence", "tied"):
        raise InputError(f"{sheet.name} is an aggregated result, with no individual answers. Give the answers instead.")
    name = format_named(request.format) if request.format else platform_of(sheet, request)
    if name and name not in LAYOUTS:
        rows = platforms()[name].read(sheet, request)
        if "annotator" not in rows.table and not request.annotator:
            warn(f"{sheet.name} does not say who gave which answer, so its answers are read without annotators.")
        return accounted(rows, sheet, name)
    table = Table(sheet, request)
    layout = name or layout_of(table)
    rows = LAYOUTS[layout](table)
    if layout in ("long", "ratings") and not (table.annotator or request.annotator or "sitting" in rows.table):
        spare = [c.title for c in table.spare if c.plain not in (*ANSWER, *VALUE) and c not in table.chosen]
        if len(spare) > (not table.chosen and not sheet.find(*ANSWER)):
            warn(f"{sheet.name} has no annotator column. If it is one of {listing(spare)}, name it with --annotator.")
    if layout in ("long", "ratings") and len(table.item) == 1:
        answer = tuple(f"col{column.position}" for column in rows.taken["answer"])
        rows = replace(rows, repeatable=replace(request, format=layout, answer=answer))
    return accounted(rows, sheet, layout)


def accounted(rows: Rows, sheet: Sheet, layout: str) -> Rows:
    """With the account of the sheet's columns, and the types of a frame's ids."""
    used = {column.key for columns in rows.taken.values() for column in columns}
    roles = {**rows.taken, "left": [column for column in sheet.columns if column.key not in used]}
    titles = {role: [column.title or column.key for column in columns] for role, columns in roles.items()}
    ids = {role: own[0] for role in IDS if sheet.is_frame and len(own := rows.taken.get(role, ())) == 1}
    dtypes = {role: sheet[column].dtype for role, column in ids.items() if column in sheet.columns}
    typed = {role: dtype for role, dtype in dtypes.items() if dtype.is_numeric() or dtype in (pl.Categorical, pl.Enum)}
    return replace(rows, columns={sheet.name: {"layout": [layout]} | titles}, left_out=sheet.left_out, id_types=typed)


def format_named(format: str) -> str:
    names = {plain(name): name for name in (*LAYOUTS, *platforms())}
    if name := names.get(OTHER_NAMES.get(plain(format), plain(format))):
        return name
    raise InputError(f"There is no format {format!r}. Choose one of {', '.join(names.values())}.")


def platform_of(sheet: Sheet, request: Request) -> str | None:
    if sheet.has("item", "labels") and not sheet.has("lead_time") and len(sheet.columns) < 10:
        return None
    return next((name for name, platform in platforms().items() if platform.recognise(sheet)), None)


def layout_of(table: Table) -> str:
    sheet, request = table.sheet, table.request
    if table.pairs:
        return "items-per-row"
    is_rated = not sheet.has("labels") and any(sheet.has("label", name) for name in VALUE)
    if is_rated and all(column.plain in VALUE for column in table.chosen):
        return "ratings"
    if table.item and not table.annotator and raters(table):
        return "column-per-annotator"
    if len(table.chosen) == 1 or (not table.chosen and sheet.find(*ANSWER)):
        check_item_column(table)
        return "long"
    if table.item and (table.annotator or request.annotator or sheet[table.item[0]].is_duplicated().any()):
        return one_answer_a_row(table)
    if len(table.fields) < 2 or not (table.item or table.annotator):
        if len(table.fields) < 2 or (not table.numeric and len(group(table.fields)) == len(table.fields)):
            return "long"
        raise question(table, *["counts", "ratings"] * bool(table.numeric), "column-per-annotator", "column-per-item")
    return one_answer_a_cell(table)


def check_item_column(table: Table) -> None:
    """An id that is different in every row, beside texts that repeat, numbers the rows and not the items."""
    sheet, text = table.sheet, table.details.get("text")
    if table.request.item or text is None or [column.plain for column in table.item] != ["id"]:
        return
    ids = sheet[table.item[0]]
    if 2 * sheet[text].n_unique() <= len(sheet) == ids.n_unique() and varies(sheet[text], ids):
        raise InputError(
            f"{sheet.name}: every row has its own id, but texts repeat. "
            f"Say which is the item, with --item {quote(text.title)} or --item id."
        )


def one_answer_a_row(table: Table) -> str:
    fields, boxes = answering(table), table.boxes
    columns = [field.columns[0] for field in fields]
    others = [column for column in columns if column not in boxes]
    if len(columns) > 1 and set(columns) <= set(table.numeric) and any(field.ticks < 1 for field in fields):
        advice = "If each column is its own question, choose one with --answer."
        raise question(table, "ratings", "counts", "column-per-label", advice=advice)
    if len(boxes) > 1 and (not others or (not table.chosen and len(boxes) > 3 * len(others))):
        if others:
            warn(f"{table.sheet.name}: only the 0/1 columns are labels, and not {listing(c.title for c in others)}.")
        return "column-per-label"
    return "long"


def one_answer_a_cell(table: Table) -> str:
    scheme, titles = table.request.scheme, [fold(column.title) for column in table.boxes]
    if table.item and scheme and len(titles) == len(table.fields) and all(t in scheme.meanings for t in titles):
        return "column-per-label"
    layout = "column-per-annotator" if table.item else "column-per-item"
    if table.item and max(len(table.numeric), len(table.boxes)) > 1:
        raise question(table, "counts", "ratings", "column-per-label", layout)
    if [column.plain for column in table.item] == ["id"] and not (table.request.item or "text" in table.details):
        raise question(table, layout, "column-per-item")
    if not table.chosen:
        only(
            table.sheet, group(table.fields, overlap=0), advice=f"If they are all one question, give --format {layout}."
        )
    return layout


def question(table: Table, *layouts: str, advice: str = "") -> InputError:
    sheet = table.sheet
    columns = listing((field.name for field in table.fields), 6)
    lines = [f"{sheet.name} could be read in several ways. Which layout is it? In the columns {columns}, a cell is:"]
    for layout in layouts:
        lines += [f"  {MEANINGS[layout]}", f"    {sheet.command('format', layout)}"]
    if not table.item and not table.annotator:
        advice = "It has no item column. If each row is one answer, name its columns with --item and --answer."
    return InputError("\n".join([*lines, advice]).rstrip())
