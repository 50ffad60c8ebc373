"""What the crowd chose, overall and together."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from descant.core.arrays import Floats
from descant.core.phrases import count
from descant.measures.tallies import column_means, item_sums, mean_answers, ratio
from descant.reporting import charts
from descant.reporting.blocks import Block, Figure
from descant.reporting.label_findings import LabelFindings
from descant.reporting.phrases import capital
from descant.reporting.tables import COUNT, DECIMAL, FINE_SHARE, LABELS, SHARE, ReportColumn, ReportTable

# With fewer answers behind it, a row of percentages is noise.
FEWEST_TICKS = 5
FEWEST_TO_CORRELATE = 10


def single_choices(found: LabelFindings) -> Iterator[Block]:
    shard = found.kept.shard
    ticked = item_sums(shard)[0][:, found.shown] * (shard.counts > 1)[:, None]
    each = ticked / np.maximum(shard.counts - 1, 1)[:, None]
    pairs = each.T @ ticked - np.diag(each.sum(axis=0))
    titles = "% of the others who choose", "When one chooses"
    yield from choices(found, pairs, ticked.sum(axis=0), "Labels that different people give one item.", titles)


def multiple_choices(found: LabelFindings) -> Iterator[Block]:
    shard = found.kept.shard
    sets = shard.task.sets[:, found.shown].astype(float)
    pairs = (sets.T * np.bincount(shard.choice, minlength=len(sets))) @ sets
    titles = "% that also have", "Of answers with"
    yield from choices(found, off_diagonal(pairs), pairs.diagonal(), "Labels within one answer.", titles)


def choices(
    found: LabelFindings, pairs: Floats, ticks: Floats, caption: str, titles: tuple[str, str]
) -> Iterator[Block]:
    """`pairs` counts how often each label that is shown goes with each other one, out of its `ticks`."""
    shard = found.kept.shard
    empty = np.mean(shard.task.sets.sum(axis=1)[shard.choice] == 0)
    remark = f" {empty:.1%} of them chose no label." if empty else ""
    axis = "Share of answers that chose the label"
    yield distribution(found, "How often each label is chosen", axis, remark, bars=True)
    shares = ratio(pairs, np.where(ticks < FEWEST_TICKS, 0, ticks)[:, None])
    excess = np.maximum(shares - found.label_means[0][found.shown], 0)
    caption += " Shading marks what is more common than usual."
    yield from together(found, caption, shares, excess, SHARE, *titles)


def ratings(found: LabelFindings) -> Iterator[Block]:
    yield distribution(found, "How high each label is rated", capital(found.mean_name), domain=found.kept.task.scale)
    if len(found.answered) >= FEWEST_TO_CORRELATE:
        values = found.plain_means[found.answered][:, found.shown]
        centred = np.nan_to_num(values - column_means(values))
        spread = np.linalg.norm(centred, axis=0)
        correlations = off_diagonal(ratio(centred.T @ centred, np.outer(spread, spread)))
        caption = "How closely two labels rise and fall together. Negative correlations are grey."
        unit = "Correlation of mean ratings, over items"
        yield from together(found, caption, correlations, correlations, DECIMAL, unit)


def distribution(found: LabelFindings, title: str, axis: str, remark: str = "", **style: Any) -> Figure:
    """Each label's mean over the answers. `style` is that of `charts.estimates`."""
    mean, error = (column[found.shown] for column in found.label_means)
    means = {"mean": mean, "low": mean - error, "high": mean + error}
    table = pl.DataFrame(means, nan_to_null=True).select(pl.all().clip(*found.kept.task.scale))
    chart = charts.estimates(found.legend(), table, "mean", axis, found.words.axis_format, **style)
    caption = f"Over the {count(found.kept.shard.n_answers, 'answer')} used, with one standard error each way.{remark}"
    if len(found.shown) < len(found.kept.labels):
        caption += f" Charts and columns show the {len(found.shown)} most used of {len(found.kept.labels):,} labels."
    return Figure("distribution", title, caption, chart)


def off_diagonal(square: Floats) -> Floats:
    return np.where(np.eye(len(square), dtype=bool), np.nan, square)


def together(
    found: LabelFindings, caption: str, values: Floats, shade: Floats, form: str, *titles: str
) -> Iterator[Figure]:
    rows = ~np.isnan(values).all(axis=1)
    if rows.sum() > 1:
        names = list(found.legend(found.shown[rows]))
        chart = charts.matrix(names, found.legend(), values[rows], shade[rows], form, *titles)
        yield Figure("together", "Which labels occur together", caption, chart)


def frequencies(found: LabelFindings) -> Iterator[ReportTable]:
    """The several ways in which a label can be common, which other outputs each give one of."""
    given, used, order = found.aggregation.answers.shard, found.kept.shard, found.by_use
    figure, form = used.task.kind.words.figure, found.fine_form
    columns = [
        ReportColumn("Label", np.array(found.kept.labels)[order], LABELS),
        ReportColumn(figure.capitalize(), found.label_means[0][order], form),
    ]
    caption = f"The {figure} is over the {count(used.n_answers, 'answer')} used"
    if used.n_answers < given.n_answers:
        columns.append(ReportColumn("Before screening", mean_answers(given)[0][order], form))
        caption += f", and before screening over all {given.n_answers:,}"
    caption += "."
    if not used.task.values_only:
        labelled = found.aggregation.estimate.chosen[found.answered].sum(axis=0)
        labelled = np.where(np.isinf(used.task.thresholds), np.nan, labelled)[order]
        columns += [
            ReportColumn("Items", labelled, COUNT),
            ReportColumn("Share of items", labelled / len(found.answered), FINE_SHARE),
        ]
        caption += f" The items are those, of {len(found.answered):,} answered, that were given the label."
    yield ReportTable("Each label among answers and items", caption, columns)
