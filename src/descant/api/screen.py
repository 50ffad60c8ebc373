"""`descant screen`: who is kept, and why."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from descant.core.dataset import Question
from descant.engine import InMemory
from descant.io import read_question
from descant.io.options import ReadOptions, Source, Sources
from descant.io.result import Result
from descant.io.writing import write_files
from descant.screening import judge
from descant.screening.verdicts import Verdicts

VERDICTS = ("kept", "dropped", "partial", "unchecked")


@dataclass(frozen=True, eq=False, repr=False)
class Screening(Result):
    answers: Question  # as read
    verdicts: Verdicts

    shown = ("annotators", "control_results")

    @cached_property
    def survivors(self) -> Question:
        """The kept answers, encoded: any other function takes them as its input."""
        return self.answers.keep(self.verdicts.kept(self.answers.shard))

    @cached_property
    def kept(self) -> pl.DataFrame:
        """The kept answers to real items, as a plain long table."""
        return self.survivors.table()

    @cached_property
    def annotators(self) -> pl.DataFrame:
        names = self.answers.codebook.annotators
        return self.verdicts.annotators.head(len(names)).insert_column(0, names.alias("annotator"))

    @property
    def control_results(self) -> pl.DataFrame | None:
        return self.verdicts.tables.get("control_results")

    @cached_property
    def run(self) -> dict[str, Any]:
        before, after, results = self.answers.shard, self.survivors.shard, self.control_results
        flagged = results.filter("flagged")["item"].to_list() if results is not None and "flagged" in results else []
        return {
            "rule": self.verdicts.rule,
            "bar": self.verdicts.bar,
            "annotators": {verdict: int((self.annotators["verdict"] == verdict).sum()) for verdict in VERDICTS},
            "answers": {"kept": after.n_answers, "screened_out": before.n_answers - after.n_answers},
            "items_without_answers": int(((before.counts > 0) & (after.counts == 0)).sum()),
            "flagged_controls": flagged,
        }

    def summary(self) -> str:
        run, given = self.run, self.answers.shard.n_answers
        people = ", ".join(f"{count:,} {verdict}" for verdict, count in run["annotators"].items() if count)
        kept = run["answers"]["kept"]
        lines = [
            f"{self.answers.account}.",
            f"Annotators under the rule {run['rule']}: {people or 'no ids'}.",
            f"Kept {kept:,} of {given:,} answers to real items ({kept / max(given, 1):.1%}).",
        ]
        if run["items_without_answers"]:
            lines.append(f"Items left with no answer: {run['items_without_answers']:,}.")
        if run["flagged_controls"]:
            lines.append(f"Controls flagged in control_results.csv: {len(run['flagged_controls']):,}.")
        return "\n".join(lines)

    def write(self, out: str | PathLike[str]) -> Path:
        files = {"annotators.csv": self.annotators, "kept.csv": self.kept, "control_results.csv": self.control_results}
        return write_files(out, files, self.answers.account.files)


def screen(
    answers: Sources | Question,
    controls: Source | None = None,
    rule: str | None = "evidence",
    bar: float | None = None,
    *,
    items: Source | None = None,
    **options: Unpack[ReadOptions],
) -> Screening:
    """Judge each annotator. docs/screening.md describes the rules and their bars."""
    study = read_question(answers, items, controls, **options)
    verdicts = judge(InMemory(study.shard.split()), study.checks, study.codebook, rule or "evidence", bar)
    verdicts.require_survivors(study.codebook)
    return Screening(study, verdicts)
