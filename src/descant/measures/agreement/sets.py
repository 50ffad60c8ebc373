"""Distances between sets of labels, summed over all pairs without a table of all pairs."""

from collections.abc import Callable
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descant.core.arrays import Bools, Floats, Ints

# From the sizes of two sets and of their intersection to one minus their distance.
Similarity = Callable[[Ints, Ints, Ints], Floats]

PAIRS_AT_ONCE = 1 << 19
# Counting by subsets adds terms of both signs, and past this size rounding would show.
LARGEST_COUNTED_SET = 14
MOST_SUBSETS = 2_000_000
# Counting one subset takes about as long as comparing this many pairs.
PAIRS_PER_SUBSET = 25


def nominal(first: Ints, second: Ints, common: Ints) -> Floats:
    return np.where((first == common) & (second == common), 1.0, 0.0)


def jaccard(first: Ints, second: Ints, common: Ints) -> Floats:
    union = first + second - common
    return np.where(union == 0, 1.0, common / np.maximum(union, 1))


def masi(first: Ints, second: Ints, common: Ints) -> Floats:
    """Jaccard, times 1 for equal sets, 2/3 when one holds the other, and 1/3 otherwise (Passonneau 2006)."""
    thirds: Floats = 1.0 + (first == common) + (second == common)
    return jaccard(first, second, common) * thirds / 3


SIMILARITIES: dict[str, Similarity] = {"nominal": nominal, "jaccard": jaccard, "masi": masi}


def as_bits(sets: Bools) -> NDArray[np.uint64]:
    """(sets, words) with one bit for each label."""
    padded = np.pad(sets, ((0, 0), (0, -sets.shape[1] % 64)))
    return np.ascontiguousarray(np.packbits(padded, axis=1, bitorder="little")).view("<u8")


def shared(first: NDArray[np.uint64], second: NDArray[np.uint64]) -> Ints:
    """How many labels sets, given as bits, have in common."""
    common: Ints = np.bitwise_count(first & second).sum(axis=-1, dtype=np.int32)
    return common


def total_similarity(sets: Bools, counts: NDArray[Any], similarity: Similarity) -> Floats:
    """(sets,) each of these distinct sets' similarity to all answers, when set s was given counts[s] times."""
    if similarity is nominal:
        return counts.astype(float)
    words, sizes = as_bits(sets), sets.sum(axis=1)
    small = sizes <= _largest_to_count(sizes, sets.shape[1])
    totals = np.zeros(len(sets))
    if small.any():
        totals[small] = _by_subsets(words[small, 0], counts[small], similarity)
    # The rest meet every set, a few rows at a time.
    ticks, step = sets.astype(np.float32), max(1, PAIRS_AT_ONCE // len(sets))
    span = np.arange(sizes.max() + 1)
    offsets = sizes * len(span)
    for size in np.unique(sizes[~small]):
        table, rows = similarity(size, span[:, None], span).ravel(), np.flatnonzero(sizes == size)
        for block in np.split(rows, range(step, len(rows), step)):
            alike = table.take((ticks[block] @ ticks.T).astype(np.intp) + offsets)
            totals[block] = alike @ counts
            totals += small * (counts[block] @ alike)
    return totals


def _largest_to_count(sizes: Ints, n_labels: int) -> int:
    """The size up to which counting subsets is cheaper than comparing pairs; -1 for none."""
    if n_labels > 64:
        return -1
    of_size = np.bincount(sizes)[: LARGEST_COUNTED_SET + 1]
    span = np.arange(len(of_size))
    subsets = np.minimum(np.cumsum(of_size * 2.0**span), np.cumsum([float(comb(n_labels, n)) for n in span]))
    cost = PAIRS_PER_SUBSET * subsets + (len(sizes) - np.cumsum(of_size)) * len(sizes)
    return int(np.argmin(np.r_[len(sizes) ** 2, np.where(subsets > MOST_SUBSETS, np.inf, cost)])) - 1


def _by_subsets(masks: NDArray[np.uint64], counts: NDArray[Any], similarity: Similarity) -> Floats:
    """Total similarities in time that grows with the number of subsets, not of pairs.

    By Newton's formula, f(size of the intersection) is the sum, over the intersection's subsets, of f's forward
    difference of that subset's size. So it is enough to know how many answers of each size contain each subset.
    """
    used = np.bitwise_or.reduce(masks)
    bits = [bit for bit in np.uint64(1) << np.arange(64, dtype=np.uint64) if used & bit]
    subsets = np.sort(masks)
    for bit in bits:
        merged = np.sort(np.concatenate([subsets, subsets[subsets & bit > 0] ^ bit]), kind="stable")
        subsets = merged[np.r_[True, merged[1:] != merged[:-1]]]
    holders = [np.flatnonzero(subsets & bit) for bit in bits]
    steps = [(rows, np.searchsorted(subsets, subsets[rows] ^ bit)) for rows, bit in zip(holders, bits, strict=True)]

    own, sizes = np.searchsorted(subsets, masks), np.bitwise_count(masks)
    span = np.arange(sizes.max() + 1)
    sums = np.zeros((len(subsets), len(span)))
    sums[own, sizes] = counts
    for with_label, without in steps:
        sums[without] += sums[with_label]
    table, depths = similarity(span[:, None, None], span[:, None], span), np.bitwise_count(subsets)
    for depth in span:
        rows = np.flatnonzero(depths == depth)
        sums[rows] = sums[rows] @ np.diff(table, depth)[:, :, 0]
    for with_label, without in steps:
        sums[with_label] += sums[without]
    return sums[own, sizes]
