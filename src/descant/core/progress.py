"""Long work announces its steps here. The library stays silent; the command line draws a bar."""

from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import Protocol, TypeVar

T = TypeVar("T")


class Watcher(Protocol):
    def __call__(self, steps: Iterable[T], description: str, total: int | None) -> Iterator[T]: ...


watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def track(steps: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    watch = watcher.get()
    return watch(steps, description, total) if watch else iter(steps)
