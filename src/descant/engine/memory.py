"""Shards in this process, worked on by one thread for each core."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from descant.engine.parts import Parts, T, T_co, in_order

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(CORES)


# A forked child inherits the pool but none of its threads.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=threads.cache_clear)


def in_parallel(function: Callable[..., T], *arguments: Iterable[Any]) -> Iterator[T]:
    """Like `map`, on every core."""
    return in_order((threads().submit(function, *values) for values in zip(*arguments, strict=True)), 2 * CORES)


class InMemory(Parts[T_co]):
    def __init__(self, values: Iterable[T_co]) -> None:
        self.values = list(values)

    def __len__(self) -> int:
        return len(self.values)

    def part(self, n: int) -> T_co:
        return self.values[n]

    def map(self, function: Callable[..., T], *others: Parts[Any]) -> Parts[T]:
        return InMemory(self.each(function, *others))

    def each(self, function: Callable[..., T], *others: Parts[Any]) -> Iterator[T]:
        return (map if len(self.values) == 1 else in_parallel)(function, self.values, *others)

    def __iter__(self) -> Iterator[T_co]:
        return iter(self.values)
