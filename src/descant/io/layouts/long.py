"""Tables with a row for each answer, or for each of an answer's questions or labels."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from descant.core.errors import option, warn
from descant.core.phrases import quoted
from descant.io.ambiguity import Ambiguous, Changes
from descant.io.files.cells import FALSE, JOINT, NO_NUMBER, TRUE, as_numbers, blank, is_one_of, ticked
from descant.io.files.sheet import Column, Sheet
from descant.io.files.splitting import BAR, OFFSETS
from descant.io.files.titles import ANSWER, RATED, VALUE, words
from descant.io.layouts.columns import PROSE, by_stem, without
from descant.io.layouts.evidence import (
    MOST_CLASSES,
    REPEATS_TO_BE_SURE,
    are_near_but_unequal,
    is_crossed,
    joint,
    mostly,
    repeats,
    varies,
)
from descant.io.layouts.fields import CLASSES, SAMPLE, Field, answered, closed, only, rated
from descant.io.layouts.rows import SKIPPED, Blank, Part, Rows, constant, reasons
from descant.io.layouts.table import Table

FEWEST_POINTS_TO_ASK = 5
FEWEST_BOXES_BESIDE_OTHERS = 3
STEMMED = re.compile(r"(.+?)[.:/]+(.+)|(.+?)_(.+)")


def long_layout(table: Table) -> str:
    """Which of the layouts below a table has."""
    sheet = table.sheet
    is_rated = any(sheet.has("label", name) for name in VALUE) and (table.question or not sheet.has("labels"))
    if is_rated and all(column.plain in VALUE for column in table.chosen):
        return "ratings"
    check_named_answer(table)
    top = sheet.head(SAMPLE * 10)
    fields = [Field.plain(top, column) for column in table.answers]
    is_unnamed = not table.named_answer and not table.chosen
    if len(fields) > 1 or (is_unnamed and len(table.boxes) > 1 and set(table.answers) <= set(table.boxes)):
        if set(table.answers) <= set(certain_boxes(table)):
            return "column-per-label" if len(box_groups(table)) < 2 else "long"
        are_numbers = all(field.numbers > 0.5 and field.column.plain not in ANSWER for field in fields)
        return "ratings" if are_numbers and len(fields) > 1 and not table.question and on_one_scale(fields) else "long"
    if not fields or (table.question and table.question.plain.startswith("question")):
        return "long"
    (field,) = fields
    if table.question:
        if field.ticks == 1 and not (field.numbers and RATED.search(words(field.name))):
            return "row-per-label"
        return "ratings" if field.numbers > 0.9 else "long"
    if is_scale(table, field, lambda: (table.sample_item, table.sample[field.column])):
        return "ratings"
    return "row-per-label" if has_a_row_per_label(table, field.column) else "long"


def certain_boxes(table: Table) -> list[Column]:
    """Ratings of rare labels are also mostly 0 and 1, so one column with higher numbers speaks against them all."""
    are_rated = any((as_numbers(table.sample[column]) > 1).any() for column in table.boxes)
    return [] if are_rated else [column for column in table.boxes if column.plain not in ANSWER]


def box_groups(table: Table) -> dict[str, dict[Column, str]]:
    """Each question's boxes, with their labels. Where most titles are such as type.racist, the stem is the question."""
    boxes = certain_boxes(table)
    ticked_fields = [field for field in table.fields if field.ticks > 0.5] if boxes and not table.chosen else []
    stems = by_stem(ticked_fields, lambda field: field.name, STEMMED)
    groups = {stem: {f.column: label for label, f in own.items()} for stem, own in stems.items() if len(own) > 1}
    groups = groups if 3 * sum(map(len, groups.values())) > 2 * len(boxes) else {}
    lone = {column: column.title for column in without(boxes, chain(*groups.values()))}
    if groups and len(lone) < FEWEST_BOXES_BESIDE_OTHERS:
        return groups | {title: {column: title} for column, title in lone.items()}
    return groups | ({"checkboxes": lone} if lone else {})


