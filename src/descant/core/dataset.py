"""A study in memory: its items, annotators and questions, with the names that the codes stand for."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Self

import polars as pl

from descant.core.arrays import Bools, Floats, Ints
from descant.core.errors import InputError, option
from descant.core.phrases import count, quoted
from descant.core.shard import Shard, Task

SEPARATOR = "|"
FOLDER_LETTERS = 60
RESERVED_FOLDER = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)\d")  # on Windows


@dataclass(frozen=True, eq=False)
class Checks:
    """Control items and the answers given to them. Their options need not be the task's labels."""

    # item, then whatever else the controls table had (text, kind), one row for each control.
    controls: pl.DataFrame
    # Each control's acceptable answers, and the distinct answers given. An option that is one of the task's labels is
    # spelt as that label; any other is folded.
    keys: tuple[tuple[frozenset[str], ...], ...]
    responses: tuple[frozenset[str], ...]
    # One entry for each answer to a control.
    control: Ints
    annotator: Ints
    response: Ints
    seconds: Floats | None = None
    order: Ints | None = None


@dataclass(frozen=True, eq=False)
class Codebook:
    """The names behind a task's codes. A document made up for items that name none is null."""

    task: Task
    labels: tuple[str, ...]
    annotators: pl.Series  # empty without annotator ids
    documents: pl.Series
    speakers: pl.Series
    # Of the columns item, annotator, document and speaker in the caller's frame, where they were not text.
    id_types: Mapping[str, pl.DataType] = field(default_factory=dict)
    # For highlights and free text: each distinct answer, as a list of marks.
    contents: pl.Series | None = None

    def typed(self, table: pl.DataFrame) -> pl.DataFrame:
        """A table of results with its ids in the caller's types, so that it joins with their frames."""
        for name, dtype in self.id_types.items():
            if name in table and table[name].dtype == pl.String:
                ids = table[name].cast(dtype, strict=False)
                if ids.null_count() == table[name].null_count():  # an items table may add ids of another form
                    table = table.with_columns(ids)
        return table

    def join(self, ticks: Bools) -> pl.Series:
        """(rows, labels) as cells such as 'joy|trust', or as JSON lists if a label holds the separator."""
        if any(SEPARATOR in label for label in self.labels):
            cells = (json.dumps(list(compress(self.labels, row)), ensure_ascii=False) for row in ticks)
            return pl.Series("labels", cells, pl.String)
        columns = pl.DataFrame(ticks, schema=[str(n) for n in range(len(self.labels))], orient="row")
        names = [pl.when(pl.col(str(n))).then(pl.lit(label)) for n, label in enumerate(self.labels)]
        return columns.select(labels=pl.concat_str(names, separator=SEPARATOR, ignore_nulls=True)).to_series()


@dataclass(frozen=True)
class Account:
    """What became of every row and column, and the SHA-256 of each input file by its path."""

    read: int
    kept: int
    set_aside: dict[str, int] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    stray_values: int = 0  # ratings off their scale; a row that holds other ratings too is kept
    # For each file: its layout, the columns taken for item, annotator, question, answer and so on, and those left.
    columns: dict[str, dict[str, list[str]]] = field(default_factory=dict)

    def __add__(self, other: "Account") -> "Account":
        set_aside = dict(sorted((Counter(self.set_aside) + Counter(other.set_aside)).items()))
        counts = self.read + other.read, self.kept + other.kept, set_aside
        strays = self.stray_values + other.stray_values
        return Account(*counts, self.files | other.files, strays, self.columns | other.columns)

    def describe_columns(self) -> str:
        """A line for each way in which the files were read; none for a study folder."""

        def line(roles: dict[str, list[str]]) -> str:
            named = {role: titles for role, titles in roles.items() if titles and role != "layout"}
            parts = [f"{role} {quoted(titles, most=8, longest=40)}" for role, titles in named.items()]
            return f"Columns ({roles['layout'][0]}): {'; '.join(parts)}."

        return "\n".join(dict.fromkeys(map(line, self.columns.values())))

    def __str__(self) -> str:
        reasons = [f"{rows:,} set aside as {reason}" for reason, rows in self.set_aside.items()]
        if self.stray_values > self.set_aside.get("stray", 0):
            reasons.append(f"{count(self.stray_values, 'stray value')} left out")
        return ", ".join([f"{count(self.read, 'row')} read", *reasons])


