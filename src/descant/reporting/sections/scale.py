"""Comparisons: the scale with its intervals, and how well it repeats."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from descant import __version__
from descant.core.arrays import Ints
from descant.measures.split_half import SPLITS
from descant.reporting import charts
from descant.reporting.blocks import Block, Card, Figure
from descant.reporting.colours import BELOW_ZERO, SERIES
from descant.reporting.findings import Findings
from descant.reporting.phrases import count, short_names
from descant.reporting.summary import Summary, annotators_phrase, grade
from descant.reporting.tables import COUNT, DECIMAL, NAME, Table, columns_from, interval

ITEMS_AT_EACH_END = 10
MOST_POINTS = 300
COUNTING = "times best minus times worst, over times shown"
SCORES = {"scaling": "Score (log odds of being picked; 0 is average)", "counting": "Counting score, from -1 to 1"}


@dataclass(frozen=True, eq=False, kw_only=True)
class ScaleFindings(Findings):
    scale: pl.DataFrame  # scale.csv
    reliability: pl.DataFrame  # correlation, mean and sd, over random halves

    @cached_property
    def times_answered(self) -> Ints:
        return self.kept.shard.times_shown

    @property
    def colours(self) -> dict[str, str]:
        return {}

    @cached_property
    def ranked(self) -> pl.DataFrame:
        """The scale from highest to lowest, within each set of items that can be compared."""
        return self.scale.sort(pl.col("^group$"), -pl.col("score"), nulls_last=True, maintain_order=True)

    @property
    def correlations(self) -> list[float | None]:
        """Pearson's and Spearman's."""
        return self.reliability["mean"].to_list()

    @property
    def unit(self) -> str:
        return SCORES.get(self.aggregation.model, "Score")


def blocks(found: ScaleFindings) -> Iterator[Block]:
    drawn = found.ranked.drop_nulls("score")
    if "group" in drawn:
        largest = drawn["group"].mode().sort()[0]
        yield f"{apart(found)} The charts show the largest, set {largest}."
        drawn = drawn.filter(group=largest)
    if len(drawn):
        yield ends(found, drawn)
    if len(drawn) > 2 * ITEMS_AT_EACH_END:
        yield whole(found, drawn)
    layout = {"group": ("Set", COUNT), "score": ("Score", DECIMAL)} | interval("90%", DECIMAL)
    layout |= {"counting": ("Counting", DECIMAL), "shown": ("Times shown", COUNT)}
    caption = f"Highest first. Counting is {COUNTING}"
    caption += ", in the even first round." if found.aggregation.method["adaptive"] else "."
    columns = [*found.describe(found.ranked["item"]), *columns_from(found.ranked, layout)]
    yield Table("Each item's score", caption, columns)


def apart(found: ScaleFindings) -> str:
    sets = found.aggregation.method["groups"]
    return f"The items fall into {sets:,} sets that never met in a comparison, so scores compare only within a set."


def ends(found: ScaleFindings, ranked: pl.DataFrame) -> Figure:
    title = "The scale"
    if len(ranked) > 2 * ITEMS_AT_EACH_END:
        title = f"The {ITEMS_AT_EACH_END} highest and the {ITEMS_AT_EACH_END} lowest"
        ranked = pl.concat([ranked.head(ITEMS_AT_EACH_END), ranked.tail(ITEMS_AT_EACH_END)])
    items = found.kept.items[found.rows_of(ranked["item"])]
    texts = items.select(pl.coalesce(*{"text"} & {*items.columns}, "item")).to_series().to_list()
    colours = np.where(ranked["score"] < 0, BELOW_ZERO, SERIES[1])
    names = dict(zip(short_names(texts, charts.LONGEST_NAME), colours.tolist(), strict=True))
    chart = charts.estimates(names, [ranked[name] for name in ("score", "low", "high")], found.unit, "~r")
    return Figure("scale-ends", title, "With 90% intervals." * bool(ranked["low"].count()), chart)


def whole(found: ScaleFindings, ranked: pl.DataFrame) -> Figure:
    points = ranked.with_columns(rank=pl.int_range(1, pl.len() + 1))
    points = points[np.unique(np.linspace(0, len(points) - 1, MOST_POINTS).round().astype(int))]
    caption = "Items from highest to lowest." + " The band holds each one's 90% interval." * bool(ranked["low"].count())
    if len(points) < len(ranked):
        caption += f" An even sample of {len(points)} of the {len(ranked):,} is drawn."
    return Figure("scale", "The whole scale", caption, charts.ranked(points, found.unit))


def reliability_sentence(found: ScaleFindings) -> str:
    pearson, spearman = found.correlations
    if pearson is None or spearman is None:
        return "There are too few answers for a split-half reliability."
    scope = ", in the even first round," * found.aggregation.method["adaptive"]
    return (
        f"The split-half reliability of the counting scores{scope} is {pearson:z.3f} by Pearson's correlation and "
        f"{spearman:z.3f} by Spearman's."
    )


def reliability_tables(found: ScaleFindings) -> Iterator[Table]:
    if len(table := found.reliability.drop_nulls("mean")):
        layout = {"correlation": ("Correlation", NAME), "mean": ("Mean", "z.3f"), "sd": ("Standard deviation", ".3f")}
        caption = f"Over {SPLITS} random splits of each tuple's answers, with no Spearman–Brown correction."
        table = table.with_columns(pl.col("correlation").str.to_titlecase())
        yield Table("Split-half reliability", caption, columns_from(table, layout))


def reliability(found: ScaleFindings) -> Iterator[Block]:
    yield reliability_sentence(found)
    yield from reliability_tables(found)


def quality(found: ScaleFindings) -> Card:
    pearson, details = found.correlations[0], [reliability_sentence(found)]
    if pearson is not None:
        details.append("That compares two halves of the answers, so all of them together repeat better.")
    details += [apart(found)] * ("group" in found.scale)
    answer = "There is no way to tell yet" if pearson is None else grade(pearson)
    return Card("How good are the scores?", answer, details, "agreement")


def methods(found: ScaleFindings) -> list[str]:
    given, method = found.aggregation.answers.shard, found.aggregation.method
    task = "one of two" if method["tuple_size"] == 2 else f"the best and the worst of up to {method['tuple_size']}"
    items = count(int(np.count_nonzero(given.times_shown)), "item")
    compared = f"{count(given.n_answers, 'comparison')} of {items}"
    data = f"The data is {compared} from {annotators_phrase(found)}, who picked {task}."
    scores = {
        "scaling": "by a Luce choice model (the best of each tuple, then the worst of the rest; Bradley–Terry for "
        "pairs) with a normal prior of fitted variance. It allows for position bias and for annotators' discernment, "
        "and scores are centred on 0",
        "counting": f"by counting: {COUNTING}",
    }.get(model := found.aggregation.model, f"with the model “{model}”")
    sentences = {
        f"Of the answers used, {method['ties']:,} declared a tie.": method["ties"],
        "After an even first round, tuples were composed where the order was least sure.": method["adaptive"],
        f"Items were scored with descant {__version__}, {scores}.": True,
        "The items' text was used as further evidence.": method["text"],
        apart(found): "group" in found.scale,
        reliability_sentence(found): True,
        f"Both are means over {SPLITS} random splits of each tuple's answers, with no Spearman–Brown correction "
        "(Kiritchenko and Mohammad, 2017).": None not in found.correlations,
    }
    return [data, *(sentence for sentence, applies in sentences.items() if applies)]


SCALE: Summary = Summary(quality, methods)
