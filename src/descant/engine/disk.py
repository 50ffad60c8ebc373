"""Shards in scratch files, of which each core holds one at a time."""

import pickle
import shutil
import weakref
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from descant.core.scratch import SCRATCH_PREFIX
from descant.core.shard import Task
from descant.core.threads import in_parallel
from descant.engine.parts import Parts, T, T_co


class OnDisk(Parts[T_co]):
    """The files go when the collection does, or when the process ends."""

    def __init__(self, values: Iterable[T_co] = ()) -> None:
        self.folder = Path(mkdtemp(prefix=SCRATCH_PREFIX))
        weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)
        # Every shard refers to the same task, whose table of sets can outweigh the shard: it stays in memory.
        self.tasks: dict[int, Task] = {}
        self.size = 0
        for value in values:
            self.save(self.size, value)
            self.size += 1

    def __len__(self) -> int:
        return self.size

    def map(self, function: Callable[..., T], *others: Parts[Any]) -> Parts[T]:
        result: OnDisk[T] = OnDisk()
        saved = in_parallel(lambda n: result.save(n, self.call(function, n, others)), range(self.size))
        result.size = len(list(saved))
        return result

    def each(self, function: Callable[..., T], *others: Parts[Any]) -> Iterator[T]:
        return in_parallel(lambda n: self.call(function, n, others), range(self.size))

    def call(self, function: Callable[..., T], n: int, others: tuple[Parts[Any], ...]) -> T:
        return function(*(parts.part(n) for parts in (self, *others)))

    def save(self, n: int, value: object) -> None:
        tasks = self.tasks

        class Pickler(pickle.Pickler):
            def persistent_id(self, obj: Any) -> int | None:
                return id(tasks.setdefault(id(obj), obj)) if isinstance(obj, Task) else None

        with (self.folder / str(n)).open("wb") as file:
            Pickler(file, pickle.HIGHEST_PROTOCOL).dump(value)

    def part(self, n: int) -> Any:
        class Unpickler(pickle.Unpickler):
            persistent_load = self.tasks.__getitem__

        with (self.folder / str(n)).open("rb") as file:
            return Unpickler(file).load()
