"""Counts that summarise a run, added up over shards."""

from typing import NamedTuple

import numpy as np
import polars as pl

from descant.core.arrays import Ints
from descant.core.shard import Shard
from descant.core.votes import count_votes
from descant.models.contract import Estimate
from descant.models.plain import differs_from_vote

ENOUGH_ANSWERS = 3


class Tally(NamedTuple):
    items: int
    tied: int
    differing: int  # from the plain vote
    placed: int  # items with a position in a document
    empty: int
    labelled: Ints  # (labels,) items whose set has the label
    kept: int
    given: int
    kept_by: Ints  # (annotators,) each one's kept answers
    # Answered items by how many answers they were given, up to ENOUGH_ANSWERS.
    sizes: Ints


def tally(given: Shard, kept: Shard, estimate: Estimate) -> Tally:
    answered = kept.counts > 0
    chosen = estimate.chosen & answered[:, None]
    return Tally(
        int(answered.sum()),
        int((estimate.tied & answered).sum()),
        int((differs_from_vote(chosen, count_votes(kept), kept.task) & answered).sum()),
        int(np.count_nonzero(~np.isnan(kept.position))),
        int(answered.sum() - chosen.any(axis=1).sum()),
        chosen.sum(axis=0),
        kept.n_answers,
        given.n_answers,
        np.bincount(kept.annotator, minlength=kept.task.n_annotators),
        np.bincount(np.minimum(given.counts, ENOUGH_ANSWERS), minlength=ENOUGH_ANSWERS + 1)[1:],
    )


def usual_answers(sizes: Ints) -> int:
    """The median number of answers to an item before screening, up to ENOUGH_ANSWERS."""
    return int(np.searchsorted(sizes.cumsum(), sizes.sum() / 2)) + 1


def short_items(wanted: int, given: Shard, kept: Shard, items: pl.DataFrame) -> pl.DataFrame:
    """The items that are asked and have fewer than `wanted` answers left."""
    rows = np.flatnonzero((kept.counts < wanted) & items["ask"].to_numpy())
    left = kept.counts[rows]
    return items[rows, ["item"]].with_columns(answers=left, removed=given.counts[rows] - left, missing=wanted - left)


def count_items(shard: Shard) -> tuple[int, int]:
    """Items with an answer, and with more than one."""
    return int(np.count_nonzero(shard.counts)), int(np.count_nonzero(shard.counts > 1))
