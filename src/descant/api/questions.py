"""Several questions about the same items: each is analysed by itself, and their results stand side by side."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import takewhile
from operator import attrgetter
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import polars as pl

from descant.api.estimates import Aggregation
from descant.api.pipeline import Screened
from descant.api.saving import save_fits
from descant.core.dataset import folder_names
from descant.core.errors import InputError, TooFewAnswers, collected_warnings, warn
from descant.io.result import Result
from descant.io.writing import FileContent
from descant.kinds.base import Kind

R = TypeVar("R", bound=Result)
T = TypeVar("T")
# The entries of run.json that are the same for every question.
SHARED_FACTS = ("version", "inputs", "rows", "columns", "annotators")


def each_question(questions: Mapping[str, Screened], analyse: Callable[[Screened], T]) -> dict[str, T]:
    """Among several, one with too few answers is left out with a warning."""
    if len(questions) == 1:
        return {name: analyse(question) for name, question in questions.items()}
    results, refusals = {}, {}
    for name, question in questions.items():
        with collected_warnings() as warnings:
            try:
                results[name] = analyse(question)
            except TooFewAnswers as error:
                refusals[name] = error
        for message in warnings:
            warn(f"Question {name!r}: {message}")
    if not results:
        raise next(iter(refusals.values()))
    for name, refusal in refusals.items():
        warn(f"Question {name!r} is left out: {refusal}")
    return results


def by_question(
    questions: Mapping[str, Screened],
    analyse: Callable[[Screened], R],
    needs: Callable[[Kind], object] = attrgetter("metrics"),
) -> "R | ByQuestion[R]":
    """One question's result stands alone.

    Questions whose kind lacks what the analysis `needs` are passed over in silence: free text has no agreement.
    """
    kinds = {name: question.kind for name, question in questions.items()}
    if not (suited := {name: questions[name] for name, kind in kinds.items() if needs(kind)}):
        answers = " and ".join(dict.fromkeys(kind.words.answers for kind in kinds.values()))
        raise InputError(f"These answers are {answers}, which this does not take. Use `descant aggregate`.")
    results = each_question(suited, analyse)
    return ByQuestion(results) if len(questions) > 1 else next(iter(results.values()))


@dataclass(frozen=True, eq=False, repr=False)
class ByQuestion(Result, Generic[R]):
    """A result for each question, as `result["valence"]`. Each is written into a folder of its own."""

    questions: Mapping[str, R]

    figures = ("names",)
    shown: ClassVar[tuple[str, ...]] = ("questions",)

    def __getitem__(self, question: str) -> R:
        return self.questions[question]

    def __iter__(self) -> Iterator[str]:
        return iter(self.questions)

    @property
    def names(self) -> list[str]:
        return list(self.questions)

    def summary(self) -> str:
        """The opening lines, which all questions share, are said once."""
        lines = [result.summary().splitlines() for result in self.questions.values()]
        shared = [same[0] for same in takewhile(lambda same: len(set(same)) == 1, zip(*lines, strict=False))]
        if len(lines) == 1:  # the other questions were left out
            shared = []
        own = ("\n  ".join([f"\n{name}:", *said[len(shared) :]]) for name, said in zip(self, lines, strict=True))
        return "\n".join([*shared, *own]).lstrip()

    def facts(self) -> dict[str, Any]:
        return {"questions": {name: result.facts() for name, result in self.questions.items()}}

    def files(self) -> dict[str, FileContent]:
        folders = folder_names(self.questions)
        return {f"{folders[name]}/{file}": content for name in self for file, content in self[name].files().items()}

    def input_paths(self) -> Iterable[str]:
        return {path for result in self.questions.values() for path in result.input_paths()}


@dataclass(frozen=True, eq=False, repr=False)
class Aggregations(ByQuestion[Aggregation]):
    """Each question's `Aggregation`, and the tables that span them. Their columns are named QUESTION.COLUMN."""

    shown = ("questions", "labels", "annotators")

    @cached_property
    def labels(self) -> pl.DataFrame:
        """A row for each item that has an answer to any question."""
        tables = [prefixed(name, result.labels, ["item"]) for name, result in self.questions.items()]
        ids = pl.concat((table.select("item") for table in tables), how="vertical_relaxed")
        tables, every = [table.cast(ids.schema) for table in tables], self._first.answers.items.select("item")
        answered = every.cast(ids.schema, strict=False).join(ids, "item", "semi", maintain_order="left")
        return reduce(lambda joined, table: joined.join(table, "item", "left", maintain_order="left"), tables, answered)

    @cached_property
    def annotators(self) -> pl.DataFrame:
        """Each person's one verdict, then what each question's model makes of them."""
        screened = ["annotator", *self._first.verdicts.annotators.columns]
        own = [prefixed(name, result.annotators.drop(screened), []) for name, result in self.questions.items()]
        return self._first.annotators.select(screened).hstack([column for table in own for column in table])

    @cached_property
    def run(self) -> dict[str, Any]:
        """The contents of run.json."""
        own = {name: {key: value for key, value in self[name].run.items() if key not in SHARED_FACTS} for name in self}
        folders = folder_names(self.questions)
        shared = {key: self._first.run[key] for key in SHARED_FACTS}
        return shared | {"questions": {name: {"folder": folders[name]} | facts for name, facts in own.items()}}

    def facts(self) -> dict[str, Any]:
        return self.run

    def files(self) -> dict[str, FileContent]:
        once = {f"{name}.csv": table for name, table in self._first.verdicts.tables.items()}
        once |= {"annotators.csv": self.annotators}
        own = {
            name: table for name, table in super().files().items() if name.partition("/")[2] not in {*once, "run.json"}
        }
        # Each question's labels have been built for joining, and need not be built again.
        own |= {f"{folder}/labels.csv": self[name].labels for name, folder in folder_names(self).items()}
        files = {"labels.csv": self.labels, **once, **own}
        return files | {"run.json": self.run | {"files": list(files)}}

    def save(self, file: str | PathLike[str]) -> Path:
        """Write the questions' fits to one file, from which `predict` predicts new items. Returns its path."""
        return save_fits({name: (self[name].screened, self[name].fit) for name in self}, file)

    @property
    def _first(self) -> Aggregation:
        return next(iter(self.questions.values()))


def prefixed(question: str, table: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    return table.rename({name: f"{question}.{name}" for name in table.columns if name not in keys})
