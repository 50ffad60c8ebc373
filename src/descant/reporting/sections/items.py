"""Item by item: all of them, the most contested, and those to ask next."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from descant.core.phrases import count
from descant.reporting.label_findings import LabelFindings
from descant.reporting.tables import COUNT, DECIMAL, LABELS, SHARE, VOTES, ReportColumn, ReportTable, pack

CONTESTED = 20
ASK_NEXT = 50
# Beyond this size, most items give up columns so that the page can still be mailed.
MOST_BYTES = 3_000_000
ROWS_TO_MEASURE = 5000
# So many of each label's strongest and weakest items always keep all their columns.
EXTREMES = 25
ESSENTIAL = ("Item", "Labels")


def results(found: LabelFindings, ids: pl.Series) -> list[ReportColumn]:
    """These items as labels.csv has them."""
    table = ids.to_frame("item").join(found.aggregation.labels, "item", "left", maintain_order="left")
    answers = ReportColumn("Answers", table["answers"].fill_null(0), COUNT)
    if found.kept.task.values_only:
        return [*found.describe(ids), answers]
    notes = [pl.when("tied").then(pl.lit("tied")), pl.when("differs").then(pl.lit("differs"))]
    return [
        *found.describe(ids),
        ReportColumn("Labels", table["labels"], LABELS),
        ReportColumn("Votes", table["votes"], VOTES),
        answers,
        ReportColumn("Confidence", table["confidence"], SHARE),
        ReportColumn("Note", table.select(pl.concat_str(notes, separator="; ", ignore_nulls=True)).to_series()),
    ]


def explain_results(found: LabelFindings) -> str:
    if found.kept.task.values_only:
        return "This question gives values and no labels."
    confidence = found.aggregation.labels["confidence"]
    text = f"A vote is {found.words.vote}."
    text += " “Differs” marks labels that are not the plain vote's." * found.aggregation.labels["differs"].any()
    if confidence.count():
        text += f" {found.confidence_meaning}"
        text += " It is empty where the answers give no ground for one." * confidence.has_nulls()
    return text


def every_item(found: LabelFindings) -> ReportTable:
    counts = found.kept.shard.counts
    rows = np.flatnonzero((counts > 0) | found.kept.items["ask"].to_numpy())
    ids = found.kept.items["item"].gather(rows)
    # Items that only machines answered come last, where people are still to be asked about them.
    ids = pl.concat([ids, found.unsettled.filter(~found.unsettled.is_in(ids.implode()))])
    figures = np.full((len(ids), len(found.kept.labels)), np.nan)
    figures[: len(rows)] = np.where(counts[rows, None] > 0, found.shares[rows], np.nan)
    columns = [*results(found, ids), *found.shaded(figures)]
    caption = f"Each label's column is the {found.estimate_name}. Sort by one to find its strongest items."
    caption += f" {explain_results(found)}"
    if spare := spare_columns(columns, len(ids)):
        whole = ids.is_in(featured(found).implode())
        columns = [blanked(column, ~whole) if column in spare else column for column in columns]
        caption += (
            f" To keep the page small, some columns are filled only for each label's {EXTREMES} strongest and weakest "
            "items, and for items that the page names. labels.csv has every item's figures."
        )
    return ReportTable("Each item's labels and figures", caption, columns)


def spare_columns(columns: list[ReportColumn], n_rows: int) -> list[ReportColumn]:
    """The columns that most rows must go without: first the labels' figures, then the other columns, largest first."""
    samples = {column: replace(column, values=column.values[:ROWS_TO_MEASURE]).cells() for column in columns}
    sizes = {column: len(pack(cells.to_frame())) * n_rows / len(cells) for column, cells in samples.items()}
    figures = [column for column in columns if column.shade]
    others = sorted((c for c in columns if not c.shade and c.heading not in ESSENTIAL), key=lambda c: -sizes[c])
    spare: list[ReportColumn] = []
    for group in (figures, *([column] for column in others)):
        if sum(size for column, size in sizes.items() if column not in spare) > MOST_BYTES:
            spare += group
    return spare


def blanked(column: ReportColumn, rows: pl.Series) -> ReportColumn:
    return replace(column, values=pl.Series(column.values).set(rows, None))


def featured(found: LabelFindings) -> pl.Series:
    """The extremes of each label, and the items that other tables name."""
    named = [most_contested(found)["item"], found.unsettled.head(ASK_NEXT)]
    if found.groups is not None and len(found.groups.items):
        named.append(found.groups.items["item"])
    figures, last = found.shares[found.answered][:, found.shown], min(EXTREMES, len(found.answered)) - 1
    extremes = np.concatenate([np.argpartition(sign * figures, last, axis=0)[: last + 1].ravel() for sign in (1, -1)])
    return pl.concat([*named, found.kept.items["item"].gather(found.answered[extremes])])


def most_contested(found: LabelFindings) -> pl.DataFrame:
    items = found.agreement.items.filter(pl.col("raw_agreement") < 1).drop_nulls("alpha")
    # Two people who differ are less of a contest than twenty, so each item is drawn towards the whole study's alpha.
    evidence = (pl.col("alpha") - (found.agreement.alpha or 0)) * pl.col("answers") / (pl.col("answers") + 2)
    return items.sort(evidence.round(9), maintain_order=True).head(CONTESTED)


def contested(found: LabelFindings) -> Iterator[ReportTable]:
    if len(items := most_contested(found)):
        rows = found.rows_of(items["item"])
        columns = [
            *found.describe(items["item"]),
            ReportColumn("Answers", found.kept.shard.counts[rows], COUNT),
            ReportColumn("Alpha", items["alpha"], DECIMAL),
            *found.shaded(found.plain_means[rows]),
        ]
        caption = (
            f"Where people differ most. Each label's column is the plain {found.mean_name}, without the model. "
            "An item's alpha is 1 when all agree, and zero or less when they differ as much as answers drawn at random."
        )
        yield ReportTable("The most contested items", caption, columns)


def ask_next(found: LabelFindings) -> Iterator[ReportTable]:
    if len(items := found.unsettled):
        caption = "Those on which one more answer is worth most come first."
        if len(items) > ASK_NEXT:
            caption += f" These are {ASK_NEXT} of the {count(len(items), 'item')} that could change; next.csv has all."
        yield ReportTable("Items to ask next", caption, results(found, items.head(ASK_NEXT)))
