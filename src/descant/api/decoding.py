"""Turns a model's arrays into tables with names."""

import numpy as np
import polars as pl

from descant.core.dataset import Codebook
from descant.core.shard import Shard
from descant.models.contract import Estimate, Table


def label_table(book: Codebook, items: pl.DataFrame, shard: Shard, estimate: Estimate) -> pl.DataFrame:
    """labels.csv. An item without answers has no row, since an empty set would say 'none of these'."""
    prefix = "value" if book.task.kind.name == "ratings" else "p"
    confidence, counts = estimate.confidence, shard.counts
    table = pl.DataFrame(
        {
            "item": items["item"],
            "labels": book.join(estimate.chosen),
            "answers": counts,
            "confidence": pl.repeat(None, len(items), dtype=pl.Float32, eager=True)
            if confidence is None
            else confidence,
            "tied": estimate.tied,
        }
        | {f"{prefix}_{label}": estimate.shares[:, n] for n, label in enumerate(book.labels)}
    )
    return table if counts.all() else table.filter(pl.col("answers") > 0)


def interval_table(book: Codebook, items: pl.DataFrame, shard: Shard, estimate: Estimate) -> pl.DataFrame:
    """intervals.csv: a row for each label of each answered item."""
    rows, n_labels = np.flatnonzero(shard.counts), len(book.labels)
    figures = {"estimate": estimate.shares, "low": estimate.low, "high": estimate.high}
    return pl.DataFrame(
        {
            "item": items["item"].gather(np.repeat(rows, n_labels)),
            "label": pl.Series(book.labels).gather(np.tile(np.arange(n_labels), len(rows))),
        }
        | {name: figure[rows].ravel() for name, figure in figures.items() if figure is not None}
    )


def parameter_table(book: Codebook, table: Table) -> pl.DataFrame:
    def names(column: str) -> pl.Series | None:
        match column.rpartition("_")[2]:
            case "label":
                return pl.Series(book.labels)
            case "labels":
                return book.join(book.task.sets)
        annotators = pl.Series([None], dtype=pl.String) if book.task.anonymous else book.annotators
        return {"annotator": annotators, "document": book.documents, "speaker": book.speakers}.get(column)

    def decode(column: pl.Series) -> pl.Series:
        known = names(column.name)
        return column if known is None else known.gather(column.set(column < 0, None)).alias(column.name)

    return pl.DataFrame([decode(pl.Series(name, column, nan_to_null=True)) for name, column in table.items()])
