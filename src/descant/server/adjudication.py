"""The queue of flagged and contested items, for the owner and for those whom they name."""

from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from descant.server.content import media_files
from descant.server.forms import FORMS, Form
from descant.server.forms.item import ItemForm, item_form
from descant.server.security import PRIVATE, OwnerGuard
from descant.server.served import ServedStudy
from descant.server.views import View, notice
from descant.study.invitations import PARAMETER
from descant.study.stimuli import Line
from descant.study.store import review, team
from descant.study.store.work import Reply

DECISIONS_LISTED = 50
LINES_BEFORE = 2
REASON_LENGTH = 1000


class Queue(NamedTuple):
    items: list[str]  # flagged, then contested
    waiting: list[str]  # those without a decision, or flagged since
    decided: list[str]  # the latest first


class Adjudication:
    """`?from=ITEM` shows the first item that waits from there on, so that a decision moves on. `?item=ITEM` stays."""

    def __init__(self, study: ServedStudy, guard: OwnerGuard) -> None:
        self.study, self.assigner, self.db, self.token = study, study.assigner, study.db, guard.token
        self.as_owner = guard(partial(self._respond, None))

    async def respond(self, request: Request) -> Response:
        if PARAMETER not in request.query_params:
            return await self.as_owner(request)
        member, entrance = team.member_by_token(self.db, request.query_params[PARAMETER]), self.study.entrance
        if member and member.role == "adjudicator":
            return await self._respond(member, request)
        return entrance.pages.render(entrance.unknown_invitation(request))

    async def _respond(self, member: team.Member | None, request: Request) -> Response:
        entrance, query = self.study.entrance, dict(request.query_params)
        if "media" in query:
            return entrance.file(await entrance.commits.run(partial(self._media, member, query)))
        if request.method == "POST":
            form: dict[str, list[str]] = {}
            for name, value in (await request.form()).multi_items():
                if value:
                    form.setdefault(name, []).append(str(value))
            view = await entrance.commits.run(partial(self._decide, member, form))
        else:
            view = await entrance.commits.run(partial(self._show, member, query))
        if view is None:
            return RedirectResponse(f"adjudicate?{urlencode(query)}", 303, PRIVATE)

        def link(**chosen: str) -> str:
            return "adjudicate?" + urlencode(({PARAMETER: member.invitation} if member else {}) | chosen)

        return entrance.pages.render(view, link=link, member=member, token="" if member else self.token, here=link())

    def _queue(self, member: team.Member | None) -> Queue:
        flagged, decided, content = review.flagged_items(self.db), review.decided_items(self.db), self.assigner.content
        found = dict.fromkeys([*flagged, *self.study.refitter.latest.contested, *decided])
        items = [item for item in found if content.rows.get(item, content.first_control) < content.first_control]
        if not any(FORMS[question.kind].can_be_decided for question in content.settings.questions):
            items = []
        if member and (own := review.own_items(self.db, member.annotator)):
            # Someone who also annotates sees no votes on an item that they may yet be asked about.
            pool = self.assigner.pool
            is_open = (pool.missing() > 0) | pool.adaptive
            items = [item for item in items if own.get(item, item not in pool.rows or not is_open[pool.rows[item]])]
        waiting = [item for item in items if item not in decided or flagged.get(item, 0) > decided[item]]
        allowed = set(items)
        return Queue(items, waiting, [item for item in decided if item in allowed])

    def _show(self, member: team.Member | None, query: dict[str, str]) -> View:
        queue = self._queue(member)
        if query.get("item") in queue.items:
            return self._item_view(query["item"], queue, None)
        passed = set(queue.items[: queue.items.index(query["from"])] if query.get("from") in queue.items else ())
        if "list" not in query and (item := next((item for item in queue.waiting if item not in passed), None)):
            return self._item_view(item, queue, None)
        latest = [self._decision(item) for item in queue.decided[:DECISIONS_LISTED]]
        return View("adjudication/list", {"queue": queue, "latest": latest})

    def _item_view(self, item: str, queue: Queue, form: Form | None, **problems: Any) -> View:
        content, cutoffs = self.assigner.content, self.study.refitter.latest.cutoffs
        everything, decision = item_form(content.settings, content.line(item), {}), self._decision(item)
        votes = [
            (name, reply.outcome, everything.in_words(reply), turn >= cutoffs.get(name, turn + 1))
            for name, turn, reply in review.replies_to(self.db, item)
        ]
        later = set(queue.items[queue.items.index(item) + 1 :])
        context = {
            "step": f"decision-{item}-{dict(decision['reply'].responses)}",
            "queue": queue,
            "lines": self._lines(item),
            "votes": votes,
            "notes": review.notes_on(self.db, item),
            "decision": decision,
            "next": next((other for other in queue.waiting if other in later), None),
            "item_form": (asked := self._form(item)),
            "form": form or asked.posted(decision["reply"]),
            "faults": {},
            "problem": None,
            "reason_length": REASON_LENGTH,
        }
        return View("adjudication/item", context | problems, 422 if problems else 200)

    def _decide(self, member: team.Member | None, form: Form) -> View | None:
        queue, (item, *_), (reason, *_) = self._queue(member), form.get("item", [""]), form.get("reason", [""])
        if item not in queue.items:
            return notice("stale", 409)
        reply, faults = self._form(item).parse(form)
        # An adjudicator may leave a question undecided.
        faults = {name: fault for name, fault in faults.items() if fault.name != "unanswered"}
        if "undo" in form:
            reply = Reply("answered")
        elif faults or not reply.responses:
            return self._item_view(item, queue, form, faults=faults, problem="Give your answer to decide this item.")
        elif not 0 < len(reason.strip()) <= REASON_LENGTH:
            problem = "Say why, in a few words. It is stored with the decision."
            return self._item_view(item, queue, form, problem=problem)
        annotator = member.annotator if member else None
        review.save_decision(self.db, item, reply.responses, annotator, reason.strip(), self.assigner.clock())
        return None

    def _form(self, item: str) -> ItemForm:
        """Without the questions that are not for deciding, such as free text."""
        whole = item_form(self.assigner.settings, self.assigner.content.line(item), {})
        return whole._replace(parts=tuple(fields for fields in whole.parts if fields.can_be_decided), passes=())

    def _decision(self, item: str) -> dict[str, Any]:
        decisions = review.decisions_on(self.db, item)
        reply = Reply("answered", {one.question: one.marks for one in decisions})
        line, said = self.assigner.content.line(item), self._form(item).in_words(reply)
        return {"item": item, "line": line, "reply": reply, "said": said, "made": decisions[:1]}

    def _lines(self, item: str) -> list[Line]:
        """The item, after the lines that lead up to it in a story."""
        content, line = self.assigner.content, self.assigner.content.line(item)
        row = content.rows[item]
        before = content.lines[max(row - LINES_BEFORE, 0) : row] if content.is_story else []
        return [*(other for other in before if other.document == line.document), line]

    def _media(self, member: team.Member | None, query: dict[str, str]) -> str | None:
        lines = self._lines(query["item"]) if query.get("item") in self._queue(member).items else []
        return media_files(lines).get(query["media"])
