"""Tables with an answer in each cell: a column for each annotator or item, or for each of their labels; and counts."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from descant.core.errors import InputError, option, warn
from descant.io.files.cells import JOINT, as_numbers, blank
from descant.io.files.sheet import Column, plain
from descant.io.files.splitting import BAR
from descant.io.files.titles import ANNOTATOR, PEOPLE, RATED, SUMMARY, words
from descant.io.layouts.columns import NUMBERED, by_stem
from descant.io.layouts.doubts import check_unread
from descant.io.layouts.evidence import all_blank
from descant.io.layouts.fields import SAMPLE, Field, answered, group
from descant.io.layouts.long import is_scale, long
from descant.io.layouts.reshaping import read_stacked
from descant.io.layouts.rows import Part, Rows, constant, reasons, row_names
from descant.io.layouts.table import Table
from descant.io.limits import COUNTED_ALLOWANCE, MAX_COUNTED_ANSWERS, MAX_VOTES_PER_CELL

COUNTED = ("votes", "answers", "responses", "ratings", "annotations", "judgments", "annotators", "raters")
TOTAL = ("total", "n", "answers", "votes", "sum", "count")
TOTAL_OF = tuple(f"{how} {what}" for how in ("n", "num", "number of", "total") for what in COUNTED)
NAMES_PERSON = re.compile(rf"id|name|({'|'.join(PEOPLE)})( id| name| [a-z])?")
COUNT = re.compile(r"\b(count\w*|votes|n|num)\b")
DASHES = "-–—"
# In a table with no blank cell, NA stands for one if it fills this share of the cells.
USUAL_GAPS = 0.25
# This many rows with one sum are no accident.
ROWS_TO_SHOW_COUNTS = 5

Groups = dict[str, dict[str, Column]]


def column_per_annotator(table: Table) -> Rows:
    table = table.with_items()
    sheet = table.sheet
    fields = without_na(table, [Field.plain(sheet, column) for column in table.raters] or alike_fields(table))
    if not fields:
        return long(table)
    if table.question or are_ratings(table, fields):
        title = "answer" if table.question else "rating"
        return read_stacked(table, "annotator", {name: {title: field.column} for name, field in named(fields)})
    about = table.what()
    return Rows.from_parts(sheet, *(about | {"annotator": constant(sheet, n)} | shown(f) for n, f in named(fields)))


def column_per_item(table: Table) -> Rows:
    sheet = table.sheet
    person = table.annotator or (None if table.request.annotator else sheet.find("id", "name", "subject"))
    fields = without_na(table, [field for field in alike_fields(table) if field.column != person])
    if not fields:
        raise sheet.missing("answer", f"Name the items' columns with {option('answer')}.")
    unnamed = person is None and table.request.annotator is None
    who = {"annotator": sheet[person] if person else row_names(sheet) if unnamed else None}
    parts = [who | {"item": constant(sheet, name)} | shown(field) for name, field in named(fields)]
    if are_ratings(table, fields, are_items=True):
        for part, field in zip(parts, fields, strict=True):
            value = sheet.numbers(field.column)
            part |= {"labels": None, "label": constant(sheet, "rating"), "value": value, "shown": value.is_not_null()}
    return Rows.from_parts(sheet, *parts, serial_annotators=unnamed)


def alike_fields(table: Table) -> list[Field]:
    """Without times, batches and a summary such as label, and without single columns beside one clear group."""
    if table.chosen:
        return table.fields
    others = [field for field in table.fields if field.column != table.named_answer] or table.fields
    kept = set(table.kept_fields).intersection(others)
    if 2 * len(kept) <= len(others):  # titles such as trial1 and trial2
        kept = set(others)
    # In a survey of words, 'time' is an item like any other.
    said = {label for field in kept if not field.numbers for label in field.choices}
    is_of_words = table.annotator is not None or table.request.format == "column-per-item"
    kept |= {f for f in others if f.choices.keys() <= said and (is_of_words or not SUMMARY.search(words(f.name)))}
    fields = [field for field in others if field in kept]
    names = set(without_summary([field.name for field in fields]))
    fields = [field for field in fields if field.name in names]
    groups = [list(own) for own in group(fields, overlap=0) if len(own) > 1]
    return groups[0] if len(groups) == 1 and not table.request.format else fields


def without_summary(names: list[str]) -> list[str]:
    """Among mood, mood1 and mood2, only the numbered ones are somebody's own."""
    stems = {name: parts[1] for name in names if (parts := NUMBERED.fullmatch(plain(name)))}
    summed_up = {stem for stem, n in Counter(stems.values()).items() if n > 1} & set(map(plain, names))
    return [name for name in names if stems.get(name) in summed_up] if summed_up else names


