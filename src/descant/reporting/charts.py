"""The few kinds of chart that the report draws.

Each names its labels, its unit and its scale, so that it stands alone in a paper and never depends on colour alone.
"""

import re
from collections.abc import Mapping, Sequence
from textwrap import wrap
from typing import Any

import altair as alt
import numpy as np
import polars as pl

from descant.core.arrays import Floats
from descant.reporting.blocks import Chart
from descant.reporting.colours import BELOW_ZERO, INK, SERIES
from descant.reporting.phrases import short_names

WIDTH = 320
ROW = 21
FONT_SIZE = 12
LONGEST_NAME = 30
LONGEST_TITLE_LINE = 44
# XML forbids these characters, and the renderer aborts on meeting one.
NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def style(font_size: int) -> Any:
    text = {"labelFontSize": font_size, "labelColor": "#2b3440", "labelLimit": 0}
    title = {"titleFontSize": font_size, "titleFontWeight": "normal", "titleColor": "#566170", "titlePadding": 8}
    return {
        "font": "Helvetica, Arial, sans-serif",
        "aria": False,
        "view": {"stroke": None},
        "title": {"fontSize": font_size, "fontWeight": "normal", "color": "#566170", "anchor": "start"},
        "axis": text | title | {"gridColor": "#e8ebef", "domainColor": "#b9c0ca", "tickColor": "#b9c0ca"},
        "axisBand": {"ticks": False, "domain": False, "labelPadding": 6},
        "axisQuantitative": {"tickCount": 5},
        "header": text | {"title": None},
        "legend": text | {"title": None, "orient": "top", "columns": 3, "symbolOpacity": 1},
    }


def printable(names: Sequence[object]) -> list[str]:
    """Users' names as a chart can show them: short, and still distinct."""
    clean = [" ".join(NOT_XML.sub(" ", str(name)).split()) for name in names]
    # Vega keeps names in plain objects, where one such as 'constructor' is taken. A trailing space is unseen.
    return [name + " " for name in short_names(clean, LONGEST_NAME)]


def _lines(title: str) -> list[str]:
    return wrap(NOT_XML.sub(" ", title), LONGEST_TITLE_LINE)


def styled(chart: Chart) -> Chart:
    chart.config = style(FONT_SIZE)
    return chart


def _base(table: pl.DataFrame, **size: Any) -> alt.Chart:
    floats = pl.col(pl.Float32, pl.Float64).cast(pl.Float64)
    return alt.Chart(table.with_columns(floats.fill_nan(None).round(4)), **size)


def _colour() -> alt.Color:
    return alt.Color("colour:N", scale=None)


def estimates(
    colours: Mapping[str, str],
    figures: pl.DataFrame,
    column: str,
    title: str,
    form: str = ".2f",
    bars: bool = False,
    domain: tuple[float, float] | None = None,
) -> Chart:
    """A row for each name, with its figure as a dot or bar, and a whisker from `low` to `high` if there are any."""
    shown = printable(list(colours))
    table = pl.DataFrame({"name": shown, "colour": colours.values(), "value": figures[column]})
    table = table.with_columns(*figures.select("^(low|high)$")).cast({"value": pl.Float64})
    scale = alt.Scale(zero=True) if domain is None else alt.Scale(domain=list(domain), nice=True, zero=False)
    x = alt.X("value:Q", title=_lines(title), axis=alt.Axis(format=form, grid=True), scale=scale)
    base = _base(table, width=WIDTH, height=ROW * max(len(shown), 2))
    rows = base.encode(y=alt.Y("name:N", title=None, scale=alt.Scale(domain=shown)))
    marks = rows.mark_bar(height=ROW - 6) if bars else rows.mark_circle(size=110, opacity=1)
    origin = 0 if domain is None else float(np.clip(0, *domain))
    layers = [base.mark_rule(color="#8a94a1").encode(x=alt.datum(origin)), marks.encode(x=x, color=_colour())]
    if "low" in table and table["low"].count():
        layers.insert(1 + bars, rows.mark_rule(color=INK, strokeWidth=1.3).encode(x="low:Q", x2="high:Q"))
    return styled(alt.layer(*layers))


def matrix(
    rows: Sequence[str],
    columns: Mapping[str, str],
    values: Floats,
    shade: Floats,
    form: str,
    unit: str,
    row_title: str | None = None,
) -> Chart:
    """Numbers in a grid, in their column's colour as far as `shade` is positive, and grey where it is negative."""
    down, across = printable(rows), printable(list(columns))
    row, column = np.nonzero(~np.isnan(values))
    shade = np.nan_to_num(shade[row, column])
    cells = [format(value, form).rstrip("%") for value in values[row, column]]
    table = pl.DataFrame(
        {
            "row": np.array(down)[row],
            "column": np.array(across)[column],
            "colour": np.where(shade < 0, BELOW_ZERO, np.array(list(columns.values()))[column]),
            "value": values[row, column],
            "text": cells,
            "shade": 0.55 * np.abs(shade) / np.abs(shade).max(initial=1e-9),
        }
    )
    step = max(25 if len(across) > 12 else 34, 7 * max(map(len, cells), default=0) + 6)
    upright = max(len(name.encode()) for name in across) * 7 <= step
    axis = alt.Axis(orient="top", labelAngle=0 if upright else -45, labelOverlap=False)
    base = _base(table, width=step * len(across), height=(ROW + 3) * len(down)).encode(
        x=alt.X("column:N", title=_lines(unit), scale=alt.Scale(domain=across), axis=axis),
        y=alt.Y("row:N", title=row_title, scale=alt.Scale(domain=down)),
    )
    fill = base.transform_filter("datum.shade > 0").mark_rect(stroke="white")
    fill = fill.encode(fill=alt.Fill("colour:N", scale=None), fillOpacity=alt.FillOpacity("shade:Q", scale=None))
    return styled(alt.layer(fill, base.mark_text(fontSize=11, color="#11161d").encode(text="text:N")))


