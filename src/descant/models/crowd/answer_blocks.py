"""A shard's answers in pieces small enough to stay in the processor's cache.

Arrays in this package have labels first, (labels, answers) or (labels, items), which is numpy's fast way round.
Counts and precisions have one row, or a row for each label where ratings have gaps.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import pairwise
from typing import NamedTuple, Self, TypeVar

import numpy as np

from descant.core.arrays import Bools, Floats, Ints
from descant.core.shard import Shard, Task
from descant.engine import Parts, add
from descant.models.crowd import constants

T = TypeVar("T")
BLOCK_CELLS = 200_000
TINY = 1e-9


@dataclass(frozen=True, eq=False)
class Block:
    """Some items and their answers.

    Items with equally many answers form a batch, which lists every item's first answer, then every item's second, and
    so on. A sum over an item's answers is then a sum of a few long rows, which is eight times as fast as `reduceat`.
    """

    items: Ints
    batches: list[tuple[int, slice, slice]]  # answers to each item, the items, and the answers
    counts: Floats  # (items,)
    annotator: Ints  # (answers,)
    values: Floats  # (labels, answers) distances from the overall mean; 0 where not rated
    seen: Floats  # 1 where rated

    def by_item(self, rows: Floats | Bools) -> Floats:
        """(rows, answers) summed to (rows, items)."""
        sums = np.empty((len(rows), len(self.items)), np.float32)
        for count, items, answers in self.batches:
            rows[:, answers].reshape(len(rows), count, items.stop - items.start).sum(1, out=sums[:, items])
        return sums

    def by_answer(self, rows: Floats | Bools) -> Floats:
        """(..., items) copied to (..., answers)."""
        copies = np.empty((*rows.shape[:-1], len(self.annotator)), np.float32)
        for count, items, answers in self.batches:
            copies[..., answers].reshape(*rows.shape[:-1], count, items.stop - items.start)[:] = rows[..., None, items]
        return copies

    def others(self, rows: Floats | Bools) -> Floats:
        """For each answer, the sum over its item's other answers."""
        sums = self.by_answer(self.by_item(rows))
        sums -= rows
        return sums

    def with_gaps(self, fill: bool) -> Self:
        """Marks the NaNs as unrated, or fills each with the item's other ratings, shrunk by one average answer."""
        values, seen = np.nan_to_num(self.values), np.isfinite(self.values).astype(np.float32)
        if fill:
            return replace(
                self, values=values + (1 - seen) * self.by_answer(self.by_item(values) / (self.by_item(seen) + 1))
            )
        return replace(self, values=values, seen=seen)

    def inner(self, first: Floats, second: Floats) -> Floats:
        """Products with as many rows as `seen`: added up over the labels, unless there are gaps."""
        return dot(first, second)[None] if len(self.seen) == 1 else first * second

    def masked(self, rows: Floats) -> Floats:
        return rows if len(self.seen) == 1 else rows * self.seen


def dot(first: Floats, second: Floats) -> Floats:
    """The product of each pair of columns."""
    products: Floats = np.einsum("ka,ka->a", first, second)
    return products


def mean_weight(answers: Floats) -> Floats:
    """How much a mean of so many answers counts. It levels off, so that no item outweighs the rest."""
    return answers / (answers + constants.HALF_WEIGHT_ANSWERS)


def arrange(counts: Ints, starts: Ints) -> tuple[list[tuple[int, slice, slice]], Ints]:
    """The batches of items whose counts ascend, and their answers' places in the shard."""
    edges = [*np.flatnonzero(np.diff(counts, prepend=-1)).tolist(), len(counts)]
    batches, places, done = [], np.empty(counts.sum(), np.intp), 0
    for first, last in pairwise(edges):
        count = int(counts[first])
        answers = slice(done, done := done + count * (last - first))
        places[answers] = (np.arange(count)[:, None] + starts[first:last]).ravel()
        batches.append((count, slice(first, last), answers))
    return batches, places


