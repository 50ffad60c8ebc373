"""One thread for each core, shared by all of descant's work."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import current_thread
from typing import Any, Protocol, TypeVar

from descant.core.arrays import slices

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
BLOCK = 2**18
NAME = "descant-core"


@cache
def pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(CORES, NAME)


def stop_threads() -> None:
    """A thread that was just starting when Ctrl-C came is never told of the exit, which would wait for it."""
    pool().shutdown(cancel_futures=True)
    pool.cache_clear()


# A forked child inherits the pool but none of its threads.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=pool.cache_clear)


class Pending(Protocol[T_co]):
    def result(self) -> T_co: ...
    def cancel(self) -> object: ...


def in_order(futures: Iterable[Pending[T]], ahead: int) -> Iterator[T]:
    """Results of lazily submitted work, with at most `ahead` under way, so that a slow reader bounds memory."""
    pending: deque[Pending[T]] = deque()
    try:
        for future in futures:
            pending.append(future)
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def in_parallel(function: Callable[..., T], *arguments: Iterable[Any]) -> Iterator[T]:
    """Like `map`, on every core."""
    is_single = isinstance(arguments[0], Sized) and len(arguments[0]) == 1
    if is_single or current_thread().name.startswith(NAME):  # the pool's threads would wait for each other
        return map(function, *arguments)
    return in_order((pool().submit(function, *values) for values in zip(*arguments, strict=True)), 2 * CORES)


def in_blocks(work: Callable[[slice], T], n_rows: int) -> list[T]:
    """On all cores, and in pieces whose temporary arrays stay in the processor's cache."""
    return list(in_parallel(work, slices(n_rows, BLOCK)))
