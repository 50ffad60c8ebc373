"""Items in the order of what one more answer is worth."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from descant.core.dataset import Account
from descant.core.sampling import random_order
from descant.core.shard import Shard
from descant.io.result import Result, account_lines
from descant.models.contract import Estimate

if TYPE_CHECKING:
    from descant.api.estimates import Aggregation

NAMED_IN_SUMMARY = 5
RANDOM_EVERY = 4


@dataclass(frozen=True, eq=False, repr=False)
class NextItems(Result):
    """`table` is item, worth and done, best first."""

    table: pl.DataFrame
    unanswered: int
    account: Account

    shown = ("table",)

    def facts(self) -> dict[str, Any]:
        open_items = self.table.filter(~pl.col("done"))["item"]
        return {
            "items": len(self.table),
            "unanswered": self.unanswered,
            "done": len(self.table) - len(open_items),
            "first": open_items.head(NAMED_IN_SUMMARY).to_list(),
        }

    def summary(self) -> str:
        facts = self.facts()
        counts = "Ranked {items:,} items: {unanswered:,} unanswered, {done:,} done.".format(**facts)
        advice = (
            f"Ask first: {', '.join(map(str, facts['first']))}"
            if facts["first"]
            else "More answers would change little."
        )
        return "\n".join([*account_lines(self.account), counts, advice])

    def files(self) -> dict[str, pl.DataFrame]:
        return {"next.csv": self.table}

    def input_paths(self) -> Iterable[str]:
        return self.account.files


def rank_items(questions: "Sequence[Aggregation]") -> NextItems:
    """Rank the items of a finished aggregation, over all of its questions."""
    first = questions[0].screened
    helped = any(question.machine_only is not None for question in questions)
    return ranked(first.codebook.typed(item_prices(questions)), first.account, helped)


def item_prices(questions: "Sequence[Aggregation]") -> pl.DataFrame:
    """item, ask, worth, done and answers. One person answers all of an item's questions, so their worths add up.

    A question that is optional, or shown only after some answers, counts as often as people have answered it there.
    """
    first, *others = map(question_prices, questions)
    if not others:
        return first
    # Each question may have items that only its machines name.
    if any(question.machine_only is not None for question in questions):
        every = pl.concat(table["item", "ask"] for table in (first, *others)).unique("item", maintain_order=True)
        joined = (every.join(table.drop("ask"), "item", "left", maintain_order="left") for table in (first, *others))
        first, *others = (table.fill_null(0).fill_null(False) for table in joined)
    worth, done, answers = (
        np.stack([table[name] for table in (first, *others)]) for name in ("worth", "done", "answers")
    )
    people = answers.max(axis=0)
    chance = np.where(people > 0, answers / np.maximum(people, 1), 1)
    return first.with_columns(
        worth=(chance * worth).sum(axis=0), done=(done | (answers == 0)).all(axis=0), answers=people
    )


def question_prices(result: "Aggregation") -> pl.DataFrame:
    """A model that cannot price an answer borrows the prices of its kind's default."""
    fit, screened = result.fit, result.screened
    if not fit.estimates.total(has_prices):
        fit = screened.default_fit
    table = pl.concat(screened.items.each(prices, screened.shards, fit.estimates))
    if (estimate := result.machine_only) is None:
        return table
    others = result.machine_only_items.to_frame().with_columns(ask=True, worth=estimate.worth, done=False, answers=0)
    return pl.concat([table, others], how="vertical_relaxed")


def has_prices(estimate: Estimate) -> bool:
    return estimate.worth is not None and estimate.done is not None


def prices(items: pl.DataFrame, shard: Shard, estimate: Estimate) -> pl.DataFrame:
    return items.with_columns(worth=estimate.worth, done=estimate.done, answers=shard.counts)


def ranked(table: pl.DataFrame, account: Account, by_machines: bool = False) -> NextItems:
    """A first answer is worth more than any other, since it gives an item its row, unless machines predict the item."""
    unanswered, worth = pl.col("answers") == 0, pl.col("worth").cast(pl.Float64)
    # Rounded, so that items with equal evidence stay in reading order.
    worth = (worth if by_machines else worth + unanswered * worth.max().ceil().clip(1)).round(6)
    table = table.filter("ask").with_columns(worth, done=pl.col("done") & ~unanswered)
    table = table.sort("worth", descending=True, maintain_order=True)
    table = with_random_share(table) if by_machines else table
    return NextItems(table.select("item", "worth", "done", "^random$"), len(table.filter(unanswered)), account)


def with_random_share(table: pl.DataFrame) -> pl.DataFrame:
    """Gives every fourth place to the next unanswered item of a fixed random order, which keeps prevalence valid."""
    order = random_order(table["item"])
    drawn = order[table["answers"].to_numpy()[order] == 0]
    place, random = np.arange(len(table), dtype=float), np.zeros(len(table), bool)
    # An item comes at the earlier of its two places.
    by_draw = np.arange(len(drawn)) * (RANDOM_EVERY - 1) - 0.5
    random[drawn], place[drawn] = by_draw < place[drawn], np.minimum(by_draw, place[drawn])
    return table.with_columns(random=random)[np.argsort(place, kind="stable")]
