"""The owner's pages: the live view, free text, the report, the download and the preview."""

import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import quote

import polars as pl
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response

from descant.core.errors import InputError
from descant.core.phrases import quoted
from descant.server.assignment import Assigner
from descant.server.owner.download import archive
from descant.server.participant.entrance import Entrance
from descant.server.participant.flow import Flow
from descant.server.security import PRIVATE
from descant.server.served import ServedStudy
from descant.server.views import View, number_in
from descant.study.pool import ANSWERED
from descant.study.settings import load_settings
from descant.study.store import database, people, signs, team, work
from descant.study.store.prolific import unknown_to_prolific

PEOPLE_SHOWN = 50
LABELS_SHOWN = 3
TEXTS_SHOWN = 100
# The report has a policy of its own for its inline script. Its sandbox keeps it apart from the owner's pages.
REPORT_HEADERS = PRIVATE | {"Content-Security-Policy": "sandbox allow-scripts allow-downloads; frame-ancestors 'none'"}


class OwnerPages:
    def __init__(self, study: ServedStudy) -> None:
        self.study, self.entrance, self.refitter, self.assigner = study, study.entrance, study.refitter, study.assigner
        self.preview_entrance: Entrance | None = None

    async def overview(self, request: Request) -> Response:
        flow = self.entrance.flow
        context = await self.entrance.commits.run(lambda: self._progress() | self._people()) | self._estimates()
        context |= {
            "edits": self._edits(),
            "now": time.strftime("%H:%M:%S UTC", time.gmtime()),
            "code": flow.code,
            "completion_link": flow.redirect.replace("{code}", quote(flow.code, safe="")),
        }
        return self.entrance.pages.render(View("owner/overview", context))

    async def preview(self, request: Request) -> Response:
        """The participants' pages, on a database that exists only in memory."""
        is_current = self.preview_entrance and self.preview_entrance.pages is self.entrance.pages
        if self.preview_entrance is None or not is_current or "restart" in request.query_params:
            db, content = database.in_memory(), self.assigner.content
            people.add_consent(db, content.consent_version, content.consent)
            flow = Flow(Assigner(db, content), "PREVIEW")
            self.preview_entrance = Entrance(flow, self.entrance.pages, preview=True)
        if "restart" in request.query_params:
            return RedirectResponse("preview", 303, PRIVATE)
        return await self.preview_entrance.respond(request)

    async def texts(self, request: Request) -> Response:
        page, content = max(number_in(request.query_params.get("page", "")), 1), self.assigner.content
        found = await run_in_threadpool(self._read, work.texts, TEXTS_SHOWN + 1, (page - 1) * TEXTS_SHOWN)
        lines = {item: content.line(item) for item, *_ in found}
        rows = [(item, lines[item].text or lines[item].media or item, *rest) for item, *rest in found[:TEXTS_SHOWN]]
        context = {"rows": rows, "page": page, "has_more": len(found) > TEXTS_SHOWN}
        return self.entrance.pages.render(View("owner/texts", context))

    async def signs(self, request: Request) -> Response:
        table = await run_in_threadpool(self._read, signs.table)
        table = table.sort(pl.sum_horizontal(*signs.SIGNS) / pl.col("pages"), descending=True)
        context = {"rows": table.head(TEXTS_SHOWN).rows(), "titles": signs.SIGNS.values()}
        return self.entrance.pages.render(View("owner/signs", context))

    async def report(self, request: Request) -> Response:
        analysis = self.refitter.analysis
        try:
            if not work.has_answers(self.assigner.db):
                raise InputError("Nobody has answered an item.")
            page = await run_in_threadpool(analysis.run, partial(analysis.report, self.study.folder))
        except InputError as error:
            return PlainTextResponse(f"There is no report yet. {error}", 409, PRIVATE)
        return HTMLResponse(page, headers=REPORT_HEADERS)

    async def download(self, request: Request) -> Response:
        analysis = self.refitter.analysis
        content = await run_in_threadpool(analysis.run, partial(archive, self.study.loaded.materials, analysis.tables))
        headers = PRIVATE | {"Content-Disposition": 'attachment; filename="study.zip"'}
        return Response(content, headers=headers, media_type="application/zip")

    def _read(self, query: Callable[..., Any], *arguments: Any) -> Any:
        """On a connection of its own, so that it can run in another thread."""
        with database.reading(self.study.folder) as db:
            return query(db, *arguments)

    def _progress(self) -> dict[str, Any]:
        places, pool, db = self.assigner.places(), self.assigner.pool, self.assigner.db
        missing, unseen = pool.missing(), work.failed_media(db)
        settings = self.assigner.settings
        rates = work.batch_rates(db, settings)
        rewards = sum(pay.reward * people.places(db, 0, batch).spent for batch, pay in rates.items())
        return {
            "spend": rewards + people.topped_up(db),
            "unspent": settings.pay.reward * max(places.total - places.spent, 0),
            "unknown": len(unknown_to_prolific(db)),
            "members": len(team.members(db, "revoked_at IS NULL")),
            "places": places,
            "places_lacking": self.assigner.places_lacking(),
            "topped_up": people.topped_up(db),
            "items": len(missing),
            "covered": int((missing == 0).sum()),
            "wanted": pool.wanted,
            "answers": int(pool.counts[ANSWERED].sum()),
            "missing": int(missing.sum()),
            "unseen": len(unseen),
            "unseen_items": quoted(dict.fromkeys(unseen), 5),
        }

    def _people(self) -> dict[str, Any]:
        """The latest arrivals, but first those whose answers the screen drops."""
        db, refit = self.assigner.db, self.refitter.latest
        rows = [
            (sitting, work.turns_done(db, sitting), *refit.verdicts.get(sitting.id, ("", "")))
            for sitting in people.latest(db, list(refit.cutoffs), PEOPLE_SHOWN)
        ]
        verdicts = Counter(verdict for verdict, _ in refit.verdicts.values())
        return {"people": rows, "everyone": people.count(db), "verdicts": dict(sorted(verdicts.items()))}

    def _estimates(self) -> dict[str, Any]:
        refit, content = self.refitter.latest, self.assigner.content
        nobody_left = refit.cutoffs and not refit.verdicts
        estimates = [
            {
                "item": item,
                "line": content.lines[content.rows[item]],
                "answers": answers,
                "top": Counter(by_label).most_common(LABELS_SHOWN),
            }
            for item, answers, by_label in refit.estimates
            if item in content.rows
        ]
        return {
            "estimates": estimates,
            "means": refit.means.items(),
            "faulty_controls": refit.faulty_controls,
            "settled": None if refit.worth is None else int(refit.worth["done"].sum()),
            "age": round(time.time() - self.refitter.fitted_at),
            "trouble": self.refitter.routine.trouble or ("everyone so far failed the controls." if nobody_left else ""),
        }

    def _edits(self) -> str | None:
        """What the owner should know if the study's files are no longer those being served."""
        if not (edited := self.study.edited_files()):
            return None
        try:
            load_settings(self.study.folder)
        except InputError as error:
            return f"{error} Until then the study runs as it was started, and its estimates are not updated."
        return f"The server has not seen the latest changes to {' and '.join(edited)}. Apply them under Manage."
