"""The side of `dawid-skene` and `truth` that sees the whole study: annotators' confusion matrices, as counts.

Only cells that occur have a row, so many annotators or many classes never cost annotators x classes x classes.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, pairwise
from typing import Any, Self, TypeVar

import numpy as np
from scipy.sparse import csc_array

from descant.core.arrays import Floats, Ints
from descant.core.errors import InputError, option
from descant.core.shard import Shard, Task
from descant.core.threads import in_parallel
from descant.engine import Parts
from descant.models.confusion.cell_counts import CellCounts, Counts, LogChances, expect, used_keys
from descant.models.contract import Convergence, Table
from descant.models.iteration import iterate

T = TypeVar("T")

MOST_PARAMETERS = 200_000_000
MOST_STEPS = 500
BAND_NUMBERS = 2**18
# Someone's reported figures start from this many answers of the crowd's average quality.
AVERAGE_ANSWERS = 3
# The confusion table leaves out rows that stand for fewer answers than this.
NEGLIGIBLE = 0.01


@dataclass(frozen=True, eq=False)
class Cells:
    """The pairs of annotator and given class that occur, in that order."""

    task: Task
    keys: Ints
    annotator: Ints
    given: Ints
    n_states: int

    def _summing(self, group: Ints, n_groups: int) -> "csc_array[Any]":
        ones: Floats = np.ones(len(group), np.float32)
        return csc_array((ones, group, np.arange(len(group) + 1)), shape=(n_groups, len(group)))

    @cached_property
    def by_annotator(self) -> "csc_array[Any]":
        """(annotators, cells) adds up each annotator's cells."""
        return self._summing(self.annotator, self.task.n_annotators)

    @cached_property
    def by_given(self) -> "csc_array[Any]":
        """(classes, cells) adds up the cells of each given class."""
        return self._summing(self.given, len(self.task.sets))

    @cached_property
    def diagonal(self) -> Ints:
        """(difficulties, cells) the places in a flat (cells, states) array where the given class is the right one."""
        first = np.arange(len(self.keys)) * self.n_states + self.given
        return first + np.arange(0, self.n_states, len(self.task.sets))[:, None]

    @cached_property
    def bands(self) -> list[tuple[slice, Self]]:
        """Runs of whole annotators, so that a wide crowd's table is worked on in the cache and on all cores."""
        firsts = np.unique(self.annotator[:: max(BAND_NUMBERS // self.n_states, 1)])[1:].tolist()
        return [self._band(first, last) for first, last in pairwise([0, *firsts, self.task.n_annotators])]

    def _band(self, first: int, last: int) -> tuple[slice, Self]:
        rows = slice(*np.searchsorted(self.annotator, [first, last]))
        task = replace(self.task, n_annotators=last - first)
        keys, annotator = self.keys[rows] - first * len(task.sets), self.annotator[rows] - first
        return rows, type(self)(task, keys, annotator, self.given[rows], self.n_states)

    def by_band(self, work: Callable[[slice, Self], T]) -> list[T]:
        """`work` gets a band's rows among all cells, and its cells as those of a study of their own."""
        return list(in_parallel(work, *zip(*self.bands, strict=True)))

    def collect(self, shards: Iterable[tuple[Ints, Counts]]) -> Counts:
        """Add up shards' counts, each of which covers only its own cells."""
        answers, (items, squares) = np.zeros((len(self.keys), self.n_states)), np.zeros((2, self.n_states))
        for cells, counts in shards:
            if len(cells) == len(answers):
                answers += counts.answers
            else:
                answers[cells] = answers.take(cells, axis=0) + counts.answers
            items += counts.items
            squares += counts.squares
        return Counts(answers, items, squares)


def find_cells(shards: Parts[Shard], task: Task, n_states: int, more_keys: Ints | None = None) -> Cells:
    check_parameters(task, task.n_annotators * n_states)  # before anything is sized annotators x classes
    used = shards.total(used_keys)
    if more_keys is not None:
        used[more_keys] = True
    keys = np.flatnonzero(used)
    check_parameters(task, len(keys) * n_states)
    return Cells(task, keys, *np.divmod(keys, len(task.sets)), n_states)


def check_parameters(task: Task, parameters: int) -> None:
    if parameters > MOST_PARAMETERS:
        raise InputError(
            f"{task.n_annotators:,} annotators and {len(task.sets):,} labels need more than this model's limit of "
            f"{MOST_PARAMETERS:,} parameters. If the answers are free text, group them into fewer labels; otherwise "
            f"use {option('model', 'mv')}."
        )


def expectation_maximisation(
    cells: Cells,
    tallies: Parts[CellCounts],
    maximise: Callable[[Cells, Counts], LogChances],
    start: Counts,
    tolerance: float,
    exactly: int | None,
    *fixed: tuple[Ints, Counts],
) -> tuple[LogChances, Counts, Convergence]:
    """EM until less than `tolerance` of the answers move. Gives the last model and its counts, and uses up `start`.

    The `fixed` counts are added in each E step, as those of further shards.
    """

    def step(state: tuple[Any, Counts]) -> tuple[tuple[Any, Counts], float]:
        _, before = state
        logs = maximise(cells, before)
        after = cells.collect(chain(tallies.each(partial(expect, logs)), fixed))
        moved = np.subtract(before.answers, after.answers, out=before.answers)  # a wide crowd's table is large
        return (logs, after), float(np.abs(moved, out=moved).sum() / max(after.answers.sum(), 1))

    first: tuple[Any, Counts] = None, start
    (logs, counts), convergence = iterate(step, first, tolerance=tolerance, cap=MOST_STEPS, exactly=exactly)
    return logs, counts, convergence


def annotator_columns(cells: Cells, counts: Floats) -> dict[str, Floats]:
    """Each annotator's weight and accuracy, from (cells, classes) counts.

    The weight is the log odds that an answer adds to its class, over the average answer's. It comes from accuracy
    beyond chance, so always giving the commonest class earns none.
    """
    met = cells.by_annotator @ counts
    answers, right = met.sum(1), cells.by_annotator @ counts[np.arange(len(counts)), cells.given]
    chance = cells.by_annotator @ (counts.sum(1) * met[cells.annotator, cells.given]) / np.maximum(answers, 1)

    def rate(hits: Floats, trials: Floats) -> Floats:
        average = (hits.sum() + 1) / (trials.sum() + 2)
        rates: Floats = (hits + AVERAGE_ANSWERS * average) / (trials + AVERAGE_ANSWERS)
        return rates

    skill = rate(np.maximum(right - chance, 0), answers - chance)
    weight = np.log1p(counts.shape[1] * skill / (1 - skill))
    weight /= np.average(weight, weights=answers + 1e-9)
    return {"weight": weight, "accuracy": np.where(answers > 0, rate(right, answers), np.nan)}


def confusion_table(cells: Cells, counts: Floats) -> Table:
    """What each annotator gave to the items of each class, from (cells, classes) counts."""
    cell, true = np.nonzero(counts >= NEGLIGIBLE)
    order = np.lexsort((true, cells.annotator[cell]))
    cell, true = cell[order], true[order]
    annotator, label, answers = cells.annotator[cell], cells.task.sets.argmax(1), counts[cell, true]
    return {
        "annotator": annotator,
        "true_label": label[true],
        "given_label": label[cells.given[cell]],
        "answers": answers.round(3),
        "share": (answers / (cells.by_annotator @ counts)[annotator, true]).astype(np.float32),
    }


def parameter_tables(cells: Cells, counts: Floats, prior: Floats) -> dict[str, Callable[[], Table]]:
    """From (cells, classes) counts, and the share of items in each class."""
    shares = prior[cells.task.sets.argmax(0)].astype(np.float32)
    return {
        "confusion": partial(confusion_table, cells, counts),
        "priors": partial(dict, label=np.arange(len(shares)), share=shares),
    }
