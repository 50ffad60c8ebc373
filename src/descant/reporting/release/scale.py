"""The released columns and baselines of comparisons."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Ints
from descant.reporting.phrases import count
from descant.reporting.release.baselines import SCORE, even_sample, has_text, regress_on_text
from descant.reporting.release.columns import ColumnGroup, one_column, thirds
from descant.reporting.release.splits import TEST, TRAIN
from descant.reporting.sections.scale import COUNTING, ScaleFindings
from descant.reporting.tables import Column, Table

MEANINGS = {
    "score": "The item's place on the scale, from all comparisons.",
    "low": "The low end of its 90% interval.",
    "high": "The high end.",
    "counting": f"The counting score: {COUNTING}.",
    "shown": "How often the item was shown, after screening.",
    "group": "Scores can be compared only within this set of items.",
}


def by_item(found: ScaleFindings) -> pl.DataFrame:
    return found.kept.items.select("item").join(found.scale, "item", "left", maintain_order="left")


def score_columns(found: ScaleFindings) -> list[ColumnGroup]:
    table = by_item(found)
    return [
        one_column(name, text, table[name]) for name, text in MEANINGS.items() if name in table and table[name].count()
    ]


def comparisons(found: ScaleFindings) -> list[ColumnGroup]:
    ids, (shown, picks) = found.kept.items["item"], found.kept.shard.comparisons

    def named(codes: Ints) -> pl.Series:
        return ids.gather(pl.Series(codes).set(pl.Series(codes < 0), None))

    members = pl.select(pl.concat_list([named(codes) for codes in shown.T]).list.drop_nulls()).to_series()
    best, worst = np.where(picks < 0, -1, np.take_along_axis(shown, picks.astype(int), axis=1)).T
    return [
        one_column("items", "The ids of the items that were compared, in the order shown.", members),
        one_column("best", "The one that was picked as best. Null if none was, as in a tie.", named(best)),
        one_column("worst", "The one that was picked as worst.", named(worst)),
    ]


def score_strata(found: ScaleFindings) -> Bools:
    return thirds(by_item(found).select("score").to_numpy())


def score_baselines(found: ScaleFindings, split: Ints) -> Iterator[Table]:
    scores = by_item(found)["score"].to_numpy()
    train, test = (even_sample(np.flatnonzero((split == code) & ~np.isnan(scores))) for code in (TRAIN, TEST))
    if not len(train) or not len(test) or not has_text(found, train):
        return
    pairs = pl.DataFrame({"a": regress_on_text(found, scores[train, None], train, test)[:, 0], "b": scores[test]})
    both = pairs.select(Pearson=pl.corr("a", "b"), Spearman=pl.corr("a", "b", method="spearman"))
    columns = [Column("Baseline", ["Ridge regression on words and characters"])]
    columns += [Column(each.name, each, SCORE) for each in both]
    yield Table("Baselines", f"Correlations with the scores of {count(len(test), 'test item')}.", columns)
