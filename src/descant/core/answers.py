"""Answers encoded once as arrays, and the names that the codes stand for."""

import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, pairwise
from typing import Any, Literal, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Kind = Literal["single", "multi", "ratings"]

SEPARATOR = "|"
SHARD_ANSWERS = 200_000
MOST_SHARD_ANSWERS = 800_000
ANSWERS_PER_STATISTIC = 2
SMALLEST_SPLIT = 50_000


@dataclass(frozen=True, eq=False)
class Task:
    """What every shard of a study has in common. It holds no strings."""

    kind: Kind
    # (distinct sets, labels), ordered by size and then by label names, which no order of rows or labels changes.
    # A single choice lists every label's set; ratings have only the empty set.
    sets: Bools
    # (labels,) each label's alphabetical place, which breaks ties whatever the order of the columns.
    rank: Ints
    n_annotators: int
    # Without annotator ids, every answer comes from one pooled annotator.
    anonymous: bool = False
    n_documents: int = 0
    n_speakers: int = 0
    # The ends of the scale that people were offered, whether or not anyone used them.
    scale: tuple[float, float] = (0.0, 1.0)
    # The scale runs between opposites, as valence does, so its low end does not mean that a label is absent.
    bipolar: bool = False

    @property
    def n_labels(self) -> int:
        return len(self.rank)


@dataclass(frozen=True, eq=False)
class Shard:
    """Whole documents and all their answers.

    Items are ordered by document and position, and may have no answers. Answers are ordered by item, annotator and
    set. Items are numbered within the shard; annotators, sets, documents and speakers across the study.
    """

    task: Task
    # One entry for each answer.
    item: Ints
    annotator: Ints
    choice: Ints  # a row of task.sets
    # One entry for each item. Items with document -1 come first, have no speaker and no position, and are the only
    # ones that may be spread over several shards.
    document: Ints
    speaker: Ints  # -1 for none
    position: Floats  # NaN for none; such items come last in their document
    # Optional, for each answer.
    values: Floats | None = None  # (answers, labels) ratings, NaN where a label was not rated
    seconds: Floats | None = None  # NaN where unknown
    order: Ints | None = None  # counts the annotator's questions, controls included
    # Optional, for each item.
    known: Ints | None = None  # the right row of task.sets, or -1
    text: pl.Series | None = None  # only when text is to be used as evidence

    @property
    def n_items(self) -> int:
        return len(self.document)

    @property
    def n_answers(self) -> int:
        return len(self.item)

    @cached_property
    def starts(self) -> Ints:
        """(items + 1,) item i has the answers starts[i]:starts[i + 1]."""
        starts = np.zeros(self.n_items + 1, np.int32)
        np.cumsum(np.bincount(self.item, minlength=self.n_items), out=starts[1:])
        return starts

    @property
    def counts(self) -> Ints:
        """(items,) answers to each item."""
        return np.diff(self.starts)

    def vectors(self) -> Floats:
        """(answers, labels) float32: ticks as 0 or 1, or ratings."""
        return self.task.sets.astype(np.float32).take(self.choice, axis=0) if self.values is None else self.values

    def keep(self, chosen: Bools | Ints | slice) -> Self:
        """The same items with only the chosen answers. Indices must ascend."""
        return replace(self, **self._pick(("item", "annotator", "choice", "values", "seconds", "order"), chosen))

    def between(self, first: int, last: int) -> Self:
        """Items first:last and their answers."""
        part = self.keep(slice(self.starts[first], self.starts[last]))
        items = self._pick(("document", "speaker", "position", "known", "text"), slice(first, last))
        return replace(part, item=part.item - np.int32(first), **items)

    def split(self, parts: int | None = None) -> list[Self]:
        """About `parts` shards of about equal size, in order. The default depends on the data, not the machine."""
        if parts is None:
            # Each shard returns statistics for every annotator, which must stay small beside its answers.
            statistics = self.task.n_annotators * self.task.n_labels ** (2 if self.task.kind == "single" else 1)
            size = min(max(SHARD_ANSWERS, ANSWERS_PER_STATISTIC * statistics), MOST_SHARD_ANSWERS)
            parts = 1 if self.n_answers < SMALLEST_SPLIT else 2 * -(-self.n_answers // (2 * size))
        cuts = np.flatnonzero((np.diff(self.document) != 0) | (self.document[1:] < 0)) + 1
        if parts == 1 or not len(cuts):
            return [self]
        wanted = np.searchsorted(self.starts[cuts], np.linspace(0, self.n_answers, parts + 1)[1:-1])
        edges = [0, *np.unique(cuts[np.minimum(wanted, len(cuts) - 1)]).tolist(), self.n_items]
        return [self.between(first, last) for first, last in pairwise(edges)]

    def _pick(self, names: tuple[str, ...], index: Bools | Ints | slice) -> dict[str, Any]:
        return {name: column[index] for name in names if (column := getattr(self, name)) is not None}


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

    def __str__(self) -> str:
        reasons = [f"{count:,} set aside as {reason}" for reason, count in self.set_aside.items()]
        return ", ".join([f"{self.read:,} row{'s' * (self.read != 1)} read", *reasons])


@dataclass(frozen=True, eq=False)
class Answers:
    """A study in memory: real items as one shard, controls apart."""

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
