"""Agreement between people, and the reliability of the labels."""

from collections.abc import Iterator

import polars as pl

from descant.measures.agreement.result import DISTANCE_NAMES, with_interval
from descant.reporting import charts
from descant.reporting.blocks import FIGURE, LABELS, Block, Figure, Table, count, headed
from descant.reporting.findings import Findings

FEWEST_FOR_HISTOGRAM = 30
INTERVAL = {"low": ("95% from", FIGURE), "high": ("to", FIGURE)}
RESULTS = {
    "labels": "Chosen labels",
    "sets": "Whole sets of labels",
    "shares": "Vectors",
    "values": "Estimated ratings",
}


def blocks(found: Findings) -> Iterator[Block]:
    agreement = found.agreement
    if agreement.raw_agreement is None:
        return  # the opening says why
    yield (
        f"Krippendorff's alpha with the {DISTANCE_NAMES[agreement.distance]} distance is "
        f"{with_interval(agreement.alpha, agreement.low, agreement.high)}, over {count(agreement.n_items, 'item')}. "
        f"Two answers to one item are exactly the same {agreement.raw_agreement:.1%} of the time. "
        "Alpha is 1 when people always agree, and 0 when they agree no more than chance would have them."
    )
    if agreement.notes:
        yield " ".join(agreement.notes)
    if agreement.alpha is None:
        return
    labels, legend = agreement.labels[found.shown], found.legend()
    figures = [labels[name] for name in ("alpha", "low", "high")]
    lowest = min(0, *(column.fill_null(0).to_numpy().min() for column in figures))
    chart = charts.estimates(list(legend), list(legend.values()), figures, "Alpha", ".1f", domain=(lowest, 1))
    caption = "Each label as a question of its own" + ("." if agreement.low is None else ", with 95% intervals.")
    yield Figure("agreement-by-label", "Agreement by label", caption, chart)
    if len(items := agreement.items["alpha"].drop_nulls()) >= FEWEST_FOR_HISTOGRAM:
        caption = "Items on the right are clear to everyone; those on the left are contested."
        yield Figure("agreement-by-item", "Agreement by item", caption, charts.histogram(items, "Alpha", "Items"))
    yield by_label(found, labels)
    yield from reliability(found)


def by_label(found: Findings, labels: pl.DataFrame) -> Table:
    columns = {
        "label": ("Label", LABELS),
        "prevalence": ("Prevalence", ".1%"),
        "mean": ("Mean rating", FIGURE),
        "raw_agreement": ("Raw agreement", ".1%"),
        "positive_agreement": ("Seconded", ".1%"),
        "alpha": ("Alpha", FIGURE),
        **INTERVAL,
        "mean_reliability": ("Reliability of the mean", FIGURE),
    }
    caption = "The last column is the reliability of the plain mean of an item's answers."
    if not found.rated:
        caption = (
            "A rare label has high raw agreement merely because few choose it. “Seconded” is the chance that, "
            f"when one person chooses the label, another does too. {caption}"
        )
    return headed("Each label's figures", caption, labels, columns)


def reliability(found: Findings) -> Iterator[Table]:
    table = found.agreement.reliability.drop_nulls("low").with_columns(pl.col("of").replace(RESULTS))
    columns = {
        "of": ("Result", None),
        "halves": ("Between halves", FIGURE),
        "reliability": ("With all answers", FIGURE),
    }
    caption = (
        "Would another crowd give the same result? Each item's answers were split at random and the model was "
        "fitted to each half. Alpha between the halves is measured; the figure for all answers is projected from it."
    )
    if len(table):
        yield headed("Reliability of the aggregated labels", caption, table, columns | INTERVAL)
