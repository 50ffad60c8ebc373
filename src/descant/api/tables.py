"""Turns a model's arrays into tables with names."""

import json

import numpy as np
import polars as pl

from descant.core.arrays import Floats, Ints
from descant.core.dataset import SEPARATOR, Codebook
from descant.core.shard import Shard
from descant.core.votes import Votes, count_votes
from descant.models.contract import Estimate, Table
from descant.models.plain import differs_from_vote


def label_table(book: Codebook, items: pl.DataFrame, shard: Shard, estimate: Estimate) -> pl.DataFrame:
    """labels.csv. An item without answers has no row, since an empty set would say 'none of these'."""
    counts, votes = shard.counts, count_votes(shard)
    # Few labels and answers make few distinct rows, and each need be spelt only once.
    some, row = distinct_rows(np.hstack([2 * votes.counts + estimate.chosen, votes.voters]))
    # Work across a few labels is several times as fast by column.
    chosen, tallied = np.asfortranarray(estimate.chosen[some]), np.asfortranarray(votes.counts[some])
    differs = differs_from_vote(chosen, Votes(tallied, votes.voters.take(some, axis=0)), book.task)
    confidence = np.full(len(items), np.nan, np.float32) if estimate.confidence is None else estimate.confidence
    table = pl.DataFrame(
        {
            "item": items["item"],
            "labels": book.join(chosen).gather(row),
            "answers": counts,
            "confidence": confidence,
            "tied": estimate.tied,
            "votes": vote_cells(book, tallied).gather(row),
            "differs": differs.take(row),
        }
        | figure_columns(book, estimate),
        nan_to_null=True,
    )
    return table if counts.all() else table.filter(pl.col("answers") > 0)


def distinct_rows(table: Ints) -> tuple[Ints, Ints]:
    """The first row of each set of equal rows, and each row's place among those."""
    rows = pl.from_numpy(table, orient="row")
    first = rows.with_row_index().select(pl.first("index").over(rows.columns))
    return np.unique(first.to_series().to_numpy(), return_inverse=True)


def figure_columns(book: Codebook, estimate: Estimate) -> dict[str, Floats]:
    return {f"{book.task.kind.prefix}_{label}": estimate.shares[:, n] for n, label in enumerate(book.labels)}


def predicted_tables(book: Codebook, items: pl.Series, estimate: Estimate) -> dict[str, pl.DataFrame]:
    """predicted.csv, with the columns of labels.csv, and predicted_intervals.csv."""
    table = items.to_frame("item").with_columns(
        labels=book.join(estimate.chosen),
        answers=pl.lit(0, pl.Int32),
        confidence=pl.lit(None, pl.Float32),
        tied=estimate.tied,
        votes=pl.lit(""),
        differs=False,
        **figure_columns(book, estimate),
    )
    return {"predicted": table, "predicted_intervals": intervals_of(book, items, estimate)}


def vote_cells(book: Codebook, counts: Ints) -> pl.Series:
    """(items, labels) as cells such as 'joy:3|fear:1', most first, or as JSON if a label holds the separator."""
    as_json = any(SEPARATOR in label for label in book.labels)
    by_name = np.argsort(book.task.rank)
    names = pl.Series([json.dumps(book.labels[n], ensure_ascii=False) if as_json else book.labels[n] for n in by_name])
    counts = np.ascontiguousarray(counts[:, by_name])
    label = np.argsort(-counts, axis=1, kind="stable")
    votes = np.take_along_axis(counts, label, axis=1)
    given = votes > 0
    entries = pl.DataFrame({"item": np.nonzero(given)[0], "label": names.gather(label[given]), "votes": votes[given]})
    entries = entries.select(pl.col("item").set_sorted(), cell=pl.format("{}:{}", "label", "votes"))
    joined = entries.group_by("item").agg("cell")
    cells = pl.repeat("", len(counts), eager=True)
    cells = cells.scatter(joined["item"], joined["cell"].list.join("," if as_json else SEPARATOR))
    return "{" + cells + "}" if as_json else cells


def has_intervals(estimate: Estimate) -> bool:
    return estimate.low is not None


def interval_table(book: Codebook, items: pl.DataFrame, shard: Shard, estimate: Estimate) -> pl.DataFrame:
    """intervals.csv: a row for each label of each answered item."""
    return intervals_of(book, items["item"].filter(shard.counts > 0), estimate.rows(shard.counts > 0))


def intervals_of(book: Codebook, items: pl.Series, estimate: Estimate) -> pl.DataFrame:
    rows, n_labels = np.arange(len(items)), len(book.labels)
    figures = {"estimate": estimate.shares, "low": estimate.low, "high": estimate.high}
    return pl.DataFrame(
        {
            "item": items.gather(np.repeat(rows, n_labels)),
            "label": pl.Series(book.labels).gather(np.tile(np.arange(n_labels), len(rows))),
        }
        | {name: figure.ravel() for name, figure in figures.items() if figure is not None},
        nan_to_null=True,
    )


def unanswered(items: pl.DataFrame, shard: Shard, estimate: Estimate) -> tuple[pl.Series, Estimate]:
    """The items that are asked, and have no answer."""
    rows = (shard.counts == 0) & items["ask"].to_numpy()
    return items["item"].filter(rows), estimate.rows(rows)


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

    return book.typed(pl.DataFrame([decode(pl.Series(*column, nan_to_null=True)) for column in table.items()]))
