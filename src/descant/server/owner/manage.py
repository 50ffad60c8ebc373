"""The page from which the owner acts. An action is proposed, shown, and done only when it is confirmed."""

import asyncio
import secrets
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from descant.core.errors import InputError, collected_warnings
from descant.server.owner import file_actions, people_actions
from descant.server.owner.proposals import OwnerForm, Proposal
from descant.server.security import PRIVATE, OwnerGuard
from descant.server.served import ServedStudy
from descant.server.views import View
from descant.study import invitations
from descant.study.store import admission, database, log, team
from descant.study.store.prolific import unknown_to_prolific

ACTIONS = file_actions.ACTIONS | people_actions.ACTIONS
UPLOAD_BYTES = 50 * 2**20
# A proposal can name people, so it is not kept for long.
PROPOSAL_SECONDS = 600
ROWS_SHOWN = 100


class Manage:
    def __init__(self, study: ServedStudy, guard: OwnerGuard) -> None:
        self.study, self.guard = study, guard
        # Only the latest, so that what it says was worked out after every other action.
        self.pending: dict[str, Proposal] = {}

    async def respond(self, request: Request) -> Response:
        try:
            if request.method == "POST":
                return RedirectResponse(f"manage?{await self._act(await request.form())}", 303, PRIVATE)
            if (key := request.query_params.get("proposal")) in self.pending:
                return self._render("owner/confirm", {"proposal": self.pending[key], "key": key})
        except InputError as error:
            return self._forms(request, str(error), 400)
        return self._forms(request)

    async def _act(self, form: FormData) -> str:
        """Returns the query of the page that follows."""
        if "confirm" in form:
            if (proposal := self.pending.pop(str(form["confirm"]), None)) is None:
                raise InputError("That step was done already, or is out of date. See the log below.")
            with collected_warnings():  # they were shown when the study was first served
                await proposal.apply()
            return "done"
        key = secrets.token_urlsafe(12)
        self.pending = {key: await asyncio.to_thread(self._propose, form)}
        asyncio.get_running_loop().call_later(PROPOSAL_SECONDS, self.pending.clear)
        return f"proposal={key}"

    def _propose(self, form: FormData) -> Proposal:
        if not (action := ACTIONS.get(str(form.get("action")))):
            raise InputError("There is no such action. Reload this page.")
        texts, upload = {name: text for name, text in form.items() if isinstance(text, str)}, form.get("file")
        filename = upload.filename or "" if isinstance(upload, UploadFile) else ""
        suffixes = "".join(suffix for suffix in Path(filename).suffixes[-2:] if suffix[1:].isalnum())
        with (
            TemporaryDirectory() as scratch,
            collected_warnings() as warnings,
            database.reading(self.study.folder) as db,
        ):
            path = Path(scratch, f"upload{suffixes[-20:]}")
            if isinstance(upload, UploadFile):
                path.write_bytes(upload.file.read())
            try:
                proposal = action(OwnerForm(self.study, db, texts, path if filename else None))
            except InputError as error:
                raise InputError(str(error).replace(str(path), filename)) from error
        return proposal._replace(effects=[text.replace(str(path), filename) for text in (*proposal.effects, *warnings)])

    def _forms(self, request: Request, error: str = "", status: int = 200) -> Response:
        db = self.study.db
        address = database.fact(db, "address")
        members = [
            (member, team.items_done(db, member.annotator), invitations.link(address or ".", member))
            for member in team.members(db)
        ]
        context = {
            "error": error,
            "done": "done" in request.query_params and not error,
            "state": admission.state(db),
            "invited_only": admission.invited_only(db),
            "lists": {name: len(admission.listed(db, name)) for name in ("allow", "block")},
            "has_allow_list": admission.has_allow_list(db),
            "members": members,
            "unknown": unknown_to_prolific(db)[:ROWS_SHOWN],
            "wanted": self.study.assigner.pool.wanted,
            "wording": file_actions.editable_wording(self.study.loaded.materials),
            "edited": self.study.edited_files(),
            "log": log.entries(db, ROWS_SHOWN),
        }
        return self._render("owner/manage", context, status)

    def _render(self, template: str, context: dict[str, Any], status: int = 200) -> Response:
        return self.study.loaded.pages.render(View(template, context, status), token=self.guard.token)
