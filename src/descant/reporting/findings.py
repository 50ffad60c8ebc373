"""The results that the sections draw on, whatever the kind of answer."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any, Protocol

import numpy as np
import polars as pl

from descant.core.arrays import Ints
from descant.core.dataset import Question
from descant.measures.filters import FilterComparison
from descant.models.contract import Estimate, Fitted
from descant.reporting.colours import label_colours
from descant.reporting.tables import PROSE, Column
from descant.screening.verdicts import Verdicts

MOST_LABELS = 30


class Aggregated(Protocol):
    """What the report needs of `descant.Aggregation`."""

    @property
    def model(self) -> str: ...
    @property
    def answers(self) -> Question: ...
    @property
    def kept(self) -> Question: ...
    @property
    def verdicts(self) -> Verdicts: ...
    @property
    def fit(self) -> Fitted: ...
    @property
    def estimate(self) -> Estimate: ...
    @property
    def labels(self) -> pl.DataFrame: ...
    @property
    def annotators(self) -> pl.DataFrame: ...
    @property
    def parameters(self) -> dict[str, pl.DataFrame]: ...
    @property
    def decisions(self) -> pl.DataFrame | None: ...
    @property
    def run(self) -> dict[str, Any]: ...
    @property
    def method(self) -> dict[str, Any]: ...


class Ranking(Protocol):
    """What the report needs of `descant.NextItems`."""

    @property
    def table(self) -> pl.DataFrame: ...
    def facts(self) -> dict[str, Any]: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class Findings:
    """The results on one question. Each kind of answer adds its own in a subclass."""

    aggregation: Aggregated
    # The same under the model `crowd`, which alone describes annotators' reliability and bias.
    crowd: Aggregated | None = None
    ranking: Ranking | None = None
    filters: FilterComparison | None = None
    # annotator, pseudonym, in the order of their codes; None when the page is to show real ids.
    pseudonyms: pl.DataFrame | None = None

    @property
    def kept(self) -> Question:
        return self.aggregation.kept

    @property
    def times_answered(self) -> Ints:
        """(items,)"""
        return self.kept.shard.counts

    @cached_property
    def answered(self) -> Ints:
        return np.flatnonzero(self.times_answered)

    @cached_property
    def colours(self) -> dict[str, str]:
        return label_colours(self.kept.labels)

    @cached_property
    def unsettled(self) -> pl.Series:
        """The items that more answers could change, those first on which one more is worth most."""
        return self.ranking.table.filter(~pl.col("done"))["item"] if self.ranking else self.kept.items["item"].clear()

    @property
    def annotator_names(self) -> pl.Series:
        """What the page calls each annotator."""
        return self.kept.codebook.annotators if self.pseudonyms is None else self.pseudonyms["pseudonym"]

    @property
    def annotator_agreement(self) -> pl.DataFrame | None:
        """annotator and alpha, where the kind has such a figure."""
        return None

    def rows_of(self, items: pl.Series) -> Ints:
        return items.replace_strict(self.kept.items["item"], range(len(self.kept.items))).cast(pl.Int64).to_numpy()

    def describe(self, ids: pl.Series) -> list[Column]:
        """Items as a reader knows them. One that only machines answered may be in no table of items."""
        items = ids.to_frame("item").join(
            self.kept.items.select("^(item|text)$"), "item", "left", maintain_order="left"
        )
        has_text = "text" in items and not items["text"].equals(items["item"])
        return [Column("Item", ids), *([Column("Text", items["text"], PROSE)] if has_text else [])]


def answer_counts(questions: Collection[Findings]) -> tuple[int, int]:
    """The answers to all questions that were used, and those that screening removed."""
    used = sum(found.kept.shard.n_answers for found in questions)
    return used, sum(found.aggregation.answers.shard.n_answers for found in questions) - used


def pseudonyms(answers: Question) -> pl.DataFrame:
    """Numbers people by workload. The answers seed the order of ties, so a list of ids is not enough to undo it."""
    names, shard = answers.codebook.annotators, answers.shard
    said = next(column for column in (shard.values, shard.content, shard.picks, shard.choice) if column is not None)
    seed = sha256(np.nan_to_num(said).tobytes()).digest()
    work = np.bincount(shard.annotator, minlength=len(names))[: len(names)]
    number = np.argsort(np.lexsort((np.random.default_rng(list(seed)).random(len(names)), -work))) + 1
    return pl.select(annotator=names, pseudonym="Person " + pl.lit(pl.Series(number)).cast(pl.String))
