"""Keeps verdicts, estimates and the worth of further answers up to date, off the request path."""

import asyncio
import logging
import time
from dataclasses import dataclass
from functools import partial

import polars as pl

from descant.api.aggregation import aggregate
from descant.api.estimates import Aggregation
from descant.api.next_items import rank_items
from descant.core.errors import InputError
from descant.screening.verdicts import NobodyLeft
from descant.server.commits import Commits
from descant.server.ledger import Ledger
from descant.study import database
from descant.study.folder import Materials

# The pause after a refit is at least this many times its length, which leaves most of a core to requests.
REST = 3
ANY_ANSWER = (
    "SELECT 1 FROM questions JOIN people USING (person) WHERE outcome = 'answered' AND NOT control AND left_out IS NULL"
)

log = logging.getLogger("descant.server")


@dataclass(frozen=True, eq=False)
class Refit:
    at: float
    result: Aggregation
    cutoffs: dict[str, int]
    # Under adaptive allocation, one row for each of the pool's items: worth, done and answers.
    prices: pl.DataFrame | None


class Refitter:
    def __init__(self, materials: Materials, ledger: Ledger, commits: Commits) -> None:
        self.materials, self.ledger, self.commits = materials, ledger, commits
        self.latest: Refit | None = None
        self.trouble = ""
        self.fitted_version: tuple[int, int | None] | None = None

    async def keep_up(self) -> None:
        while True:
            began = time.monotonic()
            try:
                await self.update()
            except Exception as error:  # collection goes on, with the last fit
                if str(error) != self.trouble:
                    log.error("Could not update the estimates: %s", error, exc_info=not isinstance(error, InputError))
                self.trouble = str(error)
            await asyncio.sleep(max(self.materials.settings.budget.refit_seconds, REST * (time.monotonic() - began)))

    async def update(self) -> None:
        await self.commits.run(self.ledger.release_idle)
        version = self.ledger.db.total_changes, self.ledger.counted_version
        if version != self.fitted_version:
            try:
                refit = await asyncio.get_running_loop().run_in_executor(None, self.fit)
            except NobodyLeft as error:  # there is nothing to estimate, but their items must be asked again
                await self.commits.run(partial(self.ledger.set_cutoffs, error.cutoffs))
                self.latest, self.fitted_version, self.trouble = None, version, "everyone so far failed the controls."
                return
            await self.commits.run(partial(self.apply, refit))
            self.latest, self.fitted_version, self.trouble = refit, version, ""

    def fit(self) -> Refit | None:
        with database.opened(self.materials.folder) as db:
            if not database.value(db, ANY_ANSWER):
                return None
        result = aggregate(self.materials.folder)
        prices = None
        if self.ledger.pool.adaptive:
            counts = result.kept.items.select("item", answers=result.kept.shard.counts)
            prices = self.ledger.content.asked.to_frame()
            for table in (rank_items(result).table, counts):
                prices = prices.join(table, "item", "left", maintain_order="left").fill_null(0)
        return Refit(time.time(), result, result.verdicts.cutoffs(result.answers.codebook), prices)

    def apply(self, refit: Refit | None) -> None:
        self.ledger.set_cutoffs(refit.cutoffs if refit else {})
        if refit and refit.prices is not None:
            self.ledger.pool.reprice(refit.prices["worth"].to_numpy(), refit.prices["answers"].to_numpy())
