"""The results that the sections draw on, whatever the kind of answer."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import polars as pl

from descant import models
from descant.core.arrays import Bools, Ints
from descant.core.dataset import Question
from descant.core.phrases import count, listed
from descant.io.options import Source
from descant.measures.agreement import AnyAgreement
from descant.measures.filters import FilterComparison
from descant.measures.groups import Groups
from descant.reporting.blocks import Card, ReportSection
from descant.reporting.colours import label_colours
from descant.reporting.phrases import short_names
from descant.reporting.release.columns import ITEM_COLUMNS, ColumnGroup, one_column
from descant.reporting.tables import PROSE, ReportColumn, ReportTable

if TYPE_CHECKING:
    from descant.api.estimates import Aggregation
    from descant.api.next_tuples import NextTuples
    from descant.api.ranking import NextItems

MOST_LABELS = 30
LONGEST_ID = 90
WHAT_NEXT = "What should come next?"


@dataclass(frozen=True, eq=False)
class Findings(ABC):
    """The results on one question. A subclass for each kind of answer says how they are reported and released."""

    aggregation: "Aggregation"
    agreement: AnyAgreement | None
    free_text: bool  # whether people's own words may be shown
    # The rest are for the report alone.
    ranking: "NextItems | NextTuples | None" = None
    labels_on_page: tuple[str, ...] = ()  # of all questions, so that each has one colour throughout
    # annotator, pseudonym, in the order of their codes; None when the page is to show real ids.
    pseudonyms: pl.DataFrame | None = None
    membership: pl.Series | None = None  # each annotator's group
    reference: Source | None = None  # a lexicon to score the filters against

    # What the owner must vouch for in a data card.
    to_confirm: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def sections(self) -> Iterable[ReportSection]:
        """Those without blocks are left off the page."""

    @abstractmethod
    def methods(self) -> list[str]:
        """Sentences for a paper. The first says what the data is, and screening is described after it."""

    def quality(self) -> Card | None:
        return None

    def advice(self) -> list[str]:
        """On what more answers would bring."""
        return []

    def next_step(self, advice: list[str]) -> Card:
        assert self.ranking
        facts = self.ranking.facts()
        unsettled = facts["items"] - facts["done"]
        if not unsettled:
            details = ["The model expects that more answers would change no item much.", *advice]
            return Card(WHAT_NEXT, "No item stands out as needing more answers", details, "answers")
        first = short_names(facts["first"][:3], LONGEST_ID)
        named = f"item{'s' * (len(first) > 1)} {listed(first)}"
        details = [f"Ask first about {named}. next.csv ranks every item by what one more answer is worth."]
        if facts["unanswered"]:
            details.append(f"There is no usable answer from a person to {count(facts['unanswered'], 'item')}.")
        answer = f"More answers could change {unsettled:,} of {count(facts['items'], 'item')}"
        return Card(WHAT_NEXT, answer, [*details, *advice], "answers")

    def paper_tables(self) -> Iterable[ReportTable]:
        """None of them names an item or a person."""
        return ()

    def item_columns(self) -> list[ColumnGroup]:
        """The released results, with a row for each item."""
        counts = self.aggregation.answer_counts
        return [one_column("answers", "How many answers the item has, after screening.", counts)]

    def answer_columns(self) -> list[ColumnGroup]:
        """The released answers, with a row for each. One that has an `item` shares that item's split."""
        return [one_column("item", ITEM_COLUMNS["item"], self.kept.items["item"].gather(self.kept.shard.item))]

    def strata(self) -> Bools:
        """(items, any) what a release's splits are balanced on."""
        return np.zeros((len(self.kept.items), 0), bool)

    def baselines(self, split: Ints) -> Iterable[ReportTable]:
        """`split` has an entry for each item."""
        return ()

    @property
    def withheld(self) -> bool:
        """Whether the answers must stay off the page and out of a release."""
        return False

    @property
    def filters(self) -> FilterComparison | None:
        return None

    @property
    def groups(self) -> Groups | None:
        return None

    @property
    def kept(self) -> Question:
        return self.aggregation.kept

    @cached_property
    def answered(self) -> Ints:
        return np.flatnonzero(self.aggregation.answer_counts)

    @cached_property
    def colours(self) -> dict[str, str]:
        colours = label_colours(self.labels_on_page or self.kept.labels)
        return {label: colours[label] for label in self.kept.labels}

    @property
    def under_default_model(self) -> "Aggregation":
        """Only that model gives each person's reliability and bias, so the others borrow those."""
        aggregation, kind = self.aggregation, self.kept.task.kind
        if aggregation.model == kind.default_model or kind.name not in models.find(kind.default_model).kinds:
            return aggregation
        return replace(aggregation, model=kind.default_model, fit=aggregation.screened.default_fit)

    @property
    def annotator_names(self) -> pl.Series:
        """What the page calls each annotator."""
        return self.kept.codebook.annotators if self.pseudonyms is None else self.pseudonyms["pseudonym"]

    def annotator_alphas(self) -> pl.Series | None:
        """Each person's agreement with the others, where the kind has such a figure."""
        return None

    def annotators_phrase(self) -> str:
        people = count(len(self.kept.codebook.annotators), "annotator")
        return "annotators whose ids were not recorded" if self.kept.task.anonymous else people

    def data_sentence(self, task: str | None = None, noun: str = "item") -> str:
        """`task` is what the annotators did. By default the kind says what they did with the labels."""
        answers = self.aggregation.answers
        shard, labels = answers.shard, answers.labels
        names = f" ({listed(labels)})" if len(labels) <= MOST_LABELS else ""
        task = task or f"{answers.task.kind.words.task} {count(len(labels), 'label')}{names}"
        items = int((shard.counts > 0).sum())
        return (
            f"The data is {count(shard.n_answers, 'answer')} to {count(items, noun)} ({shard.n_answers / items:.1f} "
            f"for each) from {self.annotators_phrase()}, who {task}."
        )

    def by_item(self, table: pl.DataFrame) -> pl.DataFrame:
        """The table with a row for each item, in their order."""
        return self.kept.items.select("item").join(table, "item", "left", maintain_order="left")

    def rows_of(self, items: pl.Series) -> Ints:
        return items.replace_strict(self.kept.items["item"], range(len(self.kept.items))).cast(pl.Int64).to_numpy()

    def describe(self, ids: pl.Series) -> list[ReportColumn]:
        """Items as a reader knows them. One that only machines answered may be in no table of items."""
        known = self.kept.items.select("^(item|text)$")
        items = ids.to_frame("item").join(known, "item", "left", maintain_order="left")
        has_text = "text" in items and not items["text"].equals(items["item"])
        return [ReportColumn("Item", ids), *([ReportColumn("Text", items["text"], PROSE)] if has_text else [])]


