"""The owner's pages: the live view, the download and the preview."""

import time
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from descant.core.errors import InputError
from descant.io.files.sheet import listing
from descant.server.assignment import Assigner
from descant.server.download import archive
from descant.server.participant.entrance import Entrance
from descant.server.participant.flow import Flow
from descant.server.refit import Refitter
from descant.server.security import PRIVATE
from descant.server.views import View
from descant.study.folder import FILES, Materials
from descant.study.pool import ANSWERED
from descant.study.settings import load_settings
from descant.study.store import database, people, work

PEOPLE_SHOWN = 50
LABELS_SHOWN = 3


def modified(folder: Path) -> dict[str, int | None]:
    return {name: path.stat().st_mtime_ns if (path := folder / name).exists() else None for name in FILES}


class Owner:
    def __init__(self, materials: Materials, entrance: Entrance, refitter: Refitter) -> None:
        self.materials, self.entrance, self.refitter = materials, entrance, refitter
        self.assigner, self.served_files = refitter.assigner, modified(materials.folder)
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
        return self.entrance.pages.render(View("owner", context))

    async def preview(self, request: Request) -> Response:
        """The participants' pages, on a database that exists only in memory."""
        if self.preview_entrance is None or "restart" in request.query_params:
            flow = Flow(Assigner(database.in_memory(), self.assigner.content), "PREVIEW", self.entrance.flow.redirect)
            self.preview_entrance = Entrance(flow, self.entrance.pages, preview=True)
        if "restart" in request.query_params:
            return RedirectResponse("preview", 303, PRIVATE)
        return await self.preview_entrance.respond(request)

    async def download(self, request: Request) -> Response:
        analysis = self.refitter.analysis
        content = await run_in_threadpool(analysis.run, partial(archive, self.materials, analysis.tables))
        headers = PRIVATE | {"Content-Disposition": 'attachment; filename="study.zip"'}
        return Response(content, headers=headers, media_type="application/zip")

    def _progress(self) -> dict[str, Any]:
        places, pool, db = self.assigner.places(), self.assigner.pool, self.assigner.db
        missing, unseen = pool.missing(), work.failed_media(db)
        return {
            "places": places,
            "places_lacking": self.assigner.places_lacking(),
            "topped_up": people.topped_up(db),
            "items": len(missing),
            "covered": int((missing == 0).sum()),
            "wanted": pool.wanted,
            "answers": int(pool.counts[ANSWERED].sum()),
            "missing": int(missing.sum()),
            "unseen": len(unseen),
            "unseen_items": listing(dict.fromkeys(unseen), 5),
        }

    def _people(self) -> dict[str, Any]:
        """The latest arrivals, but first those whose answers the screen drops."""
        db, refit = self.assigner.db, self.refitter.latest
        rows = [
            (sitting, work.next_turn(db, sitting) - sitting.first_turn, *refit.verdicts.get(sitting.id, ("", "")))
            for sitting in people.latest(db, list(refit.cutoffs), PEOPLE_SHOWN)
        ]
        verdicts = Counter(verdict for verdict, _ in refit.verdicts.values())
        return {"people": rows, "everyone": people.count(db), "verdicts": dict(sorted(verdicts.items()))}

    def _estimates(self) -> dict[str, Any]:
        refit, content = self.refitter.latest, self.assigner.content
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
            "trouble": self.refitter.trouble,
        }

    def _edits(self) -> str | None:
        """What the owner should know if the study's files are no longer those being served."""
        folder = self.materials.folder
        edited = [name for name, time in modified(folder).items() if time != self.served_files[name]]
        if not edited:
            return None
        try:
            load_settings(folder)
        except InputError as error:
            return f"{error} Until then the study runs as it was started, and its estimates are not updated."
        return f"The server has not seen the latest changes to {' and '.join(edited)}. Restart it to apply them."