def on_one_scale(fields: list[Field]) -> bool:
    """A few points from 1 up are no slider, and no yes or no. A rare label on a slider has zeros."""
    numbers = {field: as_numbers(field.cells).drop_nulls().to_numpy() for field in fields}
    if not all(map(len, numbers.values())):  # such as 1,2,3
        return False
    lack_zero = [f for f in fields if f.ticks < 1 and f.sample.total() > 2 * MOST_CLASSES and numbers[f].min() != 0]
    ends = [np.percentile(own, [0, 90]) for own in numbers.values()]
    has_flag, has_slider = any(f.ticks == 1 for f in fields), any(high > 2 * MOST_CLASSES for _, high in ends)
    has_points = any(1 <= low <= high <= MOST_CLASSES for low, high in ends)
    return not (has_flag and lack_zero) and not (has_points and has_slider)


def is_scale(table: Table, field: Field, by_item: Callable[[], tuple[pl.Series, pl.Series]]) -> bool:
    """A few whole numbers are the codes of classes, unless they behave like a scale in the cells `by_item`."""
    if table.request.scheme or field.numbers <= 0.9:
        return False
    if table.request.scales.by_label or field.is_scale(alone=True):
        return True
    fewest = MOST_CLASSES + 1 if CLASSES.search(words(field.name)) else FEWEST_POINTS_TO_ASK
    if len(field.sample) < fewest or not are_near_but_unequal(*(answers := by_item())):
        return False
    points = as_numbers(answers[1]).drop_nulls().unique().sort()
    readings: dict[str, Changes] = {
        "ratings": {"scale": f"{points[0]:g}:{points[-1]:g}"},
        "the codes of classes": {"labels": [f"{point:g}" for point in points]},
    }
    if len(points) > MOST_CLASSES:
        readings = {"ratings": {"format": "ratings"}, "the codes of classes": {"format": "long"}}
    elif points[-1] - points[0] > 100:
        return False
    raise Ambiguous(f"{table.sheet.name}: the answers look like a numeric scale. Are they:", readings)


def check_named_answer(table: Table) -> None:
    """A column called label may be the item's own, while another holds what people said."""
    named = table.named_answer
    if not named or table.chosen or not table.annotator or not table.item or len(table.sheet.columns) <= 3:
        return
    sheet, item, own = table.sample, table.sample_item, Field.plain(table.sample, named)
    if item.is_unique().all() or varies(item, own.cells):
        return
    taken = {named, table.annotator, table.question, *table.item, *table.details.values()}
    others = [Field.plain(sheet, column) for column in without(sheet.columns, taken)]
    if alike := [other for other in others if other.shares_labels(own) and varies(item, other.cells)]:
        raise Ambiguous(
            f"{sheet.name}: everyone has the same {named.title!r} for an item, but they differ in "
            f"{quoted(other.name for other in alike)}. Which column holds their answers?",
            {repr(field.name): {"answer": sheet.address(field.column)} for field in (*alike, own)},
        )


def has_a_row_per_label(table: Table, column: Column) -> bool:
    """People come back to an item, and never with the same label. In the plain form, each row is an answer."""
    if column.plain == "labels" or not table.annotator or not table.item:
        return False
    sheet = table.sample
    answer = joint(table.sample_item, sheet[table.annotator])
    if repeats(answer) < max(len(sheet) / 20, 2) or repeats(answer, sheet[column]):
        return False
    if any(is_crossed(sheet[other], answer) for other in sheet.columns if other != column):  # such as kinds of event
        return False
    if repeats(answer) < REPEATS_TO_BE_SURE:
        raise Ambiguous(
            f"{sheet.name}: people have several rows for one item, each with another label. Are these:",
            {"the labels of one answer": {"format": "row-per-label"}, "separate answers": {"format": "long"}},
        )
    warn(f"{sheet.name}: a person's rows for one item are one answer. If not, give {option('format', 'long')}.")
    return True