def are_ratings(table: Table, fields: Sequence[Field], are_items: bool = False) -> bool:
    title = "rating" if all(RATED.search(words(field.name)) for field in fields) and not are_items else ""

    def by_item() -> tuple[pl.Series, pl.Series]:
        rows = min(len(table.sheet), SAMPLE)
        place = pl.int_range(rows * len(fields), eager=True)
        return place // rows if are_items else place % rows, pl.concat(field.cells.head(rows) for field in fields)

    return is_scale(table, Field(title, (), pl.concat(field.cells.head(200) for field in fields)), by_item)


def without_na(table: Table, fields: Sequence[Field]) -> list[Field]:
    """R also writes its gaps as NA where it quotes nothing. A table that has blanks, or few NA, means a label."""
    scheme, gaps = table.request.scheme, sum((field.cells == "NA").sum() for field in fields)
    if not gaps or table.sheet.null_is_missing or (scheme and "na" in scheme.meanings):
        return list(fields)
    are_numbers = all(field.numbers == 1 or field.sample.keys() == {"na"} for field in fields)
    is_usual = gaps >= USUAL_GAPS * len(fields) * len(table.sheet) and not any(f.cells.has_nulls() for f in fields)
    if not (scheme or are_numbers or is_usual):
        warn(
            f"{table.sheet.name}: NA was read as a label. If it is no answer, name the others with {option('labels')}."
        )
        return list(fields)
    warn(f"{table.sheet.name}: NA was read as no answer. If it is a label, name all with {option('labels')}.")
    return [replace(field, cells=field.cells.replace("NA", None)) for field in fields]


def grid_of(table: Table) -> Groups:
    """Columns such as Ann_joy, Ann_fear, Bob_joy and Bob_fear, by the first and second parts of their titles."""
    best: Groups = {}
    free = table.chosen or [column for column in table.unclaimed if not SUMMARY.search(words(column.title))]
    for pattern in (r"(.+)[_.:/ -]+(.+)", r"(.+?\d+)[_.:/ -]+(.+)", r"(.+?)[_.:/ -]+(.+)", r"(\D+)(\d+)"):
        alike: dict[frozenset[str], Groups] = {}
        for name, columns in by_stem(free, lambda column: column.title, pattern).items():
            alike.setdefault(frozenset(columns), {})[name] = columns
        grids = [grid for second, grid in alike.items() if len(second) > 1 and len(grid) > 1]
        best = max([best, *grids], key=lambda grid: sum(map(len, grid.values())))
    return best


def transposed(groups: Groups) -> Groups:
    return {second: {first: own[second] for first, own in groups.items()} for second in next(iter(groups.values()))}


def annotator_by_label(table: Table, reverse: bool = False) -> Rows:
    """In a table with a row for each annotator, the groups of columns are items."""
    if not (groups := grid_of(table)):
        raise table.sheet.missing("Ann_joy", "Title the columns alike, as in Ann_joy,Ann_fear,Bob_joy,Bob_fear.")
    groups = transposed(groups) if reverse else groups
    groups = {name: groups[name] for name in without_summary(list(groups))}
    if table.annotator and not table.item:
        return read_stacked(table, "item", groups)
    titles = next(iter(groups.values()))
    # As in annotator1_id and annotator1_label.
    who = next((t for t in titles if NAMES_PERSON.fullmatch(words(t)) or plain(t) in map(plain, ANNOTATOR)), None)
    groups = {name: {"annotator" if t == who else t: c for t, c in own.items()} for name, own in groups.items()}
    chosen = tuple(title for title in titles if title != who) if table.chosen else ()
    rows = read_stacked(table.with_items(), None if who else "annotator", groups, chosen)
    if not (table.chosen or who):
        check_unread(table, rows, [list(own.values()) for own in groups.values()])
    return rows


def items_per_row(table: Table) -> Rows:
    sheet = table.sheet
    if not table.pairs:
        raise sheet.missing("item1", "Number the columns alike, as in item1,label1,item2,label2.")
    parts = []
    for item, answer in table.pairs:
        about = table.who() | {"item": sheet.text(item), "shown": ~all_blank([sheet[item], sheet[answer]])}
        parts.append(about | answered(sheet.text(answer), none_if=BAR))
    return Rows.from_parts(sheet, *parts)


