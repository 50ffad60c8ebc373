"""The side of `dawid-skene` and `truth` that works on one shard: from answers to classes, and back to counts.

A class is a row of `task.sets`. A state is a class, or its hard or easy items: state s has class s % classes.
Arrays are (states, items), because numpy reduces a short last axis slowly.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from descant.core.arrays import Bools, Floats, Ints
from descant.core.shard import Shard, Task
from descant.kinds.choice import leader
from descant.models.contract import Estimate
from descant.models.ragged import narrow

# Smaller probabilities soon turn into denormal float32s, which are many times slower to work with.
LOWEST_LOG = -40.0


class LogChances(NamedTuple):
    """A model as float32 log probabilities."""

    answers: Floats  # (cells, states) of a cell's answer from its annotator, given the state
    prior: Floats  # (states,)


class Counts(NamedTuple):
    """Sums of the items' posteriors."""

    answers: Floats  # (cells, states) over each cell's answers
    items: Floats  # (states,) over items
    squares: Floats  # (states,) of their squares, over all answers


class CellCounts(NamedTuple):
    """A shard's answers by item and cell. A cell is one annotator giving one class."""

    answers: "csr_array[Any] | csc_array[Any]"  # (items, the shard's cells), ordered by whichever are more
    cells: Ints  # each column's number among the study's cells
    given: Ints  # each column's class
    voters: Floats  # (items,) the sum of each row
    counted: Bools  # (items,) those from which the model learns
    known: Ints | None
    n_classes: int
    # Sums in float32 depend on how the study is sharded, and plain EM magnifies that ten thousand times.
    summing: type[np.floating[Any]] = np.float64

    def scores(self, logs: LogChances) -> Floats:
        """(states, items) log odds."""
        own = logs.answers if len(self.cells) == len(logs.answers) else logs.answers.take(self.cells, axis=0)
        by_item: Floats = self.answers @ own
        scores: Floats = np.add(by_item.T, logs.prior[:, None], order="C")
        return scores

    def posterior(self, logs: LogChances) -> Floats:
        """(states, items). A known item can be only in the states of its class."""
        scores = self.scores(logs)
        if self.known is not None:
            scores[(self.known >= 0) & (self.known != np.arange(len(scores))[:, None] % self.n_classes)] = -np.inf
        return softmax(scores)

    def votes(self, weights: Floats | float = 1.0) -> Floats:
        """(classes, items) the votes for each class, with a weight for each column."""
        ballots = np.zeros((len(self.cells), self.n_classes), np.float32)
        ballots[np.arange(len(ballots)), self.given] = weights
        return np.ascontiguousarray((self.answers @ ballots).T)

    def shares(self) -> Floats:
        """(classes, items) the shares of votes, or the known class."""
        return self.fix_known(self.votes() / np.maximum(self.voters, 1))

    def fix_known(self, posterior: Floats) -> Floats:
        """Make known items certain in (classes, items) probabilities, in place."""
        if self.known is not None:
            items = np.flatnonzero(self.known >= 0)
            posterior[:, items] = 0
            posterior[self.known[items], items] = 1
        return posterior

    def counts(self, posterior: Floats) -> tuple[Ints, Counts]:
        """The shard's cells and their counts, over the `counted` items. The others' posteriors become 0."""
        if not self.counted.all():
            posterior *= self.counted
        answers = self.answers.T @ posterior.T.astype(self.summing, order="C")
        return self.cells, Counts(answers, posterior.sum(1, self.summing), posterior**2 @ self.voters)


def expect(logs: LogChances, answers: CellCounts) -> tuple[Ints, Counts]:
    """The E step."""
    return answers.counts(answers.posterior(logs))


def keys(shard: Shard) -> Ints:
    """(answers,) each answer's cell, numbered among all pairs of annotator and class."""
    return shard.annotator.astype(np.intp) * len(shard.task.sets) + shard.choice


def used_keys(shard: Shard) -> Bools:
    used = np.zeros(shard.task.n_annotators * len(shard.task.sets), bool)
    used[keys(shard)] = True
    return used


def count_cells(study_keys: Ints, shard: Shard, weights: Floats | None = None) -> CellCounts:
    """A shard that lacks most of the study's cells gets no columns for them, so other annotators cost it nothing."""
    used = used_keys(shard)
    if 2 * np.count_nonzero(used) > len(study_keys):
        used[study_keys] = True
    columns = (np.cumsum(used, dtype=np.int32) - 1).take(keys(shard))
    own = np.flatnonzero(used)
    weights = np.ones(shard.n_answers, np.float32) if weights is None else weights
    answers = csr_array((weights, columns, shard.starts.copy()), shape=(shard.n_items, len(own)), dtype=np.float32)
    answers.sum_duplicates()
    voters = np.rint(answers @ np.ones(len(own), np.float32))
    cells, given = np.searchsorted(study_keys, own).astype(np.int32), narrow(own % len(shard.task.sets))
    ordered = answers.tocsc() if len(own) > shard.n_items else answers
    return CellCounts(ordered, cells, given, voters, voters > 0, shard.known, len(shard.task.sets))


def softmax(scores: Floats) -> Floats:
    """(states, items) log odds to probabilities, in place."""
    scores -= scores.max(0)
    np.exp(np.maximum(scores, LOWEST_LOG, out=scores), out=scores)
    scores /= scores.sum(0)
    return scores


def likeliest_class(task: Task, posterior: Floats) -> Estimate:
    shares = posterior[task.sets.argmax(0)].T
    return Estimate(shares, *leader(shares, task))
