"""Puts a study's pages, assignment and refitting together as one web application."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount, Route

from descant.core.errors import InputError, option
from descant.server.adjudication import Adjudication
from descant.server.assets import STATIC, Assets
from descant.server.content import PageContent
from descant.server.owner.manage import UPLOAD_BYTES, Manage
from descant.server.owner.overview import OwnerPages
from descant.server.prolific import syncing_routine
from descant.server.security import BODY_BYTES, LOOPBACK, SAFETY_HEADERS, LimitedHeaders, OwnerGuard
from descant.server.served import ServedStudy


def web_app(study: ServedStudy, on_stop: Callable[[], None]) -> Starlette:
    @asynccontextmanager
    async def running(_: Starlette) -> AsyncIterator[None]:
        routines = (study.refitter.routine, syncing_routine(study.folder))
        tasks = [asyncio.create_task(routine.repeat()) for routine in routines]
        yield
        for task in tasks:
            task.cancel()
        on_stop()
        study.db.close()

    owner, guarded, methods = OwnerPages(study), OwnerGuard(study.secret, study.entrance.requests), ["GET", "POST"]
    routes = [
        Route("/", study.entrance.respond, methods=methods),
        Mount(f"/{STATIC}", Assets()),
        Route("/owner", guarded(owner.overview)),
        Route("/manage", guarded(Manage(study, guarded).respond), methods=methods, max_body_size=UPLOAD_BYTES),
        Route("/adjudicate", Adjudication(study, guarded).respond, methods=methods),
        Route("/signs", guarded(owner.signs)),
        Route("/texts", guarded(owner.texts)),
        Route("/report", guarded(owner.report)),
        Route("/preview", guarded(owner.preview, changes=False), methods=methods),
        Route("/download", guarded(owner.download)),
    ]
    return Starlette(routes=routes, lifespan=running, max_body_size=body_limit(study.loaded.content))


def body_limit(content: PageContent) -> int:
    """A character of free text takes up to 12 bytes in a form."""
    return BODY_BYTES + 12 * content.page_size * sum(question.max_length for question in content.settings.questions)


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        remedy = f"Choose another {option('port')} or {option('host')}."
        raise InputError(f"Cannot listen on {host}, port {port}: {error}. {remedy}") from error


def web_server(
    study: ServedStudy, proxy: str | None = None, on_stop: Callable[[], None] = lambda: None
) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            web_app(study, on_stop),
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
