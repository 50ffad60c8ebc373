"""What other screening rules would have done."""

from collections.abc import Iterator

import polars as pl

from descant.reporting import charts
from descant.reporting.blocks import Block, Figure
from descant.reporting.findings import Findings
from descant.reporting.tables import COUNT, DECIMAL, FINE_SHARE, NAME, ReportTable, columns_from
from descant.screening import RULES

COLOURS = {"none": "#c3cad3", "threshold": "#66758a", "majority": "#9aa6b6", "f1": "#66758a", "evidence": "#1d2530"}
COLUMNS = {
    "name": ("Filter", NAME),
    "annotators_dropped": ("People dropped", COUNT),
    "exclusion": ("Answers dropped", FINE_SHARE),
    "terms_left": ("Items left", COUNT),
    "redundancy": ("Answers per item", ".1f"),
    "diversity": ("Labels per item", DECIMAL),
    "mean_rho": ("Mean rho", "z.3f"),
    "adjusted_score": ("Adjusted Score", "z.3f"),
}
# Each measure's title, caption and format.
CHARTS = {
    "mean_rho": ("Closeness to the reference", "Spearman's rho between each item's vector and the reference's.", "~r"),
    "adjusted_score": ("Adjusted Score", "Mean rho, times the share of items that still have answers.", "~r"),
    "exclusion": ("What each filter costs", "The share of answers that it throws away.", "~%"),
    "diversity": ("What each filter leaves", "The different labels on an item. Fewer may mean lost readings.", "~r"),
}


def blocks(found: Findings) -> Iterator[Block]:
    comparison = found.filters
    if comparison is None:
        return
    name = pl.concat_str("rule", "bar", separator=" ", ignore_nulls=True).replace("none", "no filter")
    table = comparison.filters.with_columns(name=name)
    ways = {
        "threshold": "“threshold” drops those who give one answer too often",
        "majority": "“majority” drops those who side with the majority too seldom, honest dissenters included",
        "f1": "“f1” drops those who score under the bar on the controls",
        "evidence": "“evidence” drops only those whom the controls or their speed show to be careless",
    }
    used = found.aggregation.verdicts.rule
    meanings = "; ".join(way for rule, way in ways.items() if rule in table["rule"])
    yield (
        f"What other ways of screening would do to these answers{': ' * bool(meanings)}{meanings}. "
        f"The labels on this page use {'no filter' if used == 'none' else f'“{used}”'}."
    )
    colours = dict(zip(table["name"], table["rule"].replace_strict(COLOURS), strict=True))
    for column, (title, caption, form) in CHARTS.items():
        if column in table and table[column].fill_null(0).abs().sum():
            chart = charts.estimates(colours, table, column, COLUMNS[column][0], form, bars=True)
            yield Figure(f"filter-{column.replace('_', '-')}", title, caption, chart)
    usual = pl.col("rule").replace_strict({rule: bar for rule, (_, bar) in RULES.items()}, default=None)
    lines = comparison.diversity.filter(pl.col("bar").eq_missing(usual))
    if len(lines):
        lines = lines.select("low", "high", series=name, x="reference_diversity", y="fitted")
        chart = charts.curves(lines, ("Labels in the reference", "Labels here"))
        caption = "Items with many labels in the reference should have many here. Regression lines, with 95% bands."
        yield Figure("filter-regression", "Diversity against the reference's", caption, chart)
    yield ReportTable("Each filter's figures", "", columns_from(table, COLUMNS))