class Marginals(NamedTuple):
    """The labels' scales and means, and the annotators' workloads. Its blocks have every label on 0 to 1."""

    tuning: constants.KindConstants
    low: Floats  # (labels, 1)
    span: Floats
    mean: Floats  # on the scale from 0 to 1
    gaps: bool  # many answers leave some labels unrated
    workload: Floats  # (annotators,) answers

    @property
    def count_rows(self) -> int:
        return len(self.mean) if self.gaps else 1

    @property
    def opposed(self) -> float:
        """The squared distance between two answers that are opposed."""
        return self.tuning.opposed + self.tuning.opposed_per_label * len(self.mean)

    def blocks(self, shard: Shard, only: Bools | None = None) -> Iterator[Block]:
        for block in self.raw_blocks(shard, only):
            yield block.with_gaps(fill=not self.gaps) if self.gaps or np.isnan(block.values.sum()) else block

    def raw_blocks(self, shard: Shard, only: Bools | None = None) -> Iterator[Block]:
        """At least one block, of all items or `only` some. A label not rated is NaN."""
        counts = shard.counts
        order = counts.astype(np.min_scalar_type(counts.max(initial=0))).argsort(kind="stable")
        order = order if only is None else order[only[order]]
        cells = (counts[order] + 1).cumsum() * len(self.mean)
        for items in np.split(order, np.flatnonzero(np.diff(cells // BLOCK_CELLS)) + 1):
            batches, answers = arrange(counts[items], shard.starts[items])
            values = self.centred(shard, answers)
            who = shard.annotator.take(answers).astype(np.intp)
            yield Block(items, batches, counts[items].astype(np.float32), who, values, np.ones_like(values[:1]))

    def centred(self, shard: Shard, answers: Ints) -> Floats:
        """(labels, answers) on the scale from 0 to 1, less the mean."""
        values = np.ascontiguousarray(shard.task.kind.vectors(shard, answers).T)
        values -= self.low
        values /= self.span
        values -= self.mean
        return values

    def total(self, statistics: Callable[[Block], T], shard: Shard, only: Bools | None = None) -> T:
        return reduce(add, map(statistics, self.blocks(shard, only)))


def marginal_sums(uncentred: Marginals, shard: Shard) -> tuple[Floats, Floats, Ints, Ints]:
    def sums(block: Block) -> tuple[Floats, Floats, Ints]:
        block = block.with_gaps(fill=False) if np.isnan(block.values.sum()) else block
        weight = block.by_answer(1 / (block.counts + constants.HALF_WEIGHT_ANSWERS))[:, None].astype(float)
        return block.values @ weight, block.seen @ weight, (block.seen == 0).sum(1)

    totals = reduce(add, map(sums, uncentred.raw_blocks(shard)))
    return *totals, np.bincount(shard.annotator, minlength=shard.task.n_annotators)


def extremes(shard: Shard) -> Floats:
    """(2, labels) the lowest and the highest rating; NaN for none."""
    return np.array([end.reduce(shard.vectors(), initial=np.nan) for end in (np.fmin, np.fmax)])


def label_ranges(shards: Parts[Shard], task: Task) -> Floats:
    """(2, labels) the ends of each scale. One that was only assumed may be far too wide, so its ratings bound it."""
    ends = np.array([(scale.low, scale.high) for scale in task.label_scales], np.float32).T
    if not task.scale_assumed:
        return ends
    seen = np.concatenate(list(shards.each(extremes)))
    low, high = np.fmin.reduce(seen), np.fmax.reduce(seen)
    return np.where(high > low, [low, high], ends)


def measure_marginals(shards: Parts[Shard], task: Task) -> Marginals:
    low, high = label_ranges(shards, task)[..., None]
    uncentred = Marginals(constants.BY_KIND[task.kind.name], low, high - low, 0 * low, False, np.zeros(0))
    total, count, missing, workload = shards.total(partial(marginal_sums, uncentred))
    return uncentred._replace(
        mean=((total + TINY / task.n_labels) / (count + TINY)).astype(np.float32),
        gaps=bool(missing.max() > constants.RARE_GAPS * workload.sum()),
        workload=workload.astype(np.float32),
    )
