"""Dawid and Skene (1979): each item has one class, and each annotator a confusion matrix. Plain EM from the votes.

    posterior[item, class]              ~  prior[class] * product over its answers of confusion[annotator, class, given]
    confusion[annotator, class, given]  ~  sum of posterior[item, class] over the annotator's answers `given`
    prior[class]                        ~  sum of posterior[item, class] over the answered items

The posteriors are far too sure of themselves on real crowds, so there is no confidence.
"""

from functools import partial

import numpy as np

from descant.core.arrays import Floats, Ints
from descant.core.shard import Shard, Task
from descant.engine import Parts
from descant.models.classes import Counts, Logs, Tally, choose, softmax, tally
from descant.models.confusion import Cells, alternate, confusion_table, describe, prior_table
from descant.models.contract import Estimate, Fit, Options

# The least count, which keeps logarithms finite.
FLOOR = 1e-10
TOLERANCE = 1e-4


def posterior(logs: Logs, answers: Tally) -> Floats:
    return answers.settle(softmax(answers.scores(logs)))


def start(n_classes: int, answers: Tally) -> tuple[Ints, Counts]:
    return answers.counts(answers.shares(n_classes), answers.voices > 0)


def expect(logs: Logs, answers: Tally) -> tuple[Ints, Counts]:
    return answers.counts(posterior(logs, answers), answers.voices > 0)


def maximise(cells: Cells, counts: Counts) -> Logs:
    logs, items = np.empty(counts.answers.shape, np.float32), np.maximum(counts.items, FLOOR)

    def normalise(rows: slice, band: Cells) -> None:
        answers = np.maximum(counts.answers[rows], FLOOR, dtype=np.float32)
        answers /= (band.by_annotator @ answers).take(band.annotator, axis=0)
        np.log(answers, out=logs[rows])

    cells.by_band(normalise)
    return Logs(logs, np.log(items / items.sum()).astype(np.float32))


def estimate(task: Task, logs: Logs, answers: Tally) -> Estimate:
    return choose(task, posterior(logs, answers))


def fit(shards: Parts[Shard], task: Task, options: Options) -> Fit:
    n_classes = len(task.sets)
    cells = Cells.of(shards, task, n_classes)
    tallies = shards.map(partial(tally, cells.keys))

    logs, counts, convergence = alternate(
        lambda logs: cells.collect(tallies.each(partial(expect, logs))),
        partial(maximise, cells),
        cells.collect(tallies.each(partial(start, n_classes))),
        TOLERANCE,
        options.iterations,
    )
    return Fit(
        tallies.map(partial(estimate, task, logs)),
        convergence,
        describe(cells, counts.answers),
        {
            "confusion": partial(confusion_table, cells, counts.answers),
            "priors": partial(prior_table, task, counts.items / max(counts.items.sum(), 1)),
        },
    )
