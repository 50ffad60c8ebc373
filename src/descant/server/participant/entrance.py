"""The participants' one address: who is asking, whether they may, and the response."""

import logging
import re
import secrets
import unicodedata
from functools import partial
from hashlib import sha256
from urllib.parse import parse_qs, urlencode

from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response

from descant.server.commits import Commits
from descant.server.pages import Renderer
from descant.server.participant.admission import Visitor
from descant.server.participant.flow import Flow
from descant.server.prolific import PROOF, proof, verify_link
from descant.server.security import PRIVATE, RateLimit, address, set_cookie
from descant.server.views import View, notice
from descant.study.invitations import PARAMETER, is_valid_id
from descant.study.playback import media_type
from descant.study.store import admission, database, team
from descant.study.store.prolific import counterpart

COOKIE = "descant"

log = logging.getLogger("descant.server")


def tidy_id(typed: str) -> str:
    """An id as the panel would send it: typing brings full-width letters, capitals, or Prolific's e-mail address."""
    typed = unicodedata.normalize("NFKC", typed).strip()
    prolific = re.fullmatch(r"([0-9a-f]{24})(@email\.prolific\.com?)?", typed.lower())
    return prolific[1] if prolific else typed


class Entrance:
    def __init__(self, flow: Flow, pages: Renderer, preview: bool = False) -> None:
        self.preview, self.commits = preview, Commits(flow.assigner.transaction)
        self.serve(flow, pages)

    def serve(self, flow: Flow, pages: Renderer) -> None:
        self.flow, self.pages, settings = flow, pages, flow.assigner.settings
        self.id_parameter = "" if self.preview else settings.panel.id_parameter
        self.submission_parameter = settings.panel.submission_parameter
        self.requests = RateLimit(settings.limits.requests_per_minute)
        self.arrivals = RateLimit(settings.limits.arrivals_per_minute)

    async def respond(self, request: Request) -> Response:
        token = request.cookies.get(COOKIE) or secrets.token_urlsafe(24)
        query = request.query_params
        names = filter(None, (self.id_parameter, self.submission_parameter))
        link = {name: query[name].strip() for name in names if name in query}
        if "typed" in query and self.id_parameter in link:
            link[self.id_parameter] = tidy_id(link[self.id_parameter])
        browser = sha256(token.encode()).hexdigest()
        submission = link.get(self.submission_parameter, "")
        participant = link.get(self.id_parameter, "") if self.id_parameter else f"p{browser[:12]}"
        visitor: Visitor | None = Visitor(participant, submission if is_valid_id(submission) else None, browser)
        member = None
        try:
            if PARAMETER in query:
                link = {name: query[name].strip() for name in (PARAMETER, "answers") if name in query}
                member = team.member_by_token(self.flow.assigner.db, link[PARAMETER])
                visitor = (
                    Visitor(member.id, None, browser, invited=True, reviews=link.get("answers")) if member else None
                )
            result = await self._act(request, visitor, link) if visitor else self.unknown_invitation(request)
        except database.Error as error:
            log.error("Could not save to the database: %s. Participants are asked to try again.", error)
            result = notice("not_saved", 503)
        except ClientDisconnect:
            return Response(status_code=400)

        # Relative, so that the study works under any path of a proxy.
        here = "?" + urlencode(link)
        if result is None:
            return Response(status_code=303, headers=PRIVATE | {"Location": here})
        home = "?" + urlencode({PARAMETER: member.invitation}) if member else here
        about = {"here": here, "home": home, "member": member, "preview": self.preview}
        response = self.pages.render(result, **about) if isinstance(result, View) else result
        if response.status_code == 429:
            response.headers["Retry-After"] = "60"
        if COOKIE not in request.cookies and request.method != "POST":
            set_cookie(response, request, COOKIE, token)
        return response

    def unknown_invitation(self, request: Request) -> View:
        return notice("link_ended", 403) if self.requests.allows(address(request)) else notice("slow_down", 429)

    async def _act(self, request: Request, visitor: Visitor, link: dict[str, str]) -> View | Response | None:
        sitting = self.flow.assigner.find(visitor.id)
        known = visitor.invited or (sitting is not None and sitting.browser == visitor.browser)
        if not self.requests.allows(f"id {visitor.id}" if known else address(request)):
            return notice("slow_down", 429)
        if not is_valid_id(visitor.id):
            if admission.invited_only(self.flow.assigner.db):
                return notice("not_admitted", 403)
            typed = visitor.id and not visitor.id.startswith(("{", "%"))
            return View("identify", {"invalid": typed, "submission": visitor.submission}, 400 if typed else 200)
        is_new = sitting is None and not self.preview and not visitor.invited
        if is_new and (study := counterpart(self.flow.assigner.db)) and study.signed:
            if refusal := await verify_link(study, request.query_params, visitor.id, visitor.submission):
                return refusal
            link[PROOF] = proof(study, visitor.id, visitor.submission)
            if PROOF not in request.query_params:
                return None
        if request.method == "POST":
            if COOKIE not in request.cookies:
                return notice("cookies", 403)
            form = parse_qs((await request.body()).decode(errors="replace"))
            if sitting is None and not self.arrivals.allows(address(request)):
                return notice("slow_down", 429)
            return await self.commits.run(partial(self.flow.submit, visitor, form))
        if "media" in request.query_params:
            name = await self.commits.run(partial(self.flow.media, visitor, request.query_params["media"]))
            return self.file(name)
        return await self.commits.run(partial(self.flow.show, visitor))

    def file(self, name: str | None) -> Response:
        if not name or not (path := self.flow.content.folder / name).is_file():
            return Response(status_code=404)
        response = FileResponse(path, headers=PRIVATE, media_type=media_type(name))
        # A file's date could mark it as a control.
        response.headers.update({"Last-Modified": "Thu, 01 Jan 1970 00:00:00 GMT", "ETag": '"media"'})
        return response
