"""Answers that rate each label on a scale. They are the rows of `shard.values`, with NaN for a label not rated."""

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Floats, Ints, sum_rows
from descant.core.dataset import Question
from descant.core.scale import Scale
from descant.core.shard import Shard, Task
from descant.core.votes import Votes, count_ticks
from descant.kinds.base import Kind, ReportWords, Words
from descant.kinds.choice import TIE

# Ratings differ a little as a matter of course. They are contested once they are this share of the scale apart.
FAR_APART = 0.5
RULE = "An item has a label when more than half of its raters gave it at least a fifth of the scale."


class Ratings(Kind):
    name = "ratings"
    words = Words("ratings", "rated", "rated", "ratings", "mean rating", "mean")
    report_words = ReportWords(
        mean="mean rating, {scale}",
        estimate="estimated mean rating, {scale}",
        axis_format="~r",
        vote="a rating of at least a fifth of the scale",
        matching="A rating is exactly the same as another rating of the same label and item",
        label_agreement="Raw agreement is how often two ratings of the label on one item are equal.",
        gaps=("rates {label} lower", "rates {label} higher"),
        plain_rule=RULE,
        crowd_rule=RULE,
    )
    report_metrics = ("rmse",)
    prefix = "value"
    step = 0
    plain_model = "mean"
    distances = ("interval", "ordinal", "nominal")
    metrics = ("rmse",)
    repeated = ("values",)
    rules = ("evidence", "f1")

    def given(self, shard: Shard) -> Floats:
        assert shard.values is not None
        return shard.values

    def vectors(self, shard: Shard, answers: Ints | None = None) -> Floats:
        return self.given(shard) if answers is None else self.given(shard).take(answers, axis=0)

    def sums(self, shard: Shard) -> tuple[Floats, Floats]:
        values = shard.vectors()
        totals = sum_rows(shard.item, shard.n_items, np.nan_to_num(values))
        return totals, sum_rows(shard.item, shard.n_items, ~np.isnan(values))

    def votes(self, shard: Shard) -> Votes:
        values = shard.vectors().T
        present = values >= shard.task.thresholds[:, None]
        return Votes(count_ticks(shard, present), count_ticks(shard, ~np.isnan(values)))

    def scales(self, task: Task) -> tuple[Scale, ...]:
        return task.label_scales

    def dissent(self, shard: Shard) -> Floats:
        """The share of the scale between the farthest ratings."""
        apart = np.zeros(shard.n_items)
        if len(item := np.flatnonzero(shard.counts)):
            highest, lowest = (end.reduceat(shard.vectors(), shard.starts[item]) for end in (np.fmax, np.fmin))
            apart[item] = np.nan_to_num(highest - lowest).max(axis=1) / np.ptp(shard.task.scale)
        return apart * (apart >= FAR_APART)

    def answer_table(self, question: Question, about: pl.DataFrame) -> pl.DataFrame:
        values = question.shard.vectors()
        answer, label = np.nonzero(~np.isnan(values))
        return about[answer].with_columns(label=pl.Series(question.labels).gather(label), value=values[answer, label])

    def answer_rows(self, responses: pl.DataFrame, scale: Scale | None) -> pl.DataFrame:
        """A row for each label. A control with options of its own is a choice, which stands as the top rating."""
        assert scale is not None
        rows = responses.explode("marks").with_columns(marks=pl.struct(pl.col("marks").struct.field("label", "value")))
        rows = rows.unnest("marks").with_columns(pl.col("value").fill_null(scale.high))
        return rows.cast({"value": pl.Int32}) if (rows["value"] % 1 == 0).all() else rows

    def figure_format(self, task: Task) -> str:
        return "z.0f" if np.ptp(task.scale) > 20 else "z.1f"

    def plain_labels(self, shares: Floats, task: Task) -> tuple[Bools, Bools]:
        """Every label that more than half of its raters found present."""
        return shares > 0.5 + TIE, (np.abs(shares - 0.5) <= TIE).any(1)