def titled_by_question(tables: Mapping[str, Iterable[ReportTable]]) -> list[ReportTable]:
    """With several questions, each table's title names its own."""
    return [
        replace(table, title=f"{table.title} ({name})") if len(tables) > 1 else table
        for name, own in tables.items()
        for table in own
    ]


def paper_tables(questions: Mapping[str, Findings]) -> list[ReportTable]:
    return titled_by_question({name: found.paper_tables() for name, found in questions.items()})


def answer_totals(questions: Collection[Findings]) -> tuple[int, int]:
    """The answers to all questions that were used, and those that screening removed."""
    used = sum(found.kept.shard.n_answers for found in questions)
    return used, sum(found.aggregation.answers.shard.n_answers for found in questions) - used


def pseudonyms(answers: Question) -> pl.DataFrame:
    """Numbers people by workload. The answers seed the order of ties, so a list of ids is not enough to undo it."""
    names, shard = answers.codebook.annotators, answers.shard
    seed = sha256(np.nan_to_num(shard.task.kind.given(shard)).tobytes()).digest()
    work = np.bincount(shard.annotator, minlength=len(names))[: len(names)]
    number = np.argsort(np.lexsort((np.random.default_rng(list(seed)).random(len(names)), -work))) + 1
    return pl.select(annotator=names, pseudonym="Person " + pl.lit(pl.Series(number)).cast(pl.String))
