"""Annotator bias: how often a person answers one set when another is true.

No table of the whole study is built. Each passage counts its own cells, and gets back the chances of those cells. In
between, the counts meet in blocks that stay in the processor's cache, so a large study is no slower per answer.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from descant.core.arrays import Bools, Floats, Ints, changes
from descant.core.threads import in_parallel
from descant.models.ragged import narrow

T = TypeVar("T")

# So few entries can number their cells in 16 bits.
BLOCK_CELLS = 60_000
SAMPLE_EVERY = 64


class CellBlock(NamedTuple):
    """All cells of some rows. A row is a true set and an annotator."""

    edges: Ints  # (2, passages) where the block begins and ends among each passage's cells
    cell: Ints  # of each entry between those edges
    begins: Bools  # (cells,) the first of each row


def find_block(keys: list[Ints], n_sets: int, edges: Ints) -> CellBlock:
    distinct, cell = np.unique(np.concatenate(pieces(keys, edges)), return_inverse=True)
    return CellBlock(edges, narrow(cell), changes(distinct // n_sets))


def pieces(arrays: Sequence[NDArray[Any]], edges: Ints) -> list[NDArray[Any]]:
    return [array[first:last] for array, first, last in zip(arrays, *edges.tolist(), strict=True)]


def hand_back(joined: NDArray[Any], own: list[NDArray[Any]]) -> None:
    done = 0
    for piece in own:
        piece[:] = joined[done : (done := done + len(piece))]


def by_block(work: Callable[[CellBlock], T], keys: list[Ints], n_sets: int) -> list[T]:
    """From the keys of each passage's cells."""
    sample = np.sort(np.concatenate([own[::SAMPLE_EVERY] for own in keys]))
    lowest = np.unique(sample[:: BLOCK_CELLS // SAMPLE_EVERY] // n_sets) * n_sets
    cuts = np.array([np.append(np.searchsorted(own, lowest), len(own)) for own in keys]).T
    return list(in_parallel(lambda edges: work(find_block(keys, n_sets, edges)), np.stack([cuts[:-1], cuts[1:]], 1)))


def into_blocks(keys: list[Ints], n_sets: int) -> list[CellBlock]:
    return by_block(lambda block: block, keys, n_sets)


def varied_cells(keys: list[Ints], n_sets: int) -> list[Bools]:
    """Where a person gave only one answer under a true set, its chance is always 1. This marks the other cells."""
    varied = [np.empty(len(own), bool) for own in keys]

    def mark(block: CellBlock) -> None:
        alone = block.begins & np.roll(block.begins, -1)
        hand_back(~alone.take(block.cell), pieces(varied, block.edges))

    by_block(mark, keys, n_sets)
    return varied


def to_log_chances(blocks: list[CellBlock], counts: list[Floats]) -> None:
    """Writes log P(answer | annotator, true set) over the expected counts of each passage's cells."""
    list(in_parallel(partial(normalise, counts), blocks))


def normalise(counts: list[Floats], block: CellBlock) -> None:
    own, cell, row = pieces(counts, block.edges), block.cell.astype(np.intp), block.begins.astype(np.intp).cumsum()
    totals = np.bincount(cell, np.concatenate(own)).astype(float, copy=False)
    totals /= np.bincount(row, totals).take(row)
    hand_back(np.log(totals, out=totals).take(cell), own)
