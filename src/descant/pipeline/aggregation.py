"""From answers to labels: screen, then estimate."""

from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Unpack

import polars as pl

from descant import __version__, models
from descant.answers import Answers
from descant.engine import InMemory
from descant.errors import warn
from descant.models.contract import Estimate, Fit, Options
from descant.pipeline.decoding import interval_table, label_table, parameter_table
from descant.reading import read
from descant.reading.options import ReadOptions, Source, Sources
from descant.screening import judge
from descant.screening.verdicts import Verdicts
from descant.writing import write_files


class AggregateOptions(ReadOptions, total=False):
    rule: str | None
    bar: float | None
    start: Literal["tree", "votes"]
    order: int
    iterations: int | None
    text: bool
    text_model: str | None


@dataclass(frozen=True, eq=False)
class Aggregation:
    """The tables that `aggregate` writes, and the arrays behind them."""

    answers: Answers  # as read
    kept: Answers  # after screening
    verdicts: Verdicts
    fit: Fit
    options: Options
    run: dict[str, Any]

    @cached_property
    def estimate(self) -> Estimate:
        """One row for each row of `answers.items`."""
        return Estimate.gather(self.fit.estimates)

    @cached_property
    def labels(self) -> pl.DataFrame:
        return label_table(self.kept.codebook, self.kept.items["item"], self.kept.shard.counts, self.estimate)

    @cached_property
    def intervals(self) -> pl.DataFrame | None:
        e = self.estimate
        if e.low is None or e.high is None:
            return None
        return interval_table(
            self.kept.codebook, self.kept.items["item"], self.kept.shard.counts, e.shares, e.low, e.high
        )

    @cached_property
    def annotators(self) -> pl.DataFrame:
        names = self.answers.codebook.annotators
        table = self.verdicts.annotators.with_columns(**({"weight": pl.lit(1.0)} | self.fit.annotators))
        return table.head(len(names)).insert_column(0, names.alias("annotator"))

    @cached_property
    def parameters(self) -> dict[str, pl.DataFrame]:
        return {name: parameter_table(self.kept.codebook, build()) for name, build in self.fit.tables.items()}

    def files(self) -> dict[str, Any]:
        tables = {"labels": self.labels, "annotators": self.annotators, "intervals": self.intervals}
        tables |= self.parameters | self.verdicts.tables
        return {f"{name}.csv": table for name, table in tables.items() if table is not None} | {"run.json": self.run}

    def summary(self) -> str:
        return f"{self.answers.account}. Labelled {len(self.labels):,} items."

    def write(self, out: str | PathLike[str]) -> Path:
        return write_files(out, self.files(), self.answers.account.files)


def aggregate(
    answers: Sources | Answers,
    items: Source | None = None,
    controls: Source | None = None,
    model: str = "crowd",
    **options: Unpack[AggregateOptions],
) -> Aggregation:
    reading: Any = {key: value for key, value in options.items() if key in ReadOptions.__annotations__}
    study = read(answers, items, controls, **reading)
    verdicts = judge(
        InMemory(study.shard.split()), study.checks, study.codebook, options.get("rule"), options.get("bar")
    )
    kept = study.keep(verdicts.kept(study.shard))
    if options.get("text") or options.get("text_model"):
        if "text" in study.items:
            kept = replace(kept, shard=replace(kept.shard, text=study.items["text"]))
        else:
            warn("The items have no text, so --text changes nothing.")
    settings = Options(
        options.get("start", "tree"),
        options.get("order", 2),
        options.get("iterations"),
        options.get("text_model"),
        verdicts.passed,
    )
    fit = models.fit(model, InMemory(kept.shard.split()), study.task, settings)
    return Aggregation(study, kept, verdicts, fit, settings, {"version": __version__, "model": model})
