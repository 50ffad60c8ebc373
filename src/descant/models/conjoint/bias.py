"""Annotator bias: how often a person answers one set when another is true.

Only the cells (true set, annotator, answer) that some line brings about are kept: each answer, paired with each
candidate of its line.
"""

from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from descant.answers import Bools, Floats, Ints, Shard, Task
from descant.engine import Parts
from descant.engine.memory import in_parallel
from descant.errors import InputError
from descant.models.conjoint.ragged import changes, find, spread
from descant.models.vote import Candidates
from descant.sorting import sort_in_place, sorting_order

MOST_PAIRS = 200_000_000
BLOCK_CELLS = 2**17


class Cells(NamedTuple):
    """A shard's cells."""

    counts: csr_array  # (candidates, cells): how many of the line's answers fall in the cell if the candidate is true
    place: Ints  # (cells,) at first a cell's key, and then its place among the whole study's cells


@dataclass(frozen=True, eq=False)
class Bias:
    cells: Parts[Cells]
    # (study's cells,) numbers the cell's annotator and true set, in ascending order.
    row: Ints

    def log_chances(self, counts: Floats) -> Floats:
        """(study's cells,) log P(answer | annotator, true set), written over each cell's expected count."""

        def normalise(first: int, last: int) -> None:
            row, block = self.row[first:last] - self.row[first], counts[first:last]
            block /= np.bincount(row, block).take(row)
            np.log(block, out=block)

        # Whole rows, few enough to stay in the processor's cache.
        edges = [*np.unique(np.searchsorted(self.row, self.row[::BLOCK_CELLS])), len(counts)]
        list(in_parallel(normalise, edges[:-1], edges[1:]))
        return counts


def index_cells(shards: Parts[Shard], givens: Parts[Candidates], task: Task) -> Bias:
    """Find the study's cells, but for those that cannot favour one candidate over another."""
    n_sets = len(task.sets)
    lines, pairs = shards.total(workloads, givens)
    # Someone who answered one line has the same bias whichever of its candidates is true.
    returning = lines > 1
    possible = task.n_annotators * n_sets**2
    if min(pairs[returning].sum(), possible) > MOST_PAIRS or possible >= 2**63:
        raise too_varied(int(pairs[returning].sum()))
    keyed = shards.map(partial(shard_cells, returning), givens)
    keys = np.concatenate(list(keyed.each(attrgetter("place"))))
    sort_in_place(keys)
    keys = keys[changes(keys)]
    # Where a person gave only one answer under a true set, its chance is always 1.
    begins = changes(keys // n_sets)
    varied = ~(begins & np.roll(begins, -1))
    return Bias(keyed.map(partial(locate, keys[varied])), np.cumsum(begins[varied]) - 1)


def too_varied(pairs: int) -> InputError:
    return InputError(
        f"ol, ec and ec+ pair each answer with every distinct answer to its item. That makes {pairs:,} pairs here, "
        f"and they hold at most {MOST_PAIRS:,}. Use --model crowd or mv."
    )


def workloads(shard: Shard, given: Candidates) -> tuple[Ints, Floats]:
    """(annotators,) how many lines each answered, and how many pairs of an answer and a candidate that makes."""
    n = shard.task.n_annotators
    distinct = changes(shard.item, shard.annotator, shard.choice)
    pairs = np.bincount(shard.annotator[distinct], np.diff(given.starts).take(shard.item[distinct]), n)
    return np.bincount(shard.annotator[changes(shard.item, shard.annotator)], minlength=n), pairs.astype(float)


def shard_cells(returning: Bools, shard: Shard, given: Candidates) -> Cells:
    n_sets = len(shard.task.sets)
    shard = shard.keep(returning[shard.annotator])
    first = np.flatnonzero(changes(shard.item, shard.annotator, shard.choice))
    repeats, replies = np.diff(first, append=shard.n_answers).astype(float), shard.keep(first)
    starts = np.concatenate([[0], np.cumsum(replies.counts.take(given.item))])
    if starts[-1] > MOST_PAIRS:
        raise too_varied(starts[-1])
    candidate, reply = spread(replies.starts, given.item)
    keys = (replies.annotator.astype(np.int64) * n_sets + replies.choice).take(reply)
    keys += (given.choice * (shard.task.n_annotators * n_sets)).take(candidate)
    del candidate
    order = sorting_order(keys)
    begins, cell = changes(keys := keys.take(order)), np.empty(len(keys), np.int32)
    cell[order] = np.cumsum(begins, dtype=np.int32) - 1
    keys, index = keys[begins], (cell, starts.astype(np.int32))
    return Cells(csr_array((repeats.take(reply), *index), (len(given.item), len(keys))), keys)


def locate(keys: Ints, cells: Cells) -> Cells:
    found, place = find(keys, cells.place)
    return Cells(csr_array(cells.counts[:, found]), place)
