"""The results that the sections draw on, and the views of them that several share."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import compress
from typing import Any, Protocol

import numpy as np
import polars as pl

from descant.core.arrays import Floats, Ints
from descant.core.dataset import Question
from descant.kinds.base import ReportWords
from descant.measures.agreement import Agreement
from descant.measures.evaluation import Evaluation
from descant.measures.filters import FilterComparison
from descant.measures.groups import Groups
from descant.measures.tallies import item_sums, prevalence, ratio
from descant.models.contract import Estimate, Fit
from descant.reporting.colours import label_colours
from descant.reporting.model_words import FROM_ELSEWHERE, MODELS, ModelWords
from descant.reporting.phrases import listed
from descant.reporting.tables import PROSE, SHARE, Column, Shade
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
    def fit(self) -> Fit: ...
    @property
    def estimate(self) -> Estimate: ...
    @property
    def labels(self) -> pl.DataFrame: ...
    @property
    def annotators(self) -> pl.DataFrame: ...
    @property
    def parameters(self) -> dict[str, pl.DataFrame]: ...
    @property
    def run(self) -> dict[str, Any]: ...
    @property
    def method(self) -> dict[str, Any]: ...


class Ranking(Protocol):
    """What the report needs of `descant.NextItems`."""

    @property
    def table(self) -> pl.DataFrame: ...
    def facts(self) -> dict[str, Any]: ...


@dataclass(frozen=True, eq=False)
class Findings:
    aggregation: Aggregated
    agreement: Agreement
    # The same under the model `crowd`, which alone describes annotators' reliability and bias.
    crowd: Aggregated | None = None
    ranking: Ranking | None = None
    evaluation: Evaluation | None = None
    filters: FilterComparison | None = None
    groups: Groups | None = None
    # annotator, pseudonym, in the order of their codes; None when the page is to show real ids.
    pseudonyms: pl.DataFrame | None = None

    @property
    def kept(self) -> Question:
        return self.aggregation.kept

    @property
    def words(self) -> ReportWords:
        return self.kept.task.kind.report_words

    @property
    def model_words(self) -> ModelWords:
        return MODELS.get(self.aggregation.model, FROM_ELSEWHERE)

    @cached_property
    def answered(self) -> Ints:
        return np.flatnonzero(self.kept.shard.counts)

    @cached_property
    def colours(self) -> dict[str, str]:
        return label_colours(self.kept.labels)

    @cached_property
    def prevalence(self) -> tuple[Floats, Floats]:
        return prevalence(self.kept.shard)

    @cached_property
    def by_use(self) -> Ints:
        """The labels, most used first."""
        return np.lexsort((self.kept.task.rank, -np.nan_to_num(self.prevalence[0], nan=-np.inf)))

    @property
    def shown(self) -> Ints:
        """The labels that charts show."""
        return self.by_use[:MOST_LABELS]

    def legend(self, codes: Ints | None = None) -> dict[str, str]:
        """Names and colours of these labels; by default, of those shown."""
        names = (self.kept.labels[code] for code in (self.shown if codes is None else codes))
        return {name: self.colours[name] for name in names}

    @property
    def shares(self) -> Floats:
        return self.aggregation.estimate.shares

    @cached_property
    def plain_means(self) -> Floats:
        """(items, labels) plain shares or mean ratings, which owe nothing to a model; NaN without answers."""
        return ratio(*item_sums(self.kept.shard))

    @property
    def form(self) -> str:
        """The format of a share or a rating."""
        return self.kept.task.kind.figure_format(self.kept.task)

    @property
    def estimate_name(self) -> str:
        """What the model's figure for a label is, with its unit."""
        estimate = self.words.estimate.format(scale=self.scale)
        return estimate if self.aggregation.model == "crowd" else self.model_words.figure or self.mean_name

    @property
    def confidence_meaning(self) -> str:
        rule = "its vote" if self.aggregation.method["cut"] is None else "the same cut"
        return f"Confidence is {self.model_words.confidence.format(rule=rule)}."

    @cached_property
    def unsettled(self) -> pl.Series:
        """The items that more answers could change, those first on which one more is worth most."""
        return self.ranking.table.filter(~pl.col("done"))["item"] if self.ranking else self.kept.items["item"].clear()

    @property
    def mean_name(self) -> str:
        """What a label's plain mean is."""
        return self.words.mean.format(scale=self.scale)

    @property
    def scale(self) -> str:
        """The scale of ratings in words, with any labels whose scale is not the commonest."""
        scales = self.kept.task.label_scales
        usual, *others = (scale for scale, _ in Counter(scales).most_common())
        rated_on = {
            other: listed(list(compress(self.kept.labels, (own == other for own in scales)))) for other in others
        }
        return f"from {usual}" + "".join(f"; {labels} from {other}" for other, labels in rated_on.items())

    @cached_property
    def zeros(self) -> Floats:
        """(labels,) the figure that means none of a label: the low end of its scale, or the middle of a bipolar one."""
        return np.array([(low + high) / 2 if bipolar else low for low, high, bipolar in self.kept.task.label_scales])

    @cached_property
    def reaches(self) -> Floats:
        """(labels,) how far a figure can lie from that zero."""
        return np.subtract([scale.high for scale in self.kept.task.label_scales], self.zeros)

    @property
    def annotator_names(self) -> pl.Series:
        """What the page calls each annotator."""
        return self.kept.codebook.annotators if self.pseudonyms is None else self.pseudonyms["pseudonym"]

    def rows_of(self, items: pl.Series) -> Ints:
        return items.replace_strict(self.kept.items["item"], range(len(self.kept.items))).cast(pl.Int64).to_numpy()

    def describe(self, rows: Ints) -> list[Column]:
        """Items as a reader knows them."""
        items = self.kept.items[rows]
        has_text = "text" in items and not items["text"].equals(items["item"])
        return [Column("Item", items["item"]), *([Column("Text", items["text"], PROSE)] if has_text else [])]

    def shaded(self, values: Floats) -> list[Column]:
        """(rows, labels) as a column for each label that is shown."""
        reaches = self.reaches * (100 if self.form == SHARE else 1)
        return [
            Column(label, values[:, code], self.form, Shade(label, self.zeros[code], reaches[code]))
            for label, code in zip(self.legend(), self.shown, strict=True)
        ]


def answer_counts(questions: Collection[Findings]) -> tuple[int, int]:
    """The answers to all questions that were used, and those that screening removed."""
    used = sum(found.kept.shard.n_answers for found in questions)
    return used, sum(found.aggregation.answers.shard.n_answers for found in questions) - used


def pseudonyms(answers: Question) -> pl.DataFrame:
    """Numbers people by workload. The answers seed the order of ties, so a list of ids is not enough to undo it."""
    names, shard = answers.codebook.annotators, answers.shard
    seed = sha256((shard.choice if shard.values is None else np.nan_to_num(shard.values)).tobytes()).digest()
    work = np.bincount(shard.annotator, minlength=len(names))[: len(names)]
    number = np.argsort(np.lexsort((np.random.default_rng(list(seed)).random(len(names)), -work))) + 1
    return pl.select(annotator=names, pseudonym="Person " + pl.lit(pl.Series(number)).cast(pl.String))
