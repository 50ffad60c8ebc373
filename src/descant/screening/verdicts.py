"""What a screening rule decides."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Ints
from descant.core.dataset import Codebook
from descant.core.errors import InputError, option
from descant.core.shard import Shard

KEEP_ALL = np.iinfo(np.int32).max
DROP_ALL = np.iinfo(np.int32).min

REMEDIES = {
    "evidence": "Check the controls' keys: they must be spelt as the answers are.",
    "f1": "Check the controls' keys, lower {bar}, or use the rule evidence.",
    "majority": "Lower {bar}, or screen on controls.",
    "threshold": "Raise {bar}, or screen on controls.",
}


class NobodyLeft(InputError):
    """The rule drops everyone who answered a real item."""

    def __init__(self, message: str, cutoffs: dict[str, int] | None = None) -> None:
        super().__init__(message)
        self.cutoffs = cutoffs or {}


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
    bar: float | None = None

    @classmethod
    def from_figures(
        cls, rule: str, bar: float, figures: pl.DataFrame, dropped: pl.Expr, checked: pl.Expr, reason: pl.Expr
    ) -> Self:
        """From each annotator's figures. They hold `answers` and may hold `controls` and `dropped_from`."""
        start = pl.col("dropped_from") if "dropped_from" in figures else pl.lit(None, pl.Int32)
        verdict = (
            pl.when(start.is_not_null())
            .then(pl.lit("partial"))
            .when(checked & dropped)
            .then(pl.lit("dropped"))
            .when(checked)
            .then(pl.lit("kept"))
            .otherwise(pl.lit("unchecked"))
        )
        table = figures.select(verdict.alias("verdict"), reason.alias("reason"), pl.all())
        cutoff = table.select(pl.when(verdict="dropped").then(DROP_ALL).otherwise(start.fill_null(KEEP_ALL)))
        met = table["controls"] > 0 if "controls" in table else False
        passed = (table["verdict"] == "kept") & met
        return cls(rule, table, cutoff.to_series().cast(pl.Int32).to_numpy(), passed.to_numpy(), bar=bar)

    def kept(self, shard: Shard) -> Bools:
        """(answers,) which of the shard's answers stay."""
        return (0 if shard.order is None else shard.order) < self.cutoff.take(shard.annotator)

    def cutoffs(self, codebook: Codebook) -> dict[str, int]:
        """The cutoff of each person who loses answers, by name."""
        losing = np.flatnonzero(self.cutoff != KEEP_ALL)
        return dict(zip(codebook.annotators.gather(losing), self.cutoff[losing].tolist(), strict=True))

    def require_survivors(self, codebook: Codebook) -> None:
        """Refuse to go on when nobody who answered a real item is left."""
        if "answers" not in self.annotators:
            return
        people = self.annotators.filter(pl.col("answers") > 0)
        if len(people) and (people["verdict"] == "dropped").all():
            raise NobodyLeft(
                f"The rule {self.rule} at {self.bar:g} drops every annotator ({len(people):,}), so no answer is left. "
                f"A typical reason: {people['reason'].mode().min()!s}. "
                + REMEDIES[self.rule].format(bar=option("bar")),
                self.cutoffs(codebook),
            )
