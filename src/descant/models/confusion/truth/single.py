"""`truth` for a single choice."""

from functools import partial
from itertools import chain
from typing import NamedTuple

from descant.core.arrays import Floats, Ints
from descant.core.shard import Shard, Task
from descant.engine import Parts, add
from descant.models.confusion.matrices import Cells, annotator_columns, expectation_maximisation, find_cells
from descant.models.confusion.tallies import CellCounts, LogChances
from descant.models.confusion.truth import inference
from descant.models.confusion.truth.controls import control_counts, control_keys
from descant.models.confusion.truth.learning import DIFFICULTIES, Matrices, by_class, learn, maximise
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


def final_probabilities(
    task: Task, logs: LogChances, model: Matrices, annotator: Ints, weights: Floats, answers: CellCounts
) -> Floats:
    scores = answers.scores(logs) if task.anonymous else inference.left_out_scores(logs, model, annotator, answers)
    return inference.probabilities(scores, model.difficulty, weights, answers)


def classify(
    shards: Parts[Shard], task: Task, controls: ControlAnswers | None, iterations: int | None
) -> Classification:
    n_classes, (keys, right) = len(task.sets), control_keys(task, controls)
    cells = find_cells(shards, task, DIFFICULTIES * n_classes, keys)
    tallies = shards.map(partial(inference.tally_people, cells.keys))
    winners = tallies.total(partial(inference.winners, task))
    start = cells.collect(tallies.each(partial(inference.start, n_classes)))
    checked = control_counts(cells, keys, right, start)
    logs, counts, convergence = expectation_maximisation(
        lambda logs: cells.collect(chain(tallies.each(partial(inference.expect, logs)), [checked])),
        partial(maximise, cells, winners),
        add(start, cells.collect([checked])),
        TOLERANCE * balance(winners),
        iterations,
    )
    model, answers = learn(cells, winners, counts), by_class(counts.answers)
    annotators = annotator_columns(cells, answers)
    weights = annotators["weight"].take(cells.annotator) ** 2
    posteriors = tallies.map(partial(final_probabilities, task, logs, model, cells.annotator, weights))
    return Classification(posteriors, convergence, cells, answers, by_class(model.prior), annotators)
