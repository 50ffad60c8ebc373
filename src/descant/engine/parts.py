"""The interface that every engine offers, and the plainest engine."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from typing import Any, Generic, TypeVar, cast

from descant.core.progress import track
from descant.core.threads import in_parallel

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
    Others live where this collection does, or else in memory, and are then sent.
    """

    @abstractmethod
    def map(self, function: Callable[..., T], *others: "Parts[Any]") -> "Parts[T]":
        """Compute a value for each shard and leave it there."""

    @abstractmethod
    def each(self, function: Callable[..., T], *others: "Parts[Any]") -> Iterator[T]:
        """Compute a value for each shard and bring it here, in order."""

    @abstractmethod
    def part(self, n: int) -> Any:
        """The nth shard's value, in the form in which an engine passes it on."""

    @abstractmethod
    def __len__(self) -> int: ...

    def total(self, function: Callable[..., T], *others: "Parts[Any]") -> T:
        """Compute statistics for each shard and add them up."""
        return reduce(add, track(self.each(function, *others), "Working through the answers", len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle must not point at scratch files or workers, so the values come along."""
        return InMemory, (list(self),)

    def __iter__(self) -> Iterator[T_co]:
        return self.each(lambda value: value)


class InMemory(Parts[T_co]):
    """Shards in this process, worked on by one thread for each core."""

    def __init__(self, values: Iterable[T_co]) -> None:
        self.values = list(values)

    def __len__(self) -> int:
        return len(self.values)

    def part(self, n: int) -> T_co:
        return self.values[n]

    def map(self, function: Callable[..., T], *others: Parts[Any]) -> Parts[T]:
        return InMemory(self.each(function, *others))

    def each(self, function: Callable[..., T], *others: Parts[Any]) -> Iterator[T]:
        return in_parallel(function, self.values, *others)

    def __iter__(self) -> Iterator[T_co]:
        return iter(self.values)
