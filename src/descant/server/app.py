"""Puts a study's pages, assignment and refitting together as one web application."""

import asyncio
import secrets
import socket
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount, Route

from descant.core.errors import InputError
from descant.server.assets import STATIC, Assets
from descant.server.assignment import Assigner
from descant.server.content import Content
from descant.server.owner import Owner
from descant.server.pages import Pages
from descant.server.participant.entrance import Entrance
from descant.server.participant.flow import Flow
from descant.server.prolific import keep_in_step
from descant.server.refit import Analysis, Refitter
from descant.server.security import BODY_BYTES, LOOPBACK, SAFETY_HEADERS, LimitedHeaders, OwnerGuard
from descant.study.checks import checked_catalogue
from descant.study.edits import record_study
from descant.study.folder import read_materials
from descant.study.playback import check_playback
from descant.study.store import database


class App:
    def __init__(
        self,
        folder: Path,
        analysis: Analysis,
        accept_edits: bool = False,
        new_secret: bool = False,
        clock: Callable[[], float] = time.time,
    ) -> None:
        materials = read_materials(folder)
        content, catalogue = Content(materials), checked_catalogue(materials)
        media = catalogue["media"].drop_nulls().unique(maintain_order=True)
        pages = Pages(content, check_playback({name: folder / name for name in media}))
        with database.writing(folder, create=True) as db:
            record_study(db, materials, catalogue, accept_edits)
            self.secret, code = lasting_secrets(db, new_secret)
        self.db = database.connect(folder / database.NAME)
        self.assigner, panel = Assigner(self.db, content, clock), materials.settings.panel
        self.code = panel.completion_code.strip() or code
        entrance = Entrance(Flow(self.assigner, self.code, panel.redirect), pages)
        self.refitter = Refitter(analysis, self.assigner, entrance.commits)
        self.on_stop: list[Callable[[], None]] = []
        owner, guarded = Owner(materials, entrance, self.refitter), OwnerGuard(self.secret, entrance.requests)
        routes = [
            Route("/", entrance.respond, methods=["GET", "POST"]),
            Mount(f"/{STATIC}", Assets()),
            Route("/owner", guarded(owner.overview)),
            Route("/preview", guarded(owner.preview), methods=["GET", "POST"]),
            Route("/download", guarded(owner.download)),
        ]
        self.starlette = Starlette(routes=routes, lifespan=self._running, max_body_size=body_limit(content))

    @asynccontextmanager
    async def _running(self, _: Starlette) -> AsyncIterator[None]:
        refitting = asyncio.create_task(self.refitter.keep_up())
        syncing = asyncio.create_task(keep_in_step(self.assigner.content.folder))
        yield
        refitting.cancel()
        syncing.cancel()
        for stop in self.on_stop:
            stop()
        self.db.close()


def body_limit(content: Content) -> int:
    """A character of free text takes up to 12 bytes in a form."""
    return BODY_BYTES + 12 * content.page_size * sum(question.max_length for question in content.settings.questions)


def lasting_secrets(db: database.Database, renew: bool) -> tuple[str, str]:
    """The owner's secret, and a completion code for a study that names none."""
    if renew or not database.fact(db, "secret"):
        database.set_fact(db, "secret", secrets.token_urlsafe(24))
    return database.fact(db, "secret"), database.completion_code(db)


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error}. Choose another --port or --host.") from error


def web_server(app: App, proxy: str | None = None) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            app.starlette,
            http=LimitedHeaders,
            ws="none",
            log_level="warning",
            access_log=False,  # links carry participants' ids and the owner's secret
            server_header=False,
            headers=SAFETY_HEADERS,
            forwarded_allow_ips=proxy or list(LOOPBACK),
            timeout_graceful_shutdown=5,
        )
    )
