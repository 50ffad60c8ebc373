"""Answers that pick the best and the worst of a few items. They are the rows of `shard.shown` and `shard.picks`."""

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Floats
from descant.core.scale import Scale
from descant.core.shard import Task
from descant.kinds.base import Kind, Words

LARGEST_TUPLE = 8
# The columns of a table's rows that hold the ids, in the order shown.
MEMBERS = tuple(f"member{place}" for place in range(1, LARGEST_TUPLE + 1))


def both_places() -> tuple[pl.Expr, pl.Expr]:
    """The columns best and worst of a table's rows. Of a pair, either pick gives the other."""
    best, worst, is_pair = pl.col("best"), pl.col("worst"), (pl.col("size") == 2) & pl.col(MEMBERS[1]).is_not_null()
    return best.fill_null(pl.when(is_pair).then(1 - worst)), worst.fill_null(pl.when(is_pair).then(1 - best))


class Comparison(Kind):
    name = "comparison"
    words = Words("comparisons", "compared", "compared", "scores", "counting score", "counting")
    report_sections = ("scale", "split_half")
    report_metrics = ()
    prefix = "score"
    column = "size"
    default_model = "scaling"
    plain_model = "counting"
    distances = ("split-half",)
    metrics = ("pearson", "spearman")
    repeated = ("scores",)
    rules = ("evidence", "f1")

    def plain_labels(self, shares: Floats, task: Task) -> tuple[Bools, Bools]:
        return np.zeros(shares.shape, bool), np.zeros(len(shares), bool)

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