@dataclass(frozen=True, eq=False)
class Question:
    """One thing that is asked about every item, and its answers: real items as one shard, controls apart."""

    codebook: Codebook
    shard: Shard
    # One row for each of the shard's items: item and ask, then any of document, position, speaker, text and media.
    items: pl.DataFrame
    account: Account
    checks: Checks | None = None
    # For an adaptive study, which answers belong to the even first round.
    even_round: Bools | None = None

    @property
    def task(self) -> Task:
        return self.codebook.task

    @property
    def labels(self) -> tuple[str, ...]:
        return self.codebook.labels

    def keep(self, chosen: Bools | Ints) -> Self:
        even_round = None if self.even_round is None else self.even_round[chosen]
        return replace(self, shard=self.shard.keep(chosen), even_round=even_round)

    def evenly_asked(self) -> Self:
        """Without the answers that an adaptive study placed where it was least sure."""
        return self if self.even_round is None else self.keep(self.even_round)

    def table(self) -> pl.DataFrame:
        """The real answers as a plain long table."""
        shard, book = self.shard, self.codebook
        columns = {"item": self.items["item"].gather(shard.item)}
        if not self.task.anonymous:
            columns["annotator"] = book.annotators.gather(shard.annotator)
        extras = {name: column for name in ("seconds", "order") if (column := getattr(shard, name)) is not None}
        return self.task.kind.answer_table(self, pl.DataFrame(columns | extras)).fill_nan(None)


def folder_names(questions: Iterable[str]) -> dict[str, str]:
    """The folder for each question's tables: its name, as far as every file system allows."""
    folders: dict[str, str] = {}
    for question in questions:
        folder = re.sub(r"[^\w -]+", "_", question)[:FOLDER_LETTERS].strip(" _") or "question"
        while folder.casefold() in map(str.casefold, folders.values()) or RESERVED_FOLDER.fullmatch(folder):
            folder += "_"
        folders[question] = folder
    return folders


@dataclass(frozen=True, eq=False)
class Dataset:
    """Named questions. They share their items, annotator codes, controls and account, so people are screened once."""

    questions: Mapping[str, Question]

    @property
    def items(self) -> pl.DataFrame:
        return self.first.items

    @property
    def annotators(self) -> pl.Series:
        return self.first.codebook.annotators

    @property
    def checks(self) -> Checks | None:
        return self.first.checks

    @property
    def account(self) -> Account:
        return self.first.account

    @property
    def labels(self) -> tuple[str, ...]:
        """Here and below, of the only question."""
        return self.only_question().labels

    @property
    def task(self) -> Task:
        return self.only_question().task

    @property
    def shard(self) -> Shard:
        return self.only_question().shard

    @property
    def codebook(self) -> Codebook:
        return self.only_question().codebook

    def table(self) -> pl.DataFrame:
        """The real answers as a plain long table, with a column `question` if there are several."""
        if len(self.questions) == 1:
            return self.first.codebook.typed(self.first.table())
        tables = (each.table().with_columns(question=pl.lit(name)) for name, each in self.questions.items())
        return self.first.codebook.typed(pl.concat(tables, how="diagonal_relaxed"))

    @property
    def first(self) -> Question:
        return next(iter(self.questions.values()))

    def only_question(self) -> Question:
        if len(self.questions) > 1:
            raise InputError(
                f"This takes one question, and the answers hold {', '.join(map(repr, self.questions))}. Choose one "
                f"with {option('answer')} if it is a column, or else with {option('where', 'question=NAME')}."
            )
        return self.first
