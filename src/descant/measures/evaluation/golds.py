"""What estimates are scored against."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Floats, Ints, sum_rows
from descant.core.dataset import Question
from descant.core.errors import InputError, option, warn
from descant.core.phrases import quoted
from descant.core.scheme import SCHEMES, Scheme, fold
from descant.core.shard import Shard, Task
from descant.io import read_question
from descant.io.encode.labels import Mentions, ticks_of
from descant.io.files import Loader
from descant.io.files.sheet import Sheet
from descant.io.files.splitting import Splitter
from descant.io.options import Source
from descant.io.side_tables import item_column, parse_keys
from descant.models.whole_sets import vote


class Gold(NamedTuple):
    """Right answers. An item may have several, which then share its weight."""

    item: Ints
    values: Floats  # (golds, labels): ticks, shares or ratings; NaN where there is none
    ticks: Bools | None  # None for ratings

    def among(self, items: Ints) -> Self:
        rows = np.flatnonzero(np.isin(self.item, items))
        return type(self)(self.item[rows], self.values[rows], None if self.ticks is None else self.ticks[rows])

    def majority(self, task: Task) -> Self:
        """One gold for each item: the labels of most of its golds. A tie is shared out."""
        if self.ticks is None:
            return self
        items, row, golds = np.unique(self.item, return_inverse=True, return_counts=True)
        votes = sum_rows(row, len(items), self.ticks.astype(np.float32))
        return type(self)(items, task.kind.majority(votes / golds[:, None]), None)

    def renumbered(self, items: Ints) -> Self:
        """The golds of these ascending items, numbered by their place among them."""
        part = self.among(items)
        return part._replace(item=np.searchsorted(items, part.item))


def as_gold(shard: Shard) -> Gold:
    """Every answer as a right one."""
    return Gold(shard.item, shard.vectors(), shard.task.kind.ticks(shard))


def papers_gold(shard: Shard) -> Gold:
    """Each item's most frequent set of all."""
    if "exact" not in shard.task.kind.metrics:
        raise InputError(
            f"The paper's gold is a set of labels, not {shard.task.kind.words.answers}. Leave out {option('gold')}."
        )
    estimate = vote(shard)
    return Gold(np.arange(shard.n_items), estimate.shares, estimate.chosen)


class Truth(NamedTuple):
    gold: Gold
    labels: tuple[str, ...]  # the task's, then any that only the truth has
    listed: int  # items in the file
    files: dict[str, str]  # its path and SHA-256


# Each row's item; the labels; and the rows' values and ticks, as in `Gold`.
TruthRows = tuple[pl.Series, tuple[str, ...], Floats, Bools | None]


def read_truth(source: Source, study: Question, scheme: Scheme | None, loader: Loader) -> Truth:
    """item,labels, perhaps with p_<label>; for ratings, item,label,value or item,value_<label>."""
    sheet = loader.load(source, "truth")
    if not len(sheet):
        raise InputError(f"{sheet.name} has no rows. Give each item's right answer, or leave out {option('truth')}.")
    items, labels, values, ticks = TRUTH_READERS[study.task.kind.prefix](source, sheet, study.labels, scheme)
    known = study.items["item"]
    place = items.replace_strict(known, pl.int_range(len(known), eager=True), default=-1).to_numpy()
    if ticks is not None:  # where an answer cannot be empty, a blank is a truth that is not known
        place = np.where(ticks.sum(1) >= study.task.kind.fewest_labels, place, -1)
    gold = Gold(place, values, ticks).among(np.arange(len(known)))
    if not study.shard.counts[gold.item].any():
        raise InputError(
            f"{sheet.name}: none of its items, such as {quoted(items.head(3))}, has both a truth and answers. "
            "Use the answers' item ids."
        )
    return Truth(gold, labels, items.n_unique(), loader.files)


def true_ratings(source: Source, sheet: Sheet, labels: tuple[str, ...], scheme: Scheme | None) -> TruthRows:
    if (values := shares_in(sheet, "value", labels)) is not None:
        return sheet.text(item_column(sheet)), labels, values, None
    experts = read_question(source, labels=labels)
    if experts.shard.values is None:
        raise InputError(f"{sheet.name}: the answers are ratings, so the truth needs item, label and value.")
    return experts.items["item"].gather(experts.shard.item), labels, experts.shard.values, None


def true_choices(source: Source, sheet: Sheet, labels: tuple[str, ...], scheme: Scheme | None) -> TruthRows:
    all_labels, ticks = true_sets(sheet, labels, scheme)
    values = ticks.astype(float)
    if (shares := shares_in(sheet, "p", labels)) is not None:
        values[:, : len(labels)] = shares
    return sheet.text(item_column(sheet)), all_labels, values, ticks


# By the prefix of a kind's estimates.
TRUTH_READERS = {"p": true_choices, "value": true_ratings}


def shares_in(sheet: Sheet, prefix: str, labels: tuple[str, ...]) -> Floats | None:
    columns = [column for label in labels if (column := sheet.find(f"{prefix}_{label}"))]
    return np.column_stack([sheet.numbers(column) for column in columns]) if len(columns) == len(labels) else None


def true_sets(sheet: Sheet, labels: tuple[str, ...], scheme: Scheme | None) -> tuple[tuple[str, ...], Bools]:
    """Unless the labels were named, the truth may hold some that no annotator gave."""
    items, cells = parse_keys(sheet).select("item", "labels")
    if scheme is None:
        scheme = next((known for known in SCHEMES.values() if known.labels == labels), Scheme(labels))
        distinct = cells.unique().sort()
        spellings = Mentions.from_cells(distinct, Splitter.learn(distinct, None, scheme.meanings)).spellings
        used = {fold(spelling): spelling.strip() for spelling in spellings if fold(spelling)}
        missed = tuple(spelling for key, spelling in used.items() if key not in scheme.meanings)
        if 0 < len(missed) < len(used):
            warn(f"{sheet.name}: no annotator gave {quoted(missed)}, so every model misses it. Is it a misspelling?")
            labels += missed
    ticks = ticks_of(cells, replace(scheme, labels=labels), sheet.name, sheet.rows)
    new_version = pl.DataFrame(ticks, orient="row").with_columns(items).to_struct().is_first_distinct()
    sheet.refuse(new_version & ~items.is_first_distinct(), item_column(sheet), "has two different truths. Keep one.")
    return labels, ticks
