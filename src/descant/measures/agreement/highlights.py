"""Krippendorff's alpha for highlights. Every word is a unit that is marked or not, and texts are resampled whole."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from descant.core.arrays import sum_rows
from descant.core.dataset import Question
from descant.io.result import Result, account_lines
from descant.measures.agreement.disagreement import alpha, between_ticks
from descant.measures.agreement.figures import with_interval
from descant.measures.bootstrap import column_intervals
from descant.measures.tallies import ratio
from descant.models.highlights import MarkedWords


@dataclass(frozen=True, eq=False, repr=False)
class SpanAgreement(Result):
    """`alpha`, with its 95% interval `low` to `high`, pools the labels. `labels` has each one's own."""

    answers: Question

    figures = ("alpha", "low", "high")
    shown = ("labels",)
    distance = "nominal"

    @cached_property
    def _table(self) -> pl.DataFrame:
        """A row for each label, and a last one for them all."""
        shard, labels = self.answers.shard, self.answers.labels
        marked = MarkedWords(self.answers.keep(shard.counts[shard.item] > 1))
        votes = np.column_stack([marked.votes(marked.marks(label)) for label in labels])
        words = between_ticks(votes.astype(float), marked.answers)
        observed, chance = (sum_rows(marked.item, shard.n_items, each) for each in (words.observed, words.chance))
        by_label = {
            "label": labels,
            "prevalence": ratio(votes.sum(axis=0), marked.answers.sum()),
            "positive_agreement": 1 - ratio(observed.sum(axis=0), 2 * votes.sum(axis=0)),
        }
        observed, chance = (np.column_stack([sums, sums.sum(axis=1)]) for sums in (observed, chance))
        low, high = column_intervals(observed, chance)
        alphas = {"alpha": alpha(observed.sum(axis=0), chance.sum(axis=0)), "low": low, "high": high}
        table = pl.DataFrame(by_label)
        return pl.concat([table, table.clear(1)]).with_columns(**alphas).fill_nan(None)

    @property
    def labels(self) -> pl.DataFrame:
        """Each label's share of the words, how often a second person marked a marked word too, and alpha."""
        return self._table.head(-1)

    @property
    def alpha(self) -> float | None:
        return self._overall["alpha"]

    @property
    def low(self) -> float | None:
        return self._overall["low"]

    @property
    def high(self) -> float | None:
        return self._overall["high"]

    @property
    def n_items(self) -> int:
        return int(np.count_nonzero(self.answers.shard.counts > 1))

    @property
    def _overall(self) -> dict[str, float | None]:
        return self._table.select(self.figures).row(-1, named=True)

    def facts(self) -> dict[str, Any]:
        return self._overall | {"distance": self.distance, "items": self.n_items, "labels": self.labels.to_dicts()}

    def summary(self) -> str:
        lines = account_lines(self.answers.account)
        if self.alpha is None:
            cause = "nobody marked any, or everybody all" if self.n_items else "no text has two answers"
            return "\n".join([*lines, f"Agreement on marked words cannot be measured: {cause}."])
        figure = with_interval(self.alpha, self.low, self.high)
        lines.append(
            f"Krippendorff's alpha on marked words is {figure}, over {self.n_items:,} texts with two answers or more."
        )
        for row in self.labels.drop_nulls("alpha").iter_rows(named=True):
            lines.append(
                f"{row['label']}: on {row['prevalence']:.1%} of words, alpha {row['alpha']:.2f}. "
                f"A second person marks such a word too {row['positive_agreement']:.0%} of the time."
            )
        return "\n".join(lines)

    def files(self) -> dict[str, Any]:
        return {"agreement.csv": self._table.tail(1).select(*self.figures), "agreement_by_label.csv": self.labels}

    def input_paths(self) -> list[str]:
        return list(self.answers.account.files)
