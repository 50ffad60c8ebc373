"""Dawid and Skene (1979): each item has one class, and each annotator a confusion matrix. Plain EM from the votes.

    posterior[item, class]              ~  prior[class] * product over its answers of confusion[annotator, class, given]
    confusion[annotator, class, given]  ~  sum of posterior[item, class] over the annotator's answers `given`
    prior[class]                        ~  sum of posterior[item, class] over the answered items

The posteriors are far too sure of themselves on real crowds, so there is no confidence.
"""

from functools import partial

import numpy as np

from descant.core.arrays import Ints
from descant.core.shard import Shard, Task
from descant.engine import Parts
from descant.models.confusion.cell_counts import CellCounts, Counts, LogChances, count_cells, likeliest_class
from descant.models.confusion.matrices import (
    Cells,
    annotator_columns,
    expectation_maximisation,
    find_cells,
    parameter_tables,
)
from descant.models.contract import Estimate, Fitted

# The least count, which keeps logarithms finite.
FLOOR = 1e-10
TOLERANCE = 1e-4


def count_shares(answers: CellCounts) -> tuple[Ints, Counts]:
    return answers.counts(answers.shares())


def maximise(cells: Cells, counts: Counts) -> LogChances:
    logs, items = np.empty(counts.answers.shape, np.float32), np.maximum(counts.items, FLOOR)

    def normalise(rows: slice, band: Cells) -> None:
        answers = np.maximum(counts.answers[rows], FLOOR, dtype=np.float32)
        answers /= (band.by_annotator @ answers).take(band.annotator, axis=0)
        np.log(answers, out=logs[rows])

    cells.by_band(normalise)
    return LogChances(logs, np.log(items / items.sum()).astype(np.float32))


def estimate(task: Task, logs: LogChances, answers: CellCounts) -> Estimate:
    return likeliest_class(task, answers.fix_known(answers.posterior(logs)))


def fit(shards: Parts[Shard], task: Task, *, iterations: int | None = None) -> Fitted:
    cells = find_cells(shards, task, len(task.sets))
    tallies = shards.map(partial(count_cells, cells.keys))
    start = cells.collect(tallies.each(count_shares))
    logs, counts, convergence = expectation_maximisation(cells, tallies, maximise, start, TOLERANCE, iterations)
    return Fitted(
        tallies.map(partial(estimate, task, logs)),
        convergence,
        annotator_columns(cells, counts.answers),
        parameter_tables(cells, counts.answers, counts.items / max(counts.items.sum(), 1)),
    )