def counted_columns(table: Table) -> list[Column]:
    """Neighbouring columns of whole numbers that add up to a column of totals, or to the same in every row."""
    sheet, total = table.sheet.head(1_000), total_column(table)
    numbers = {c: as_numbers(sheet[c]).fill_null(0) for c in table.chosen or table.numeric if c != total}
    columns = [column for column, cells in numbers.items() if ((cells >= 0) & (cells % 1 == 0)).all()]
    if len(columns) < 2 or not len(sheet):
        return []
    sums = np.cumsum([np.zeros(len(sheet)), *(numbers[column].to_numpy() for column in columns)], axis=0)
    if not total:
        are_shares = sums[-1, 0] == 100 and not all(COUNT.search(words(column.title)) for column in columns)
        is_telling = len(sheet) >= ROWS_TO_SHOW_COUNTS and sums[-1, 0] > 1 and not are_shares
        return columns if is_telling and (sums[-1] == sums[-1, 0]).all() else []
    # An index may stand before them, and the winning class after.
    ends, wanted = {own.tobytes(): n for n, own in enumerate(sums)}, as_numbers(sheet[total]).fill_null(0).to_numpy()
    spans = (columns[first : ends.get((own + wanted).tobytes(), 0)] for first, own in enumerate(sums))
    return next((span for span in spans if len(span) > 1), [])


def total_column(table: Table) -> Column | None:
    """Among labels of one letter, N is one of them."""
    are_letters = sum(len(column.plain) == 1 for column in table.sheet.columns) > 1
    return table.sheet.find(*TOTAL_OF, *(name for name in TOTAL if name != "n" or not are_letters))


def counts(table: Table) -> Rows:
    """Each vote becomes an answer of one label from no one in particular."""
    table = table.with_items()
    sheet, total = table.sheet, total_column(table)
    columns = table.chosen or counted_columns(table) or [column for column in table.numeric if column != total]
    if not columns:
        raise sheet.missing("count", "Give a column of whole numbers for each label.")
    votes = [sheet.numbers(column).fill_null(0) for column in columns]
    for column, cells in zip(columns, votes, strict=True):
        fault = f"is not a count. For ratings, give {option('format', 'ratings')}."
        sheet.refuse((cells < 0) | (cells % 1 != 0), column, fault)
    sums = pl.DataFrame(votes).sum_horizontal()
    if total and not table.chosen:
        fault = "is not the sum of the counts. If people ticked several labels, their own answers are needed."
        sheet.refuse(sheet.numbers(total) != sums, total, fault)
    limit = min(MAX_COUNTED_ANSWERS, max(COUNTED_ALLOWANCE, MAX_VOTES_PER_CELL * len(sheet) * len(columns)))
    if sums.sum() > limit:
        raise InputError(
            f"{sheet.name} counts {sums.sum():,.0f} votes, and the limit for a table of its size is {limit:,}. "
            "Are these counts? If so, divide them all by the same number."
        )
    about = table.what()
    about["reason"] = reasons(sheet, {"nameless": blank(sheet[table.item[-1]])})
    labels = without_parent([column.title or column.key for column in columns])
    parts = (about | {"labels": constant(sheet, n).alias(c.key)} for c, n in zip(columns, labels, strict=True))
    rows = Rows.from_parts(sheet, *parts, pattern=JOINT)
    return rows.take(np.repeat(np.arange(len(rows.table)), pl.concat(votes).to_numpy().astype(np.int64)))


def named(fields: Sequence[Field]) -> list[tuple[str, Field]]:
    """A title that repeats names nothing, so the column's position does."""
    names = pl.Series(without_parent([field.name for field in fields]), dtype=pl.String)
    each = zip(fields, names, names.is_duplicated(), strict=True)
    return [(f"col{field.column.position}" if twice else name, field) for field, name, twice in each]


def without_parent(titles: list[str]) -> list[str]:
    """The keys of one JSON object, such as votes.joy and votes.fear, go by their own names."""
    parents = {title.partition(".")[0] for title in titles}
    is_object = len(parents) == 1 and len(titles) > 1 and all(re.fullmatch(r"[a-z_]+\.[^\W\d].*", t) for t in titles)
    return [title.partition(".")[2] for title in titles] if is_object else titles


def shown(field: Field) -> Part:
    """In a wide table a blank was not shown. People also type a dash for that, unless the labels are + and -."""
    cells = field.cells
    if "+" not in field.sample and field.sample.keys() & set(DASHES):
        cells = cells.replace(list(DASHES), None)
    return {"labels": cells, "shown": cells.is_not_null()}
