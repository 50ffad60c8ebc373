"""Maps functions over shards. Models see only this interface, so they run alike on one core, many, or a cluster."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, reduce
from typing import Any, Generic, TypeVar, cast

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


def add(first: T, second: T) -> T:
    """Add statistics: numbers, dense or sparse arrays, anything with `+`, and (named) tuples of them."""
    if isinstance(first, tuple):
        sums = map(add, first, cast(tuple[Any, ...], second))
        return cast(T, getattr(first, "_make", tuple)(sums))
    return first if first is None else cast(T, cast(Any, first) + second)


class Parts(ABC, Generic[T_co]):
    """One value for each shard, kept wherever that shard lives.

    Functions must be pure and picklable, and must not change their arguments: on a cluster they may run twice.
    Each receives this collection's value for a shard, then the value of each of `others` for the same shard.
    """

    @abstractmethod
    def map(self, function: Callable[..., T], *others: "Parts[Any]") -> "Parts[T]":
        """Compute a value for each shard and leave it there."""

    @abstractmethod
    def each(self, function: Callable[..., T], *others: "Parts[Any]") -> Iterator[T]:
        """Compute a value for each shard and bring it here, in order."""

    def total(self, function: Callable[..., T], *others: "Parts[Any]") -> T:
        """Compute statistics for each shard and add them up."""
        return reduce(add, self.each(function, *others))

    def __iter__(self) -> Iterator[T_co]:
        return self.each(lambda value: value)


@cache
def threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count())


class InMemory(Parts[T_co]):
    """Values in this process, worked on by one thread for each core."""

    def __init__(self, values: Iterable[T_co]) -> None:
        self.values = list(values)

    def map(self, function: Callable[..., T], *others: Parts[Any]) -> Parts[T]:
        return InMemory(self.each(function, *others))

    def each(self, function: Callable[..., T], *others: Parts[Any]) -> Iterator[T]:
        if len(self.values) == 1:
            return map(function, self.values, *others)
        return threads().map(function, self.values, *others)

    def __iter__(self) -> Iterator[T_co]:
        return iter(self.values)
