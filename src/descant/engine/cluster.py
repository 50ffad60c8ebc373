"""Shards on the workers of a Dask cluster. Every value can be computed again, so a lost worker costs only time."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from operator import getitem
from typing import Any, Self

from distributed import Client, Future

from descant.core.errors import InputError, option
from descant.core.threads import in_order
from descant.engine.parts import Parts, T, T_co

CONNECT_SECONDS = 10


def connect(scheduler: str | Client) -> Client:
    if not isinstance(scheduler, str):
        return scheduler
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}. Check {option('scheduler')}.") from error


def as_list(produce: Callable[[], Iterable[T]]) -> list[T]:
    return list(produce())


class OnCluster(Parts[T_co]):
    def __init__(self, client: Client, futures: "list[Future[Any]]") -> None:
        self.client, self.futures = client, futures

    @classmethod
    def produce(cls, client: Client, producers: Iterable[Callable[[], Iterable[T_co]]]) -> Self:
        """Run each producer on a worker, and keep its values there."""
        lists = [client.submit(partial(as_list, produce), pure=False) for produce in producers]
        sizes = client.gather(client.map(len, lists))
        values = [client.submit(getitem, made, n) for made, size in zip(lists, sizes, strict=True) for n in range(size)]
        return cls(client, values)

    def __len__(self) -> int:
        return len(self.futures)

    def part(self, n: int) -> "Future[T_co]":
        return self.futures[n]

    def map(self, function: Callable[..., T], *others: Parts[Any]) -> Parts[T]:
        return OnCluster(self.client, list(self.submit(function, others)))

    def each(self, function: Callable[..., T], *others: Parts[Any]) -> Iterator[T]:
        ahead = 4 * max(sum(self.client.nthreads().values()), 1)
        return in_order(self.submit(function, others), ahead)

    def submit(self, function: Callable[..., T], others: tuple[Parts[Any], ...]) -> "Iterator[Future[T]]":
        for values in zip(*(map(parts.part, range(len(parts))) for parts in (self, *others)), strict=True):
            yield self.client.submit(function, *values, pure=False)
