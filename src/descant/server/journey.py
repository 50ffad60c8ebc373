"""A participant's way through a study: consent, instructions, training, questions, debrief."""

import sqlite3
from typing import Any, NamedTuple
from urllib.parse import quote

from descant.io.participants import WITHDRAWN
from descant.server.forms import TIMED_OUT, Fault, Fields, Form, Reply
from descant.server.ledger import Ledger, Person
from descant.server.script import Line
from descant.server.timing import PageTime, page_time
from descant.study.settings import Comprehension, Practice

TRIES = 2


class Visitor(NamedTuple):
    id: str
    submission: str | None
    browser: str  # the SHA-256 of their cookie

    def is_same_as(self, person: Person) -> bool:
        """Participant ids are no secret. The panel's submission id is, so the full link works in another browser.

        Someone who began by typing their id has no submission id yet, and the first full link gives them one.
        """
        has_full_link = self.submission is not None and person["submission"] in (self.submission, None)
        return has_full_link or person["browser"] == self.browser


class View(NamedTuple):
    template: str
    context: dict[str, Any]
    status: int = 200


def notice(name: str, status: int = 200, **numbers: float) -> View:
    return View("notice", {"name": name, "numbers": numbers}, status)


class Journey:
    """Each form names its step, so one that is sent twice, or late, cannot answer another page."""

    def __init__(self, ledger: Ledger, code: str, redirect: str) -> None:
        self.ledger, self.script, self.code, self.redirect = ledger, ledger.script, code, redirect
        training = ledger.settings.training
        self.introduction: list[Practice | Comprehension | None] = [None, *training.practice, *training.comprehension]
        # Each person's last form, while its page is to be shown again with a message. Were the message the response
        # to the form itself, Back and reload would ask to send it again.
        self.returned: dict[int, Form] = {}

    def show(self, visitor: Visitor) -> View:
        person = self._recognise(visitor)
        if isinstance(person, View):
            return person
        if person is None:
            return self._refusal() or View("consent", {"step": self.script.consent_version})
        if person["status"] == "finished":
            link = self.redirect
            for name, text in {"code": self.code, "id": visitor.id, "submission": person["submission"]}.items():
                link = link.replace(f"{{{name}}}", quote(text or "", safe=""))
            return View("debrief", {"code": self.code, "link": link})
        if person["page"]:
            return self._page(person)
        return self._training(person) if self.ledger.next_turn(person) == 1 else View("pause", {"step": "pause"})

    def submit(self, visitor: Visitor, form: Form) -> View | None:
        """Act on a form. None acknowledges it: the browser is then sent on to `show`."""
        if "decline" in form:
            return self._decline(visitor)
        person, step = self._recognise(visitor), form.get("step", [""])[0]
        if isinstance(person, View):
            return person._replace(status=max(person.status, 403))
        if person is None:
            return self._consent(visitor, step, form)
        if step.startswith("page-"):
            return self._answer(person, step, form)
        if person["status"] == "active":
            view = self.show(visitor)
            if step == view.context["step"] == "pause":
                self.ledger.open_page(person, self.ledger.next_turn(person))
            elif step == view.context["step"]:
                self._train(person, form)
        return None

    def media(self, visitor: Visitor, name: str) -> str | None:
        """The file behind `page.row`, if that is on the page that this person has open."""
        view = self.show(visitor)
        lines = view.context.get("lines", ())
        return {f"{view.context['first']}.{row}": line.media for row, line in enumerate(lines)}.get(name)

    def _recognise(self, visitor: Visitor) -> Person | View | None:
        person = self.ledger.find(visitor.id)
        if person is None:
            return notice("closed", 403) if self.ledger.was_erased(visitor.id) else None
        if not visitor.is_same_as(person):
            return notice("elsewhere", 403)
        if visitor.submission and not person["submission"]:
            self.ledger.update(person, submission=visitor.submission)
            return self._recognise(visitor)
        if person["left_out"]:
            return notice("withdrawn" if person["left_out"] == WITHDRAWN else "closed", 403)
        if person["status"] == "failed":
            return notice("failed")
        if person["status"] == "abandoned":
            if not self.ledger.has_place():
                minutes = self.ledger.settings.budget.abandon_minutes
                return notice("place_lost", 409, minutes=minutes, done=self.ledger.next_turn(person) - 1)
            self.ledger.set_status(person, "active")
            return self.ledger.find(visitor.id)
        return person

    def _refusal(self) -> View | None:
        return None if self.ledger.places().free else notice("full", 409)

    def _decline(self, visitor: Visitor) -> View:
        """A refusal also counts after an agreement, as when the consent form was open in two tabs."""
        if person := self.ledger.find(visitor.id):
            if not visitor.is_same_as(person):
                return notice("elsewhere", 403)
            self.ledger.withdraw(person)
        return notice("withdrawn" if self.ledger.find(visitor.id) else "declined")

    def _consent(self, visitor: Visitor, step: str, form: Form) -> View | None:
        if step != self.script.consent_version or "agree" not in form:
            return notice("stale", 409)
        if not (refusal := self._refusal()):
            self.ledger.admit(*visitor)
        return refusal

    def _task(self, person: Person) -> Practice | Comprehension | None:
        """None stands for the instructions. The owner may have removed tasks since this person began."""
        return self.introduction[min(person["step"], len(self.introduction) - 1)]

    def _returned_form(self, person: Person, step: str) -> Form:
        form = self.returned.get(person["person"], {})
        return form if form.get("step") == [step] else {}

    def _training(self, person: Person) -> View:
        task, step = self._task(person), f"training-{person['step']}-{person['mistakes']}"
        form = self._returned_form(person, step)
        context: dict[str, Any] = {"step": step, "task": task, "form": form}
        if isinstance(task, Comprehension):
            return View("comprehension", context | {"retry": person["mistakes"] > 0})
        if task is None:
            return View("instructions", context)
        fields = Fields.of(self.script.settings, 0, self.ledger.options(person))
        reply = fields.parse(form)
        fault = reply if form and isinstance(reply, Fault) else None
        context |= {"line": Line(None, task.speaker, task.text), "fields": fields, "fault": fault}
        return View("practice", context, 422 if fault else 200)

    def _train(self, person: Person, form: Form) -> None:
        task = self._task(person)
        if isinstance(task, Practice) and "continue" not in form:
            self.returned[person["person"]] = form
            return
        if isinstance(task, Comprehension) and form.get("choice") != [str(task.options.index(task.answer))]:
            if "choice" not in form:
                return
            self.ledger.update(person, mistakes=person["mistakes"] + 1)
            if person["mistakes"] + 1 >= TRIES:
                self.ledger.set_status(person, "failed")
            return
        self.ledger.update(person, step=person["step"] + 1, mistakes=0)
        if person["step"] + 1 >= len(self.introduction):
            self.ledger.deal(person)
            self.ledger.open_page(person, 1)
        return

    def _questions(self, person: Person, page: int) -> tuple[list[sqlite3.Row], list[Line], dict[int, Fields]]:
        """A page that this person was shown: its stored questions, its lines, and each turn's fields."""
        turns = self.script.turns(page)
        near = self.ledger.questions(person, range(turns.start - 3, turns.stop + 1) if self.script.is_story else turns)
        rows = [row for row in near if row["page"] == page]
        if not rows:
            return [], [], {}
        lines = self.script.page(range(page, page + len(rows)), [(row["turn"], row["item"]) for row in near])
        has_media = any(line.media for line in lines)
        fields = {row["turn"]: Fields.of(self.script.settings, row["turn"], row["options"], has_media) for row in rows}
        return rows, lines, fields

    def _page(self, person: Person) -> View:
        rows, lines, fields = self._questions(person, person["page"])
        step, limit = f"page-{person['page']}", self.script.settings.pages.time_limit * len(rows)
        form = self._returned_form(person, step)
        parsed = {turn: question.parse(form) for turn, question in fields.items()} if form else {}
        faults = {turn: fault for turn, fault in parsed.items() if isinstance(fault, Fault)}
        context = {
            "step": step,
            "first": min(fields),
            "last": max(fields),
            "lines": lines,
            "fields": fields,
            "limit": limit,
            "seconds_left": self._time(rows, {}).left,
            "form": form,
            "faults": faults,
        }
        return View("questions", context, 422 if faults else 200)

    def _time(self, rows: list[sqlite3.Row], form: Form) -> PageTime:
        limit = self.script.settings.pages.time_limit * len(rows)
        return page_time(limit, rows[0]["shown_at"], self.ledger.opened_at, self.ledger.clock(), form)

    def _answer(self, person: Person, step: str, form: Form) -> View | None:
        number = step.removeprefix("page-")
        page = int(number) if number.isdecimal() and len(number) < 9 else 0
        rows, _, fields = self._questions(person, page)
        parsed = {turn: question.parse(form) for turn, question in fields.items()}
        replies = {turn: reply if isinstance(reply, Reply) else TIMED_OUT for turn, reply in parsed.items()}
        if page != person["page"]:
            repeated = rows and all(
                replies[row["turn"]] == (row["outcome"], row["labels"], row["ratings"]) for row in rows
            )
            return None if repeated else notice("stale", 409)

        time = self._time(rows, form)
        if time.too_late:
            replies = dict.fromkeys(replies, TIMED_OUT)
        elif time.left and any(isinstance(reply, Fault) for reply in parsed.values()):
            self.returned[person["person"]] = form
            return None
        self.returned.pop(person["person"], None)
        self.ledger.record(person, replies, time.seconds)
        if max(replies) == self.script.length:
            self.ledger.update(person, page=None, status="finished", finished_at=self.ledger.clock())
        elif not time.left:  # wait, or the pages of someone who has walked away would run out one by one
            self.ledger.update(person, page=None)
        else:
            self.ledger.open_page(person, max(replies) + 1)
        return None
