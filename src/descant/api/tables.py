"""Turns a model's arrays into tables with names."""

import json

import numpy as np
import polars as pl

from descant.core.arrays import Ints
from descant.core.dataset import SEPARATOR, Codebook
from descant.core.shard import Shard
from descant.core.votes import Votes, count_votes
from descant.io.encode.codes import factorise
from descant.models.contract import Estimate, Table
from descant.models.plain import differs_from_vote


def label_table(book: Codebook, items: pl.DataFrame, shard: Shard, estimate: Estimate) -> pl.DataFrame:
    """labels.csv. An item without answers has no row, since an empty set would say 'none of these'."""
    counts, votes = shard.counts, count_votes(shard)
    # Few labels and answers make few distinct rows, and each need be spelt only once.
    row, some = distinct_rows(2 * votes.counts + estimate.chosen, votes.voters)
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
        | {f"{book.task.kind.prefix}_{label}": estimate.shares[:, n] for n, label in enumerate(book.labels)},
        nan_to_null=True,
    )
    return table if counts.all() else table.filter(pl.col("answers") > 0)


def distinct_rows(*tables: Ints) -> tuple[Ints, Ints]:
    """A code that rows share only if they are equal in all the tables, and a row for each code."""
    every_row, base = np.arange(len(tables[0])), max(int(table.max(initial=0)) for table in tables) + 1
    if base ** sum(table.shape[1] for table in tables) >= 2**63:
        return every_row, every_row
    key = np.zeros(len(every_row), np.int64)
    for column in (column for table in tables for column in table.T):
        key *= base
        key += column
    code, keys = factorise(pl.Series(key))
    some = np.empty(len(keys), np.int64)
    some[code] = every_row
    return code, some


def predicted_table(book: Codebook, items: pl.Series, estimate: Estimate) -> pl.DataFrame:
    """predicted.csv, with the columns of labels.csv."""
    figures = {f"{book.task.kind.prefix}_{label}": estimate.shares[:, n] for n, label in enumerate(book.labels)}
    return pl.DataFrame({"item": items, "labels": book.join(estimate.chosen), "tied": estimate.tied} | figures).select(
        "item",
        "labels",
        pl.lit(0, pl.Int32).alias("answers"),
        pl.lit(None, pl.Float32).alias("confidence"),
        "tied",
        pl.lit("").alias("votes"),
        pl.lit(False).alias("differs"),
        *(pl.nth(3 + n) for n in range(len(figures))),
    )


def predicted_tables(book: Codebook, items: pl.Series, estimate: Estimate) -> dict[str, pl.DataFrame]:
    return {
        "predicted": predicted_table(book, items, estimate),
        "predicted_intervals": intervals_of(book, items, estimate),
    }


def vote_cells(book: Codebook, counts: Ints) -> pl.Series:
    """(items, labels) as cells such as 'joy:3|fear:1', most first, or as JSON if a label holds the separator."""
    as_json = any(SEPARATOR in label for label in book.labels)
    by_name = np.argsort(book.task.rank)
    names = pl.Series([json.dumps(book.labels[n], ensure_ascii=False) if as_json else book.labels[n] for n in by_name])
    base = int(counts.max(initial=0)) + 1
    item, label = np.nonzero(counts[:, by_name] > 0)
    votes = counts[item, by_name[label]]
    order = np.argsort(item * base - votes, kind="stable")
    entries = pl.DataFrame({"item": item, "label": names.gather(label[order]), "votes": votes[order]})
    entries = entries.select(pl.col("item").set_sorted(), cell=pl.concat_str("label", "votes", separator=":"))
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
