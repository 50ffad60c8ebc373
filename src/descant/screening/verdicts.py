"""What a screening rule decides."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from descant.answers import Bools, Ints, Shard

KEEP_ALL = np.iinfo(np.int32).max
DROP_ALL = np.iinfo(np.int32).min


@dataclass(frozen=True, eq=False)
class Verdicts:
    rule: str
    # One row for each annotator code: verdict and reason, then the rule's own figures.
    annotators: pl.DataFrame
    # (annotators,) answers go from this `order` on; KEEP_ALL and DROP_ALL are the extremes.
    cutoff: Ints
    # (annotators,) who met controls and was kept on them.
    passed: Bools
    # Further tables for users to read, each written as NAME.csv.
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)

    def kept(self, shard: Shard) -> Bools:
        """(answers,) which of the shard's answers stay."""
        return (0 if shard.order is None else shard.order) < self.cutoff[shard.annotator]
