"""Answers that pick the best and the worst of a few items. They are the rows of `shard.shown` and `shard.picks`."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from descant.core.arrays import Ints
from descant.core.dataset import Question
from descant.core.scale import Scale
from descant.core.shard import Shard, Task
from descant.kinds.base import Kind, Words

USUAL_TUPLE, LARGEST_TUPLE = 4, 8
# The columns of a table's rows that hold the ids, in the order shown.
MEMBERS = tuple(f"member{place}" for place in range(1, LARGEST_TUPLE + 1))


def both_places() -> tuple[pl.Expr, pl.Expr]:
    """The columns best and worst of a table's rows. Of a pair, either pick gives the other."""
    best, worst, is_pair = pl.col("best"), pl.col("worst"), (pl.col("size") == 2) & pl.col(MEMBERS[1]).is_not_null()
    return best.fill_null(pl.when(is_pair).then(1 - worst)), worst.fill_null(pl.when(is_pair).then(1 - best))


def comparison_table(members: Sequence[pl.Series], best: pl.Series, worst: pl.Series) -> pl.DataFrame:
    """item1 to itemK, best and worst, from the members' ids and the places that were picked. A tie has neither."""
    table = pl.DataFrame({f"item{place}": ids for place, ids in enumerate(members, 1)})

    def picked(place: pl.Series) -> pl.Series:
        return pl.select(pl.coalesce(pl.when(place == n).then(ids) for n, ids in enumerate(members))).to_series()

    ends, tied = {"best": picked(best), "worst": picked(worst)}, best.is_null() & worst.is_null()
    return table.with_columns(
        **{end: ids.cast(pl.String).set(tied, "tie") if tied.any() else ids for end, ids in ends.items()}
    )


class Comparison(Kind):
    name = "comparison"
    words = Words("comparisons", "compared", "compared", "scores", "counting score", "counting")
    report_metrics = ()
    prefix = "score"
    default_model = "scaling"
    plain_model = "counting"
    distances = ("split-half",)
    metrics = ("pearson", "spearman")
    repeated = ("scores",)
    rules = ("evidence", "f1")

    def given(self, shard: Shard) -> Ints:
        _, picks = shard.comparisons
        return picks

    def times_shown(self, shard: Shard) -> Ints:
        shown, _ = shard.comparisons
        return np.bincount(shown.ravel() + 1, minlength=shard.n_items + 1)[1:]

    def boundaries(self, shard: Shard) -> Ints:
        """There are none, since comparisons link all items."""
        return np.zeros(0, int)

    def answer_table(self, question: Question, about: pl.DataFrame) -> pl.DataFrame:
        ids = question.codebook.typed(question.items.select("item"))["item"]
        members, picks = (
            [codes.set(codes < 0, None) for codes in map(pl.Series, rows.T)] for rows in question.shard.comparisons
        )
        table = comparison_table([*map(ids.gather, members)], *picks).with_columns(about.drop("item"))
        return table if question.even_round is None else table.with_columns(even_round=question.even_round)

    def answer_rows(self, responses: pl.DataFrame, scale: Scale | None) -> pl.DataFrame:
        """The marks list every member in the order shown, and label the best and the worst."""
        marks = pl.col("marks")
        ids, labels = (marks.list.eval(pl.element().struct[field]) for field in ("item", "label"))
        size = responses.select(marks.list.len().max()).item() or 2

        def place(label: str) -> pl.Expr:
            return labels.list.eval((pl.element() == label).arg_true()).list.first().cast(pl.Int8).alias(label)

        members = (ids.list.get(n, null_on_oob=True).alias(name) for n, name in enumerate(MEMBERS[:size]))
        rows = responses.with_columns(*members, place("best"), place("worst"), size=marks.list.len().cast(pl.Int8))
        return rows.drop("marks")

    def figure_format(self, task: Task) -> str:
        return ".2f"
