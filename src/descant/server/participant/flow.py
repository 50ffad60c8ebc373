"""A participant's way through a study: consent, instructions, training, questions, debrief."""

from urllib.parse import quote

from descant.io.participants import WITHDRAWN
from descant.server.assignment import Assigner
from descant.server.content import media_files
from descant.server.forms import Form
from descant.server.participant.admission import Visitor, own_sitting, refusal
from descant.server.participant.questionnaire import QuestionnairePages
from descant.server.participant.questions import QuestionPages
from descant.server.participant.revision import RevisionPages
from descant.server.participant.team import TeamPages
from descant.server.participant.training import TrainingPages
from descant.server.views import View, notice
from descant.study.standing import Sitting
from descant.study.store import admission, work


class Flow:
    """Each form names its step, so one that is sent twice, or late, cannot answer another page."""

    def __init__(self, assigner: Assigner, code: str) -> None:
        self.assigner, self.content, self.code = assigner, assigner.content, code
        self.redirect = assigner.settings.panel.redirect
        self.training, self.questions = TrainingPages(assigner), QuestionPages(assigner)
        self.questionnaire, self.team = QuestionnairePages(assigner), TeamPages(assigner)
        self.revision = RevisionPages(assigner, self.questions)

    def show(self, visitor: Visitor) -> View:
        sitting = self._recognise(visitor)
        if isinstance(sitting, View):
            return sitting
        if sitting is None:
            return refusal(self.assigner, visitor) or View("consent", {"step": self.content.consent_version})
        if visitor.reviews:
            return self.revision.show(sitting, visitor.reviews)
        if questionnaire := self.questionnaire.show(sitting):
            return questionnaire
        if sitting.status == "finished" and sitting.invited:
            return self.team.show(sitting)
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
        if visitor.reviews:
            return self.revision.submit(sitting, visitor.reviews, form)
        if step.startswith("page-"):
            return self.questions.submit(sitting, step, form)
        view = self.show(visitor)
        if step != view.context.get("step"):
            return None
        if view.template == "pause":
            self.assigner.open_page(sitting, work.next_turn(self.assigner.db, sitting))
        elif view.template == "questionnaire":
            self.questionnaire.submit(sitting, form)
        elif view.template == "team":
            self.team.submit(sitting, visitor.browser)
        else:
            self.training.submit(sitting, form)
        return None

    def media(self, visitor: Visitor, name: str) -> str | None:
        """The file behind `page.row` or `page.row.member`, if that is on the page that this person has open."""
        context, (page, _, place) = self.show(visitor).context, name.partition(".")
        is_open = "lines" in context and page == str(context["first"])
        return media_files(context["lines"]).get(place) if is_open else None

    def _recognise(self, visitor: Visitor) -> Sitting | View | None:
        sitting = own_sitting(self.assigner, visitor)
        if not isinstance(sitting, Sitting):
            return sitting
        if visitor.submission and not sitting.submission:
            self.assigner.update(sitting, submission=visitor.submission)
            return self._recognise(visitor)
        if sitting.left_out:
            return notice("withdrawn" if sitting.left_out == WITHDRAWN else "closed", 403)
        if sitting.status == "failed":
            return notice("failed")
        if sitting.status == "abandoned":
            if admission.state(self.assigner.db) == "closed":
                return notice("study_closed", 409)
            if sitting.invited:
                self.team.resume(sitting)
                return self.assigner.find(visitor.id)
            if self.assigner.places().unfilled <= 0:  # their own items may be the work that is left
                minutes = self.assigner.settings.budget.abandon_minutes
                return notice("place_lost", 409, minutes=minutes, done=work.turns_done(self.assigner.db, sitting))
            self.assigner.set_status(sitting, "active")
            return self.assigner.find(visitor.id)
        return sitting

    def _decline(self, visitor: Visitor) -> View:
        """A refusal also counts after an agreement, as when the consent form was open in two tabs."""
        sitting = own_sitting(self.assigner, visitor)
        if not isinstance(sitting, Sitting):
            return sitting or notice("declined")
        self.assigner.withdraw(sitting)
        return notice("withdrawn" if (now := self.assigner.find(visitor.id)) and now.left_out else "declined")

    def _consent(self, visitor: Visitor, step: str, form: Form) -> View | None:
        if step != self.content.consent_version or "agree" not in form:
            return notice("stale", 409)
        if not (refused := refusal(self.assigner, visitor)):
            self.assigner.admit(visitor.id, visitor.submission, visitor.browser)
        return refused
