"""`truth` for a single choice."""

from functools import partial
from typing import NamedTuple

from descant.core.arrays import Floats
from descant.core.shard import Shard, Task
from descant.engine import Parts, add
from descant.models.confusion.matrices import Cells, annotator_columns, expectation_maximisation, find_cells
from descant.models.confusion.truth import inference
from descant.models.confusion.truth.controls import control_counts, control_keys
from descant.models.confusion.truth.learning import DIFFICULTIES, by_class, learn, maximise
from descant.models.contract import ControlAnswers, Convergence

# Items go on drifting between easy and hard long after their classes have settled, and gain nothing by it.
TOLERANCE = 5e-3
LEAST_BALANCE = 0.25


class Classification(NamedTuple):
    posteriors: Parts[Floats]  # (classes, items)
    convergence: Convergence
    cells: Cells
    counts: Floats  # (cells, classes)
    prior: Floats  # (classes,)
    annotators: dict[str, Floats]


def balance(winners: Floats) -> float:
    """Under 1 where one class wins most items: few answers can then move, however far the fit has to go."""
    return min(max(2 * (1 - float(winners.max() / max(winners.sum(), 1))), LEAST_BALANCE), 1)


def classify(
    shards: Parts[Shard], task: Task, controls: ControlAnswers | None, iterations: int | None
) -> Classification:
    keys, right = control_keys(task, controls)
    cells = find_cells(shards, task, DIFFICULTIES * len(task.sets), keys)
    tallies = shards.map(partial(inference.count_people, cells.keys))
    winners = tallies.total(partial(inference.winners, task))
    start = cells.collect(tallies.each(inference.start))
    checked = control_counts(cells, keys, right, start)
    start, tolerance = add(start, cells.collect([checked])), TOLERANCE * balance(winners)
    logs, counts, convergence = expectation_maximisation(
        cells, tallies, partial(maximise, winners), start, tolerance, iterations, checked
    )
    model, answers = learn(cells, winners, counts), by_class(counts.answers)
    annotators = annotator_columns(cells, answers)
    weights = annotators["weight"].take(cells.annotator) ** 2
    people = None if task.anonymous else cells.annotator
    posteriors = tallies.map(partial(inference.probabilities, logs, model, people, weights))
    return Classification(posteriors, convergence, cells, answers, by_class(model.prior), annotators)
