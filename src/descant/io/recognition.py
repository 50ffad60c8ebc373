"""Decides how a sheet is laid out, reads it so, and asks where more than one reading is possible."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import permutations

import polars as pl

from descant.core.errors import InputError, option, warn
from descant.core.phrases import quoted
from descant.core.scheme import fold
from descant.io.ambiguity import Ambiguous, Changes
from descant.io.checking import check_repeats
from descant.io.files.sheet import Sheet, plain
from descant.io.files.titles import JUDGED, RATED, VALUE, words
from descant.io.layouts import marks, wide
from descant.io.layouts.columns import without
from descant.io.layouts.comparisons import comparisons, find_comparisons
from descant.io.layouts.doubts import check_answers, check_stimuli
from descant.io.layouts.evidence import repeats
from descant.io.layouts.fields import Field, group, only
from descant.io.layouts.keys import are_key, both_ways, check_item_column, check_rows_are_items, repeating, unknown_item
from descant.io.layouts.long import LONG_LAYOUTS, long_layout
from descant.io.layouts.rows import Rows
from descant.io.layouts.table import EMOTIONS, RATER, Table
from descant.io.layouts.votes import find_votes, votes
from descant.io.options import Request
from descant.io.platforms import platforms
from descant.io.selection import selected, selected_questions

LAYOUTS: dict[str, Callable[[Table], Rows]] = LONG_LAYOUTS | {
    "column-per-item": wide.column_per_item,
    "column-per-annotator": wide.column_per_annotator,
    "annotator-by-label": wide.annotator_by_label,
    "label-by-annotator": partial(wide.annotator_by_label, reverse=True),
    "items-per-row": wide.items_per_row,
    "counts": wide.counts,
    "votes": votes,
    "comparisons": comparisons,
    "spans": marks.spans,
    "text": marks.texts,
}
IDS = ("item", "annotator", "document", "speaker")
OTHER_NAMES = {"crowdkit": "long", "onehot": "columnperlabel", "crowdflower": "appen", "figureeight": "appen"}
MEANINGS = {
    "counts": "how many people chose the column's label",
    "ratings": "a rating of the column's label",
    "column-per-label": "whether the column's label was ticked",
    "column-per-annotator": "the answer of the column's annotator",
    "column-per-item": "the answer to the column's item",
    "annotator-by-label": "for the annotator that its title starts with",
    "label-by-annotator": "for the annotator that its title ends with",
}
SHORT_ID = re.compile(r"[a-z]{1,4}\d+")


def read_rows(sheet: Sheet, request: Request) -> Rows:
    if sheet.has("item", "labels", "answers", "confidence", "tied"):
        raise InputError(f"{sheet.name} is an aggregated result, with no individual answers. Give the answers instead.")
    name = format_named(request.format) if request.format else platform_of(sheet, request)
    platform = platforms()[name] if name and name not in LAYOUTS else None
    if request.where:
        header_rows = getattr(platform, "header_rows", lambda _: 0)(sheet)
        sheet = selected(sheet, request.where, header_rows, request.among_others)
    if name and platform:
        rows = platform.read(sheet, request)
        if "annotator" not in rows.table and not (request.annotator or request.among_others):
            warn(f"{sheet.name} does not say who gave which answer, so its answers are read without annotators.")
    else:
        table = Table(sheet, request)
        name = name or layout_of(table)
        rows = LAYOUTS[name](table)
    check_repeats(rows, sheet, request, name, is_general=platform is None)
    if not platform and name in ("long", "ratings"):
        check_answers(table, rows)
        check_stimuli(table, rows)
        rows = after_long(rows, table, name)
    return selected_questions(accounted(rows, sheet, name), sheet, request.where)


def after_long(rows: Rows, table: Table, layout: str) -> Rows:
    """Points out an annotator column that went unrecognised, and says how further batches are to be read."""
    sheet, request = table.sheet, table.request
    spare = [column.title for column in rows.left(table.spare)]
    is_row_of_ratings = "sitting" in rows.table and len(rows.taken["answer"]) > 1
    if spare and not (table.annotator or request.annotator or is_row_of_ratings):
        warn(
            f"{sheet.name} has no annotator column. "
            f"If it is one of {quoted(spare)}, name it with {option('annotator')}."
        )
    if len(table.item) != 1 or rows.questions or request.where:
        return rows
    answer = tuple(column.name for column in rows.taken["answer"])
    question = table.question.name if table.question else None
    pinned = replace(request, format=layout, item=(table.item[0].name,), answer=answer, question=question)
    return replace(rows, repeatable=pinned)


def accounted(rows: Rows, sheet: Sheet, layout: str) -> Rows:
    """With the account of the sheet's columns, and the types of a frame's ids."""
    roles = {**rows.taken, "left": [*rows.left(sheet.columns), *rows.taken.get("left", ())]}
    titles = {role: [column.title or column.key for column in columns] for role, columns in roles.items()}
    ids = {role: own[0] for role in IDS if sheet.is_frame and len(own := rows.taken.get(role, ())) == 1}
    if sheet.is_frame and (members := rows.taken.get("shown")):
        ids["item"] = members[0]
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
    if find_comparisons(table):
        return "comparisons"
    if marks.has_offsets(table):
        return "spans"
    if table.pairs:
        return "items-per-row"
    if find_votes(table):
        check_rows_are_items(table)
        return "votes"
    if not sheet.has_header and not (request.item and request.answer):
        raise without_header(table)
    if not (table.item and table.annotator) and (grid := wide.grid_of(table)):
        return grid_layout(table, grid)
    if table.item and not table.annotator and (table.raters or has_votes_beside(table)):
        return "column-per-annotator"
    is_long = len(table.chosen) == 1 or (table.named_answer and not table.chosen)
    if table.item and not table.annotator and (wide.total_column(table) or not is_long) and wide.counted_columns(table):
        return "counts"
    check_item_column(table)
    if is_long or (table.item and table.annotator):
        return with_named_item(table)
    if table.item and table.question and len(wide.alike_fields(table)) > 1 and len(table.answers) > 1:
        return "column-per-annotator"
    if table.item and (request.annotator or sheet[table.item[-1]].drop_nulls().is_duplicated().any()):
        return without_annotators(table)
    people = sheet[table.annotator].n_unique() if table.annotator else len(sheet)
    if 2 * people <= len(sheet) or (people < len(sheet) and sheet.find(*VALUE, "score")):  # people have many rows
        return with_named_item(table)
    if len(table.fields) > 1 and (table.item or table.annotator):
        return one_answer_a_cell(table)
    if len(table.fields) > 1 and (table.numeric or len(group(table.fields)) < len(table.fields)):
        raise which(table, *wide_layouts(table))
    return with_named_item(table)


def wide_layouts(table: Table) -> list[str]:
    return [*["counts", "ratings"] * bool(table.numeric), "column-per-annotator", "column-per-item"]


def with_named_item(table: Table) -> str:
    if not table.item and (doubt := unknown_item(table)).readings:
        raise doubt
    return long_layout(table)


def without_header(table: Table) -> Ambiguous:
    sheet = table.sheet
    readings: dict[str, Changes] = {}
    columns = sorted(sheet.columns, key=lambda column: sheet.text(column).unique().str.len_chars().sum())
    if len(columns) == 3 and all(repeats(cells) and not cells.has_nulls() for cells in sheet.cells):
        answer = next((column for column in columns if are_key(sheet, *without(columns, [column]))), columns[0])
        for item, person in permutations(without(columns, [answer])[::-1]):
            chosen = {"item": item.name, "annotator": person.name, "answer": answer.name}
            readings[f"{item.name} is the item, and {person.name} the annotator"] = chosen
    elif len(keys := both_ways(sheet, ids := repeating(sheet, sheet.columns))) == 2:
        for meaning, key in keys.items():
            for other in (column for column in ids if column.name not in key.values()):
                readings[f"{meaning}; {other.name} is the answer"] = {**key, "answer": other.name}
    readings = readings or {f"a cell is {MEANINGS[layout]}": {"format": layout} for layout in wide_layouts(table)}
    advice = f"Or add a header, or name the columns by position, as in {option('item', 'col1')}."
    return Ambiguous(f"{sheet.name} has no header: its first row looks like the others.", readings, advice)


def grid_layout(table: Table, grid: wide.Groups) -> str:
    """Which part of titles such as Ann_joy names the annotator, or in a survey the item."""
    scheme = table.request.scheme
    labels = {*EMOTIONS, *(scheme.meanings if scheme else ())}

    def says_who(names: list[str]) -> int:
        are_labels = any(fold(name) in labels or JUDGED.search(words(name)) for name in names)
        are_people = all(RATER.fullmatch(plain(name)) or SHORT_ID.fullmatch(plain(name)) for name in names)
        return are_people - are_labels

    first, second = says_who(list(grid)), says_who(list(wide.transposed(grid)))
    if first == second:
        raise which(table, "annotator-by-label", "label-by-annotator")
    return "annotator-by-label" if first > second else "label-by-annotator"


def has_votes_beside(table: Table) -> bool:
    """Each item has one row, where several columns have the labels of the one called label, which sums them up."""
    sheet, named = table.sheet, table.named_answer
    if not named or table.chosen or len(table.spare) < 3 or not sheet[table.item[-1]].is_unique().all():
        return False
    summary = Field.plain(sheet, named)
    alike = [field for field in table.kept_fields if field.column != named and field.shares_labels(summary)]
    if len(alike) > 1 and summary.numbers:
        columns = [sheet.address(field.column) for field in alike]
        readings: dict[str, Changes] = {
            "their votes": {"format": "column-per-annotator", "answer": columns},
            f"something else, and {named.title!r} is the answer": {"answer": sheet.address(named)},
        }
        raise Ambiguous(f"{sheet.name}: are the columns {quoted(columns, 6)} annotators? They hold:", readings)
    return len(alike) > 1


def without_annotators(table: Table) -> str:
    """Numbers from nobody in particular could also be counts."""
    are_numbers = len(table.answers) > 1 and set(table.answers) <= set(table.numeric)
    are_rated = table.request.annotator or all(RATED.search(words(column.title)) for column in table.answers)
    if are_numbers and not are_rated and not set(table.answers) <= set(table.boxes):
        raise which(table, "ratings", "counts", "column-per-annotator")
    return long_layout(table)


def one_answer_a_cell(table: Table) -> str:
    scheme, titles = table.request.scheme, [fold(column.title) for column in table.boxes]
    if table.item and scheme and len(titles) == len(table.fields) and all(t in scheme.meanings for t in titles):
        return "column-per-label"
    layout = "column-per-annotator" if table.item else "column-per-item"
    if table.item and max(len(table.numeric), len(table.boxes)) > 1:
        raise which(table, "counts", "ratings", "column-per-label", layout)
    if [column.plain for column in table.item] == ["id"] and not (table.request.item or "text" in table.details):
        raise which(table, layout, "column-per-item")
    if not table.chosen:
        advice = f"If they are all one question, give {option('format', layout)}."
        only(table.sheet, group(wide.alike_fields(table), overlap=0), advice=advice)
    return layout


def which(table: Table, *layouts: str) -> Ambiguous:
    columns = quoted((field.name for field in table.fields), 6)
    cause = (
        f"{table.sheet.name} could be read in several ways. Which layout is it? In the columns {columns}, a cell is:"
    )
    advice = (
        f"It has no item column. If each row is one answer, "
        f"name its columns with {option('item')} and {option('answer')}."
    )
    readings: dict[str, Changes] = {MEANINGS[layout]: {"format": layout} for layout in layouts}
    if len(alike := wide.alike_fields(table)) < len(table.kept_fields):
        chosen = [table.sheet.address(field.column) for field in alike]
        for layout in {"column-per-annotator", "column-per-item"} & set(layouts):
            readings[MEANINGS[layout]] = {"format": layout, "answer": chosen}
    return Ambiguous(cause, readings, "" if table.item or table.annotator else advice)
