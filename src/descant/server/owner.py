"""The owner's pages: the live view, the download and the preview."""

import secrets
import time
from collections.abc import Awaitable, Callable
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import polars as pl
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response

from descant.core.errors import InputError
from descant.io.files.sheet import listing
from descant.io.study import collected
from descant.io.writing import write_files
from descant.server.entrance import Entrance
from descant.server.ledger import Ledger
from descant.server.limits import address
from descant.server.pages import PRIVATE, set_cookie
from descant.server.participant.flow import Flow
from descant.server.pool import ANSWERED
from descant.server.refitting import Refitter
from descant.server.views import View
from descant.study import database
from descant.study.folder import FILES
from descant.study.records import people_table, questions_table
from descant.study.settings import load_settings

ROWS_SHOWN = 50
LABELS_SHOWN = 3

Handler = Callable[[Request], Awaitable[Response]]


def modified(folder: Path) -> dict[str, int | None]:
    return {name: path.stat().st_mtime_ns if (path := folder / name).exists() else None for name in FILES}


class Owner:
    def __init__(self, entrance: Entrance, refitter: Refitter, secret: str) -> None:
        self.entrance, self.refitter, self.secret = entrance, refitter, secret
        self.ledger, self.materials = entrance.flow.ledger, refitter.materials
        # Browsers share cookies between the ports of a host, so each study has its own.
        self.cookie = f"descant-owner-{sha256(secret.encode()).hexdigest()[:8]}"
        self.rehearsal: Entrance | None = None
        self.served_files = modified(self.materials.folder)

    def guarded(self, handler: Handler) -> Handler:
        async def guard(request: Request) -> Response:
            given = request.query_params.get("key") or request.cookies.get(self.cookie, "")
            if not secrets.compare_digest(given.encode(), self.secret.encode()):
                status = 403 if self.entrance.requests.allows(address(request)) else 429
                return PlainTextResponse("Open the owner's link that `descant serve` printed.", status, PRIVATE)
            if "key" not in request.query_params:
                return await handler(request)
            response = RedirectResponse(request.url.path.rpartition("/")[2], 303, PRIVATE)
            set_cookie(response, request, self.cookie, self.secret)
            return response

        return guard

    async def overview(self, request: Request) -> Response:
        context = await run_in_threadpool(self._standing) | await self.entrance.commits.run(self._coverage)
        return self.entrance.pages.render(View("owner", context))

    async def preview(self, request: Request) -> Response:
        """The participants' pages, on a database that exists only in memory."""
        if self.rehearsal is None or "restart" in request.query_params:
            flow = Flow(Ledger(database.connect(None), self.ledger.content), "PREVIEW", self.entrance.flow.redirect)
            self.rehearsal = Entrance(flow, self.entrance.pages, preview=True)
        if "restart" in request.query_params:
            return RedirectResponse("preview", 303, PRIVATE)
        return await self.rehearsal.respond(request)

    async def download(self, request: Request) -> Response:
        headers = PRIVATE | {"Content-Disposition": 'attachment; filename="study.zip"'}
        return Response(await run_in_threadpool(self._archive), headers=headers, media_type="application/zip")

    def _coverage(self) -> dict[str, Any]:
        self.ledger.release_idle()
        pool = self.ledger.pool
        missing = pool.missing()
        return {
            "items": len(missing),
            "covered": int((missing == 0).sum()),
            "wanted": pool.wanted,
            "answers": int(pool.counts[ANSWERED].sum()),
            "missing": int(missing.sum()),
            "places": self.ledger.places(),
            "places_lacking": self.ledger.places_lacking(),
        }

    def _standing(self) -> dict[str, Any]:
        refit, flow = self.refitter.latest, self.entrance.flow
        with database.opened(self.materials.folder) as db:
            people = people_table(db)
            unseen = [item for (item,) in db.execute("SELECT item FROM questions WHERE outcome = 'media failed'")]
        verdicts = pl.DataFrame(schema=dict.fromkeys(("annotator", "verdict", "reason"), pl.String))
        verdicts = refit.result.annotators.select(verdicts.columns) if refit else verdicts
        named = people.drop_nulls("annotator").join(verdicts, "annotator", "left", maintain_order="left")
        results = refit.result.verdicts.tables.get("control_results") if refit else None
        flagged = pl.col("verdict").is_in(["dropped", "partial"]).fill_null(False)
        return {
            "topped_up": people["topped_up"].sum(),
            "unseen": len(unseen),
            "unseen_items": listing(dict.fromkeys(unseen), 5),
            "edits": self._edits(),
            "now": time.strftime("%H:%M:%S UTC", time.gmtime()),
            "everyone": len(named),
            "people": named.reverse().sort(~flagged, maintain_order=True).head(ROWS_SHOWN).to_dicts(),
            "verdicts": dict(verdicts["verdict"].value_counts().sort("verdict").iter_rows()),
            "faulty_controls": [] if results is None else results.filter("flagged")["item"].to_list(),
            "trouble": self.refitter.trouble,
            "age": refit and round(time.time() - refit.at),
            "settled": int(refit.prices["done"].sum()) if refit and refit.prices is not None else None,
            "code": flow.code,
            "completion_link": flow.redirect.replace("{code}", quote(flow.code, safe="")),
        } | self._estimates()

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

    def _estimates(self) -> dict[str, Any]:
        if not (refit := self.refitter.latest):
            return {"means": [], "estimates": []}
        kept, shares, content = refit.result.kept, refit.result.estimate.shares, self.ledger.content
        counts = kept.shard.counts
        most_answered = np.argsort(-counts, kind="stable")[: min(ROWS_SHOWN, np.count_nonzero(counts))].tolist()
        estimates = [
            {
                "item": (item := kept.items["item"][row]),
                "line": content.lines[content.rows[item]],
                "answers": counts[row],
                "top": sorted(zip(kept.labels, shares[row], strict=True), key=lambda pair: -pair[1])[:LABELS_SHOWN],
            }
            for row in most_answered
        ]
        return {"means": list(zip(kept.labels, shares[counts > 0].mean(axis=0), strict=True)), "estimates": estimates}

    def _archive(self) -> bytes:
        with database.opened(self.materials.folder) as db:
            study = collected(db, self.materials)
            files: dict[str, Any] = {"people.csv": people_table(db), "questions.csv": questions_table(db)}
        files |= {"answers.csv": study.answers, "items.csv": study.items, "controls.csv": study.controls}
        try:
            if not (refit := self.refitter.fit()):
                raise InputError("There are no answers yet.")
            files |= {"labels.csv": refit.result.labels, "annotators.csv": refit.result.annotators}
        except InputError as error:  # the answers are there to be had even when they cannot be fitted
            files["MISSING.txt"] = f"This download lacks labels.csv and annotators.csv. {error}\n"
        with TemporaryDirectory() as scratch, ZipFile(archive := BytesIO(), "w", ZIP_DEFLATED) as zipped:
            for path in sorted(write_files(scratch, files).glob("[!.]*")):
                zipped.write(path, path.name)
        return archive.getvalue()
