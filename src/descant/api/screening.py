"""`screen`: who is kept, and why."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from descant.api.pipeline import Answers, Rule, given, read_and_screen
from descant.core.arrays import Bools, Ints
from descant.core.dataset import Dataset
from descant.core.scale import ScaleOption
from descant.core.scheme import Scheme
from descant.io.options import Source, Where
from descant.io.result import Result, account_lines
from descant.screening.verdicts import Verdicts

VERDICTS = ("kept", "dropped", "partial", "unchecked")


@dataclass(frozen=True, eq=False, repr=False)
class Screening(Result):
    answers: Dataset  # as read
    verdicts: Verdicts

    shown = ("annotators", "control_results", "kept")

    @cached_property
    def survivors(self) -> Dataset:
        """The kept answers, encoded: any other function takes them as its input."""
        questions = self.answers.questions.items()
        return Dataset({name: each.keep(self.verdicts.kept(each.shard)) for name, each in questions})

    @cached_property
    def kept(self) -> pl.DataFrame:
        """The kept answers to real items, as a plain long table."""
        return self.survivors.table()

    @cached_property
    def annotators(self) -> pl.DataFrame:
        names = self.answers.annotators
        table = self.verdicts.annotators.head(len(names)).insert_column(0, names.alias("annotator"))
        return self.answers.first.codebook.typed(table)

    @property
    def control_results(self) -> pl.DataFrame | None:
        table = self.verdicts.tables.get("control_results")
        return None if table is None else self.answers.first.codebook.typed(table)

    def facts(self) -> dict[str, Any]:
        before, after, results = answer_counts(self.answers), answer_counts(self.survivors), self.control_results
        flagged = results.filter("flagged")["item"].to_list() if results is not None and "flagged" in results else []
        return {
            "rule": self.verdicts.rule,
            "bar": self.verdicts.bar,
            "annotators": {verdict: int((self.annotators["verdict"] == verdict).sum()) for verdict in VERDICTS},
            "answers": {"kept": int(after.sum()), "screened_out": int(before.sum() - after.sum())},
            "items_without_answers": int((were_shown(self.answers) & ~were_shown(self.survivors)).sum()),
            "flagged_controls": flagged,
        }

    def summary(self) -> str:
        facts, before = self.facts(), answer_counts(self.answers).sum()
        people = ", ".join(f"{count:,} {verdict}" for verdict, count in facts["annotators"].items() if count)
        kept = facts["answers"]["kept"]
        lines = [
            *account_lines(self.answers.account),
            f"Annotators under the rule {facts['rule']}: {people or 'no ids'}.",
            f"Kept {kept:,} of {before:,} answers to real items ({kept / max(before, 1):.1%}).",
        ]
        if facts["items_without_answers"]:
            lines.append(f"Items left with no answer: {facts['items_without_answers']:,}.")
        if facts["flagged_controls"]:
            lines.append(f"Controls flagged in control_results.csv: {len(facts['flagged_controls']):,}.")
        return "\n".join(lines)

    def files(self) -> dict[str, pl.DataFrame | None]:
        return {"annotators.csv": self.annotators, "kept.csv": self.kept, "control_results.csv": self.control_results}

    def input_paths(self) -> Iterable[str]:
        return self.answers.account.files


def were_shown(dataset: Dataset) -> Bools:
    """(items,) in any question."""
    return np.asarray(sum(question.shard.times_shown for question in dataset.questions.values())) > 0


def answer_counts(dataset: Dataset) -> Ints:
    """(items,) over all questions."""
    return np.asarray(sum(question.shard.counts for question in dataset.questions.values()))


def screen(
    answers: Answers,
    controls: Source | None = None,
    rule: Rule | None = "evidence",
    bar: float | None = None,
    *,
    items: Source | None = None,
    item: str | Sequence[str] = (),
    annotator: str | None = None,
    answer: str | Sequence[str] = (),
    question: str | None = None,
    where: Where | None = None,
    labels: Sequence[str] = (),
    scheme: str | Scheme | None = None,
    scale: ScaleOption | None = None,
    format: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    known: Source | None = None,
    participants: Source | None = None,
) -> Screening:
    """Judge each annotator on controls, never on disagreement. docs/screening.md describes the rules.

    Args:
        answers: Files, frames, a study folder, or what `read` returned.
        controls: A table of `item` and `labels`: the control items' right answers.
        rule: "evidence" weighs objective signs; "f1", "majority" and "threshold" are those of Haralabopoulos et al.
            (2020); "none" keeps everyone.
        bar: The rule's setting, from 0 to 1. Each has its own default.
        items: The table of items. See `read`.
        item, annotator, answer, question, where, format, separator, encoding: See `read`.
        labels, scheme, scale, known, participants: See `read`.

    Returns:
        The tables `.annotators`, `.control_results` and `.kept`. Other functions take `.survivors` as their answers.

    Example:
        >>> result = descant.screen("answers.csv", "controls.csv")
        >>> result.annotators.filter(verdict="dropped").columns[:3]
        ['annotator', 'verdict', 'reason']
    """
    questions = read_and_screen({"rule": "evidence"} | given(screen, locals()))
    answers = Dataset({name: question.answers for name, question in questions.items()})
    return Screening(answers, next(iter(questions.values())).verdicts)
