"""Runs requests' database work in shared transactions, so that many requests wait for the disk once."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeVar

T = TypeVar("T")


class Commits:
    """Nobody learns a result before it is committed. If a transaction fails, all of its jobs fail."""

    def __init__(self, transaction: Callable[[], AbstractContextManager[Any]]) -> None:
        self.transaction = transaction
        self.waiting: list[tuple[Callable[[], Any], asyncio.Future[Any]]] = []

    async def run(self, job: Callable[[], T]) -> T:
        loop = asyncio.get_running_loop()
        if not self.waiting:
            loop.call_soon(self._commit)
        done: asyncio.Future[T] = loop.create_future()
        self.waiting.append((job, done))
        return await asyncio.shield(done)

    def _commit(self) -> None:
        batch, self.waiting = self.waiting, []
        try:
            with self.transaction():
                results = [job() for job, _ in batch]
        except Exception as error:
            for _, done in batch:
                done.set_exception(error)
        else:
            for (_, done), result in zip(batch, results, strict=True):
                done.set_result(result)
