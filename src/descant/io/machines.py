"""Reads what language models and classifiers said about the items. Machines are never annotators."""

from collections.abc import Iterator
from functools import reduce
from math import prod
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Floats, Ints, sum_rows
from descant.core.dataset import Question
from descant.core.errors import InputError, collected_warnings, option, warn
from descant.core.phrases import quoted
from descant.core.scheme import SCHEMES, Scheme, fold
from descant.io import read
from descant.io.encode.codes import encode_names, look_up, recode
from descant.io.files import Loader
from descant.io.files.cells import as_numbers, blank
from descant.io.files.sheet import Column, Sheet, plain
from descant.io.files.splitting import Splitter
from descant.io.files.titles import ITEM
from descant.io.options import Sources, as_list
from descant.io.side_tables import item_column

MOST_MACHINES = 200
NAME_COLUMNS = ("annotator", "machine", "model")
# Probabilities that were rounded when they were saved may pass 0 or 1 by this much.
ROUNDING = 1e-6


class Machines(NamedTuple):
    names: tuple[str, ...]
    items: pl.Series  # the question's items, then those that only machines answered
    # (machines, items, labels) ticks, probabilities or ratings, and NaN for a gap. Repeated answers are averaged.
    values: Floats
    # (machines, items) whose answer named only labels that the question lacks. Their values are NaN.
    unknown: Bools
    files: dict[str, str]

    def mean(self) -> Floats:
        """(items, labels) over the machines that answered; NaN where none did."""
        count = (~np.isnan(self.values)).sum(axis=0)
        return np.asarray(np.nansum(self.values, axis=0) / np.where(count > 0, count, np.nan))


class MachineRows(NamedTuple):
    """Row n of a machines' table gave `table[code[n]]`."""

    code: Ints
    table: Floats  # (distinct answers, labels)
    unknown: Bools  # (distinct answers,)

    def followed_by(self, other: "MachineRows") -> "MachineRows":
        code = np.append(self.code, other.code + len(self.table))
        return MachineRows(code, np.vstack([self.table, other.table]), np.append(self.unknown, other.unknown))


def read_machines(
    sources: Sources, question: Question, name: str | None, scheme: Scheme | None, encoding: str | None = None
) -> Machines | None:
    """`name` is the question's, if it is one of several. None if no machine said anything about it."""
    if (kind := question.task.kind).prefix not in READERS:
        raise InputError(f"Machines are not evidence on {kind.words.answers}. Leave out {option('machines')}.")
    loader, labels = Loader(encoding), question.labels
    scheme = scheme or next((known for known in SCHEMES.values() if known.labels == labels), Scheme(labels))
    meanings = scheme.meanings | Scheme(labels).meanings
    if not (tables := list(sheets_on(sources, loader, question, name))):
        return None
    answered = [sheet for sheet, _ in tables]
    answers = reduce(MachineRows.followed_by, (answers_in(sheet, question, meanings) for sheet in answered))
    machine, names = identify_machines(pl.concat(names for _, names in tables))
    item, items = place_items(answered, question)
    shape, is_real = (len(names), len(items)), item >= 0
    cell, code = (machine * np.int64(len(items)) + item)[is_real], answers.code[is_real]
    values, unknown = mean_rows(cell, prod(shape), answers.table, code), np.zeros(prod(shape), bool)
    strange = cell[answers.unknown.take(code)]
    unknown[strange] = np.isnan(values[strange]).all(axis=1)
    return Machines(names, items, values.reshape(*shape, -1), unknown.reshape(shape), loader.files)


def identify_machines(cells: pl.Series) -> tuple[Ints, tuple[str, ...]]:
    """Each row's machine, and their names, each in its commonest spelling."""
    codes, spellings = encode_names(cells)
    by_use = pl.DataFrame({"count": np.bincount(codes), "name": spellings}).sort("count", "name")["name"]
    commonest = {fold(spelling): spelling.strip() for spelling in by_use}
    names = tuple(sorted(commonest.values()))
    if len(names) > MOST_MACHINES:
        raise InputError(f"The machines' answers name {len(names):,} machines, and {MOST_MACHINES} is the most.")
    return recode(codes, np.array([names.index(commonest[fold(each)]) for each in spellings], np.int32)), names


