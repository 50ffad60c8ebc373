"""Choices and ratings, whose sections are many and have modules of their own."""

from abc import abstractmethod
from collections.abc import Iterator

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Floats, Ints
from descant.core.votes import count_votes
from descant.reporting.blocks import Block, ReportSection
from descant.reporting.label_findings import LabelFindings
from descant.reporting.release.baselines import label_baselines
from descant.reporting.release.columns import ColumnGroup, one_column, thirds
from descant.reporting.sections import (
    agreement,
    groups,
    items,
    label_summary,
    labels,
    machines,
    more_answers,
    prevalence,
    story,
)
from descant.reporting.tables import ReportTable


class ItemLabelFindings(LabelFindings):
    quality = label_summary.quality
    advice = label_summary.advice
    methods = label_summary.methods
    baselines = label_baselines

    @abstractmethod
    def label_blocks(self) -> Iterator[Block]: ...

    def sections(self) -> Iterator[ReportSection]:
        yield ReportSection("story", "The story" if self.kept.task.n_speakers else "Documents", [*story.blocks(self)])
        yield ReportSection("labels", "Labels", [*self.label_blocks(), *labels.frequencies(self)])
        yield ReportSection("prevalence", "Prevalence", [*prevalence.blocks(self)])
        yield ReportSection("items", "Items", [items.every_item(self), *items.contested(self)])
        yield ReportSection("groups", "Groups", [*groups.blocks(self)])
        yield ReportSection("agreement", "Agreement", [*agreement.blocks(self)])
        yield ReportSection("machines", "Machines", [*machines.blocks(self)])
        yield ReportSection("answers", "More answers", [*more_answers.blocks(self), *items.ask_next(self)])

    def paper_tables(self) -> list[ReportTable]:
        return [*labels.frequencies(self), *prevalence.tables(self), *agreement.tables(self), *machines.tables(self)]

    def item_columns(self) -> list[ColumnGroup]:
        """An item that nobody answered has only its count of answers."""
        question, estimate = self.kept, self.aggregation.estimate
        labels, counts, prefix = np.array(question.labels), question.shard.counts, question.task.kind.prefix
        chosen, labelled = estimate.chosen, np.isfinite(question.task.thresholds)

        def by_label(name: str, meaning: str, values: Floats | Ints, which: Bools) -> ColumnGroup:
            names = [f"{name}_{label}" for label in labels[which]]
            table = pl.DataFrame(values[:, which], names, orient="row", nan_to_null=True)
            return ColumnGroup(f"{name}_LABEL", meaning, table)

        figure = f"The {self.estimate_name}" + ", as a fraction of 1" * self.form.endswith("%")
        columns = [by_label(prefix, f"{figure}.", estimate.shares, np.ones_like(labelled))]
        if labelled.any():
            votes = f"The label's votes. A vote is {self.words.vote}."
            columns = [
                one_column("labels", "The item's labels, as a list.", label_lists(question.labels, chosen)),
                by_label("label", "1 if the item has the label, and 0 if not.", chosen.astype(np.int8), labelled),
                *columns,
                by_label("votes", votes, count_votes(question.shard).counts, labelled),
            ]
            if estimate.confidence is not None and np.isfinite(estimate.confidence).any():
                columns.append(one_column("confidence", self.confidence_meaning, estimate.confidence))
        only_answered = pl.when(pl.Series(counts > 0)).then(pl.all()).name.keep()
        columns = [each._replace(table=each.table.select(only_answered)) for each in columns]
        return [*columns, *super().item_columns()]

    def strata(self) -> Bools:
        """Each label, or each third of a bipolar scale's values."""
        estimate, answered = self.aggregation.estimate, self.kept.shard.counts > 0
        values = np.where(answered[:, None], estimate.shares[:, np.isinf(self.kept.task.thresholds)], np.nan)
        return np.hstack([estimate.chosen & answered[:, None], thirds(values)])


class ChoiceFindings(ItemLabelFindings):
    def answer_columns(self) -> list[ColumnGroup]:
        question = self.kept
        lists = label_lists(question.labels, question.task.sets).gather(question.shard.choice)
        return [*super().answer_columns(), one_column("labels", "The labels that this person chose.", lists)]


class SingleChoiceFindings(ChoiceFindings):
    label_blocks = labels.single_choices


class MultipleChoiceFindings(ChoiceFindings):
    label_blocks = labels.multiple_choices


class RatingFindings(ItemLabelFindings):
    label_blocks = labels.ratings

    def answer_columns(self) -> list[ColumnGroup]:
        question = self.kept
        names = [f"rating_{label}" for label in question.labels]
        table = pl.DataFrame(question.shard.vectors(), names, orient="row", nan_to_null=True)
        meaning = "This person's rating of the label; null if they gave none."
        return [*super().answer_columns(), ColumnGroup("rating_LABEL", meaning, table)]


def label_lists(labels: tuple[str, ...], ticks: Bools) -> pl.Series:
    columns = pl.DataFrame(ticks, schema=[str(code) for code in range(len(labels))], orient="row")
    names = (pl.when(pl.col(str(code))).then(pl.lit(label)) for code, label in enumerate(labels))
    return columns.select(pl.concat_list(names).list.drop_nulls()).to_series()
