"""Puts a study's pages, assignment and refitting together as one web application."""

import asyncio
import socket
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount, Route

from descant.core.errors import InputError, option
from descant.server.adjudication import Adjudication
from descant.server.assets import STATIC, Assets
from descant.server.content import PageContent
from descant.server.owner.manage import UPLOAD_BYTES, Manage
from descant.server.owner.overview import Owner
from descant.server.prolific import keep_in_step
from descant.server.refit import Analysis
from descant.server.security import BODY_BYTES, LOOPBACK, SAFETY_HEADERS, LimitedHeaders, OwnerGuard
from descant.server.served import ServedStudy, load


class App:
    def __init__(
        self,
        folder: Path,
        analysis: Analysis,
        accept_edits: bool = False,
        new_secret: bool = False,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.study = study = ServedStudy(load(folder, accept_edits, new_secret), analysis, clock)
        self.assigner, self.refitter, self.db = study.assigner, study.refitter, study.assigner.db
        self.secret, self.code = study.loaded.secret, study.loaded.code
        self.on_stop: list[Callable[[], None]] = []
        owner, guarded = Owner(study), OwnerGuard(self.secret, study.entrance.requests)
        routes = [
            Route("/", study.entrance.respond, methods=["GET", "POST"]),
            Mount(f"/{STATIC}", Assets()),
            Route("/owner", guarded(owner.overview)),
            Route(
                "/manage", guarded(Manage(study, guarded).respond), methods=["GET", "POST"], max_body_size=UPLOAD_BYTES
            ),
            Route("/adjudicate", Adjudication(study, guarded).respond, methods=["GET", "POST"]),
            Route("/signs", guarded(owner.signs)),
            Route("/texts", guarded(owner.texts)),
            Route("/report", guarded(owner.report)),
            Route("/preview", guarded(owner.preview, changes=False), methods=["GET", "POST"]),
            Route("/download", guarded(owner.download)),
        ]
        self.starlette = Starlette(
            routes=routes, lifespan=self._running, max_body_size=body_limit(study.loaded.content)
        )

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


def body_limit(content: PageContent) -> int:
    """A character of free text takes up to 12 bytes in a form."""
    return BODY_BYTES + 12 * content.page_size * sum(question.max_length for question in content.settings.questions)


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        remedy = f"Choose another {option('port')} or {option('host')}."
        raise InputError(f"Cannot listen on {host}, port {port}: {error}. {remedy}") from error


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
