"""Rows that hold all of an item's votes: in a list, joined in a cell, nested as records, or in numbered columns."""

import ast
import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from descant.core.errors import InputError, option
from descant.io.files.cells import JOINT
from descant.io.files.records import as_cell, from_records
from descant.io.files.sheet import Column, Sheet, plain
from descant.io.files.titles import ANNOTATOR, ANSWER, JUDGED, RATED, words
from descant.io.layouts.columns import matches
from descant.io.layouts.reshaping import read_as_long, read_stacked
from descant.io.layouts.rows import Rows
from descant.io.layouts.table import Table
from descant.io.options import Request

SAMPLE = 500
NUMPY_LIST = re.compile(r"\[[-\d.\s]*\]")
JOINERS = (",", ";", "|", "-", " ")
LONGEST_JOINED_LABEL = 3  # words
VOTES = re.compile(
    r"\b(votes|annotations|judge?ments|responses|ratings|scores|(annotator|worker|rater|individual|raw) labels)\b"
)
PEOPLE = re.compile(r"(?:.*\.)?(?:(?:annotator|worker|rater|coder|judge|labell?er|user|turker|ann)s?(?:ids?|names?)?)")
NOT_VOTES = re.compile(
    r"\b(soft|hard|tokens?|text|rationales?|options|choices|candidates|spans?|entities|tags|other"
    r"|old|counts?|dist\w*)\b"
)


def parsed(cell: str | None, joiner: str | None = None) -> Any:
    """A list or an object written as JSON or as Python prints it, a list joined by `joiner`, or None."""
    cell = (cell or "").replace("\xa0", " ").strip(" \t\r\n")
    if JOINT in cell:
        return cell.split(JOINT)[:-1]
    if cell.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(cell, parse_int=str, parse_float=str, parse_constant=lambda _: None)
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return ast.literal_eval(re.sub(r"'\s+'", "', '", cell))
        return cell[1:-1].split() if NUMPY_LIST.fullmatch(cell) else None
    return [part.strip() for part in cell.split(joiner)] if joiner and cell else None


def sample(sheet: Sheet, column: Column, joiner: str | None = None) -> list[Any]:
    cells = sheet.head(SAMPLE).text(column).drop_nulls()
    return [parsed(cell, joiner) for cell in cells if cell.strip()]


def find_votes(table: Table) -> Callable[[], Rows] | None:
    """What reads the votes, if the table has such. One with an annotator in each row has none."""
    sheet, request = table.sheet, table.request
    named = [column for pattern in request.answer for column in matches(sheet, pattern)]
    outer = table if named or not request.answer else Table(sheet, replace(request, answer=()))
    people = next((column for column in sheet.columns if PEOPLE.fullmatch(column.plain)), None)
    may_list = people is not None and sheet.head(SAMPLE).text(people).str.contains(rf"[,\[{JOINT}]").any()
    has_lists = may_list and people is not None and any(len(value or ()) > 1 for value in sample(sheet, people, ","))
    if sheet.find(*ANNOTATOR) and not has_lists and request.format != "votes":
        return None
    if request.annotator not in (None, "none", "file") and not has_lists:
        outer = Table(sheet, replace(outer.request, annotator=None))
        if matches(sheet, request.annotator or "", exact_only=True) not in ([], [people]):
            return None
    if has_lists and people and not holds_records(sheet, people):
        outer = Table(replace(sheet, columns=tuple(c for c in sheet.columns if c != people)), outer.request)
        outer = Table(outer.sheet, replace(outer.request, annotator=None))
    taken = {*outer.item, *outer.details.values()}
    columns = named or [column for column in sheet.columns if column not in taken]
    if nested := next((column for column in columns if holds_records(sheet, column)), None):
        return partial(read_nested, outer, nested, replace(request, answer=() if named else request.answer))
    for joiner in (None, *JOINERS):
        lists = [column for column in columns if column != people and holds_votes(sheet, column, people, joiner)]
        if lists or (named and request.format == "votes" and joiner == JOINERS[0]):
            return partial(read_listed, outer, lists or named, people, joiner)
    return numbered_votes(outer) if not request.answer or len(named) > 1 else None


def holds_records(sheet: Sheet, column: Column) -> bool:
    """A list of records with an answer in them, or an object of answers by annotator."""
    if not sheet.head(SAMPLE).text(column).str.contains(r"^\s*\[?\s*\{").any():
        return False
    if NOT_VOTES.search(words(column.title)):
        return False
    values = sample(sheet, column)
    records = [record for value in values if isinstance(value, list) for record in value if isinstance(record, dict)]
    if keys := {str(key) for record in records for key in record}:
        is_answer = any(plain(key) in map(plain, ANNOTATOR) or JUDGED.search(words(key)) for key in keys)
        return is_answer and not {"start", "start_offset", "choices"} & keys
    said = [answer for value in values if isinstance(value, dict) for answer in value.values()]
    is_titled = VOTES.search(words(column.title.rpartition(".")[2])) or column.plain == "labels"
    return bool(is_titled) and any(str(answer).lower() not in ("true", "false") for answer in said)


