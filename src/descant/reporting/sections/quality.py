"""What more answers would buy, and what other filters would have done."""

from collections.abc import Iterator

import polars as pl

from descant.reporting.blocks import COUNT, LABELS, PROSE, SHARE, Block, Table, fitting
from descant.reporting.findings import Findings

ASK_NEXT = 50


def answers(found: Findings) -> Iterator[Block]:
    yield from ask_next(found)


def ask_next(found: Findings) -> Iterator[Table]:
    unsettled = found.ranking.table.filter(~pl.col("done"))
    if unsettled.is_empty():
        return
    rows = found.rows_of(unsettled["item"].head(ASK_NEXT))
    counts, confidence = found.kept.shard.counts[rows], found.aggregation.estimate.confidence
    columns = {"Labels so far": found.chosen(rows)} | ({} if confidence is None else {"Confidence": confidence[rows]})
    frame = found.describe(rows, Answers=counts, **columns).with_columns(
        pl.when(pl.col("Answers") > 0).then(pl.col(*columns))
    )
    caption = (
        f"The {len(rows):,} on which one more answer is worth most, of {len(unsettled):,} that could still change."
    )
    formats = {"Text": PROSE, "Answers": COUNT, "Labels so far": LABELS, "Confidence": SHARE}
    yield Table("Items to ask next", caption, fitting(frame), formats)
