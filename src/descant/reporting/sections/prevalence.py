"""How common each label is over all items, and in groups of items."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from descant.reporting import charts
from descant.reporting.blocks import Block, Figure
from descant.reporting.label_findings import LabelFindings
from descant.reporting.phrases import capital
from descant.reporting.tables import COUNT, LABELS, NAME, ReportTable, columns_from, interval

GROUPS_IN_CHART = 15


def blocks(found: LabelFindings) -> Iterator[Block]:
    if (prevalence := found.aggregation.prevalence) is None:
        return
    yield f"A label's prevalence is its {found.mean_name}, averaged over the items. {prevalence.sentence()}"
    overall = prevalence.overall[found.shown]
    title = f"{capital(found.mean_name)}, over all items"
    chart = charts.estimates(found.legend(), overall, "estimate", title, found.words.axis_format)
    caption = "With 90% intervals." if overall["low"].count() else "No interval can be given."
    yield Figure("prevalence", "Prevalence over all items", caption, chart)
    if prevalence.by_group is not None:
        yield by_group(found, prevalence.by_group, str(prevalence.by))
    yield from tables(found)


def by_group(found: LabelFindings, table: pl.DataFrame, by: str) -> Figure:
    sizes = table.group_by("group", maintain_order=True).agg(pl.first("items"))
    largest = sizes.sort("items", descending=True, maintain_order=True).head(GROUPS_IN_CHART)
    clear = pl.when(pl.col("difference_low") * pl.col("difference_high") > 0).then("difference").otherwise(0)
    rows = [table.filter(group=group).with_columns(shade=clear)[found.shown] for group in largest["group"]]
    values, shade = (np.stack([row[name] for row in rows]) for name in ("estimate", "shade"))
    names = [f"{group} ({items:,})" for group, items in largest.iter_rows()]
    chart = charts.matrix(names, found.legend(), values, shade, found.form, capital(found.mean_name), f"{by} (items)")
    caption = "Colour marks what is above the other groups, and grey what is below, where the 90% interval says so."
    if len(largest) < len(sizes):
        caption += f" These are the {len(largest)} largest of {len(sizes):,} groups."
    return Figure("prevalence-by-group", f"Prevalence by {by}", caption, chart)


def tables(found: LabelFindings) -> Iterator[ReportTable]:
    if (prevalence := found.aggregation.prevalence) is None:
        return
    form = found.fine_form
    layout = {"label": ("Label", LABELS), "estimate": ("Prevalence", form)} | interval("90%", form)
    caption = f"The {found.mean_name}, averaged over {prevalence.items:,} items."
    yield ReportTable("Each label's prevalence", caption, columns_from(prevalence.overall[found.by_use], layout))
    if prevalence.by_group is not None:
        layout = {"group": (capital(str(prevalence.by)), NAME), "items": ("Items", COUNT)} | layout
        layout |= {"difference": ("Above the others", form)} | interval("90%", form, "difference_")
        caption = "The intervals are not corrected for the number of comparisons."
        columns = columns_from(prevalence.by_group, layout)
        yield ReportTable(f"Each label's prevalence by {prevalence.by}", caption, columns)
