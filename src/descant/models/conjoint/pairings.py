"""The cells (true set, annotator, answer) that lines bring about: each answer, paired with each candidate of its line.

A shard is worked on in passages of consecutive lines, so that even one long document uses the cache and all cores.
"""

from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from operator import itemgetter, matmul
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from descant.core.arrays import Bools, Floats, Ints, changes
from descant.core.errors import InputError, option
from descant.core.shard import Shard, Task
from descant.core.threads import in_parallel
from descant.engine import InMemory, Parts
from descant.models.conjoint.bias import CellBlock, into_blocks, to_log_chances, varied_cells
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
    blocks: list[CellBlock]

    def evidence(self, expected: Parts[Floats]) -> Parts[Floats]:
        """(candidates,) the log chance of the line's answers, were the candidate true and bias as `expected` has it."""
        tables = list(self.passages.each(expected_counts, expected))
        to_log_chances(self.blocks, list(chain.from_iterable(tables)))
        return self.passages.map(summed, InMemory(tables))


def find_pairings(shards: Parts[Shard], givens: Parts[Candidates], task: Task) -> Pairings:
    lines, pairs = shards.total(lines_and_pairs, givens)
    # Someone who answered one line has the same bias whichever of its candidates is true.
    returning, n_sets = lines > 1, len(task.sets)
    possible = task.n_annotators * n_sets**2
    if min(pairs[returning].sum(), possible) > MOST_PAIRS or possible >= 2**63:
        raise too_varied(int(pairs[returning].sum()))
    found = shards.map(partial(shard_cells, returning), givens)
    passages, keys = found.map(itemgetter(0)), list(chain.from_iterable(found.each(itemgetter(1))))
    del found  # the keys outweigh all else, and are never held twice
    varied = varied_cells(keys, n_sets)

    def thin(n: int) -> None:
        keys[n] = keys[n].compress(varied[n])

    list(in_parallel(thin, range(len(keys))))
    blocks, marks = into_blocks(keys, n_sets), iter(varied)
    keys.clear()
    return Pairings(passages.map(keep_cells, InMemory(list(islice(marks, n)) for n in passages.each(len))), blocks)


def too_varied(pairs: int) -> InputError:
    return InputError(
        f"ol, ec and ec+ pair each answer with every distinct answer to its item. That makes {pairs:,} pairs here, "
        f"and they hold at most {MOST_PAIRS:,}. Use {option('model', 'crowd')} or mv."
    )


def lines_and_pairs(shard: Shard, given: Candidates) -> tuple[Ints, Floats]:
    """(annotators,) how many lines each answered, and how many pairs of an answer and a candidate that makes."""
    n = shard.task.n_annotators
    distinct = changes(shard.item, shard.annotator, shard.choice)
    pairs = np.bincount(shard.annotator[distinct], np.diff(given.starts).take(shard.item[distinct]), n)
    return np.bincount(shard.annotator[changes(shard.item, shard.annotator)], minlength=n), pairs.astype(float)


def shard_cells(returning: Bools, shard: Shard, given: Candidates) -> tuple[list[Passage], list[Ints]]:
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
        distinct, cell = np.unique(narrow(keys), return_inverse=True)
        own = (starts[first : last + 1] - starts[first]).astype(np.int32)
        counts = csr_array((repeats.take(reply), cell.astype(np.int32), own), (last - first, len(distinct)))
        return counts, distinct.astype(np.int64)

    edges = np.linspace(0, len(given.item), n_passages + 1, dtype=int).tolist()
    passages, keys = zip(*in_parallel(passage, edges[:-1], edges[1:]), strict=True)
    return list(passages), list(keys)


def keep_cells(passages: list[Passage], varied: list[Bools]) -> list[Passage]:
    def columns(passage: Any, chosen: Bools) -> Passage:
        kept: Passage = passage[:, np.flatnonzero(chosen)]
        if kept.data.max(initial=0) == 1:  # where nobody repeats an answer, the counts take no room
            kept.data = np.broadcast_to(kept.data[0], kept.nnz)
        return kept

    return list(in_parallel(columns, passages, varied))


def expected_counts(passages: list[Passage], expected: Floats) -> list[Floats]:
    chances = np.split(expected, np.cumsum([passage.shape[0] for passage in passages])[:-1])
    return list(in_parallel(matmul, [passage.T for passage in passages], chances))


def summed(passages: list[Passage], log_chances: list[Floats]) -> Floats:
    return np.concatenate(list(in_parallel(matmul, passages, log_chances)))
