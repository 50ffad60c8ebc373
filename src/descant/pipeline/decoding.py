"""Turns a model's arrays into tables with names."""

import numpy as np
import polars as pl

from descant.answers import Codebook, Floats, Ints
from descant.models.contract import Estimate, Table


def label_table(book: Codebook, items: pl.Series, counts: Ints, estimate: Estimate) -> pl.DataFrame:
    """labels.csv. An item without answers has no row, since an empty set would say 'none of these'."""
    prefix = "value" if book.task.kind == "ratings" else "p"
    confidence = estimate.confidence
    table = pl.DataFrame(
        {
            "item": items,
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


def interval_table(
    book: Codebook, items: pl.Series, counts: Ints, shares: Floats, low: Floats, high: Floats
) -> pl.DataFrame:
    rows = np.flatnonzero(counts)
    return pl.DataFrame(
        {
            "item": items.gather(np.repeat(rows, len(book.labels))),
            "label": pl.Series(book.labels).gather(np.tile(np.arange(len(book.labels)), len(rows))),
            "estimate": shares[rows].ravel(),
            "low": low[rows].ravel(),
            "high": high[rows].ravel(),
        }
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
