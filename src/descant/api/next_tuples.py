"""`next` on comparisons: new tuples, in place of a ranking of items."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from descant.api.estimates import Aggregation
from descant.core.dataset import Account
from descant.io.result import Result, account_lines
from descant.models.contract import Estimate
from descant.models.intervals import Z90
from descant.models.scaling.composing import compose


@dataclass(frozen=True, eq=False, repr=False)
class NextTuples(Result):
    """`table` is item1 to itemK and worth, best first."""

    table: pl.DataFrame
    account: Account

    shown = ("table",)

    def facts(self) -> dict[str, Any]:
        return {"tuples": len(self.table), "first": self.table.drop("worth").head(1).rows()}

    def summary(self) -> str:
        advice = f"Composed {len(self.table):,} tuples, best first. Ask each once, and then run this again."
        return "\n".join([*account_lines(self.account), advice])

    def files(self) -> dict[str, pl.DataFrame]:
        return {"next.csv": self.table}

    def input_paths(self) -> Iterable[str]:
        return self.account.files


def next_tuples(questions: Sequence[Aggregation]) -> NextTuples:
    """The better half of one round of tuples for each dimension. The rest are worth less than the next round's."""
    tables = [tuples_for(question) for question in questions]
    table = pl.concat(tables, how="diagonal").sort("worth", descending=True, maintain_order=True)
    return NextTuples(table, questions[0].answers.account)


def tuples_for(result: Aggregation) -> pl.DataFrame:
    kept, estimate = result.kept, result.estimate
    if estimate.high is None:  # counting has no intervals
        estimate = Estimate.gather(result.screened.default_fit.estimates)
    assert estimate.high is not None
    asked = np.flatnonzero(kept.items["ask"])
    mean, variance = estimate.shares[asked, 0], ((estimate.high - estimate.shares)[asked, 0] / Z90) ** 2
    # Seeded by the answers' number, so that a run can be repeated and the next round differs.
    rng, size = np.random.default_rng(kept.shard.n_answers), kept.shard.comparisons[0].shape[1]
    tuples, worth = compose(mean, variance, size, rng)
    ids = kept.codebook.typed(kept.items.select("item"))["item"].gather(asked)
    table = pl.DataFrame({f"item{place}": ids.gather(members) for place, members in enumerate(tuples.T, 1)})
    return table.with_columns(worth=worth).head(-(-len(worth) // 2))
