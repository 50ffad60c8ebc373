"""Questions about a table that has been read: whether the right columns were taken for its answers and its item."""

from collections.abc import Iterable

from descant.core.errors import option
from descant.core.phrases import quoted
from descant.io.ambiguity import Ambiguous, Changes
from descant.io.files.sheet import Column
from descant.io.files.titles import BOOKKEEPING, JUDGED, WORDS_OF_A_QUESTION, words
from descant.io.layouts.columns import without
from descant.io.layouts.evidence import (
    MOST_CLASSES,
    REPEATS_TO_BE_SURE,
    agreement,
    explains,
    is_nested,
    joint,
    repeats,
    varies,
)
from descant.io.layouts.fields import Field, group
from descant.io.layouts.rows import Rows
from descant.io.layouts.table import EMOTIONS, Table

MOST_OFFERED_SINGLY = 2
MOST_SHOWN = 4


def check_answers(table: Table, rows: Rows) -> None:
    """Among several answers, each needs evidence of its own, or must be like one that has some."""
    taken = set(rows.taken.get("answer", ()))
    if table.chosen or table.request.format or not table.item or len(taken) < 2:
        return
    fields = [field for field in table.verdicts if field.column in taken]
    are_titled = all(JUDGED.fullmatch(words(field.name)) for field in fields)
    possible = [field for field in fields if are_titled or not is_the_items_own(table, field)] or fields
    sure = [field for field in possible if table.verdicts[field] or is_personal(table, field)]
    kept = [f for f in possible if f in sure or any(goes_with(f, other) for other in sure or possible[:1])]
    if not (doubted := [field for field in fields if field not in kept]):
        return

    def names(some: Iterable[Field]) -> list[str]:
        return [table.sheet.address(field.column) for field in some]

    readings: dict[str, Changes] = {}
    for alike in group(fields) if not table.annotator else ():
        if len(alike) > 1:
            meaning = f"{quoted(names(alike))}, each for one annotator"
            readings[meaning] = {"format": "column-per-annotator", "answer": names(alike)}
    readings[f"only {quoted(names(kept))}"] = {"answer": names(kept)}
    for field in doubted if len(doubted) <= MOST_OFFERED_SINGLY else ():
        (name,) = names([field])
        if not sure and field in possible:
            readings[f"only {name!r}"] = {"answer": [name]}
        elif varies(table.asked, field.cells):
            key = [*map(table.sheet.address, table.item), name]
            readings[f"{quoted(names(kept))}, and {name!r} is part of the item"] = {"answer": names(kept), "item": key}
    readings["all of them"] = {"answer": names(fields)}
    raise Ambiguous(
        f"{table.sheet.name}: nothing shows whether people answered {quoted(names(doubted))}, "
        f"as well as {quoted(names(kept))}. Which columns hold their answers?",
        readings,
        f"Or name others with {option('answer')}.",
    )


def is_the_items_own(table: Table, field: Field) -> bool:
    """A column called label or emotion on which nobody ever differs may have been known beforehand."""
    is_named = field.column == table.named_answer
    return is_named and repeats(table.asked) >= REPEATS_TO_BE_SURE and not varies(table.asked, field.cells)


def is_personal(table: Table, field: Field) -> bool:
    """Its title is a question or an emotion, or people have habits in it, as they do not in what is dealt to them."""
    if len(words(field.name).split()) >= WORDS_OF_A_QUESTION or words(field.name) in EMOTIONS:
        return True
    return bool(table.annotator and agreement(table.sample[table.annotator], field.cells))


def goes_with(field: Field, answer: Field) -> bool:
    """It is of the answer's kind, or a coarser form of it."""
    return field.is_like(answer) or (len(answer.sample) <= MOST_CLASSES and not varies(answer.cells, field.cells))


def check_unread(table: Table, rows: Rows, groups: list[list[Column]]) -> None:
    """Where each annotator has columns of their own, any that holds a few words looks like a further answer."""
    sheet, taken = table.sheet, rows.taken["answer"]
    personal = [column for own in groups for column in own]
    left = [Field.plain(sheet, column) for column in without(personal, taken)]
    worded = [field for field in left if not field.numbers and not field.has_sentences]
    unread = [f for f in worded if 1 < len(f.sample) <= min(MOST_CLASSES, f.sample.total() / 4)]
    if unread:
        read = [sheet.address(column) for column in taken]
        layout = {"format": "column-per-annotator"} if len(read) == len(groups) else {}
        raise Ambiguous(
            f"{sheet.name}: {quoted(field.name for field in unread)} may hold further answers. Which are to be read?",
            {
                f"only {quoted(read)}": {"answer": read, **layout},
                "all of the annotators' columns": {"answer": [sheet.address(column) for column in personal]},
            },
        )


def check_stimuli(table: Table, rows: Rows) -> None:
    """People may have seen different things under one id, though nobody saw the id twice."""
    left = rows.left(table.spare)
    if table.request.item or not (left and table.item and table.annotator):
        return
    sheet = table.sample
    answers = [Field.plain(sheet, column) for column in rows.taken["answer"][:MOST_SHOWN]]
    for column in left:
        if varies(sheet[table.annotator], sheet[column]) and is_stimulus(table, Field.plain(sheet, column), answers):
            key, name = [sheet.address(own) for own in table.item], sheet.address(column)
            values = quoted(sheet.text(column).drop_nulls().unique(maintain_order=True), MOST_SHOWN)
            raise Ambiguous(
                f"{sheet.name}: rows with the same {quoted(key)} differ in {name!r} ({values}), "
                "which looks like something that people were shown. Is it part of the item?",
                {"it is part of the item": {"item": [*key, name]}, "it is not": {"item": key}},
            )


def is_stimulus(table: Table, field: Field, answers: list[Field]) -> bool:
    """It divides items into groups of their own, or the answers follow it while it is no answer itself."""
    item, cells = table.asked, field.cells
    if cells.has_nulls() or 2 * cells.n_unique() > len(cells) or not varies(item, cells):
        return False
    classes = [answer.cells for answer in answers if len(answer.sample) <= MOST_CLASSES]
    if not all(varies(joint(item, own), cells) for own in classes):  # worked out from an answer
        return False
    if is_nested(cells, item):
        return True
    if BOOKKEEPING.search(words(field.name)) or table.is_answer(field):
        return False
    return any(explains(cells, item, answer.cells) for answer in answers)
