"""The side of `truth` that works on one shard: the start, and the final probabilities."""

import numpy as np
from scipy.sparse import csr_array

from descant.core.arrays import Floats, Ints, changes
from descant.core.shard import Shard, Task
from descant.models.confusion.cell_counts import CellCounts, Counts, LogChances, count_cells, likeliest_class, softmax
from descant.models.confusion.truth.learning import DIFFICULTIES, Matrices

# Answers to one item err together. Their correlation is taken to be twice the spread between easy and hard items,
# up to this.
MOST_CORRELATION = 0.2
TINY = 1e-12
# This model damps rounding errors, so a cell of up to this many answers can be summed in float32, which is quicker.
BUSY_CELL = 256


def count_people(study_keys: Ints, shard: Shard) -> CellCounts:
    """Someone who answers an item again gets no second voice: their answers share one."""
    if shard.task.anonymous:
        found = count_cells(study_keys, shard)
    else:
        repeats = np.diff(np.flatnonzero(changes(shard.item, shard.annotator)), append=shard.n_answers)
        found = count_cells(study_keys, shard, np.repeat(1 / repeats.astype(np.float32), repeats))
    return found._replace(
        # A lone answer would only ever agree with itself.
        counted=found.voters + (0 if shard.known is None else shard.known >= 0) > 1,
        summing=np.float64 if found.answers.sum(0).max(initial=0) > BUSY_CELL else np.float32,
    )


def winners(task: Task, answers: CellCounts) -> Floats:
    """(classes,) how many items' votes each class wins outright."""
    votes = likeliest_class(task, answers.shares())
    won: Floats = task.sets @ votes.chosen[~votes.tied].sum(0, dtype=float)
    return won


def start(answers: CellCounts) -> tuple[Ints, Counts]:
    """An item belongs to a class by its share of votes, and is easy by that share again."""
    shares = answers.shares()
    return answers.counts(np.concatenate([shares * (1 - shares), shares * shares]))


def left_out_scores(logs: LogChances, model: Matrices, annotator: Ints, answers: CellCounts) -> Floats:
    """(states, items) log odds, with each item judged by what its annotators did on the other items.

    `logs` gave the posteriors that were counted into `model`, so they tell what to take out again.
    """
    matrix, scores = answers.answers.tocsr(), answers.posterior(logs) * answers.counted
    item, column = np.repeat(np.arange(len(answers.voters)), np.diff(matrix.indptr)), matrix.indices.astype(np.intp)
    by_item = csr_array((matrix.data, np.arange(len(item)), matrix.indptr), shape=(len(answers.voters), len(item)))
    given, totals = model.answers.take(answers.cells, axis=0), model.totals.take(annotator.take(answers.cells), axis=0)
    for row, state_given, state_totals in zip(scores, given.T, totals.T, strict=True):
        own = row.take(item)
        rest = np.maximum(state_given.take(column) - own * matrix.data, TINY)
        row[:] = by_item @ np.log(rest / (state_totals.take(column) - own))
    scores += np.log(model.prior)[:, None]
    return scores


def probabilities(
    logs: LogChances, model: Matrices, annotator: Ints | None, weights: Floats, answers: CellCounts
) -> Floats:
    """(classes, items). `annotator` and `weights` are (cells,); without ids, no item is left out of anyone's record.

    Correlated answers are worth fewer (the design effect), and leave room for any class that someone gave.
    """
    scores = answers.scores(logs) if annotator is None else left_out_scores(logs, model, annotator, answers)
    correlation = min(2 * model.difficulty**0.5, MOST_CORRELATION)
    classes = np.logaddexp(*np.split(scores, DIFFICULTIES))
    classes /= 1 + correlation * np.maximum(answers.voters - 1, 0)
    tempered = softmax(classes)
    votes = answers.votes(weights.take(answers.cells))
    votes += 1e-3 * tempered  # for items that nobody of any weight answered
    return answers.fix_known((1 - correlation) * tempered + correlation * votes / votes.sum(0))
