"""Sorts of long integer arrays that are quicker than numpy's plain calls."""

import numpy as np

from descant.core.arrays import Bools, Ints
from descant.core.threads import in_parallel

LONG = 2**19


def sort_in_place(numbers: Ints) -> None:
    """A long array is parted at its median, and its halves are sorted side by side."""
    if len(numbers) < LONG:
        numbers.sort()
        return
    numbers.partition(middle := len(numbers) // 2)
    list(in_parallel(np.ndarray.sort, (numbers[:middle], numbers[middle:])))


def sorting_order(keys: Ints) -> Ints:
    """`argsort` for int64 keys of 0 or more. Where there is room, each key carries its index through a plain sort."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)) >> (63 - bits):
        return np.argsort(keys)
    packed = keys << bits
    packed |= np.arange(len(keys))
    sort_in_place(packed)
    packed &= (1 << bits) - 1
    return packed


def changes(*columns: Ints) -> Bools:
    """Where a run of equal rows begins."""
    begins = np.ones(len(columns[0]), bool)
    begins[1:] = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
    return begins


def number(keys: Ints) -> tuple[Ints, Ints]:
    """Each int64 key's int32 place among the distinct keys, and those in ascending order. The keys are overwritten."""
    order, place = sorting_order(keys), np.empty(len(keys), np.int32)
    keys[:] = keys.take(order)
    begins = changes(keys)
    place[order] = np.cumsum(begins, dtype=np.int32) - 1
    return place, keys.compress(begins)
