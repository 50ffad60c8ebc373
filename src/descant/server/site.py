"""Puts a study's pages, ledger and refitting together as one web application."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from starlette.applications import Starlette
from starlette.routing import Mount, Route

from descant.server.assets import STATIC, Assets
from descant.server.content import Content
from descant.server.entrance import Entrance
from descant.server.ledger import Ledger
from descant.server.limits import BODY_BYTES
from descant.server.opening import lasting_secrets, record_study
from descant.server.owner import Owner
from descant.server.pages import Pages
from descant.server.participant.flow import Flow
from descant.server.refitting import Refitter
from descant.study import database
from descant.study.folder import read_materials
from descant.study.playback import check_playback


class Site:
    def __init__(
        self, folder: Path, accept_edits: bool = False, new_secret: bool = False, clock: Callable[[], float] = time.time
    ) -> None:
        materials = read_materials(folder)
        self.content = content = Content(materials)
        with database.explained(path := folder / database.NAME):
            self.db = database.connect(path)
            try:
                record_study(self.db, materials, content, accept_edits)
                self.secret, code = lasting_secrets(self.db, new_secret)
                self.ledger = Ledger(self.db, content, clock)
            except BaseException:
                self.db.close()
                raise
        media = materials.catalogue["media"].drop_nulls().unique(maintain_order=True)
        pages = Pages(content, check_playback({name: folder / name for name in media}))
        panel = content.settings.panel
        self.code = panel.completion_code.strip() or code
        self.entrance = Entrance(Flow(self.ledger, self.code, panel.redirect), pages)
        self.refitter = Refitter(materials, self.ledger, self.entrance.commits)
        owner = Owner(self.entrance, self.refitter, self.secret)
        routes = [
            Route("/", self.entrance.respond, methods=["GET", "POST"]),
            Mount(f"/{STATIC}", Assets()),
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
