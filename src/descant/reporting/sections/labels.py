"""What the crowd chose: overall, together, and item by item."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from descant.core.arrays import Floats
from descant.measures.tallies import item_sums, ratio
from descant.reporting import charts
from descant.reporting.blocks import COUNT, FIGURE, LABELS, PROSE, SHARE, Block, Figure, Table, count, fitting
from descant.reporting.findings import Findings

CONTESTED = 20
# With fewer answers behind it, a row of percentages is noise.
FEWEST_TICKS = 5
FEWEST_TO_CORRELATE = 10


def blocks(found: Findings) -> Iterator[Block]:
    if (more := len(found.kept.labels) - len(found.shown)) > 0:
        yield f"The page shows the {len(found.shown)} most used labels. The other {more:,} are in labels.csv."
    yield distribution(found)
    yield from together(found)
    yield vectors(found)
    yield from contested(found)


def distribution(found: Findings) -> Figure:
    mean, error = (column[found.shown] for column in found.prevalence)
    legend, title = found.legend(), "Mean rating" if found.rated else "Share of answers"
    ends = (np.clip(mean + sign * error, *found.kept.task.scale) for sign in (-1, 1))
    chart = charts.estimates(
        list(legend), list(legend.values()), (mean, *ends), title, "~r" if found.rated else "~%", True
    )
    caption = f"{title}, with one standard error each way."
    if not found.rated and (empty := np.mean(found.kept.task.sets.sum(axis=1)[found.kept.shard.choice] == 0)):
        caption += f" {empty:.1%} of answers chose no label."
    return Figure(
        "distribution",
        "How high each label is rated" if found.rated else "How often each label is chosen",
        caption,
        chart,
    )


def together(found: Findings) -> Iterator[Figure]:
    shard, shown = found.kept.shard, found.shown
    values: Floats
    if found.rated:
        if len(found.answered) < FEWEST_TO_CORRELATE:
            return
        means = found.votes[found.answered][:, shown]
        centred = np.nan_to_num(means - ratio(np.nansum(means, axis=0), np.isfinite(means).sum(axis=0)))
        spread = np.linalg.norm(centred, axis=0)
        values = excess = ratio(centred.T @ centred, np.outer(spread, spread))
        caption, titles, form = "Correlation between two labels' mean ratings, over items.", ("", ""), FIGURE
    else:
        if shard.task.kind.name == "multi":
            sets = shard.task.sets[:, shown].astype(float)
            pairs = (sets.T * np.bincount(shard.choice, minlength=len(sets))) @ sets
            given, titles = pairs.diagonal(), ("Of answers with", "% that also have")
            caption = "Labels within one answer."
        else:
            ticked = item_sums(shard)[0][:, shown] * (shard.counts > 1)[:, None]
            each = ticked / np.maximum(shard.counts - 1, 1)[:, None]
            pairs, given = each.T @ ticked - np.diag(each.sum(axis=0)), ticked.sum(axis=0)
            caption, titles = (
                "Labels that different people give one item.",
                ("When one chooses", "% of the others who choose"),
            )
        values, form = ratio(pairs, np.where(given < FEWEST_TICKS, 0, given)[:, None]), SHARE
        excess = values - found.prevalence[0][shown]
        caption += " Shading marks what is more common than usual."
    if shard.task.kind.name != "single":
        np.fill_diagonal(values, np.nan)
    rows = ~np.isnan(values).all(axis=1)
    if rows.sum() > 1:
        chart = charts.matrix(list(found.legend(shown[rows])), found.legend(), values[rows], excess[rows], form, titles)
        yield Figure("together", "Which labels occur together", caption, chart)


def vectors(found: Findings) -> Table:
    estimate, answered = found.aggregation.estimate, found.answered

    def table(rows: np.ndarray) -> pl.DataFrame:
        columns = {"Labels": found.chosen(rows), "Answers": found.kept.shard.counts[rows]}
        if estimate.confidence is not None:
            columns["Confidence"] = estimate.confidence[rows]
        columns["Tie"] = pl.Series(np.where(estimate.tied[rows], "tied", "")).replace("", None)
        return fitting(found.describe(rows, **columns), len(found.shown))

    def spread(size: int) -> np.ndarray:
        return np.take(answered, np.linspace(0, len(answered) - 1, min(size, len(answered))).astype(int))

    # The first table finds how many rows fit.
    rows = spread(len(table(spread(10_000))))
    frame = table(rows)
    caption = f"Each label's column is {found.meaning}. Sort by one to find its strongest items."
    if found.rated:
        caption += " An item's labels are those rated above the middle of their scale."
    if "Confidence" in frame:
        caption += " Confidence is the chance that the whole set of labels is right."
    if len(frame) < len(answered):
        caption += (
            f" This is an even sample of {len(frame):,} of the {count(len(answered), 'item')}; labels.csv has all."
        )
    formats = {"Text": PROSE, "Labels": LABELS, "Answers": COUNT, "Confidence": SHARE}
    return Table("Each item's labels and vector", caption, frame, formats, found.shades(found.shares[rows]))


def contested(found: Findings) -> Iterator[Table]:
    items = found.agreement.items.filter(pl.col("raw_agreement") < 1).drop_nulls("alpha")
    # Two people who differ are less of a contest than twenty, so each item is drawn towards the whole study's alpha.
    evidence = (pl.col("alpha") - (found.agreement.alpha or 0)) * pl.col("answers") / (pl.col("answers") + 2)
    items = items.sort(evidence.round(9), maintain_order=True).head(CONTESTED)
    if len(items):
        rows = found.rows_of(items["item"])
        frame = found.describe(rows, Answers=found.kept.shard.counts[rows], Alpha=items["alpha"])
        figures = "mean ratings" if found.rated else "percentages of answers"
        caption = (
            f"Where people differ most, with the plain {figures}. An item's alpha is 1 when all agree, "
            "and zero or negative when they differ as much as answers drawn at random, or more."
        )
        formats = {"Text": PROSE, "Answers": COUNT, "Alpha": FIGURE}
        yield Table("The most contested items", caption, fitting(frame), formats, found.shades(found.votes[rows]))
