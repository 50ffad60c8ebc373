"""What every kind of answer says about itself, so that no other layer need ask which kind it has."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Floats, Ints
from descant.core.dataset import Question
from descant.core.errors import InputError
from descant.core.scale import Scale
from descant.core.scheme import Scheme
from descant.core.shard import Shard, Task
from descant.core.votes import Votes, count_ticks


class Words(NamedTuple):
    """How messages and reports speak of a kind."""

    answers: str  # "These answers are ..."
    labels: str  # "6 labels, ..."
    task: str  # "people who ... 6 labels"
    results: str  # "How good are the ...?"
    figure: str  # what a label's mean over the answers is
    figure_column: str


class ReportWords(NamedTuple):
    """A report's phrases for a kind whose answers are about labels. {scale} and {label} are filled in."""

    mean: str  # what a label's plain mean on an item is
    estimate: str  # and what `crowd` estimates
    axis_format: str  # for either, in d3's notation
    vote: str  # "A vote is ..."
    matching: str  # what raw agreement counts: "... 40% of the time"
    label_agreement: str  # explains one label's agreement
    gaps: tuple[str, str]  # "Group A ...", when it is below the others and when it is above
    plain_rule: str  # how the plain vote gives labels
    crowd_rule: str  # how `crowd` does


@dataclass(frozen=True)
class Kind(ABC):
    name: ClassVar[str]  # in study.toml and run.json
    words: ClassVar[Words]
    report_words: ClassVar[ReportWords]
    # The metrics that the report draws against answers per item.
    report_metrics: ClassVar[tuple[str, ...]]
    # The fewest labels in an answer. Where it is 0, people need a box that says so.
    fewest_labels: ClassVar[int] = 1
    most_labels: ClassVar[float] = np.inf
    # The estimates' columns are PREFIX_LABEL.
    prefix: ClassVar[str]
    # Two answers on a label differ by at least this much, which tests of significance allow for. 0 for a continuum.
    step: ClassVar[float] = 1
    # Whether the context that a model draws on comes from the item's text, and not from other items' answers.
    context_is_text: ClassVar[bool] = False
    default_model: ClassVar[str] = "crowd"
    plain_model: ClassVar[str]
    # For Krippendorff's alpha, and for evaluating a model. The first of each is the default.
    distances: ClassVar[tuple[str, ...]]
    metrics: ClassVar[tuple[str, ...]]
    # What two halves of the answers are compared on, for the results' reliability.
    repeated: ClassVar[tuple[str, ...]]
    # The rules that suit such answers. Those that look at controls alone are allowed whatever the kind.
    rules: ClassVar[tuple[str, ...]]

    def given(self, shard: Shard) -> Ints | Floats:
        """(answers, ...) the shard's array that holds what people said."""
        return shard.choice

    def vectors(self, shard: Shard, answers: Ints | None = None) -> Floats:
        """(answers, labels) float32: ticks as 0 or 1, or ratings. Of all answers, or of those given."""
        choice = shard.choice if answers is None else shard.choice.take(answers)
        return shard.task.sets.view(np.uint8).take(choice, axis=0).astype(np.float32)

    def times_shown(self, shard: Shard) -> Ints:
        """(items,) how many answers concern each."""
        return shard.counts

    def boundaries(self, shard: Shard) -> Ints:
        """The items before which a shard may be cut: those that begin a document, or have none."""
        return np.flatnonzero((np.diff(shard.document) != 0) | (shard.document[1:] < 0)) + 1

    def sums(self, shard: Shard) -> tuple[Floats, Floats]:
        """(items, labels) the total of each item's ticks or ratings, and how many answers each total is over."""
        raise InputError(f"These answers are {self.words.answers}, and this needs labels or ratings of whole items.")

    def votes(self, shard: Shard) -> Votes:
        return Votes(count_ticks(shard, shard.task.sets.T, shard.choice), shard.counts[:, None])

    def plain_labels(self, shares: Floats, task: Task) -> tuple[Bools, Bools]:
        """From (items, labels) shares of the votes: the labels that win, and (items,) whether a tie decided."""
        return np.zeros(shares.shape, bool), np.zeros(len(shares), bool)

    def allows(self, ticks: Bools) -> Bools:
        """Which rows of (rows, labels) ticks could be an answer."""
        return np.ones(len(ticks), bool)

    def listed_sets(self, labels: int) -> Bools:
        """(sets, labels) what `Task.sets` has even if nobody gave it."""
        return np.zeros((0, labels), bool)

    def neutral_label(self, scheme: Scheme) -> str | None:
        """The label that stands for 'none of these', where that is not simply the empty set."""
        return None

    def ticks(self, shard: Shard) -> Bools | None:
        """(answers, labels) the labels that each answer chose, if it is a choice."""
        return None

    def scales(self, task: Task) -> tuple[Scale, ...]:
        """Each label's scale, if people were offered any."""
        return ()

    def dissent(self, shard: Shard) -> Floats:
        """(items,) from 0 to 1, how much each needs an adjudicator."""
        return share_uncommon(shard, shard.choice)

    def statistics_per_annotator(self, labels: int) -> int:
        """About how many numbers a model keeps on each person."""
        return labels

    @abstractmethod
    def answer_table(self, question: Question, about: pl.DataFrame) -> pl.DataFrame:
        """The answers as a plain table. `about` has each one's item, and any of annotator, seconds and order."""

    def answer_rows(self, responses: pl.DataFrame, scale: Scale | None) -> pl.DataFrame:
        """A study's stored responses as rows of a long table: this kind's own columns take the place of `marks`."""
        labels = pl.col("marks").list.eval(pl.element().struct["label"]).list.join("|")
        return responses.with_columns(labels).rename({"marks": "labels"})

    def figure_format(self, task: Task) -> str:
        """How an item's figure for a label is written, as in `format`."""
        return ".0%"

    def majority(self, shares: Floats) -> Floats:
        """From (items, labels) shares of the votes: 1 for a label that wins and 0 for one that loses. Ties share."""
        return np.asarray(np.sign(shares - 0.5) / 2 + 0.5)

    def normalise(self, shares: Floats, axis: int) -> Floats:
        """Makes estimates add up as the answers do. `axis` runs over the labels."""
        return shares


def with_labels(about: pl.DataFrame, cells: pl.Series) -> pl.DataFrame:
    return about.select("item", "^annotator$", cells.alias("labels"), pl.exclude("item", "annotator"))


def share_uncommon(shard: Shard, codes: Ints) -> Floats:
    """(items,) the share of answers that are not the commonest one. Equal answers have equal codes."""
    answers, shares = pl.DataFrame({"item": shard.item, "code": codes}), np.zeros(shard.n_items)
    item, commonest = answers.group_by("item", "code").len().group_by("item").agg(pl.max("len")).to_numpy().T
    shares[item] = 1 - commonest / shard.counts[item]
    return shares
