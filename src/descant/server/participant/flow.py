"""A participant's way through a study: consent, instructions, training, questions, debrief."""

from typing import NamedTuple
from urllib.parse import quote

from descant.io.participants import WITHDRAWN
from descant.server.forms import Form
from descant.server.ledger import Ledger, Person
from descant.server.participant.questions import QuestionPages
from descant.server.participant.training import TrainingPages
from descant.server.views import View, notice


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


class Flow:
    """Each form names its step, so one that is sent twice, or late, cannot answer another page."""

    def __init__(self, ledger: Ledger, code: str, redirect: str) -> None:
        self.ledger, self.content, self.code, self.redirect = ledger, ledger.content, code, redirect
        self.training, self.questions = TrainingPages(ledger), QuestionPages(ledger)

    def show(self, visitor: Visitor) -> View:
        person = self._recognise(visitor)
        if isinstance(person, View):
            return person
        if person is None:
            return self._refusal() or View("consent", {"step": self.content.consent_version})
        if person["status"] == "finished":
            link = self.redirect
            for name, text in {"code": self.code, "id": visitor.id, "submission": person["submission"]}.items():
                link = link.replace(f"{{{name}}}", quote(text or "", safe=""))
            return View("debrief", {"code": self.code, "link": link})
        if person["page"]:
            return self.questions.show(person)
        return self.training.show(person) if self.ledger.next_turn(person) == 1 else View("pause", {"step": "pause"})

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
            return self.questions.submit(person, step, form)
        if person["status"] == "active":
            view = self.show(visitor)
            if step == view.context["step"] == "pause":
                self.ledger.open_page(person, self.ledger.next_turn(person))
            elif step == view.context["step"]:
                self.training.submit(person, form)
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
        if step != self.content.consent_version or "agree" not in form:
            return notice("stale", 409)
        if not (refusal := self._refusal()):
            self.ledger.admit(*visitor)
        return refusal
