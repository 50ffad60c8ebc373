"""Puts a study's pages, ledger and refitting together as one web application."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from starlette.applications import Starlette
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from descant.io.study import read_materials
from descant.server.entrance import Entrance
from descant.server.journey import Journey
from descant.server.ledger import Ledger
from descant.server.limits import BODY_BYTES
from descant.server.opening import lasting_secrets, record_study
from descant.server.owner import Owner
from descant.server.pages import Pages
from descant.server.refitting import Refitter
from descant.server.script import Script
from descant.study import database


class Site:
    def __init__(
        self, folder: Path, accept_edits: bool = False, new_secret: bool = False, clock: Callable[[], float] = time.time
    ) -> None:
        materials = read_materials(folder)
        self.script = script = Script(materials)
        with database.explained(path := folder / database.NAME):
            self.db = database.connect(path)
            try:
                record_study(self.db, materials, script, accept_edits)
                self.secret, code = lasting_secrets(self.db, new_secret)
                self.ledger = Ledger(self.db, script, clock)
            except BaseException:
                self.db.close()
                raise
        panel = script.settings.panel
        self.code = panel.completion_code.strip() or code
        self.entrance = Entrance(Journey(self.ledger, self.code, panel.redirect), Pages(script))
        self.refitter = Refitter(materials, self.ledger, self.entrance.commits)
        owner = Owner(self.entrance, self.refitter, self.secret)
        routes = [
            Route("/", self.entrance.respond, methods=["GET", "POST"]),
            Mount("/static", StaticFiles(packages=[("descant.server", "static")])),
            Route("/owner", owner.guarded(owner.overview)),
            Route("/preview", owner.guarded(owner.preview), methods=["GET", "POST"]),
            Route("/download", owner.guarded(owner.download)),
        ]
        self.app = Starlette(routes=routes, lifespan=self._running, max_body_size=BODY_BYTES)

    @asynccontextmanager
    async def _running(self, _: Starlette) -> AsyncIterator[None]:
        refitting = asyncio.create_task(self.refitter.keep_up())
        yield
        refitting.cancel()
        self.db.close()
