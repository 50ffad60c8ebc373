"""A study in memory: its items, annotators and questions, with the names that the codes stand for."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Self

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Floats, Ints
from descant.core.errors import InputError
from descant.core.shard import Shard, Task

SEPARATOR = "|"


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
    """What became of every row, and the SHA-256 of each input file by its path."""

    read: int
    kept: int
    set_aside: dict[str, int] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    stray_values: int = 0  # ratings off their scale; a row that holds other ratings too is kept

    def __str__(self) -> str:
        reasons = [f"{count:,} set aside as {reason}" for reason, count in self.set_aside.items()]
        if self.stray_values > self.set_aside.get("stray", 0):
            reasons.append(f"{self.stray_values:,} stray value{'s' * (self.stray_values != 1)} left out")
        return ", ".join([f"{self.read:,} row{'s' * (self.read != 1)} read", *reasons])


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

    def table(self) -> pl.DataFrame:
        """The real answers as a plain long table."""
        shard, book = self.shard, self.codebook
        columns = {"item": self.items["item"].gather(shard.item)}
        if not self.task.anonymous:
            columns["annotator"] = book.annotators.gather(shard.annotator)
        extras = {name: column for name in ("seconds", "order") if (column := getattr(shard, name)) is not None}
        if shard.values is None:
            columns["labels"] = book.join(self.task.sets).gather(shard.choice)
            return pl.DataFrame(columns | extras).fill_nan(None)
        answer, label = np.nonzero(~np.isnan(shard.values))
        table = pl.DataFrame(columns | extras)[answer]
        return table.with_columns(
            label=pl.Series(book.labels).gather(label), value=shard.values[answer, label]
        ).fill_nan(None)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Named questions. They share their items, annotator codes, controls and account, so people are screened once."""

    questions: Mapping[str, Question]

    @property
    def items(self) -> pl.DataFrame:
        return self._first.items

    @property
    def annotators(self) -> pl.Series:
        return self._first.codebook.annotators

    @property
    def checks(self) -> Checks | None:
        return self._first.checks

    @property
    def account(self) -> Account:
        return self._first.account

    @property
    def _first(self) -> Question:
        return next(iter(self.questions.values()))

    def only_question(self) -> Question:
        if len(self.questions) > 1:
            raise InputError(f"This takes one question, and the answers hold {', '.join(self.questions)}. Choose one.")
        return self._first