def holds_votes(sheet: Sheet, column: Column, people: Column | None, joiner: str | None) -> bool:
    """Unlike the labels of one answer, votes repeat, or there is one for each of the row's annotators."""
    if (
        NOT_VOTES.search(words(column.title))
        or not sheet.head(SAMPLE)
        .text(column)
        .str.contains(pl.escape_regex(joiner) if joiner else rf"^\s*\[|{JOINT}")
        .any()
    ):
        return False
    lists = sample(sheet, column, joiner)
    if 2 * sum(isinstance(votes, list) for votes in lists) <= len(lists):
        return False
    lists = [own if isinstance(own, list) else [] for own in lists]  # a damaged cell is refused with its row
    votes = [[str(vote) for vote in own if vote not in ("", None)] for own in lists]
    spelt = {vote for own in votes for vote in own}
    if not spelt or (joiner and max(len(vote.split()) for vote in spelt) > LONGEST_JOINED_LABEL):
        return False
    listed = [own for own in sample(sheet, people, joiner or ",") if isinstance(own, list)] if people else []
    if max(map(len, listed), default=0) > 1:
        if 2 * sum(map(same_length, listed, lists)) <= len(lists):
            return False
        if 10 * sum(map(same_length, listed, lists)) >= 9 * len(lists) or VOTES.search(words(column.title)):
            return True
    is_titled = bool(VOTES.search(words(column.title)))
    if not (is_titled or JUDGED.search(words(column.title)) or not sheet.has_header):
        return False
    if not sheet.has_header and (len(votes) < len(sheet.head(SAMPLE)) or 2 * len(spelt) > sum(map(len, votes))):
        return False
    if any(isinstance(vote, list) for own in lists for vote in own):  # but no offsets
        return not any(re.match(r"\['?\d+'?, '?\d+'?, '\D", vote) for vote in spelt)
    is_one_hot = spelt <= {"0", "1", "0.0", "1.0"} and not is_titled and len(set(map(len, votes))) == 1
    is_rated = bool(RATED.search(words(column.title)))
    repeating = sum(len(set(own)) < len(own) for own in votes)
    return not is_one_hot and (
        5 * repeating >= len(votes) or (is_titled and not joiner and (repeating > 0 or is_rated))
    )


def same_length(one: Sequence[Any], other: Sequence[Any]) -> bool:
    return len(one) == len(other)


def pseudo(column: Column, key: str) -> Column:
    """Stands in the account for a key inside the column's cells."""
    return replace(column, title=f"{column.title}.{key}")


def read_nested(table: Table, column: Column, request: Request) -> Rows:
    sheet, records, source = table.sheet, [], []
    for n, cell in enumerate(sheet.text(column)):
        value = parsed(cell) if cell and cell.strip() else []
        if isinstance(value, dict):
            value = [
                {"annotator": who} | (said if type(said) is dict else {"label": said}) for who, said in value.items()
            ]
        if not isinstance(value, list) or not all(isinstance(record, dict) for record in value):
            raise InputError(f"{sheet.name}, row {sheet.rows[n]}: the {column.title} is not a list of records.")
        records += value
        source += [n] * len(value)
    inner = from_records(records, sheet.name)
    # A record's own id is not the item's.
    own = [c for c in inner.columns if c.plain not in ("id", "text") or not table.item]
    table = table if any(c.plain in ("item", "itemid") for c in own) else table.with_items()
    cells = {c.title: inner[c] for c in own}
    origins = {title: [pseudo(column, title)] for title in cells}
    return read_as_long(table, pl.Series(source, dtype=pl.UInt32), cells, origins, request.answer, request.annotator)


def lists_in(sheet: Sheet, column: Column, joiner: str | None) -> list[list[Any]]:
    lists: list[Any] = [parsed(cell, joiner) if cell and cell.strip() else [] for cell in sheet.text(column)]
    sheet.refuse(pl.Series(not isinstance(own, list) for own in lists), column, "is not a list, as the others are.")
    return lists


def read_listed(table: Table, columns: Sequence[Column], people: Column | None, joiner: str | None) -> Rows:
    table = table.with_items()
    sheet = table.sheet
    titles = {column: column.title.rpartition(".")[2] for column in columns} if len(columns) > 1 else {}
    titles = titles or {columns[0]: "rating" if RATED.search(words(columns[0].title)) else "label"}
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
    """label1, label2 and so on, perhaps with annotator1, annotator2. The numbers are places, and not people."""
    answers = table.numbered((*ANSWER, "vote", "judgment", "judgement", "rating", "annotations"))
    if len(answers) < 2 or (table.chosen and set(table.chosen) != set(answers.values())):
        return None
    people = {} if table.request.annotator else table.numbered(ANNOTATOR)
    title = "rating" if next(iter(answers.values())).plain.startswith("rating") else "label"
    groups = {
        number: {title: column} | ({"annotator": people[number]} if people.keys() == answers.keys() else {})
        for number, column in answers.items()
    }
    return lambda: read_stacked(table.with_items(), None, groups)


def votes(table: Table) -> Rows:
    if reading := find_votes(table):
        return reading()
    raise table.sheet.missing("votes", f"Name the column that lists them with {option('answer')}.")
