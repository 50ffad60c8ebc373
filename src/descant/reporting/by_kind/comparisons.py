"""Comparisons: the scale with its intervals, and how well it repeats."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from descant import __version__
from descant.core.arrays import Bools, Ints
from descant.core.phrases import count
from descant.measures.split_half import SplitHalf, correlations
from descant.models.scaling.counting import picked_items
from descant.reporting import charts
from descant.reporting.blocks import Block, Card, Figure, ReportSection
from descant.reporting.colours import BELOW_ZERO, SERIES
from descant.reporting.findings import WHAT_NEXT, Findings
from descant.reporting.phrases import grade, short_names
from descant.reporting.release.baselines import SCORE, even_sample, has_text, regress_on_text
from descant.reporting.release.columns import ColumnGroup, known_columns, one_column, thirds
from descant.reporting.release.splits import TEST, TRAIN
from descant.reporting.tables import COUNT, DECIMAL, NAME, ReportTable, columns_from, columns_of, interval

ITEMS_AT_EACH_END = 10
MOST_POINTS = 300
COUNTING = "times best minus times worst, over times shown"
SCORED = {
    "scaling": "by a Luce choice model (the best of each tuple, then the worst of the rest; Bradley–Terry for pairs) "
    "with a normal prior of fitted variance. It allows for position bias and for annotators' discernment, and scores "
    "are centred on 0",
    "counting": f"by counting: {COUNTING}",
}
UNITS = {"scaling": "Score (log odds of being picked; 0 is average)", "counting": "Counting score, from -1 to 1"}
MEANINGS = {
    "score": "The item's place on the scale, from all comparisons.",
    "low": "The low end of its 90% interval.",
    "high": "The high end.",
    "counting": f"The counting score: {COUNTING}.",
    "shown": "How often the item was shown, after screening.",
    "group": "Scores can be compared only within this set of items.",
}


class ScaleFindings(Findings):
    agreement: SplitHalf

    @property
    def colours(self) -> dict[str, str]:
        return {}

    @property
    def scale(self) -> pl.DataFrame:
        return self.aggregation.labels

    @property
    def unit(self) -> str:
        return UNITS.get(self.aggregation.model, "Score")

    def sections(self) -> Iterator[ReportSection]:
        yield ReportSection("scale", "Scale", [*self._blocks()])
        yield ReportSection("agreement", "Reliability", [self._reliability_sentence(), *self.paper_tables()])

    def next_step(self, advice: list[str]) -> Card:
        assert self.ranking
        details = [
            f"It has {count(len(self.ranking.table), 'new tuple')}, of items whose order is least sure. "
            "“descant evaluate” forecasts how many tuples a given reliability takes."
        ]
        return Card(WHAT_NEXT, "If you collect more, ask the tuples in next.csv", details)

    def quality(self) -> Card:
        pearson, details = self.agreement.pearson, [self._reliability_sentence()]
        if pearson is not None:
            details.append("That compares two halves of the answers, so all of them together repeat better.")
        details += [self._apart()] * ("group" in self.scale)
        answer = "There is no way to tell yet" if pearson is None else grade(pearson)
        return Card("How good are the scores?", answer, details, "agreement")

    def methods(self) -> list[str]:
        given, method = self.aggregation.answers.shard, self.aggregation.method
        task = "one of two" if method["tuple_size"] == 2 else f"the best and the worst of up to {method['tuple_size']}"
        items = count(int(np.count_nonzero(given.times_shown)), "item")
        compared = f"{count(given.n_answers, 'comparison')} of {items}"
        data = f"The data is {compared} from {self.annotators_phrase()}, who picked {task}."
        scores = SCORED.get(self.aggregation.model, f"with the model “{self.aggregation.model}”")
        sentences = {
            f"Of the answers used, {method['ties']:,} declared a tie.": method["ties"],
            "After an even first round, tuples were composed where the order was least sure.": method["adaptive"],
            f"Items were scored with descant {__version__}, {scores}.": True,
            "The items' text was used as further evidence.": method["text"],
            self._apart(): "group" in self.scale,
            self._reliability_sentence(): True,
            f"Both are means over {self._splits} (Kiritchenko and Mohammad, 2017).": self.agreement.pearson is not None,
        }
        return [data, *(sentence for sentence, applies in sentences.items() if applies)]

    def paper_tables(self) -> Iterator[ReportTable]:
        layout = {"correlation": ("Correlation", NAME), "mean": ("Mean", "z.3f"), "sd": ("Standard deviation", ".3f")}
        if len(table := self.agreement.reliability.drop_nulls("mean")):
            table = table.with_columns(pl.col("correlation").str.to_titlecase())
            yield ReportTable("Split-half reliability", f"Over {self._splits}.", columns_from(table, layout))

    def item_columns(self) -> list[ColumnGroup]:
        return known_columns(self.by_item(self.scale), MEANINGS)

    def answer_columns(self) -> list[ColumnGroup]:
        ids, (shown, _) = self.kept.items["item"], self.kept.shard.comparisons

        def named(codes: Ints) -> pl.Series:
            return ids.gather(pl.Series(codes).set(pl.Series(codes < 0), None))

        members = named(shown.ravel()).reshape(shown.shape).arr.to_list()
        members = members.list.drop_nulls() if (shown < 0).any() else members  # tuples of several sizes
        best, worst = picked_items(self.kept.shard).T
        return [
            one_column("items", "The ids of the items that were compared, in the order shown.", members),
            one_column("best", "The one that was picked as best. Null if none was, as in a tie.", named(best)),
            one_column("worst", "The one that was picked as worst.", named(worst)),
        ]

    def strata(self) -> Bools:
        return thirds(self.by_item(self.scale).select("score").to_numpy())

    def baselines(self, split: Ints) -> Iterator[ReportTable]:
        scores = self.by_item(self.scale)["score"].to_numpy()
        train, test = (even_sample(np.flatnonzero((split == code) & ~np.isnan(scores))) for code in (TRAIN, TEST))
        if not len(train) or not len(test) or not has_text(self, train):
            return
        both = correlations(regress_on_text(self, scores[train, None], train, test)[:, 0], scores[test])
        forms = {"Baseline": NAME, "Pearson": SCORE, "Spearman": SCORE}
        columns = columns_of([("Ridge regression on words and characters", *both)], forms)
        yield ReportTable("Baselines", f"Correlations with the scores of {count(len(test), 'test item')}.", columns)

    def _blocks(self) -> Iterator[Block]:
        # From highest to lowest, within each set of items that can be compared.
        ranked = self.scale.sort(pl.col("^group$"), -pl.col("score"), nulls_last=True, maintain_order=True)
        drawn = ranked.drop_nulls("score")
        if "group" in drawn:
            largest = drawn["group"].mode().sort()[0]
            yield f"{self._apart()} The charts show the largest, set {largest}."
            drawn = drawn.filter(group=largest)
        if len(drawn):
            yield self._ends(drawn)
        if len(drawn) > 2 * ITEMS_AT_EACH_END:
            yield self._whole(drawn)
        layout = {"group": ("Set", COUNT), "score": ("Score", DECIMAL)} | interval("90%", DECIMAL)
        layout |= {"counting": ("Counting", DECIMAL), "shown": ("Times shown", COUNT)}
        caption = f"Highest first. Counting is {COUNTING}"
        caption += ", in the even first round." if self.aggregation.method["adaptive"] else "."
        columns = [*self.describe(ranked["item"]), *columns_from(ranked, layout)]
        yield ReportTable("Each item's score", caption, columns)

    def _ends(self, ranked: pl.DataFrame) -> Figure:
        title = "The scale"
        if len(ranked) > 2 * ITEMS_AT_EACH_END:
            title = f"The {ITEMS_AT_EACH_END} highest and the {ITEMS_AT_EACH_END} lowest"
            ranked = pl.concat([ranked.head(ITEMS_AT_EACH_END), ranked.tail(ITEMS_AT_EACH_END)])
        items = self.kept.items[self.rows_of(ranked["item"])]
        texts = items.select(pl.coalesce(*{"text"} & {*items.columns}, "item")).to_series().to_list()
        colours = np.where(ranked["score"] < 0, BELOW_ZERO, SERIES[1])
        names = dict(zip(short_names(texts, charts.LONGEST_NAME), colours.tolist(), strict=True))
        chart = charts.estimates(names, ranked, "score", self.unit, "~r")
        return Figure("scale-ends", title, "With 90% intervals." * bool(ranked["low"].count()), chart)

    def _whole(self, ranked: pl.DataFrame) -> Figure:
        points = ranked.with_columns(rank=pl.int_range(1, pl.len() + 1))
        points = points[np.unique(np.linspace(0, len(points) - 1, MOST_POINTS).round().astype(int))]
        caption = "Items from highest to lowest."
        if ranked["low"].count():
            caption += " The band holds each one's 90% interval."
        if len(points) < len(ranked):
            caption += f" An even sample of {len(points)} of the {len(ranked):,} is drawn."
        return Figure("scale", "The whole scale", caption, charts.ranked(points, self.unit))

    @property
    def _splits(self) -> str:
        return f"{self.agreement.splits} random splits of each tuple's answers, with no Spearman–Brown correction"

    def _apart(self) -> str:
        sets = self.aggregation.method["groups"]
        return f"The items fall into {sets:,} sets that never met in a comparison, so scores compare only within a set."

    def _reliability_sentence(self) -> str:
        pearson, spearman = self.agreement.pearson, self.agreement.spearman
        if pearson is None or spearman is None:
            return "There are too few answers for a split-half reliability."
        scope = ", in the even first round," * self.aggregation.method["adaptive"]
        return (
            f"The split-half reliability of the counting scores{scope} is {pearson:z.3f} by Pearson's correlation and "
            f"{spearman:z.3f} by Spearman's."
        )
