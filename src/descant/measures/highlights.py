"""Krippendorff's alpha for highlights. Every word is a unit that is marked or not, and texts are resampled whole."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from descant.core.dataset import Question
from descant.io.result import Result, account_lines
from descant.measures.agreement.figures import with_interval
from descant.measures.bootstrap import column_intervals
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
        marked, labels = (
            MarkedWords(self.answers.keep(self.answers.shard.counts[self.answers.shard.item] > 1)),
            self.answers.labels,
        )
        people, texts = marked.answers, self.answers.shard.n_items
        observed, expected, prevalence, seconded = (
            np.zeros((texts, len(labels))),
            np.zeros((texts, len(labels))),
            [],
            [],
        )
        for column, label in enumerate(labels):
            votes = marked.votes(marked.marks(label))
            given, cells = votes.sum(), people.sum()
            disagreeing = 2 * votes * (people - votes) / (people - 1)
            by_chance = (votes * (cells - given) + (people - votes) * given) / max(cells - 1, 1)
            observed[:, column], expected[:, column] = (
                np.bincount(marked.item, x, texts) for x in (disagreeing, by_chance)
            )
            prevalence.append(given / cells if cells else None)
            seconded.append(1 - disagreeing.sum() / (2 * given) if given else None)
        observed, expected = (np.column_stack([sums, sums.sum(axis=1)]) for sums in (observed, expected))
        low, high = column_intervals(observed, expected)
        with np.errstate(invalid="ignore"):
            alpha = 1 - observed.sum(axis=0) / expected.sum(axis=0)
        columns = {"label": [*labels, None], "prevalence": [*prevalence, None], "positive_agreement": [*seconded, None]}
        return pl.DataFrame(columns | {"alpha": alpha, "low": low, "high": high}, nan_to_null=True)

    @property
    def labels(self) -> pl.DataFrame:
        """Each label's share of the words, how often a second person marked a marked word too, and alpha."""
        return self._table.head(-1)

    @property
    def alpha(self) -> float | None:
        return self._overall("alpha")

    @property
    def low(self) -> float | None:
        return self._overall("low")

    @property
    def high(self) -> float | None:
        return self._overall("high")

    @property
    def n_items(self) -> int:
        return int(np.count_nonzero(self.answers.shard.counts > 1))

    def _overall(self, name: str) -> float | None:
        figure: float | None = self._table[name][-1]
        return figure

    def facts(self) -> dict[str, Any]:
        overall = {name: self._overall(name) for name in self.figures}
        return overall | {"distance": self.distance, "items": self.n_items, "labels": self.labels.to_dicts()}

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
