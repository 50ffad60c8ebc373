"""What `aggregate` returns."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from descant import __version__, models
from descant.api.decoding import interval_table, label_table, parameter_table
from descant.api.sharding import Sharded
from descant.api.tally import Tally, short_items, tally, usual_answers
from descant.core.dataset import Question
from descant.core.errors import InputError
from descant.core.progress import track
from descant.core.shard import Shard
from descant.engine import Parts
from descant.io.result import Result
from descant.io.writing import write_files
from descant.models.contract import Estimate, Fit, Options
from descant.screening.verdicts import Verdicts

LABELS_IN_SUMMARY = 8


def has_intervals(estimate: Estimate) -> bool:
    return estimate.low is not None


@dataclass(frozen=True, eq=False, repr=False)
class Aggregation(Result):
    """The tables that `aggregate` writes, each built when first wanted, and the arrays behind them."""

    shown = ("labels", "annotators")

    model: str
    study: Sharded
    verdicts: Verdicts
    shards: Parts[Shard]  # after screening
    fit: Fit
    options: Options
    settings: dict[str, Any]  # the options as run.json records them

    @cached_property
    def labels(self) -> pl.DataFrame:
        return pl.concat(self._pieces(label_table, "labels"))

    @cached_property
    def intervals(self) -> pl.DataFrame | None:
        return pl.concat(self._pieces(interval_table, "intervals")) if self.fit.estimates.total(has_intervals) else None

    @cached_property
    def annotators(self) -> pl.DataFrame:
        names = self.study.codebook.annotators
        figures = {"weight": np.ones(len(self.verdicts.annotators))} | self.fit.annotators
        table = self.verdicts.annotators.with_columns(
            pl.Series(*figure, nan_to_null=True) for figure in figures.items()
        )
        if self.fit.informative is not None:
            table = table.with_columns(
                informative=pl.when(pl.col("verdict") != "dropped").then(pl.Series(self.fit.informative))
            )
        weight = pl.when(pl.col("verdict") == "dropped").then(0).otherwise("weight").alias("weight")
        return table.with_columns(weight).head(len(names)).insert_column(0, names.alias("annotator"))

    @cached_property
    def parameters(self) -> dict[str, pl.DataFrame]:
        return {name: parameter_table(self.study.codebook, build()) for name, build in self.fit.tables.items()}

    @cached_property
    def wanted_answers(self) -> int:
        return int(self.settings.get("min_answers") or usual_answers(self.tally.sizes))

    @cached_property
    def short_items(self) -> pl.DataFrame:
        """Items with fewer than `wanted_answers` answers left."""
        return pl.concat(
            self.study.shards.each(partial(short_items, self.wanted_answers), self.shards, self.study.items)
        )

    @cached_property
    def tally(self) -> Tally:
        return self.study.shards.total(tally, self.shards, self.fit.estimates)

    @property
    def answers(self) -> Question:
        """The answers as read."""
        if self.study.whole is None:
            raise InputError("This needs all answers in memory, but they were streamed. Run it with --no-stream.")
        return self.study.whole

    @cached_property
    def kept(self) -> Question:
        """The answers after screening."""
        return self.answers.keep(self.verdicts.kept(self.answers.shard))

    @cached_property
    def estimate(self) -> Estimate:
        """One row for each row of `answers.items`."""
        return Estimate.gather(self.fit.estimates)

    @cached_property
    def method(self) -> dict[str, Any]:
        """What shaped the labels, besides the model: enough for a paper to say exactly what was done."""
        book, cut = self.study.codebook, self.options.cut
        task, rated = book.task, book.task.kind.name == "ratings"
        present = {"neighbours": self.tally.placed, "speaker": task.n_speakers, "document": book.documents.count()}
        return {
            "label_rule": "model" if cut is None else "cut",
            "cut": cut,
            "context": [name for name in models.CONTEXT.get(self.model, ()) if present[name] and self.options.context],
            "text": self.settings["text"],
            "scales": dict(zip(book.labels, map(str, task.label_scales), strict=True)) if rated else None,
            "scale_assumed": task.scale_assumed,
            "uninformative": int((~self.annotators["informative"]).sum()) if "informative" in self.annotators else 0,
        }

    @cached_property
    def run(self) -> dict[str, Any]:
        """The contents of run.json."""
        account, book = self.study.account, self.study.codebook
        return {
            "version": __version__,
            "model": self.model,
            "options": self.settings | {"rule": self.verdicts.rule},
            "inputs": account.files,
            "rows": {"read": account.read, "kept": account.kept, "set_aside": account.set_aside},
            "kind": book.task.kind.name,
            "labels": list(book.labels),
            "method": self.method,
            "items": self.tally.items,
            "differs": self.tally.differing,
            "tied": self.tally.tied,
            "short_items": len(self.short_items),
            "answers": {
                "used": self.tally.kept,
                "screened_out": self.tally.given - self.tally.kept,
                "to_controls": 0 if self.study.checks is None else len(self.study.checks.control),
            },
            "annotators": dict(sorted(self.annotators["verdict"].value_counts().iter_rows())),
            "convergence": self.fit.convergence._asdict(),
        }

    def summary(self) -> str:
        book, counts = self.study.codebook, self.tally
        people = "no annotator ids" if book.task.anonymous else f"{len(book.annotators):,} annotators"
        items = f"{counts.items:,} item{'s' * (counts.items != 1)}"
        lines = [
            f"{self.study.account}.",
            f"Labelled {items} with {self.model}, from {counts.kept:,} answers ({people}).",
        ]
        if self.verdicts.rule != "none":
            verdicts = ", ".join(f"{count:,} {verdict}" for verdict, count in self.run["annotators"].items())
            lines.append(
                f"Screened by {self.verdicts.rule}: {verdicts}; {counts.given - counts.kept:,} answers removed."
            )
        if uninformative := self.method["uninformative"]:
            lines.append(
                f"Annotators whose answers say nothing about the items: {uninformative:,}. They are no part of the "
                "crowd described (see `informative` in annotators.csv). This is no verdict, and does not affect pay."
            )
        lines += self._label_lines()
        if len(self.short_items):
            shortage = "no answers" if self.wanted_answers == 1 else f"fewer than {self.wanted_answers} answers"
            lines.append(f"Items with {shortage}, listed in short_items.csv: {len(self.short_items):,}.")
        return "\n".join(lines)

    def _label_lines(self) -> Iterator[str]:
        book, counts = self.study.codebook, self.tally
        if book.task.bipolar:
            yield "The scale is bipolar, so items get values and no labels."
            return
        sizes = [*zip(book.labels, counts.labelled, strict=True), ("(no label)", counts.empty)]
        common = sorted((pair for pair in sizes if pair[1]), key=lambda pair: -pair[1])
        listed = [f"{label} {size / counts.items:.1%}" for label, size in common[:LABELS_IN_SUMMARY]]
        more = f", and {len(common) - len(listed):,} rarer" if len(common) > len(listed) else ""
        yield f"Share of items that got each label: {', '.join(listed)}{more}."
        if counts.differing:
            yield f"Items whose labels are not the plain vote's, flagged in the column `differs`: {counts.differing:,}."
        if counts.tied:
            yield f"Ties, flagged in the column `tied`: {counts.tied:,}."

    def files(self) -> dict[str, Any]:
        """Each file's contents by name. The two long tables come in pieces, which can be read once."""
        tables: dict[str, Any] = {"labels": self._pieces(label_table, "labels"), "annotators": self.annotators}
        if self.fit.estimates.total(has_intervals):
            tables["intervals"] = self._pieces(interval_table, "intervals")
        if len(self.short_items):
            tables["short_items"] = self.short_items
        files = {f"{name}.csv": table for name, table in (tables | self.parameters | self.verdicts.tables).items()}
        return files | {"run.json": self.run | {"files": list(files)}}

    def write(self, out: str | PathLike[str]) -> Path:
        return write_files(out, earlier_tables(out) | self.files(), self.study.account.files)

    def _pieces(self, table: Callable[..., pl.DataFrame], name: str) -> Iterator[pl.DataFrame]:
        none = pl.Series()  # only the labels need to travel
        book = replace(self.study.codebook, annotators=none, documents=none, speakers=none)
        pieces = self.study.items.each(partial(table, book), self.shards, self.fit.estimates)
        yield from track(pieces, f"Writing {name}", len(self.shards))


def earlier_tables(out: str | PathLike[str]) -> dict[str, None]:
    """The tables of an earlier run in this folder, to be removed so that none passes for this run's."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return dict.fromkeys(Path(name).name for name in json.loads(Path(out, "run.json").read_bytes())["files"])
    return {}