def place_items(sheets: list[Sheet], question: Question) -> tuple[Ints, pl.Series]:
    """Each row's item, or -1 for a control; and the question's items, followed by those that it lacks."""
    cells, own = pl.concat(sheet.text(sheet.require(*ITEM)) for sheet in sheets), question.items["item"]
    codes, ids = encode_names(cells)
    if blank(ids).any():  # only then are the many rows searched, to name the first
        for sheet in sheets:
            item_column(sheet)
    place = look_up(ids, own)
    if question.shard.n_answers and (place < 0).all():
        raise InputError(f"No machine answered an item of the answers. Its ids are like {quoted(cells.head(3))}.")
    is_new = place < 0
    if question.checks is not None:
        is_new &= look_up(ids, question.checks.controls["item"]) < 0
    place[is_new] = len(own) + np.arange(is_new.sum())
    return recode(codes, place), pl.concat([own, ids.filter(is_new).alias("item")])


def mean_rows(cell: Ints, cells: int, table: Floats, code: Ints) -> Floats:
    """(cells, labels) the mean of the rows `table[code]` that fall in each cell, where they are not NaN."""
    row = np.full(cells, len(table), code.dtype)
    row[cell] = code
    if (row.take(cell) == code).all():  # no machine gave an item two different answers
        return np.vstack([table, np.full(table.shape[1], np.nan)], dtype=np.float32).take(row, axis=0)
    totals, counts = (sum_rows(cell, cells, rows, code) for rows in (np.nan_to_num(table), 1.0 - np.isnan(table)))
    means: Floats = np.divide(totals, np.where(counts > 0, counts, np.nan), dtype=np.float32)
    return means


def sheets_on(
    sources: Sources, loader: Loader, question: Question, name: str | None
) -> Iterator[tuple[Sheet, pl.Series]]:
    """Each source's rows on the question, and the machine of each row. A table that names none is one machine's."""
    for number, source in enumerate(as_list(sources), 1):
        sheet = loader.load(source, "machines")
        if len(sheet) and not is_plain(sheet, question):
            with collected_warnings():  # they speak of people
                table = read(source, encoding=loader.encoding).table()
            sheet = Loader().load(table, f"machines of {sheet.name}")
        if name is not None:
            column = sheet.require("question", remedy="The answers hold several questions, so each row must name one.")
            sheet = sheet.filter(sheet.text(column).str.strip_chars() == name)
        elif (asked := sheet.get("question").drop_nulls().unique().sort()).len() > 1 and not sheet.has("label"):
            raise InputError(
                f"{sheet.name} holds the questions {quoted(asked)}, and the answers one. Keep its rows only."
            )
        if len(sheet):
            stem = Path(source).stem if isinstance(source, str | PathLike) else f"machine {number}"
            yield sheet, sheet.get(*NAME_COLUMNS).replace("", None).fill_null(stem).alias("machine")


def is_plain(sheet: Sheet, question: Question) -> bool:
    has_shares = any(sheet.has(f"{question.task.kind.prefix}_{label}") for label in question.labels)
    return sheet.has("item") and (has_shares or sheet.has("labels") or sheet.has("label"))


def answers_in(sheet: Sheet, question: Question, meanings: dict[str, str]) -> MachineRows:
    """Rows that have figures for the labels are read by those, and the others by the labels that they name."""
    prefix = question.task.kind.prefix
    by_title = {plain(f"{prefix}_{spelling}"): label for spelling, label in meanings.items() if label}
    columns = {by_title[column.plain]: column for column in sheet.columns if column.plain in by_title}
    read_figures, read_named = READERS[prefix]
    if not columns:
        return read_named(sheet, question, meanings)
    filled = [column for column in sheet.starting(f"{prefix}_") if sheet[column].count()]  # not another question's
    if strangers := [column.title for column in filled if column.plain not in by_title]:
        warn(f"{sheet.name}: {quoted(strangers)} left out, since the answers have no such label.")
    table = np.full((len(sheet), len(question.labels)), np.nan, np.float32)
    for label, column in columns.items():
        table[:, question.labels.index(label)] = read_figures(sheet, column).to_numpy()
    code, bare = np.arange(len(sheet)), np.asarray(np.isnan(table).all(axis=1))
    figures = MachineRows(code, on_scale(sheet, question, table, code), np.zeros(len(sheet), bool))
    if not bare.any() or not (sheet.has("labels") or sheet.has("label")):
        return figures
    both = figures.followed_by(read_named(sheet.filter(pl.Series(bare)), question, meanings))
    code[bare] = both.code[len(sheet) :]
    return both._replace(code=code)


