"""A participant's way through a study: consent, instructions, training, questions, debrief."""

from typing import NamedTuple
from urllib.parse import quote

from descant.io.participants import WITHDRAWN
from descant.server.assignment import Assigner
from descant.server.forms import Form
from descant.server.participant.questionnaire import QuestionnairePages
from descant.server.participant.questions import QuestionPages
from descant.server.participant.training import TrainingPages
from descant.server.views import View, notice
from descant.study.standing import Sitting
from descant.study.store import people, work


class Visitor(NamedTuple):
    id: str
    submission: str | None
    browser: str  # the SHA-256 of their cookie

    def is_same_as(self, sitting: Sitting) -> bool:
        """Participant ids are no secret. The panel's submission id is, so the full link works in another browser.

        Someone who began by typing their id has no submission id yet, and the first full link gives them one.
        """
        has_full_link = self.submission is not None and sitting.submission in (self.submission, None)
        return has_full_link or sitting.browser == self.browser


class Flow:
    """Each form names its step, so one that is sent twice, or late, cannot answer another page."""

    def __init__(self, assigner: Assigner, code: str, redirect: str) -> None:
        self.assigner, self.content, self.code, self.redirect = assigner, assigner.content, code, redirect
        self.training, self.questions = TrainingPages(assigner), QuestionPages(assigner)
        self.questionnaire = QuestionnairePages(assigner)

    def show(self, visitor: Visitor) -> View:
        sitting = self._recognise(visitor)
        if isinstance(sitting, View):
            return sitting
        if sitting is None:
            return self._refusal() or View("consent", {"step": self.content.consent_version})
        if questionnaire := self.questionnaire.show(sitting):
            return questionnaire
        if sitting.status == "finished":
            link = self.redirect
            for name, text in {"code": self.code, "id": visitor.id, "submission": sitting.submission}.items():
                link = link.replace(f"{{{name}}}", quote(text or "", safe=""))
            return View("debrief", {"code": self.code, "link": link})
        if sitting.page:
            return self.questions.show(sitting)
        return self.training.show(sitting) if sitting.last_turn is None else View("pause", {"step": "pause"})

    def submit(self, visitor: Visitor, form: Form) -> View | None:
        """Act on a form. None acknowledges it: the browser is then sent on to `show`."""
        if "decline" in form:
            return self._decline(visitor)
        sitting, step = self._recognise(visitor), form.get("step", [""])[0]
        if isinstance(sitting, View):
            return sitting._replace(status=max(sitting.status, 403))
        if sitting is None:
            return self._consent(visitor, step, form)
        if step.startswith("page-"):
            return self.questions.submit(sitting, step, form)
        view = self.show(visitor)
        if step != view.context.get("step"):
            return None
        if view.template == "pause":
            self.assigner.open_page(sitting, work.next_turn(self.assigner.db, sitting))
        elif view.template == "questionnaire":
            self.questionnaire.submit(sitting, form)
        else:
            self.training.submit(sitting, form)
        return None

    def media(self, visitor: Visitor, name: str) -> str | None:
        """The file behind `page.row` or `page.row.member`, if that is on the page that this person has open."""
        view = self.show(visitor)
        files: dict[str, str | None] = {}
        for row, line in enumerate(view.context.get("lines", ())):
            source = f"{view.context['first']}.{row}"
            files |= {source: line.media} | {f"{source}.{n}": member.media for n, member in enumerate(line.members)}
        return files.get(name)

    def _recognise(self, visitor: Visitor) -> Sitting | View | None:
        sitting = self.assigner.find(visitor.id)
        if sitting is None:
            return notice("closed", 403) if people.erased(self.assigner.db, [visitor.id]) else None
        if not visitor.is_same_as(sitting):
            return notice("elsewhere", 403)
        if visitor.submission and not sitting.submission:
            self.assigner.update(sitting, submission=visitor.submission)
            return self._recognise(visitor)
        if sitting.left_out:
            return notice("withdrawn" if sitting.left_out == WITHDRAWN else "closed", 403)
        if sitting.status == "failed":
            return notice("failed")
        if sitting.status == "abandoned":
            if self.assigner.places().unfilled <= 0:  # their own items may be the work that is left
                minutes = self.assigner.settings.budget.abandon_minutes
                return notice(
                    "place_lost",
                    409,
                    minutes=minutes,
                    done=work.next_turn(self.assigner.db, sitting) - sitting.first_turn,
                )
            self.assigner.set_status(sitting, "active")
            return self.assigner.find(visitor.id)
        return sitting

    def _refusal(self) -> View | None:
        return None if self.assigner.places().free else notice("full", 409)

    def _decline(self, visitor: Visitor) -> View:
        """A refusal also counts after an agreement, as when the consent form was open in two tabs."""
        if sitting := self.assigner.find(visitor.id):
            if not visitor.is_same_as(sitting):
                return notice("elsewhere", 403)
            self.assigner.withdraw(sitting)
        return notice("withdrawn" if self.assigner.find(visitor.id) else "declined")

    def _consent(self, visitor: Visitor, step: str, form: Form) -> View | None:
        if step != self.content.consent_version or "agree" not in form:
            return notice("stale", 409)
        if not (refusal := self._refusal()):
            self.assigner.admit(*visitor)
        return refusal
