"""The results that the sections draw on, and the views of them that several share."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np
import polars as pl

from descant.api.aggregation import Aggregation
from descant.api.next_items import NextItems
from descant.core.arrays import Floats, Ints
from descant.core.dataset import Question
from descant.measures.agreement import Agreement
from descant.measures.evaluation import Evaluation
from descant.measures.filters import FilterComparison
from descant.measures.groups import Groups
from descant.measures.tallies import item_sums, prevalence, ratio
from descant.reporting.blocks import SHARE, Shades
from descant.reporting.colours import label_colours

MOST_LABELS = 30


@dataclass(frozen=True, eq=False)
class Findings:
    aggregation: Aggregation
    crowd: Aggregation  # the same, under the model `crowd`
    agreement: Agreement
    ranking: NextItems
    evaluation: Evaluation | None
    filters: FilterComparison | None
    groups: Groups | None
    # annotator, pseudonym, in the order of their codes; None when the page is to show real ids.
    pseudonyms: pl.DataFrame | None

    @property
    def kept(self) -> Question:
        return self.aggregation.kept

    @property
    def rated(self) -> bool:
        return self.kept.task.kind.name == "ratings"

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
    def shown(self) -> Ints:
        """The labels that charts show, most used first."""
        return np.lexsort((self.kept.task.rank, -np.nan_to_num(self.prevalence[0], nan=-np.inf)))[:MOST_LABELS]

    def legend(self, codes: Ints | None = None) -> dict[str, str]:
        """Names and colours of these labels; by default, of those shown."""
        names = (self.kept.labels[code] for code in (self.shown if codes is None else codes))
        return {name: self.colours[name] for name in names}

    @property
    def shares(self) -> Floats:
        return self.aggregation.estimate.shares

    @cached_property
    def votes(self) -> Floats:
        """(items, labels) plain shares or mean ratings, which owe nothing to a model; NaN without answers."""
        return ratio(*item_sums(self.kept.shard))

    @property
    def form(self) -> str:
        """The format of a share or a rating."""
        return SHARE if not self.rated else "z.0f" if np.ptp(self.kept.task.scale) > 20 else "z.1f"

    @property
    def meaning(self) -> str:
        """What the model's figure for a label is."""
        if self.rated:
            return "the mean rating that a large crowd would give"
        return {
            "crowd": "the percentage of a large crowd that would choose the label",
            "truth": "the probability, in percent, that the label is right",
            "dawid-skene": "the probability, in percent, that the label is right",
        }.get(self.aggregation.model, "the percentage of answers that chose the label")

    @property
    def names(self) -> pl.Series:
        """What the page calls each annotator."""
        return self.kept.codebook.annotators if self.pseudonyms is None else self.pseudonyms["pseudonym"]

    def rows_of(self, items: pl.Series) -> Ints:
        return items.replace_strict(self.kept.items["item"], range(len(self.kept.items))).cast(pl.Int64).to_numpy()

    def describe(self, rows: Ints, **columns: Any) -> pl.DataFrame:
        """Items as a reader knows them, then further columns."""
        items = self.kept.items[rows]
        known = {"Item": items["item"]}
        if "text" in items and not items["text"].equals(items["item"]):
            known["Text"] = items["text"]
        return pl.DataFrame(known | columns)

    def chosen(self, rows: Ints) -> pl.Series:
        return self.kept.codebook.join(self.aggregation.estimate.chosen[rows])

    def shades(self, values: Floats) -> Shades:
        """(rows, labels) as shaded columns."""
        values, (bottom, top) = values[:, self.shown], self.kept.task.scale
        strengths = np.clip((values - max(bottom, 0)) / max(top - max(bottom, 0), 1e-9), 0, 1)
        return Shades(self.shown.tolist(), values, strengths, self.form)


def pseudonyms(answers: Question) -> pl.DataFrame:
    """Numbers people by workload. The answers seed the order of ties, so a list of ids is not enough to undo it."""
    names, shard = answers.codebook.annotators, answers.shard
    seed = sha256((shard.choice if shard.values is None else np.nan_to_num(shard.values)).tobytes()).digest()
    work = np.bincount(shard.annotator, minlength=len(names))[: len(names)]
    number = np.argsort(np.lexsort((np.random.default_rng(list(seed)).random(len(names)), -work))) + 1
    return pl.select(annotator=names, pseudonym="Person " + pl.lit(pl.Series(number)).cast(pl.String))
