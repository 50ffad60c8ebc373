"""Work that the server repeats in the background."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from descant.core.errors import InputError

log = logging.getLogger("descant.server")


@dataclass
class Routine:
    """If the job fails, collection goes on. The same failure is logged only once in a row."""

    purpose: str  # completes "Could not ..."
    job: Callable[[], Awaitable[None]]
    pause: Callable[[float], float]  # in seconds, from those that the job took
    trouble: str = ""

    async def repeat(self) -> None:
        while True:
            began = time.monotonic()
            try:
                await self.job()
                self.trouble = ""
            except Exception as error:
                if str(error) != self.trouble:
                    log.error("Could not %s: %s", self.purpose, error if isinstance(error, InputError) else repr(error))
                self.trouble = str(error)
            await asyncio.sleep(self.pause(time.monotonic() - began))
