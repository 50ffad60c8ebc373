"""Comparisons with a model fitted to them, as the tables that `aggregate` returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from descant.api.estimates import Aggregation
from descant.api.next_tuples import NextTuples, next_tuples
from descant.api.pipeline import Screened
from descant.core.errors import InputError, option, warn
from descant.models.scaling.counting import counting_scores, linked_groups


@dataclass(frozen=True, eq=False, repr=False)
class Scaling(Aggregation):
    """The scale that comparisons give. `.labels` is the same table as `.scale`."""

    shown = ("scale", "annotators", "short_items")

    @cached_property
    def scale(self) -> pl.DataFrame:
        """scale.csv: a row for each item that was shown."""
        estimate, shown = self.estimate, self.answer_counts
        ends = {"low": estimate.low, "high": estimate.high}
        table = self.kept.items.select(
            "item",
            score=estimate.shares[:, 0],
            **{name: pl.lit(None, pl.Float64) if end is None else end[:, 0] for name, end in ends.items()},
            shown=shown,
            counting=counting_scores(self.kept.evenly_asked().shard),
            group=linked_groups(self.kept.shard),
        )
        table = table.filter(shown > 0).fill_nan(None).with_columns(pl.col("group").rank("dense"))
        return self._joined([table if table["group"].n_unique() > 1 else table.drop("group")])

    @cached_property
    def labels(self) -> pl.DataFrame:
        return self.scale

    @cached_property
    def intervals(self) -> None:
        """They are in `scale`."""

    @property
    def groups(self) -> int:
        """How many sets of items never meet."""
        return self.scale["group"].n_unique() if "group" in self.scale else 1

    @cached_property
    def wanted_answers(self) -> int:
        return int(self.settings.get("min_answers", 1))

    @cached_property
    def short_items(self) -> pl.DataFrame:
        """Items that were shown fewer than `wanted_answers` times."""
        given, left = self.answers.shard.times_shown, self.answer_counts
        table = self.kept.items.select("item", answers=left, removed=given - left, missing=self.wanted_answers - left)
        return self._joined([table.filter(pl.col("missing") > 0, self.kept.items["ask"])])

    @cached_property
    def method(self) -> dict[str, Any]:
        shown, picks = self.kept.shard.comparisons
        return {
            "tuple_size": shown.shape[1],
            "ties": int((picks < 0).all(1).sum()),
            "text": self.settings["text"],
            "groups": self.groups,
            "adaptive": self.kept.even_round is not None,
        }

    def what_to_ask(self, *other_questions: Aggregation) -> NextTuples:
        """A study of comparisons has no questions of other kinds."""
        return next_tuples([self, *other_questions])

    def _item_facts(self) -> dict[str, Any]:
        return {"items": len(self.scale)}

    def _done(self) -> str:
        return f"Scaled {len(self.scale):,} items with {self.model}"

    def _label_lines(self) -> Iterator[str]:
        ordered = self.scale.drop_nulls("score").sort("score", "item")
        if self.groups > 1:
            yield not_comparable(self.groups)
        elif len(ordered):
            lowest, highest = (f"{row['item']} ({row['score']:.2f})" for row in ordered[[0, -1]].to_dicts())
            yield f"Scores run from {lowest} to {highest}."

    def _item_files(self) -> dict[str, Any]:
        return {"scale": self.scale}


def not_comparable(groups: int) -> str:
    return (
        f"The items fall into {groups:,} sets that never meet in a comparison, numbered in the column `group`. "
        "Each is centred on 0, and scores are not comparable between them."
    )


def fit_scale(screened: Screened, model: str, settings: dict[str, Any]) -> Scaling:
    if "cut" in settings and screened.alone:
        raise InputError(
            f"Comparisons give scores and no labels, so there is nothing to cut. Leave out {option('cut')}."
        )
    result = Scaling(model, screened, screened.fit(model), settings)
    if result.groups > 1:
        warn(not_comparable(result.groups))
    return result