def arcs(
    panels: Mapping[str, tuple[Floats, Floats]],
    labels: Mapping[str, str],
    scale: tuple[float, float],
    form: str,
    unit: str,
) -> Chart:
    """A strip for each label along a story, with a bar for each stretch of lines and a gap where there is none.

    A panel has (stretches, 2) first and last line numbers, and (stretches, labels) values.
    """
    names, titles = printable(list(labels)), printable(list(panels))
    # One path for each strip keeps the page small: a bar is two points, and a missing third one ends it.
    table = pl.concat(
        pl.DataFrame(
            {
                "line": (lines[:, [0, 1, 1]] + [-0.45, 0.45, 0.5]).ravel(),
                "value": (values[:, [n]] * [1, 1, np.nan]).ravel(),
            }
        ).with_columns(label=pl.lit(name), colour=pl.lit(colour), panel=pl.lit(title))
        for title, (lines, values) in zip(titles, panels.values(), strict=True)
        for n, (name, colour) in enumerate(zip(names, labels.values(), strict=True))
    )
    span = alt.Scale(domain=list(table.select(pl.min("line").alias("first"), pl.max("line")).row(0)), nice=False)
    ends = alt.Axis(values=list(scale), format=form, orient="right", grid=False, labelFontSize=10, labelFlush=True)
    strips = _base(table, width=720 // len(panels) - 12, height=30, view={"fill": "#f5f7f9"})
    strips = strips.mark_area(line={"strokeWidth": 1.2})
    strips = strips.encode(
        x=alt.X("line:Q", title="Line", scale=span, axis=alt.Axis(grid=False, format="d", tickMinStep=1)),
        y=alt.Y("value:Q", title=None, axis=ends, scale=alt.Scale(domain=list(scale), nice=False), stack=None),
        color=_colour(),
    )
    facets: dict[str, Any] = {"row": alt.Row("label:N", sort=names, header=alt.Header(labelAngle=0, labelAlign="left"))}
    if len(panels) > 1:
        facets["column"] = alt.Column("panel:N", sort=titles, header=alt.Header(labelFontWeight="bold"))
    return styled(strips.facet(**facets, spacing={"row": 6, "column": 14}, title=unit))


def curves(table: pl.DataFrame, titles: Sequence[str]) -> Chart:
    """Lines through x and y for each `series`, with a band from low to high where the table has them."""
    names = table["series"].unique(maintain_order=True).to_list()
    shown = printable(names)
    table = table.with_columns(pl.col("series").replace_strict(names, shown))
    base = _base(table, width=WIDTH + 50, height=230).encode(
        x=alt.X("x:Q", title=titles[0], scale=alt.Scale(zero=False), axis=alt.Axis(format="~r", tickMinStep=1)),
        color=alt.Color("series:N", scale=alt.Scale(domain=shown, range=list(SERIES))),
    )
    y = alt.Y("y:Q", title=wrap(titles[1], 30), scale=alt.Scale(zero=False), axis=alt.Axis(format="~r"))
    shape = alt.Shape("series:N", scale=alt.Scale(domain=shown))
    layers = [base.mark_line().encode(y=y), base.mark_point(filled=True, size=55, opacity=1).encode(y=y, shape=shape)]
    if "low" in table:
        layers.insert(0, base.mark_area(opacity=0.1).encode(y="low:Q", y2="high:Q"))
    return styled(alt.layer(*layers))


def ranked(table: pl.DataFrame, title: str) -> Chart:
    """A line through `score` against `rank`, in a band from low to high."""
    base = _base(table.select("rank", "score", "low", "high"), width=WIDTH + 50, height=300)
    base = base.encode(x=alt.X("rank:Q", title="Item's rank", axis=alt.Axis(format=",d"), scale=alt.Scale(nice=False)))
    line = base.mark_line(color=INK).encode(y=alt.Y("score:Q", title=wrap(title, 30), axis=alt.Axis(format="~r")))
    band = base.mark_area(color=SERIES[1], opacity=0.25).encode(y="low:Q", y2="high:Q")
    return styled(alt.layer(*[band] * bool(table["low"].count()), line))


def histogram(values: Any, title: str, counted: str, landmarks: Sequence[float] = ()) -> Chart:
    """The axis reaches as far as the `landmarks`, so that a reader sees where the values lie between them."""
    values = np.asarray(values, float)
    values = values[np.isfinite(values)]
    whole = bool((values % 1 == 0).all())
    bins = int(np.clip(2 * np.sqrt(len(values)), 5, 25))
    step = np.ceil((np.ptp(values) + 1) / bins)
    counts, edges = np.histogram(values, np.arange(values.min() - 0.5, values.max() + step, step) if whole else bins)
    table = pl.DataFrame({"from": edges[:-1], "to": edges[1:], "count": counts, "zero": 0}).filter(pl.col("count") > 0)
    ends = [float(end([*edges, *landmarks])) for end in (np.min, np.max)]
    axis = alt.Axis(format=",~r", grid=False, tickMinStep=1 if whole else alt.Undefined)
    bars = _base(table, width=WIDTH + 50, height=140).mark_rect(color="#66758a", stroke="white", strokeWidth=0.5)
    return styled(
        bars.encode(
            x=alt.X("from:Q", title=_lines(title), axis=axis, scale=alt.Scale(domain=ends, nice=False)),
            x2="to:Q",
            y=alt.Y("count:Q", title=counted, axis=alt.Axis(format=",d", tickCount=min(4, int(counts.max())))),
            y2="zero:Q",
        )
    )
