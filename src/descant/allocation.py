"""Where to spend the next answer."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import polars as pl

from descant import models
from descant.answers import Account, Answers
from descant.engine import InMemory
from descant.models.contract import Estimate
from descant.pipeline.aggregation import AggregateOptions, Aggregation, aggregate
from descant.reading.options import Source, Sources
from descant.writing import write_files


@dataclass(frozen=True, eq=False)
class NextItems:
    """`table` is item, worth and done, best first."""

    table: pl.DataFrame
    unanswered: int
    account: Account

    def facts(self) -> dict[str, Any]:
        open_items = self.table.filter(~pl.col("done"))["item"]
        return {
            "items": len(self.table),
            "unanswered": self.unanswered,
            "done": len(self.table) - len(open_items),
            "first": open_items.head(5).to_list(),
        }

    def summary(self) -> str:
        facts = self.facts()
        counts = "Ranked {items:,} items: {unanswered:,} unanswered, {done:,} done.".format(**facts)
        return f"{self.account}. {counts}" + (f"\nAsk first: {', '.join(facts['first'])}" if facts["first"] else "")

    def write(self, out: str | PathLike[str]) -> Path:
        return write_files(out, {"next.csv": self.table}, self.account.files)


def rank_items(result: Aggregation) -> NextItems:
    """Rank the items of a finished aggregation. A model that cannot price an answer borrows `crowd`'s prices."""
    kept, estimate = result.kept, result.estimate
    if estimate.worth is None or estimate.done is None:
        estimate = Estimate.gather(
            models.fit("crowd", InMemory(kept.shard.split()), kept.task, result.options).estimates
        )
    unanswered = kept.shard.counts == 0
    table = kept.items.select(
        "item", "ask", worth=np.asarray(estimate.worth), done=np.asarray(estimate.done) & ~unanswered, new=unanswered
    )
    table = table.filter("ask").sort("new", "worth", descending=True, maintain_order=True)
    return NextItems(table.select("item", "worth", "done"), int(table["new"].sum()), result.answers.account)


def next_items(
    answers: Sources | Answers,
    items: Source | None = None,
    controls: Source | None = None,
    model: str = "crowd",
    **options: Unpack[AggregateOptions],
) -> NextItems:
    """Rank every item that is asked by what one more answer is worth, unanswered items first."""
    return rank_items(aggregate(answers, items, controls, model, **options))
