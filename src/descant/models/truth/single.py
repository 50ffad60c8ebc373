"""`truth` for a single choice."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from descant.answers import Floats, Ints, Shard, Task
from descant.engine import Parts
from descant.models.classes import Counts, Logs, Tally, used_keys
from descant.models.confusion import Cells, alternate, describe
from descant.models.contract import ControlAnswers, Convergence
from descant.models.truth import inference
from descant.models.truth.learning import KINDS, Model, class_sizes, learn, maximise

TOLERANCE = 2e-3
POWER = 2


class Classification(NamedTuple):
    posteriors: Parts[Floats]  # (classes, items)
    convergence: Convergence
    cells: Cells
    counts: Floats  # (cells, classes)
    prior: Floats  # (classes,)
    annotators: dict[str, Floats]


def control_shard(task: Task, controls: ControlAnswers | None) -> Shard:
    """Each answer to a control as an item of its own, whose class is known."""
    annotator, given, right = controls or (np.zeros(0, np.int32), task.sets[:0], task.sets[:0])
    single = (given.sum(1) == 1) & (right.sum(1) == 1)
    row, none = task.sets.argmax(0), np.full(single.sum(), -1)
    choice, known = (row[ticks[single].argmax(1)] for ticks in (given, right))
    return Shard(task, np.arange(len(none)), annotator[single], choice, none, none, none * np.nan, known=known)


def conclude(task: Task, logs: Logs, model: Model, annotator: Ints, weights: Floats, answers: Tally) -> Floats:
    if task.anonymous:
        scores = answers.scores(logs)
    else:
        scores = inference.left_out_scores(logs, model, annotator, answers)
    return inference.probabilities(scores, model.difficulty, weights, answers)


def classify(
    shards: Parts[Shard], task: Task, controls: ControlAnswers | None, iterations: int | None
) -> Classification:
    n_classes, checks = len(task.sets), control_shard(task, controls)
    cells = Cells.of(task, shards.total(used_keys) | used_keys(checks), KINDS * n_classes)
    tallies, checked = (
        shards.map(partial(inference.tally_people, cells.keys)),
        inference.tally_people(cells.keys, checks),
    )
    winners = tallies.total(partial(inference.winners, n_classes))

    def sweep(count: Callable[[Tally], tuple[Ints, Counts]]) -> Counts:
        # Controls show how people answer, but not how common the classes are.
        met, counts = count(checked)
        return cells.collect(chain(tallies.each(count), [(met, counts._replace(items=0 * counts.items))]))

    logs, counts, convergence = alternate(
        lambda logs: sweep(partial(inference.expect, logs)),
        partial(maximise, cells, winners),
        sweep(partial(inference.start, n_classes)),
        TOLERANCE,
        iterations,
    )
    model, by_class = learn(cells, winners, counts), class_sizes(counts.answers)
    annotators = describe(cells, by_class)
    weights = annotators["weight"].take(cells.annotator) ** POWER
    posteriors = tallies.map(partial(conclude, task, logs, model, cells.annotator, weights))
    return Classification(posteriors, convergence, cells, by_class, class_sizes(model.prior), annotators)
