"""Shards in this process, worked on by one thread for each core."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from descant.core.threads import in_parallel
from descant.engine.parts import Parts, T, T_co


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
        return in_parallel(function, self.values, *others)

    def __iter__(self) -> Iterator[T_co]:
        return iter(self.values)
