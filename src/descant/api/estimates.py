"""One question's answers with a model fitted to them, as the tables that `aggregate` returns."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from descant import __version__, models
from descant.api.pipeline import Screened
from descant.api.ranking import NextItems, rank_items
from descant.api.saving import save_fits
from descant.api.tables import has_intervals, interval_table, label_table, parameter_table, predicted_tables, unanswered
from descant.api.tally import Tally, short_items, tally, usual_answers
from descant.core.arrays import Ints
from descant.core.dataset import Question
from descant.core.phrases import count, quoted
from descant.core.progress import track
from descant.io.result import Result, account_lines
from descant.io.stored import ONLY_QUESTION
from descant.measures.prevalence import Prevalence
from descant.models.contract import Estimate, Fitted
from descant.screening.verdicts import Verdicts

if TYPE_CHECKING:
    from descant.api.next_tuples import NextTuples

LABELS_IN_SUMMARY = 8


@dataclass(frozen=True, eq=False, repr=False)
class Aggregation(Result):
    """The tables that `aggregate` writes, each built when first wanted, and the arrays behind them."""

    figures = ("model",)
    shown = ("labels", "intervals", "annotators", "short_items")

    model: str
    screened: Screened
    fit: Fitted
    settings: dict[str, Any]  # the arguments as run.json records them
    prevalence: Prevalence | None = None  # given machines, or groups of items
    # If machines helped: the estimates for the items that only they name.
    machine_only: Estimate | None = None

    @cached_property
    def labels(self) -> pl.DataFrame:
        """labels.csv: a row for each item that has answers."""
        return self._joined(map(self._with_decisions, self._pieces(label_table, "labels")))

    @cached_property
    def intervals(self) -> pl.DataFrame | None:
        """intervals.csv: a 90% interval for each item and label, if the model gives them."""
        return (
            self._joined(self._pieces(interval_table, "intervals")) if self.fit.estimates.total(has_intervals) else None
        )

    @property
    def predicted(self) -> pl.DataFrame | None:
        """predicted.csv: the items that no person answered, if machines, text or context say anything of them."""
        return self._predictions.get("predicted")

    @property
    def predicted_intervals(self) -> pl.DataFrame | None:
        """predicted_intervals.csv: a 90% interval for each of those items and each label."""
        return self._predictions.get("predicted_intervals")

    @property
    def machine_only_items(self) -> pl.Series:
        """The items that only machines name, if they helped."""
        machines = None if self.machine_only is None else self.screened.machines
        return machines.items[len(self.answers.items) :] if machines else pl.Series("item", [], pl.String)

    @cached_property
    def _predictions(self) -> dict[str, pl.DataFrame]:
        if self.fit.predictor is None:
            return {}
        parts = list(self.screened.items.each(unanswered, self.screened.shards, self.fit.estimates))
        parts += [] if self.machine_only is None else [(self.machine_only_items, self.machine_only)]
        items, book = pl.concat(items for items, _ in parts), self.screened.codebook
        tables = predicted_tables(book, items, Estimate.gather(estimate for _, estimate in parts)) if len(items) else {}
        return {name: book.typed(table) for name, table in tables.items()}

    def save(self, file: str | PathLike[str]) -> Path:
        """Write the fit to a file, from which `predict` predicts new items. Returns its path."""
        return save_fits({ONLY_QUESTION: (self.screened, self.fit)}, file)

    def what_to_ask(self, *other_questions: "Aggregation") -> "NextItems | NextTuples":
        """What `next_items` returns."""
        return rank_items([self, *other_questions])

    @cached_property
    def annotators(self) -> pl.DataFrame:
        """annotators.csv: each person's verdict, weight and figures."""
        names = self.screened.codebook.annotators
        figures = {"weight": np.ones(len(self.verdicts.annotators))} | self.fit.annotators
        table = self.verdicts.annotators.with_columns(
            pl.Series(*figure, nan_to_null=True) for figure in figures.items()
        )
        if self.fit.informative is not None:
            table = table.with_columns(
                informative=pl.when(pl.col("verdict") != "dropped").then(pl.Series(self.fit.informative))
            )
        weight = pl.when(pl.col("verdict") == "dropped").then(0).otherwise("weight").alias("weight")
        return self._joined([table.with_columns(weight).head(len(names)).insert_column(0, names.alias("annotator"))])

    @cached_property
    def parameters(self) -> dict[str, pl.DataFrame]:
        """The model's fitted parameters, as tables by name."""
        return {name: parameter_table(self.screened.codebook, build()) for name, build in self.fit.tables.items()}

    @cached_property
    def wanted_answers(self) -> int:
        return int(self.settings.get("min_answers") or usual_answers(self.tally.sizes))

    @cached_property
    def short_items(self) -> pl.DataFrame:
        """short_items.csv: the items with fewer than `min_answers` answers left."""
        return self._joined(
            self.screened.all_shards.each(
                partial(short_items, self.wanted_answers), self.screened.shards, self.screened.items
            )
        )

    @property
    def answer_counts(self) -> Ints:
        """(items,) the kept answers about each item."""
        return self.kept.shard.times_shown

    @cached_property
    def tally(self) -> Tally:
        return self.screened.all_shards.total(tally, self.screened.shards, self.fit.estimates)

    @property
    def answers(self) -> Question:
        """The answers as read."""
        return self.screened.answers

    @property
    def kept(self) -> Question:
        """The answers after screening."""
        return self.screened.kept

    @property
    def decisions(self) -> pl.DataFrame | None:
        """decisions.csv: what a study's adjudicators decided, and why. It shapes no estimate."""
        return self.screened.decisions

    @property
    def verdicts(self) -> Verdicts:
        return self.screened.verdicts

    @cached_property
    def estimate(self) -> Estimate:
        """One row for each row of `answers.items`."""
        return Estimate.gather(self.fit.estimates)

    @cached_property
    def method(self) -> dict[str, Any]:
        """What shaped the labels, besides the model: enough for a paper to say exactly what was done."""
        book, cut = self.screened.codebook, self.screened.options.cut
        task = book.task
        present = {"neighbours": self.tally.placed, "speaker": task.n_speakers, "document": book.documents.count()}
        return {
            "label_rule": "model" if cut is None else "cut",
            "cut": cut,
            "context": [
                name for name in models.find(self.model).context if present[name] and self.screened.options.context
            ],
            "text": self.settings["text"],
            "scales": dict(zip(book.labels, map(str, task.kind.scales(task)), strict=False)) or None,
            "machines": list(self.screened.machines.names) if self.screened.machines else [],
            "machines_shaped_labels": self.machine_only is not None,
            "prevalence": self.prevalence.facts() if self.prevalence else None,
            "scale_assumed": task.scale_assumed,
            "uninformative": int((~self.annotators["informative"]).sum()) if "informative" in self.annotators else 0,
        }

    @cached_property
    def run(self) -> dict[str, Any]:
        """The contents of run.json."""
        account, book = self.screened.account, self.screened.codebook
        return {
            "version": __version__,
            "model": self.model,
            "options": self.settings | {"rule": self.verdicts.rule},
            "inputs": self.screened.inputs,
            "rows": {"read": account.read, "kept": account.kept, "set_aside": account.set_aside},
            "columns": account.columns,
            "kind": book.task.kind.name,
            "labels": list(book.labels),
            "method": self.method,
            **self._item_facts(),
            **({} if self.predicted is None else {"predicted": len(self.predicted)}),
            **({} if self.decisions is None else {"decided": len(self.decisions)}),
            "short_items": len(self.short_items),
            "answers": {
                "used": self.tally.kept,
                "screened_out": self.tally.given - self.tally.kept,
                "to_controls": 0 if self.screened.checks is None else len(self.screened.checks.control),
            },
            "annotators": dict(sorted(self.annotators["verdict"].value_counts().iter_rows())),
            "convergence": self.fit.convergence._asdict(),
        }

    def facts(self) -> dict[str, Any]:
        return self.run

    def summary(self) -> str:
        book, counts = self.screened.codebook, self.tally
        left = int(np.count_nonzero(counts.kept_by))
        people = "no annotator ids" if book.task.anonymous else count(left, "annotator")
        lines = [*account_lines(self.screened.account), f"{self._done()}, from {counts.kept:,} answers ({people})."]
        if self.verdicts.rule != "none":
            verdicts = ", ".join(f"{number:,} {verdict}" for verdict, number in self.run["annotators"].items())
            lines.append(
                f"Screened by {self.verdicts.rule}: {verdicts}; {counts.given - counts.kept:,} answers removed."
            )
        if uninformative := self.method.get("uninformative"):
            lines.append(
                f"Annotators whose answers say nothing about the items: {uninformative:,}. They are no part of the "
                "crowd described (see `informative` in annotators.csv). This is no verdict, and does not affect pay."
            )
        lines += self._label_lines()
        if decided := self.run.get("decided"):
            lines.append(f"Items that an adjudicator decided, in the column `decision` and decisions.csv: {decided:,}.")
        if self.screened.machines and self.machine_only is not None:
            lines.append(
                f"Machines informed the estimates as far as people's answers bear them out (see context.csv): "
                f"{quoted(self.screened.machines.names)}. They count as no votes."
            )
        if self.predicted is not None:
            lines.append(f"Items that no person answered, with a prediction in predicted.csv: {len(self.predicted):,}.")
        if self.prevalence:
            lines.append(self.prevalence.sentence())
        if len(self.short_items):
            shortage = "no answers" if self.wanted_answers == 1 else f"fewer than {self.wanted_answers} answers"
            lines.append(f"Items with {shortage}, listed in short_items.csv: {len(self.short_items):,}.")
        return "\n".join(lines)

    def _item_facts(self) -> dict[str, Any]:
        return {"items": self.tally.items, "differs": self.tally.differing, "tied": self.tally.tied}

    def _done(self) -> str:
        return f"Labelled {count(self.tally.items, 'item')} with {self.model}"

    def _item_files(self) -> dict[str, Any]:
        """The two long tables come in pieces, which can be read once."""
        tables: dict[str, Any] = {"labels": map(self._with_decisions, self._pieces(label_table, "labels"))}
        if self.fit.estimates.total(has_intervals):
            tables["intervals"] = self._pieces(interval_table, "intervals")
        return tables

    def _label_lines(self) -> Iterable[str]:
        book, counts = self.screened.codebook, self.tally
        if book.task.values_only:
            why = "People rated only the labels that they had chosen" if book.task.follow_up else "The scale is bipolar"
            yield f"{why}, so items get values and no labels."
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
        tables = self._item_files() | {"annotators": self.annotators} | self._predictions
        if self.decisions is not None:
            tables["decisions"] = self.decisions
        if self.prevalence:
            tables |= self.prevalence.tables()
        if len(self.short_items):
            tables["short_items"] = self.short_items
        files = {f"{name}.csv": table for name, table in (tables | self.parameters | self.verdicts.tables).items()}
        return files | {"run.json": self.run | {"files": list(files)}}

    def input_paths(self) -> Iterable[str]:
        return self.screened.inputs

    def _with_decisions(self, labels: pl.DataFrame) -> pl.DataFrame:
        if self.decisions is None:
            return labels
        decided = self.decisions.select("item", decided=pl.lit(True), decision="decision")
        return labels.join(decided, "item", "left", maintain_order="left").with_columns(
            pl.col("decided").fill_null(False)
        )

    def _joined(self, pieces: Iterable[pl.DataFrame]) -> pl.DataFrame:
        return self.screened.codebook.typed(pl.concat(pieces))

    def _pieces(self, table: Callable[..., pl.DataFrame], name: str) -> Iterator[pl.DataFrame]:
        none = pl.Series()  # only the labels need to travel
        book = replace(self.screened.codebook, annotators=none, documents=none, speakers=none)
        pieces = self.screened.items.each(partial(table, book), self.screened.shards, self.fit.estimates)
        yield from track(pieces, f"Writing {name}", len(self.screened.shards))
