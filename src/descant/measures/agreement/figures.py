"""The agreement figures as tables and as words. Each is worked out when it is first wanted."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import isnan
from textwrap import fill
from typing import Any

import numpy as np
import polars as pl

from descant.core.arrays import Ints, changes
from descant.core.dataset import Question
from descant.io.result import Result, account_lines
from descant.measures.agreement.coefficients import Coefficients
from descant.measures.agreement.pairs import Columns, Pairs
from descant.measures.agreement.reliability import spearman_brown, split_halves, usual_count
from descant.measures.bootstrap import FEWEST_UNITS
from descant.measures.tallies import mean_answers
from descant.models.contract import Options

DISTANCE_NAMES = {
    "nominal": "nominal",
    "jaccard": "Jaccard",
    "masi": "MASI",
    "ordinal": "ordinal",
    "interval": "interval",
}
COEFFICIENT_NAMES = {
    "fleiss_kappa": "Fleiss' kappa",
    "gwet_ac1": "Gwet's AC1",
    "cohen_kappa": "Cohen's kappa",
    "cohen_kappa_linear": "Cohen's kappa, linear weights",
    "cohen_kappa_quadratic": "Cohen's kappa, quadratic weights",
    "split_half": "Split-half correlation",
} | {f"icc_{form}_{unit}": f"ICC({form},{unit})" for form in "123" for unit in "1k"}
NEAR_ZERO = 0.005
# With this share of the answers, one answer leaves so little to disagree on that alpha misleads.
DOMINANT = 0.8
LABELS_IN_SUMMARY = 30


def with_interval(figure: float | None, low: float | None, high: float | None) -> str:
    if figure is None:
        return "undefined"
    return f"{figure:z.2f}" + ("" if low is None or high is None else f" (95% interval {low:z.2f} to {high:z.2f})")


def _number(figure: float) -> float | None:
    return None if isnan(figure) else figure


@dataclass(frozen=True, eq=False, repr=False)
class Agreement(Result):
    """Figures that are undefined are None, or null in a table."""

    answers: Question  # those that count
    pairs: Pairs
    model: str
    options: Options
    # Answers that do not count: dropped by screening, and given after an adaptive study's even round.
    screened_out: int = 0
    later: int = 0

    figures = ("distance", "alpha")
    shown = ("labels", "coefficients", "reliability")

    @property
    def distance(self) -> str:
        return self.pairs.distance

    @property
    def alpha(self) -> float | None:
        return _number(self.pairs.alpha)

    @property
    def low(self) -> float | None:
        return _number(self.pairs.interval[0])

    @property
    def high(self) -> float | None:
        return _number(self.pairs.interval[1])

    @property
    def raw_agreement(self) -> float | None:
        """The chance that another answer to the same item is the very same. Ratings count label by label."""
        return _number(self.pairs.raw)

    @property
    def raw_sentence(self) -> str:
        """Raw agreement, with what it counts. Each answer has the same weight, however many its item has."""
        return f"{self.answers.task.kind.report_words.matching} {self.raw_agreement:.1%} of the time."

    @property
    def n_items(self) -> int:
        """Items with two answers or more."""
        return int(np.count_nonzero(self.pairs.shard.counts))

    @cached_property
    def overall(self) -> pl.DataFrame:
        figures = {"alpha": self.alpha, "low": self.low, "high": self.high, "raw_agreement": self.raw_agreement}
        counts = {"items": self.n_items, "answers": self.pairs.shard.n_answers}
        return pl.DataFrame(
            [{"distance": self.distance} | figures | counts], schema_overrides=dict.fromkeys(figures, pl.Float64)
        )

    @cached_property
    def labels(self) -> pl.DataFrame:
        columns = self.pairs.by_label()
        columns[self.answers.task.kind.words.figure_column] = mean_answers(self.answers.shard)[0]
        columns["mean_reliability"] = spearman_brown(columns["alpha"], usual_count(self.answers.shard.counts))
        return pl.DataFrame({"label": self.answers.labels} | columns).fill_nan(None)

    @cached_property
    def items(self) -> pl.DataFrame:
        return self._table(self.answers.items["item"], self.answers.shard.item, self.pairs.by_item())

    @cached_property
    def annotators(self) -> pl.DataFrame | None:
        """None without annotator ids."""
        if self.answers.task.anonymous:
            return None
        names = self.answers.codebook.annotators.alias("annotator")
        return self._table(names, self.answers.shard.annotator, self.pairs.by_annotator())

    @cached_property
    def coefficients(self) -> pl.DataFrame:
        """Fleiss' and Cohen's kappa, Gwet's AC1, the ICCs and the split-half correlation, where each applies."""
        return Coefficients(self.pairs, self.answers.codebook).table()

    @cached_property
    def reliability(self) -> pl.DataFrame:
        """Alpha between the model's results from two halves of the answers, and projected to all of them."""
        return split_halves(self.pairs, self.answers.shard.counts, self.model, self.options)

    @property
    def aggregated(self) -> dict[str, Any] | None:
        """The row of `reliability` to quote: the chosen labels' if that is defined."""
        return next(self.reliability.drop_nulls("halves").iter_rows(named=True), None)

    def _table(self, names: pl.Series, codes: Ints, columns: Columns) -> pl.DataFrame:
        table = pl.DataFrame({names.name: names, "answers": np.bincount(codes, minlength=len(names))} | columns)
        return self.answers.codebook.typed(table.filter(pl.col("answers") > 0).fill_nan(None))

    @property
    def explanation(self) -> str | None:
        """Why alpha is undefined, zero, negative or misleading; None when it needs no excuse."""
        alpha = self.alpha
        if self.raw_agreement is None:
            return "Alpha is undefined because no item has two answers to compare."
        if alpha is None:
            return "Alpha is undefined because every answer is the same, so chance alone would give perfect agreement."
        said = []
        if abs(alpha) < NEAR_ZERO:
            said.append("An alpha of zero means that answers to one item agree no more than answers drawn at random.")
        elif alpha < 0:
            said.append(
                "A negative alpha means that answers to one item agree less than answers drawn at random: "
                "a sign of opposed readings or mixed-up labels or, with few items, of bad luck."
            )
        commonest = self.pairs.commonest()
        if commonest and alpha < 0.667 and (share := commonest[1]) >= DOMINANT:
            usual = self.answers.codebook.join(commonest[0])[0]
            said.append(
                f"{share:.1%} of answers {f'are “{usual}”' if usual else 'chose no label'}, so chance agreement is "
                f"very high, and alpha is low although raw agreement is {self.raw_agreement:.1%}."
            )
        return " ".join(said) or None

    @property
    def notes(self) -> list[str]:
        """What a reader must know to read the figures."""
        shard = self.pairs.shard
        lone = self.answers.shard.n_answers - shard.n_answers
        notes = [self.explanation]
        if self.alpha is not None:
            if self.low is None:
                notes.append(f"An interval needs at least {FEWEST_UNITS} items with two answers.")
            if constant := self.labels.filter(pl.col("alpha").is_null())["label"].to_list():
                notes.append(f"Alpha is undefined for {', '.join(constant)}: the answers compared never differ on it.")
            if chance := self.labels.filter(pl.col("alpha") < NEAR_ZERO)["label"].to_list():
                notes.append(f"Agreement on {', '.join(chance)} is no better than chance: alpha is zero or negative.")
            again = np.count_nonzero(~changes(shard.item, shard.annotator))
            if again and not shard.task.anonymous:
                notes.append(f"Answers to an item that the same person had answered count like any other ({again:,}).")
            if lone:
                notes.append(f"Items with a single answer have nothing to compare, and are left out ({lone:,}).")
        if self.screened_out:
            notes.append(f"Answers that screening dropped are left out ({self.screened_out:,}).")
        if self.later:
            notes.append(
                f"Only the even first round counts, since the later answers ({self.later:,}) went to contested items."
            )
        return [note for note in notes if note]

    def facts(self) -> dict[str, Any]:
        """What `--json` prints."""
        tables = {name: getattr(self, name).to_dicts() for name in self.shown}
        return self.overall.row(0, named=True) | {"model": self.model, "notes": self.notes} | tables

    def summary(self) -> str:
        alpha = with_interval(self.alpha, self.low, self.high)
        lines = [
            *account_lines(self.answers.account),
            f"Krippendorff's alpha, {DISTANCE_NAMES[self.distance]} distance: {alpha}",
        ]
        if self.raw_agreement is not None:
            lines.append(self.raw_sentence)
        lines += self._coefficient_lines()
        if row := self.aggregated:
            lines.append(
                f"Reliability of the aggregated {row['of']} ({self.model}): {row['halves']:z.2f} between two halves "
                f"of the answers, projected to {with_interval(row['reliability'], row['low'], row['high'])}"
            )
        mean = self.answers.task.kind.words.figure_column
        lines += ["", f"{mean:>10}  {'raw':>6}  {'alpha':<34}  label"]
        for row in self.labels.head(LABELS_IN_SUMMARY).iter_rows(named=True):
            use, raw = row[mean], row["raw_agreement"]
            cells = ["" if x is None else format(x, form) for x, form in ((use, self.pairs.mean_format), (raw, ".1%"))]
            alpha = with_interval(row["alpha"], row["low"], row["high"])
            lines.append(f"{cells[0]:>10}  {cells[1]:>6}  {alpha:<34}  {row['label']}")
        if (more := len(self.labels) - LABELS_IN_SUMMARY) > 0:
            lines.append(f"and {more:,} more labels")
        return "\n".join([*lines, "", *(fill(note, 110) for note in self.notes)]).rstrip()

    def _coefficient_lines(self) -> list[str]:
        """Those that have one figure for the whole study. The others are by label, or by pair of annotators."""
        alone = self.coefficients.filter(~pl.col("coefficient").is_duplicated())
        if len(self.answers.labels) > 1:
            alone = alone.filter(pl.col("label").is_null())
        rows = alone["coefficient", "value", "low", "high"].rows()
        return [f"{COEFFICIENT_NAMES[name]}: {with_interval(*figures)}" for name, *figures in rows]

    def files(self) -> dict[str, Any]:
        tables = {
            "agreement": self.overall,
            "agreement_by_label": self.labels,
            "agreement_by_item": self.items,
            "agreement_by_annotator": self.annotators,
            "coefficients": self.coefficients,
            "reliability": self.reliability,
        }
        return {f"{name}.csv": table for name, table in tables.items() if table is not None}

    def input_paths(self) -> Iterable[str]:
        return self.answers.account.files
