"""Annotator bias: how often a person answers one set when another is true.

No table of the whole study is built. Each shard counts its own cells, and gets back the chances of those cells. In
between, the shards' counts meet in blocks that stay in the processor's cache, so a large study is no slower per answer.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from descant.answers import Floats, Ints
from descant.models.conjoint.ragged import changes, narrow
from descant.sorting import number
from descant.threads import in_parallel

Array = TypeVar("Array", Ints, Floats)

# Most blocks of this many entries can number their cells in 16 bits.
BLOCK_CELLS = 60_000
SAMPLE_EVERY = 64


class Block(NamedTuple):
    """All cells of some rows. A row is a true set and an annotator."""

    spans: list[slice]  # of each shard's cells
    cell: Ints  # of each entry in those spans
    lengths: Ints  # of the rows, in cells


def pieces(arrays: Sequence[Array], spans: list[slice]) -> list[Array]:
    return [array[span] for array, span in zip(arrays, spans, strict=True)]


def into_blocks(keys: list[Ints], n_sets: int) -> list[Block]:
    """From the keys of each shard's cells."""

    def block(firsts: Ints, lasts: Ints) -> Block:
        spans = list(map(slice, firsts.tolist(), lasts.tolist()))
        cell, distinct = number(np.concatenate(pieces(keys, spans)))
        rows = np.flatnonzero(changes(distinct // n_sets))
        return Block(spans, narrow(cell), narrow(np.diff(rows, append=len(distinct))))

    sample = np.sort(np.concatenate([own[::SAMPLE_EVERY] for own in keys]))
    lowest = np.unique(sample[:: BLOCK_CELLS // SAMPLE_EVERY] // n_sets) * n_sets
    edges = np.array([np.append(np.searchsorted(own, lowest), len(own)) for own in keys]).T
    return list(in_parallel(block, edges[:-1], edges[1:]))


def log_chances(blocks: list[Block], counts: list[Floats]) -> list[Floats]:
    """log P(answer | annotator, true set), written over the expected counts of each shard's cells."""
    list(in_parallel(partial(normalise, counts), blocks))
    return counts


def normalise(counts: list[Floats], block: Block) -> None:
    own, cell, lengths = pieces(counts, block.spans), block.cell.astype(np.intp), block.lengths.astype(np.intp)
    totals = np.bincount(cell, np.concatenate(own)).astype(float, copy=False)
    totals /= np.repeat(np.add.reduceat(totals, np.cumsum(lengths) - lengths), lengths)
    logs, done = np.log(totals, out=totals).take(cell), 0
    for piece in own:
        piece[:] = logs[done : (done := done + len(piece))]
