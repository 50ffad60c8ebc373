"""The released columns of a question: those of its items, and those of its individual answers."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Floats, Ints
from descant.core.votes import count_votes
from descant.reporting.findings import Findings
from descant.reporting.label_findings import LabelFindings

ITEM_COLUMNS = {
    "item": "The item's id.",
    "document": "The document that it is part of.",
    "position": "Its place in that document.",
    "speaker": "Who speaks it.",
    "text": "The text that annotators saw.",
    "media": "The file or address that annotators were shown. The file itself is not included.",
}


class ColumnGroup(NamedTuple):
    """Columns that one sentence explains. In `name`, LABEL stands for each label."""

    name: str
    meaning: str
    table: pl.DataFrame

    def prefixed(self, prefix: str) -> "ColumnGroup":
        return ColumnGroup(prefix + self.name, self.meaning, self.table.rename(lambda name: prefix + name))


def one_column(name: str, meaning: str, values: pl.Series | Ints | Floats | Bools) -> ColumnGroup:
    return ColumnGroup(name, meaning, pl.DataFrame({name: values}, nan_to_null=True))


def label_lists(labels: tuple[str, ...], ticks: Bools) -> pl.Series:
    columns = pl.DataFrame(ticks, schema=[str(code) for code in range(len(labels))], orient="row")
    names = (pl.when(pl.col(str(code))).then(pl.lit(label)) for code, label in enumerate(labels))
    return columns.select(pl.concat_list(names).list.drop_nulls()).to_series()


def label_columns(found: LabelFindings) -> list[ColumnGroup]:
    """A row for each of the question's items. One that nobody answered has only its count of answers."""
    question, estimate = found.kept, found.aggregation.estimate
    labels, counts, prefix = np.array(question.labels), question.shard.counts, question.task.kind.prefix
    labelled = np.isfinite(question.task.thresholds)

    def by_label(name: str, meaning: str, values: Floats | Ints, which: Bools) -> ColumnGroup:
        names = [f"{name}_{label}" for label in labels[which]]
        return ColumnGroup(
            f"{name}_LABEL", meaning, pl.DataFrame(values[:, which], names, orient="row", nan_to_null=True)
        )

    figure = f"The {found.estimate_name}" + ", as a fraction of 1" * found.form.endswith("%")
    columns = [by_label(prefix, f"{figure}.", estimate.shares, np.ones_like(labelled))]
    if labelled.any():
        votes = f"The label's votes. A vote is {found.words.vote}."
        columns = [
            one_column("labels", "The item's labels, as a list.", label_lists(question.labels, estimate.chosen)),
            by_label("label", "1 if the item has the label, and 0 if not.", estimate.chosen.astype(np.int8), labelled),
            *columns,
            by_label("votes", votes, count_votes(question.shard).counts, labelled),
        ]
        if estimate.confidence is not None and np.isfinite(estimate.confidence).any():
            columns.append(one_column("confidence", found.confidence_meaning, estimate.confidence))
    only_answered = pl.when(pl.Series(counts > 0)).then(pl.all()).name.keep()
    columns = [each._replace(table=each.table.select(only_answered)) for each in columns]
    return [*columns, count_column(found)]


def decision_columns(found: Findings) -> list[ColumnGroup]:
    """Without the adjudicators' names and reasons."""
    if (decisions := found.aggregation.decisions) is None:
        return []
    decided = found.kept.items.select("item").join(decisions, "item", "left", maintain_order="left")["decision"]
    return [one_column("decision", "What an adjudicator decided, if one did. It changes no other column.", decided)]


def count_column(found: Findings) -> ColumnGroup:
    return one_column("answers", "How many answers the item has, after screening.", found.times_answered)


def strata(found: LabelFindings) -> Bools:
    """(items, any) what splits are balanced on: each label, or each third of a bipolar scale's values."""
    estimate, answered = found.aggregation.estimate, found.kept.shard.counts > 0
    values = np.where(answered[:, None], estimate.shares[:, np.isinf(found.kept.task.thresholds)], np.nan)
    return np.hstack([estimate.chosen & answered[:, None], thirds(values)])


def thirds(values: Floats) -> Bools:
    """From (items, any) values: whether each lies in the lowest third of its column, and then in the highest."""
    ranks = pl.DataFrame(values, orient="row", nan_to_null=True).select(pl.all().rank() / pl.all().count())
    places = ranks.to_numpy().reshape(values.shape)
    return np.hstack([places <= 1 / 3, places > 2 / 3])


def fresh_pseudonyms(answers: Iterable[tuple[Ints, pl.DataFrame]], people: int, seed: int) -> pl.Series:
    """For each annotator code, from each question's codes and released rows.

    People are numbered by a hash of their released answers alone. So the numbers can be repeated, and yet hold no
    trace of the real ids, even for someone who knows them all.
    """
    hashes = np.zeros(max(people, 1), np.uint64)
    for annotator, rows in answers:
        np.add.at(hashes, annotator, rows.hash_rows(seed).to_numpy())
    numbers = pl.Series(hashes).rank("ordinal", descending=True)
    return "annotator-" + numbers.cast(pl.String).str.zfill(len(str(np.count_nonzero(hashes))))


def choice_answers(found: Findings) -> list[ColumnGroup]:
    question = found.kept
    lists = label_lists(question.labels, question.task.sets).gather(question.shard.choice)
    return [one_column("labels", "The labels that this person chose.", lists)]


def rating_answers(found: Findings) -> list[ColumnGroup]:
    question = found.kept
    names = [f"rating_{label}" for label in question.labels]
    table = pl.DataFrame(question.shard.vectors(), names, orient="row", nan_to_null=True)
    return [ColumnGroup("rating_LABEL", "This person's rating of the label; null if they gave none.", table)]
