"""Keeps verdicts, estimates and the worth of further answers up to date, off the request path."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from descant.core.dataset import SEPARATOR
from descant.server.assignment import Assigner
from descant.server.commits import Commits
from descant.server.routine import Routine
from descant.study.store import work

# The pause after a refit is at least this many times its length, which leaves most of a core to requests.
REST = 3


@dataclass(frozen=True, eq=False)
class Refit:
    """What the server needs to know of a fit. If the screen dropped everyone, only `cutoffs` is filled."""

    # For each person whom the screen drops, the turn from which their work no longer counts.
    cutoffs: dict[str, int]
    verdicts: dict[str, tuple[str, str]] = field(default_factory=dict)  # each person's verdict and reason
    faulty_controls: list[str] = field(default_factory=list)
    means: dict[str, float] = field(default_factory=dict)  # by label
    # The most answered items: each with its number of answers, and its estimate for each label.
    estimates: list[tuple[str, int, dict[str, float]]] = field(default_factory=list)
    contested: list[str] = field(default_factory=list)  # the most contested first
    # Under adaptive allocation: item, worth, done and answers.
    worth: pl.DataFrame | None = None
    # Among comparisons instead: new tuples as their members' ids, the most useful first.
    tuples: list[list[str]] = field(default_factory=list)


class Analysis(NamedTuple):
    """The analysis is a layer above the server, which is handed these functions of a study's folder."""

    refit: Callable[[Path, bool], Refit]  # and of whether allocation is adaptive
    tables: Callable[[Path], dict[str, pl.DataFrame]]  # for the download, by file name
    report: Callable[[Path], str]  # as HTML
    run: Callable[[Callable[[], Any]], Any]  # runs a job, perhaps in another process


class Refitter:
    def __init__(self, analysis: Analysis, assigner: Assigner, commits: Commits) -> None:
        self.analysis, self.assigner, self.commits = analysis, assigner, commits
        self.latest, self.fitted_at = Refit({}), 0.0
        self.routine = Routine("update the estimates", self.update, self._pause)
        self.fitted_version: tuple[int, int | None] | None = None

    def _pause(self, seconds_taken: float) -> float:
        return max(self.assigner.settings.budget.refit_seconds, REST * seconds_taken)

    async def update(self) -> None:
        assigner = self.assigner
        await self.commits.run(assigner.release_idle)
        version = assigner.db.total_changes, assigner.counted_version
        if version != self.fitted_version:
            job = partial(self.analysis.refit, assigner.content.folder, assigner.pool.adaptive)
            refit = await asyncio.to_thread(self.analysis.run, job) if work.has_answers(assigner.db) else Refit({})
            await self.commits.run(partial(self.apply, refit))
            self.latest, self.fitted_at, self.fitted_version = refit, time.time(), version

    def apply(self, refit: Refit) -> None:
        self.assigner.set_cutoffs(refit.cutoffs)
        usable = (members for members in refit.tuples if self.assigner.content.retired.isdisjoint(members))
        self.assigner.composed = deque(map(SEPARATOR.join, usable))
        if refit.worth is not None:
            rows = self.assigner.content.asked.to_frame().join(refit.worth, "item", "left", maintain_order="left")
            self.assigner.pool.reprice(rows["worth"].fill_null(0).to_numpy(), rows["answers"].fill_null(0).to_numpy())