def probabilities(sheet: Sheet, column: Column) -> pl.Series:
    numbers = sheet.numbers(column)
    outside = (numbers < -ROUNDING) | (numbers > 1 + ROUNDING)
    sheet.refuse(outside, column, "is no probability. Give a number from 0 to 1, not a percentage or a logit.")
    return numbers.clip(0, 1)


def chosen_labels(sheet: Sheet, question: Question, meanings: dict[str, str]) -> MachineRows:
    (code, distinct), labels = encode_names(sheet.text(sheet.require("labels", "label"))), question.labels
    lists = Splitter.learn(distinct, None, meanings).split(distinct).to_list()
    named = [{meanings.get(fold(part)) for part in parts if fold(part)} for parts in lists]
    table = np.array([[label in ticked for label in labels] for ticked in named], np.float32)
    strange = np.array([None in ticked for ticked in named])
    unknown = np.array([ticked == {None} for ticked in named])
    gap = unknown | (table.sum(axis=1) < question.task.kind.fewest_labels)
    table[gap] = np.nan
    if count := np.count_nonzero(strange[code]):
        warn(
            f"{sheet.name}: {count:,} of the machines' answers name a label that the question lacks, such as "
            f"{quoted(distinct.filter(strange).head(3))}. Those labels are left out."
        )
    return MachineRows(code, question.task.kind.normalise(table, axis=1), unknown)


def given_ratings(sheet: Sheet, question: Question, meanings: dict[str, str]) -> MachineRows:
    remedy = "The answers are ratings, so it needs item, label and value, or a column value_LABEL for each label."
    column = sheet.require("value", remedy=remedy)
    rows = pl.DataFrame({"label": sheet.text(sheet.require("label", remedy=remedy)), "value": sheet.text(column)})
    distinct = rows.unique().sort("label", "value").with_row_index("code")
    code = rows.join(distinct, ["label", "value"], "left", nulls_equal=True, maintain_order="left")["code"].to_numpy()
    label = distinct["label"].fill_null("")
    place = {name: n for n, name in enumerate(question.labels)}
    index = label.replace_strict({each: place.get(meanings.get(fold(each), ""), -1) for each in label.unique()})
    values = as_numbers(distinct["value"])
    unusable = ((index < 0) | values.is_null()) & (distinct["value"].fill_null("") != "")
    if count := np.count_nonzero(unusable.to_numpy()[code]):
        warn(f"{sheet.name}: {count:,} of the machines' ratings are left out, being no number or of an unknown label.")
    table = np.where(index.to_numpy()[:, None] == np.arange(len(place)), values.to_numpy()[:, None], np.nan)
    return MachineRows(code, on_scale(sheet, question, table, code), np.zeros(len(table), bool))


def on_scale(sheet: Sheet, question: Question, table: Floats, code: Ints) -> Floats:
    low, high = np.array([scale[:2] for scale in question.task.label_scales]).T
    outside = (table < low) | (table > high)
    if count := outside.sum(axis=1)[code].sum():
        warn(f"{sheet.name}: {count:,} of the machines' ratings lie outside their scale, and are left out.")
    return np.where(outside, np.nan, table)


# By the prefix of a kind's estimates: how to read a column of figures, and rows that name their labels.
READERS = {"p": (probabilities, chosen_labels), "value": (Sheet.numbers, given_ratings)}
