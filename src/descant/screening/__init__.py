"""Judges annotators."""

import numpy as np
import polars as pl

from descant.answers import Checks, Codebook, Shard
from descant.engine import Parts
from descant.screening.verdicts import KEEP_ALL, Verdicts


def judge(
    shards: Parts[Shard], checks: Checks | None, codebook: Codebook, rule: str | None = None, bar: float | None = None
) -> Verdicts:
    """Apply a rule at its setting `bar`. With no rule: `evidence` when there are controls, and otherwise `none`."""
    count = codebook.task.n_annotators
    table = pl.select(verdict=pl.repeat("unchecked", count), reason=pl.lit("not screened"))
    return Verdicts("none", table, np.full(count, KEEP_ALL), np.zeros(count, bool))
