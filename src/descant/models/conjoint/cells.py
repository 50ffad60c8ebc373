"""The cells (true set, annotator, answer) that a shard's lines bring about: each answer, paired with each candidate."""

from functools import partial
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from descant.answers import Bools, Floats, Ints, Shard, Task
from descant.engine import Parts
from descant.errors import InputError
from descant.models.conjoint.ragged import changes, narrow, spread
from descant.models.vote import Candidates
from descant.sorting import number

MOST_PAIRS = 200_000_000

# (candidates, the shard's cells) how many of the line's answers fall in the cell if the candidate is true.
Pairs: TypeAlias = "csr_array[Any]"


def find_cells(shards: Parts[Shard], givens: Parts[Candidates], task: Task) -> tuple[Parts[Pairs], list[Ints]]:
    """Each shard's pairs, and its cells' keys in ascending order. A key's last digit, in base `sets`, is the answer."""
    lines, pairs = shards.total(workloads, givens)
    # Someone who answered one line has the same bias whichever of its candidates is true.
    returning = lines > 1
    possible = task.n_annotators * len(task.sets) ** 2
    if min(pairs[returning].sum(), possible) > MOST_PAIRS or possible >= 2**63:
        raise too_varied(int(pairs[returning].sum()))
    found = shards.map(partial(shard_cells, returning), givens)
    return found.map(itemgetter(0)), list(found.each(itemgetter(1)))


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


def shard_cells(returning: Bools, shard: Shard, given: Candidates) -> tuple[Pairs, Ints]:
    n_sets = len(shard.task.sets)
    shard = shard.keep(returning[shard.annotator])
    first = np.flatnonzero(changes(shard.item, shard.annotator, shard.choice))
    repeats, replies = narrow(np.diff(first, append=shard.n_answers)), shard.keep(first)
    lengths = replies.counts.take(given.item)
    if lengths.sum() > MOST_PAIRS:
        raise too_varied(lengths.sum())
    reply = spread(replies.starts, given.item)[1]
    keys = (replies.annotator.astype(np.int64) * n_sets + replies.choice).take(reply)
    repeats = repeats.take(reply) if len(first) < shard.n_answers else np.broadcast_to(np.uint8(1), len(reply))
    del reply
    keys += np.repeat(given.choice.astype(np.int64) * (shard.task.n_annotators * n_sets), lengths)
    cell, distinct = number(keys)
    starts = np.concatenate([[0], np.cumsum(lengths)], dtype=np.int32, casting="unsafe")
    return csr_array((repeats, cell, starts), (len(given.item), len(distinct))), distinct
