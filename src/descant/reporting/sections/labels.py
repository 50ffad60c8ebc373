"""What the crowd chose, overall and together."""

from collections.abc import Iterator

import numpy as np

from descant.core.arrays import Floats
from descant.measures.tallies import item_sums, prevalence, ratio
from descant.reporting import charts
from descant.reporting.blocks import Block, Figure
from descant.reporting.findings import Findings
from descant.reporting.tables import COUNT, FIGURE, FINE_SHARE, LABELS, SHARE, Column, Table
from descant.reporting.wording import count

# With fewer answers behind it, a row of percentages is noise.
FEWEST_TICKS = 5
FEWEST_TO_CORRELATE = 10


def blocks(found: Findings) -> Iterator[Block]:
    if len(found.shown) < len(found.kept.labels):
        yield f"Charts and columns show the {len(found.shown)} most used of the {len(found.kept.labels):,} labels."
    yield distribution(found)
    yield from together(found)
    yield frequencies(found)


def distribution(found: Findings) -> Figure:
    mean, error = (column[found.shown] for column in found.prevalence)
    legend, task = found.legend(), found.kept.task
    figures = (mean, *(np.clip(mean + sign * error, *task.scale) for sign in (-1, 1)))
    caption = f"Over the {count(found.kept.shard.n_answers, 'answer')} used, with one standard error each way."
    if found.rated:
        chart = charts.estimates(legend, figures, f"Mean rating, {found.scale}", "~r", domain=task.scale)
        return Figure("distribution", "How high each label is rated", caption, chart)
    if empty := np.mean(task.sets.sum(axis=1)[found.kept.shard.choice] == 0):
        caption += f" {empty:.1%} of them chose no label."
    chart = charts.estimates(legend, figures, "Share of answers that chose the label", "~%", bars=True)
    return Figure("distribution", "How often each label is chosen", caption, chart)


def frequencies(found: Findings) -> Table:
    """The several ways in which a label can be common, which other outputs each give one of."""
    given, used, order = found.aggregation.answers.shard, found.kept.shard, found.by_use
    figure, form = used.task.kind.words.figure, FIGURE if found.rated else FINE_SHARE
    columns = [
        Column("Label", np.array(found.kept.labels)[order], LABELS),
        Column(figure.capitalize(), found.prevalence[0][order], form),
    ]
    caption = f"The {figure} is over the {count(used.n_answers, 'answer')} used"
    if used.n_answers < given.n_answers:
        columns.append(Column("Before screening", prevalence(given)[0][order], form))
        caption += f", and before screening over all {given.n_answers:,}"
    caption += "."
    if not used.task.bipolar:
        labelled = found.aggregation.estimate.chosen[found.answered].sum(axis=0)
        labelled = np.where(np.isinf(used.task.thresholds), np.nan, labelled)[order]
        columns += [
            Column("Items", labelled, COUNT),
            Column("Share of items", labelled / len(found.answered), FINE_SHARE),
        ]
        caption += f" The items are those, of {len(found.answered):,} answered, that have the label in labels.csv."
    return Table("Each label among answers and items", caption, columns)


def together(found: Findings) -> Iterator[Figure]:
    shard, shown = found.kept.shard, found.shown
    values: Floats
    titles: tuple[str, ...]
    if found.rated:
        if len(found.answered) < FEWEST_TO_CORRELATE:
            return
        means = found.plain_means[found.answered][:, shown]
        centred = np.nan_to_num(means - ratio(np.nansum(means, axis=0), np.isfinite(means).sum(axis=0)))
        spread = np.linalg.norm(centred, axis=0)
        values = excess = ratio(centred.T @ centred, np.outer(spread, spread))
        caption, titles, form = (
            "How closely two labels rise and fall together. Negative correlations are grey.",
            ("Correlation of mean ratings, over items",),
            FIGURE,
        )
    else:
        if shard.task.kind.name == "multi":
            sets = shard.task.sets[:, shown].astype(float)
            pairs = (sets.T * np.bincount(shard.choice, minlength=len(sets))) @ sets
            given, titles = pairs.diagonal(), ("% that also have", "Of answers with")
            caption = "Labels within one answer."
        else:
            ticked = item_sums(shard)[0][:, shown] * (shard.counts > 1)[:, None]
            each = ticked / np.maximum(shard.counts - 1, 1)[:, None]
            pairs, given = each.T @ ticked - np.diag(each.sum(axis=0)), ticked.sum(axis=0)
            caption, titles = (
                "Labels that different people give one item.",
                ("% of the others who choose", "When one chooses"),
            )
        values, form = ratio(pairs, np.where(given < FEWEST_TICKS, 0, given)[:, None]), SHARE
        excess = np.maximum(values - found.prevalence[0][shown], 0)
        caption += " Shading marks what is more common than usual."
    if shard.task.kind.name != "single":
        np.fill_diagonal(values, np.nan)
    rows = ~np.isnan(values).all(axis=1)
    if rows.sum() > 1:
        chart = charts.matrix(
            list(found.legend(shown[rows])), found.legend(), values[rows], excess[rows], form, *titles
        )
        yield Figure("together", "Which labels occur together", caption, chart)
