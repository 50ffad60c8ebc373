"""The cells (true set, annotator, answer) that lines bring about: each answer, paired with each candidate of its line.

A shard is worked on in passages of consecutive lines, so that even one long document uses the cache and all cores.
"""

from dataclasses import dataclass
from functools import partial
from operator import itemgetter, matmul
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from descant.core.arrays import Bools, Floats, Ints
from descant.core.errors import InputError, option
from descant.core.shard import Shard, Task
from descant.core.sorting import changes, number
from descant.core.threads import in_parallel
from descant.engine import InMemory, Parts
from descant.models.ragged import expand_rows, narrow
from descant.models.whole_sets import Candidates

MOST_PAIRS = 200_000_000
PASSAGE_ANSWERS = 200_000

# (candidates, the passage's cells) how many of the line's answers fall in the cell if the candidate is true.
Passage: TypeAlias = "csr_array[Any]"


@dataclass(frozen=True, eq=False)
class Pairings:
    """The study's cells, but for those that cannot favour one candidate over another."""

    passages: Parts[list[Passage]]
    cells: Parts[Ints]  # of each column of a shard's passages; these stay in memory
    row: Ints  # (cells,) a row is a true set and an annotator

    def evidence(self, expected: Parts[Floats]) -> Parts[Floats]:
        """(candidates,) the log chance of the line's answers, were the candidate true and bias as `expected` has it."""
        totals = np.zeros(len(self.row))
        for cells, counts in zip(self.cells, self.passages.each(expected_counts, expected), strict=True):
            np.add.at(totals, cells, counts)
        totals /= np.bincount(self.row, totals).take(self.row)
        return self.passages.map(summed, self.cells.map(np.log(totals, out=totals).take))


def by_shard(passages: Parts[list[Passage]], columns: NDArray[Any]) -> Parts[NDArray[Any]]:
    """Deals out a value for each column of every passage."""
    widths = list(passages.each(lambda own: sum(passage.shape[1] for passage in own)))
    return InMemory(np.split(columns, np.cumsum(widths)[:-1]))


def by_passage(passages: list[Passage], values: NDArray[Any], axis: int) -> list[NDArray[Any]]:
    """Deals out a value for each row or column of a shard's passages."""
    return np.split(values, np.cumsum([passage.shape[axis] for passage in passages])[:-1])


def find_pairings(shards: Parts[Shard], givens: Parts[Candidates], task: Task) -> Pairings:
    lines, pairs = shards.total(workloads, givens)
    # Someone who answered one line has the same bias whichever of its candidates is true.
    returning, n_sets = lines > 1, len(task.sets)
    possible = task.n_annotators * n_sets**2
    if min(pairs[returning].sum(), possible) > MOST_PAIRS or possible >= 2**63:
        raise too_varied(int(pairs[returning].sum()))
    found = shards.map(partial(shard_cells, returning), givens)
    passages, (cell, keys) = found.map(itemgetter(0)), number(np.concatenate(list(found.each(itemgetter(1)))))
    # Where a person gave only one answer under a true set, its chance is always 1.
    begins = changes(keys // n_sets)
    varied = ~(begins & np.roll(begins, -1))
    kept = varied.take(cell)
    cell = (np.cumsum(varied) - 1).take(cell[kept])
    passages = passages.map(only, by_shard(passages, kept))
    return Pairings(passages, by_shard(passages, cell), np.cumsum(begins[varied]) - 1)


def too_varied(pairs: int) -> InputError:
    return InputError(
        f"ol, ec and ec+ pair each answer with every distinct answer to its item. That makes {pairs:,} pairs here, "
        f"and they hold at most {MOST_PAIRS:,}. Use {option('model', 'crowd')} or mv."
    )


def workloads(shard: Shard, given: Candidates) -> tuple[Ints, Floats]:
    """(annotators,) how many lines each answered, and how many pairs of an answer and a candidate that makes."""
    n = shard.task.n_annotators
    distinct = changes(shard.item, shard.annotator, shard.choice)
    pairs = np.bincount(shard.annotator[distinct], np.diff(given.starts).take(shard.item[distinct]), n)
    return np.bincount(shard.annotator[changes(shard.item, shard.annotator)], minlength=n), pairs.astype(float)


def shard_cells(returning: Bools, shard: Shard, given: Candidates) -> tuple[list[Passage], Ints]:
    """Each passage, and its cells' keys in ascending order. A key's last digit, in base `sets`, is the answer."""
    n_sets, n_passages = len(shard.task.sets), max(round(shard.n_answers / PASSAGE_ANSWERS), 1)
    shard = shard.keep(returning[shard.annotator])
    first = np.flatnonzero(changes(shard.item, shard.annotator, shard.choice))
    repeats, replies = narrow(np.diff(first, append=shard.n_answers)), shard.keep(first)
    reply_keys = replies.annotator.astype(np.int64) * n_sets + replies.choice
    starts = np.concatenate([[0], np.cumsum(replies.counts.take(given.item))])
    if starts[-1] > MOST_PAIRS:
        raise too_varied(starts[-1])

    def passage(first: int, last: int) -> tuple[Passage, Ints]:
        candidate, reply = expand_rows(replies.starts, given.item[first:last])
        keys = (given.choice[first:last].astype(np.int64) * (shard.task.n_annotators * n_sets)).take(candidate)
        keys += reply_keys.take(reply)
        cell, distinct = number(keys)
        own = (starts[first : last + 1] - starts[first]).astype(np.int32)
        return csr_array((repeats.take(reply), cell, own), (last - first, len(distinct))), distinct

    edges = np.linspace(0, len(given.item), n_passages + 1, dtype=int).tolist()
    passages, keys = zip(*in_parallel(passage, edges[:-1], edges[1:]), strict=True)
    return list(passages), np.concatenate(keys)


def only(passages: list[Passage], kept: Bools) -> list[Passage]:
    return list(in_parallel(lambda passage, own: passage[:, own], passages, by_passage(passages, kept, 1)))


def expected_counts(passages: list[Passage], expected: Floats) -> Floats:
    return np.concatenate(list(in_parallel(matmul, by_passage(passages, expected, 0), passages)))


def summed(passages: list[Passage], log_chances: Floats) -> Floats:
    return np.concatenate(list(in_parallel(matmul, passages, by_passage(passages, log_chances, 1))))