def long(table: Table) -> Rows:
    sheet, about, columns = table.sheet, table.what() | table.who(), table.answers
    if not columns:
        only(sheet, [])
    name_free_text(table)
    if len(columns) > 1:
        parts = [about | part for part in questions_of(table)]
        return Rows.from_parts(sheet, *parts, blank=Blank.SKIP_UNLESS_SETS)
    cells = sheet[columns[0]]
    about["labels"] = cells
    if sheet.null_is_missing:
        about["reason"] = reasons(sheet, {SKIPPED: cells.is_null()})
    if (asked := table.question_names()) is not None:
        about["question"] = asked
        about |= {} if columns[0].plain == "labels" or table.request.scheme else rated_questions(sheet, asked, cells)
    blank_is = Blank.NONE_UNLESS_RARE if columns[0].plain == "labels" else Blank.SKIP_UNLESS_SETS
    return Rows.from_parts(sheet, about, blank=blank_is)


def name_free_text(table: Table) -> None:
    left = {} if table.chosen else {c: table.sample.text(c) for c in without(table.spare, table.answers)}
    prose = [column for column, cells in left.items() if mostly(cells.drop_nulls(), PROSE)]
    if typed := [column.title for column in prose if varies(table.sample_item, left[column])]:
        warn(f"{table.sheet.name}: free text is not read, and was set aside: {quoted(typed)}.")


def questions_of(table: Table) -> list[Part]:
    """A question for each column, except that several columns of ticks are the boxes of one."""
    sheet = table.sheet
    groups = box_groups(table)
    fewest = 2 if len(groups) > 1 else FEWEST_BOXES_BESIDE_OTHERS
    groups = {name: own for name, own in groups.items() if len(own) >= fewest}
    fields = [Field.plain(sheet, column) for column in without(table.answers, chain(*groups.values()))]
    fields += [Field.checkboxes(sheet, name, own) for name, own in groups.items()]
    parts, asked = [], table.question_names()
    for field in answerable(sheet, fields):
        name = constant(sheet, field.name)
        said = ratings_in(sheet, field.column, name) if field.is_scale() else answered(field.cells, none_if=BAR)
        parts.append(said | {"question": name if asked is None else asked + " " + name})
    return parts


def answerable(sheet: Sheet, fields: Sequence[Field]) -> list[Field]:
    """Without free text, which is named in a warning. Highlights seldom repeat either, and are kept."""
    used = [field for field in fields if field.sample]
    plain = [field for field in used if not field.cells.drop_nulls().head(SAMPLE).str.contains(OFFSETS).any()]
    free = set(plain) - set(closed(plain))
    if names := [field.name for field in used if field in free]:
        warn(f"{sheet.name}: {quoted(names)} holds free text, and was set aside. {option('format', 'text')} reads it.")
    return [field for field in used if field not in free] or list(fields)


def ratings_in(sheet: Sheet, column: Column, label: pl.Series) -> Part:
    value = sheet.numbers(column)
    sheet.refuse(value.abs() > 1e30, column, "is too large for a rating. Fix the cell.")
    return rated(label, value)


def rated_questions(sheet: Sheet, question: pl.Series, cells: pl.Series) -> Part:
    """The questions whose answers are numbers, and more than two different ones, are ratings."""
    numbers, gaps = as_numbers(cells), is_one_of(cells, NO_NUMBER)
    number = pl.col("number")
    table = pl.DataFrame({"question": question, "number": numbers, "gap": gaps})
    is_scale = (number.is_not_null() | pl.col("gap")).all() & (number.drop_nulls().n_unique() > 2)
    is_rated = table.select(is_scale.over("question")).to_series()
    if not is_rated.any():
        return {}
    skips = reasons(sheet, {SKIPPED: is_rated & gaps})
    return {"label": question.set(~is_rated, None), "value": numbers.set(~is_rated, None), "reason": skips}


