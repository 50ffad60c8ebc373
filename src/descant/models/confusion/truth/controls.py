"""What answers to controls add to annotators' records. They show how people answer, not how common the classes are."""

import numpy as np

from descant.core.arrays import Ints
from descant.core.shard import Task
from descant.models.confusion.cell_counts import Counts
from descant.models.confusion.matrices import Cells
from descant.models.confusion.truth.learning import DIFFICULTIES
from descant.models.contract import ControlAnswers


def control_keys(task: Task, controls: ControlAnswers | None) -> tuple[Ints, Ints]:
    """The cell's key and the right class of each control answer that is a single choice, as its key is."""
    if controls is None:
        return np.zeros(0, int), np.zeros(0, int)
    single, row = (controls.given.sum(1) == 1) & (controls.right.sum(1) == 1), task.sets.argmax(0)
    given, right = (row[ticks[single].argmax(1)] for ticks in (controls.given, controls.right))
    return controls.annotator[single].astype(np.intp) * len(task.sets) + given, right


def control_counts(cells: Cells, keys: Ints, right: Ints, real: Counts) -> tuple[Ints, Counts]:
    """The controls as one more shard, shared evenly between hard and easy.

    Controls are usually far easier than real items, and at face value would make everyone look infallible. So a pass
    counts only as much as leaves the crowd no more accurate on controls than it is in the `real` counts.
    """
    cell = np.searchsorted(cells.keys, keys)
    passed, hits = cells.given[cell] == right, real.answers.take(cells.diagonal).sum()
    odds = (hits + 2) / (real.answers.sum() - hits + 1)
    pass_weight = min(odds * (~passed).sum() / max(passed.sum(), 1), 1)
    met, row = np.unique(cell, return_inverse=True)
    half = np.zeros((len(met), cells.n_states // DIFFICULTIES))
    np.add.at(half, (row, right), np.where(passed, pass_weight, 1) / DIFFICULTIES)
    answers = np.tile(half, DIFFICULTIES)
    return met, Counts(answers, np.zeros(cells.n_states), answers.sum(0) / DIFFICULTIES)
