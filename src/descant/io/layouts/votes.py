"""Rows that hold all of an item's votes: in a list, joined in a cell, nested as records, or in numbered columns."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise
from typing import Any

import polars as pl

from descant.core.errors import option
from descant.io.ambiguity import Ambiguous, Changes
from descant.io.files.cells import JOINT, as_text, blank
from descant.io.files.records import Record, as_cell, loaded, parsed, unnested
from descant.io.files.sheet import Column, Sheet, plain
from descant.io.files.titles import ANNOTATOR, ANSWER, JUDGED, RATED, words
from descant.io.layouts.columns import matches, without
from descant.io.layouts.evidence import MOST_CLASSES, any_of, mostly
from descant.io.layouts.fields import CLASSES
from descant.io.layouts.reshaping import read_as_long, read_stacked
from descant.io.layouts.rows import Rows
from descant.io.layouts.table import Table
from descant.io.options import Request

SAMPLE = 500
# Three or more, in any form of list.
NUMBERS = r"""^[\[\s]*(?:["']?-?\d[\d.e-]*["']?(?:[,\s]+|\]|$|""" + JOINT + r")){3,}$"
JOINERS = (",", ";", "|", "-", " ")
LONGEST_JOINED_LABEL = 3  # words
VOTES = re.compile(
    r"\b(votes|annotations|judge?ments|responses|ratings|scores|(annotator|worker|rater|individual|raw) labels)\b"
)
PEOPLE = re.compile(r"(?:.*\.)?(?:(?:annotator|worker|rater|coder|judge|labell?er|user|turker|ann)s?(?:ids?|names?)?)")
NOT_VOTES = re.compile(
    r"\b(soft|hard|tokens?|text|rationales?|options|choices|candidates|spans?|entities|tags|other"
    r"|old|counts?|dist\w*|norm\w*|prob\w*|logits?|b?box\w*|embeddings?|mask|ids|offsets?|indices|shape|size)\b"
)
# Those of highlights, and of Label Studio's choices.
OTHER_KEYS = ("start", "start_offset", "choices")


def top(sheet: Sheet, column: Column) -> pl.Series:
    return as_text(sheet[column].head(SAMPLE))


def sample(sheet: Sheet, column: Column, joiner: str | None = None) -> list[Any]:
    return [parsed(cell, joiner) for cell in top(sheet, column) if cell and cell.strip()]


def find_votes(table: Table) -> Callable[[], Rows] | None:
    """What reads the votes, if the table has such. One with an annotator in each row has none."""
    sheet, request = table.sheet, table.request
    named = list(chain(*matches(sheet, request.answer)))
    outer = table if named or not request.answer else Table(sheet, replace(request, answer=()))
    people = next((column for column in sheet.columns if PEOPLE.fullmatch(column.plain)), None)
    has_lists = people is not None and any(len(names or ()) > 1 for names in sample(sheet, people, ","))
    if sheet.find(*ANNOTATOR) and not has_lists and request.format != "votes":
        return None
    if request.annotator not in (None, "none", "file") and not has_lists:
        outer = Table(sheet, replace(outer.request, annotator=None))
        if next(matches(sheet, [request.annotator or ""], partly=False)) not in ([], [people]):
            return None
    if has_lists and people and not holds_records(sheet, people):
        others = tuple(column for column in sheet.columns if column != people)
        outer = Table(replace(sheet, columns=others), replace(outer.request, annotator=None))
    columns = named or without(sheet.columns, [*outer.item, *outer.details.values()])
    possible = [column for column in columns if not NOT_VOTES.search(words(column.title))]
    nested = [column for column in possible if holds_records(sheet, column)]
    if len(nested) > 1 and not request.answer:
        readings: dict[str, Changes] = {repr(column.title): {"answer": sheet.address(column)} for column in nested}
        raise Ambiguous(f"{sheet.name} holds several lists of answers. Choose one:", readings)
    if nested:
        return partial(read_nested, outer, nested[0], replace(request, answer=() if named else request.answer))
    if voters := voters_by_label(sheet, columns):
        return partial(read_voters, outer, voters)
    for joiner in (None, *JOINERS):
        lists = [column for column in possible if column != people and holds_votes(sheet, column, people, joiner)]
        if lists or (named and request.format == "votes" and joiner == JOINERS[0]):
            return partial(read_listed, outer, lists or named, people, joiner)
    if (by_number := numbered_votes(outer)) and (not request.answer or len(named) > 1):
        return by_number
    for joiner in (None, ","):
        if lists := [column for column in possible if holds_ratings(sheet, column, joiner)]:
            return partial(read_listed, outer, lists, None, joiner)
    return None


def holds_ratings(sheet: Sheet, column: Column, joiner: str | None) -> bool:
    """Whatever its title, lists of a few numbers that repeat. Under a title such as label, they may be fractions."""
    if not mostly(top(sheet, column).drop_nulls(), NUMBERS):
        return False
    lists = [list(map(str, own)) for own in sample(sheet, column, joiner) if isinstance(own, list)]
    points = {vote for own in lists for vote in own}
    if JUDGED.search(words(column.title)) and any("." in point for point in points):
        return len(set(map(len, lists))) > 1  # or else there may be one for each label
    return 2 < len(points) <= MOST_CLASSES and 2 * sum(len(set(own)) < len(own) for own in lists) > len(lists)


def voters_by_label(sheet: Sheet, columns: Sequence[Column]) -> list[Column]:
    """An object that lists, under each label, who chose it. Unlike a label, a person is in one list of a row."""
    keys = [c for c in columns if "." in c.title and JUDGED.search(words(c.title.partition(".")[0]))]
    lists = {c: [parsed(cell) for cell in top(sheet, c)] for c in keys if top(sheet, c).str.contains(r"^\[").all()}
    rows = [[str(who) for own in row for who in own or ()] for row in zip(*lists.values(), strict=True)]
    are_apart = all(len(set(row)) == len(row) for row in rows) and any([] in own for own in lists.values())
    return list(lists) if len(lists) > 1 and are_apart and len(rows) < sum(map(len, rows)) else []


def read_voters(table: Table, columns: Sequence[Column]) -> Rows:
    table = table.with_items()
    said = [
        (n, as_cell(who), column.title.partition(".")[2])
        for column in columns
        for n, people in enumerate(lists_in(table.sheet, column, None))
        for who in people
    ]
    schema = {"source": pl.UInt32, "annotator": pl.String, "label": pl.String}
    long = pl.DataFrame(said, schema, orient="row")
    return read_as_long(table, long["source"], long.drop("source").to_dict(), {"annotator": columns, "label": columns})


def holds_records(sheet: Sheet, column: Column) -> bool:
    """A list of records with an answer in them, or an object of answers by annotator."""
    if not top(sheet, column).str.contains(r"^\s*\[?\s*\{").any():
        return False
    values = sample(sheet, column)
    records = [record for value in values if isinstance(value, list) for record in value if isinstance(record, dict)]
    if keys := {str(key) for record in records for key in record}:
        is_answer = any(plain(key) in map(plain, ANNOTATOR) or JUDGED.search(words(key)) for key in keys)
        return (is_answer or bool(VOTES.search(words(column.title)))) and keys.isdisjoint(OTHER_KEYS)
    said = [answer for value in values if isinstance(value, dict) for answer in value.values()]
    is_titled = VOTES.search(words(column.title.rpartition(".")[2])) or column.plain == "labels"
    return bool(is_titled) and any(str(answer).lower() not in ("true", "false") for answer in said)


def holds_votes(sheet: Sheet, column: Column, people: Column | None, joiner: str | None) -> bool:
    """Unlike the labels of one answer, votes repeat, or there is one for each of the row's annotators."""
    title, sign = words(column.title), pl.escape_regex(joiner) if joiner else rf"^\s*\[|{JOINT}"
    is_titled, is_judged = bool(VOTES.search(title)), JUDGED.search(title) or not sheet.has_header
    if not (is_titled or is_judged or people) or not top(sheet, column).str.contains(sign).any():
        return False
    lists = sample(sheet, column, joiner)
    if 2 * sum(isinstance(votes, list) for votes in lists) <= len(lists):
        return False
    lists = [own if isinstance(own, list) else [] for own in lists]  # a damaged cell is refused with its row
    votes = [[str(vote) for vote in own if vote not in ("", None)] for own in lists]
    spelt = {vote for own in votes for vote in own}
    if not spelt or (joiner and max(len(vote.split()) for vote in spelt) > LONGEST_JOINED_LABEL):
        return False
    if joiner == " " and len(spelt) > MOST_CLASSES:  # the words of a text
        return False
    listed = [own for own in sample(sheet, people, joiner or ",") if isinstance(own, list)] if people else []
    if max(map(len, listed), default=0) > 1:
        matching = sum(len(names) == len(own) for names, own in zip(listed, lists, strict=False)) / len(lists)
        if matching <= 0.5 or matching >= 0.9 or is_titled:
            return matching > 0.5
    if not (is_titled or is_judged):
        return False
    if not sheet.has_header and (len(votes) < min(len(sheet), SAMPLE) or 2 * len(spelt) > sum(map(len, votes))):
        return False
    if any(isinstance(vote, list) for own in lists for vote in own):  # but no offsets
        return not any(re.match(r"\['?\d+'?, '?\d+'?, '\D", vote) for vote in spelt)
    is_one_hot = spelt <= {"0", "1", "0.0", "1.0"} and not is_titled and len(set(map(len, votes))) == 1
    repeating = sum(len(set(own)) < len(own) for own in votes)
    is_plain_list = is_titled and not joiner and (repeating > 0 or bool(RATED.search(title)))
    return not is_one_hot and (5 * repeating >= len(votes) or is_plain_list)


def records_of_votes(cell: str | None) -> list[Record]:
    if isinstance(value := loaded(cell), dict):
        return [{"annotator": who} | (said if type(said) is dict else {"label": said}) for who, said in value.items()]
    return list(value)


def read_nested(table: Table, column: Column, request: Request) -> Rows:
    by_row = map(records_of_votes, table.sheet.text(column))
    inner, source = unnested(table.sheet, by_row, f"the {column.title} is not a list of records.")
    # A record's own id is not the item's.
    own = [c for c in inner.columns if c.plain not in ("id", "text") or not table.item]
    table = table if any(c.plain in ("item", "itemid") for c in own) else table.with_items()
    cells = {c.title: inner[c] for c in own}
    # The account names each key as a column of its own.
    origins = {title: [replace(column, title=f"{column.title}.{title}")] for title in cells}
    return read_as_long(table, source, cells, origins, request.answer, request.annotator)


def lists_in(sheet: Sheet, column: Column, joiner: str | None) -> list[list[Any]]:
    lists: list[Any] = [parsed(cell, joiner) if cell and cell.strip() else [] for cell in sheet.text(column)]
    sheet.refuse(pl.Series(not isinstance(own, list) for own in lists), column, "is not a list, as the others are.")
    return lists


def inner_title(column: Column) -> str:
    """Keeps what the title says of whether numbers are ratings or classes."""
    title = words(column.title)
    return "rating" if RATED.search(title) else "label" if CLASSES.search(title) else "answer"


def read_listed(table: Table, columns: Sequence[Column], people: Column | None, joiner: str | None) -> Rows:
    table = table.with_items()
    sheet = table.sheet
    titles = {column: column.title.rpartition(".")[2] if columns[1:] else inner_title(column) for column in columns}
    lists = {column: lists_in(sheet, column, joiner) for column in columns}
    lengths = pl.Series(map(len, lists[columns[0]]), dtype=pl.UInt32)
    if people and table.request.annotator != "none":
        names = lists_in(sheet, people, joiner or ",")
        if max(map(len, names)) > 1:
            titles[people], lists[people] = "annotator", names
    for column, own in lists.items():
        uneven = pl.Series(map(len, own), dtype=pl.UInt32) != lengths
        sheet.refuse(uneven, column, f"is not as long as the list under {columns[0].title!r}. Make them match.")
    source = pl.int_range(len(sheet), eager=True).repeat_by(lengths).explode(empty_as_null=False)
    cells = {
        title: pl.Series([as_cell(vote) for votes in lists[column] for vote in votes], dtype=pl.String)
        for column, title in titles.items()
    }
    chosen = tuple(title for title in cells if title != "annotator") if len(columns) > 1 else ()
    return read_as_long(table, source, cells, {title: [column] for column, title in titles.items()}, chosen)


def numbered_votes(table: Table) -> Callable[[], Rows] | None:
    """label1, label2 and so on, perhaps with annotator1. The numbers are places, unless gaps show them to be people."""
    answers = table.numbered((*ANSWER, "vote", "judgment", "judgement", "rating", "annotations", "score"))
    if len(answers) < 2 or (table.chosen and set(table.chosen) != set(answers.values())):
        return None
    people = {} if table.request.annotator else table.numbered(ANNOTATOR)
    title = inner_title(next(iter(answers.values())))
    groups = {
        number: {title: column} | ({"annotator": people[number]} if people.keys() == answers.keys() else {})
        for number, column in answers.items()
    }
    gaps = [blank(top(table.sheet, column)) for column in answers.values()]
    skips = any_of(gap & ~later for gap, later in pairwise(gaps))
    are_people = 2 * skips.sum() > len(skips)
    role = "annotator" if are_people and not (people or table.request.annotator) else None
    return lambda: read_stacked(table.with_items(), role, groups)


def votes(table: Table) -> Rows:
    if reading := find_votes(table):
        return reading()
    raise table.sheet.missing("votes", f"Name the column that lists them with {option('answer')}.")
