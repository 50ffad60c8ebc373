"""`lexicon` and `compare_filters`: terms' emotion vectors, and what each screening rule does to them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from descant import models
from descant.api.aggregation import fit_question
from descant.api.estimates import Aggregation
from descant.api.pipeline import Answers, Rule, Screened, given, read_and_screen, read_whole
from descant.api.questions import ByQuestion, by_question
from descant.core.errors import InputError
from descant.core.scale import ScaleOption
from descant.core.scheme import Scheme
from descant.io.files import Loader
from descant.io.options import Source, Sources, Where, as_list
from descant.io.result import Result
from descant.io.writing import FileContent, presentable
from descant.measures.filters import FilterComparison, sweep_filters
from descant.measures.lexicon import terms_of


@dataclass(frozen=True, eq=False, repr=False)
class EmotionLexicon(Result):
    aggregation: Aggregation

    shown = ("vectors", "word_level")

    @cached_property
    def vectors(self) -> pl.DataFrame:
        """term, then the columns of labels.csv, in alphabetical order."""
        table = self._with_terms(self.aggregation.labels)
        return table if table["confidence"].count() else table.drop("confidence")

    @cached_property
    def word_level(self) -> pl.DataFrame:
        """term, label, and 1 if the label is in the term's set. On a bipolar scale, its estimated rating."""
        kept, estimate = self.aggregation.kept, self.aggregation.estimate
        labels, answered = kept.labels, np.flatnonzero(kept.shard.counts)
        entries = {
            "term": terms_of(kept.items).gather(np.repeat(answered, len(labels))),
            "label": pl.Series(labels).gather(np.tile(np.arange(len(labels)), len(answered))),
        }
        if kept.task.bipolar:  # no rating makes a label there
            values, combined = estimate.shares, pl.mean("value").round(3)
        else:
            values, combined = estimate.chosen.astype(np.int8), pl.max("value")
        table = pl.DataFrame(entries | {"value": values[answered].ravel()}, nan_to_null=True)
        return table.group_by("term", "label").agg(combined).sort("term", "label")

    def _with_terms(self, table: pl.DataFrame) -> pl.DataFrame:
        items = self.aggregation.answers.items
        terms = pl.DataFrame([terms_of(items), items["item"]]).sort("term", "item")
        return terms.cast({"item": table["item"].dtype}, strict=False).join(table, "item", maintain_order="left")

    def facts(self) -> dict[str, Any]:
        return self.aggregation.run

    def summary(self) -> str:
        return self.aggregation.summary()

    def files(self) -> dict[str, FileContent]:
        short_items = self.aggregation.short_items
        return {
            "lexicon.csv": self.vectors,
            "lexicon.txt": presentable(self.word_level).write_csv(separator="\t", include_header=False),
            "short_items.csv": short_items if len(short_items) else None,
        }

    def input_paths(self) -> Iterable[str]:
        return self.aggregation.input_paths()


@dataclass(frozen=True, eq=False, repr=False)
class ScoredLexicon(EmotionLexicon):
    """From comparisons: a real value for each term, as in the NRC intensity lexicons."""

    @cached_property
    def vectors(self) -> pl.DataFrame:
        """term, the columns of scale.csv, and `value`: the score rescaled from 0 to 1. In alphabetical order."""
        score, scale = pl.col("score"), self.aggregation.labels
        value = ((score - score.min()) / (score.max() - score.min())).fill_nan(0.5)
        return self._with_terms(scale.with_columns(value=value.over("group") if "group" in scale else value))

    @cached_property
    def word_level(self) -> pl.DataFrame:
        """term and value."""
        return self.vectors.group_by("term").agg(pl.mean("value").round(3)).sort("term")


# The kinds whose answers are not labels or ratings of whole items.
OWN_LEXICONS = {"comparison": ScoredLexicon}


def lexicon(
    answers: Answers,
    items: Source | None = None,
    controls: Source | None = None,
    model: str = "mv",
    *,
    rule: Rule | None = None,
    bar: float | None = None,
    cut: float | None = None,
    min_answers: int | None = None,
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
) -> EmotionLexicon | ByQuestion[EmotionLexicon]:
    """Screen the annotators, then give each term its vector of emotions.

    Args:
        answers: Files, frames, a study folder, or what `read` returned.
        items: The table of items. See `read`.
        controls: The control items' right answers, on which annotators are screened.
        model: "mv" gives the shares of the kept answers, as Haralabopoulos et al. (2020) do; "crowd" estimates
            those of a large crowd, and is the default for ratings. Comparisons take "scaling" (their default) or
            "counting".
        rule, bar: See `screen`. Without controls, nobody is screened by default.
        cut, min_answers: See `aggregate`.
        item, annotator, answer, question, where, format, separator, encoding: See `read`.
        labels, scheme, scale, known, participants: See `read`.

    Returns:
        `.vectors`, with a row for each term, and `.word_level`, in the format of the NRC lexicon.
        With several questions, `result[name]` has those of each.

    Example:
        >>> descant.lexicon("answers.csv", controls="controls.csv").word_level.columns
        ['term', 'label', 'value']
    """
    arguments = given(lexicon, locals())
    questions = read_and_screen(arguments, [model])

    def build(question: Screened) -> EmotionLexicon:
        suits = question.kind.name in models.find(model).kinds
        fitted = fit_question(question, model if suits else arguments.get("model"), arguments)
        return OWN_LEXICONS.get(question.kind.name, EmotionLexicon)(fitted)

    return by_question(questions, build)


def compare_filters(
    tasks: Mapping[str, Answers] | Sequence[Answers] | Answers,
    reference: Sources | None = None,
    items: Source | None = None,
    controls: Source | None = None,
    *,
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
) -> FilterComparison:
    """Apply every screening rule, at every setting, to each task. docs/lexicons.md describes the measures.

    Args:
        tasks: One set of answers for each task: a list, or a dict by name. Each of several questions is a task.
        reference: A lexicon to score the terms' vectors against. Given several, each task appears once for each.
        items, controls: See `read`. They hold for every task.
        item, annotator, answer, question, where, format, separator, encoding: See `read`.
        labels, scheme, scale, known, participants: See `read`.

    Returns:
        `.filters`, with a row for each task, rule and bar, and the tables that describe the tasks.

    Example:
        >>> descant.compare_filters({"pilot": "answers.csv"}, controls="controls.csv").filters.row(0)[:2]
        ('pilot', 'none')
    """
    arguments = given(compare_filters, locals())
    if not by_name(tasks):
        raise InputError("There are no tasks to compare. Give at least one set of answers.")
    datasets = {
        name: read_whole(arguments | {"answers": answers}).questions for name, answers in by_name(tasks).items()
    }
    questions = {
        f"{task}: {name}" if len(dataset) > 1 else task: question
        for task, dataset in datasets.items()
        for name, question in dataset.items()
        if question.task.kind.metrics or not any(other.task.kind.metrics for other in dataset.values())
    }
    return sweep_filters(questions, {} if reference is None else by_name(reference), Loader(encoding))


def by_name(sources: object) -> dict[str, Any]:
    if isinstance(sources, Mapping):
        return dict(sources)
    listed = as_list(sources)
    names = [str(task) if isinstance(task, str | PathLike) else f"task {n}" for n, task in enumerate(listed, 1)]
    stems = [Path(name).stem for name in names]
    return dict(zip(stems if len(set(stems)) == len(stems) else names, listed, strict=True))
