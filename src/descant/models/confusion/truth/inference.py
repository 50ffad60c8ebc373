"""The side of `truth` that works on one shard: the E step, and the final probabilities."""

import numpy as np
from scipy.sparse import csr_array

from descant.core.arrays import Bools, Floats, Ints
from descant.core.shard import Shard, Task
from descant.core.sorting import changes
from descant.models.confusion.tallies import CellCounts, Counts, LogChances, choose, softmax, tally
from descant.models.confusion.truth.learning import DIFFICULTIES, Matrices

# Answers to one item err together. Their correlation is taken to be twice the spread between easy and hard items,
# up to this.
MOST_CORRELATION = 0.2
TINY = 1e-12
# This model damps rounding errors, so a cell of up to this many answers can be summed in float32, which is quicker.
BUSY_CELL = 256


def tally_people(study_keys: Ints, shard: Shard) -> CellCounts:
    """Someone who answers an item again gets no second voice: their answers share one."""
    if shard.task.anonymous:
        return tally(study_keys, shard)
    first = changes(shard.item, shard.annotator)
    repeats = np.diff(np.flatnonzero(first), append=shard.n_answers)
    found = tally(study_keys, shard, np.repeat(1 / repeats.astype(np.float32), repeats))
    is_busy = found.answers.sum(0).max(initial=0) > BUSY_CELL
    return found if is_busy else found._replace(summing=np.float32)


def comparable(answers: CellCounts) -> Bools:
    """(items,) those that show who is right. A lone answer would only ever agree with itself."""
    return answers.voters + (0 if answers.known is None else answers.known >= 0) > 1


def winners(task: Task, answers: CellCounts) -> Floats:
    """(classes,) how many items' votes each class wins outright."""
    votes = choose(task, answers.shares(len(task.sets)))
    won: Floats = task.sets @ votes.chosen[~votes.tied].sum(0, dtype=float)
    return won


def start(n_classes: int, answers: CellCounts) -> tuple[Ints, Counts]:
    """An item belongs to a class by its share of votes, and is easy by that share again."""
    shares = answers.shares(n_classes)
    return answers.counts(np.concatenate([shares * (1 - shares), shares * shares]), comparable(answers))


def posterior(logs: LogChances, answers: CellCounts) -> Floats:
    """(states, items)"""
    scores = answers.scores(logs)
    if answers.known is not None:
        n_classes = len(scores) // DIFFICULTIES
        scores[(answers.known >= 0) & (answers.known != np.arange(len(scores))[:, None] % n_classes)] = -np.inf
    return softmax(scores)


def expect(logs: LogChances, answers: CellCounts) -> tuple[Ints, Counts]:
    return answers.counts(posterior(logs, answers), comparable(answers))


def left_out_scores(logs: LogChances, model: Matrices, annotator: Ints, answers: CellCounts) -> Floats:
    """(states, items) log odds, with each item judged by what its annotators did on the other items.

    `logs` gave the posteriors that were counted into `model`, so they tell what to take out again.
    """
    matrix, scores = answers.answers.tocsr(), posterior(logs, answers) * comparable(answers)
    item, column = np.repeat(np.arange(len(answers.voters)), np.diff(matrix.indptr)), matrix.indices.astype(np.intp)
    by_item = csr_array((matrix.data, np.arange(len(item)), matrix.indptr), shape=(len(answers.voters), len(item)))
    given, totals = model.answers.take(answers.cells, axis=0), model.totals.take(annotator.take(answers.cells), axis=0)
    for row, state_given, state_totals in zip(scores, given.T, totals.T, strict=True):
        own = row.take(item)
        rest = np.maximum(state_given.take(column) - own * matrix.data, TINY)
        row[:] = by_item @ np.log(rest / (state_totals.take(column) - own))
    scores += np.log(model.prior)[:, None]
    return scores


def probabilities(scores: Floats, difficulty: float, weights: Floats, answers: CellCounts) -> Floats:
    """(classes, items) from log odds that took the answers to be independent, and (cells,) weights.

    Correlated answers are worth fewer (the design effect), and leave room for any class that someone gave.
    """
    correlation = min(2 * difficulty**0.5, MOST_CORRELATION)
    classes = np.logaddexp(*np.split(scores, DIFFICULTIES))
    classes /= 1 + correlation * np.maximum(answers.voters - 1, 0)
    tempered = softmax(classes)
    votes = answers.votes(len(classes), weights.take(answers.cells))
    votes += 1e-3 * tempered  # for items that nobody of any weight answered
    return answers.fix_known((1 - correlation) * tempered + correlation * votes / votes.sum(0))
