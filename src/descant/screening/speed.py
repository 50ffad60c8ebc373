"""Counts the answers that came too fast for anyone to have read the item."""

from functools import partial

import numpy as np
import polars as pl

from descant.core.arrays import Ints
from descant.core.errors import warn
from descant.core.shard import Shard
from descant.engine import Parts

# Seeing a stimulus and pressing one of two keys takes about this long, with nothing to read.
IMPOSSIBLE_SECONDS = 0.4
# A time must also be under this share of the usual one, since times may be in minutes, or the task very quick.
SHARE_OF_USUAL = 0.2
FEWEST_TIMES = 5

RUSHED = (pl.col("timed") >= FEWEST_TIMES) & (2 * pl.col("too_fast") > pl.col("timed"))


def log_times(shard: Shard) -> tuple[float, int]:
    """The sum of the known times' logarithms, and their number. Exports write 0 for a time that is unknown."""
    known = np.empty(0) if shard.seconds is None else shard.seconds[shard.seconds > 0]
    return float(np.log(known).sum(dtype=float)), len(known)


def pace(limit: float, shard: Shard) -> Ints:
    """(annotators, 3) answers without a time, with a possible one, and with one under the limit."""
    column: Ints | int = 0
    if shard.seconds is not None:
        timed = shard.seconds > 0
        column = timed.astype(np.int8) + (timed & (shard.seconds < np.float32(limit)))
    return np.bincount(3 * shard.annotator + column, minlength=3 * shard.task.n_annotators).reshape(-1, 3)


def speed_figures(shards: Parts[Shard]) -> pl.DataFrame:
    """Each annotator's answers, how many are timed, and how many of those are too fast."""
    total, known = shards.total(log_times)
    usual = float(np.exp(total / max(known, 1)))
    counts = shards.total(partial(pace, min(IMPOSSIBLE_SECONDS, SHARE_OF_USUAL * usual)))
    if usual < IMPOSSIBLE_SECONDS:
        warn(f"The usual time is under {IMPOSSIBLE_SECONDS} s, so the times are hardly seconds. Speed is ignored.")
        return pl.select(answers=counts.sum(axis=1), timed=0, too_fast=0)
    return pl.DataFrame({"answers": counts.sum(axis=1), "timed": counts[:, 1:].sum(axis=1), "too_fast": counts[:, 2]})