def ratings(table: Table) -> Rows:
    """A column of labels beside one of values, or else a column of values for each label."""
    sheet, question = table.sheet, table.question
    value = table.chosen[0] if len(table.chosen) == 1 else None if table.chosen else sheet.find(*VALUE, "score")
    label = sheet.find("label", *["emotion"] * bool(value and value.plain in (*VALUE, "score")))
    label = question if label is None or label == value or (label.plain != "label" and question) else label
    if label and not value and len(table.answers) == 1:
        value = table.answers[0]
    table = table if label or table.annotator else table.with_items()
    sheet, about = table.sheet, table.what() | table.who()
    if label and value and label != value:
        part = about | ratings_in(sheet, value, sheet[label])
        if question and question != label:
            part["question"] = table.question_names()
            if chosen := sheet.find("labels"):  # as convert writes questions of both kinds
                skips = reasons(sheet, {SKIPPED: blank(sheet[value]) & ~blank(sheet[label])})
                part |= {"labels": sheet[chosen], "reason": skips}
        return Rows.from_parts(sheet, part)
    columns = table.chosen or rated_columns(table)
    if not columns:
        raise sheet.missing("value", "Ratings are item,annotator,label,value, or a column of numbers for each label.")
    if table.annotator:
        name_free_text(table)
    about |= {"sitting": sheet.rows, "question": table.question_names()}
    return Rows.from_parts(sheet, *(about | ratings_in(sheet, c, constant(sheet, c.title or c.key)) for c in columns))


def rated_columns(table: Table) -> list[Column]:
    """A column that hardly varies may be a rare label, so only one that is plainly no answer is left."""
    if not table.annotator or len(table.numeric) < 2:
        return table.numeric
    if len(table.answers) == 1 and not table.request.format:
        return [column for column in table.numeric if column in table.answers]

    def is_no_answer(column: Column) -> bool:
        values = (cells := table.sample[column]).n_unique()
        return (values > 1 and table.is_condition(column)) or (values > 2 and not varies(table.sample_item, cells))

    return without(table.numeric, (c for c in without(table.numeric, table.answers) if is_no_answer(c)))


def column_per_label(table: Table) -> Rows:
    table = table if table.annotator else table.with_items()
    sheet, columns = table.sheet, table.chosen or table.boxes
    if not table.chosen and len(columns) < 2:
        columns = list(dict.fromkeys([*columns, *table.numeric]))
    if not columns:
        raise sheet.missing("0/1", f"Name the labels' columns with {option('answer')}.")
    for column in columns:
        refuse_unticked(table, column)
    field = Field.checkboxes(sheet, "labels", {column: column.title or column.key for column in columns})
    about = table.what() | table.who() | {"question": table.question_names()}
    return Rows.from_parts(sheet, about | answered(field.cells), pattern=JOINT)


def refuse_unticked(table: Table, column: Column) -> None:
    faulty = ~is_one_of(table.sheet[column], (*TRUE, *FALSE, ""))
    fault = f"is neither ticked nor unticked. Write 1 or 0, or give {option('format', 'ratings')}."
    table.sheet.refuse(faulty, column, fault)


def row_per_label(table: Table) -> Rows:
    """A person's rows for an item are one answer. Each names a label, and may say whether it was ticked."""
    sheet = table.sheet
    if not table.annotator:
        raise sheet.missing("annotator", f"Say whose rows belong together with {option('annotator')}.")
    column = only(sheet, [[Field.plain(sheet, column)] for column in table.answers])[0].column
    part = table.what() | table.who() | answered(sheet.text(column))
    if table.question:
        refuse_unticked(table, column)
        is_ticked = ticked(sheet[column])
        labels = sheet.text(table.question).set(~is_ticked, "").alias(column.key)
        part |= {"label": sheet[table.question], "labels": labels}
        if (~is_ticked & ~blank(sheet[column])).sum() == 0:  # a blank is how this file says no
            del part["reason"]
    rows = Rows.from_parts(sheet, part, pattern=JOINT)
    counted, keys = rows.counted().drop("^(label|reason)$"), ["item", "annotator"]
    joined = pl.col("labels").sort().str.join(JOINT) + JOINT
    answers = counted.group_by(keys, maintain_order=True).agg(joined, pl.exclude("labels").first())
    skipped = rows.table.drop("^label$").drop_nulls("reason") if "reason" in rows.table else answers.clear()
    merged = len(counted) - len(answers)
    whole = pl.concat([answers, skipped], how="diagonal_relaxed")
    return replace(rows, table=whole, read=rows.read - merged, merged=merged)


LONG_LAYOUTS: dict[str, Callable[[Table], Rows]] = {
    "long": long,
    "ratings": ratings,
    "column-per-label": column_per_label,
    "row-per-label": row_per_label,
}
