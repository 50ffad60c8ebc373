"""A shard's answers in pieces small enough to stay in the processor's cache.

Arrays in this package have labels first, (labels, answers) or (labels, items), which is numpy's fast way round.
Counts and precisions have one row, or a row for each label where ratings have gaps.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from itertools import pairwise
from typing import NamedTuple, Self, TypeVar

import numpy as np

from descant.answers import Bools, Floats, Ints, Shard, Task
from descant.engine import Parts, add

T = TypeVar("T")
BLOCK_CELLS = 300_000
TINY = 1e-9


@dataclass(frozen=True, eq=False)
class Block:
    """Consecutive items and their answers."""

    items: slice
    counts: Ints  # (items,)
    annotator: Ints  # (answers,)
    values: Floats  # (labels, answers) distances from the overall mean; 0 where not rated
    seen: Floats  # 1 where rated

    def by_item(self, rows: Floats) -> Floats:
        """(rows, answers) summed to (rows, items)."""
        answered = self.counts > 0
        sums: Floats = np.add.reduceat(rows, (self.counts.cumsum() - self.counts)[answered], axis=1)
        if answered.all():
            return sums
        padded = np.zeros((len(rows), len(answered)), rows.dtype)
        padded[:, answered] = sums
        return padded

    def spread(self, rows: Floats) -> Floats:
        """(rows, items) copied to (rows, answers)."""
        return rows.repeat(self.counts, axis=-1)

    def others(self, rows: Floats) -> Floats:
        """For each answer, the sum over its item's other answers."""
        return self.spread(self.by_item(rows)) - rows

    def only(self, chosen: Bools) -> "Block":
        counts = self.by_item(chosen[None].astype(np.int32))[0]
        values, seen = (rows.compress(chosen, axis=1) for rows in (self.values, self.seen))
        return Block(self.items, counts, self.annotator[chosen], values, seen)

    def masked(self, rows: Floats) -> Floats:
        return rows if len(self.seen) == 1 else rows * self.seen


def add_by(totals: Floats, codes: Ints, rows: Floats) -> None:
    """Add each column of `rows` to the column of `totals` that its code names."""
    for total, row in zip(totals, rows, strict=True):
        np.add.at(total, codes, row.astype(total.dtype))


def dot(first: Floats, second: Floats) -> Floats:
    """The product of each pair of columns."""
    products: Floats = np.einsum("ka,ka->a", first, second)
    return products


class Survey(NamedTuple):
    """What one look at the answers shows. It puts every label on a scale from 0 to 1."""

    low: Floats  # (labels, 1)
    span: Floats
    mean: Floats  # on the scale from 0 to 1
    rated: bool
    gaps: bool  # some answers leave some labels unrated
    workload: Floats  # (annotators,) answers

    @classmethod
    def of(cls, shards: Parts[Shard], task: Task) -> Self:
        low, span = np.zeros((task.n_labels, 1), np.float32), np.ones((task.n_labels, 1), np.float32)
        if rated := task.kind == "ratings":
            ends = np.concatenate(list(shards.each(extremes)))
            low = np.nan_to_num(np.fmin.reduce(ends))[:, None]
            span = np.nan_to_num(np.fmax.reduce(ends))[:, None] - low
        uncentred = cls(low, span, 0 * low, rated, rated, np.zeros(0))
        total, count, gaps, workload = shards.total(partial(census, uncentred))
        mean = (total + TINY / task.n_labels) / (count + TINY)
        return cls(low, span, mean.astype(np.float32), rated, bool(gaps), workload.astype(np.float32))

    def blocks(self, shard: Shard) -> Iterator[Block]:
        """At least one block, even of a shard with no answers."""
        starts, counts = shard.starts, shard.counts
        cells = (starts + np.arange(len(starts))) * len(self.mean)
        cuts = np.flatnonzero(np.diff(cells[:-1] // BLOCK_CELLS)) + 1
        for first, last in pairwise([0, *cuts.tolist(), shard.n_items]):
            answers = slice(starts[first], starts[last])
            if shard.values is None:
                values = shard.task.sets.take(shard.choice[answers], axis=0).T.astype(np.float32, order="C")
            else:
                values = (shard.values[answers].T.astype(np.float32, order="C") - self.low) / (self.span + TINY)
            values -= self.mean
            seen = np.ones_like(values[:1])
            if self.gaps:
                values, seen = np.nan_to_num(values), np.isfinite(values).astype(np.float32)
            yield Block(slice(first, last), counts[first:last], shard.annotator[answers].astype(np.intp), values, seen)

    def total(self, statistics: Callable[[Block], T], shard: Shard) -> T:
        return reduce(add, map(statistics, self.blocks(shard)))


def extremes(shard: Shard) -> Floats:
    """(2, labels) the lowest and the highest rating; NaN for none."""
    return np.array([end.reduce(shard.vectors(), initial=np.nan) for end in (np.fmin, np.fmax)])


def census(survey: Survey, shard: Shard) -> tuple[Floats, Floats, int, Ints]:
    def sums(block: Block) -> tuple[Floats, Floats, int]:
        weight = block.spread(1 / (block.counts + 2.0))[:, None]  # no item outweighs the rest
        return block.values @ weight, block.seen @ weight, int((block.seen == 0).sum())

    return *survey.total(sums, shard), np.bincount(shard.annotator, minlength=shard.task.n_annotators)
