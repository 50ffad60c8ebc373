"""Agreement between people, and the reliability of the labels."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from descant.core.phrases import count
from descant.measures.agreement.figures import COEFFICIENT_NAMES, DISTANCE_NAMES, with_interval
from descant.reporting import charts
from descant.reporting.blocks import Block, Figure
from descant.reporting.label_findings import LabelFindings
from descant.reporting.tables import (
    COUNT,
    DECIMAL,
    FINE_SHARE,
    LABELS,
    NAME,
    ReportColumn,
    ReportTable,
    columns_from,
    interval,
)

FEWEST_FOR_HISTOGRAM = 30
INTERVAL = interval("95%", DECIMAL)
RESULTS = {
    "labels": "Chosen labels",
    "sets": "Whole sets of labels",
    "shares": "Percentages",
    "values": "Estimated ratings",
}


def blocks(found: LabelFindings) -> Iterator[Block]:
    agreement = found.agreement
    if agreement.raw_agreement is None:
        return  # the opening says why
    yield (
        f"Krippendorff's alpha with the {DISTANCE_NAMES[agreement.distance]} distance is "
        f"{with_interval(agreement.alpha, agreement.low, agreement.high)}, over {count(agreement.n_items, 'item')} "
        f"with two answers or more. {agreement.raw_sentence} "
        "Alpha is 1 when people always agree, and 0 when they agree no more than chance would have them."
    )
    if agreement.notes:
        yield " ".join(agreement.notes)
    if agreement.alpha is None:
        return
    labels = agreement.labels[found.shown]
    lowest = min(0, labels["alpha", "low"].fill_null(0).to_numpy().min())
    chart = charts.estimates(found.legend(), labels, "alpha", "Krippendorff's alpha", ".1f", domain=(lowest, 1))
    caption = "Each label as a question of its own" + ("." if agreement.low is None else ", with 95% intervals.")
    yield Figure("agreement-by-label", "Agreement by label", caption, chart)
    if len(items := agreement.items["alpha"].drop_nulls()) >= FEWEST_FOR_HISTOGRAM:
        yield by_item(found, items)
    yield from tables(found)
    yield from between_pairs(found)


def tables(found: LabelFindings) -> Iterator[ReportTable]:
    if found.agreement.alpha is not None:
        yield by_label(found, found.agreement.labels[found.by_use])
        yield from coefficients(found)
        yield from reliability(found)


def by_item(found: LabelFindings, alphas: pl.Series) -> Figure:
    lowest, median, highest = np.quantile(alphas, [0, 0.5, 1])
    unanimous = int((found.agreement.items["raw_agreement"] == 1).sum())
    caption = (
        f"Items' alphas run from {lowest:z.2f} to {highest:z.2f}, with a median of {median:z.2f}. "
        f"At 1 everyone gave the same answer, as on {unanimous:,} of these {len(alphas):,} items. "
        "At 0 the answers differ as much as answers to different items."
    )
    chart = charts.histogram(alphas, "An item's alpha (0 is chance, 1 is unanimous)", "Items", landmarks=(0, 1))
    return Figure("agreement-by-item", "Agreement by item", caption, chart)


def by_label(found: LabelFindings, labels: pl.DataFrame) -> ReportTable:
    columns = {
        "label": ("Label", LABELS),
        "prevalence": ("Share of answers", FINE_SHARE),
        "mean": ("Mean rating", DECIMAL),
        "raw_agreement": ("Raw agreement", FINE_SHARE),
        "positive_agreement": ("Seconded", FINE_SHARE),
        "alpha": ("Alpha", DECIMAL),
        **INTERVAL,
        "mean_reliability": ("Reliability of the mean", DECIMAL),
    }
    caption = (
        f"{found.words.label_agreement} The last column is the reliability of the plain mean of an item's answers."
    )
    return ReportTable("Each label's agreement", caption, columns_from(labels, columns))


def coefficients(found: LabelFindings) -> Iterator[ReportTable]:
    table = found.agreement.coefficients.filter(pl.col("first").is_null())
    if len(table):
        caption = "The figures that reviewers may expect beside alpha, wherever they apply."
        yield ReportTable("Other coefficients", caption, coefficient_columns(table))


def between_pairs(found: LabelFindings) -> Iterator[ReportTable]:
    named = pl.col("first", "second").replace_strict(found.kept.codebook.annotators, found.annotator_names)
    if len(table := found.agreement.coefficients.drop_nulls("first")):
        # The order of the rows, and within a pair, would otherwise be that of the real ids.
        ends = pl.min_horizontal(named).alias("first"), pl.max_horizontal(named).alias("second")
        table = table.with_columns(ends).sort("first", "second", maintain_order=True)
        yield ReportTable("Agreement within each pair of annotators", "", coefficient_columns(table))


def coefficient_columns(table: pl.DataFrame) -> list[ReportColumn]:
    layout = {"first": ("Annotator", NAME), "second": ("With", NAME), "coefficient": ("Coefficient", NAME)}
    layout |= {"label": ("Label", LABELS), "items": ("Items", COUNT), "value": ("Value", DECIMAL)}
    return columns_from(table.with_columns(pl.col("coefficient").replace(COEFFICIENT_NAMES)), layout | INTERVAL)


def reliability(found: LabelFindings) -> Iterator[ReportTable]:
    table = found.agreement.reliability.drop_nulls("low").with_columns(pl.col("of").replace(RESULTS))
    columns = {
        "of": ("Result", NAME),
        "halves": ("Between halves", DECIMAL),
        "reliability": ("With all answers", DECIMAL),
    }
    caption = (
        "Would another crowd give the same result? Each item's answers were split at random and the model was "
        "fitted to each half. Alpha between the halves is measured; the figure for all answers is projected from it."
    )
    if len(table):
        yield ReportTable("Reliability of the results", caption, columns_from(table, columns | INTERVAL))
